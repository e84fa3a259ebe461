package engine

import (
	"context"
	"log/slog"
	"slices"
	"strings"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/engine/record"
)

// EventKind describes the events of one kind of record. Each event is an item under its record.
type EventKind[R any] struct {
	// Name starts each event's [Key.Part], and names the list of all such events.
	Name string
	// Format and FormatOf are as for [Kind]. An event's format does not depend on that of its record.
	// A newer format of an event may only add fields and values.
	Format   int64
	FormatOf func(event record.Event) int64
	// Pending returns the events that the record has emitted since it was read.
	Pending func(r R) []record.Event
	// Decode is [DecodeEvent] for the events' type.
	Decode func(stored Stored, format int64) (record.Event, error)
	// LogFields, if set, returns more fields for the line that logs a stored event.
	LogFields func(r R, event record.Event) []slog.Attr
	// RetryForever keeps retrying an event after it has become a case. Without it, the retries stop
	// until somebody resends the event.
	RetryForever bool
}

// DecodeEvent reads a stored event of type E.
func DecodeEvent[E record.Event](stored Stored, format int64) (record.Event, error) {
	var event E
	err := decodeFormat(stored, format, &event)
	return event, err
}

// EventsAs converts a slice of events between their own type and [record.Event], in either direction.
func EventsAs[To, From record.Event](events []From) (converted []To) {
	for _, event := range events {
		converted = append(converted, any(event).(To))
	}
	return converted
}

func (k *Kind[R]) newEvents(r R) []record.Event {
	if k.Events.Pending == nil {
		return nil
	}
	return k.Events.Pending(r)
}

func (k *Kind[R]) eventsPartition() Partition { return Partition{Name: k.Events.Name, Sharded: true} }

func (k *Kind[R]) decodeEvent(stored Stored) (record.Event, error) {
	return k.Events.Decode(stored, k.Events.Format)
}

func (k *Kind[R]) eventPrefix() string { return k.Events.Name + "#" }

func (k *Kind[R]) eventKey(id string, sequence int) Key {
	return k.Key(id).Child(k.eventPrefix() + Number(sequence))
}

func (k *Kind[R]) eventItem(parent Key, event record.Event) Item {
	meta := event.Meta()
	return Item{
		Key: k.eventKey(parent.Name, meta.Sequence), Format: formatToWrite(event, k.Events.FormatOf, k.Events.Format), Value: event,
		Listing: Listing{List: k.eventsPartition(), Position: Position{At: meta.At, RecordID: meta.RecordID, Part: Number(meta.Sequence)}},
	}
}

// Event returns one event of a record. It fails with [ErrNotFound] if the record has no event with that
// sequence number. A record's numbers rise, but they have a gap after a restore.
func (t *Table[R]) Event(ctx context.Context, id string, sequence int) (record.Event, error) {
	// A query for one item costs the same as a get. The previous release queries too, and during an update
	// its functions run under this release's roles, so the roles must allow a query anyway.
	key := t.Kind.eventKey(id, sequence)
	items, err := t.Store.Children(ctx, t.Kind.Key(id), ChildRange{Prefix: key.Part, Limit: 1})
	if err != nil {
		return nil, err
	} else if len(items) == 0 || items[0].Key != key {
		return nil, ErrNotFound
	}
	event, err := t.Kind.decodeEvent(items[0])
	if err != nil {
		return nil, t.reportUnreadable(ctx, key, err)
	}
	return event, nil
}

// EventsBefore returns the last events whose sequence is below before, up to limit, in sequence. If before is 0, it
// returns the last of all events. Its cost does not grow with the record's history.
func (t *Table[R]) EventsBefore(ctx context.Context, id string, before, limit int) ([]record.Event, error) {
	which := ChildRange{Prefix: t.Kind.eventPrefix(), Limit: limit, FromEnd: true}
	if before > 0 {
		which.Before = t.Kind.eventKey(id, before).Part
	}
	items, err := t.Store.Children(ctx, t.Kind.Key(id), which)
	return decodeReadable(ctx, t.DB, items, t.Kind.decodeEvent), err
}

// LatestEvents returns the last events of one record, up to limit, in sequence.
func (t *Table[R]) LatestEvents(ctx context.Context, id string, limit int) ([]record.Event, error) {
	return t.EventsBefore(ctx, id, 0, limit)
}

// Events returns all events of one record, in sequence. Its cost grows with the record's history.
func (t *Table[R]) Events(ctx context.Context, id string) ([]record.Event, error) {
	items, err := t.Store.Children(ctx, t.Kind.Key(id), ChildRange{Prefix: t.Kind.eventPrefix()})
	return decodeReadable(ctx, t.DB, items, t.Kind.decodeEvent), err
}

// EventsPage returns up to limit events of one record, in sequence, and the cursor of the next page. The
// cursor is "" for the first page and after the last.
func (t *Table[R]) EventsPage(ctx context.Context, id, cursor string, limit int) (_ []record.Event, next string, _ error) {
	// The extra item shows whether there is a next page.
	which := ChildRange{Prefix: t.Kind.eventPrefix(), After: cursor, Limit: limit + 1}
	if cursor != "" && !strings.HasPrefix(cursor, which.Prefix) {
		return nil, "", apperr.Invalidf("cursor must be the nextCursor of an earlier page of this list")
	}
	items, err := t.Store.Children(ctx, t.Kind.Key(id), which)
	if len(items) > limit {
		items, next = items[:limit], items[limit-1].Key.Part
	}
	return decodeReadable(ctx, t.DB, items, t.Kind.decodeEvent), next, err
}

// EventsQuery selects the events of some kinds of record, oldest first.
func EventsQuery(span Span, kinds ...AnyKind) Query {
	query := Query{Index: ListIndex, Span: span}
	for _, kind := range kinds {
		// Kinds may share one list of events.
		if partition := kind.eventsPartition(); !slices.Contains(query.Partitions, partition) {
			query.Partitions = append(query.Partitions, partition)
		}
	}
	return query
}

// ListEvents returns a page of the events of some kinds of record, oldest first, and the cursor of the next page.
func (db *DB) ListEvents(ctx context.Context, span Span, kinds ...AnyKind) ([]record.Event, string, error) {
	items, next, err := db.listItems(ctx, EventsQuery(span, kinds...))
	return decodeReadable(ctx, db, items, func(stored Stored) (record.Event, error) {
		kind, err := db.kindOf(stored.Key)
		if err != nil {
			return nil, err
		}
		return kind.decodeEvent(stored)
	}), next, err
}

func (t *Table[R]) logNewEvents(ctx context.Context, r R) {
	for _, event := range t.Kind.newEvents(r) {
		meta := event.Meta()
		fields := []slog.Attr{slog.Int("sequence", meta.Sequence)}
		if more := t.Kind.Events.LogFields; more != nil {
			fields = append(fields, more(r, event)...)
		}
		t.Log.LogAttrs(t.WithID(t.WithID(ctx, meta.RecordID), meta.Subject), slog.LevelInfo, meta.Type, fields...)
	}
}
