package billing

import (
	"cmp"
	"strings"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// A change of plan now is a purchase. It starts a new period, costs the new price less a credit for the unused time,
// and takes effect only if its charge is paid. It has four writes:
//
//	OfferPurchase  the subscription stores the quote; nothing is charged or reserved yet
//	AddOrder       the quote's order is created
//	BeginCharge    the quote is checked again, and the credit is reserved on the old order
//	EndCharge      the plan starts, or the credit is given back

const (
	// consentNowValidFor is how old the member's consent to a change now may be.
	consentNowValidFor = day
	// quoteValidFor is how soon a quote's charge must begin. The new period starts at the time of the quote.
	quoteValidFor = 2 * time.Minute
	// purchaseOrderLifetime closes the order of a purchase that was declined, or never charged.
	purchaseOrderLifetime = time.Hour
	// maxPurchasesADay limits the charges, paid or declined. Card issuers block a card after many declines in a row.
	maxPurchasesADay = 10
)

// Purchase is the quote of a change of plan now.
type Purchase struct {
	Plan
	Request  Request   `store:"request"`
	StartsAt time.Time `store:"startsAt"`
	Credit   Price     `store:"credit"`
	// CreditedOrder paid for the time that is credited. It is "" if there is no credit, or if the time was imported.
	// Refunded is what had been refunded of that order at the time of the quote.
	CreditedOrder string    `store:"creditedOrder,omitempty"`
	Refunded      money.Won `store:"refunded,omitempty"`
	// Sequence is the subscription's latest event at the time of the quote. Any later event voids the quote.
	Sequence int `store:"sequence,omitempty"`
}

// Charge returns what the member pays now.
func (p *Purchase) Charge() Price {
	return Price{Amount: p.Amount - p.Credit.Amount, TaxFree: p.TaxFree - p.Credit.TaxFree}
}

// isSameQuote reports whether two quotes are for the same request, and charge the same.
func (p *Purchase) isSameQuote(other *Purchase) bool {
	return p.Request.ID == other.Request.ID && p.Plan == other.Plan && p.Credit == other.Credit && p.Refunded == other.Refunded
}

// phase returns the phase that the purchase starts, whose first period has the number from.
func (p *Purchase) phase(from int) Phase {
	return Phase{Plan: p.Plan, Kind: PhaseBilled, From: from, Anchor: p.StartsAt}
}

// PurchaseOf returns the purchase that an order was made for, or nil.
func (s *Subscription) PurchaseOf(orderNo string) *Purchase {
	if p := s.Purchase; p != nil && p.Request.OrderNo == orderNo {
		return p
	}
	return nil
}

// isPurchasing reports whether the open charge is that of a purchase.
func (s *Subscription) isPurchasing() bool {
	orderNo, isOpen := payment.OrderNoOf(s.Renewal.OpenCharge)
	return isOpen && s.PurchaseOf(orderNo) != nil
}

// Quote works out a change of plan now. credited is the order that [Subscription.OrderToCredit] names, or nil.
func (s *Subscription) Quote(req PlanRequest, credited *payment.Order, at clock.Moment) (*Purchase, error) {
	plan, err := s.planFor(req)
	if err := cmp.Or(err, s.checkMayPurchase(at.Now), checkConsentNow(req.ConsentedAt, at.Now)); err != nil {
		return nil, err
	}
	if plan == s.Plan {
		return nil, refuseInState("the subscription has this plan already")
	}
	p := &Purchase{Plan: plan, Request: req.Request(), StartsAt: at.Now, Sequence: s.Sequence}
	if err := s.addCredit(p, credited); err != nil {
		return nil, err
	}
	switch charge := p.Charge(); {
	case charge.Taxable() < 0 || charge.TaxFree < 0 || charge.Amount < minAmount:
		return nil, apperr.Errorf(apperr.CodeCreditTooLarge,
			"the credit for the unused time, %d won taxable and %d tax-free, leaves too little of the new price to charge; change the plan at the period's end",
			p.Credit.Taxable(), p.Credit.TaxFree)
	case req.ExpectedCharge != nil && *req.ExpectedCharge != charge.Amount:
		return nil, apperr.Errorf(apperr.CodeAmountMismatch,
			"the change costs %d won now, not the expectedCharge of %d; nothing was charged, so show the member a new preview", charge.Amount, *req.ExpectedCharge)
	}
	return p, nil
}

func (s *Subscription) checkMayPurchase(now time.Time) error {
	switch err := cmp.Or(s.checkNotEnded(now), s.checkNoOpenCharge(), s.checkNotOnJoinPage()); {
	case err != nil:
		return err
	case s.Status() == PastDue:
		return refuseInState("the subscription is PAST_DUE; its declined period must be paid before the plan changes")
	case s.Cancel != "":
		return refuseInState("the subscription is canceled; resume it before the plan changes")
	case s.Pause == PausePlanned:
		return refuseInState("a pause is planned; resume the subscription before the plan changes")
	case s.CardLost:
		return errCardLost
	case s.countRecentPurchases(now) >= maxPurchasesADay:
		return refuseInState("the card was charged for %d changes of plan in the last day; try again tomorrow", maxPurchasesADay)
	case !now.Before(s.Start(s.Unpaid)) || s.OrderOf(s.Unpaid) != "": // another host's clock may be ahead
		return apperr.Errorf(apperr.CodeInProgress, "a renewal is due and not settled; send this request again")
	case s.OrderOf(s.Unpaid-1) != "" && now.Before(s.Start(s.Unpaid-1)):
		// A function whose clock is a moment ahead has just charged that period, and this quote would not credit it.
		return ErrSubscriptionChanged
	}
	return nil
}

func (s *Subscription) countRecentPurchases(now time.Time) (n int) {
	for _, r := range s.Requests {
		if r.isRecentPurchase(now) {
			n++
		}
	}
	return n
}

func checkConsentNow(consentedAt, now time.Time) error {
	switch {
	case consentedAt.IsZero():
		return apperr.Invalidf("consentedAt is required for a change now: the time at which the buyer agreed to the charge")
	case consentedAt.After(now.Add(clockTolerance)):
		return apperr.Invalidf("consentedAt must not be in the future")
	case consentedAt.Before(now.Add(-consentNowValidFor)):
		return apperr.Errorf(apperr.CodeConsentOutOfWindow, "a change now needs the buyer's consent from the last 24 hours, and it is now %s", inKorea(now))
	}
	return nil
}

// OfferPurchase stores a quote, with the number for its order, and reports whether the subscription changed. If a
// copy of the request has just stored the same quote, that quote stays, so that both requests charge one order.
func (s *Subscription) OfferPurchase(quote *Purchase, orderNo string) (changed bool) {
	if s.Purchase != nil && s.Purchase.isSameQuote(quote) && s.quoteIsValid(quote.StartsAt) {
		return false
	}
	quote.Request.OrderNo = orderNo
	s.Purchase = quote
	return true
}

// WithdrawPurchase forgets a quote whose charge has not begun, and reports whether it did.
func (s *Subscription) WithdrawPurchase(orderNo string) bool {
	withdraw := s.PurchaseOf(orderNo) != nil && !s.isPurchasing()
	if withdraw {
		s.Purchase = nil
	}
	return withdraw
}

// quoteIsValid reports whether the stored quote may still be charged. The subscription must have a quote.
func (s *Subscription) quoteIsValid(now time.Time) bool {
	return s.Purchase.Sequence == s.Sequence && now.Sub(s.Purchase.StartsAt) < quoteValidFor && s.checkMayPurchase(now) == nil
}

// NewPurchaseOrder returns the order of the stored quote. It becomes the order of the unpaid period once it is paid.
func (s *Subscription) NewPurchaseOrder(checkoutToken string, now time.Time) *payment.Order {
	p := s.Purchase
	o := s.newOrder(s.Unpaid, Plan{Price: p.Charge(), Name: p.Name}, p.Request.OrderNo, checkoutToken, now)
	o.ExpiresAt = now.Add(purchaseOrderLifetime)
	return o
}

// endPurchase applies the outcome of a purchase's charge. A purchase that was not paid changes nothing.
func (s *Subscription) endPurchase(paid bool, at clock.Moment) {
	p := s.Purchase
	s.Purchase = nil
	if !paid {
		return
	}
	s.Plan, s.PlanChange = p.Plan, nil
	s.forgetExtensions()
	s.appendPhase(p.phase(s.Unpaid))
	s.replanUnpaid(at.Now)
	s.Announced = s.Unpaid
	s.putPeriod(Period{Number: s.Unpaid, OrderNo: p.Request.OrderNo, Paid: true})
	s.paidThroughPeriod(s.Unpaid)
	s.emit(EventRenewed, at)
}

// IsPurchaseOrder reports whether an order was charged for a change of plan now.
func IsPurchaseOrder(o *payment.Order) bool {
	if o.SubscriptionID == "" || len(o.Attempts) == 0 || o.Attempts[0].Charge == nil {
		return false
	}
	return strings.HasPrefix(o.Attempts[0].Charge.ChargeID, planPrefix)
}
