package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
)

func TestRestore_AdoptsTheReceiptsOfTheLostInterval(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	reduced, issued := w.receiptedTransfer(), w.order().confirmedWith(byTransfer)
	saved := w.backUp()
	w.clock.Advance(24 * time.Hour)
	reduced.refund("r1", 2000).is(http.StatusOK)
	issued.issueReceipt("c1").is(http.StatusOK)
	lost := w.receiptedTransfer()
	w.clock.Advance(time.Hour)
	w.restoreFrom(saved)
	w.checkRestore()

	w.tickInSteps(watchFor, watchFor/2)
	fault := w.injectFaultAlways(fakepg.Fail, fakepg.OpReceiptList)
	w.checkRestore()
	requireStruck(t, fault)
	require.Contains(t, w.tryToFinishRestore().is(http.StatusGone, "needs_review").Problem().Detail, "cash receipts")
	w.gateway.Heal()
	w.finishRestore()
	w.pass(taxOfficeTime)

	reduced.receiptsStand("hanbeon ISSUED 13000", 13000)
	reduced.refund("r2", 3000).is(http.StatusOK)
	reduced.receiptsStand("hanbeon ISSUED 10000", 10000)
	issued.issueReceipt("c2").is(http.StatusGone, "receipt_exists")
	issued.refund("r1", 1000).is(http.StatusOK)
	issued.receiptsStand("hanbeon ISSUED 14000", 14000)
	require.Equal(t, "010-****-7395", lost.read().CashReceipt.MaskedNumber)
	lost.cancelReceipt("restored:1").is(http.StatusOK)
	lost.receiptsStand("hanbeon CANCELED 0", 0)
}

func TestRestore_IsNotBlockedByAContractWithNoReceipts(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.paid()
	w.restoreFrom(w.backUp())
	w.checkRestore()
	fault := w.addFault(fakepg.Fault{Kind: fakepg.Fail, Op: fakepg.OpReceiptList, Times: fakepg.Always, Code: "FORBIDDEN_REQUEST", Status: http.StatusForbidden})
	w.finishRestore()
	requireStruck(t, fault)
}

func TestRestore_AsksAPersonBeforeAReceiptThatNoListCanRuleOut(t *testing.T) {
	t.Parallel()
	w := start(t, "nicepay")
	receipted, bare := w.order().confirmedWith(byTransfer), w.order().confirmedWith(byTransfer)
	saved := w.backUp()
	// The lost receipt is _c2, so the gateway would not know a new _c1 as a repeat.
	fault := w.injectFault(fakepg.Decline, fakepg.OpReceiptIssue)
	receipted.issueReceipt("c1").is(http.StatusUnprocessableEntity, "receipt_refused")
	requireStruck(t, fault)
	receipted.issueReceipt("c2").is(http.StatusOK)
	w.restoreFrom(saved)
	w.checkRestore()
	w.finishRestore()

	for _, step := range []struct {
		a       *attempt
		finding string
	}{{receipted, "done"}, {bare, "not_done"}} {
		sent := step.a.calls(fakepg.OpReceiptIssue)
		step.a.issueReceipt("c2").is(http.StatusGone, "needs_review")
		w.pass(watchFor)
		require.Equal(t, sent, step.a.calls(fakepg.OpReceiptIssue))
		step.a.resolve(step.finding).is(http.StatusOK)
		w.pass(time.Minute)
		step.a.issueReceipt("c2").is(http.StatusOK)
		require.EqualValues(t, price, w.gateway.Receipts(step.a.OrderNo).Standing())
	}
}
