package record

import (
	"slices"
	"time"

	"hanbeon/shared/base/clock"
)

// Queue names a kind of scheduled work. Each queue has its own workers in a run, so a queue whose
// calls hang delays no other queue.
type Queue string

// Timer is when a record next has work in one queue.
type Timer struct {
	Queue Queue
	At    time.Time
}

// Due is all of a record's scheduled work.
type Due struct {
	Timers []Timer
	// UnknownSince is set while a call's outcome is unknown, or while a fault blocks the record's work.
	// Such a record is listed even before its timers are due, so that an alarm can watch its age.
	UnknownSince time.Time
}

// Set schedules work in a queue. If the queue has a timer already, the earlier time wins. A zero time
// changes nothing.
func (d *Due) Set(queue Queue, at time.Time) {
	if i := slices.IndexFunc(d.Timers, func(t Timer) bool { return t.Queue == queue }); i >= 0 {
		d.Timers[i].At = clock.Earliest(d.Timers[i].At, at)
	} else if !at.IsZero() {
		d.Timers = append(d.Timers, Timer{queue, at})
	}
}

// At is the time of the earliest timer, or zero if there is none.
func (d Due) At() (first time.Time) {
	for _, t := range d.Timers {
		first = clock.Earliest(first, t.At)
	}
	return first
}
