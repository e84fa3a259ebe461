package payment

import (
	"slices"
	"strconv"
	"time"
)

// Delivery times, at the default timing.
const (
	// deliveryGrace leaves a new event to dispatch before reconcile steps in.
	deliveryGrace    = 10 * time.Second
	longestRedeliver = time.Hour
	deliverFor       = 72 * time.Hour
)

// Delivery is an event that the shop has not acknowledged. Each is retried on
// its own, so one that the shop rejects holds up no other.
type Delivery struct {
	Sequence int       `store:"sequence"`
	Since    time.Time `store:"since"`
	// At is the next try. It is zero once the tries have run out.
	At    time.Time `store:"at,omitempty"`
	Tried bool      `store:"tried,omitempty"`
}

// Due reports whether it is time to try the delivery.
func (d Delivery) Due(now time.Time) bool { return reached(d.At, now) }

// Delivery returns the outbox entry for an event, or nil.
func (o *Order) Delivery(sequence int) *Delivery {
	return find(o.Outbox, func(d *Delivery) bool { return d.Sequence == sequence })
}

// Enqueue puts an event in the outbox, or starts its tries anew.
func (o *Order) Enqueue(sequence int, at Moment) {
	fresh := Delivery{Sequence: sequence, Since: at.Now, At: at.Now.Add(at.Scaled(deliveryGrace))}
	if d := o.Delivery(sequence); d != nil {
		*d = fresh
	} else {
		o.Outbox = append(o.Outbox, fresh)
	}
}

// Postpone schedules an event's next try.
func (o *Order) Postpone(sequence int, at Moment) {
	if d := o.Delivery(sequence); d != nil {
		d.Tried, d.At = true, at.backOff(d.Since, at.Scaled(deliveryGrace), at.Scaled(longestRedeliver))
	}
}

// Undelivered records a failed try. After three days the event becomes a case,
// and stays in the outbox until it is resent or the case is resolved.
func (o *Order) Undelivered(sequence int, at Moment) {
	o.Postpone(sequence, at)
	if d := o.Delivery(sequence); d != nil && at.Now.Sub(d.Since) >= at.Scaled(deliverFor) {
		d.At = time.Time{}
		o.openCase(CaseUndeliveredEvent, "",
			"the shop has not accepted event "+strconv.Itoa(sequence)+" since "+inKorea(d.Since), at)
	}
}

// Delivered takes an acknowledged event out of the outbox.
func (o *Order) Delivered(sequence int, at Moment) {
	o.Outbox = slices.DeleteFunc(o.Outbox, func(d Delivery) bool { return d.Sequence == sequence })
	if !slices.ContainsFunc(o.Outbox, Delivery.givenUp) {
		o.closeCases(CaseUndeliveredEvent, "", at)
	}
}

func (d Delivery) givenUp() bool { return d.At.IsZero() }
