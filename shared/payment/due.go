package payment

import "time"

// Due is all of an order's later work, folded into one index entry.
type Due struct {
	// At is the earliest time that any of it is due; zero if there is none.
	At time.Time
	// Gateway is the one that the work needs first, if it needs any.
	Gateway GatewayName
	// UnknownSince is set while an outcome on the order is unknown.
	UnknownSince time.Time
}

// Due returns the order's later work.
func (o *Order) Due() Due {
	var due Due
	for i := range o.Attempts {
		a := &o.Attempts[i]
		if first := earliest(due.At, a.LookAt()); !first.Equal(due.At) {
			due.At, due.Gateway = first, a.Gateway
		}
		if o.unsettled(a) {
			due.UnknownSince = earliest(due.UnknownSince, a.Poll.UnsettledSince)
		}
	}
	if o.Status() == OrderOpen {
		due.At = earliest(due.At, o.ExpiresAt)
	}
	for _, d := range o.Outbox {
		due.At = earliest(due.At, d.At)
	}
	return due
}
