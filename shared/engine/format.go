package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"hanbeon/shared/base/telemetry"
)

// errUnreadable marks the error for an item that is damaged or has a newer format. A retry will not help.
var errUnreadable = errors.New("cannot be read")

// formatToWrite returns the format in which a record or an event is stored. See [Kind.FormatOf].
func formatToWrite[T any](value T, formatOf func(T) int64, newest int64) int64 {
	if formatOf == nil {
		return newest
	}
	return formatOf(value)
}

// decodeFormat fills into, unless the item has a newer format than this release knows. Writing such
// an item back would drop the fields that we do not know, so it must not be read at all.
func decodeFormat(stored Stored, newest int64, into any) error {
	newest = max(newest, 1)
	if stored.Format < 1 || stored.Format > newest {
		return fmt.Errorf("it has format %d, and this release reads up to %d", stored.Format, newest)
	}
	return stored.Decode(into)
}

// decode is the only way in which a record is read, so no other code meets an older format.
func (k *Kind[R]) decode(stored Stored) (none R, _ error) {
	r := k.New()
	if err := decodeFormat(stored, k.Format, r); err != nil {
		return none, err
	}
	r = r.Clone() // what was decoded may share memory with the store
	if k.Upgrade != nil {
		if err := k.Upgrade(r, stored); err != nil {
			return none, err
		}
	}
	return r, nil
}

// reportUnreadable raises BrokenRecordAlarm for an item, and returns the error for the caller.
func (db *DB) reportUnreadable(ctx context.Context, key Key, err error) error {
	itemKind, _, _ := strings.Cut(cmp.Or(key.Part, key.Kind), "#")
	err = fmt.Errorf("an item of kind %s %w: %w", itemKind, errUnreadable, err)
	db.Log.LogAttrs(db.WithID(ctx, key.Name), slog.LevelError, "unreadable item", slog.Any("error", err), telemetry.BrokenRecords.Of(1))
	return err
}

// decodeReadable leaves out the items that cannot be read, so that one bad item does not fail a whole list.
func decodeReadable[T any](ctx context.Context, db *DB, items []Stored, decode func(Stored) (T, error)) (values []T) {
	for _, stored := range items {
		if value, err := decode(stored); err != nil {
			_ = db.reportUnreadable(ctx, stored.Key, err)
		} else {
			values = append(values, value)
		}
	}
	return values
}
