// Package engine keeps durable records. It commits a pure change under an optimistic lock, hands out
// leased locks, delivers each record's events and runs its timers. It knows no kind of record: each
// kind describes itself with a [Kind].
//
// Start with kind.go, then table.go and lock.go.
package engine

import (
	"context"
	"sync/atomic"

	"hanbeon/shared/engine/record"
)

// DB is one process's access to all that is stored. Every [Table] of the process shares it.
type DB struct {
	Runtime
	Store Store
	// Kinds lists the kinds of record that have events and cases. The lists that mix kinds, such as
	// all open cases, are read from them.
	Kinds []AnyKind
	// CaseUrgency decides which cases count towards the urgent alarms.
	CaseUrgency map[record.CaseKind]record.Urgency
	// Post sends one event to the shop. It is nil if the shop has no receiver and pulls its events.
	Post func(ctx context.Context, event record.Event) error
	// Identity lets the process recognise a restored table. restore caches what it found.
	Identity Identity
	restore  atomic.Pointer[record.Restore]
}

// WithID returns a context whose log lines carry the id of a record, or of a part of one. An id that no
// kind recognises may be any text that a caller sent, so it stays out of the log.
func (db *DB) WithID(ctx context.Context, id string) context.Context {
	for _, kind := range db.Kinds {
		ctx = kind.withID(ctx, id)
	}
	return ctx
}
