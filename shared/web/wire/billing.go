package wire

import (
	"cmp"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/billing"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// Card is a saved card. It never includes the billing key.
type Card struct {
	CardID             string              `json:"cardId"`
	Reference          string              `json:"reference"`
	CustomerID         string              `json:"customerId"`
	SubscriptionID     string              `json:"subscriptionId,omitempty"`
	Status             billing.CardStatus  `json:"status"`
	Gateway            payment.GatewayName `json:"gateway"`
	Livemode           bool                `json:"livemode"`
	ReturnURL          string              `json:"returnUrl,omitempty"`
	Details            *Details            `json:"details,omitempty"`
	GatewayCode        string              `json:"gatewayCode,omitempty"`
	GatewayMessage     string              `json:"gatewayMessage,omitempty"`
	CreatedAt          time.Time           `json:"createdAt"`
	RegisteredAt       time.Time           `json:"registeredAt,omitzero"`
	DeletedAt          time.Time           `json:"deletedAt,omitzero"`
	DeletionReportedAt time.Time           `json:"deletionReportedAt,omitzero"`
	Sequence           int                 `json:"sequence"`
	// Cases are left out of events.
	Cases []Case `json:"cases,omitempty"`
	// CheckoutToken and Window are set only in the response to creating the card.
	CheckoutToken string              `json:"checkoutToken,omitempty"`
	Window        *gateway.CardWindow `json:"window,omitempty"`
}

// Cards is a page of cards.
type Cards struct {
	Cards      []Card  `json:"cards"`
	NextCursor *string `json:"nextCursor"`
}

// FromCard converts a card. It leaves out the checkout token.
func FromCard(c *billing.Card) Card {
	shown := fromCardState(c.CardState, c.Sequence)
	shown.Cases = casesOf(c)
	return shown
}

func fromCardState(c billing.CardState, sequence int) Card {
	failure := cmp.Or(c.Failure, &apperr.Reason{})
	return Card{
		CardID: c.CardID, Reference: c.Reference, CustomerID: c.CustomerID, Status: c.Status, Gateway: c.Gateway, Livemode: c.Livemode,
		SubscriptionID: c.SubscriptionID, ReturnURL: c.ReturnURL, Details: fromDetails(c.Details), GatewayCode: failure.Code, GatewayMessage: failure.Message, CreatedAt: local(c.CreatedAt),
		RegisteredAt: local(c.RegisteredAt), DeletedAt: local(c.DeletedAt), DeletionReportedAt: local(c.DeletionReportedAt), Sequence: sequence,
	}
}

// Subscription is a subscription as the shop sees it.
type Subscription struct {
	SubscriptionID string `json:"subscriptionId"`
	Reference      string `json:"reference"`
	CustomerID     string `json:"customerId"`
	Product        string `json:"product,omitempty"`
	// CardID is empty until a hosted join has its card.
	CardID         string            `json:"cardId"`
	Status         billing.Status    `json:"status"`
	Entitled       bool              `json:"entitled"`
	Livemode       bool              `json:"livemode"`
	Amount         money.Won         `json:"amount"`
	TaxFree        money.Won         `json:"taxFreeAmount"`
	Name           string            `json:"orderName"`
	Interval       billing.Interval  `json:"interval"`
	CurrentPlan    Plan              `json:"currentPlan"`
	Metadata       map[string]string `json:"metadata,omitempty"`
	CreatedAt      time.Time         `json:"createdAt"`
	StartsAt       time.Time         `json:"startsAt"`
	PaidThrough    time.Time         `json:"paidThrough,omitzero"`
	NextChargeAt   time.Time         `json:"nextChargeAt,omitzero"`
	NextAmount     money.Won         `json:"nextAmount,omitempty"`
	LastTryAt      time.Time         `json:"lastTryAt,omitzero"`
	PausesAt       time.Time         `json:"pausesAt,omitzero"`
	ResumesAt      time.Time         `json:"resumesAt,omitzero"`
	Cancel         billing.When      `json:"cancel,omitempty"`
	EndsAt         time.Time         `json:"endsAt,omitzero"`
	EndedAt        time.Time         `json:"endedAt,omitzero"`
	EndReason      billing.EndReason `json:"endReason,omitempty"`
	OrderNo        string            `json:"orderNo,omitempty"`
	GatewayCode    string            `json:"gatewayCode,omitempty"`
	GatewayMessage string            `json:"gatewayMessage,omitempty"`
	Sequence       int               `json:"sequence"`

	// URL is the page of a hosted join. It is set only in the response to creating the subscription.
	URL string `json:"url,omitempty"`

	// The following fields are left out of events.
	OpenCharge  string       `json:"openCharge,omitempty"`
	PriceChange *PriceChange `json:"priceChange,omitempty"`
	Periods     []Period     `json:"periods,omitempty"`
	Cases       []Case       `json:"cases,omitempty"`
}

// Plan is what a member buys with each period.
type Plan struct {
	Amount   money.Won        `json:"amount"`
	TaxFree  money.Won        `json:"taxFreeAmount"`
	Name     string           `json:"orderName"`
	Interval billing.Interval `json:"interval"`
}

func fromPlan(p billing.Plan) Plan {
	return Plan{Amount: p.Amount, TaxFree: p.TaxFree, Name: p.Name, Interval: p.Interval}
}

// PriceChange is a new price or plan that has not taken effect yet.
type PriceChange struct {
	Plan
	// StartsAt is the pause's start if the change waits for the end of a pause with no date.
	StartsAt    time.Time `json:"startsAt"`
	ConsentedAt time.Time `json:"consentedAt,omitzero"`
}

// PlanPreview is what a change of plan would cost.
type PlanPreview struct {
	Charge       money.Won `json:"charge"`
	Credit       money.Won `json:"credit"`
	NextChargeAt time.Time `json:"nextChargeAt,omitzero"`
}

// FromPreview converts a preview.
func FromPreview(p billing.Preview) PlanPreview {
	return PlanPreview{Charge: p.Charge, Credit: p.Credit, NextChargeAt: local(p.NextChargeAt)}
}

// Period is a billing period for which an order has been created.
type Period struct {
	Number   int       `json:"number"`
	StartsAt time.Time `json:"startsAt"`
	EndsAt   time.Time `json:"endsAt"`
	OrderNo  string    `json:"orderNo"`
	Paid     bool      `json:"paid"`
}

// Subscriptions is a page of subscriptions.
type Subscriptions struct {
	Subscriptions []Subscription `json:"subscriptions"`
	NextCursor    *string        `json:"nextCursor"`
}

// FromSubscription converts a subscription.
func FromSubscription(s *billing.Subscription) Subscription {
	shown := fromSubscriptionState(s.State(), s.Sequence)
	shown.OpenCharge, shown.Cases = s.Renewal.OpenCharge, casesOf(s)
	if c := s.PlanChange; c != nil {
		shown.PriceChange = &PriceChange{
			Plan: fromPlan(c.Plan), StartsAt: local(cmp.Or(s.PlanChangeAt(), s.PausesAt())), ConsentedAt: local(c.ConsentedAt),
		}
	}
	for _, p := range s.Periods {
		shown.Periods = append(shown.Periods, Period{
			Number: p.Number, StartsAt: local(s.Start(p.Number)), EndsAt: local(s.End(p.Number)), OrderNo: p.OrderNo, Paid: p.Paid,
		})
	}
	return shown
}

func fromSubscriptionState(s billing.SubscriptionState, sequence int) Subscription {
	failure := cmp.Or(s.Failure, &apperr.Reason{})
	return Subscription{
		SubscriptionID: s.SubscriptionID, Reference: s.Reference, CustomerID: s.CustomerID, CardID: s.CardID, Status: s.Status, Livemode: s.Livemode,
		Amount: s.Amount, TaxFree: s.TaxFree, Name: s.Name, Interval: s.Interval, Metadata: s.Metadata, CreatedAt: local(s.CreatedAt),
		Product: s.Product, Entitled: *s.Entitled, LastTryAt: local(s.LastTryAt), PausesAt: local(s.PausesAt), ResumesAt: local(s.ResumesAt),
		StartsAt: local(s.StartsAt), PaidThrough: local(s.PaidThrough), NextChargeAt: local(s.NextChargeAt), NextAmount: s.NextAmount,
		Cancel: s.Cancel, EndsAt: local(s.EndsAt), EndedAt: local(s.EndedAt), EndReason: s.EndReason, OrderNo: s.OrderNo,
		GatewayCode: failure.Code, GatewayMessage: failure.Message, CurrentPlan: fromPlan(s.CurrentPlan()), Sequence: sequence,
	}
}
