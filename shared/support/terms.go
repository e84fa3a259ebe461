package support

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
)

// search returns one page of the orders that are indexed under any of the terms. It drops the index entries for which
// keep is false.
func (s Support) search(ctx context.Context, span engine.Span, keep func(orders.Hit) bool, terms ...orders.Term) (Page, error) {
	hits, next, err := s.Orders.Catalog().Search(ctx, span, terms...)
	page := Page{Next: next}
	for _, hit := range hits {
		if keep(hit) && !slices.Contains(page.Orders, hit.Order) {
			page.Orders = append(page.Orders, hit.Order)
		}
	}
	return page, err
}

func anyHit(orders.Hit) bool { return true }

// ByCustomer lists a customer's orders, newest first. The id must match exactly. The shop may show the list
// to that customer, and two customers' ids may differ only in letter case.
func (s Support) ByCustomer(ctx context.Context, by actor.Actor, id string, span engine.Span) (Page, error) {
	if err := cmp.Or(by.Require(actor.Viewer), payment.CheckCustomerID(id)); err != nil {
		return Page{}, err
	}
	return s.search(ctx, span, func(hit orders.Hit) bool { return hit.Order.CustomerID == id }, orders.TermOf(orders.FieldCustomer, id))
}

// ByApproval lists the orders that were charged with a card approval number, even if the charge was later
// returned. Card companies reuse these numbers, so several orders can match.
func (s Support) ByApproval(ctx context.Context, by actor.Actor, number string, span engine.Span) (Page, error) {
	if err := cmp.Or(by.Require(actor.Viewer), payment.CheckApprovalNumber(number)); err != nil {
		return Page{}, err
	}
	return s.search(ctx, span, anyHit, orders.TermOf(orders.FieldApproval, number))
}

// ByAmount lists the orders of an amount that were created or charged in a span, newest first.
func (s Support) ByAmount(ctx context.Context, by actor.Actor, amount money.Won, span engine.Span) (Page, error) {
	if err := cmp.Or(by.Require(actor.Viewer), money.CheckAmounts(amount, 0)); err != nil {
		return Page{}, err
	}
	wider := span
	if !span.From.IsZero() {
		wider.From = span.From.Add(-orders.LateChargeAfter)
	}
	return s.search(ctx, wider, func(hit orders.Hit) bool { return hit.At.Equal(listedAt(hit.Order, span)) }, orders.AmountTerm(amount))
}

// An order can be indexed under the same amount several times: at its creation, and at each late charge.
// listedAt picks one of those index entries, so that pagination returns the order only once. It returns that
// entry's time, or zero if the order was neither created nor charged in the span.
func listedAt(order *payment.Order, span engine.Span) (at time.Time) {
	if span.Contains(order.CreatedAt) {
		at = order.CreatedAt
	}
	for _, number := range order.Entries.ChargesAfter(0) {
		switch charged := order.Entries[number-1].At; {
		case !span.Contains(charged):
		case orders.ChargedLate(order, number):
			at = charged
		case at.IsZero():
			at = order.CreatedAt
		}
	}
	return at.Truncate(time.Millisecond)
}

// byAccount lists the orders that were given a virtual account with that number. Banks reuse these numbers.
func (s Support) byAccount(ctx context.Context, text string, span engine.Span) (Page, error) {
	number := typed.AccountNumber(text)
	if number == "" {
		return Page{}, apperr.Invalidf("accountNumber must have at least 10 digits")
	}
	return s.search(ctx, span, anyHit, orders.TermOf(orders.FieldAccount, number))
}

// contactIn reads a text as an e-mail address, a phone number or a name, whichever it looks like. An address or a
// mobile number may stand beside a name, as in a note of a call.
func contactIn(text string) (payment.Contact, orders.Field) {
	const shortestPhone = 7
	switch {
	case strings.Contains(typed.Plain(text), "@"):
		return payment.Contact{Email: typed.EmailAmongWords(text)}, orders.FieldBuyerEmail
	case typed.MobileAmongWords(text) != "":
		return payment.Contact{Phone: typed.MobileAmongWords(text)}, orders.FieldBuyerPhone
	case len(typed.Digits(text)) >= shortestPhone:
		return payment.Contact{Phone: text}, orders.FieldBuyerPhone
	default:
		return payment.Contact{Name: text}, orders.FieldBuyerName
	}
}

// honorifics are what staff put after a name. The longer one comes first.
var honorifics = []string{"고객님", "님", "씨"}

var errNoBuyerKey = apperr.Invalidf("this stack has no buyer key, so it cannot search by a buyer")

// byBuyer lists the orders whose buyer has that name, phone number or e-mail address, newest first.
func (s Support) byBuyer(ctx context.Context, text string, span engine.Span) (Page, error) {
	keys, err := s.BuyerKeys.Read(ctx)
	if err != nil || len(keys) == 0 {
		return Page{}, cmp.Or(err, errNoBuyerKey)
	}
	contact, _ := contactIn(text)
	contacts := []payment.Contact{contact}
	for _, honorific := range honorifics {
		if name, ok := strings.CutSuffix(typed.ID(contact.Name), honorific); ok {
			contacts = append(contacts, payment.Contact{Name: name})
			break
		}
	}
	var terms []orders.Term
	for _, key := range keys {
		for _, contact := range contacts {
			terms = append(terms, orders.BuyerTerms(contact.Digests(key))...)
		}
	}
	return s.search(ctx, span, anyHit, terms...)
}
