package cashreceipt

import (
	"cmp"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// Row is an issue or a cancel, as a gateway shows it in a reply or in its list.
type Row struct {
	// Ref is the order id of the issue.
	Ref string
	// Key is the gateway's id of the slip, also in the row of a cancel.
	Key    string
	Cancel bool
	// Status is PENDING, ISSUED or FAILED, and says what the tax office made of this row. It is empty if the gateway
	// does not say.
	Status payment.ReceiptStatus
	// Amount is 0 if the gateway does not say.
	Amount      money.Won
	IssueNumber string
	URL         string
	// Day is the KST day under which the gateway lists the row.
	Day     string
	Failure apperr.Reason
	// TaxFree, Type and Number are used only to adopt a lost slip. Number is the buyer's, if the gateway shows it.
	TaxFree money.Won
	Type    payment.CashReceiptType
	Number  string
}

// Reply is a gateway's answer to an issue or a cancel. Row is set if the verdict is Found.
type Reply struct {
	payment.Answer
	Row Row
}

// Answered records the reply to a call. callerWaits is true if somebody gets the outcome as the answer to a request.
func (b *Book) Answered(sent Outgoing, reply Reply, callerWaits bool, at clock.Moment) {
	s := b.slip(sent.SlipRef)
	switch c, row := s.Call, reply.Row; {
	case reply.Verdict == payment.Found:
		// After a restore, the reply may be the replay of a call that we have lost. So its amount and its day count.
		s.noteDay(cmp.Or(row.Day, clock.DayOf(c.FirstSentAt)))
		if sent.IsCancel() {
			s.acceptCancel(cmp.Or(row.Amount, c.Amount), at)
			if row.Status == payment.ReceiptFailed {
				s.failCancels(cmp.Or(row.Amount, c.Amount), row.Failure, at)
			}
		} else {
			b.observeIssue(s, row, !callerWaits, at)
		}
	case reply.Verdict == payment.Refused && c.Sends == 1:
		b.refuse(s, reply.Answer, !callerWaits, at)
	case reply.Cause == payment.CauseDuplicate:
		c.Arrived, c.Error = true, payment.WithoutBuyersNumber(reply.Reason)
	case c.Sends > 1 && reply.IsError() && reply.Cause != payment.CauseSetup:
		// Even a refusal says nothing about the earlier sends.
		c.Error = payment.WithoutBuyersNumber(reply.Reason)
	}
}

// refuse ends a call whose only send the gateway has refused.
func (b *Book) refuse(s *Slip, answer payment.Answer, late bool, at clock.Moment) {
	s.Call = nil
	switch forNow := answer.Cause == payment.CauseThrottled; {
	case s.Status == SlipSent && forNow:
		s.Status = SlipVoid
	case s.Status == SlipSent:
		s.Status = SlipRejected
		b.fail(answer.Reason, late)
	case !forNow && s.Status == SlipAccepted && at.Now.Sub(s.WatchedSince) < payment.TaxOfficeAnswersWithin:
		// A gateway may refuse every cancel until the tax office has taken the issue, so this is no reason to ask a person.
		s.Cancels.Error = payment.WithoutBuyersNumber(answer.Reason)
		s.Cancels.RetryAt = at.BackOff(s.WatchedSince, at.WatchFor/4, pollEvery)
	case !forNow:
		s.countCancelFailure(answer.Reason, at)
	}
}

// observeIssue records what the gateway has shown of a slip's issue.
func (b *Book) observeIssue(s *Slip, row Row, late bool, at clock.Moment) {
	if s.Status == SlipSent || s.Status == SlipVoid {
		// A slip that appears after we gave it up may have a successor, and is cancelled.
		s.Retired = s.Retired || s.Status == SlipVoid
		s.Status, s.Call, s.WatchedSince = SlipAccepted, nil, at.Now
		s.Amount = cmp.Or(row.Amount, s.Amount)
		if r := b.Request(s.RequestID); row.Status != payment.ReceiptFailed {
			r.Issued = max(r.Issued, s.Amount)
		}
	}
	shown := (&payment.CashReceipt{IssueNumber: row.IssueNumber, URL: row.URL}).Sanitized()
	s.Key = cmp.Or(s.Key, row.Key)
	s.IssueNumber = cmp.Or(shown.IssueNumber, s.IssueNumber)
	s.URL = cmp.Or(shown.URL, s.URL)
	switch {
	case row.Status == payment.ReceiptIssued && s.Status == SlipAccepted:
		s.Status = SlipConfirmed
	case row.Status == payment.ReceiptFailed && s.Status != SlipRejected:
		if !s.Retired {
			b.fail(cmp.Or(row.Failure, apperr.Reason{Code: "REJECTED", Message: "국세청이 현금영수증 발급을 거절했습니다."}), late)
		}
		s.end(SlipRejected)
	}
}

// end gives a slip that never stood its final status, and stops its call and its polling.
func (s *Slip) end(status SlipStatus) {
	s.Status, s.Call, s.Cancels, s.WatchedSince = status, nil, Cancels{Count: s.Cancels.Count}, time.Time{}
}

// acceptCancel ends the slip's call, which the gateway has taken.
func (s *Slip) acceptCancel(amount money.Won, at clock.Moment) {
	c := &s.Cancels
	c.Accepted += amount
	c.Unconfirmed += amount
	c.TaxFree += min(s.Call.TaxFree, amount)
	s.Call, s.WatchedSince = nil, at.Now
}

// failCancels records that accepted cancels for that amount have failed, so that the amount stands again.
func (s *Slip) failCancels(amount money.Won, why apperr.Reason, at clock.Moment) {
	c := &s.Cancels
	c.Failed += amount
	c.Unconfirmed = max(c.Unconfirmed-amount, 0)
	c.TaxFree = min(c.TaxFree, c.Accepted-c.Failed+c.Vouched)
	s.countCancelFailure(why, at)
}

func (s *Slip) countCancelFailure(why apperr.Reason, at clock.Moment) {
	c := &s.Cancels
	c.Failures++
	c.Error = payment.WithoutBuyersNumber(why)
	c.RetryAt = at.Now.Add(at.WatchFor * time.Duration(c.Failures) / 4)
}
