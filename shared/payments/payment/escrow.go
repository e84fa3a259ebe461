package payment

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine/record"
)

// EscrowStatus is the status of a payment in escrow (에스크로), which the gateway keeps until the buyer has the goods.
type EscrowStatus string

// The statuses of an escrow.
const (
	// EscrowAwaitingDeposit is a virtual account with no money in it.
	EscrowAwaitingDeposit EscrowStatus = "AWAITING_DEPOSIT"
	EscrowInProgress      EscrowStatus = "IN_PROGRESS"
	// EscrowCancelRequested means that the buyer has asked the gateway for the money back.
	EscrowCancelRequested EscrowStatus = "CANCEL_REQUESTED"
	// EscrowConfirmed means that the buyer has confirmed the purchase, or has let the time for that pass.
	EscrowConfirmed EscrowStatus = "CONFIRMED"
	EscrowCanceled  EscrowStatus = "CANCELED"
	// EscrowUntracked is an escrow whose status only the gateway's console shows.
	EscrowUntracked EscrowStatus = "UNTRACKED"
)

// MayKeepMoney reports whether the gateway keeps the payment, or may do so, and could still return all of it to the buyer.
func (s EscrowStatus) MayKeepMoney() bool {
	return s == EscrowInProgress || s == EscrowCancelRequested || s == EscrowUntracked
}

// escrowLifecycle lists every change of the status that is read from the gateway. CONFIRMED is final: a later refund
// is an ordinary refund.
var escrowLifecycle = record.Lifecycle[EscrowStatus, EventType]{
	{From: EscrowInProgress, To: EscrowCancelRequested, Effect: EventEscrowCancelRequested},
	{From: EscrowInProgress, To: EscrowConfirmed, Effect: EventEscrowConfirmed},
	{From: EscrowInProgress, To: EscrowCanceled},
	{From: EscrowCancelRequested, To: EscrowInProgress},
	{From: EscrowCancelRequested, To: EscrowConfirmed, Effect: EventEscrowConfirmed},
	{From: EscrowCancelRequested, To: EscrowCanceled},
}

// The kinds of case about an escrow.
const (
	// CaseEscrowCancelRequested is a buyer's request to cancel, which the shop must answer.
	CaseEscrowCancelRequested record.CaseKind = "escrow_cancel_requested"
	// CaseEscrowUndelivered is an escrow that has had no delivery for a week. The gateway pays nothing out until it has one.
	CaseEscrowUndelivered record.CaseKind = "escrow_undelivered"
)

// These durations depend on couriers and buyers, so [clock.Timing.Scaled] never shortens them.
const (
	deliveryExpectedWithin = 7 * 24 * time.Hour
	shortestEscrowGap      = time.Hour
	// longestEscrow is how long we expect that money can stay in escrow.
	longestEscrow = 50 * 24 * time.Hour
)

// ShownEscrow is what a payment says about its escrow.
type ShownEscrow struct {
	// Key is the escrow's id at the gateway. A virtual account has none before its deposit.
	Key string
	// Tracked is true if the gateway has calls that read the escrow and register its delivery, and our keys may make them.
	Tracked bool
}

// EscrowState is an escrow as the gateway's own call for it shows it.
type EscrowState struct {
	// Status is empty if we do not know the gateway's word.
	Status EscrowStatus
	// Products and Deliveries are the gateway's ids. Each product needs one delivery.
	Products, Deliveries []string
}

// Delivered reports whether every product has a delivery.
func (s EscrowState) Delivered() bool { return len(s.Deliveries) >= max(len(s.Products), 1) }

// Escrow is set on an attempt that was paid into escrow. It is replaced, and never changed in place.
type Escrow struct {
	Key     string `store:"key,omitempty"`
	Tracked bool   `store:"tracked,omitempty"`
	// Status is the status that the gateway last showed. [Order.EscrowStatus] also considers the ledger.
	Status      EscrowStatus `store:"status"`
	ConfirmedAt time.Time    `store:"confirmedAt,omitempty"`
	// RegisteredAt is when we first saw a delivery for every product. Delivery is nil if somebody registered it in
	// the gateway's console.
	RegisteredAt time.Time `store:"registeredAt,omitempty"`
	Delivery     *Delivery `store:"delivery,omitempty"`
	// Sends decides the idempotency key under which a delivery is registered.
	Sends DeliverySends `store:"sends,omitempty"`
}

// EscrowStatus returns the status of the attempt's escrow, or "" if the attempt is not in escrow.
func (o *Order) EscrowStatus(a *Attempt) EscrowStatus {
	switch e := a.Escrow; {
	case e == nil:
		return ""
	case a.awaitsDeposit():
		return EscrowAwaitingDeposit
	case e.Status == EscrowConfirmed:
		return EscrowConfirmed
	case o.heldByGateway(a) <= 0:
		return EscrowCanceled
	case !e.Tracked:
		return EscrowUntracked
	default:
		return e.Status
	}
}

// FollowsEscrow reports whether each look-up of the attempt must read its escrow too.
func (o *Order) FollowsEscrow(a *Attempt) bool {
	e := a.Escrow
	return e != nil && e.Tracked && e.Status != EscrowConfirmed && a.Status == AttemptCompleted && o.heldByGateway(a) > 0
}

// EscrowPayoutFrom returns the earliest time from which the gateway can be late with the settlement of an attempt in
// escrow. expected is false if the escrow was cancelled before its confirmation, since the gateway then pays nothing out.
func (o *Order) EscrowPayoutFrom(a *Attempt) (from time.Time, expected bool) {
	return cmp.Or(a.Escrow.ConfirmedAt, o.latestCharge(a).At.Add(longestEscrow)), o.EscrowStatus(a) != EscrowCanceled
}

// noteEscrow records that an approved payment is in escrow. The buyer can choose escrow in the payment window, so
// only the gateway's answer tells.
func (a *Attempt) noteEscrow(p Snapshot) {
	shown := p.Escrow
	if shown == nil {
		return
	}
	e := *cmp.Or(a.Escrow, &Escrow{Status: EscrowInProgress})
	if key := shown.Key; p.State == StateCharged && key != e.Key && CheckPaymentKey("escrowKey", key) == nil {
		e = Escrow{Key: key, Status: EscrowInProgress}
	}
	e.Tracked = shown.Tracked
	a.Escrow = &e
}

// noteUnwantedEscrow records that money which pays for nothing went into escrow, so that the books expect no settlement row
// for it. Such an escrow is not followed.
func (o *Order) noteUnwantedEscrow(a *Attempt, p Snapshot) {
	hasEntry := slices.ContainsFunc(o.Entries, func(e Entry) bool { return e.PGOrderID == a.PGOrderID })
	// An attempt that is still in progress gets its entries only when it is rejected, and may never be looked up again.
	awaitsRejection := a.Status == AttemptInProgress && !p.ApprovedAt.IsZero()
	if p.Escrow != nil && a.Escrow == nil && !a.approved() && (hasEntry || awaitsRejection) {
		a.Escrow = &Escrow{Status: EscrowInProgress}
	}
}

// ObserveEscrow records what the gateway has shown of the attempt's escrow.
func (o *Order) ObserveEscrow(pgOrderID string, state EscrowState, at clock.Moment) {
	a := o.Attempt(pgOrderID)
	e := *a.Escrow
	a.Escrow = &e
	if state.Delivered() {
		e.RegisteredAt = cmp.Or(e.RegisteredAt, at.Now)
	}
	if event, err := escrowLifecycle.Effect(e.Status, state.Status); err == nil {
		e.Status = state.Status
		if e.Status == EscrowConfirmed {
			e.ConfirmedAt = at.Now
		}
		if event != "" {
			o.emit(Event{Type: event, PGOrderID: pgOrderID}, at)
		}
	}
	o.reviewEscrow(a, at)
}

// reviewEscrow opens and closes the cases about the attempt's escrow.
func (o *Order) reviewEscrow(a *Attempt, at clock.Moment) {
	if a.Escrow == nil {
		return
	}
	status, paidAt := o.EscrowStatus(a), o.ChargedAt(a)
	requested := Case{Kind: CaseEscrowCancelRequested, Subject: a.PGOrderID, Detail: "the buyer has asked the gateway to cancel the purchase"}
	o.keepCase(status == EscrowCancelRequested, requested, at)

	late := status == EscrowInProgress && a.Escrow.RegisteredAt.IsZero() && at.Now.Sub(paidAt) >= deliveryExpectedWithin
	detail := fmt.Sprintf("the money has been in escrow since %s, and no delivery is registered", formatKST(paidAt))
	o.keepCase(late, Case{Kind: CaseEscrowUndelivered, Subject: a.PGOrderID, Detail: detail}, at)
}

// nextLookForEscrow returns when to read the attempt's escrow again, or zero.
func (o *Order) nextLookForEscrow(a *Attempt, at clock.Moment) time.Time {
	switch paidAt := o.ChargedAt(a); {
	case !o.FollowsEscrow(a):
		return time.Time{}
	case at.Now.Sub(paidAt) > longestEscrow:
		return at.Now.Add(goneGatewayGap)
	default:
		return at.BackOff(paidAt, shortestEscrowGap, longestSlowGap)
	}
}

// checkEscrowAllows refuses a partial refund while the gateway is known to keep the money in escrow. A manual refund
// does not pass the gateway, so escrow cannot forbid it.
func (o *Order) checkEscrowAllows(req RefundRequest) error {
	a := o.ActiveAttempt()
	if req.Manual || !o.FollowsEscrow(a) || req.Amount == o.heldByGateway(a) {
		return nil
	}
	if byHand := o.RefundedByHand(a); byHand > 0 {
		return apperr.Errorf(apperr.CodeEscrowForbidsRefund,
			"the payment is in escrow, so until the buyer confirms the purchase it can only be cancelled whole, and %d won of it has been refunded by hand; "+
				"get that back from the buyer and take the manual refund back first; nothing was sent", byHand)
	}
	return apperr.Errorf(apperr.CodeEscrowForbidsRefund,
		"the payment is in escrow, so until the buyer confirms the purchase only the whole %d won can be refunded; nothing was sent", o.heldByGateway(a))
}

func (o *Order) checkEscrows(before *Order) error {
	for i := range before.Attempts {
		was, e := before.Attempts[i].Escrow, o.Attempts[i].Escrow
		if was == nil || e != nil && e.Key != was.Key {
			continue
		}
		if err := escrowLifecycle.Check(was.Status, cmp.Or(e, &Escrow{}).Status); err != nil {
			return fmt.Errorf("the escrow of %s: %w", o.Attempts[i].PGOrderID, err)
		}
	}
	return nil
}
