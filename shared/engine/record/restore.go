package record

import "time"

// Restore says that the table is a copy of a backup. The gateways and the shop went on after the backup was
// taken, so a record from before the restore may lack whatever happened to it in that lost interval.
//
// The zero value is a table that was never restored.
type Restore struct {
	// BackupAt is a time shortly before the backup. The table has everything that happened before it.
	BackupAt time.Time `store:"backupAt,omitempty"`
	// NoticedAt is when a function first used the restored table.
	NoticedAt time.Time `store:"noticedAt,omitempty"`
	// FinishedAt is when Operator lifted the hold.
	FinishedAt time.Time `store:"finishedAt,omitempty"`
	Operator   string    `store:"operator,omitempty"`
}

// Holding reports whether the table was restored, and the hold has not been lifted.
func (r Restore) Holding() bool { return !r.NoticedAt.IsZero() && r.FinishedAt.IsZero() }

// Affects reports whether something that was created at that time is from before the restore.
func (r Restore) Affects(createdAt time.Time) bool { return createdAt.Before(r.NoticedAt) }

// Holds reports whether no money may move for a record that was created at that time.
func (r Restore) Holds(createdAt time.Time) bool { return r.Holding() && r.Affects(createdAt) }

// Serial is a number that is higher for each later restore, and above any that an earlier record reaches by counting
// its calls. It counts seconds, for the reason that [Header.JumpSequence] gives.
func (r Restore) Serial() int {
	return max(int(r.NoticedAt.Sub(time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC))/time.Second), 0)
}

// firstRestoredSequence is above any sequence number that a record reaches by counting. Every number from
// here to the limit of a signed 32-bit integer has ten digits, so the keys of events still sort as text.
const firstRestoredSequence = 1_000_000_000

// JumpSequence moves the sequence past every number that the lost interval can have used. A receiver ignores
// an event whose sequence it has already seen, and so would not ship the order.
//
// The new value counts seconds instead of restores. If the same backup is restored twice, the second table
// knows nothing of the first, and must still jump further. The numbers fit in 32 bits until the year 2062.
func (h *Header) JumpSequence(r Restore) {
	h.Sequence = max(h.Sequence, firstRestoredSequence+r.Serial())
}

// SequenceJumped reports whether the record has been through a restore.
func (h *Header) SequenceJumped() bool { return h.Sequence >= firstRestoredSequence }
