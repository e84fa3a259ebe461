package merchants

import (
	"context"
	"slices"
	"time"

	"hanbeon/shared/base/money"
	"hanbeon/shared/engine"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
)

const (
	pageSize = 100
	// searchPages limits one search in each direction. The next check continues where the search stopped.
	searchPages = 5
)

// Witness is a payment that a gateway has approved. Only keys of the same merchant account can look it up.
type Witness struct {
	PGOrderID  string    `store:"id"`
	PaymentKey string    `store:"key"`
	Amount     money.Won `store:"amount"`
	// Keys are the keys that the payment was made with.
	Keys string `store:"keys"`
}

func (w Witness) query() gateway.Query {
	return gateway.Query{PaymentKey: w.PaymentKey, PGOrderID: w.PGOrderID}
}

// judge says what the look-up of the witness shows about the keys that it was sent with.
func (w Witness) judge(answer payment.Answer) payment.Standing {
	switch p := answer.Payment; {
	case answer.Verdict == payment.Found && p.PGOrderID == w.PGOrderID && p.PaymentKey == w.PaymentKey && p.Amount == w.Amount:
		return payment.StandingProven
	case answer.Verdict == payment.Found, answer.Verdict == payment.NotFound:
		return payment.StandingDisproved
	default:
		return payment.StandingUnknown
	}
}

// newestWitnesses joins two lists without duplicates, and keeps the first maxWitnesses.
func newestWitnesses(newer, older []Witness) (kept []Witness) {
	for _, w := range slices.Concat(newer, older) {
		if len(kept) < maxWitnesses && !slices.Contains(kept, w) {
			kept = append(kept, w)
		}
	}
	return kept
}

// witnessesIn returns the payments of these orders that were made at the owner's account. A paid charge of the
// owner's card counts whichever keys sent it, because only the card's own account knows its billing key.
func (owner Owner) witnessesIn(found ...*payment.Order) (witnesses []Witness) {
	for _, o := range found {
		for _, a := range o.Attempts {
			approved := a.Outcome == payment.AttemptCompleted || a.Outcome == payment.AttemptWaitingForDeposit
			atAccount := a.Merchant == owner.Keys || a.Charge != nil && a.Charge.CardID == owner.CardID
			if approved && atAccount && a.Gateway == owner.Gateway {
				witnesses = append(witnesses, Witness{PGOrderID: a.PGOrderID, PaymentKey: a.PaymentKey, Amount: o.Amount, Keys: a.Merchant})
			}
		}
	}
	return witnesses
}

// ownWitnesses looks among the owner's own payments: those of its order, or else those of its customer.
func (d Directory) ownWitnesses(ctx context.Context, owner Owner) ([]Witness, error) {
	var witnesses []Witness
	if owner.Order != nil {
		witnesses = owner.witnessesIn(owner.Order)
	}
	if len(witnesses) > 0 || owner.CustomerID == "" {
		return witnesses, nil
	}
	hits, _, err := d.orders.Catalog().Search(ctx, engine.Span{Limit: pageSize}, orders.TermOf(orders.FieldCustomer, owner.CustomerID))
	for _, hit := range hits {
		witnesses = append(witnesses, owner.witnessesIn(hit.Order)...)
	}
	return witnesses, err
}

// search looks for witnesses among all of the shop's charges. No index lists charges by their keys, so it starts
// at a time when the keys were in use, and widens the range in both directions.
func (d Directory) search(ctx context.Context, owner Owner, e Evidence) (_ Evidence, err error) {
	if e.SearchedFrom.IsZero() {
		e.SearchedFrom, e.SearchedTo = owner.UsedAt, owner.UsedAt
	}
	var reached time.Time
	e.Witnesses, reached, err = d.searchSpan(ctx, owner, engine.Span{From: e.SearchedTo}, false)
	if !reached.IsZero() {
		e.SearchedTo = reached
	}
	if err != nil || len(e.Witnesses) > 0 {
		return e, err
	}
	e.Witnesses, reached, err = d.searchSpan(ctx, owner, engine.Span{To: e.SearchedFrom}, true)
	if !reached.IsZero() {
		// A span excludes its end, and further charges can have the same time as the last one that was read.
		e.SearchedFrom = reached.Add(time.Millisecond)
	}
	return e, err
}

// searchSpan reads pages of charges until it finds a witness. reached is the time of the last charge that it read.
func (d Directory) searchSpan(ctx context.Context, owner Owner, span engine.Span, newestFirst bool) (witnesses []Witness, reached time.Time, _ error) {
	span.Limit = pageSize
	for range searchPages {
		hits, next, err := d.orders.Catalog().ChargedOrders(ctx, span, newestFirst)
		if err != nil {
			return nil, reached, err
		}
		for _, hit := range hits {
			witnesses = append(witnesses, owner.witnessesIn(hit.Order)...)
			reached = hit.At
		}
		if next == "" || len(witnesses) > 0 {
			break
		}
		span.Cursor = next
	}
	return newestWitnesses(witnesses, nil), reached, nil
}
