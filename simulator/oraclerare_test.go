package simulator

import (
	"testing"
	"time"

	"hanbeon/sandbox/fakekakaopay"
	"hanbeon/sandbox/fakepg"
)

// The oracle accepts the situations in this file, which only long simulations meet. Each test also plants a similar
// situation that lacks one condition, and the oracle must report that as a violation.

// openAccount replaces the scene's attempt with a virtual account that has just been issued.
func (s *scene) openAccount() {
	const second = sceneOrder + "_2"
	s.key = s.g.Authenticate(fakepg.Purchase{OrderID: second, Amount: price, Method: byDeposit}).Key
	s.must(s.g.Approve(s.key, "", price))
	s.authentications = append(s.authentications, &authentication{gateway: s.g, key: s.key})
	s.r.Attempts[0].PaymentKey = s.key
}

// requestRefund adds a refund that was requested just now.
func (s *scene) requestRefund(id, status string, amount int64) {
	s.r.Refunds = append(s.r.Refunds, refundJSON{RefundID: id, Status: status, Source: "api", Amount: amount, RequestedAt: s.now})
}

func TestOracle_AnOrderStaysOpenOnlyAfterAClosedAccount(t *testing.T) {
	t.Parallel()
	const neverExpired = "never expired"
	open := func(lookUps int, then time.Duration) func(*scene) {
		return func(s *scene) {
			s.r.Status, s.r.Attempts[0].Status, s.r.ExpiresAt = "OPEN", "FAILED", s.now.Add(30*time.Minute)
			s.calls(lookUps, fakepg.OpLookUp, noFault)
			s.wait(then)
		}
	}
	judgeEach(t, func(s *scene) { s.judgeSettled(s.r) }, []planted{
		{"the account was just seen closed", "toss", byDeposit, open(1, 0), ""},
		{"the half hour is over", "toss", byDeposit, open(1, 30*time.Minute), neverExpired},
		{"the gateway was not asked", "toss", byDeposit, open(0, 0), neverExpired},
		{"a card payment failed", "toss", byCard, open(1, 0), neverExpired},
	})
}

func TestOracle_AnUnknownRefundBehindAFailedRefund(t *testing.T) {
	t.Parallel()
	unknownFor := func(d time.Duration, cases ...string) func(*scene) {
		return func(s *scene) {
			for _, kind := range cases {
				s.openCase(kind)
			}
			s.requestRefund(sceneRefund, "IN_PROGRESS", 3000)
			s.wait(d)
		}
	}
	judgeEach(t, func(s *scene) { s.judgeSettled(s.r) }, []planted{
		{"not overdue yet", "kakaopay", byCard, unknownFor(30*time.Minute, "refund_failed"), ""},
		{"overdue", "kakaopay", byCard, unknownFor(2*time.Hour, "refund_failed"), "still unknown"},
		{"with no failed refund", "kakaopay", byCard, unknownFor(30 * time.Minute), "still unknown"},
	})
}

func TestOracle_DepositsThatNoLookUpShows(t *testing.T) {
	t.Parallel()
	emptied := func(depositAfter time.Duration) func(*scene) {
		return func(s *scene) {
			s.openAccount()
			s.wait(depositAfter)
			s.must(s.g.Deposit(s.key))
			s.consoleRefund(price)
		}
	}
	undone := func(quirks ...fakepg.Quirk) func(*scene) {
		return func(s *scene) { s.g.SetQuirks(quirks...); s.must(s.g.ReverseDeposit(s.key)) }
	}
	judgeEach(t, func(s *scene) { s.openCase("audit_difference"); s.judgeAlarms(s.r) }, []planted{
		{"made in the second after the issue", "nicepay", byDeposit, emptied(time.Second), ""},
		{"made three seconds after the issue", "nicepay", byDeposit, emptied(3 * time.Second), noCause},
		{"made at once, and recorded", "nicepay", byDeposit, func(s *scene) {
			emptied(time.Second)(s)
			s.r.Entries = []entryJSON{{PGOrderID: sceneAttempt, Amount: price}}
		}, noCause},
		{"undone, in a list that merges rows", "toss", byDeposit, undone(fakepg.ListsOneRowPerPayment), ""},
		{"undone, in a list of every row", "toss", byDeposit, undone(), noCause},
	})
}

func TestOracle_RefundsHiddenInASum(t *testing.T) {
	t.Parallel()
	const earlierRefund = "refund-0."
	consoleCancels := func(amounts ...int64) func(*scene) {
		return func(s *scene) {
			s.g.SetQuirks(fakekakaopay.RowsLackAmount)
			s.requestRefund(sceneRefund, "FAILED", 3000)
			for _, amount := range amounts {
				s.consoleRefund(amount)
			}
			s.openCase("late_refund")
		}
	}
	lateRefund := func(amount int64, quirks ...fakepg.Quirk) func(*scene) {
		return func(s *scene) {
			s.g.SetQuirks(quirks...)
			s.requestRefund(earlierRefund, "FAILED", amount)
			s.requestRefund(sceneRefund, "IN_PROGRESS", 3000)
			s.must(s.g.Cancel(s.key, fakepg.CancelRequest{Amount: &amount, Reason: earlierRefund, Ref: "ours"}))
			s.openCase("ambiguous_refund")
		}
	}
	judgeEach(t, func(s *scene) { s.judgeAlarms(s.r) }, []planted{
		{"two console cancels add up to the refund", "kakaopay", byCard, consoleCancels(1000, 2000), ""},
		{"two console cancels add up to less", "kakaopay", byCard, consoleCancels(1000, 1999), noCause},
		{"a larger refund was paid late", "kakaopay", byCard, lateRefund(4000, fakekakaopay.RowsLackAmount), ""},
		{"a smaller refund was paid late", "kakaopay", byCard, lateRefund(2000, fakekakaopay.RowsLackAmount), noCause},
		{"the late refund's amount shows", "kakaopay", byCard, lateRefund(4000), noCause},
	})
}

func TestOracle_ARefundTakenOutOfALateRefund(t *testing.T) {
	t.Parallel()
	const earlierRefund = "refund-0."
	completed := func(vouched bool, quirks ...fakepg.Quirk) func(*scene) {
		return func(s *scene) {
			s.g.SetQuirks(quirks...)
			s.requestRefund(earlierRefund, "FAILED", price)
			s.requestRefund(sceneRefund, "COMPLETED", 3000)
			s.must(s.g.Cancel(s.key, fakepg.CancelRequest{Amount: new(int64(price)), Reason: earlierRefund, Ref: "ours"}))
			s.r.Entries = []entryJSON{{RefundID: sceneRefund, Via: "gateway", Unconfirmed: vouched}, {RefundID: sceneRefund, Via: "gateway"}}
		}
	}
	judgeEach(t, func(s *scene) { s.judgeRefunds(s.r) }, []planted{
		{"on an operator's word", "kakaopay", byCard, completed(true, fakekakaopay.RowsLackAmount), ""},
		{"by hanbeon alone", "kakaopay", byCard, completed(false, fakekakaopay.RowsLackAmount), "raised no alarm"},
		{"although the amounts show", "kakaopay", byCard, completed(true), "raised no alarm"},
	})
}

func TestOracle_ARefundFailsWithACaseOnlyIfItMetAnotherCancel(t *testing.T) {
	t.Parallel()
	cancelAfter := func(d time.Duration, amount int64) func(*scene) {
		return func(s *scene) {
			s.wait(time.Hour)
			s.requestRefund(sceneRefund, "FAILED", 3000)
			s.wait(d)
			s.consoleRefund(amount)
			s.openCase("refund_failed")
			s.r.Cases[0].Detail = `the refund "` + sceneRefund + `" failed`
		}
	}
	judgeEach(t, func(s *scene) { s.judgeAlarms(s.r) }, []planted{
		{"a console cancel met its only send", "kakaopay", byCard, cancelAfter(0, 1000), ""},
		{"a console cancel came an hour later", "kakaopay", byCard, cancelAfter(time.Hour, 1000), noCause},
		{"a later console cancel left too little", "kakaopay", byCard, cancelAfter(time.Hour, 7001), ""},
		{"at a gateway that deduplicates", "nicepay", byCard, cancelAfter(0, 1000), noCause},
	})
}

func TestOracle_AFaultOnTheOrderThatOwnsTheKeyExplainsOverdue(t *testing.T) {
	t.Parallel()
	const otherAttempt = "SIM-291231000000-0002_1"
	faultsOn := func(subject string) func(*scene) {
		return func(s *scene) {
			s.key = s.pay(otherAttempt, byCard)
			s.r.Attempts[0].PaymentKey = s.key
			for range 12 {
				p := &process{world: s.world}
				p.noteCall(s.g, fakepg.Call{Op: fakepg.OpLookUp, PaymentKey: s.key}, noFault)
				p.noteVisit(subject, lostRequest)
				s.wait(5 * time.Minute)
			}
		}
	}
	judgeEach(t, func(s *scene) { s.resolvedCase("overdue"); s.judgeAlarms(s.r) }, []planted{
		{"faults on that order", "toss", byCard, faultsOn(otherAttempt), ""},
		{"faults on a third order", "toss", byCard, faultsOn("SIM-291231000000-0003_1"), noCause},
	})
}
