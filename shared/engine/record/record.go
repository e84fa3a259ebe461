// Package record holds what every durable record has, whatever it is about: a version, timers, an
// outbox of events, cases and a lifecycle. It does no I/O.
package record

import (
	"maps"
	"slices"
	"time"

	"hanbeon/shared/base/actor"
)

// Any is a record of any kind.
type Any interface {
	ID() string
	Head() *Header
}

// Header is embedded in each kind of record. The `store` tags name the stored attributes, so renaming a
// tag changes the stored format of every kind.
type Header struct {
	// Version is the optimistic lock. It rises by one with each write.
	Version int64 `store:"version"`
	// WriteID is a random id of the latest write. A writer whose reply was lost reads the record, and
	// knows from this id whether its write was applied.
	WriteID string `store:"writeId"`
	// LockWrites has the id of each lock holder's latest write, by the lock's name. WriteID is not enough
	// for a lock holder, because a write that needs no lock can replace it at any moment.
	LockWrites map[string]string `store:"lockWrites,omitempty"`

	// Sequence is the number of the latest event.
	Sequence int    `store:"sequence,omitempty"`
	Outbox   Outbox `store:"outbox,omitempty"`
	Cases    Cases  `store:"cases,omitempty"`

	// NewAction is the staff action that caused the present change. It is stored in the same write.
	NewAction *actor.Action `store:"-"`
}

// Head gives the engine the header of the record that embeds it.
func (h *Header) Head() *Header { return h }

// Copy returns a header that can be changed without touching h.
func (h *Header) Copy() Header {
	c := *h
	c.LockWrites, c.Outbox, c.Cases = maps.Clone(h.LockWrites), slices.Clone(h.Outbox), slices.Clone(h.Cases)
	return c
}

// WantsDispatch is the default for a kind of record whose work can always wait for a schedule.
func (*Header) WantsDispatch(time.Time) bool { return false }

// MarkStored is the default for a kind of record that has no events.
func (*Header) MarkStored() {}
