package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine/record"
)

// A table stores its own name. A backup keeps that name, so a process that finds another name in its table
// knows that the table was restored. It then stores a [record.Restore], which holds the records from before
// the restore until an operator has dealt with the lost interval.

// Identity is what a process's settings say about its table. With the zero value, nothing is checked.
type Identity struct {
	Name string
	// Stream is the ARN of the table's stream, if it is known. A restored table always has a new stream, so
	// the ARN also reveals a table that was restored under its old name.
	Stream string
	// Adopted is true if the stack did not create the table. Such a table with no stored name may be the
	// backup of a release that stored none.
	Adopted bool
}

// nameplate is the record in which a table stores its identity and its latest restore.
type nameplate struct {
	record.Header
	Name    string         `store:"name"`
	Stream  string         `store:"stream,omitempty"`
	Restore record.Restore `store:"restore"`
}

// nameplateKind has a single record, whose id is empty.
var nameplateKind = &Kind[*nameplate]{Name: "TABLE", New: func() *nameplate { return new(nameplate) }}

func (*nameplate) ID() string             { return "" }
func (*nameplate) Check(*nameplate) error { return nil }

func (n *nameplate) Clone() *nameplate {
	clone := *n
	clone.Header = n.Copy()
	return &clone
}

// isOf reports whether the nameplate was written to this very table. A stream that one side does not know
// is not compared.
func (n *nameplate) isOf(table Identity) bool {
	return n.Name == table.Name && (n.Stream == table.Stream || n.Stream == "" || table.Stream == "")
}

// showsRestore reports whether the table's contents come from another table.
func (n *nameplate) showsRestore(table Identity) bool {
	if n.Name == "" {
		return table.Adopted
	}
	return !n.isOf(table)
}

// longestBackupAge is how far back DynamoDB's point-in-time recovery goes.
const longestBackupAge = 35 * 24 * time.Hour

// stamp writes the table's identity on the nameplate, and starts a hold if the table was restored. heartbeat is
// the last one that the table has, or zero.
func (n *nameplate) stamp(table Identity, heartbeat, now time.Time) error {
	switch {
	case n.showsRestore(table):
		if heartbeat.IsZero() {
			heartbeat = now.Add(-longestBackupAge)
		}
		// The backup may have been taken during an earlier hold. That lost interval is then still to be done.
		if n.Restore.Holding() {
			heartbeat = clock.Earliest(heartbeat, n.Restore.BackupAt)
		}
		n.Restore = record.Restore{BackupAt: heartbeat, NoticedAt: now}
	case n.isOf(table) && (n.Stream != "" || table.Stream == ""):
		return ErrUnchanged
	}
	n.Name, n.Stream = table.Name, table.Stream
	return nil
}

// ErrHeld refuses a request that could move money for a record from before a restore. The caller may retry.
var ErrHeld = apperr.Errorf(apperr.CodeUnavailable,
	"the table was restored from a backup, and earlier records are on hold until `hanbeon restore --finish`; nothing was sent")

// Restore returns the table's latest restore. Only a process's first call reads the table, so the answer
// may not show that a hold has been lifted since. Use [DB.RestoreFor] where that matters.
func (db *DB) Restore(ctx context.Context) (record.Restore, error) {
	if known := db.restore.Load(); known != nil {
		return *known, nil
	}
	return db.ReadRestore(ctx)
}

// RestoreFor is Restore for a decision about a record that was created at that time. If the record was
// held, it reads the table again to see whether it still is.
func (db *DB) RestoreFor(ctx context.Context, createdAt time.Time) (record.Restore, error) {
	restore, err := db.Restore(ctx)
	if err == nil && restore.Holds(createdAt) {
		return db.ReadRestore(ctx)
	}
	return restore, err
}

// CheckNotHeld returns [ErrHeld] if a record that was created at that time is on hold.
func (db *DB) CheckNotHeld(ctx context.Context, createdAt time.Time) error {
	restore, err := db.RestoreFor(ctx, createdAt)
	if err == nil && restore.Holds(createdAt) {
		return ErrHeld
	}
	return err
}

// ReadRestore reads the table's latest restore. If this process is the first to use the table, it also
// stores the table's name, and starts the hold if there must be one.
func (db *DB) ReadRestore(ctx context.Context) (record.Restore, error) {
	if db.Identity.Name == "" {
		return record.Restore{}, nil
	}
	plate, err := db.readNameplate(ctx)
	if err != nil {
		return record.Restore{}, fmt.Errorf("reading whether the table was restored: %w", err)
	}
	db.restore.Store(&plate.Restore)
	return plate.Restore, nil
}

func (db *DB) readNameplate(ctx context.Context) (*nameplate, error) {
	t := NewTable(db, nameplateKind)
	plate, err := t.GetOrEmpty(ctx, new(nameplate))
	if err != nil {
		return nil, err
	}
	var heartbeat time.Time
	if plate.showsRestore(db.Identity) {
		if heartbeat, err = db.LastHeartbeat(ctx); err != nil {
			return nil, err
		}
	}
	// Many processes start together. The optimistic lock lets one of them start the hold, so that they all
	// agree on which records are from before the restore.
	plate, err = t.Update(ctx, plate, Options{}, func(n *nameplate, at clock.Moment) error { return n.stamp(db.Identity, heartbeat, at.Now) })
	if errors.Is(err, ErrStale) {
		return db.readNameplate(ctx) // another process created the nameplate first
	}
	return plate, err
}

// LiftHold ends the hold of a restored table. It does nothing if there is no hold.
func (db *DB) LiftHold(ctx context.Context, operator string) (record.Restore, error) {
	plate, err := db.readNameplate(ctx)
	if err != nil {
		return record.Restore{}, err
	}
	plate, err = NewTable(db, nameplateKind).Update(ctx, plate, Options{}, func(n *nameplate, at clock.Moment) error {
		if !n.Restore.Holding() {
			return ErrUnchanged
		}
		n.Restore.FinishedAt, n.Restore.Operator = at.Now, operator
		return nil
	})
	return plate.Restore, err
}

// jumpSequence moves the sequence of a record from before a restore far ahead.
func (t *Table[R]) jumpSequence(ctx context.Context, r R) error {
	if t.Kind.CreatedAt == nil {
		return nil
	}
	restore, err := t.Restore(ctx)
	if err == nil && restore.Affects(t.Kind.CreatedAt(r)) {
		r.Head().JumpSequence(restore)
	}
	return err
}
