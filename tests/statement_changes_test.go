package tests

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/money"
	"hanbeon/shared/engine"
	"hanbeon/shared/finance/statement"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit"
)

// chargeWithNoAnswer charges a saved card. The gateway takes the money, and then answers nothing until it is healed.
func (w *world) chargeWithNoAnswer(amount int) *sale {
	w.t.Helper()
	card := w.registered()
	s := w.order(object{"customerId": card.CustomerID, "amount": amount})
	s.inject(fakepg.LostReply, fakepg.OpCharge)
	s.injectAlways(fakepg.LostRequest, fakepg.OpLookUp)
	s.charge("first", card).is(http.StatusGatewayTimeout)
	s.ends("PROCESSING", int64(amount))
	return s
}

func TestStatement_IsNotFinalWithoutAnOrderThatCannotBeRead(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.paid()
	damaged := w.paid()
	w.gateway.EditSettlements(func(rows []fakepg.Settlement) []fakepg.Settlement { return rows[:min(1, len(rows))] })
	damaged.damage()
	w.jumpTo("04-02 12:00")
	report := w.statement("2090-03")
	require.False(t, report.Final)
	require.Equal(t, 1, report.Differences)
	require.Contains(t, sheetOf(t, report, "불일치"), damaged.OrderNo)
}

func TestStatement_IsNotFinalWhileAChargeHasNoKnownOutcome(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.paid(object{"amount": 10_000})
	w.jumpTo("03-31 23:59")
	unknown := w.chargeWithNoAnswer(50_000)
	// The charge's row is not listed yet, so only the unknown outcome holds the month up.
	w.gateway.EditSettlements(func(rows []fakepg.Settlement) []fakepg.Settlement {
		return slices.DeleteFunc(rows, func(row fakepg.Settlement) bool { return row.Amount == 50_000 })
	})
	early := w.marchOn("04-01")
	require.Equal(t, money.Won(10_000), early.Totals.Charged)
	require.False(t, early.Final)
	require.Equal(t, []string{unknown.OrderNo}, early.UnknownOutcomes)
	require.Zero(t, early.UnmatchedRows)
	require.Contains(t, sheetOf(t, early, "요약"), "결과를 아직 모르는 주문이 1건")
	require.True(t, w.statement("2090-02").Final, "the charge began after February")

	w.gateway.Heal()
	w.gateway.EditSettlements(nil)
	unknown.sync().is(http.StatusOK)
	march := w.marchOn("04-02")
	require.Equal(t, totals(60_000, 0, 1980, 58_020), march.Totals)
	require.True(t, march.Final)
}

func TestStatement_IsNotFinalWhileARowHasNoEntry(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.paid()
	w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 4000))
	early := w.marchOn("04-01")
	require.False(t, early.Final)
	require.Equal(t, 1, early.UnmatchedRows)
	a.sync().is(http.StatusOK)
	require.True(t, w.marchOn("04-02").Final)
}

func TestStatement_LearnsAPaymentKeyThatCameWithNoEvent(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.paid(object{"amount": 10_000})
	s := w.chargeWithNoAnswer(50_000)
	w.gateway.Heal()
	w.clock.Advance(time.Minute)
	s.sync().is(http.StatusOK)
	w.Wait()
	// setKey writes the order as any use case would, with no event and no new entry.
	setKey := func(key string) {
		table := testkit.TablesOver(w.store).Orders
		before, err := table.Get(t.Context(), s.OrderNo)
		require.NoError(t, err)
		after := before.Clone()
		after.Version, after.Attempts[0].PaymentKey = after.Version+1, key
		require.NoError(t, table.Commit(t.Context(), engine.Write[*payment.Order]{Record: after, Before: &before, Now: w.Now()}))
	}
	key := s.read().Attempts[0].PaymentKey
	setKey("")
	w.jumpTo("04-01 01:00")
	early := w.statement("2090-03")
	require.Equal(t, money.Won(330), *early.Totals.Fees)
	require.False(t, early.Final)

	w.clock.Advance(time.Hour)
	setKey(key)
	march := w.marchOn("04-02")
	require.Equal(t, money.Won(1980), *march.Totals.Fees)
	require.True(t, march.Final)
	w.equalsItsRemake(march)
}

func TestStatement_HasAChargeThatShowsUpAfterItWasResolvedByHand(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.paid(object{"amount": 10_000})
	s := w.chargeWithNoAnswer(50_000)
	w.passInSteps(3*watchFor, watchFor/2)
	s.hasOpenCases("overdue")
	s.resolve("noted").is(http.StatusOK)
	w.jumpTo("04-01 01:00")
	early := w.statement("2090-03")
	require.Equal(t, money.Won(330), *early.Totals.Fees)
	require.False(t, early.Final, "the charge's row has no entry")

	w.gateway.Heal()
	s.sync()
	march := w.marchOn("04-02")
	require.Equal(t, money.Won(1980), *march.Totals.Fees)
	require.Equal(t, money.Won(50_000), march.Totals.NoSale)
	require.True(t, march.Final)
	w.equalsItsRemake(march)
}

func TestStatement_TheRefundOfAnUndoneDepositIsALoss(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.order(object{"amount": 110_000}).confirmedWith(byAccount)
		w.clock.Advance(time.Minute)
		w.succeedsAtGateway(w.gateway.Deposit(a.key))
		a.sync().is(http.StatusOK)
		w.clock.Advance(10 * time.Minute)
		a.refund("r1", 110_000, paidByHand).is(http.StatusOK)
		w.succeedsAtGateway(w.gateway.ReverseDeposit(a.key))
		a.sync().is(http.StatusOK)

		report := w.statement("2090-03")
		require.Equal(t, totals(0, 0, 0, 0), report.Totals)
		require.Zero(t, report.VAT)
		require.Zero(t, report.Receivable)
		require.Equal(t, money.Won(110_000), report.Loss)
		require.Contains(t, sheetOf(t, report, "요약"), "은행이 취소한 입금의 환불|110,000\n")
		require.Equal(t, []string{"0원", "0원", "0원"}, w.staff(actor.Viewer).todayOnHome())

		// If the buyer deposits again, the refund counts again.
		w.clock.Advance(time.Minute)
		w.succeedsAtGateway(w.gateway.Deposit(a.key))
		a.sync().is(http.StatusOK)
		report = w.remade("2090-03")
		require.Zero(t, report.Loss)
		require.Zero(t, report.VAT)
		require.Equal(t, money.Won(110_000), report.Totals.Refunded)
		require.Equal(t, []string{"110,000원", "110,000원", "0원"}, w.staff(actor.Viewer).todayOnHome())
	})
}

func TestStatement_MoneyInEscrowIsNotALateSettlement(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.paid() // its row shows that the list works, and that the contract is not monthly
	held, canceled := w.order().confirmedWith(byTransfer, inEscrow), w.order().confirmedWith(byTransfer, inEscrow)
	canceled.refund("r1", price).is(http.StatusOK)
	w.runDailyJobOn("03-20")
	waiting := w.marchOn("04-25")
	require.Zero(t, waiting.Differences)
	require.Equal(t, 1, waiting.EntriesWithoutRow)
	require.Contains(t, sheetOf(t, waiting, "거래 내역"), "에스크로 대기")

	w.succeedsAtGateway(w.gateway.ConsoleDelivery(held.key))
	w.succeedsAtGateway(w.gateway.ConfirmEscrow(held.key))
	held.sync().is(http.StatusOK)
	w.gateway.EditSettlements(func(rows []fakepg.Settlement) []fakepg.Settlement {
		return slices.DeleteFunc(rows, func(row fakepg.Settlement) bool { return row.Key == held.key })
	})
	require.Zero(t, w.marchOn("05-04").Differences)
	require.Equal(t, 1, w.marchOn("05-05").Differences, "the row is late ten days after the confirmation")

	w.gateway.EditSettlements(nil)
	march := w.marchOn("05-06")
	require.True(t, march.Final)
	require.Equal(t, totals(3*price, price, 990, 29_010), march.Totals)
}

// Nobody knows under which day a gateway lists the row of a released escrow.
func TestStatement_FindsAnEscrowsRowInTheOldListOfItsSale(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	held, soldOn := w.order().confirmedWith(byTransfer, inEscrow), fakepg.DayOf(w.Now())
	require.False(t, w.marchOn("04-25").Final)
	w.succeedsAtGateway(w.gateway.ConsoleDelivery(held.key))
	w.succeedsAtGateway(w.gateway.ConfirmEscrow(held.key))
	w.gateway.EditSettlements(func(rows []fakepg.Settlement) []fakepg.Settlement {
		for i := range rows {
			rows[i].SoldOn = soldOn
		}
		return rows
	})
	require.True(t, w.marchOn("04-27").Final)
}

func TestStatement_HasMoneyThatCameWithNoEvent(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.waiting()
	a.injectAlways(fakepg.Decline, fakepg.OpCancel)
	w.call(post, a.path("/cancel"), nil).is(http.StatusGatewayTimeout)
	w.passInSteps(2*watchFor, watchFor/2)
	a.resolve("noted").is(http.StatusOK)
	w.runDailyJobOn("03-15")

	events := len(a.events().Events)
	w.jumpTo("03-16 12:00")
	w.succeedsAtGateway(w.gateway.Deposit(a.key))
	a.sync()
	require.Len(t, a.events().Events, events)
	require.Equal(t, statement.Receivable{NoSale: price, Closing: price}, w.statement("2090-03").Receivable)
}

func TestStatement_AnUnconfirmedRefundIsTheGatewaysAndMatchesItsRow(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.overdueRefund(5000)
	w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 5000))
	a.resolve("returned").is(http.StatusOK)
	w.jumpTo("04-02 09:00")
	w.gateway.Heal() // no schedule runs, so no look-up confirms the refund

	march := w.statement("2090-03")
	require.Equal(t, money.Won(5000), march.Totals.Refunded)
	require.Zero(t, march.ByHand)
	require.Zero(t, march.Differences)
	require.Contains(t, sheetOf(t, march, "거래 내역"), "환불|PG사 (미확인)|")
}

func TestStatement_AReturnOnAnOperatorsWordMovesToTheMonthInWhichItWasPaid(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a, land := w.landLate()
	land()
	a.injectAlways(fakepg.Decline, fakepg.OpCancel)
	w.pass(5 * time.Minute)
	a.injectAlways(fakepg.LostRequest, fakepg.OpLookUp)
	w.pass(5 * time.Minute)
	a.resolve("returned").is(http.StatusOK)
	w.jumpTo("04-02 09:00")
	filed := w.statement("2090-03")
	require.Zero(t, filed.Totals.NoSale)

	w.gateway.Heal()
	w.passInSteps(time.Hour, 15*time.Minute)
	a.ends("EXPIRED", price, -price)
	w.runDailyJobOn("04-03")
	march := w.statement("2090-03")
	require.Equal(t, filed.Revision+1, march.Revision)
	require.Equal(t, money.Won(15_000), march.Totals.NoSale)
	require.Zero(t, march.ByHand)
	require.Zero(t, march.Differences)
	require.Equal(t, money.Won(-15_000), w.statement("2090-04").Totals.NoSale)
	for _, day := range []string{today, "2090-04-02"} {
		_, summary := w.audit(day)
		require.Zero(t, summary.Differences, day)
	}
	a.hasOpenCases()
}
