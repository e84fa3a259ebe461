package billing

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"hanbeon/shared/engine/record"
)

// Status is a subscription's status. It is not stored: it is derived from what has been paid and declined.
// See subscriptionLifecycle for how it changes.
type Status string

// The statuses of a subscription.
const (
	// Pending means that nothing has been paid yet: the member is joining, or is in a trial.
	Pending Status = "PENDING"
	Active  Status = "ACTIVE"
	// PastDue means that a renewal, or the charge at the end of a trial, was declined.
	PastDue Status = "PAST_DUE"
	Paused  Status = "PAUSED"
	Ended   Status = "ENDED"
)

// Statuses lists every status.
func Statuses() []Status { return []Status{Pending, Active, PastDue, Paused, Ended} }

// EndReason says why a subscription ended.
type EndReason string

// The reasons.
const (
	EndCanceled      EndReason = "canceled"
	EndPaymentFailed EndReason = "payment_failed"
	// EndNeverStarted is a join that was still unpaid after a day, or that a new join replaced.
	EndNeverStarted EndReason = "never_started"
)

// Period links one of a subscription's periods to the order on which it is charged.
type Period struct {
	Number  int    `store:"n"`
	OrderNo string `store:"order"`
	Paid    bool   `store:"paid,omitempty"`
}

// Subscription charges a card once for each period.
type Subscription struct {
	record.Header
	// Plan is the plan of the latest period that has an order. Before any order, it is the first period's plan.
	Plan

	SubscriptionID string `store:"id"`
	Reference      string `store:"reference"`
	CustomerID     string `store:"customer"`
	// Product is the shop's name for what the member subscribes to, or "". A customer has at most one live
	// subscription to a product.
	Product   string            `store:"product,omitempty"`
	Livemode  bool              `store:"live,omitempty"`
	Metadata  map[string]string `store:"metadata,omitempty"`
	CreatedAt time.Time         `store:"createdAt"`
	// TermsDigest is the hash of the request that created the subscription. It identifies a retry of that
	// request even after the card or the price has changed.
	TermsDigest string `store:"terms"`
	// Join is set if the member joins on the hosted page.
	Join *Join `store:"join,omitempty"`
	// Requests holds the latest requests whose repeat could not be recognised from the state alone.
	Requests []Request `store:"requests,omitempty"`
	// Links holds the latest links to the member's page.
	Links []Link `store:"links,omitempty"`
	// Window and Choice follow the cards that the member enters on the hosted pages. See hostedcard.go.
	Window *WindowRequest `store:"window,omitempty"`
	Choice *CardChoice    `store:"choice,omitempty"`

	// CardID is empty until a hosted join has its card.
	CardID string `store:"card"`
	// CardChosenAt is when the member or the shop chose the card, if that was after the subscription was created.
	CardChosenAt time.Time `store:"cardChosenAt,omitempty"`
	// CardLost is true once the card is known to be deleted or failed.
	CardLost bool `store:"cardLost,omitempty"`

	// Phases is the calendar. See phases.go. StartsAt is the start of period 1.
	Phases   []Phase    `store:"phases,omitempty"`
	StartsAt time.Time  `store:"anchor"`
	Pause    PauseState `store:"pause,omitempty"`
	// PlanChange is a change that starts with a later period. Purchase is a change that starts once it is paid.
	PlanChange *PlanChange `store:"priceChange,omitempty"`
	Purchase   *Purchase   `store:"purchase,omitempty"`

	// Unpaid is the number of the next period to be paid. Renewal is the progress of charging that period.
	Unpaid  int     `store:"unpaid"`
	Renewal Renewal `store:"renewal"`
	// Periods holds the latest periods that have an order, oldest first.
	Periods     []Period  `store:"periods,omitempty"`
	PaidThrough time.Time `store:"paidThrough,omitempty"`
	// Announced is the number of the latest period that needs no further subscription.upcoming event.
	Announced int `store:"announced,omitempty"`
	// Notice is set while the delivery of a required notice is being watched.
	Notice *Notice `store:"notice,omitempty"`

	Cancel     When      `store:"cancel,omitempty"`
	CanceledAt time.Time `store:"canceledAt,omitempty"`
	EndedAt    time.Time `store:"endedAt,omitempty"`
	EndReason  EndReason `store:"endReason,omitempty"`

	// NewEvents are stored in the same write as the change that caused them.
	NewEvents []Event `store:"-"`
	// held is true during a change that [Subscription.WhileHeld] applies.
	held bool `store:"-"`
	// disowned is set by DisownPayment until the change is stored.
	disowned bool
}

// ID implements engine.Record.
func (s *Subscription) ID() string { return s.SubscriptionID }

// Clone implements engine.Record.
func (s *Subscription) Clone() *Subscription {
	clone := *s
	clone.Header, clone.NewEvents = s.Copy(), slices.Clone(s.NewEvents)
	clone.Phases, clone.Periods, clone.Requests = slices.Clone(s.Phases), slices.Clone(s.Periods), slices.Clone(s.Requests)
	clone.Join, clone.Notice = clonePointer(s.Join), clonePointer(s.Notice)
	clone.PlanChange, clone.Purchase = clonePointer(s.PlanChange), clonePointer(s.Purchase)
	clone.Links, clone.Window, clone.Choice = slices.Clone(s.Links), clonePointer(s.Window), clonePointer(s.Choice)
	return &clone
}

func clonePointer[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

// MarkStored implements engine.Record.
func (s *Subscription) MarkStored() { s.NewEvents, s.disowned = nil, false }

// WantsDispatch implements engine.Record.
func (s *Subscription) WantsDispatch(now time.Time) bool { return s.ChargeDue(now) }

// Check implements engine.Record.
func (s *Subscription) Check(before *Subscription) error {
	switch {
	case s.movesAPeriodOf(before):
		return errors.New("a period that has an order would change its dates")
	case s.disowned:
		return nil // the only change that may take a payment back
	case s.chargesPaidTimeAgain(before):
		return fmt.Errorf("period %d would be paid again", s.Unpaid)
	case s.Status() == Ended && s.Renewal.OpenCharge != "":
		return errors.New("an ended subscription has an open charge")
	case s.Status() != Ended && s.Renewal.OpenCharge == "" && s.Pause == "" && s.chargeAt().IsZero() && s.plannedEnd().IsZero():
		return errors.New("neither a charge nor an end is planned")
	}
	if err := subscriptionLifecycle.Check(before.Status(), s.Status()); err != nil {
		return err
	}
	if (s.Status() != before.Status() || s.Entitled() != before.Entitled()) && !s.lastEventIsCurrent() {
		return errors.New("no event reports the change of status or of entitled")
	}
	return nil
}

// movesAPeriodOf reports whether the latest period with an order has other dates than before. A hosted join may
// move its first period, because that begins only with the card that pays for it.
func (s *Subscription) movesAPeriodOf(before *Subscription) bool {
	if len(before.Periods) == 0 || before.joiningOnPage() {
		return false
	}
	period := before.Periods[len(before.Periods)-1].Number
	return !s.Start(period).Equal(before.Start(period)) || !s.End(period).Equal(before.End(period))
}

// chargesPaidTimeAgain reports whether a change would leave time unpaid that the member has already paid for.
func (s *Subscription) chargesPaidTimeAgain(before *Subscription) bool {
	// A change of plan now may shorten the paid time, as from a year to a month, because it credits the rest.
	shortened := s.PaidThrough.Before(before.PaidThrough) && !before.isPurchasing()
	return shortened || s.Unpaid < before.Unpaid || s.PaidThrough.After(s.Start(s.Unpaid))
}

// lastEventIsCurrent reports whether the latest new event shows the present status and entitled.
func (s *Subscription) lastEventIsCurrent() bool {
	if len(s.NewEvents) == 0 {
		return false
	}
	shown := s.NewEvents[len(s.NewEvents)-1].Subscription
	return shown.Status == s.Status() && *shown.Entitled == s.Entitled()
}

// Status derives the subscription's status.
func (s *Subscription) Status() Status {
	switch {
	case !s.EndedAt.IsZero():
		return Ended
	case s.Pause == PauseStarted:
		return Paused
	case s.Renewal.Declines > 0 && !s.Joining():
		return PastDue
	case s.PaidThrough.IsZero():
		return Pending
	default:
		return Active
	}
}
