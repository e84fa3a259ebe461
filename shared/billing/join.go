package billing

import (
	"slices"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
)

const (
	// joinWithin is how long a join may stay unpaid. A later charge would bill time in which the member had no service.
	joinWithin = day
	// reuseJoinWithin is how long a request with no reference returns an unfinished join instead of replacing it.
	reuseJoinWithin = time.Hour
	// MaxTrialDays is the longest hosted trial. The consent at joining covers a first charge within that time.
	MaxTrialDays = int(consentValidFor / day)
)

// Join holds what a hosted join needs. Such a subscription is created with no card, and its member registers the
// card on hanbeon's own page.
type Join struct {
	// Token is the secret in the page's address.
	Token     string `store:"token"`
	ReturnURL string `store:"returnUrl"`
	TrialDays int    `store:"trialDays,omitempty"`
	// ConsentedAt is when the member accepted the terms of automatic payment on the page.
	ConsentedAt time.Time `store:"consentedAt,omitempty"`
	// Cards counts the card windows that were opened for the join.
	Cards int `store:"cards,omitempty"`
}

// Joining reports whether the subscription has neither been paid nor begun a trial.
func (s *Subscription) Joining() bool {
	return s.PaidThrough.IsZero() && !slices.ContainsFunc(s.Phases, func(p Phase) bool { return p.Kind == PhaseTrial })
}

// joiningOnPage is [Subscription.Joining] for a hosted join only.
func (s *Subscription) joiningOnPage() bool { return s.Join != nil && s.Joining() }

// AwaitsCard reports whether a hosted join can go on only with a card: it has none, or its card was declined.
func (s *Subscription) AwaitsCard() bool {
	return s.joiningOnPage() && s.Status() != Ended && s.Renewal.OpenCharge == "" && s.chargeAt().IsZero()
}

// IsUnfinishedJoin reports whether a join waits for its member, or has ended without a payment or a trial.
func (s *Subscription) IsUnfinishedJoin() bool {
	return s.AwaitsCard() || s.Joining() && s.Status() == Ended
}

// joinDeadline returns when a join that is still unpaid ends, or zero if the member has joined.
func (s *Subscription) joinDeadline() time.Time {
	if !s.Joining() {
		return time.Time{}
	}
	return s.CreatedAt.Add(joinWithin)
}

// JoinHasLapsed reports whether a join is past its deadline, and only its end is left to be stored.
func (s *Subscription) JoinHasLapsed(now time.Time) bool {
	return s.Status() != Ended && s.Renewal.OpenCharge == "" && clock.Reached(s.joinDeadline(), now)
}

// checkNotOnJoinPage refuses a change of terms that the member may be reading, or has just accepted.
func (s *Subscription) checkNotOnJoinPage() error {
	if s.joiningOnPage() {
		return refuseInState("the member has not finished joining; for other terms, create a new subscription, which replaces this one")
	}
	return nil
}

// startJoin starts a hosted join's trial or first period, now that it has a card. After a decline it starts the period
// again, so that the member pays for no time without service.
func (s *Subscription) startJoin(now time.Time) {
	start := now.AddDate(0, 0, s.Join.TrialDays)
	if !s.consentCoversTrialUntil(start) {
		start = s.Join.ConsentedAt.Add(consentValidFor) // the trial must end within 30 days of the consent, which came before the card
	}
	s.setFirstPhases(now, start)
	s.replanUnpaid(now)
}

// consentCoversTrialUntil reports whether a hosted join's consent is still valid at the end of the trial. For any
// other subscription, the shop keeps the consent.
func (s *Subscription) consentCoversTrialUntil(end time.Time) bool {
	return s.Join == nil || s.Join.ConsentedAt.IsZero() || !end.After(s.Join.ConsentedAt.Add(consentValidFor))
}

// IsRepeatedBy reports whether a new hosted join with no reference of its own only repeats this unfinished join.
func (s *Subscription) IsRepeatedBy(join *Subscription, now time.Time) bool {
	return join.Reference == join.SubscriptionID && join.TermsDigest == s.TermsDigest &&
		s.Joining() && s.checkNotEnded(now) == nil && now.Sub(s.CreatedAt) < reuseJoinWithin &&
		(!s.AwaitsCard() || s.Join.Cards < MaxCardWindows) // at that limit, the page sends the member to the shop for a new join
}

// YieldProduct is called on the subscription that holds a customer's product, when a new subscription needs that product.
// It ends a join that awaits a card, or a subscription whose end is due, and refuses any other that is live.
func (s *Subscription) YieldProduct(at clock.Moment) (changed bool, _ error) {
	switch {
	case s.Status() == Ended:
		return false, nil
	case s.AwaitsCard() || s.endIsDue(at.Now):
		s.end(at)
		return true, nil
	case s.Cancel == Now:
		return false, s.checkNoOpenCharge()
	}
	return false, apperr.Errorf(apperr.CodeAlreadySubscribed,
		"the customer already has subscription %s for this product, which is %s; send them to its member's page", s.SubscriptionID, s.Status())
}

// SetProduct gives a product to a subscription that was created without one.
func (s *Subscription) SetProduct(product string, at clock.Moment) error {
	if s.Product != "" {
		return apperr.Errorf(apperr.CodeIdempotencyMismatch, "the subscription has the product %q, which cannot be changed", s.Product)
	}
	if err := s.checkNotEnded(at.Now); err != nil {
		return err
	}
	s.Product = product
	s.emitUpdated(at)
	return nil
}
