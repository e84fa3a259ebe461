package tests

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/web/checkoutpage"
	"hanbeon/shared/web/pagekit"
	"hanbeon/shared/web/returnpage"
	"hanbeon/shared/web/wire"
)

// typedMobile is a buyer's number as they type it. anyPartOfMobile also matches its masked form.
const typedMobile, anyPartOfMobile = "+82 10-4827-5936", `010-?4827|4827.?5936|\*-5936`

// paysOnCheckout taps a method on the hosted checkout, and pays at the world's gateway.
func (w *world) paysOnCheckout(s *sale, method fakepg.Method, escrow bool) *attempt {
	w.t.Helper()
	tap := object{"escrow": escrow}
	if !w.isToss() {
		tap["skip"] = []string{"toss"}
	}
	id := decode[struct{ Prepared wire.Prepared }](s.tapOn(string(method), tap).is(http.StatusOK)).Prepared.PGOrderID
	a := s.throughWindow(fakepg.Purchase{OrderID: id, Amount: int64(s.Amount), Method: method, Escrow: escrow})
	a.confirm().is(http.StatusOK)
	w.Wait()
	return a
}

// askForReceipt sends what the hosted pages' form sends.
func (s *sale) askForReceipt(id string, changes ...object) reply {
	s.t.Helper()
	return s.asBuyer(post, "/payments/cash-receipt", object{"orderNo": s.OrderNo, "receiptId": id, "type": "personal", "number": typedMobile}.with(changes...))
}

func (s *sale) checkoutView() checkoutpage.View {
	s.t.Helper()
	return decode[checkoutpage.View](s.asBuyer(get, "/checkout/"+s.OrderNo, nil).is(http.StatusOK))
}

// bothPagesSay asserts one fact on the return page and on the hosted checkout, and when they offer a cash receipt. An
// empty value means that the fact or the offer is absent. It returns the return page's notice.
func (a *attempt) bothPagesSay(label, value string, offer returnpage.OfferTime) returnpage.Notice {
	a.t.Helper()
	a.Wait()
	notice := decode[returnpage.Notice](a.asBuyer(get, "/payments/"+a.id+"/notice", nil).is(http.StatusOK))
	for _, n := range []returnpage.Notice{notice, a.checkoutView().Notice} {
		facts := map[string]string{}
		for _, fact := range n.Facts {
			facts[fact.Label] = fact.Value
		}
		require.Equal(a.t, value, facts[label], label)
		if offer == "" {
			require.Nil(a.t, n.CashReceiptOffer)
		} else {
			require.Equal(a.t, &returnpage.CashReceiptOffer{OrderNo: a.OrderNo, When: offer}, n.CashReceiptOffer)
		}
	}
	return notice
}

func TestBuyerReceipt_IsIssuedOnceAndShowsNoNumber(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.paysOnCheckout(w.order(), fakepg.Transfer, false)
		require.Equal(t, returnpage.LeaveAfterReading, a.bothPagesSay("현금영수증", "", returnpage.OfferNow).Leave)
		mistyped := a.askForReceipt("r0", object{"type": "business", "number": "123-45-67890"}).is(http.StatusBadRequest)
		require.Contains(t, mistyped.Problem().Detail, "올바른 사업자등록번호가 아닙니다")

		for _, r := range together(3, func(int) reply { return a.askForReceipt("r1") }) {
			require.Contains(t, []int{http.StatusOK, http.StatusConflict}, r.Status)
		}
		require.JSONEq(t, `{"status":"PENDING","amount":15000}`, string(a.askForReceipt("r1").is(http.StatusOK).Body))
		second := a.askForReceipt("r2", object{"number": "010-1111-2222"}).is(http.StatusGone, "receipt_exists")
		require.Contains(t, second.Problem().Detail, "이번 번호로는 신청하지 않았습니다")
		a.asBuyer(post, a.path("/cash-receipt/cancel"), object{"receiptId": "buyer:r1"}).is(http.StatusUnauthorized)

		issued := w.gateway.Receipts(a.OrderNo)
		require.Len(t, issued, 1)
		require.Equal(t, "01048275936", issued[0].Number)
		require.EqualValues(t, price, issued.Standing())
		require.Equal(t, returnpage.LeaveNow, a.bothPagesSay("현금영수증", "15,000원 발급 신청됨", "").Leave)

		w.gateway.AnswerReceipts(a.OrderNo)
		a.sync().is(http.StatusOK)
		a.bothPagesSay("현금영수증", "15,000원 발급 완료", "")
		for _, r := range []reply{a.loadCheckout(), a.askForReceipt("r1"), a.asBuyer(get, "/payments/"+a.id, nil), a.asBuyer(get, "/payments/"+a.id+"/notice", nil)} {
			require.NotRegexp(t, anyPartOfMobile+"|"+issued[0].Key+"|"+issued[0].IssueNumber(), string(r.is(http.StatusOK).Body))
		}
		require.NotRegexp(t, anyPartOfMobile, w.log.String())

		// Whoever has the link must not be able to take a receipt that the shop has cancelled.
		a.call(post, a.path("/cash-receipt/cancel"), object{"receiptId": "buyer:r1"}).is(http.StatusOK)
		a.bothPagesSay("현금영수증", "취소됨 (다시 받으시려면 상점에 문의해 주세요)", "")
		a.askForReceipt("r3").is(http.StatusGone, "receipt_exists")
		require.Zero(t, w.gateway.Receipts(a.OrderNo).Standing())

		a.call(post, a.path("/cash-receipt"), object{"receiptId": "shop", "type": "unidentified"}).is(http.StatusOK)
		a.bothPagesSay("현금영수증", "15,000원 자진발급 (본인 번호로 받으시려면 상점에 문의해 주세요)", "")
	})
}

func TestBuyerReceipt_IsNotOfferedAgainAfterAnUndoneDeposit(t *testing.T) {
	t.Parallel()
	w := start(t, "toss", withWebhooks)
	a := w.paysOnCheckout(w.order(), fakepg.VirtualAccount, false)
	w.succeedsAtGateway(w.gateway.Deposit(a.key))
	a.bothPagesSay("현금영수증", "", returnpage.OfferNow)
	a.askForReceipt("r1").is(http.StatusOK)
	w.succeedsAtGateway(w.gateway.ReverseDeposit(a.key))
	require.Equal(t, returnpage.Waiting, a.bothPagesSay("현금영수증", "", "").Result)
}

func TestBuyerReceipt_AfterALostReply(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.paysOnCheckout(w.order(), fakepg.Transfer, false)
		lost := a.inject(fakepg.LostReply, fakepg.OpReceiptIssue)
		a.askForReceipt("r1").is(http.StatusGatewayTimeout)
		<-lost.Struck
		a.bothPagesSay("현금영수증", "15,000원 발급 신청됨", "")
		a.askForReceipt("r2").is(http.StatusGone, "receipt_exists")

		// NICEPAY cannot look up a receipt whose reply was lost.
		if retry := a.askForReceipt("r1"); w.isToss() {
			retry.is(http.StatusOK)
		} else {
			require.Contains(t, retry.is(http.StatusGone, "needs_review").Problem().Detail, "다시 신청하지 않으셔도")
		}
		require.Len(t, w.gateway.Receipts(a.OrderNo), 1)
	})
}

func TestBuyerReceipt_ARefusedBuyerMayAskThreeTimes(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.paysOnCheckout(w.order(), fakepg.Transfer, false)
	a.injectAlways(fakepg.Decline, fakepg.OpReceiptIssue)
	refused := a.askForReceipt("r1").is(http.StatusUnprocessableEntity, "receipt_refused").Problem()
	require.Contains(t, refused.Detail, "발급하지 못했습니다")
	require.Empty(t, refused.GatewayCode+refused.GatewayMessage)
	a.bothPagesSay("현금영수증", "발급 실패 (다시 신청해 주세요)", returnpage.OfferNow)

	a.askForReceipt("r2").is(http.StatusUnprocessableEntity)
	a.askForReceipt("r3").is(http.StatusUnprocessableEntity)
	a.bothPagesSay("현금영수증", "발급 실패 (상점에 문의해 주세요)", "")
	a.askForReceipt("r4").is(http.StatusGone)
	require.Equal(t, 3, a.calls(fakepg.OpReceiptIssue))
}

func TestBuyerReceipt_IsOfferedOnlyWhereItCanBeIssued(t *testing.T) {
	t.Parallel()
	w := start(t, "toss", withWebhooks)
	byCard := w.paysOnCheckout(w.order(), fakepg.Card, false)
	byCard.bothPagesSay("현금영수증", "", "")
	byCard.askForReceipt("r1").is(http.StatusUnprocessableEntity, "not_cash")

	a := w.paysOnCheckout(w.order(), fakepg.VirtualAccount, false)
	a.bothPagesSay("현금영수증", "", returnpage.OfferAfterDeposit)
	a.askForReceipt("r1").is(http.StatusUnprocessableEntity, "not_cash")
	w.succeedsAtGateway(w.gateway.Deposit(a.key))
	a.bothPagesSay("현금영수증", "", returnpage.OfferNow)
	byCard.askForReceipt("r1", object{"orderNo": a.OrderNo}).is(http.StatusUnauthorized)
	a.askForReceipt("r1", object{"type": "unidentified", "number": ""}).is(http.StatusBadRequest)
	require.Empty(t, w.gateway.Receipts(""))

	own := w.order().authenticate(byTransfer)
	own.confirm().is(http.StatusOK)
	require.Equal(t, returnpage.LeaveNow, own.bothPagesSay("현금영수증", "", returnpage.OfferNow).Leave, "a shop's own page gets its buyer back at once")

	inWindow := w.order().authenticate(byTransfer, withWindowReceipt)
	inWindow.confirm().is(http.StatusOK)
	inWindow.bothPagesSay("현금영수증", "15,000원 발급 신청됨", "")

	widget := w.redeployed(widgetKeys.forPayments)
	widget.paysOnCheckout(widget.order(), fakepg.Transfer, false).bothPagesSay("현금영수증", "", "")
}

func TestCheckoutEscrow_IsShownAsTheGatewayGaveIt(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		const withheld = "적용되지 않았습니다"
		held := "적용됨"
		if w.isToss() {
			held += " (결제사가 보관 중)"
		}
		require.NotContains(t, w.paysOnCheckout(w.order(), fakepg.Transfer, true).bothPagesSay("에스크로", held, returnpage.OfferNow).Message, withheld)
		require.NotContains(t, w.paysOnCheckout(w.order(), fakepg.Transfer, false).bothPagesSay("에스크로", "", returnpage.OfferNow).Message, withheld)
		waiting := w.paysOnCheckout(w.order(), fakepg.VirtualAccount, true)
		require.NotContains(t, waiting.bothPagesSay("에스크로", "입금 후 적용", returnpage.OfferAfterDeposit).Message, withheld)
		require.True(t, waiting.checkoutView().EscrowChosen)

		w.gateway.SetQuirks(fakepg.EscrowNotContracted)
		require.Contains(t, w.paysOnCheckout(w.order(), fakepg.Transfer, true).bothPagesSay("에스크로", "", returnpage.OfferNow).Message, withheld)
		view := w.paysOnCheckout(w.order(), fakepg.VirtualAccount, true).checkoutView()
		require.Contains(t, view.Message, withheld+". 에스크로가 필요하시면 입금 전에")
		require.Contains(t, view.Facts, pagekit.Fact{Label: "입금할 금액", Value: "15,000원"})
	})
}

func TestCheckoutEscrow_IsOfferedOnlyWhereItIsContracted(t *testing.T) {
	t.Parallel()
	w := start(t, "toss", env("PAYMENT_METHODS", "card,transfer,virtual_account@toss,escrow@nicepay"))
	s := w.order()
	withEscrow := func() (methods []string) {
		for _, button := range s.checkoutView().Buttons {
			if button.Escrow {
				methods = append(methods, string(button.Method))
			}
		}
		return methods
	}
	require.Equal(t, []string{"transfer"}, withEscrow())
	escrow := object{"escrow": true}
	require.EqualValues(t, "nicepay", decode[struct{ Prepared wire.Prepared }](s.tapOn("transfer", escrow)).Prepared.Gateway)
	for _, method := range []string{"card", "virtual_account"} {
		require.JSONEq(t, "{}", string(s.tapOn(method, escrow).is(http.StatusOK).Body))
	}
	w.call(post, "/gateways/nicepay/pause", nil).is(http.StatusOK)
	require.Empty(t, withEscrow())
}
