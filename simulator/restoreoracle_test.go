package simulator

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
	"hanbeon/simulator/memberoracle"
	"hanbeon/tests/testkit/short"
)

func TestRunRestores(t *testing.T) {
	short.SkipOutsideCI(t, "repeats one flow many times")
	t.Parallel()
	report := RunRestores(t.Context(), 1, 12, func(int) {})
	requireViolation(t, &world{report: report}, "")
	// A run in which little happens would prove little.
	require.Greater(t, report.Restores["restores"], 12)
	for _, what := range []string{"lost payments adopted", "renewals matched", "refund ids entered again", "cancels entered again", "decisions: not a renewal"} {
		require.Positive(t, report.Restores[what], what)
	}
	require.Equal(t, RestoreWorld(1, 1), RestoreWorld(1, 1))
}

// restoreScene is a scene whose stack has moved to table 1, and is on hold. Its order is from table 0.
type restoreScene struct {
	*scene
	w             *restoreWorld
	old, restored *table
}

type plantedRestore struct {
	gateway string
	plant   func(s restoreScene)
	// want is a part of the violation's text, or empty if the oracle must find none.
	want string
}

func judgeRestores(t *testing.T, judge func(s restoreScene), cases map[string]plantedRestore) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := restoreScene{scene: newScene(t, c.gateway, byCard), old: &table{released: true}, restored: &table{number: 1}}
			s.w = &restoreWorld{world: s.world, shopRecords: newShopRecords(), restoreEvidence: newRestoreEvidence()}
			s.w.origins[sceneOrder] = origin{}
			s.r.Entries = []entryJSON{{PGOrderID: sceneAttempt, Via: "gateway", Amount: price}}
			c.plant(s)
			judge(s)
			requireViolation(t, s.world, c.want)
		})
	}
}

func (s restoreScene) sends(from *table, op fakepg.Op, ref, body string) {
	var refund *payment.Refund
	if op == fakepg.OpCancel && body != "" { // the body is then the refund's id
		refund = &payment.Refund{RefundID: body}
	}
	s.w.noteSend(from, s.g, fakepg.Call{Op: op, OrderID: sceneAttempt, PaymentKey: s.key, Ref: ref}, refund, []byte(body))
}

func TestRestoreOracle_Calls(t *testing.T) {
	t.Parallel()
	const held = "during the hold"
	judgeRestores(t, func(restoreScene) {}, map[string]plantedRestore{
		"an approval on hold":       {"toss", func(s restoreScene) { s.sends(s.restored, fakepg.OpApprove, "", "") }, held},
		"a refund on hold":          {"toss", func(s restoreScene) { s.sends(s.restored, fakepg.OpCancel, "r1", sceneRefund) }, held},
		"a return on hold":          {"toss", func(s restoreScene) { s.sends(s.restored, fakepg.OpCancel, "c1", "") }, held},
		"a net-cancel on hold":      {"nicepay", func(s restoreScene) { s.sends(s.restored, fakepg.OpNetCancel, "", "") }, held},
		"the old table's last call": {"toss", func(s restoreScene) { s.sends(s.old, fakepg.OpApprove, "", "") }, ""},
		"a new order of an earlier subscription": {"toss", func(s restoreScene) {
			s.w.origins[sceneOrder], s.w.origins["sub"] = origin{table: 1, subscriptionID: "sub"}, origin{}
			s.sends(s.restored, fakepg.OpCharge, "", `"customerKey":"k"`)
		}, held},
		"a pgOrderId from the lost interval": {"toss", func(s restoreScene) {
			s.restored.released = true
			s.sends(s.old, fakepg.OpApprove, "", "")
			s.sends(s.restored, fakepg.OpApprove, "", "")
		}, "both before and after"},
		"another refund's ref": {"toss", func(s restoreScene) {
			s.restored.released = true
			s.sends(s.old, fakepg.OpCancel, "r1", sceneRefund)
			s.sends(s.restored, fakepg.OpCancel, "r1", "refund-2.")
		}, "which the gateway knows"},
	})
}

func TestRestoreOracle_Money(t *testing.T) {
	t.Parallel()
	returned := func(s restoreScene) {
		s.must(s.g.Cancel(s.key, fakepg.CancelRequest{Ref: "ours"}))
		s.r.Attempts[0].Status, s.r.Entries = "FAILED", nil
	}
	refunded := func(times int) func(s restoreScene) {
		return func(s restoreScene) {
			s.w.refunds = []*shopRefund{{orderNo: sceneOrder, id: sceneRefund, amount: 3000, paid: true}}
			for range times {
				s.ownCancel(3000)
				s.r.Entries[0].Amount -= 3000
			}
		}
	}
	judge := func(s restoreScene) {
		s.w.judgePayments([]orderJSON{s.r}, false)
		s.w.judgeRefundIDs([]orderJSON{s.r})
	}
	judgeRestores(t, judge, map[string]plantedRestore{
		"a true record":        {"toss", refunded(1), ""},
		"a lost payment":       {"toss", func(s restoreScene) { s.pay(sceneOrder+"_2", byCard) }, "no record has that payment"},
		"a lost refund":        {"toss", func(s restoreScene) { s.ownCancel(3000) }, "add up to 10000"},
		"money for nothing":    {"toss", func(s restoreScene) { s.r.Attempts[0].Status = "FAILED" }, "pays for nothing"},
		"a replayed success":   {"toss", func(s restoreScene) { s.r.Attempts = append(s.r.Attempts, attemptJSON{Status: "COMPLETED"}) }, "2 attempts"},
		"a return":             {"toss", returned, ""},
		"a return of a sale":   {"toss", func(s restoreScene) { returned(s); s.w.toldPaid[s.key] = true }, "returned unasked"},
		"a refund paid twice":  {"toss", refunded(2), "moved money 2 times"},
		"the same, at NICEPAY": {"nicepay", refunded(2), "moved money 2 times"},
		"a refund never paid":  {"toss", refunded(0), "no such cancel"},
	})
}

func TestRestoreOracle_ARefundMovesToThePaymentThatIsKept(t *testing.T) {
	t.Parallel()
	refundedOnBoth := func(laterIsReturned bool) func(restoreScene) {
		return func(s restoreScene) {
			s.w.refunds = []*shopRefund{{orderNo: sceneOrder, id: sceneRefund, amount: 3000, paid: true}}
			s.ownCancel(3000)
			s.key = s.pay(sceneOrder+"_2", byCard)
			s.ownCancel(3000)
			if laterIsReturned {
				s.must(s.g.Cancel(s.key, fakepg.CancelRequest{Ref: "return"}))
			}
		}
	}
	judgeRestores(t, func(s restoreScene) { s.w.judgeRefundIDs([]orderJSON{s.r}) }, map[string]plantedRestore{
		"the later payment went back": {"toss", refundedOnBoth(true), ""},
		"both payments are kept":      {"toss", refundedOnBoth(false), "moved money 2 times"},
	})
}

func TestRestoreOracle_Periods(t *testing.T) {
	t.Parallel()
	anchor := time.Date(2029, 12, 31, 0, 0, 0, 0, fakepg.KST)
	charge := fakepg.Payment{Purchase: fakepg.Purchase{OrderID: sceneAttempt}, Balance: price, PaidAt: anchor}
	second := charge
	second.OrderID = "SIM-300101000000-0002_1"
	period := func(paid bool, charges ...fakepg.Payment) func(restoreScene) {
		return func(s restoreScene) {
			var shown subscriptionJSON
			decode(fmt.Sprintf(`{"periods":[{"number":1,"orderNo":%q,"paid":%t}]}`, sceneOrder, paid), &shown)
			shown.PaidThrough = anchor.Add(week)
			s.w.judgePlan(&memberPlan{calendar: memberoracle.Calendar{Anchor: anchor, Interval: "week"}}, shown, charges)
		}
	}
	stopped := func(at time.Time) func(restoreScene) {
		return func(s restoreScene) { s.w.judgeNotAfter(acknowledgement{at: at}, charge, "a cancel") }
	}
	judgeRestores(t, func(restoreScene) {}, map[string]plantedRestore{
		"paid once":               {"toss", period(true, charge), ""},
		"paid twice":              {"toss", period(true, charge, second), "by this order, and by"},
		"paid with no money":      {"toss", period(true), `was paid by ""`},
		"paid, and not recorded":  {"toss", period(false, charge), `the record says ""`},
		"charged after a cancel":  {"toss", stopped(anchor.Add(-time.Second)), "charged after a cancel"},
		"charged before a cancel": {"toss", stopped(anchor.Add(time.Second)), ""},
	})
}

func TestRestoreOracle_Events(t *testing.T) {
	t.Parallel()
	receives := func(first, second string) func(restoreScene) {
		return func(s restoreScene) {
			for _, event := range []string{first, second} {
				s.w.receiveBody(fmt.Sprintf(`{"id":"evt_%s","data":{"orderNo":%q,"sequence":%[1]s,"orderStatus":%[3]q}}`, event[:1], sceneOrder, event[2:]))
			}
		}
	}
	judgeRestores(t, func(s restoreScene) { s.w.judgeReceiver([]orderJSON{s.r}) }, map[string]plantedRestore{
		"a higher sequence":   {"toss", receives("2 CANCELED", "9 PAID"), ""},
		"a lower sequence":    {"toss", receives("2 CANCELED", "1 PAID"), `the shop has "CANCELED"`},
		"a repeated event":    {"toss", receives("1 PAID", "1 PAID"), ""},
		"an id that's reused": {"toss", receives("1 PAID", "1 EXPIRED"), "and later as"},
	})
}
