package engine

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"hanbeon/shared/base/actor"
)

const actionKind = "ACTION"

// actionLog lists what staff did. People write it, so it needs no shards.
var actionLog = Partition{Name: actionKind}

// actionItem is stored under the record that the action changed. Its key holds the version that the
// change produced, so a retried write cannot log the action twice.
func actionItem(parent Key, version int64, action actor.Action) Item {
	number := fmt.Sprintf("%09d", version)
	return Item{
		Key: parent.Child(actionKind + "#" + number), Value: action,
		Listing: Listing{List: actionLog, Position: Position{At: action.At, RecordID: parent.Name + "-" + number}},
	}
}

func decodeAction(stored Stored) (action actor.Action, err error) {
	err = decodeFormat(stored, 1, &action)
	return action, err
}

// AppendAction logs a staff action that changes no record. It is idempotent: a repeat with the same id adds nothing.
func (db *DB) AppendAction(ctx context.Context, id string, action actor.Action) error {
	return db.Put(ctx, actionItem(Key{Kind: actionKind, Name: id}, 0, action))
}

// ListActions returns a page of what staff did, newest first, and the cursor of the next page.
func (db *DB) ListActions(ctx context.Context, span Span) ([]actor.Action, string, error) {
	items, next, err := db.listItems(ctx, Query{Index: ListIndex, Partitions: []Partition{actionLog}, Span: span, NewestFirst: true})
	return decodeReadable(ctx, db, items, decodeAction), next, err
}

// Actions returns what staff did to one record, oldest first.
func (t *Table[R]) Actions(ctx context.Context, id string) ([]actor.Action, error) {
	items, err := t.Store.Children(ctx, t.Kind.Key(id), ChildRange{Prefix: actionKind + "#"})
	return decodeReadable(ctx, t.DB, items, decodeAction), err
}

// LoggedAction is a staff action, with the version of the record that the action produced.
type LoggedAction struct {
	actor.Action
	Version int64
}

// ActionsBefore is [Table.EventsBefore] for what staff did to one record. before is a [LoggedAction.Version].
func (t *Table[R]) ActionsBefore(ctx context.Context, id string, before int64, limit int) ([]LoggedAction, error) {
	parent, which := t.Kind.Key(id), ChildRange{Prefix: actionKind + "#", Limit: limit, FromEnd: true}
	if before > 0 {
		which.Before = actionItem(parent, before, actor.Action{}).Key.Part
	}
	items, err := t.Store.Children(ctx, parent, which)
	return decodeReadable(ctx, t.DB, items, func(stored Stored) (logged LoggedAction, err error) {
		if logged.Action, err = decodeAction(stored); err == nil {
			logged.Version, err = strconv.ParseInt(strings.TrimPrefix(stored.Key.Part, which.Prefix), 10, 64)
		}
		return logged, err
	}), err
}
