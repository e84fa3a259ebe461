package cashreceipt

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

const (
	// All receipts are polled at the same times, which are pollEvery apart. One reading of a gateway's list then
	// serves them all.
	pollEvery = 6 * time.Hour
	// shortestRetry is at the default timing.
	shortestRetry = 30 * time.Second
	// keepNumberFor is the longest time for which a gateway cancels a receipt.
	keepNumberFor = 365 * 24 * time.Hour
	// personAfter is how long a call may stay unanswered, or unsent, before a person is asked.
	personAfter = resendWithin + 2*time.Hour
)

// Review brings the book up to date with the order. It returns what the order keeps of the book: a summary, and the
// cases that a person must look at now.
func (b *Book) Review(f Facts, at clock.Moment) (own payment.OwnReceipt, cases []payment.Case) {
	numberUntil := b.keepNumberUntil(f, at)
	if !numberUntil.After(at.Now) {
		b.Number, numberUntil = "", time.Time{}
	}
	b.Slips = slices.DeleteFunc(b.Slips, func(s Slip) bool { return !s.mayStand() && !s.undecided() && s.WatchedSince.IsZero() })
	b.updateShownReceipt(f)
	r := b.lastRequest()
	r.Confirmed = r.Confirmed || r.Receipt.Status == payment.ReceiptIssued

	own = payment.OwnReceipt{
		Latest: r.Receipt, Requests: len(b.Requests), Followed: f.Cash, CheckAt: numberUntil, Undecided: b.needsSlip(f),
		Reissuing: r.Confirmed && r.Receipt.Status == payment.ReceiptPending,
	}
	for i := range b.Slips {
		s := &b.Slips[i]
		c, needsPerson := b.caseOf(s, f, at)
		if needsPerson {
			cases = append(cases, c)
		}
		s.Cancels.LeftToPerson = 0
		if c.Kind == payment.CaseReceiptTooLarge {
			s.Cancels.LeftToPerson = s.excess(f)
		}
		own.Standing += s.standing()
		own.Undecided = own.Undecided || s.undecided() && !needsPerson
		own.CheckAt = clock.Earliest(own.CheckAt, s.nextCheck(f, needsPerson, at))
	}
	if r.active() || own.Standing > 0 {
		own.Issued = r.Issued
	}
	if b.isStalled(f, at) {
		b.StalledSince = cmp.Or(b.StalledSince, at.Now)
		own.CheckAt = clock.Earliest(own.CheckAt, at.BackOff(b.StalledSince, at.Scaled(shortestRetry), pollEvery))
	} else {
		b.StalledSince = time.Time{}
	}
	return own, append(cases, b.casesOfRequest(f, at)...)
}

// isStalled reports whether an issue or a cancel is needed now, and the run has not sent it.
func (b *Book) isStalled(f Facts, at clock.Moment) bool {
	needsCancel := func(s *Slip) bool {
		needsReissue := s.standing() > 0 && s.standing() < f.Cash && b.Number != ""
		return (s.excess(f) > 0 || needsReissue) && s.Call == nil && s.cancelable() && !at.Now.Before(s.Cancels.RetryAt)
	}
	return b.needsSlip(f) || b.findSlip(needsCancel) != nil
}

// keepNumberUntil returns how long the buyer's number must be kept. That is for as long as the receipt may still have to
// be issued, or issued again.
func (b *Book) keepNumberUntil(f Facts, at clock.Moment) time.Time {
	r := b.lastRequest()
	s := b.findSlip(func(s *Slip) bool { return !s.Retired && s.mayStand() })
	switch longest := r.At.Add(keepNumberFor); {
	case b.Number == "":
		return time.Time{}
	case s != nil && s.Status == SlipSent:
		return longest // the issue may have to be resent
	case f.Cash > 0 && (s == nil || s.standing() < f.Cash):
		return longest // some cash has no receipt yet
	case f.Cash > 0 && s.mixedTax() && !f.Gateway.SplitsCancels:
		return longest // a partial refund would need a new slip
	case f.Cash > 0 && r.Receipt.Type == payment.CashReceiptUnidentified:
		return longest // the number is the tax office's, and is not personal data
	default:
		return clock.Earliest(cmp.Or(f.DepositMayChangeUntil, at.Now), longest)
	}
}

// updateShownReceipt brings the last request's [Request.Receipt] up to date with its slip.
func (b *Book) updateShownReceipt(f Facts) {
	shown := &b.lastRequest().Receipt
	s := b.findSlip(func(s *Slip) bool { return s.RequestID == shown.ID && s.mayStand() })
	switch {
	case shown.Failure != nil:
		shown.Status, shown.Amount, shown.IssueNumber, shown.URL = payment.ReceiptFailed, 0, "", ""
	case s == nil && b.Number != "" && f.Cash > 0:
		shown.Status, shown.Amount, shown.IssueNumber, shown.URL = payment.ReceiptPending, f.Cash, "", ""
	case s == nil:
		shown.Status, shown.Amount = payment.ReceiptCanceled, 0
	case s.Status == SlipConfirmed:
		shown.Status, shown.Amount, shown.IssueNumber, shown.URL = payment.ReceiptIssued, s.standing(), s.IssueNumber, s.URL
	default:
		shown.Status, shown.Amount, shown.IssueNumber, shown.URL = payment.ReceiptPending, cmp.Or(s.standing(), s.Amount), s.IssueNumber, s.URL
	}
}

// nextCheck returns when the slip must be looked up or its call retried, or zero.
func (s *Slip) nextCheck(f Facts, needsPerson bool, at clock.Moment) (next time.Time) {
	changedAt := s.WatchedSince
	switch c := s.Call; {
	case c != nil && !needsPerson:
		return at.BackOff(c.FirstSentAt, at.Scaled(shortestRetry), at.WatchFor/4)
	case c != nil:
		changedAt = c.LastSentAt
	case s.excess(f) > 0 && s.cancelable() && s.Cancels.RetryAt.After(at.Now):
		next = s.Cancels.RetryAt
	}
	if s.findable(f) && !changedAt.IsZero() && at.Now.Sub(changedAt) < payment.TaxOfficeAnswersWithin {
		next = clock.Earliest(next, at.Now.Add(shortestWatch).Truncate(pollEvery).Add(pollEvery))
	}
	return next
}

// caseOf returns the case about a slip, if the slip needs a person. A case's Key names the call that it asks about.
func (b *Book) caseOf(s *Slip, f Facts, at clock.Moment) (_ payment.Case, needsPerson bool) {
	unknown := func(key, detail string, amount money.Won) (payment.Case, bool) {
		return payment.Case{Kind: payment.CaseReceiptUnknown, Key: key, Detail: fmt.Sprintf(detail, amount, s.describe())}, true
	}
	overdue := !s.WatchedSince.IsZero() && at.Now.Sub(s.WatchedSince) >= payment.TaxOfficeAnswersWithin
	switch c := s.Call; {
	case c != nil && !b.isLost(s, f, at): // a resend or a look-up may still settle the call
	case s.standsInForLost():
		return payment.Case{Kind: payment.CaseReceiptUnknown, Key: c.Ref, Detail: b.describeStandIn(s)}, true
	case s.Status == SlipSent:
		return unknown(c.Ref, "the gateway's answer was lost, so it is unknown whether a cash receipt for %d won was issued (%s)", c.Amount)
	case c != nil:
		return unknown(c.Ref, "the gateway's answer was lost, so it is unknown whether %d won of the cash receipt was cancelled (%s)", c.Amount)
	case s.excess(f) > 0 && !s.cancelable():
		detail := fmt.Sprintf("%d won of the cash receipt (%s) must be cancelled, and hanbeon cannot do that: %s", s.excess(f), s.describe(), s.whyNotCancelable())
		return payment.Case{Kind: payment.CaseReceiptTooLarge, Key: s.tooLargeKey(s.excess(f)), Detail: detail}, true
	case overdue && s.Status == SlipAccepted:
		return unknown(s.Ref, "the gateway has not said whether the tax office took the cash receipt for %d won (%s)", s.Amount)
	case overdue && s.Cancels.Unconfirmed > 0:
		return unknown(s.cancelRef(s.Cancels.Count), "the gateway has not said whether the tax office cancelled %d won of the cash receipt (%s)", s.Cancels.Unconfirmed)
	}
	return payment.Case{}, false
}

// tooLargeKey is the Key of the case that asks a person to cancel that amount. Another refund changes the amount, and so
// replaces the case. Otherwise "done" from a page that showed the old amount would vouch for the new one.
func (s *Slip) tooLargeKey(amount money.Won) string {
	return fmt.Sprintf("%s %d", s.cancelRef(s.Cancels.Count+1), amount)
}

// isLost reports whether hanbeon can no longer expect to find out what became of the slip's call.
func (b *Book) isLost(s *Slip, f Facts, at clock.Moment) bool {
	switch c := s.Call; {
	case b.mayResend(s, f, at):
		return false
	case !s.findable(f):
		return true
	default:
		// A look-up that began WatchFor after the last send would have ended the call, if it had shown anything.
		return at.Now.Sub(c.LastSentAt) >= 2*at.WatchFor
	}
}

func (s *Slip) describe() string {
	if s.IssueNumber == "" {
		return "order id " + s.Ref
	}
	return "order id " + s.Ref + ", issue number " + s.IssueNumber
}

func (s *Slip) whyNotCancelable() string {
	if s.Key == "" {
		return "the gateway's id of the receipt was lost"
	}
	return payment.Explain(s.Cancels.Error)
}

// casesOfRequest returns the case about a last request that covers less than the cash, if there is one.
func (b *Book) casesOfRequest(f Facts, at clock.Moment) []payment.Case {
	r := b.lastRequest()
	key := fmt.Sprintf("request %d", len(b.Requests))
	stalledTooLong := b.needsSlip(f) && at.Now.Sub(b.StalledSince) >= personAfter
	irreplaceable := b.findSlip(func(s *Slip) bool { return !s.Retired && s.standing() > 0 && !s.cancelable() })
	cannotIssue := b.Number == "" || stalledTooLong || irreplaceable != nil
	switch covered := b.covered(); {
	case r.FailedLate && f.Cash > 0:
		return []payment.Case{{Kind: payment.CaseReceiptFailed, Key: key, Detail: "the cash receipt has failed: " + payment.Explain(r.Receipt.Failure)}}
	case r.active() && cannotIssue && covered < f.Cash:
		detail := fmt.Sprintf("the cash receipt stands for %d won, the shop holds %d, and hanbeon cannot issue the receipt again", covered, f.Cash)
		return []payment.Case{{Kind: payment.CaseReceiptTooSmall, Key: key, Detail: detail}}
	default:
		return nil
	}
}

// covered is the most that the slips can stand for.
func (b *Book) covered() (sum money.Won) {
	for i := range b.Slips {
		if s := &b.Slips[i]; s.mayStand() {
			sum += cmp.Or(s.standing(), s.Amount)
		}
	}
	return sum
}
