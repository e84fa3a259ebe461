package simulator

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakekakaopay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/money"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/finance/statement"
	"hanbeon/shared/payments/payment"
)

const sceneRef = sceneAttempt + "_r1"

// sendRefund notes one send of sceneRefund that meets a fault. No money moves.
func (s *scene) sendRefund(amount money.Won, fault Fault) {
	call, p := fakepg.Call{Op: fakepg.OpCancel, OrderID: sceneAttempt, PaymentKey: s.key, Ref: sceneRef}, &process{world: s.world}
	p.noteVisit(sceneAttempt, fault)
	p.noteCall(s.g, call, fault)
	s.checkResend(s.g, call, &payment.Refund{RefundID: sceneRefund, Ref: sceneRef, Amount: amount}, fault)
}

func TestOracle_Resends(t *testing.T) {
	t.Parallel()
	twice := func(amount money.Won, first Fault) func(*scene) {
		return func(s *scene) { s.sendRefund(amount, first); s.sendRefund(amount, noFault) }
	}
	failed := func(fault Fault, canceledInConsole int64) func(*scene) {
		return func(s *scene) {
			s.sendRefund(3000, fault)
			s.consoleRefund(canceledInConsole)
			s.addRefund("FAILED", "api", 3000)
		}
	}
	judgeEach(t, func(s *scene) { s.judgeNotGivenUp(s.r) }, []planted{
		{"a partial refund after a lost request", "kakaopay", byCard, twice(9999, lostRequest), "sent twice"},
		{"a partial refund after an error", "kakaopay", byCard, twice(3000, errorBefore), "sent twice"},
		{"a partial refund that was throttled", "kakaopay", byCard, twice(3000, throttling), ""},
		{"a refund of the whole balance", "kakaopay", byCard, twice(price, lostRequest), ""},
		{"a gateway that deduplicates", "toss", byCard, twice(3000, lostRequest), ""},
		{"given up with no answer", "kakaopay", byCard, failed(lostRequest, 7000), "without a person"},
		{"failed because too little is left", "kakaopay", byCard, failed(lostRequest, 7001), ""},
		{"failed by a refusal", "kakaopay", byCard, failed(keysRefused, 7000), ""},
		{"a second refund beside an unknown one", "kakaopay", byCard, func(s *scene) {
			s.noteStoredOrder(&payment.Order{Refunds: []payment.Refund{{Status: "IN_PROGRESS", Source: "api"}, {Status: "COMPLETED", Source: "manual"}}})
		}, "was stored while"},
	})
}

func TestOracle_RefundsThatWaitForAPerson(t *testing.T) {
	t.Parallel()
	unknown := func(amount int64, fault Fault, then func(*scene), cases ...string) func(*scene) {
		return func(s *scene) {
			s.wait(time.Hour)
			s.r.Refunds = []refundJSON{{RefundID: sceneRefund, Status: "IN_PROGRESS", Source: "api", Amount: amount, RequestedAt: s.now}}
			s.sendRefund(money.Won(amount), fault)
			then(s)
			s.wait(time.Hour)
			for _, kind := range cases {
				s.openCase(kind)
			}
		}
	}
	nothing := func(*scene) {}
	largerCancel := func(quirks ...fakepg.Quirk) func(*scene) {
		return func(s *scene) { s.g.SetQuirks(quirks...); s.consoleRefund(4000) }
	}
	judgeEach(t, func(s *scene) { s.judgeSettled(s.r); s.judgeAlarms(s.r) }, []planted{
		{"its only send was lost", "kakaopay", byCard, unknown(3000, lostRequest, nothing, "overdue"), ""},
		{"with no case", "kakaopay", byCard, unknown(3000, lostRequest, nothing), "still unknown"},
		{"with no fault", "kakaopay", byCard, unknown(3000, noFault, nothing, "overdue"), noCause},
		{"although it was paid", "kakaopay", byCard, unknown(3000, lostReply, func(s *scene) { s.ownCancel(3000) }, "overdue"), noCause},
		{"although it could be resent", "kakaopay", byCard, unknown(price, lostRequest, nothing, "overdue"), noCause},
		{"at a gateway that deduplicates", "nicepay", byCard, unknown(3000, lostRequest, nothing, "overdue"), "still unknown"},
		{"hidden in a larger sum", "kakaopay", byCard, unknown(3000, lostRequest, largerCancel(fakekakaopay.RowsLackAmount), "ambiguous_refund"), ""},
		{"beside a cancel whose amount shows", "kakaopay", byCard, unknown(3000, lostRequest, largerCancel(), "ambiguous_refund"), noCause},
	})
}

func TestOracle_OnlyTheStoredSessionIsApproved(t *testing.T) {
	t.Parallel()
	for stored, want := range map[string]bool{"key": true, "another": false} {
		a := &payment.Attempt{Gateway: "kakaopay", PaymentKey: "key", Session: &payment.Session{PaymentKey: stored}}
		require.Equal(t, want, newWorld(1, 1).intends(&payment.Order{}, a, fakepg.Call{Op: fakepg.OpApprove, PaymentKey: "key"}), stored)
	}
}

func TestOracle_StatementsWithNoList(t *testing.T) {
	t.Parallel()
	states := func(final bool, fees *money.Won, othersWaiting int) func(*scene) {
		return func(s *scene) {
			s.judgeUnlisted(statement.Report{Month: books.Month(monthOf(s.now)), Final: final, Gateways: []statement.GatewayTotals{
				{Gateway: "kakaopay", Totals: statement.Totals{Fees: fees}}, {Gateway: "toss", EntriesWithoutRow: othersWaiting},
			}}, true, false)
		}
	}
	judgeEach(t, func(*scene) {}, []planted{
		{"final, with unknown fees", "kakaopay", byCard, states(true, nil, 0), ""},
		{"fees of zero", "kakaopay", byCard, states(true, new(money.Won), 0), "has never given"},
		{"not final", "kakaopay", byCard, states(false, nil, 0), "is not final"},
		{"waiting for another gateway's row", "kakaopay", byCard, states(false, nil, 1), ""},
	})
}

func TestRecordedBy(t *testing.T) {
	t.Parallel()
	at := func(day, hour, minute int) time.Time {
		return time.Date(2030, time.January, day, hour, minute, 0, 0, fakepg.KST)
	}
	paid := at(1, 23, 0)
	require.Equal(t, at(2, 6, 5), recordedBy(paid, at(1, 23, 30)))
	require.Equal(t, at(8, 6, 5), recordedBy(paid, at(7, 12, 0)))
	require.Equal(t, at(15, 6, 5), recordedBy(paid, at(8, 6, 0)))
}
