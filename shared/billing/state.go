package billing

import (
	"cmp"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
)

// SubscriptionState is the snapshot of a subscription that its events carry.
type SubscriptionState struct {
	Plan
	SubscriptionID string `store:"id"`
	Reference      string `store:"reference"`
	CustomerID     string `store:"customer"`
	Product        string `store:"product,omitempty"`
	CardID         string `store:"card"`
	Status         Status `store:"status"`
	// Entitled is never nil. It is a pointer so that [UpgradeEvent] can recognise an event that was stored without it.
	Entitled     *bool             `store:"entitled,omitempty"`
	Livemode     bool              `store:"live,omitempty"`
	Metadata     map[string]string `store:"metadata,omitempty"`
	CreatedAt    time.Time         `store:"createdAt"`
	StartsAt     time.Time         `store:"anchor"`
	PaidThrough  time.Time         `store:"paidThrough,omitempty"`
	NextChargeAt time.Time         `store:"nextChargeAt,omitempty"`
	// NextAmount is the amount of the charge at NextChargeAt.
	NextAmount money.Won `store:"nextAmount,omitempty"`
	// Current is set only in a notice of another plan, whose Plan is the coming one. See [SubscriptionState.CurrentPlan].
	Current *Plan `store:"current,omitempty"`
	// LastTryAt is set while a decline is being retried. The subscription ends if that try is declined too.
	LastTryAt time.Time `store:"lastTryAt,omitempty"`
	// PausesAt is the start of a pause that is planned or has begun. ResumesAt is its end, if it has a date.
	PausesAt  time.Time `store:"pausesAt,omitempty"`
	ResumesAt time.Time `store:"resumesAt,omitempty"`
	Cancel    When      `store:"cancel,omitempty"`
	EndsAt    time.Time `store:"endsAt,omitempty"`
	EndedAt   time.Time `store:"endedAt,omitempty"`
	EndReason EndReason `store:"endReason,omitempty"`
	// OrderNo is the order of the latest period that has an order.
	OrderNo string `store:"order,omitempty"`
	// Failure is the reason why the latest charge of the unpaid period failed, or why the card cannot be charged.
	Failure *apperr.Reason `store:"failure,omitempty"`
}

// CurrentPlan returns the plan that the member has now.
func (s SubscriptionState) CurrentPlan() Plan { return *cmp.Or(s.Current, &s.Plan) }

// State returns the snapshot that the shop sees.
func (s *Subscription) State() SubscriptionState {
	state := SubscriptionState{
		Plan: s.Plan, SubscriptionID: s.SubscriptionID, Reference: s.Reference, CustomerID: s.CustomerID, Product: s.Product,
		CardID: s.CardID, Status: s.Status(), Entitled: new(s.Entitled()), Livemode: s.Livemode, Metadata: s.Metadata,
		CreatedAt: s.CreatedAt, StartsAt: s.StartsAt, PaidThrough: s.PaidThrough, NextChargeAt: s.NextChargeAt(),
		PausesAt: s.PausesAt(), ResumesAt: s.ResumesAt(), Cancel: s.Cancel, EndsAt: s.EndsAt(), EndedAt: s.EndedAt,
		EndReason: s.EndReason, Failure: s.Renewal.Failure,
	}
	if !state.NextChargeAt.IsZero() {
		state.NextAmount = s.PlanOf(s.Unpaid).Amount
		if state.Status == PastDue {
			state.LastTryAt = s.endIfDeclined()
		}
	}
	if s.CardLost && state.Failure == nil && state.Status != Ended {
		state.Failure = new(cardUnusable)
	}
	if len(s.Periods) > 0 {
		state.OrderNo = s.Periods[len(s.Periods)-1].OrderNo
	}
	return state
}
