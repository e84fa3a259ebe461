package simulator

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakekakaopay"
	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
	"hanbeon/simulator/memberoracle"
)

// These tests show that the oracle's checks can fail. Each plants a wrong record beside a gateway's ledger. Most
// have a twin that differs only in having a real cause, which the oracle must accept.

const (
	sceneOrder   = "SIM-291231000000-0001"
	sceneAttempt = sceneOrder + "_1"
	sceneRefund  = "refund-1."
)

// scene is a world with one payment of 10,000 won, and the record of its order.
type scene struct {
	*world
	t   *testing.T
	g   *fakepg.Gateway
	key string
	r   orderJSON
}

func newScene(t *testing.T, gateway string, method fakepg.Method) *scene {
	t.Helper()
	w := newWorld(1, 1)
	s := &scene{world: w, t: t, g: w.gateways[gateway]}
	s.g.Notify = nil
	s.g.SetQuirks()
	s.key = s.pay(sceneAttempt, method)
	s.r = orderJSON{OrderNo: sceneOrder, Status: "PAID", Amount: price, Attempts: []attemptJSON{
		{PGOrderID: sceneAttempt, Status: "COMPLETED", Gateway: gateway, PaymentKey: s.key},
	}}
	return s
}

func (s *scene) pay(pgOrderID string, method fakepg.Method) (key string) {
	purchase := fakepg.Purchase{OrderID: pgOrderID, Amount: price, Method: method}
	if s.g.Traits().Begins {
		s.g.Begin(purchase, fakepg.Session{}, time.Minute)
	}
	key = s.g.Authenticate(purchase).Key
	s.must(s.g.Approve(key, "", price))
	if method == fakepg.VirtualAccount {
		s.wait(time.Minute) // a deposit in the same instant as the issue is a known limit
		s.must(s.g.Deposit(key))
	}
	s.authentications = append(s.authentications, &authentication{gateway: s.g, key: key})
	return key
}

func (s *scene) must(_ fakepg.Payment, err error) { require.NoError(s.t, err) }

func (s *scene) wait(d time.Duration) { s.now = s.now.Add(d) }

func (s *scene) consoleRefund(amount int64) { s.must(s.g.ConsoleRefund(s.key, amount)) }

// ownCancel pays sceneRefund at the gateway.
func (s *scene) ownCancel(amount int64) {
	s.must(s.g.Cancel(s.key, fakepg.CancelRequest{Amount: &amount, Reason: sceneRefund, Ref: "ours"}))
}

func (s *scene) addRefund(status, source string, amount int64) {
	s.r.Refunds = append(s.r.Refunds, refundJSON{RefundID: sceneRefund, Status: status, Source: source, Amount: amount, RefundedAt: s.now})
}

func (s *scene) openCase(kind string) {
	s.r.Cases = append(s.r.Cases, caseJSON{Kind: kind, PGOrderID: sceneAttempt, OpenedAt: s.now})
}

func (s *scene) resolvedCase(kind string) {
	s.r.Cases = append(s.r.Cases, caseJSON{
		Kind: kind, PGOrderID: sceneAttempt, OpenedAt: s.now, ClosedAt: s.now, Resolution: &resolutionJSON{Finding: "noted"},
	})
}

// call records one gateway call about the payment, by an invocation of its own, and lets five minutes pass.
func (s *scene) call(op fakepg.Op, fault Fault) {
	(&process{world: s.world}).noteCall(s.g, fakepg.Call{Op: op, OrderID: sceneAttempt, PaymentKey: s.key}, fault)
	s.wait(5 * time.Minute)
}

func (s *scene) calls(n int, op fakepg.Op, fault Fault) {
	for range n {
		s.call(op, fault)
	}
}

// planted is one test case. want is a part of the violation's text, or empty if the oracle must find none.
type planted struct {
	name, gateway string
	method        fakepg.Method
	plant         func(s *scene)
	want          string
}

func judgeEach(t *testing.T, judge func(s *scene), cases []planted) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, c.gateway, c.method)
			c.plant(s)
			judge(s)
			requireViolation(t, s.world, c.want)
		})
	}
}

func requireViolation(t *testing.T, w *world, want string) {
	t.Helper()
	if want == "" {
		require.Nil(t, w.report.Violation)
		return
	}
	require.NotNil(t, w.report.Violation)
	require.Contains(t, w.report.Violation.Detail, want)
}

const (
	byCard    = fakepg.Card
	byDeposit = fakepg.VirtualAccount
	noCause   = "has no cause"
)

func TestOracle_Overdue(t *testing.T) {
	t.Parallel()
	judgeEach(t, func(s *scene) { s.resolvedCase("overdue"); s.judgeAlarms(s.r) }, []planted{
		{"no fault and no try", "toss", byCard, func(s *scene) { s.wait(time.Hour) }, noCause},
		{"every look-up met an outage", "toss", byCard, func(s *scene) { s.calls(12, fakepg.OpLookUp, outage) }, ""},
		{"one look-up was answered", "toss", byCard, func(s *scene) {
			s.calls(6, fakepg.OpLookUp, outage)
			s.call(fakepg.OpLookUp, noFault)
			s.calls(5, fakepg.OpLookUp, outage)
		}, noCause},
		{"the simulator ran no schedule", "toss", byCard, func(s *scene) {
			s.skipped = []span{{s.now, s.now.Add(time.Hour)}}
			s.wait(time.Hour)
		}, ""},
		{"the simulator ran none for half of the hour", "toss", byCard, func(s *scene) {
			s.skipped = []span{{s.now, s.now.Add(30 * time.Minute)}}
			s.wait(time.Hour)
		}, noCause},
		{"the store was down", "toss", byCard, func(s *scene) {
			s.outages = map[string]span{"store": {s.now, s.now.Add(time.Hour)}}
			s.wait(time.Hour)
		}, ""},
		{"the store was down hours earlier", "toss", byCard, func(s *scene) {
			s.outages = map[string]span{"store": {s.now, s.now.Add(time.Hour)}}
			s.wait(3 * time.Hour)
		}, noCause},
		{"three resends after a lost reply", "nicepay", byCard, func(s *scene) {
			s.calls(9, fakepg.OpCancel, lostReply)
			s.calls(3, fakepg.OpCancel, noFault)
		}, ""},
		{"four resends after a lost reply", "nicepay", byCard, func(s *scene) {
			s.calls(8, fakepg.OpCancel, lostReply)
			s.calls(4, fakepg.OpCancel, noFault)
		}, noCause},
	})
}

func TestOracle_OtherAlarms(t *testing.T) {
	t.Parallel()
	judgeEach(t, func(s *scene) { s.judgeAlarms(s.r) }, []planted{
		{"stray deposit", "toss", byDeposit, func(s *scene) { s.resolvedCase("stray_money") }, ""},
		{"stray deposit that was long gone", "toss", byDeposit, func(s *scene) {
			s.consoleRefund(price)
			s.wait(time.Hour)
			s.resolvedCase("stray_money")
		}, noCause},
		{"stray card payment whose cancel was refused", "toss", byCard, func(s *scene) {
			s.call(fakepg.OpCancel, refusal)
			s.resolvedCase("stray_money")
		}, ""},
		{"stray card payment whose cancel was only lost", "toss", byCard, func(s *scene) {
			s.call(fakepg.OpCancel, lostRequest)
			s.resolvedCase("stray_money")
		}, noCause},
		{"stray_money that closed by itself", "toss", byCard, func(s *scene) {
			s.resolvedCase("stray_money")
			s.r.Cases[0].Resolution = nil
		}, noCause},
		{"ambiguous between two like cancels", "nicepay", byCard, func(s *scene) {
			s.addRefund("IN_PROGRESS", "api", 3000)
			s.consoleRefund(3000)
			s.consoleRefund(3000)
			s.openCase("ambiguous_refund")
		}, ""},
		{"ambiguous between two unlike cancels", "nicepay", byCard, func(s *scene) {
			s.addRefund("IN_PROGRESS", "api", 3000)
			s.consoleRefund(3000)
			s.consoleRefund(1500)
			s.openCase("ambiguous_refund")
		}, noCause},
		{"late refund by its own cancel", "toss", byCard, func(s *scene) {
			s.addRefund("FAILED", "api", 3000)
			s.ownCancel(3000)
			s.openCase("late_refund")
		}, ""},
		{"late refund by a console refund at Toss, which shows tags", "toss", byCard, func(s *scene) {
			s.addRefund("FAILED", "api", 3000)
			s.consoleRefund(3000)
			s.openCase("late_refund")
		}, noCause},
		{"short refund that took all that it asked for", "nicepay", byCard, func(s *scene) {
			s.consoleRefund(3000)
			s.ownCancel(7000)
			s.addRefund("COMPLETED", "api", 7000)
			s.openCase("short_refund")
		}, noCause},
		{"audit difference on a deposit emptied in the console", "nicepay", byDeposit, func(s *scene) {
			s.consoleRefund(price)
			s.openCase("audit_difference")
		}, noCause},
		{"audit difference on a deposit that hanbeon refunded", "nicepay", byDeposit, func(s *scene) {
			s.must(s.g.Cancel(s.key, fakepg.CancelRequest{Bank: "020", Ref: "ours"}))
			s.openCase("audit_difference")
		}, noCause},
	})
}

func TestOracle_Refunds(t *testing.T) {
	t.Parallel()
	judgeEach(t, func(s *scene) { s.judgeRefunds(s.r) }, []planted{
		{"matched to an older console refund", "nicepay", byCard, func(s *scene) {
			s.consoleRefund(3000)
			s.wait(time.Hour)
			s.addRefund("COMPLETED", "api", 3000)
		}, "moved no money"},
		{"paid late, with a case", "toss", byCard, func(s *scene) {
			s.addRefund("FAILED", "api", 3000)
			s.ownCancel(3000)
			s.openCase("late_refund")
		}, ""},
		{"paid late, after the only case was resolved", "toss", byCard, func(s *scene) {
			s.addRefund("FAILED", "api", 3000)
			s.resolvedCase("late_refund")
			s.wait(time.Minute)
			s.ownCancel(3000)
		}, "raised no alarm"},
		{"manual, as the shop said", "toss", byCard, func(s *scene) {
			s.manualRefunds[refundKey{sceneOrder, sceneRefund}] = true
			s.addRefund("COMPLETED", "manual", 3000)
		}, ""},
		{"manual, though nobody said so", "toss", byCard, func(s *scene) { s.addRefund("COMPLETED", "manual", 3000) }, "nobody said"},
		{"more than an undone deposit explains", "toss", byDeposit, func(s *scene) {
			s.must(s.g.ReverseDeposit(s.key))
			s.manualRefunds[refundKey{sceneOrder, sceneRefund}] = true
			s.addRefund("COMPLETED", "manual", 20_001)
		}, "20001 of 10000"},
	})
}

func TestOracle_Money(t *testing.T) {
	t.Parallel()
	judgeEach(t, func(s *scene) { s.judgeMoney([]orderJSON{s.r}, true) }, []planted{
		{"paid", "toss", byCard, func(*scene) {}, ""},
		{"failed and charged, and the gateway was never asked", "nicepay", byCard, func(s *scene) {
			s.g.SetQuirks(fakenicepay.ShowsUnapprovedAsFailed)
			s.r.Attempts[0].Status = "FAILED"
			s.consoleRefund(price)
		}, "FAILED, and was charged"},
		{"returned by hand, though the operator paid nothing", "toss", byCard, func(s *scene) {
			s.r.Attempts[0].Status, s.r.Attempts[0].Reversal = "NET_CANCELED", &struct{ Status string }{"MANUAL"}
		}, "the gateway holds 10000"},
	})
}

func TestOracle_Records(t *testing.T) {
	t.Parallel()
	judgeEach(t, func(*scene) {}, []planted{
		{"an order is lost", "toss", byCard, func(s *scene) {
			s.sales = []*sale{{OrderNo: sceneOrder}}
			s.judge(false)
		}, "no longer stored"},
		{"a paid attempt is lost", "toss", byCard, func(s *scene) {
			s.judgePromises(&sale{approved: []string{sceneAttempt}}, orderJSON{OrderNo: sceneOrder})
		}, "the buyer was told"},
		{"a refund is unknown on an order that is no longer paid", "toss", byCard, func(s *scene) {
			s.r.Attempts[0].Status = "FAILED"
			s.addRefund("IN_PROGRESS", "api", 3000)
			s.judgeSettled(s.r)
		}, "still unknown"},
		{"an ambiguous refund does not explain a missing charge", "nicepay", byCard, func(s *scene) {
			s.openCase("ambiguous_refund")
			s.judgeLedger(s.r)
		}, "add up to 0"},
	})
}

func TestOracle_Statements(t *testing.T) {
	t.Parallel()
	ambiguous := map[string]bool{"key": true} // the payment whose entries are incomplete
	judgeEach(t, func(*scene) {}, []planted{
		{"a difference on the incomplete payment", "nicepay", byCard, func(s *scene) {
			s.judgeStatedDifferences([]statedDifference{{"row_with_no_entry", sceneAttempt, "key", ""}}, ambiguous)
		}, ""},
		{"a difference on another payment", "nicepay", byCard, func(s *scene) {
			s.judgeStatedDifferences([]statedDifference{{"row_with_no_entry", "SIM-other_1", "other", ""}}, ambiguous)
		}, "with no cause"},
		{"another kind of difference", "nicepay", byCard, func(s *scene) {
			s.judgeStatedDifferences([]statedDifference{{"amount_differs", sceneAttempt, "key", ""}}, ambiguous)
		}, "with no cause"},
		{"a missing deposit that the console refunded", "nicepay", byDeposit, func(s *scene) {
			s.consoleRefund(price)
			s.compareShares(nil, nil)
		}, "the statement has"},
		{"a missing deposit that hanbeon refunded itself", "nicepay", byDeposit, func(s *scene) {
			s.must(s.g.Cancel(s.key, fakepg.CancelRequest{Bank: "020", Ref: "ours"}))
			s.compareShares(nil, nil)
		}, "the statement has"},
		{"an ambiguous refund does not explain a missing sale", "nicepay", byCard, func(s *scene) {
			s.compareShares(nil, map[string]bool{s.key: true})
		}, "the statement has"},
	})
}

func TestOracle_AFullCancelNeedsAStoredIntent(t *testing.T) {
	t.Parallel()
	charged := payment.Entry{PGOrderID: sceneAttempt, Amount: price}
	for name, c := range map[string]struct {
		attempt payment.Attempt
		entries payment.Ledger
		want    bool
	}{
		"net-cancel":           {payment.Attempt{Status: "NET_CANCELING"}, nil, true},
		"closing an account":   {payment.Attempt{Status: "CLOSING", Account: &payment.Account{}}, nil, true},
		"stray money":          {payment.Attempt{Status: "FAILED"}, payment.Ledger{charged}, true},
		"stray empty account":  {payment.Attempt{Status: "FAILED", StrayAccount: "open"}, nil, true},
		"failed with no money": {payment.Attempt{Status: "FAILED"}, nil, false},
		"an open account":      {payment.Attempt{Status: "WAITING_FOR_DEPOSIT", Account: &payment.Account{}}, nil, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, order := newWorld(1, 1), &payment.Order{Attempts: []payment.Attempt{c.attempt}, Entries: c.entries}
			a := &order.Attempts[0]
			a.PGOrderID, a.Gateway, a.PaymentKey = sceneAttempt, "toss", "key"
			w.noteStoredOrder(order)
			require.Equal(t, c.want, w.intends(order, a, fakepg.Call{Op: fakepg.OpCancel, PaymentKey: "key"}))
		})
	}
}

func TestOracle_UnpaidPeriods(t *testing.T) {
	t.Parallel()
	anchor := time.Date(2030, time.January, 1, 0, 0, 0, 0, fakepg.KST)
	days := func(from, to int) span { return span{anchor.AddDate(0, 0, from), anchor.AddDate(0, 0, to)} }
	// A weekly subscription's second period (days 7 to 14) was not paid, and its third has an order.
	found := memberoracle.Findings{Unpaid: []memberoracle.Span{days(7, 14).forOracle()}, Skipped: []int{2}}
	for name, c := range map[string]struct {
		down           span
		reported, want string
	}{
		"an outage of the whole period": {days(6, 15), "periods 2 to 2", ""},
		"an outage of one day":          {days(7, 8), "periods 2 to 2", "never charged"},
		"no case":                       {days(6, 15), "", "are reported missed"},
		"a case for a paid period":      {days(6, 15), "periods 1 to 2", "are reported missed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(1, 1)
			w.gatewayDown = c.down
			w.judgeUnpaid(&membership{id: "sub_1"}, found, []orderJSON{{SubscriptionID: "sub_1", Cases: []caseJSON{{Detail: c.reported}}}})
			requireViolation(t, w, c.want)
		})
	}
}

func TestOracle_OnlyDisturbedTriesProlongAnOutage(t *testing.T) {
	t.Parallel()
	s := newScene(t, "toss", byCard)
	down := span{s.now.Add(-week), s.now}
	s.calls(3, fakepg.OpLookUp, lostRequest)
	s.call(fakepg.OpLookUp, noFault)
	s.call(fakepg.OpLookUp, lostRequest)
	require.Equal(t, 10*time.Minute, s.prolongOutage(down, s.r.Attempts).to.Sub(down.to))
}

func TestOracle_ASubscriberWorldNeedsACaseForAnAuditDifference(t *testing.T) {
	t.Parallel()
	s := newScene(t, "toss", byCard) // its payment has one of our order ids, and no order is stored for it
	s.consoleRefund(price)
	s.playLong(func() { s.sleep(2 * day) }, s.start)
	requireViolation(t, s.world, "the audit still finds")
}

func TestOracle_Transfers(t *testing.T) {
	t.Parallel()
	// payByHand makes the scene's payment unwanted, transfers a sum for it, and lets time pass.
	payByHand := func(s *scene, amount int64, then time.Duration) {
		s.wait(time.Minute)
		s.r.Attempts[0].Status = "NET_CANCELED"
		s.transfer(transfer{orderNo: sceneOrder, pgOrderID: sceneAttempt, amount: amount, decided: span{s.now, s.now}})
		s.wait(then)
	}
	// cancelledWithLag cancels in the console a minute before the transfer, at a gateway whose look-ups have that lag.
	cancelledWithLag := func(lag time.Duration) func(*scene) {
		return func(s *scene) {
			s.g.SetQuirks(fakekakaopay.LagsBehindCancel)
			s.g.SetLag(lag)
			s.cancelInConsole(s.r.Attempts[0])
			payByHand(s, price, 0)
		}
	}
	const notOwed, twice = "was not owed", "as well"
	judgeEach(t, func(s *scene) { s.judgeTransfers(s.r) }, []planted{
		{"what the gateway holds", "toss", byCard, func(s *scene) { payByHand(s, price, 0) }, ""},
		{"more than the gateway holds", "toss", byCard, func(s *scene) { s.consoleRefund(1000); payByHand(s, price, 0) }, notOwed},
		{"less than the gateway holds", "toss", byCard, func(s *scene) { payByHand(s, 9000, 0) }, notOwed},
		{"an operator cancelled within the look-up's lag", "kakaopay", byCard, cancelledWithLag(time.Minute + time.Second), ""},
		{"an operator cancelled before that", "kakaopay", byCard, cancelledWithLag(time.Minute - time.Second), notOwed},
		{"our own cancel follows", "toss", byCard, func(s *scene) { payByHand(s, price, time.Minute); s.ownCancel(price) }, twice},
		{"an operator cancels an hour later", "toss", byCard, func(s *scene) {
			payByHand(s, price, time.Hour)
			s.cancelInConsole(s.r.Attempts[0])
		}, twice},
		{"an outsider refunds an hour later", "toss", byCard, func(s *scene) { payByHand(s, price, time.Hour); s.consoleRefund(price) }, ""},
		{"the bank undoes a fresh deposit", "toss", byDeposit, func(s *scene) {
			payByHand(s, price, time.Minute)
			s.must(s.g.ReverseDeposit(s.key))
		}, twice},
		{"a manual refund that is not recorded", "toss", byCard, func(s *scene) {
			s.transfer(transfer{orderNo: sceneOrder, refundID: sceneRefund, amount: 3000})
		}, "the record does not say so"},
	})
}

// repeatByTransfers plants a failed refund of 3,000 won with its case, and two manual refunds that repeat it.
func (s *scene) repeatByTransfers(first, second int64) {
	s.addRefund("FAILED", "api", 3000)
	s.openCase("refund_failed")
	s.r.Cases[0].Detail = `refund "refund-1." was not paid`
	for i, amount := range []int64{first, second} {
		id := fmt.Sprintf("refund-%d.", i+2)
		s.r.Refunds = append(s.r.Refunds, refundJSON{RefundID: id, Status: "COMPLETED", Source: "manual", Amount: amount})
		s.transfer(transfer{orderNo: sceneOrder, refundID: id, amount: amount})
	}
}

func TestOracle_FailedRefunds(t *testing.T) {
	t.Parallel()
	const retry, secondRetry = "refund-2.", "refund-3."
	judgeEach(t, func(s *scene) {
		s.judgeOwed(s.r)
		s.judgeRetries(&sale{retryOf: map[string]string{retry: sceneRefund, secondRetry: sceneRefund}}, s.r)
	}, []planted{
		{"with no case", "toss", byCard, func(s *scene) { s.addRefund("FAILED", "api", 3000) }, "the buyer is owed"},
		{"with a case", "toss", byCard, func(s *scene) {
			s.addRefund("FAILED", "api", 3000)
			s.openCase("refund_failed")
			s.r.Cases[0].Detail = `refund "refund-1." was not paid`
		}, ""},
		{"paid late, and by transfer too", "toss", byCard, func(s *scene) {
			s.addRefund("FAILED", "api", 3000)
			s.ownCancel(3000)
			s.r.Refunds = append(s.r.Refunds, refundJSON{RefundID: retry, Status: "COMPLETED", Source: "manual", Amount: 3000})
			s.transfer(transfer{orderNo: sceneOrder, refundID: retry, amount: 3000})
		}, "got more than that refund"},
		{"made again for less, and then for the rest", "toss", byCard, func(s *scene) { s.repeatByTransfers(1000, 2000) }, ""},
		{"made again for less, and then in full", "toss", byCard, func(s *scene) { s.repeatByTransfers(1000, 3000) }, "got more than that refund"},
	})
}
