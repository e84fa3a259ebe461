package console

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

var (
	someTime = time.Date(2090, 3, 14, 0, 0, 0, 0, time.UTC)
	sale     = payment.Entry{Kind: payment.EntryCharge, Amount: 15_000, Sale: true, At: someTime}
	stray    = payment.Entry{Kind: payment.EntryCharge, Amount: 15_000, At: someTime}
)

// sketch is an order of 15,000 won, written down in the state that a test needs.
type sketch struct{ *payment.Order }

func orderWith(status payment.AttemptStatus, entries ...payment.Entry) sketch {
	o := &payment.Order{Attempts: []payment.Attempt{{Status: status}}, Entries: entries}
	o.Amount = 15_000
	return sketch{o}
}

func paidOrder() sketch { return orderWith(payment.AttemptCompleted, sale) }

// refund adds a refund, with its entry if it is completed.
func (s sketch) refund(r payment.Refund) sketch {
	r.RefundID = "r" + strconv.Itoa(len(s.Refunds)+1)
	if r.Source != payment.SourceManual {
		r.Ref = r.RefundID
	}
	s.Refunds = append(s.Refunds, r)
	if r.Status == payment.RefundCompleted {
		s.Entries = append(s.Entries, payment.Entry{Kind: payment.EntryRefund, Amount: -r.Amount, Sale: true, RefundID: r.RefundID, ByHand: r.CancelID == "", Vouched: r.Vouched})
	}
	return s
}

func (s sketch) refunded(amount money.Won) sketch {
	return s.refund(payment.Refund{Status: payment.RefundCompleted, Source: payment.SourceAPI, Amount: amount, CancelID: "c"})
}

func (s sketch) vouched(amount money.Won) sketch {
	return s.refund(payment.Refund{Status: payment.RefundCompleted, Source: payment.SourceAPI, Amount: amount, Vouched: true, Unverified: true})
}

func (s sketch) byHand(amount money.Won) sketch {
	return s.refund(payment.Refund{Status: payment.RefundCompleted, Source: payment.SourceManual, Amount: amount})
}

// failed adds a failed refund of 5,000 won.
func (s sketch) failed(watchUntil time.Time) sketch {
	return s.refund(payment.Refund{Status: payment.RefundFailed, Source: payment.SourceAPI, Amount: 5000, WatchUntil: watchUntil, Failure: &apperr.Reason{Code: "X"}})
}

func (s sketch) takenBack() sketch {
	r, e := &s.Refunds[len(s.Refunds)-1], s.Entries[len(s.Entries)-1]
	r.Status, r.Failure = payment.RefundFailed, &apperr.Reason{Code: "TAKEN_BACK"}
	e.Kind, e.Amount, e.Reverses = payment.EntryCorrection, -e.Amount, len(s.Entries)
	s.Entries = append(s.Entries, e)
	return s
}

func (s sketch) withCase(kind record.CaseKind, key string) sketch {
	s.Cases = append(s.Cases, record.Case{Kind: kind, Key: key})
	return s
}

func (s sketch) caseClosed() sketch {
	s.Cases[len(s.Cases)-1].ClosedAt = someTime
	return s
}

func (s sketch) withAttempt(a payment.Attempt) sketch {
	a.PGOrderID = "second"
	s.Attempts = append(s.Attempts, a)
	return s
}

func TestMoneyOf(t *testing.T) {
	t.Parallel()
	const once, unknown, ended = "The buyer was charged once. ", "It is not known yet whether the buyer was charged.", payment.AttemptNetCanceled
	returned, never := payment.Entry{Kind: payment.EntryReturn, Amount: -15_000}, time.Time{}
	for name, tc := range map[string]struct {
		order sketch
		says  string
		sums  moneySummary
	}{
		"declined": {orderWith(payment.AttemptFailed), "The buyer has not been charged.", moneySummary{}},
		"a deposit that was undone": {
			orderWith(payment.AttemptFailed, sale, payment.Entry{Kind: payment.EntryDepositReversal, Amount: -15_000, Sale: true, Reverses: 1}),
			"The buyer has not been charged.", moneySummary{},
		},
		"in progress": {orderWith(payment.AttemptInProgress), unknown, moneySummary{Unknown: true, ByRecord: true}},
		"ended by an operator while the gateway is silent": {
			orderWith(payment.AttemptFailed).withAttempt(payment.Attempt{Status: ended, Poll: &payment.Poll{SlowFrom: someTime, Silent: true}}),
			unknown, moneySummary{Unknown: true, ByRecord: true},
		},
		"a charge that only the gateway lists": {
			orderWith(payment.AttemptReady).withCase(payment.CaseUnrecordedPayment, ""),
			unknown + " The gateway's record differs from ours.", moneySummary{Unknown: true, ByRecord: true},
		},
		"paid, with an earlier attempt unknown": {
			paidOrder().withAttempt(payment.Attempt{Status: payment.AttemptAbandoned}),
			"Charges seen so far: 1. An attempt's outcome is unknown, so there may be a further charge.", moneySummary{Charged: 15_000, Paid: 15_000, ByRecord: true},
		},
		"a charge on an operator's word": {
			orderWith(ended, payment.Entry{Kind: payment.EntryCharge, Amount: 15_000, Vouched: true}, payment.Entry{Kind: payment.EntryReturn, Amount: -15_000, ByHand: true}),
			"Charges on record: 1. The gateway has not confirmed all of them. ₩15,000 that did not pay for the order is recorded as ours to transfer.",
			moneySummary{Charged: 15_000, Returned: 15_000, ByRecord: true},
		},
		"charged twice": {orderWith(payment.AttemptCompleted, stray, sale), "The buyer was charged 2 times. ₩15,000 has yet to go back.", moneySummary{Charged: 30_000, Paid: 30_000}},
		"one charge returned": {
			orderWith(payment.AttemptCompleted, stray, sale, returned),
			"The buyer was charged 2 times. ₩15,000 that did not pay for the order has been returned.", moneySummary{Charged: 30_000, Returned: 15_000, Paid: 15_000},
		},
		"returned on an operator's word": {
			orderWith(ended, stray, payment.Entry{Kind: payment.EntryReturn, Amount: -15_000, Vouched: true}),
			once + "Staff recorded that the gateway returned ₩15,000 that did not pay for the order. No look-up has confirmed that yet.",
			moneySummary{Charged: 15_000, Unconfirmed: 15_000, ByRecord: true},
		},
		"a deposit of the wrong sum": {
			orderWith(payment.AttemptFailed, payment.Entry{Kind: payment.EntryCharge, Amount: 12_000, Deposit: true}),
			"The buyer deposited ₩12,000, which did not pay for the order. ₩12,000 has yet to go back.", moneySummary{Charged: 12_000, Paid: 12_000},
		},
		"refunded both ways": {
			paidOrder().refunded(4000).byHand(1000),
			once + "₩4,000 has been refunded. ₩1,000 is recorded as refunded by hand.", moneySummary{Charged: 15_000, Refunded: 5000, Paid: 10_000},
		},
		"refunded twice over": {
			paidOrder().byHand(15_000).refunded(15_000),
			once + "₩15,000 has been refunded. ₩15,000 is recorded as refunded by hand. By the record, the buyer got back ₩15,000 more than they paid.",
			moneySummary{Charged: 15_000, Refunded: 30_000, Excess: 15_000},
		},
		"refunded on an operator's word": {
			paidOrder().vouched(5000),
			once + "Staff recorded that the gateway paid a refund of ₩5,000. No look-up has confirmed that yet.",
			moneySummary{Charged: 15_000, Unconfirmed: 5000, Paid: 10_000, ByRecord: true},
		},
		"which the gateway does not show": {
			paidOrder().vouched(5000).withCase(payment.CaseBalanceMismatch, "r1"),
			once + "A refund of ₩5,000 is recorded as paid by the gateway, but the gateway shows no such refund. The buyer does not have this money.",
			moneySummary{Charged: 15_000, Unconfirmed: 5000, Paid: 10_000, ByRecord: true},
		},
		"a refund that bounced": {
			paidOrder().refunded(5000).withCase(payment.CaseRefundBounced, ""),
			once + "The gateway was asked to refund ₩5,000, and some or all of it has not reached the buyer's account.",
			moneySummary{Charged: 15_000, Unconfirmed: 5000, Paid: 10_000, ByRecord: true},
		},
		"a refund that was taken back": {paidOrder().byHand(5000).takenBack(), strings.TrimSpace(once), moneySummary{Charged: 15_000, Paid: 15_000}},
		"a refund and its retry that both failed": {
			paidOrder().failed(never).withCase(payment.CaseRefundFailed, "r1").failed(never).withCase(payment.CaseRefundFailed, "r2"),
			once + "A refund failed, and the buyer is still owed ₩5,000.", moneySummary{Charged: 15_000, Paid: 15_000},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := moneyOf(english, tc.order.Order)
			require.Equal(t, tc.says, strings.Join(got.Sentences, " "))
			got.Sentences = nil
			require.Equal(t, tc.sums, got)
			require.NotContains(t, strings.Join(moneyOf(korean, tc.order.Order).Sentences, " "), "%!")
		})
	}
}

func TestRefundNoticeAndBadges(t *testing.T) {
	t.Parallel()
	never := time.Time{}
	for name, tc := range map[string]struct {
		order                   sketch
		endsWith, refund, badge string
	}{
		"paid":          {paidOrder().refunded(15_000), "has been refunded.", "Refunded", "Refunded"},
		"by hand":       {paidOrder().byHand(5000), "hanbeon moved no money. If you have not made that transfer yet, make it once.", "Recorded as by hand", "Partly refunded"},
		"unconfirmed":   {paidOrder().vouched(15_000), "No look-up has confirmed that yet.", "Refund unconfirmed", "Refund unconfirmed"},
		"disproved":     {paidOrder().vouched(15_000).withCase(payment.CaseBalanceMismatch, "r1"), "does not have this money.", "Refund not paid", "Refund not paid"},
		"bounced":       {paidOrder().refunded(15_000).withCase(payment.CaseRefundBounced, ""), "the buyer's account.", "Refund bounced", "Refund bounced"},
		"taken back":    {paidOrder().byHand(15_000).takenBack(), "That moved no money.", "Taken back", "Paid"},
		"failed":        {paidOrder().failed(never), "and refund again.", "Failed", "Paid"},
		"may yet land":  {paidOrder().failed(someTime), "do not refund again or transfer anything yet.", "Failed", "Paid"},
		"retried since": {paidOrder().failed(never).refunded(5000), "before you refund again.", "Failed", "Partly refunded"},
		"owed no more":  {paidOrder().failed(never).withCase(payment.CaseRefundFailed, "r1").caseClosed(), "₩5,000 failed.", "Failed", "Paid"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := tc.order.Order
			text := refundNotice(english, o, "r1", false).Text
			require.True(t, strings.HasSuffix(text, tc.endsWith), text)
			require.Equal(t, tc.refund, english.refundBadge(o, o.Refunds[0]).Text)
			require.Equal(t, tc.badge, english.orderBadge(o).Text)
		})
	}
}

func TestMoneyLines_NameWhoPaid(t *testing.T) {
	t.Parallel()
	for want, order := range map[string]sketch{
		"Refunded":                      paidOrder().refunded(5000),
		"Recorded as paid back by hand": paidOrder().byHand(5000),
		"Paid by the gateway according to staff; no look-up has confirmed it":         paidOrder().vouched(5000),
		"A line that was corrected later":                                             paidOrder().byHand(5000).takenBack(),
		"The gateway accepted a refund, which is not known to have reached the buyer": paidOrder().refunded(5000).withCase(payment.CaseRefundBounced, ""),
	} {
		require.Equal(t, want, moneyLines(english, order.Order, nil)[1].Title)
	}
}

func TestPageOfTimeline(t *testing.T) {
	t.Parallel()
	for wanted, want := range map[string]timelinePage{
		"":   {First: 151, Last: 250, Earlier: "/orders/A?timeline=2"},
		"-1": {First: 151, Last: 250, Earlier: "/orders/A?timeline=2"},
		"2":  {First: 51, Last: 150, Earlier: "/orders/A?timeline=3", Later: "/orders/A?timeline=1"},
		"99": {First: 1, Last: 50, Later: "/orders/A?timeline=2"},
	} {
		want.Total, want.Lines = 250, make([]timelineLine, want.Last-want.First+1)
		require.Equal(t, want, new(Console).pageOfTimeline(&payment.Order{OrderNo: "A"}, make([]timelineLine, 250), wanted), wanted)
	}
}
