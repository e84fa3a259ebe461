// Package match decides which order, card or subscription an operator's text names. Search is forgiving, so
// it can return several records, and records that only resemble the text. A command that changes a record
// needs a stricter rule, which is [Only].
package match

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"hanbeon/shared/base/typed"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/web/wire"
)

// FieldNames has the words for each field that a search can match.
var FieldNames = map[orders.Field]string{
	orders.FieldOrderNo: "order number", orders.FieldReference: "reference", orders.FieldPaymentKey: "payment key",
	orders.FieldCustomer: "customer id", orders.FieldApproval: "approval number", orders.FieldAmount: "amount",
	orders.FieldAccount: "virtual account", orders.FieldBuyerName: "buyer's name", orders.FieldBuyerPhone: "buyer's phone number",
	orders.FieldBuyerEmail: "buyer's e-mail address",
}

// Fit says how well the operator's text names a record. A greater value is a better fit.
type Fit int

// The fits, from worst to best.
const (
	// SearchOnly means that the text is none of the record's ids. The search found the record by its amount,
	// by its customer, or by an id inside the text.
	SearchOnly Fit = iota
	// Respelled means that the text is an id of the record, apart from letter case, punctuation and the like.
	Respelled
	// Exact means that the text is exactly a reference, a pgOrderId, a payment key or an approval number.
	Exact
	// OwnID means that the text is exactly the order number, or the id of the card or the subscription.
	OwnID
)

// Candidate is an order, a card or a subscription that the operator's text could mean.
type Candidate struct {
	ID  string
	Fit Fit
	// MatchedBy names the field that matches the text.
	MatchedBy string

	Status, Amount, Description string
	CreatedAt                   time.Time
}

// compare raises the candidate's fit if text matches one of its ids. ifExact is the fit of an exact match.
func (c *Candidate) compare(text, label, id string, ifExact Fit) {
	found := SearchOnly
	switch {
	case id == "":
	case id == strings.TrimSpace(text):
		found = ifExact
	case typed.Fold(id) == typed.Fold(text),
		label == FieldNames[orders.FieldApproval] && orders.TermOf(orders.FieldApproval, id) == orders.TermOf(orders.FieldApproval, text):
		found = Respelled
	}
	if found > c.Fit {
		c.Fit, c.MatchedBy = found, label
	}
}

// Order compares text with each of the order's ids. It does not rely on the search's own "exact",
// which is also true of an order number that is only a part of the text.
func Order(o wire.Order, text string, foundBy orders.Field) Candidate {
	c := Candidate{
		ID: o.OrderNo, MatchedBy: FieldNames[foundBy],
		Status: string(o.Status), Amount: o.Amount.Grouped(), CreatedAt: o.CreatedAt, Description: o.Reference + "  " + o.Name,
	}
	c.compare(text, FieldNames[orders.FieldOrderNo], o.OrderNo, OwnID)
	c.compare(text, FieldNames[orders.FieldReference], o.Reference, Exact)
	for _, a := range o.Attempts {
		c.compare(text, "pgOrderId", a.PGOrderID, Exact)
		c.compare(text, FieldNames[orders.FieldPaymentKey], a.PaymentKey, Exact)
		if a.Details != nil {
			c.compare(text, FieldNames[orders.FieldApproval], a.Details.ApprovalNumber, Exact)
		}
	}
	return c
}

// Subscription compares text with a subscription's id and reference.
func Subscription(s wire.Subscription, text string) Candidate {
	c := Candidate{
		ID: s.SubscriptionID, MatchedBy: "id",
		Status: string(s.Status), Amount: s.Amount.Grouped(), CreatedAt: s.CreatedAt, Description: s.Reference + "  " + s.Name,
	}
	c.compare(text, "id", s.SubscriptionID, OwnID)
	c.compare(text, "reference", s.Reference, Exact)
	return c
}

// Card compares text with a card's id.
func Card(card wire.Card, text string) Candidate {
	c := Candidate{ID: card.CardID, MatchedBy: "id", Status: string(card.Status), Amount: "-", CreatedAt: card.CreatedAt, Description: card.Reference}
	c.compare(text, "id", card.CardID, OwnID)
	return c
}

// BestFirst sorts candidates by their fit. Candidates that fit equally well keep their order.
func BestFirst(all []Candidate) []Candidate {
	return slices.SortedStableFunc(slices.Values(all), func(a, b Candidate) int { return cmp.Compare(b.Fit, a.Fit) })
}

// Only returns the record that a command may change. The text must be exactly an id of that record, and
// must not be an id of any other record, however it is spelled.
//
// There is one exception, so that scripts can rely on order numbers. If the text is exactly a record's own id,
// only another exact match makes it ambiguous.
func Only(all []Candidate) (_ Candidate, ok bool) {
	all = BestFirst(all)
	if len(all) == 0 || all[0].Fit < Exact {
		return Candidate{}, false
	}
	rival := Respelled
	if all[0].Fit == OwnID {
		rival = Exact
	}
	if len(all) > 1 && all[1].Fit >= rival {
		return Candidate{}, false
	}
	return all[0], true
}
