package payment

import (
	"cmp"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
)

// A charge is an attempt that takes its money from a saved card. No buyer is waiting for it, and it has no
// payment key until the gateway shows that it succeeded.

// These durations depend on the gateway, so [clock.Timing.Scaled] never shortens them.
const (
	// ChargeTimeout allows for the 60 seconds that Toss may take.
	ChargeTimeout = 65 * time.Second
	// ResendChargeFor is how long after its first send a charge may be resent.
	ResendChargeFor = 5 * time.Minute
	// chargeLostAfter is how long after its last send a charge that the gateway does not show is failed.
	// Before that, "no such payment" may only mean "not yet".
	chargeLostAfter = 30 * time.Minute
)

// ChargeLease is how long the sender of a charge holds the lock: the charge's timeout plus the usual lease.
func ChargeLease(t clock.Timing) time.Duration { return ChargeTimeout + t.LockLease }

// Decline says what a refused charge shows about its card.
type Decline string

// The kinds of decline. The zero value says nothing about the card: the fault was ours or the gateway's.
const (
	// DeclineForNow is temporary, such as insufficient funds. A retry on a later day may succeed.
	DeclineForNow Decline = "for_now"
	// DeclineForGood is a card that is lost, stopped or expired.
	DeclineForGood Decline = "for_good"
	// DeclineKeyDeleted is a billing key that was deleted at the gateway.
	DeclineKeyDeleted Decline = "key_deleted"

	// DeclineKeyUnknown is a billing key that the merchant account does not know, and DeclineKeyMismatch is a
	// customer key that is not the billing key's. What they mean depends on the card. So they are never stored: the
	// write that would store one has the card judge it first.
	DeclineKeyUnknown  Decline = "key_unknown"
	DeclineKeyMismatch Decline = "key_mismatch"
)

// IsKeyError reports whether the gateway refused the card's keys, and so never asked the card's issuer.
func (d Decline) IsKeyError() bool {
	return d == DeclineKeyUnknown || d == DeclineKeyMismatch || d == DeclineKeyDeleted
}

// BlamesCard reports whether a stored decline uses up one of a renewal's tries. Any other failure only holds it up.
func (d Decline) BlamesCard() bool { return d != "" }

// IsPermanent reports whether the card can never be charged again.
func (d Decline) IsPermanent() bool { return d == DeclineForGood || d == DeclineKeyDeleted }

// Charge holds the fields that only an attempt on a saved card has.
type Charge struct {
	ChargeID string `store:"id"`
	CardID   string `store:"card"`
	// SentAt is the time of the latest send. It is stored before that send is made.
	SentAt  time.Time `store:"sentAt"`
	Resends int       `store:"resends,omitempty"`
	// Refused is true once the gateway has refused a send. A resend would only get a replay of that refusal.
	Refused bool `store:"refused,omitempty"`
	// Decline counts only once the attempt has failed. KeyRefused is true if it was judged from a key error.
	Decline    Decline `store:"decline,omitempty"`
	KeyRefused bool    `store:"keyRefused,omitempty"`
}

// CheckChargeID checks a shop's own id for a charge.
func CheckChargeID(id string) error { return checkKey("chargeId", id, maxID) }

// AttemptByChargeID returns the attempt with that charge id, or nil.
func (o *Order) AttemptByChargeID(chargeID string) *Attempt {
	return find(o.Attempts, func(a *Attempt) bool { return a.Charge != nil && a.Charge.ChargeID == chargeID })
}

// Charging reports whether the attempt is a charge whose outcome is unknown.
func (a *Attempt) Charging() bool { return a.Charge != nil && a.Status == AttemptInProgress }

// CheckNotSubscriptionOrder refuses the order of a subscription's period, which only that subscription may pay or close.
func (o *Order) CheckNotSubscriptionOrder() error {
	if o.SubscriptionID != "" {
		return apperr.Errorf(apperr.CodeSubscriptionOrder, "the order is a period of subscription %s; change that subscription's card, or cancel it", o.SubscriptionID)
	}
	return nil
}

// CheckChargeable returns nil if a charge can start now, and otherwise an error that says why not.
func (o *Order) CheckChargeable(now time.Time) error {
	return cmp.Or(o.CheckOpen(now), o.CheckAnotherAttempt())
}

// StartCharge is phase 1 of a charge. It adds an attempt that is in progress, which the caller must store
// before it calls the gateway.
func (o *Order) StartCharge(gateway GatewayName, charge Charge, keys Keys, at clock.Moment) error {
	if err := o.CheckChargeable(at.Now); err != nil {
		return err
	}
	charge.SentAt = at.Now
	o.Attempts = append(o.Attempts, Attempt{
		PGOrderID: o.NextPGOrderID(), Gateway: gateway, Status: AttemptReady, Charge: &charge,
		Livemode: keys.Livemode, Merchant: keys.Merchant, StartedAt: at.Now,
		Poll: &Poll{At: at.Now.Add(ChargeLease(at.Timing)), UnsettledSince: at.Now, Planned: true},
	})
	o.move(&o.Attempts[len(o.Attempts)-1], AttemptInProgress, at)
	if c := o.findOpenCase(CaseCardAccount); c != nil {
		c.ClosedAt = at.Now
	}
	return nil
}

// ResendCharge records that the charge is about to be sent again.
func (o *Order) ResendCharge(pgOrderID string, at clock.Moment) {
	c := o.Attempt(pgOrderID).Charge
	c.SentAt = at.Now
	c.Resends++
}

// ChargeAnswered records the error or refusal in a charge's reply. A payment in the
// reply is left to Observe. Only the first send's refusal fails the attempt: when a
// resend is refused, the first send may still land.
func (o *Order) ChargeAnswered(pgOrderID string, answer Answer, run Run, at clock.Moment) {
	a := o.Attempt(pgOrderID)
	switch {
	case !a.Charging():
		return
	case answer.Verdict == Refused:
		a.Failure, a.Charge.Refused, a.Charge.Decline = answer.Reason.Truncated(), true, answer.Decline
	case answer.IsError() && (a.Failure == nil || answer.Decline != ""):
		// The outcome stays unknown. The error counts as a decline only if the look-ups show that nothing was charged.
		a.Failure, a.Charge.Decline = answer.Reason.Truncated(), answer.Decline
	}
	if answer.Verdict == Refused && run.Trigger == FirstCharge {
		o.move(a, AttemptFailed, at)
		o.reschedule(a, time.Time{}, at)
	} else {
		a.planLookUpSoon(at)
	}
}

// takeShownDecline applies the reason that the gateway shows for a failed charge. That reason replaces an unclear
// error in the charge's reply, unless the reason says nothing about the card.
func (a *Attempt) takeShownDecline(seen Observation) {
	if c := a.Charge; c != nil && seen.Decline != "" && (!c.Refused || c.Decline == "") {
		a.Failure, c.Decline = seen.Payment.Failure.Truncated(), seen.Decline
	}
}

// adoptKey stores a charge's payment key once the gateway shows money under the charge's order id.
func (a *Attempt) adoptKey(p Snapshot) {
	if a.Charge != nil && a.PaymentKey == "" && p.State == StateCharged {
		a.PaymentKey = p.PaymentKey
	}
}

// observeUncharged handles an answer that says that a charge has not been approved so far.
func (o *Order) observeUncharged(a *Attempt, seen Observation, at clock.Moment) {
	if lostAt := a.Charge.SentAt.Add(chargeLostAfter); seen.AskedAt.Before(lostAt) {
		// The gateway is answering, so this wait needs neither a case nor an alarm.
		a.Poll.UnsettledSince, a.Poll.Planned = at.Now, true
		a.Poll.At = clock.Earliest(at.BackOff(a.Charge.SentAt, at.Scaled(shortestGap), longestUnknownGap), lostAt)
		o.closeCases(a, at, CaseOverdue)
		return
	}
	o.fail(a, *cmp.Or(a.Failure, &apperr.Reason{Code: "NOT_CHARGED", Message: "결제사에 접수되지 않았습니다."}), at)
	a.watchFor(at.WatchFor, at)
}
