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
	"hanbeon/shared/base/actor"
	"hanbeon/shared/web/wire"
)

const (
	receiptPhone = "010-4821-7395"
	// taxOfficeTime is enough for the tax office to answer, and for the next poll.
	taxOfficeTime = fakepg.TaxOfficeDelay + 7*time.Hour
)

// confirmedWith pays the order as the buyer chooses in the window, and waits for the background work.
func (s *sale) confirmedWith(choices ...func(*fakepg.Purchase)) *attempt {
	s.t.Helper()
	c := s.authenticate(choices...)
	c.confirm().is(http.StatusOK)
	s.Wait()
	return c
}

// receiptedTransfer creates an order that is paid by transfer, and has a receipt with the id "c1".
func (w *world) receiptedTransfer(changes ...object) *attempt {
	w.t.Helper()
	c := w.order(changes...).confirmedWith(byTransfer)
	c.issueReceipt("c1").is(http.StatusOK)
	w.Wait()
	return c
}

func (s *sale) issueReceipt(id string, changes ...object) reply {
	s.t.Helper()
	return s.call(post, s.path("/cash-receipt"), object{"receiptId": id, "type": "personal", "number": receiptPhone}.with(changes...))
}

func (s *sale) cancelReceipt(id string) reply {
	s.t.Helper()
	return s.call(post, s.path("/cash-receipt/cancel"), object{"receiptId": id})
}

// receiptsStand asserts what each of the order's receipts stands for in the gateway's ledger, and how the order shows them.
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
		c := w.order().confirmedWith(byTransfer)
		c.refund("r0", 1000).is(http.StatusOK)
		w.Wait()
		for _, r := range together(4, func(int) reply { return c.issueReceipt("c1") }) {
			require.Contains(t, []int{http.StatusOK, http.StatusConflict}, r.Status)
		}
		again := c.issueReceipt("c1", object{"number": "+82 10 4821 7395"}).is(http.StatusOK)
		require.True(t, again.Replayed())
		require.Equal(t, "010-****-7395", decode[wire.Receipt](again).MaskedNumber)
		c.issueReceipt("c1", object{"number": "010-4821-0000"}).is(http.StatusUnprocessableEntity, "idempotency_mismatch")
		c.issueReceipt("c2").is(http.StatusGone, "receipt_exists")
		c.receiptsStand("hanbeon PENDING 14000", 14000)
		require.Equal(t, "01048217395", w.gateway.Receipts(c.OrderNo)[0].Number)
		stored, err := json.Marshal(w.backUp())
		require.NoError(t, err)
		require.Contains(t, string(stored), "010-****-7395")
		require.NotContains(t, string(stored), "48217395", "a transfer's number is erased once the receipt is accepted")

		w.pass(taxOfficeTime)
		c.receiptsStand("hanbeon ISSUED 14000", 14000)
		c.refund("r1", 2000).is(http.StatusOK)
		c.receiptsStand("hanbeon ISSUED 12000", 12000)
		c.refund("r2", 3000, paidByHand).is(http.StatusOK)
		c.receiptsStand("hanbeon ISSUED 9000", 9000)
		w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 4000))
		c.sync().is(http.StatusOK)
		c.receiptsStand("hanbeon ISSUED 5000", 5000)
		c.refund("r3", 5000).is(http.StatusOK)
		c.receiptsStand("hanbeon CANCELED 0", 0)

		w.pass(5 * 24 * time.Hour)
		require.Zero(t, w.pass(30*24*time.Hour).Due, "the polling has ended")
		c.hasOpenCases()
		c.emitted("payment.completed", "refund.completed", "cash_receipt.issued", "refund.completed", "refund.completed", "refund.completed", "refund.completed")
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
		c := w.order().confirmedWith(byTransfer, withWindowReceipt, func(p *fakepg.Purchase) { p.ReceiptDelaySeconds = 300 })
		c.issueReceipt("c1").is(http.StatusOK)
		c.receiptsStand("hanbeon PENDING 15000", price, price)
		w.pass(10 * time.Minute)
		c.receiptsStand("gateway PENDING 15000", price, 0)
		w.pass(taxOfficeTime)
		c.receiptsStand("gateway ISSUED 15000", price, 0)
		c.hasOpenCases()
	})
}

func TestCashReceipt_OfTheGatewayGetsACaseUntilSomebodyCancelsAManualRefundsPart(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.order().confirmedWith(byTransfer, withWindowReceipt)
		w.pass(taxOfficeTime)
		c.refund("r1", 2000).is(http.StatusOK)
		w.pass(taxOfficeTime)
		c.receiptsStand("gateway ISSUED 13000", 13000)
		c.hasOpenCases()

		c.refund("r2", 3000, paidByHand).is(http.StatusOK)
		c.receiptsStand("gateway ISSUED 13000", 13000)
		c.hasOpenCases("receipt_too_large")
		_, err := w.gateway.ConsoleCancelReceipt(w.gateway.Receipts(c.OrderNo)[0].Key, 3000)
		require.NoError(t, err)
		w.pass(taxOfficeTime)
		c.receiptsStand("gateway ISSUED 10000", 10000)
		c.hasOpenCases()
	})
}

func TestCashReceipt_ThatTheGatewayKeepsAfterItsRefundGetsACase(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		w.gateway.SetQuirks(fakepg.KeepsReceiptOnRefund)
		c := w.order().confirmedWith(byTransfer, withWindowReceipt)
		w.passInSteps(3*24*time.Hour, 24*time.Hour)
		c.refund("r1", 2000).is(http.StatusOK)
		w.passInSteps(4*time.Hour, 2*time.Hour)
		c.receiptsStand("gateway ISSUED 15000", price)
		c.hasOpenCases("receipt_too_large")
	})
}

func TestCashReceipt_AFindingCountsOnlyForTheAmountThatItsCaseNamed(t *testing.T) {
	t.Parallel()
	w := start(t, "nicepay")
	c := w.order().confirmedWith(byTransfer)
	done := func(number string) reply {
		return c.call(post, c.path("/cases/"+number+"/resolve"), object{"finding": "done", "operator": "support", "reason": "확인함"})
	}
	// With the reply goes the receipt's id, so only a person can cancel the receipt, and no look-up can check them.
	lost := c.inject(fakepg.LostReply, fakepg.OpReceiptIssue)
	c.issueReceipt("c1").is(http.StatusGatewayTimeout)
	requireStruck(t, lost)
	w.pass(time.Hour)
	done("1").is(http.StatusOK)
	w.pass(taxOfficeTime)
	cancelInConsole := func(amount int64) {
		_, err := w.gateway.ConsoleCancelReceipt(w.gateway.Receipts(c.OrderNo)[0].Key, amount)
		require.NoError(t, err)
	}

	c.refund("r1", 2000).is(http.StatusOK)
	w.pass(time.Minute)
	cancelInConsole(2000)
	c.refund("r2", 3000).is(http.StatusOK) // a colleague, while the first case is still on screen
	w.pass(time.Minute)
	done("2").is(http.StatusUnprocessableEntity)
	c.hasOpenCases("receipt_too_large")

	cancelInConsole(3000)
	done("3").is(http.StatusOK)
	w.pass(time.Minute)
	c.receiptsStand("hanbeon ISSUED 10000", 10000)
	c.hasOpenCases()
}

func TestCashReceipt_WithAWrongNumberIsCancelledAndIssuedAgain(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.receiptedTransfer()
		require.EqualValues(t, "CANCELED", decode[wire.Receipt](c.cancelReceipt("c1").is(http.StatusOK)).Status)
		c.issueReceipt("c2", object{"type": "business", "number": "124-81-00997"}).is(http.StatusBadRequest)
		c.issueReceipt("c2", object{"type": "business", "number": "124-81-00998"}).is(http.StatusOK)
		require.True(t, c.cancelReceipt("c1").is(http.StatusOK).Replayed())
		require.True(t, c.issueReceipt("c1").is(http.StatusOK).Replayed())
		c.receiptsStand("hanbeon PENDING 15000", 0, price)
		require.Equal(t, fakepg.BusinessReceipt, w.gateway.Receipts(c.OrderNo)[1].Type)
	})
}

func TestCashReceipt_KeepsTheTaxFreePartRight(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.receiptedTransfer(object{"taxFreeAmount": 5000})
		c.refund("r1", 3000, object{"taxFreeAmount": 2000}).is(http.StatusOK)
		w.Wait()
		all := w.gateway.Receipts(c.OrderNo)
		amount, taxFree := all[len(all)-1].Standing()
		require.Equal(t, []int64{12000, 12000, 3000}, []int64{all.Standing(), amount, taxFree})
	})
}

func TestCashReceipt_FollowsAnUndoneDeposit(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		c := w.waiting()
		w.clock.Advance(time.Hour)
		w.succeedsAtGateway(w.gateway.Deposit(c.key))
		w.Wait()
		c.issueReceipt("c1").is(http.StatusOK)
		w.succeedsAtGateway(w.gateway.ReverseDeposit(c.key))
		w.Wait()
		c.sync().is(http.StatusOK)
		c.receiptsStand("hanbeon CANCELED 0", 0)
		w.succeedsAtGateway(w.gateway.Deposit(c.key))
		c.receiptsStand("hanbeon PENDING 15000", 0, price)
	}, withWebhooks)
}

// depositedTwice returns an order whose buyer asked for a receipt in the window, and whose first deposit was undone.
func (w *world) depositedTwice() *attempt {
	w.t.Helper()
	c := w.order().confirmedWith(byAccount, withWindowReceipt)
	for _, step := range []func(string) (fakepg.Payment, error){w.gateway.Deposit, w.gateway.ReverseDeposit, w.gateway.Deposit} {
		w.clock.Advance(time.Hour)
		w.succeedsAtGateway(step(c.key))
		c.sync().is(http.StatusOK)
	}
	return c
}

func TestCashReceipt_OfAnUndoneDepositDoesNotHideThatOfTheNext(t *testing.T) {
	t.Parallel()
	w := start(t, "nicepay")
	w.gateway.SetQuirks(fakenicepay.RewritesReceiptRow)
	c := w.depositedTwice()
	c.issueReceipt("c1").is(http.StatusGone, "receipt_exists")
	c.receiptsStand("gateway PENDING 15000", 0, price)
}

func TestCashReceipt_OfAnUndoneDepositGetsACaseIfItStandsBesideTheNext(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		require.NoError(t, w.gateway.RejectReceipt(fakepg.Rejection{Cancel: true}))
		c := w.depositedTwice()
		w.pass(taxOfficeTime)
		c.receiptsStand("gateway ISSUED 30000", price, price)
		c.hasOpenCases("receipt_too_large")
	})
}

func TestCashReceipt_ThatTheTaxOfficeRejectsCanBeReplaced(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.order(object{"amount": 100_000}).confirmedWith(byTransfer)
		w.order(object{"amount": 99_999}).confirmedWith(byTransfer)
		w.paid(object{"amount": 100_000})
		require.Equal(t, []string{c.OrderNo}, w.list("cashReceipt=missing"))
		require.Equal(t, w.Now().In(c.read().CashReceiptDueBy.Location()).AddDate(0, 0, 5).Format(time.DateOnly)+" 23:59:59", c.read().CashReceiptDueBy.Format(time.DateTime))

		require.NoError(t, w.gateway.RejectReceipt(fakepg.Rejection{OrderID: c.OrderNo}))
		c.issueReceipt("c1").is(http.StatusOK)
		require.Empty(t, w.list("cashReceipt=missing"))
		w.pass(taxOfficeTime)
		c.receiptsStand("hanbeon FAILED 0", 0)
		c.hasOpenCases("receipt_failed")
		c.emitted("payment.completed", "cash_receipt.failed")
		require.Equal(t, []string{c.OrderNo}, w.list("cashReceipt=missing"))

		c.issueReceipt("c2", object{"type": "unidentified", "number": ""}).is(http.StatusOK)
		c.receiptsStand("hanbeon PENDING 100000", 0, 100_000)
		c.hasOpenCases()
	})
}

func TestCashReceipt_AfterALostCall(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		for _, kind := range []fakepg.FaultKind{fakepg.LostRequest, fakepg.LostReply, fakepg.Crash} {
			c := w.order().confirmedWith(byTransfer)
			issue := c.inject(kind, fakepg.OpReceiptIssue)
			require.GreaterOrEqual(t, c.issueReceipt("c1").Status, http.StatusInternalServerError)
			w.pass(stuckAfter)
			requireStruck(t, issue)
			c.receiptsStand("hanbeon PENDING 15000", price)

			if kind != fakepg.LostRequest && !w.gateway.Traits().ListsReceipts {
				c.issueReceipt("c1").is(http.StatusGone, "needs_review")
				c.issueReceipt("c2").is(http.StatusGone, "receipt_exists")
				c.resolve("done").is(http.StatusOK)
				c.receiptsStand("hanbeon ISSUED 15000", price)
				c.hasOpenCases()
				continue
			}
			c.issueReceipt("c1").is(http.StatusOK)
			cancel := c.inject(kind, fakepg.OpReceiptCancel)
			c.refund("r1", 4000).is(http.StatusOK)
			w.passInSteps(3*stuckAfter, stuckAfter)
			requireStruck(t, cancel)
			c.receiptsStand("hanbeon PENDING 11000", 11000)
			c.hasOpenCases()
		}
	})
}

func TestCashReceipt_IsNotIssuedTwiceAfterARestore(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.order().confirmedWith(byTransfer)
		saved := w.backUp()
		c.issueReceipt("c1").is(http.StatusOK)
		w.clock.Advance(48 * time.Hour)
		w.restoreFrom(saved)
		c = c.in(w)
		c.issueReceipt("c2").is(http.StatusServiceUnavailable)
		w.finishRestore()
		c.issueReceipt("c2")
		w.passInSteps(4*watchFor, watchFor)
		require.EqualValues(t, price, w.gateway.Receipts(c.OrderNo).Standing())
		require.Equal(t, 1, c.calls(fakepg.OpReceiptIssue))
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
	c := w.order().confirmedWith(byTransfer, inEscrow)
	require.Contains(t, c.issueReceipt("c1").is(http.StatusUnprocessableEntity, "receipt_refused").Problem().Detail, "TOSS_API_SECRET_KEY")
	c.registerDelivery("CJ", "123456789").is(http.StatusUnprocessableEntity, "register_at_gateway")

	c = c.in(first.redeployed(widgetKeys.forPayments, env("TOSS_API_SECRET_KEY", faketoss.SecretKey)))
	c.issueReceipt("c1").is(http.StatusOK)
	c.registerDelivery("CJ", "123456789").is(http.StatusOK)
	c.receiptsStand("hanbeon PENDING 15000", price)
}

// rollBackReceiptsAndEscrow is a scenario of TestRollback. The released code would refund without cancelling our receipt.
func rollBackReceiptsAndEscrow(_ *testing.T, w *world, rollBack func() *releasedStack) {
	ours, escrow := w.receiptedTransfer(), w.order().confirmedWith(byTransfer, inEscrow)
	theirs := w.order().confirmedWith(byTransfer, withWindowReceipt)

	old := rollBack()
	ours.in(old.world).refund("r1", 1000).is(http.StatusServiceUnavailable)
	escrow.in(old.world).refund("r1", price).is(http.StatusServiceUnavailable)
	theirs.in(old.world).refund("r1", 1000).is(http.StatusOK)

	old.rollForward()
	ours.refund("r1", 1000).is(http.StatusOK)
	ours.receiptsStand("hanbeon PENDING 14000", 14000)
	theirs.issueReceipt("c1").is(http.StatusGone, "receipt_exists")
	theirs.sync().is(http.StatusOK)
	theirs.receiptsStand("gateway PENDING 14000", 14000)
}

// aBadDayOfReceipts has the API issue a receipt, dispatch reduce it, and the console and reconcile poll it.
func (w *world) aBadDayOfReceipts(all *trace) {
	w.t.Helper()
	c := w.receiptedTransfer()
	c.issueReceipt("c1").is(http.StatusOK)
	c.refund("r1", 1000).is(http.StatusOK)
	w.Wait()
	w.gateway.AnswerReceipts(c.OrderNo)
	w.staff(actor.Support).post(c.path("/sync")).followed()
	// With a stream, dispatch could make the poll before reconcile does, and reconcile's grant would go unused.
	polling := w.redeployed(withoutStream)
	polling.pass(7 * time.Hour)
	all.add(polling)
	c.receiptsStand("hanbeon ISSUED 14000", 14000)
}
