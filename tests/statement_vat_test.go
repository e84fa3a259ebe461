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

// byEvidence returns a statement's net sales by card, by cash receipt and by other.
func byEvidence(report statement.Report) (net [3]money.Won) {
	for i, row := range report.Evidence {
		net[i] = row.Net
	}
	return net
}

// marchOn returns March's statement as the daily run of that morning leaves it.
func (w *world) marchOn(day string) statement.Report {
	w.t.Helper()
	w.runDailyJobOn(day)
	return decode[statement.Report](w.call(get, "/statements/2090-03", nil).is(http.StatusOK))
}

// equalsItsRemake checks that reading March's orders again changes nothing.
func (w *world) equalsItsRemake(report statement.Report) {
	w.t.Helper()
	remade := w.remade("2090-03")
	remade.MadeAt, remade.Files = report.MadeAt, report.Files
	require.Equal(w.t, report, remade)
}

func TestStatement_SplitsAWalletsPaymentAndShowsMembershipsApart(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c := w.order().confirmedWith(func(p *fakepg.Purchase) {
		p.Method, p.Wallet, p.Funding, p.Points = fakepg.EasyPay, fakepg.NaverPay, fakepg.FundedMixed, 5000
	})
	report := w.statement("2090-03")
	require.Equal(t, []statement.EvidenceTotals{
		{Evidence: "card", Net: 10_000, VAT: statement.VAT{Supply: 9091, VAT: 909}},
		{Evidence: "cash_receipt"},
		{Evidence: "other", Net: 5000, VAT: statement.VAT{Supply: 4545, VAT: 455}},
	}, report.Evidence)
	require.Subset(t, entriesOf(t, report)[0], map[string]string{
		"easyPayProvider": "네이버페이", "cardAmount": "10000", "walletAmount": "0", "pointAmount": "5000", "cardEvidence": "10000", "otherEvidence": "5000",
	})
	require.Contains(t, sheetOf(t, report, "거래 내역"), "|신용카드+기타|")

	c.refund("r1", 12_000).is(http.StatusOK)
	w.member()
	report = w.remade("2090-03")
	require.Equal(t, [3]money.Won{fee, 0, 3000}, byEvidence(report))
	oneOff := statement.Sales{Charged: 15_000, Refunded: 12_000, Net: 3000}
	require.Equal(t, []statement.WalletTotals{{Wallet: "네이버페이", Sales: oneOff, WalletParts: payment.WalletParts{Points: 3000}}}, report.Wallets)
	require.Equal(t, &oneOff, report.OneOff)
	require.Equal(t, &statement.Sales{Charged: fee, Net: fee}, report.Memberships)
	for _, row := range []string{"네이버페이|3,000|0|0|3,000|0\n", "기타|2,727|273|0|3,000\n", "일반 결제|15,000|12,000|3,000|1|1\n", "정기결제|" + money.Won(fee).Grouped() + "|0|"} {
		require.Contains(t, sheetOf(t, report, "요약"), row)
	}
	w.staff(actor.Finance).get("/statements/2090-03").says("기타 3,000원", "일반 결제 3,000원", "네이버페이 3,000원 0원 0원 3,000원")
}

func TestStatement_CountsOnlyTheReceiptsThatStand(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		w.jumpTo("03-31 23:00")
		rejected := w.order(object{"amount": 11_000})
		require.NoError(t, w.gateway.RejectReceipt(fakepg.Rejection{OrderID: rejected.OrderNo}))
		rejected.confirmedWith(byTransfer, withWindowReceipt)
		late := w.order(object{"amount": 22_000}).confirmedWith(byTransfer, withWindowReceipt, func(p *fakepg.Purchase) { p.ReceiptDelaySeconds = 60 })
		own := w.order(object{"amount": 44_000}).confirmedWith(byTransfer)
		own.issueReceipt("c1").is(http.StatusOK)

		waiting := w.marchOn("04-01")
		require.Equal(t, [3]money.Won{0, 55_000, 22_000}, byEvidence(waiting))
		require.False(t, waiting.Final)
		require.Equal(t, 2, waiting.UndecidedReceipts)

		late.sync().is(http.StatusOK)
		w.passInSteps(36*time.Hour, 12*time.Hour)
		decided := w.marchOn("04-03")
		require.EqualValues(t, 66_000, w.gateway.Receipts("").Standing())
		require.Equal(t, [3]money.Won{0, 66_000, 11_000}, byEvidence(decided))
		require.True(t, decided.Final)
		require.Equal(t, 2, decided.Revision)
		w.equalsItsRemake(decided)
	})
}

func TestStatement_AManualRefundLeavesTheGatewaysReceiptUntilSomebodyCancelsIt(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.order(object{"amount": 11_000}).confirmedWith(byTransfer, withWindowReceipt)
		c.refund("r1", 11_000, paidByHand).is(http.StatusOK)
		c.hasOpenCases("receipt_too_large")
		w.pass(25 * time.Hour)
		standing := w.marchOn("04-01")
		require.Contains(t, sheetOf(t, standing, "요약"), "현금영수증|10,000|1,000|0|11,000\n기타|-10,000|-1,000|0|-11,000\n합계|0|0|0|0\n")
		require.True(t, standing.Final)

		_, err := w.gateway.ConsoleCancelReceipt(w.gateway.Receipts(c.OrderNo)[0].Key, 0)
		require.NoError(t, err)
		w.gateway.AnswerReceipts(c.OrderNo)
		events := len(c.events().Events)
		c.sync().is(http.StatusOK)
		require.Len(t, c.events().Events, events, "the change must come with no event")
		canceled := w.marchOn("04-02")
		require.Zero(t, byEvidence(canceled))
		require.Equal(t, 2, canceled.Revision)
	})
}

// Toss cannot cancel a part of a receipt that has a tax-free part, so the refund makes hanbeon issue the receipt again.
func TestStatement_StaysFinalWhileALaterRefundsReceiptIsIssuedAgain(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c := w.order(object{"taxFreeAmount": 5000}).confirmedWith(byTransfer)
	c.issueReceipt("c1").is(http.StatusOK)
	w.passInSteps(36*time.Hour, 12*time.Hour)
	filed := w.marchOn("04-01")
	require.True(t, filed.Final)

	c.refund("r1", 3000, object{"taxFreeAmount": 2000}).is(http.StatusOK)
	w.passInSteps(2*time.Minute, time.Minute)
	require.Len(t, w.gateway.Receipts(c.OrderNo), 2)
	require.Equal(t, 1, w.statement("2090-04").UndecidedReceipts)
	march := w.remade("2090-03")
	require.True(t, march.Final)
	require.Equal(t, filed.Revision, march.Revision)
}

func TestStatement_TakesNoVATOnATaxExemptPart(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c := w.order(object{"amount": 5300}).confirmedWith(func(p *fakepg.Purchase) { p.TaxExempt = 300 })
	march := w.marchOn("04-01")
	require.Equal(t, statement.VAT{Supply: 4545, VAT: 455, TaxExempt: 300}, march.VAT)
	require.Contains(t, sheetOf(t, march, "요약"), "면세|과세 제외|합계\n신용카드|4,545|455|0|300|5,300\n")
	require.Equal(t, "300", entriesOf(t, march)[0]["taxExemptAmount"])

	c.refund("r1", 5300).is(http.StatusOK)
	require.Equal(t, statement.VAT{Supply: -4545, VAT: -455, TaxExempt: -300}, w.statement("2090-04").VAT)
}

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
	c := w.paid()
	w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 4000))
	early := w.marchOn("04-01")
	require.False(t, early.Final)
	require.Equal(t, 1, early.UnmatchedRows)
	c.sync().is(http.StatusOK)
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
		c := w.order(object{"amount": 110_000}).confirmedWith(byAccount)
		w.clock.Advance(time.Minute)
		w.succeedsAtGateway(w.gateway.Deposit(c.key))
		c.sync().is(http.StatusOK)
		w.clock.Advance(10 * time.Minute)
		c.refund("r1", 110_000, paidByHand).is(http.StatusOK)
		w.succeedsAtGateway(w.gateway.ReverseDeposit(c.key))
		c.sync().is(http.StatusOK)

		report := w.statement("2090-03")
		require.Equal(t, totals(0, 0, 0, 0), report.Totals)
		require.Zero(t, report.VAT)
		require.Zero(t, report.Receivable)
		require.Equal(t, money.Won(110_000), report.Loss)
		require.Contains(t, sheetOf(t, report, "요약"), "은행이 취소한 입금의 환불|110,000\n")
		require.Equal(t, []string{"0원", "0원", "0원"}, w.staff(actor.Viewer).todayOnHome())

		// If the buyer deposits again, the refund counts again.
		w.clock.Advance(time.Minute)
		w.succeedsAtGateway(w.gateway.Deposit(c.key))
		c.sync().is(http.StatusOK)
		report = w.remade("2090-03")
		require.Zero(t, report.Loss)
		require.Zero(t, report.VAT)
		require.Equal(t, money.Won(110_000), report.Totals.Refunded)
		require.Equal(t, []string{"110,000원", "110,000원", "0원"}, w.staff(actor.Viewer).todayOnHome())
	})
}

func TestConsoleHome_FollowsALedgerEntryThatHadNoEvent(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c := w.deposited()
	w.succeedsAtGateway(w.gateway.ReverseDeposit(c.key))
	w.jumpTo("03-15 12:00")
	w.succeedsAtGateway(w.gateway.Deposit(c.key))
	events := len(c.events().Events)
	c.sync().is(http.StatusOK)
	require.Len(t, c.events().Events, events)
	for range 2 { // before the change is counted, and after
		by := w.staff(actor.Viewer)
		require.Equal(t, []string{"0원", "0원", "0원"}, by.todayOnHome(), "the day of the undone deposit")
		by.get("").says("오늘 순매출 15,000원", "최근 30일 순매출 15,000원 결제 1건")
		w.clock.Advance(time.Hour)
		require.NoError(t, w.CountSales())
	}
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

func TestBooks_CostAnOrdinaryOrderNoItem(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		calls := w.aws.during(func() {
			c := w.paid()
			c.sync().is(http.StatusOK)
			c.refund("r1", 1000).is(http.StatusOK)
			w.pass(watchFor)
			w.Wait()
		})
		require.Positive(t, writes(calls))
		for _, call := range calls {
			require.NotRegexp(t, `"CHANGED"|"ENTRY#`, string(call.body))
		}
	})
}
