package billing

import (
	"cmp"
	"fmt"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/payments/payment"
)

const (
	// clockTolerance allows for clock skew when a shop sends its own present time.
	clockTolerance = 5 * time.Minute
	// longestGap is how far off a trial, an import, free time or a dated pause may put the next charge.
	longestGap = 2 * 366 * day
)

// Terms are the fields of a shop's request to create a subscription. There are three ways to begin: with a saved
// card, with a saved card and time that was paid elsewhere (an import), and on the hosted page.
type Terms struct {
	Plan
	// Reference may be empty for a hosted join. The subscription's id then takes its place.
	Reference, Product string
	Metadata           map[string]string

	CardID string
	// StartsAt is zero for a subscription that starts now.
	StartsAt time.Time
	// PaidThrough is set for an import. BillingDay is as [Calendar.Day].
	PaidThrough time.Time
	BillingDay  int

	// These are for a hosted join.
	CustomerID, ReturnURL string
	TrialDays             int
}

// IsHosted reports whether the member is to register a card on the hosted page.
func (t Terms) IsHosted() bool { return t.CardID == "" && t.CustomerID != "" }

// Check validates the terms. The error names the first invalid field.
func (t Terms) Check() error {
	checkBeginning := t.checkWithCard
	if t.IsHosted() {
		checkBeginning = t.checkHosted
		t.Reference = cmp.Or(t.Reference, "optional") // a stand-in, so that a missing reference passes the checks
	}
	// The terms must also make a valid order for each period.
	order := payment.Terms{Reference: t.Reference, Name: t.Name, Amount: t.Amount, TaxFree: t.TaxFree, Metadata: t.Metadata, Lifetime: week}
	return cmp.Or(payment.CheckReference(t.Reference), checkBeginning(), t.Price.Check(), order.Check(), t.Interval.Check())
}

func (t Terms) checkHosted() error {
	switch {
	case !t.StartsAt.IsZero() || !t.PaidThrough.IsZero() || t.BillingDay != 0:
		return apperr.Invalidf("startsAt, paidThrough and billingDay need a cardId; a hosted join starts when its card is registered, or after trialDays")
	case t.TrialDays < 0 || t.TrialDays > MaxTrialDays:
		return apperr.Invalidf("trialDays must be from 0 to %d, since the member's consent covers a first charge for that long", MaxTrialDays)
	case t.ReturnURL == "":
		return apperr.Invalidf("returnUrl is required: the page to which the member goes after joining")
	}
	return cmp.Or(payment.CheckCustomerID(t.CustomerID), CheckProduct(t.Product), payment.CheckReturnURL(t.ReturnURL))
}

func (t Terms) checkWithCard() error {
	switch {
	case t.CardID == "":
		return apperr.Invalidf("cardId is required, or customerId, product and returnUrl for a hosted join")
	case t.CustomerID != "" || t.ReturnURL != "" || t.TrialDays != 0:
		return apperr.Invalidf("customerId, returnUrl and trialDays are for a hosted join, which has no cardId; for a trial on a saved card, send startsAt")
	case !t.PaidThrough.IsZero() && !t.StartsAt.IsZero():
		return apperr.Invalidf("paidThrough and startsAt cannot both be given")
	}
	return cmp.Or(CheckCardID(t.CardID), CheckProduct(cmp.Or(t.Product, "none")), t.checkBillingDay())
}

func (t Terms) checkBillingDay() error {
	switch {
	case t.BillingDay == 0:
		return nil
	case t.PaidThrough.IsZero() || t.Interval == Weekly:
		return apperr.Invalidf("billingDay is only for an import with paidThrough, and not for a weekly one")
	case t.BillingDay < 1 || t.BillingDay > 31:
		return apperr.Invalidf("billingDay must be from 1 to 31")
	case !t.importedCalendar().Start(1).Equal(t.PaidThrough):
		return apperr.Invalidf("billingDay %d does not agree with the first charge, which is on %s in Korea", t.BillingDay, clock.DayOf(t.PaidThrough))
	}
	return nil
}

func (t Terms) importedCalendar() Calendar {
	return Calendar{Anchor: t.PaidThrough, Interval: t.Interval, Day: t.BillingDay}
}

// CheckCardID validates the cardId in a request's body.
func CheckCardID(id string) error {
	if !IsCardID(id) {
		return apperr.Invalidf("cardId must be a card's id as POST /cards gave it, which starts with %s", CardPrefix)
	}
	return nil
}

// CheckProduct validates a shop's name for a product.
func CheckProduct(product string) error { return payment.CheckID("product", product) }

func (t Terms) digest() string {
	text := fmt.Sprintf("%q %q %d %d %s %d %q", t.CardID, t.Name, t.Amount, t.TaxFree, t.Interval, t.StartsAt.UnixMilli(), t.Metadata)
	// Stored digests must keep matching, so the other fields count only if one of them is set.
	if t.Product != "" || !t.PaidThrough.IsZero() {
		text += fmt.Sprintf(" %q %d %d %q %q %d", t.Product, t.PaidThrough.UnixMilli(), t.BillingDay, t.CustomerID, t.ReturnURL, t.TrialDays)
	}
	return Digest(text)
}

// CheckSameTerms returns nil if the terms are a retry of the request that created this subscription.
func (s *Subscription) CheckSameTerms(t Terms) error {
	if s.TermsDigest == t.digest() {
		return nil
	}
	differs := "other terms"
	if !t.StartsAt.IsZero() && t.StartsAt.UnixMilli() != s.StartsAt.UnixMilli() {
		differs = "startsAt " + inKorea(s.StartsAt)
	}
	return apperr.Errorf(apperr.CodeIdempotencyMismatch,
		"reference belongs to subscription %s, which is %s and was made with %s; a repeat must be the very same request, and a new reference would start a second subscription",
		s.SubscriptionID, s.Status(), differs)
}

func (t Terms) newSubscription(id string, start, now time.Time) *Subscription {
	s := &Subscription{
		Plan: t.Plan, SubscriptionID: id, Reference: cmp.Or(t.Reference, id), Product: t.Product, Metadata: t.Metadata, CreatedAt: now,
		TermsDigest: t.digest(), Unpaid: 1,
	}
	s.setFirstPhases(now, start.UTC().Truncate(time.Millisecond))
	return s
}

// NewSubscription builds a subscription on a saved card from validated terms. It refuses a start in the past, because
// the buyer would then owe periods for which there was no notice.
func NewSubscription(terms Terms, id string, card *Card, at clock.Moment) (*Subscription, error) {
	imported, start := !terms.PaidThrough.IsZero(), cmp.Or(terms.PaidThrough, terms.StartsAt, at.Now)
	if imported {
		if err := CheckPaidThrough(start, at.Now); err != nil {
			return nil, err
		}
	} else if start.After(at.Now.Add(longestGap)) || start.Before(at.Now.Add(-clockTolerance)) {
		return nil, apperr.Invalidf("startsAt must not be in the past, nor more than two years off; leave it out to start now")
	}
	s := terms.newSubscription(id, start, at.Now)
	s.CustomerID, s.CardID, s.Livemode = card.CustomerID, card.CardID, card.Livemode
	s.Renewal.TryAt = s.StartsAt
	if imported {
		s.PaidThrough = s.StartsAt
		// The imported time counts as one period, or as more if the member has paid further ahead.
		s.Phases = []Phase{
			{Plan: s.Plan, Kind: PhaseImported, From: 1, Anchor: clock.Earliest(terms.importedCalendar().Start(0), at.Now)},
			{Plan: s.Plan, Kind: PhaseBilled, From: 1, Anchor: s.StartsAt, Day: terms.BillingDay},
		}
	}
	return s, card.CheckPaysFor(card.CustomerID)
}

// NewJoin builds a hosted join from validated terms. token is the secret in its page's address.
func NewJoin(terms Terms, id, token string, livemode bool, at clock.Moment) *Subscription {
	s := terms.newSubscription(id, at.Now, at.Now)
	s.CustomerID, s.Livemode = terms.CustomerID, livemode
	s.Join = &Join{Token: token, ReturnURL: terms.ReturnURL, TrialDays: terms.TrialDays}
	return s
}

// Begin is the change that creates the subscription. A shop learns of entitled from events, so a subscription that
// begins as entitled emits one.
func (s *Subscription) Begin(at clock.Moment) {
	if s.Entitled() {
		s.emit(EventUpdated, at)
	}
	s.FollowCalendar(at)
}
