package tests

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/web/wire"
)

const (
	receiptPhone = "010-4821-7395"
	// taxOfficeTime is enough for the tax office to answer, and for the next poll.
	taxOfficeTime = fakepg.TaxOfficeDelay + 7*time.Hour
)

// receiptedTransfer creates an order that is paid by transfer, and has a receipt with the id "c1".
func (w *world) receiptedTransfer(changes ...object) *attempt {
	w.t.Helper()
	a := w.order(changes...).confirmedWith(byTransfer)
	a.issueReceipt("c1").is(http.StatusOK)
	w.Wait()
	return a
}

func (s *sale) issueReceipt(id string, changes ...object) reply {
	s.t.Helper()
	return s.call(post, s.path("/cash-receipt"), object{"receiptId": id, "type": "personal", "number": receiptPhone}.with(changes...))
}

func (s *sale) cancelReceipt(id string) reply {
	s.t.Helper()
	return s.call(post, s.path("/cash-receipt/cancel"), object{"receiptId": id})
}

// receiptsStand asserts how the order shows its cash receipt, as issuer, status and amount. It also asserts the
// uncancelled amount of each of the order's receipts at the gateway.
func (s *sale) receiptsStand(shown string, amounts ...int64) {
	s.t.Helper()
	s.Wait()
	var standing []int64
	for _, r := range s.gateway.Receipts(s.OrderNo) {
		amount, _ := r.Standing()
		standing = append(standing, amount)
	}
	require.Equal(s.t, amounts, standing, "the gateway's receipts")
	got := ""
	if r := s.read().CashReceipt; r != nil {
		got = fmt.Sprintf("%s %s %d", r.IssuedBy, r.Status, r.Amount)
	}
	require.Equal(s.t, shown, got)
}

func TestCashReceipt_IsIssuedOnceAndFollowsEveryKindOfRefund(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(t *testing.T, w *world) {
		a := w.order().confirmedWith(byTransfer)
		a.refund("r0", 1000).is(http.StatusOK)
		w.Wait()
		for _, r := range together(4, func(int) reply { return a.issueReceipt("c1") }) {
			require.Contains(t, []int{http.StatusOK, http.StatusConflict}, r.Status)
		}
		again := a.issueReceipt("c1", object{"number": "+82 10 4821 7395"}).is(http.StatusOK)
		require.True(t, again.Replayed())
		require.Equal(t, "010-****-7395", decode[wire.Receipt](again).MaskedNumber)
		a.issueReceipt("c1", object{"number": "010-4821-0000"}).is(http.StatusUnprocessableEntity, "idempotency_mismatch")
		a.issueReceipt("c2").is(http.StatusGone, "receipt_exists")
		a.receiptsStand("hanbeon PENDING 14000", 14000)
		require.Equal(t, "01048217395", w.gateway.Receipts(a.OrderNo)[0].Number)
		stored, err := json.Marshal(w.backUp())
		require.NoError(t, err)
		require.Contains(t, string(stored), "010-****-7395")
		require.NotContains(t, string(stored), "48217395", "a transfer's number is erased once the receipt is accepted")

		w.pass(taxOfficeTime)
		a.receiptsStand("hanbeon ISSUED 14000", 14000)
		a.refund("r1", 2000).is(http.StatusOK)
		a.receiptsStand("hanbeon ISSUED 12000", 12000)
		a.refund("r2", 3000, paidByHand).is(http.StatusOK)
		a.receiptsStand("hanbeon ISSUED 9000", 9000)
		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 4000))
		a.sync().is(http.StatusOK)
		a.receiptsStand("hanbeon ISSUED 5000", 5000)
		a.refund("r3", 5000).is(http.StatusOK)
		a.receiptsStand("hanbeon CANCELED 0", 0)

		w.pass(5 * 24 * time.Hour)
		require.Zero(t, w.pass(30*24*time.Hour).Due, "the polling has ended")
		a.hasOpenCases()
		a.emitted("payment.completed", "refund.completed", "cash_receipt.issued", "refund.completed", "refund.completed", "refund.completed", "refund.completed")
	})
}

func TestCashReceipt_IsOnlyForCashThatHasNoReceipt(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		byWallet := w.order().confirmedWith(func(p *fakepg.Purchase) { p.Method = fakepg.EasyPay })
		refunded := w.order().confirmedWith(byTransfer)
		w.succeedsAtGateway(w.gateway.ConsoleRefund(refunded.key, price))
		for _, s := range []*sale{w.order(), w.paid().sale, w.waiting().sale, byWallet.sale, refunded.sale} {
			s.issueReceipt("c1").is(http.StatusUnprocessableEntity, "not_cash")
			s.receiptsStand("")
		}

		late := w.order().confirmedWith(byTransfer, withWindowReceipt, func(p *fakepg.Purchase) { p.ReceiptDelaySeconds = 60 })
		w.clock.Advance(time.Minute)
		down := late.inject(fakepg.Fail, fakepg.OpLookUp)
		late.issueReceipt("c1").is(http.StatusServiceUnavailable)
		requireStruck(t, down)
		late.issueReceipt("c1").is(http.StatusGone, "receipt_exists")
		late.receiptsStand("gateway PENDING 15000", price)
		late.cancelReceipt("c1").is(http.StatusNotFound)
		late.asBuyer(post, late.path("/cash-receipt/cancel"), object{"receiptId": "c1"}).is(http.StatusUnauthorized)
	})
}

func TestCashReceipt_GivesWayToTheGatewaysOwn(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		a := w.order().confirmedWith(byTransfer, withWindowReceipt, func(p *fakepg.Purchase) { p.ReceiptDelaySeconds = 300 })
		a.issueReceipt("c1").is(http.StatusOK)
		a.receiptsStand("hanbeon PENDING 15000", price, price)
		w.pass(10 * time.Minute)
		a.receiptsStand("gateway PENDING 15000", price, 0)
		w.pass(taxOfficeTime)
		a.receiptsStand("gateway ISSUED 15000", price, 0)
		a.hasOpenCases()
	})
}

func TestCashReceipt_OfTheGatewayGetsACaseUntilSomebodyCancelsAManualRefundsPart(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.order().confirmedWith(byTransfer, withWindowReceipt)
		w.pass(taxOfficeTime)
		a.refund("r1", 2000).is(http.StatusOK)
		w.pass(taxOfficeTime)
		a.receiptsStand("gateway ISSUED 13000", 13000)
		a.hasOpenCases()

		a.refund("r2", 3000, paidByHand).is(http.StatusOK)
		a.receiptsStand("gateway ISSUED 13000", 13000)
		a.hasOpenCases("receipt_too_large")
		_, err := w.gateway.ConsoleCancelReceipt(w.gateway.Receipts(a.OrderNo)[0].Key, 3000)
		require.NoError(t, err)
		w.pass(taxOfficeTime)
		a.receiptsStand("gateway ISSUED 10000", 10000)
		a.hasOpenCases()
	})
}

func TestCashReceipt_ThatTheGatewayKeepsAfterItsRefundGetsACase(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		w.gateway.SetQuirks(fakepg.KeepsReceiptOnRefund)
		a := w.order().confirmedWith(byTransfer, withWindowReceipt)
		w.passInSteps(3*24*time.Hour, 24*time.Hour)
		a.refund("r1", 2000).is(http.StatusOK)
		w.passInSteps(4*time.Hour, 2*time.Hour)
		a.receiptsStand("gateway ISSUED 15000", price)
		a.hasOpenCases("receipt_too_large")
	})
}

func TestCashReceipt_AFindingCountsOnlyForTheAmountThatItsCaseNamed(t *testing.T) {
	t.Parallel()
	w := start(t, "nicepay")
	a := w.order().confirmedWith(byTransfer)
	done := func(number string) reply {
		return a.call(post, a.path("/cases/"+number+"/resolve"), object{"finding": "done", "operator": "support", "reason": "확인함"})
	}
	// The lost reply held the receipt's id. Without the id, only a person can cancel the receipt, and no look-up can check
	// that they did.
	lost := a.inject(fakepg.LostReply, fakepg.OpReceiptIssue)
	a.issueReceipt("c1").is(http.StatusGatewayTimeout)
	requireStruck(t, lost)
	w.pass(time.Hour)
	done("1").is(http.StatusOK)
	w.pass(taxOfficeTime)
	cancelInConsole := func(amount int64) {
		_, err := w.gateway.ConsoleCancelReceipt(w.gateway.Receipts(a.OrderNo)[0].Key, amount)
		require.NoError(t, err)
	}

	a.refund("r1", 2000).is(http.StatusOK)
	w.pass(time.Minute)
	cancelInConsole(2000)
	a.refund("r2", 3000).is(http.StatusOK) // a colleague, while the first case is still on screen
	w.pass(time.Minute)
	done("2").is(http.StatusUnprocessableEntity)
	a.hasOpenCases("receipt_too_large")

	cancelInConsole(3000)
	done("3").is(http.StatusOK)
	w.pass(time.Minute)
	a.receiptsStand("hanbeon ISSUED 10000", 10000)
	a.hasOpenCases()
}

func TestCashReceipt_WithAWrongNumberIsCancelledAndIssuedAgain(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.receiptedTransfer()
		require.EqualValues(t, "CANCELED", decode[wire.Receipt](a.cancelReceipt("c1").is(http.StatusOK)).Status)
		a.issueReceipt("c2", object{"type": "business", "number": "124-81-00997"}).is(http.StatusBadRequest)
		a.issueReceipt("c2", object{"type": "business", "number": "124-81-00998"}).is(http.StatusOK)
		require.True(t, a.cancelReceipt("c1").is(http.StatusOK).Replayed())
		require.True(t, a.issueReceipt("c1").is(http.StatusOK).Replayed())
		a.receiptsStand("hanbeon PENDING 15000", 0, price)
		require.Equal(t, fakepg.BusinessReceipt, w.gateway.Receipts(a.OrderNo)[1].Type)
	})
}

func TestCashReceipt_KeepsTheTaxFreePartRight(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.receiptedTransfer(object{"taxFreeAmount": 5000})
		a.refund("r1", 3000, object{"taxFreeAmount": 2000}).is(http.StatusOK)
		w.Wait()
		all := w.gateway.Receipts(a.OrderNo)
		amount, taxFree := all[len(all)-1].Standing()
		require.Equal(t, []int64{12000, 12000, 3000}, []int64{all.Standing(), amount, taxFree})
	})
}

func TestCashReceipt_FollowsAnUndoneDeposit(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		a := w.waiting()
		w.clock.Advance(time.Hour)
		w.succeedsAtGateway(w.gateway.Deposit(a.key))
		w.Wait()
		a.issueReceipt("c1").is(http.StatusOK)
		w.succeedsAtGateway(w.gateway.ReverseDeposit(a.key))
		w.Wait()
		a.sync().is(http.StatusOK)
		a.receiptsStand("hanbeon CANCELED 0", 0)
		w.succeedsAtGateway(w.gateway.Deposit(a.key))
		a.receiptsStand("hanbeon PENDING 15000", 0, price)
	}, withWebhooks)
}

// depositedTwice returns an order whose buyer asked for a receipt in the window, and whose first deposit was undone.
func (w *world) depositedTwice() *attempt {
	w.t.Helper()
	a := w.order().confirmedWith(byAccount, withWindowReceipt)
	for _, step := range []func(string) (fakepg.Payment, error){w.gateway.Deposit, w.gateway.ReverseDeposit, w.gateway.Deposit} {
		w.clock.Advance(time.Hour)
		w.succeedsAtGateway(step(a.key))
		a.sync().is(http.StatusOK)
	}
	return a
}

func TestCashReceipt_OfAnUndoneDepositDoesNotHideThatOfTheNext(t *testing.T) {
	t.Parallel()
	w := start(t, "nicepay")
	w.gateway.SetQuirks(fakenicepay.RewritesReceiptRow)
	a := w.depositedTwice()
	a.issueReceipt("c1").is(http.StatusGone, "receipt_exists")
	a.receiptsStand("gateway PENDING 15000", 0, price)
}

func TestCashReceipt_OfAnUndoneDepositGetsACaseIfItStandsBesideTheNext(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		require.NoError(t, w.gateway.RejectReceipt(fakepg.Rejection{Cancel: true}))
		a := w.depositedTwice()
		w.pass(taxOfficeTime)
		a.receiptsStand("gateway ISSUED 30000", price, price)
		a.hasOpenCases("receipt_too_large")
	})
}

func TestCashReceipt_ThatTheTaxOfficeRejectsCanBeReplaced(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.order(object{"amount": 100_000}).confirmedWith(byTransfer)
		w.order(object{"amount": 99_999}).confirmedWith(byTransfer)
		w.paid(object{"amount": 100_000})
		require.Equal(t, []string{a.OrderNo}, w.list("cashReceipt=missing"))
		require.Equal(t, w.Now().In(a.read().CashReceiptDueBy.Location()).AddDate(0, 0, 5).Format(time.DateOnly)+" 23:59:59", a.read().CashReceiptDueBy.Format(time.DateTime))

		require.NoError(t, w.gateway.RejectReceipt(fakepg.Rejection{OrderID: a.OrderNo}))
		a.issueReceipt("c1").is(http.StatusOK)
		require.Empty(t, w.list("cashReceipt=missing"))
		w.pass(taxOfficeTime)
		a.receiptsStand("hanbeon FAILED 0", 0)
		a.hasOpenCases("receipt_failed")
		a.emitted("payment.completed", "cash_receipt.failed")
		require.Equal(t, []string{a.OrderNo}, w.list("cashReceipt=missing"))

		a.issueReceipt("c2", object{"type": "unidentified", "number": ""}).is(http.StatusOK)
		a.receiptsStand("hanbeon PENDING 100000", 0, 100_000)
		a.hasOpenCases()
	})
}

func TestCashReceipt_AfterALostCall(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		for _, kind := range []fakepg.FaultKind{fakepg.LostRequest, fakepg.LostReply, fakepg.Crash} {
			a := w.order().confirmedWith(byTransfer)
			issue := a.inject(kind, fakepg.OpReceiptIssue)
			require.GreaterOrEqual(t, a.issueReceipt("c1").Status, http.StatusInternalServerError)
			w.pass(stuckAfter)
			requireStruck(t, issue)
			a.receiptsStand("hanbeon PENDING 15000", price)

			if kind != fakepg.LostRequest && !w.gateway.Traits().ListsReceipts {
				a.issueReceipt("c1").is(http.StatusGone, "needs_review")
				a.issueReceipt("c2").is(http.StatusGone, "receipt_exists")
				a.resolve("done").is(http.StatusOK)
				a.receiptsStand("hanbeon ISSUED 15000", price)
				a.hasOpenCases()
				continue
			}
			a.issueReceipt("c1").is(http.StatusOK)
			cancel := a.inject(kind, fakepg.OpReceiptCancel)
			a.refund("r1", 4000).is(http.StatusOK)
			w.passInSteps(3*stuckAfter, stuckAfter)
			requireStruck(t, cancel)
			a.receiptsStand("hanbeon PENDING 11000", 11000)
			a.hasOpenCases()
		}
	})
}

func TestCashReceipt_IsNotIssuedTwiceAfterARestore(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.order().confirmedWith(byTransfer)
		saved := w.backUp()
		a.issueReceipt("c1").is(http.StatusOK)
		w.clock.Advance(48 * time.Hour)
		w.restoreFrom(saved)
		a = a.in(w)
		a.issueReceipt("c2").is(http.StatusServiceUnavailable)
		w.finishRestore()
		a.issueReceipt("c2")
		w.passInSteps(4*watchFor, watchFor)
		require.EqualValues(t, price, w.gateway.Receipts(a.OrderNo).Standing())
		require.Equal(t, 1, a.calls(fakepg.OpReceiptIssue))
	})
}

func TestCashReceipt_OneReadingOfADaysListServesManyPolls(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	const receipts = 100
	var last *attempt
	for range receipts {
		last = w.receiptedTransfer()
	}
	w.pass(taxOfficeTime)
	last.receiptsStand("hanbeon ISSUED 15000", price)
	lists := 0
	for _, call := range w.gateway.Calls("") {
		if call.Op == fakepg.OpReceiptList {
			lists++
		}
	}
	require.Less(t, lists, 2*receipts*3/4, "each receipt needs the lists of two days")
}

func TestCashReceipt_AWidgetKeyNeedsASecondKey(t *testing.T) {
	t.Parallel()
	first := start(t, "toss")
	w := first.redeployed(widgetKeys.forPayments)
	a := w.order().confirmedWith(byTransfer, inEscrow)
	require.Contains(t, a.issueReceipt("c1").is(http.StatusUnprocessableEntity, "receipt_refused").Problem().Detail, "TOSS_API_SECRET_KEY")
	a.registerDelivery("CJ", "123456789").is(http.StatusUnprocessableEntity, "register_at_gateway")

	a = a.in(first.redeployed(widgetKeys.forPayments, env("TOSS_API_SECRET_KEY", faketoss.SecretKey)))
	a.issueReceipt("c1").is(http.StatusOK)
	a.registerDelivery("CJ", "123456789").is(http.StatusOK)
	a.receiptsStand("hanbeon PENDING 15000", price)
}
