package engine

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"
)

// Index names one of the table's indexes that are sorted by time. The fourth, Due, is read only through
// [Store.DueItems].
type Index string

// The indexes.
const (
	// ListIndex lists items by status or by type.
	ListIndex Index = "List"
	// SearchIndex finds items by a value, such as a customer id.
	SearchIndex Index = "Search"
	// CaseIndex lists the records that have an open case.
	CaseIndex Index = "Cases"
)

// Partition is one list within an index.
type Partition struct {
	Name string
	// Sharded spreads the list over several DynamoDB partitions, each of which takes only 1,000 writes a
	// second. Reading such a list takes one query for each shard.
	Sharded bool
}

// SearchPartition returns the list of the items whose field has that value. The name holds a hash of
// the value, which keeps the key short whatever text the shop has sent.
func SearchPartition(field, value string) Partition {
	sum := sha256.Sum256([]byte(value))
	return Partition{Name: field + "#" + hex.EncodeToString(sum[:10])}
}

// Position is an item's sort key in the indexes. Items sort by time, and then by record and part.
type Position struct {
	At       time.Time
	RecordID string
	// Part is set if one record has several items in a list, as it has events.
	Part string
}

// String is the position as it is stored, and as a cursor holds it.
func (p Position) String() string {
	if p.Part == "" {
		return Timestamp(p.At) + "#" + p.RecordID
	}
	return Timestamp(p.At) + "#" + p.RecordID + "#" + p.Part
}

// Timestamp writes a time as milliseconds of a fixed width, so that text order is time order.
func Timestamp(t time.Time) string {
	return fmt.Sprintf("%013d", min(max(t.UnixMilli(), 0), 9_999_999_999_999))
}

// Number writes the number of an event or a ledger entry in a fixed width, for use in a key.
func Number(n int) string { return fmt.Sprintf("%06d", n) }

// Listing says where an item appears in the indexes. It has room for one partition of each index, and
// one position that they share. The zero value appears in none.
type Listing struct {
	Position
	List, Search Partition
	// Cases is set by the engine while the record has an open case.
	Cases Partition
}

// Span selects one page of a time range. From is included and To is not. Either may be zero.
type Span struct {
	From, To time.Time
	Cursor   string
	Limit    int
}

// Contains reports whether a time is in the range.
func (s Span) Contains(t time.Time) bool {
	return !t.Before(s.From) && (s.To.IsZero() || t.Before(s.To))
}

// Query asks for a page of the entries of some partitions, merged in order. If several entries have the
// same position, only one of them is returned.
type Query struct {
	Index      Index
	Partitions []Partition
	Span
	NewestFirst bool
}

// IndexEntry points to an item. The indexes hold nothing else, so the item is read in a second step.
type IndexEntry struct {
	Key Key
	Position
}

// listItems returns the items that a page of index entries points to.
func (db *DB) listItems(ctx context.Context, query Query) (items []Stored, next string, err error) {
	entries, next, err := db.Store.List(ctx, query)
	if err != nil {
		return nil, "", err
	}
	keys := make([]Key, len(entries))
	for i, entry := range entries {
		keys[i] = entry.Key
	}
	items, err = db.Store.GetAll(ctx, keys)
	return items, next, err
}

// ListValues returns a page of items that are no records, each decoded as a T, and the cursor of the next page. An
// item that cannot be read is left out, under an alarm.
func ListValues[T any](ctx context.Context, db *DB, query Query, newestFormat int64) (values []T, next string, err error) {
	items, next, err := db.listItems(ctx, query)
	return decodeReadable(ctx, db, items, func(stored Stored) (value T, err error) {
		err = decodeFormat(stored, newestFormat, &value)
		return value, err
	}), next, err
}

// List returns a page of records, and the cursor of the next page. The index can lag, so a record may
// no longer belong in the list. A record that cannot be read is left out, under an alarm.
func (t *Table[R]) List(ctx context.Context, query Query) (records []R, next string, err error) {
	items, next, err := t.listItems(ctx, query)
	return decodeReadable(ctx, t.DB, items, t.Kind.decode), next, err
}
