package billing

import (
	"cmp"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/payments/payment"
)

// maxManualRetries limits the manual retries between two scheduled tries. Card issuers block a card after many
// declines in a row.
const maxManualRetries = 5

// RetryRequest returns the entry by which a repeat of a manual retry is recognised.
func RetryRequest(retryID string) Request { return Request{ID: retryPrefix + Digest(retryID)} }

// HasRetry reports whether a manual retry is waiting for its charge, or has had it.
func (s *Subscription) HasRetry(req Request) bool {
	known, _ := s.FindRequest(req) // a retry has no terms that could differ
	return known != nil || s.Renewal.RetryID == req.ID
}

// CheckMayRetry returns nil if a manual retry would be charged now, or else an error that says why not.
func (s *Subscription) CheckMayRetry(now time.Time) error {
	switch err := cmp.Or(s.checkNotEnded(now), s.checkNoOpenCharge()); {
	case err != nil:
		return err
	case s.CardID == "" || s.CardLost:
		return errCardLost
	case s.Pause != "" || s.Cancel != "" || now.Before(s.dueAt()):
		return apperr.Errorf(apperr.CodeNothingOwed, "no period is owed now")
	case s.Renewal.RetryID != "":
		return apperr.Errorf(apperr.CodeInProgress, "another retry is about to be charged; send this request again")
	case s.Renewal.Retries >= maxManualRetries:
		return refuseInState("the card was retried %d times since the last scheduled try; wait for the next one, or change the card", maxManualRetries)
	}
	return nil
}

// AskForRetry makes the owed period due now. The charge then takes the same path as a scheduled try, but a decline
// uses up no try and moves no date.
func (s *Subscription) AskForRetry(req Request, at clock.Moment) error {
	if err := s.CheckMayRetry(at.Now); err != nil {
		return err
	}
	s.Renewal.RetryID, s.Renewal.RetryAskedAt = req.ID, at.Now
	return nil
}

// RetryWasCharged is for a repeat of a manual retry that the subscription has forgotten, although the period's order
// has its charge. It stores the request again, so that the repeat is replayed and holds up no scheduled try.
func (s *Subscription) RetryWasCharged(o *payment.Order, at clock.Moment) error {
	if o.AttemptByChargeID(s.Renewal.RetryID) == nil {
		return ErrSubscriptionChanged
	}
	s.remember(Request{ID: s.Renewal.RetryID, OrderNo: o.OrderNo}, at.Now)
	s.dropRetry()
	return nil
}

// dropRetry forgets a manual retry that is waiting for its charge, and reports whether there was one.
func (s *Subscription) dropRetry() bool {
	waiting := s.Renewal.RetryID != ""
	s.Renewal.RetryID, s.Renewal.RetryAskedAt = "", time.Time{}
	return waiting
}
