package wire

import (
	"cmp"
	"time"

	"hanbeon/shared/base/money"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support/advice"
)

// Case is a problem that an operator must look at. Exactly one of OrderNo, CardID and SubscriptionID is set.
type Case struct {
	OrderNo        string `json:"orderNo,omitempty"`
	CardID         string `json:"cardId,omitempty"`
	SubscriptionID string `json:"subscriptionId,omitempty"`

	Number    int             `json:"number"`
	Kind      record.CaseKind `json:"kind"`
	PGOrderID string          `json:"pgOrderId,omitempty"`
	Detail    string          `json:"detail"`
	OpenedAt  time.Time       `json:"openedAt"`
	// Findings lists the ways to resolve the case. It is empty if the case must wait, and absent once the
	// case is closed.
	Findings   []record.Finding `json:"findings,omitzero"`
	Assessment *Assessment      `json:"assessment,omitempty"`
	ClosedAt   time.Time        `json:"closedAt,omitzero"`
	Resolution *Resolution      `json:"resolution,omitempty"`
	// Transfer is the sum that whoever resolved the case must send to the buyer.
	Transfer money.Won `json:"transferAmount,omitempty"`
}

// RecordID is the id of the order, card or subscription that has the case.
func (c Case) RecordID() string { return cmp.Or(c.OrderNo, c.CardID, c.SubscriptionID) }

// IsOpen reports whether the case still needs an operator.
func (c Case) IsOpen() bool { return c.ClosedAt.IsZero() }

// Cases is a page of open cases.
type Cases struct {
	Cases      []Case  `json:"cases"`
	NextCursor *string `json:"nextCursor"`
}

// Resolution is an operator's decision on a case.
type Resolution struct {
	Finding  record.Finding `json:"finding"`
	Operator string         `json:"operator"`
	Reason   string         `json:"reason"`
}

// FromCase converts a case of an order, a card or a subscription.
func FromCase(r record.Resolvable, c record.Case) Case {
	shown := Case{
		Number: c.Number, Kind: c.Kind, PGOrderID: c.Subject, Detail: c.Detail,
		OpenedAt: local(c.OpenedAt), ClosedAt: local(c.ClosedAt), Resolution: (*Resolution)(c.Resolution),
	}
	switch r := r.(type) {
	case *billing.Card:
		shown.CardID = r.ID()
	case *billing.Subscription:
		shown.SubscriptionID = r.ID()
	case *payment.Order:
		shown.OrderNo, shown.Transfer = r.ID(), r.TransferFor(c)
	}
	if c.IsOpen() {
		assessment := r.Assess(c)
		shown.Assessment, shown.Findings = fromAssessment(assessment), append([]record.Finding{}, assessment.Findings()...)
	}
	return shown
}

func casesOf(r record.Resolvable) (shown []Case) {
	for _, c := range r.Head().Cases {
		shown = append(shown, FromCase(r, c))
	}
	return shown
}

// Assessment is what is known about an open case's money, and what may safely be done about it.
type Assessment struct {
	Situation record.Situation `json:"situation"`
	Held      money.Won        `json:"heldAmount"`
	Owed      money.Won        `json:"owedAmount"`
	Unknown   record.Unknown   `json:"unknown,omitempty"`
	Advice    string           `json:"advice"`
	Options   []Option         `json:"options"`
}

// Option is a finding that is safe now, with what it would do.
type Option struct {
	Finding     record.Finding `json:"finding"`
	Effect      record.Effect  `json:"effect"`
	Transfer    money.Won      `json:"transferAmount,omitempty"`
	Description string         `json:"description"`
}

func fromAssessment(a record.Assessment) *Assessment {
	shown := &Assessment{Situation: a.Situation, Held: a.Held, Owed: a.Owed, Unknown: a.Unknown, Advice: advice.For(a.Situation).English, Options: []Option{}}
	for _, o := range a.Options {
		shown.Options = append(shown.Options, Option{Finding: o.Finding, Effect: o.Effect, Transfer: o.Transfer, Description: advice.OnOption(o).English})
	}
	return shown
}
