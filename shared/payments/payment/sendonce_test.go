package payment_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

// These tests are for a gateway with no idempotency key, whose look-ups may lag and may give only the sum of the cancels.

func totals(balance money.Won, rows ...payment.Cancel) payment.Observation {
	return changed(charged(balance, rows...), func(seen *payment.Observation) {
		seen.Payment.MayLag, seen.Payment.CancelTotals = true, &payment.CancelTotals{}
		for _, row := range rows {
			seen.Payment.CancelsTagged = seen.Payment.CancelsTagged || row.Ref != ""
		}
	})
}

func bareRow(id string) payment.Cancel { return payment.Cancel{ID: id} }

func sendingOnce(amount money.Won) setup {
	return func(t *testing.T) *story {
		return paid(t).must(func(o *payment.Order, at clock.Moment) error {
			return o.StartRefund(payment.RefundRequest{RefundID: "r1", Amount: amount}, payment.RefundForm{NotIdempotent: true}, totals(price), at)
		})
	}
}

func TestSendOnce_IsMatchedByItsTagOrByTheRise(t *testing.T) {
	t.Parallel()
	sent := sendingOnce(3000)
	refunded := func(open cases, refunds ...string) state {
		return state{"PARTIALLY_REFUNDED", "COMPLETED", append(ledger{"charge 15000"}, refunds...), open, "refund.completed"}
	}
	unknown := func(open ...record.CaseKind) state {
		return state{"PAID", "COMPLETED", ledger{"charge 15000"}, open, "payment.completed"}
	}
	for name, c := range map[string]struct {
		tell   setup
		want   state
		status payment.RefundStatus
	}{
		"a tag and an amount":       {then(sent, totals(12_000, ourCancel(3000))), refunded(nil, "refund -3000"), "COMPLETED"},
		"a tag alone":               {then(sent, totals(12_000, ourCancel(0))), refunded(nil, "refund -3000"), "COMPLETED"},
		"an amount alone":           {then(sent, totals(12_000, untaggedCancel("a", 3000))), refunded(nil, "refund -3000"), "COMPLETED"},
		"a bare row":                {then(sent, totals(12_000, bareRow("a"))), refunded(nil, "refund -3000"), "COMPLETED"},
		"no row, seen twice":        {then(sent, totals(12_000), totals(12_000)), refunded(nil, "refund -3000"), "COMPLETED"},
		"a tag and a console's row": {then(sent, totals(11_000, bareRow("a"), ourCancel(0))), refunded(nil, "refund -3000", "refund -1000"), "COMPLETED"},
		"a smaller rise":            {then(sent, totals(14_000, bareRow("a"))), refunded(nil, "refund -1000"), "IN_PROGRESS"},
		"a smaller rise, then ours": {
			then(sent, totals(14_000, bareRow("a")), totals(11_000, bareRow("a"), bareRow("b"))), refunded(nil, "refund -1000", "refund -3000"), "COMPLETED",
		},
		"a larger rise":            {then(sent, totals(11_000, bareRow("a"), bareRow("b"))), unknown("ambiguous_refund"), "IN_PROGRESS"},
		"a larger console cancel":  {then(sent, totals(11_000, untaggedCancel("a", 4000))), refunded(nil, "refund -4000"), "IN_PROGRESS"},
		"no rise for a day":        {then(later(sent, 24*time.Hour), totals(price)), unknown(), "IN_PROGRESS"},
		"errors, and then no rise": {then(later(func(t *testing.T) *story { return sent(t).refundErrors() }, watchFor), totals(price)), unknown(), "IN_PROGRESS"},
		"too little is left for it": {
			then(sent, totals(2000, untaggedCancel("a", 13_000))),
			state{"PARTIALLY_REFUNDED", "COMPLETED", ledger{"charge 15000", "refund -13000"}, cases{"refund_failed"}, "refund.completed"}, "FAILED",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := c.tell(t)
			got := s.state()
			if c.status == payment.RefundFailed {
				got.Event = c.want.Event // the order of the two refunds' events does not matter
			}
			require.Equal(t, c.want, got)
			require.Equal(t, c.status, s.Refund("r1").Status)
		})
	}
}

func TestSendOnce_OnlyARefundOfTheWholeBalanceIsResent(t *testing.T) {
	t.Parallel()
	run := payment.Run{Done: []payment.Action{payment.ActionLookUp}, Seen: charged(price)}
	for amount, want := range map[money.Won]payment.Action{price - 1: payment.ActionWait, price: payment.ActionRefund} {
		s := sendingOnce(amount)(t)
		require.Equal(t, want, s.Next(attemptID, run, s.at).Action, amount)
	}
}

func TestSendOnce_NeedsALookUpFirst(t *testing.T) {
	t.Parallel()
	requireCode(t, apperr.CodeUnavailable, paid(t).try(func(o *payment.Order, at clock.Moment) error {
		return o.StartRefund(payment.RefundRequest{RefundID: "r1", Amount: 3000}, payment.RefundForm{NotIdempotent: true}, silence, at)
	}))
}

func TestSendOnce_AnOperatorDividesALargerRise(t *testing.T) {
	t.Parallel()
	both := totals(11_000, bareRow("a"), bareRow("b"))
	s := then(sendingOnce(3000), both)(t)
	s.must(func(o *payment.Order, at clock.Moment) error {
		return o.Resolve(1, record.Resolution{Finding: payment.FindingReturned, Operator: "support", Reason: "확인"}, o.Interpret(attemptID, both, at), at)
	}).sees(both).sees(both)
	require.Empty(t, s.state().Cases)
	require.EqualValues(t, 4000, s.Refunded())
	require.EqualValues(t, 3000, s.Refund("r1").Amount)
	require.False(t, s.Refund("r1").Vouched)
}

func TestSendOnce_ALargerRiseAfterItFailedIsNotCalledItsCancel(t *testing.T) {
	t.Parallel()
	both := totals(11_000, bareRow("a"), bareRow("b"))
	s := then(sendingOnce(3000), both)(t)
	s.must(func(o *payment.Order, at clock.Moment) error {
		return o.Resolve(1, record.Resolution{Finding: payment.FindingNotReturned, Operator: "support", Reason: "확인"}, o.Interpret(attemptID, both, at), at)
	}).sees(both)
	require.Equal(t, `refund "r1" had ended FAILED, and 4000 won more was cancelled, which may include its 3000 won`, s.Cases[len(s.Cases)-1].Detail)
}

func TestInterpret_ALaggingLookUpProvesNothing(t *testing.T) {
	t.Parallel()
	replied := func(t *testing.T) *story {
		return sendingOnce(3000)(t).refundAnswered(charged(11_000, ourCancel(3000)).Answer, true)
	}
	pending := changed(showing(payment.StatePending, 0), func(seen *payment.Observation) { seen.Payment.MayLag = true })
	sale := func(open ...record.CaseKind) state {
		return state{"PAID", "COMPLETED", ledger{"charge 15000"}, open, "payment.completed"}
	}
	refunded := func(open cases, more ...string) state {
		return state{"PARTIALLY_REFUNDED", "COMPLETED", append(ledger{"charge 15000", "refund -3000"}, more...), open, "refund.completed"}
	}
	stories{
		"behind the approval":           {then(paid, pending), sale()},
		"still behind it after an hour": {then(later(paid, watchFor), pending), sale("balance_mismatch")},
		"behind the refund":             {then(replied, totals(price)), refunded(nil)},
		"still behind the refund":       {then(later(replied, watchFor), totals(price)), refunded(cases{"balance_mismatch"})},
		"with only an earlier cancel":   {then(replied, totals(11_000, bareRow("a"))), refunded(nil)},
		"caught up":                     {then(replied, totals(8000, bareRow("a"), bareRow("ours"))), refunded(nil, "refund -4000")},
	}.run(t)
	require.True(t, replied(t).attempt().LookUpRequested(epoch), "the reply's balance shows a cancel that is not ours")
}

func TestInterpret_AConsoleCancelGetsTheRiseInTheTaxFreeSum(t *testing.T) {
	t.Parallel()
	terms := validTerms()
	terms.TaxFree = 5000
	withTaxFree := func(taxFree money.Won, seen payment.Observation) payment.Observation {
		seen.Payment.CancelTotals.TaxFree = taxFree
		return seen
	}
	s := ordered(t, terms).start().sees(charged(price)).
		sees(withTaxFree(1000, totals(12_000, bareRow("a")))).sees(withTaxFree(1500, totals(10_000, bareRow("a"), bareRow("b"))))
	require.Equal(t, []money.Won{3000, 1000, 2000, 500}, []money.Won{s.Refunds[0].Amount, s.Refunds[0].TaxFree, s.Refunds[1].Amount, s.Refunds[1].TaxFree})
}

func TestSendOnce_NoCaseSaysToRefundAgainWhileASumMayIncludeTheRefund(t *testing.T) {
	t.Parallel()
	both := totals(11_000, bareRow("a"), bareRow("b"))
	resolve := func(number int, finding record.Finding) func(*payment.Order, clock.Moment) error {
		return func(o *payment.Order, at clock.Moment) error {
			return o.Resolve(number, record.Resolution{Finding: finding, Operator: "support", Reason: "확인"}, o.Interpret(attemptID, both, at), at)
		}
	}
	s := then(sendingOnce(3000), both)(t).must(resolve(1, payment.FindingNotReturned)).after(watchFor).sees(both)
	require.Equal(t, cases{"refund_failed", "late_refund"}, s.state().Cases)
	require.Equal(t, payment.SituationRefundInSum, s.Assess(s.Cases[2]).Situation)
	s.must(resolve(3, payment.FindingNoted))
	require.Equal(t, payment.SituationRefundInSum, s.Assess(s.Cases[1]).Situation)
}
