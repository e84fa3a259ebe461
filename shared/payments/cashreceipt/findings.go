package cashreceipt

import (
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

// ApplyFindings records what operators have found in the gateway's console. findingOn returns the finding with which a
// case was resolved, or "".
func (b *Book) ApplyFindings(findingOn func(payment.Case) record.Finding, f Facts, at clock.Moment) {
	for i := range b.Slips {
		s := &b.Slips[i]
		c, needsPerson := b.caseOf(s, f, at)
		if c.Kind == payment.CaseReceiptTooLarge {
			c.Key = s.tooLargeKey(s.Cancels.LeftToPerson) // a refund may have come between the finding and this run
		}
		finding := findingOn(c)
		if !needsPerson || finding != payment.FindingDone && finding != payment.FindingNotDone {
			continue
		}
		done := finding == payment.FindingDone
		if c.Key == s.Ref {
			b.decideIssue(s, done, at)
		} else {
			s.decideCancel(c.Kind, done)
		}
	}
}

func (b *Book) decideIssue(s *Slip, issued bool, at clock.Moment) {
	if !issued {
		s.end(SlipVoid)
		return
	}
	if s.Status == SlipSent {
		s.noteSendDays(at)
	}
	b.observeIssue(s, Row{Status: payment.ReceiptIssued}, true, at)
	if !s.undecided() {
		s.WatchedSince = time.Time{}
	}
}

func (s *Slip) decideCancel(kind record.CaseKind, canceled bool) {
	c := &s.Cancels
	switch {
	case s.Call != nil && canceled:
		c.Vouched += s.Call.Amount
		c.TaxFree += s.Call.TaxFree
	case kind == payment.CaseReceiptTooLarge && canceled:
		c.Vouched += c.LeftToPerson
	case kind == payment.CaseReceiptUnknown && s.Call == nil:
		if !canceled {
			c.Accepted -= c.Unconfirmed
		}
		c.Unconfirmed, s.WatchedSince = 0, time.Time{}
	}
	// The next case gets a new Key, so that this finding is not applied to it too.
	c.Count++
	s.Call, c.LeftToPerson = nil, 0
	c.Failures, c.Error, c.RetryAt = 0, nil, time.Time{}
}
