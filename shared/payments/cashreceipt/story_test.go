package cashreceipt_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/payment"
)

// The two shapes of gateway.
var (
	lister = cashreceipt.Capabilities{Secret: "key", Lists: true}
	reader = cashreceipt.Capabilities{Secret: "key", SplitsCancels: true}
)

var (
	lost      = payment.Answer{Cause: payment.CauseNoReply}
	fault     = payment.Answer{Reason: apperr.Reason{Code: "FAULT"}}
	refused   = payment.Answer{Verdict: payment.Refused, Reason: apperr.Reason{Code: "NO", Message: "010-1234-5678 is wrong"}}
	duplicate = payment.Answer{Cause: payment.CauseDuplicate, Reason: apperr.Reason{Code: "TWICE"}}
	found     = payment.Answer{Verdict: payment.Found}
)

const firstSlip, secondSlip = "A_1_c1", "A_1_c2"

// story takes the book of a 10,000 won payment through its steps, and checks its invariants after each.
type story struct {
	t *testing.T
	*cashreceipt.Book
	stored *cashreceipt.Book
	facts  cashreceipt.Facts
	at     clock.Moment
	own    payment.OwnReceipt
	cases  []payment.Case
}

func newStory(t *testing.T, gateway cashreceipt.Capabilities) *story {
	t.Helper()
	return &story{
		t: t, Book: cashreceipt.NewBook("A_1"), stored: cashreceipt.NewBook("A_1"),
		facts: cashreceipt.Facts{Gateway: gateway, Cash: 10_000, PaymentSeen: true, SeenAt: map[string]time.Time{}},
		at:    clock.Moment{Timing: clock.DefaultTiming(), Now: time.Date(2027, 1, 4, 1, 0, 0, 0, time.UTC)},
	}
}

// requested starts a story with a request whose issue is about to be sent.
func requested(t *testing.T, gateway cashreceipt.Capabilities) *story {
	t.Helper()
	s := newStory(t, gateway)
	s.request("r1", personal, "010-1234-5678")
	return s
}

// confirmed starts a story with a receipt that the tax office has taken.
func confirmed(t *testing.T, gateway cashreceipt.Capabilities) *story {
	t.Helper()
	s := requested(t, gateway)
	s.send(found)
	s.pass(24 * time.Hour)
	s.sees(payment.ReceiptIssued)
	return s
}

func (s *story) save() {
	s.t.Helper()
	s.own, s.cases = s.Review(s.facts, s.at)
	require.NoError(s.t, s.Check(s.stored))
	s.stored = s.Clone()
}

func (s *story) pass(d time.Duration) {
	s.t.Helper()
	s.at.Now = s.at.Now.Add(d)
	s.save()
}

func (s *story) request(id string, kind payment.CashReceiptType, number string) {
	s.t.Helper()
	terms, err := cashreceipt.NewTerms(id, kind, number)
	require.NoError(s.t, err)
	s.Add(terms, s.at)
}

func (s *story) next() cashreceipt.Outgoing {
	s.t.Helper()
	call, ok := s.StartNext(s.facts, s.at)
	require.True(s.t, ok, "a call is expected")
	s.save()
	return call
}

// send makes the next call, which gets that answer.
func (s *story) send(answer payment.Answer) cashreceipt.Outgoing {
	s.t.Helper()
	call := s.next()
	s.Answered(call, cashreceipt.Reply{Answer: answer, Row: cashreceipt.Row{Key: "key of " + call.SlipRef}}, true, s.at)
	s.save()
	return call
}

func (s *story) sendsNothing() {
	s.t.Helper()
	call, ok := s.StartNext(s.facts, s.at)
	require.False(s.t, ok, "unexpected call %+v", call)
	s.save()
}

func (s *story) observe(ref string, seen cashreceipt.Sighting) {
	s.t.Helper()
	if seen.AskedAt = s.at.Now; seen.ShowsCancels(s.facts.Gateway) {
		s.facts.SeenAt[ref] = s.at.Now
	}
	s.Observe(ref, seen, s.facts, s.at)
	s.save()
}

// sees looks the first slip up.
func (s *story) sees(issue payment.ReceiptStatus, cancels ...cashreceipt.Row) {
	s.t.Helper()
	s.observe(firstSlip, cashreceipt.Sighting{Answer: found, Issue: cashreceipt.Row{Key: "key of " + firstSlip, Status: issue, IssueNumber: "77"}, Cancels: cancels})
}

func (s *story) seesNothing() {
	s.t.Helper()
	s.observe(firstSlip, cashreceipt.Sighting{Answer: payment.Answer{Verdict: payment.NotFound}})
}

func cancelRow(amount money.Won, status payment.ReceiptStatus) cashreceipt.Row {
	return cashreceipt.Row{Cancel: true, Amount: amount, Status: status}
}

func (s *story) shown() payment.Receipt { return s.own.Latest }

func (s *story) shows(status payment.ReceiptStatus, amount money.Won, cases ...record.CaseKind) {
	s.t.Helper()
	require.Equal(s.t, status, s.shown().Status)
	require.Equal(s.t, amount, s.shown().Amount)
	var kinds []record.CaseKind
	for _, c := range s.cases {
		kinds = append(kinds, c.Kind)
	}
	require.Equal(s.t, cases, kinds)
}

// resolve gives the only open case that finding. The finding stays on the order, so it is offered twice.
func (s *story) resolve(finding record.Finding) {
	s.t.Helper()
	require.Len(s.t, s.cases, 1)
	resolved := s.cases[0]
	for range 2 {
		s.ApplyFindings(func(c payment.Case) record.Finding {
			if c.Kind == resolved.Kind && c.Key == resolved.Key {
				return finding
			}
			return ""
		}, s.facts, s.at)
		s.save()
	}
}
