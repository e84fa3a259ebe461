package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/money"
	"hanbeon/shared/finance/statement"
	"hanbeon/shared/payments/payment"
)

// byEvidence returns a statement's net sales by card, by cash receipt and by other.
func byEvidence(report statement.Report) (net [3]money.Won) {
	for i, row := range report.Evidence {
		net[i] = row.Net
	}
	return net
}

func TestStatement_SplitsAWalletsPaymentAndShowsMembershipsApart(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.order().confirmedWith(func(p *fakepg.Purchase) {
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

	a.refund("r1", 12_000).is(http.StatusOK)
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
		a := w.order(object{"amount": 11_000}).confirmedWith(byTransfer, withWindowReceipt)
		a.refund("r1", 11_000, paidByHand).is(http.StatusOK)
		a.hasOpenCases("receipt_too_large")
		w.pass(25 * time.Hour)
		standing := w.marchOn("04-01")
		require.Contains(t, sheetOf(t, standing, "요약"), "현금영수증|10,000|1,000|0|11,000\n기타|-10,000|-1,000|0|-11,000\n합계|0|0|0|0\n")
		require.True(t, standing.Final)

		_, err := w.gateway.ConsoleCancelReceipt(w.gateway.Receipts(a.OrderNo)[0].Key, 0)
		require.NoError(t, err)
		w.gateway.AnswerReceipts(a.OrderNo)
		events := len(a.events().Events)
		a.sync().is(http.StatusOK)
		require.Len(t, a.events().Events, events, "the change must come with no event")
		canceled := w.marchOn("04-02")
		require.Zero(t, byEvidence(canceled))
		require.Equal(t, 2, canceled.Revision)
	})
}

// Toss cannot cancel a part of a receipt that has a tax-free part, so the refund makes hanbeon issue the receipt again.
func TestStatement_StaysFinalWhileALaterRefundsReceiptIsIssuedAgain(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.order(object{"taxFreeAmount": 5000}).confirmedWith(byTransfer)
	a.issueReceipt("c1").is(http.StatusOK)
	w.passInSteps(36*time.Hour, 12*time.Hour)
	filed := w.marchOn("04-01")
	require.True(t, filed.Final)

	a.refund("r1", 3000, object{"taxFreeAmount": 2000}).is(http.StatusOK)
	w.passInSteps(2*time.Minute, time.Minute)
	require.Len(t, w.gateway.Receipts(a.OrderNo), 2)
	require.Equal(t, 1, w.statement("2090-04").UndecidedReceipts)
	march := w.remade("2090-03")
	require.True(t, march.Final)
	require.Equal(t, filed.Revision, march.Revision)
}

func TestStatement_TakesNoVATOnATaxExemptPart(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.order(object{"amount": 5300}).confirmedWith(func(p *fakepg.Purchase) { p.TaxExempt = 300 })
	march := w.marchOn("04-01")
	require.Equal(t, statement.VAT{Supply: 4545, VAT: 455, TaxExempt: 300}, march.VAT)
	require.Contains(t, sheetOf(t, march, "요약"), "면세|과세 제외|합계\n신용카드|4,545|455|0|300|5,300\n")
	require.Equal(t, "300", entriesOf(t, march)[0]["taxExemptAmount"])

	a.refund("r1", 5300).is(http.StatusOK)
	require.Equal(t, statement.VAT{Supply: -4545, VAT: -455, TaxExempt: -300}, w.statement("2090-04").VAT)
}
