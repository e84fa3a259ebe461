package service

import (
	"context"
	"errors"
	"time"

	"hanbeon/shared/payment"
)

// Store keeps orders. Every read but Nominate is strongly consistent.
type Store interface {
	Order(ctx context.Context, orderNo string) (*payment.Order, error)
	// OrderNoByReference returns the newest order with that reference.
	OrderNoByReference(ctx context.Context, reference string) (string, error)
	// ClaimOn returns the pgOrderId that holds the claim on a payment key.
	ClaimOn(ctx context.Context, paymentKey string) (string, error)
	// Events returns an order's events in sequence.
	Events(ctx context.Context, orderNo string) ([]payment.Event, error)

	// Commit applies all of a write or none. After any error that is not listed
	// below, the write may have been applied.
	Commit(ctx context.Context, write Write) error

	// Nominate lists orders that may have work: all that have an unknown
	// outcome, and the others that are due by then. The list can be stale.
	Nominate(ctx context.Context, dueBy time.Time) ([]Nomination, error)
}

// What a Store reports. When several conditions fail, it reports the first here.
var (
	ErrNotFound       = errors.New("not found")
	ErrLockLost       = errors.New("the order's lock is no longer ours")
	ErrLocked         = errors.New("the order's lock is held")
	ErrStale          = errors.New("the order changed since it was read")
	ErrKeyClaimed     = errors.New("the payment key is claimed by another attempt")
	ErrReferenceTaken = errors.New("the reference has another order")
	// ErrContended is no failed condition: the write met another transaction.
	ErrContended = errors.New("the write conflicted with another")
)

// Write is one atomic change.
type Write struct {
	// Order replaces version Order.Version-1, and its NewEvents are appended.
	// Version 1 creates the order and takes its reference over from Order.Previous.
	Order *payment.Order

	LockStep LockStep
	Lock     Lock
	// Now decides whether another holder's lease has lapsed.
	Now time.Time

	// ClaimFor names an attempt whose payment key is to be claimed for good.
	ClaimFor string
	// Wake asks dispatch to run the order's work at once.
	Wake bool
}

// Lock is the right to talk to an order's gateway and record what it says.
type Lock struct {
	Owner string
	Until time.Time
}

// LockStep is what a write does with the lock.
type LockStep int

const (
	// LockIgnore is for changes that no gateway's answer went into.
	LockIgnore LockStep = iota
	// LockTake needs the lock to be free, lapsed, or ours already.
	LockTake
	// LockKeep needs it to be ours.
	LockKeep
	// LockRelease needs it to be ours, and frees it.
	LockRelease
)

// Nomination is an index entry: an order and its work as of some recent write.
type Nomination struct {
	OrderNo string
	payment.Due
}
