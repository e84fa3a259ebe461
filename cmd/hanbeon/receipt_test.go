package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/web/wire"
)

// sellsByTransfer returns the number and the payment key of an order of 120,000 won.
func (o operator) sellsByTransfer(gateway, reference string, escrow bool) (orderNo, key string) {
	o.t.Helper()
	var order wire.Order
	var prepared wire.Prepared
	o.post("/orders", wire.CreateOrder{Reference: reference, Amount: 120_000, Name: "감귤"}, &order)
	o.post("/payments/prepare", map[string]string{"orderNo": order.OrderNo, "gateway": gateway}, &prepared)
	g := o.Gateways[gateway]
	p := g.Authenticate(fakepg.Purchase{OrderID: prepared.PGOrderID, Amount: 120_000, Method: fakepg.Transfer, Escrow: escrow})
	o.post("/payments/confirm", g.Callback(p), new(wire.Confirmed))
	o.clock.Advance(time.Second)
	return order.OrderNo, p.Key
}

func TestReceipt_AsksFirstAndIsSafeToRepeat(t *testing.T) {
	t.Parallel()
	o := newOperator(t, nil)
	orderNo, _ := o.sellsByTransfer("toss", "r", false)
	has := func(receipts int, standing int64) {
		t.Helper()
		require.Len(t, o.toss.Receipts(orderNo), receipts)
		require.Equal(t, standing, o.toss.Receipts(orderNo).Standing())
	}
	require.Contains(t, o.types(0, "show", orderNo), "a listed trade must issue by")
	require.Contains(t, o.types(exitUsage, "receipt", "issue", orderNo, "--type=business", "--number=220-81-62518"), "check digit")
	issue := []string{"receipt", "issue", orderNo, "--type=personal", "--number=010 2345 6789"}
	require.Contains(t, o.answering("n\n", exitFailed, issue...), "of 120,000 won for 010-****-6789?")
	has(0, 0)
	require.NotContains(t, o.answering("y\n", 0, issue...), "2345")
	require.Contains(t, o.types(0, issue...), "nothing new was issued")
	require.Contains(t, o.types(exitFailed, "receipt", "issue", orderNo, "--type=unidentified", "--yes"), "already has a cash receipt")
	require.Contains(t, o.types(0, "show", orderNo), "PENDING 120,000 won; personal 010-****-6789; by hanbeon as cli-personal-6789")
	require.Contains(t, o.answering("n\n", exitFailed, "refund", orderNo, "--all", "--reason=파손"), "follows the refund")
	has(1, 120_000)

	require.Contains(t, o.answering("n\n", exitFailed, "receipt", "cancel", orderNo), "penalised")
	o.types(exitUsage, "receipt", "cancel", orderNo, "--yes")
	has(1, 120_000)
	cancel := []string{"receipt", "cancel", orderNo, "--id=cli-personal-6789", "--yes"}
	o.types(0, cancel...)
	require.Contains(t, o.types(exitFailed, issue...), "--id cli-personal-6789-2")
	has(1, 0)

	o.toss.Inject(fakepg.Fault{Kind: fakepg.Decline, Op: fakepg.OpReceiptIssue})
	require.Contains(t, o.types(exitFailed, "receipt", "issue", orderNo, "--type=unidentified", "--yes"), "to try again, add an --id")
	o.types(0, "receipt", "issue", orderNo, "--type=unidentified", "--id=again", "--yes")
	require.Contains(t, o.types(0, cancel...), "nothing more was cancelled")
	has(2, 120_000)
}

func TestReceipt_AnUnknownOutcomeAndItsCase(t *testing.T) {
	t.Parallel()
	o := newOperator(t, nil)
	orderNo, _ := o.sellsByTransfer("nicepay", "r", false)
	nicepay, issue := o.Gateways["nicepay"], []string{"receipt", "issue", orderNo, "--type=unidentified", "--yes", "--wait=0s"}
	nicepay.Inject(fakepg.Fault{Kind: fakepg.LostReply, Op: fakepg.OpReceiptIssue})
	o.types(exitNoOutcome, issue...)
	o.clock.Advance(time.Minute)
	require.Contains(t, o.types(exitFailed, issue...), "needs_review")
	require.Regexp(t, `(?s)_c1.*done: Records.*not_done: Lets`, o.types(exitUsage, "resolve", orderNo, "1"))
	o.types(0, "resolve", orderNo, "1", "--finding=done", "--operator=kim", "--reason=관리자 화면에 있음", "--yes")
	o.Wait()
	require.Contains(t, o.types(0, issue...), "ISSUED 120,000 won")
	require.Len(t, nicepay.Receipts(orderNo), 1)
}

func TestReceiptMissing_ListsTheMostUrgentFirst(t *testing.T) {
	t.Parallel()
	o := newOperator(t, nil)
	require.Contains(t, o.types(0, "receipt", "missing"), "No cash sale")
	for _, reference := range []string{"oldest", "older", "soon", "fresh"} {
		o.clock.Advance(3 * 24 * time.Hour)
		o.sellsByTransfer("toss", reference, false)
	}
	require.Regexp(t, `in time +120,000 +soon.*\n.*in time .*fresh.*\n.*overdue .*older.*\n.*overdue .*oldest`, o.types(0, "receipt", "missing"))
}

func TestDelivery_AsksFirstAndARerunUndoesNoCorrection(t *testing.T) {
	t.Parallel()
	o := newOperator(t, nil)
	orderNo, key := o.sellsByTransfer("toss", "r", true)
	parcels := func() (numbers []string) {
		p, _ := o.toss.Payment(key)
		for _, d := range p.Held.Deliveries {
			numbers = append(numbers, d.TrackingNumber)
		}
		return numbers
	}
	require.Contains(t, o.types(exitUsage, "delivery", orderNo, "--courier=CJ", "--tracking=6.8912E+11"), "--tracking is in a spreadsheet's")
	first := []string{"delivery", orderNo, "--courier=대한통운", "--tracking=6891-2345-6789"}
	require.Contains(t, o.answering("n\n", exitFailed, first...), "Register CJ대한통운 689123456789?")
	require.Empty(t, parcels())
	o.answering("y\n", 0, first...)
	require.Contains(t, o.types(0, first...), "already registered")
	o.types(0, "delivery", orderNo, "--courier=한진", "--tracking=555566667777", "--yes", "--correct")
	require.Contains(t, o.types(exitFailed, append(first, "--yes")...), "add --correct")
	require.Equal(t, []string{"555566667777"}, parcels())
	require.Contains(t, o.types(0, "show", orderNo), "IN_PROGRESS; delivery 한진택배 555566667777")
	require.Contains(t, o.answering("n\n", exitFailed, "refund", orderNo, "--amount=5000", "--reason=파손"), "only be refunded in full")
	require.Contains(t, o.answering("n\n", exitFailed, "refund", orderNo, "--amount=5000", "--reason=파손", "--manual"), "pay the buyer twice")
	require.Contains(t, o.types(0, "refund", orderNo, "--amount=5000", "--reason=파손", "--manual", "--operator=kim", "--yes"), "pay the buyer twice")

	untracked, _ := o.sellsByTransfer("nicepay", "n", true)
	require.Contains(t, o.types(exitFailed, "delivery", untracked, "--courier=CJ", "--tracking=689123456789", "--yes"), "in the gateway's console")
}
