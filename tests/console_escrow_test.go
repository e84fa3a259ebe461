package tests

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
)

// hasParcels asserts the deliveries that the gateway has for the payment's escrow.
func (a *attempt) hasParcels(want ...string) {
	a.t.Helper()
	p, _ := a.gateway.Payment(a.key)
	var got []string
	for _, d := range p.Held.Deliveries {
		got = append(got, d.Courier+" "+d.TrackingNumber)
	}
	require.Equal(a.t, want, got)
}

func TestConsoleDelivery_RegistersOnceAndCorrectsOnlyWhatWasSeen(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a, by := w.order().confirmedWith(byTransfer, inEscrow), w.staff(actor.Support)
	form := by.get(a.path("")).says("에스크로 구매 확정 전", "배송을 등록하세요").opens("delivery")
	form.press("confirm", "trackingNumber", "689123456789").is(http.StatusBadRequest).says("택배사를 고르세요")
	form.press("confirm", "courier", "CJ", "otherCourier", "HJ", "trackingNumber", "689123456789").is(http.StatusBadRequest).says("비우세요")
	kept := form.press("confirm", "courier", "HJ", "trackingNumber", "6.8912E+11").is(http.StatusBadRequest).says("엑셀")
	require.Contains(t, kept.html, `value="HJ" selected`)
	form.press("confirm", "otherCourier", "nobody", "trackingNumber", "689123456789").is(http.StatusUnprocessableEntity).says("거절했습니다")
	a.hasParcels()

	parcel := []string{"courier", "CJ", "trackingNumber", "6891-2345-6789"}
	lost := a.inject(fakepg.LostReply, fakepg.OpDelivery)
	unknown := form.press("confirm", parcel...).says("등록됐는지 알 수 없습니다")
	<-lost.Struck
	unknown.press("confirm", parcel...).followed().says("등록돼 있습니다: CJ대한통운 689123456789", "배송이 등록됐습니다")
	form.press("confirm", parcel...).followed().says("CJ대한통운 689123456789")
	by.logged("배송 등록", 1)

	warned := form.press("confirm", "courier", "HJ", "trackingNumber", "555566667777").is(http.StatusConflict).says("입력한 내용은 등록하지 않았습니다", "CJ대한통운 689123456789")
	a.hasParcels("CJ 689123456789")
	warned.press("confirm", "courier", "HJ", "trackingNumber", "555566667777").followed().says("한진택배 555566667777")
	a.hasParcels("HJ 555566667777")

	correction := by.get(a.path("")).opens("delivery").says("배송 정보 고치기")
	w.succeedsAtGateway(w.gateway.ConfirmEscrow(a.key))
	correction.press("confirm", parcel...).says("배송을 등록하거나 고칠 수 없습니다", "에스크로 구매 확정", "할 일은 없습니다", "에스크로 구매 확정")
	a.hasParcels("HJ 555566667777")
}

func TestConsoleRefund_InEscrowIsOnlyInFull(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a, by := w.order().confirmedWith(byTransfer, inEscrow), w.staff(actor.Support)
	w.succeedsAtGateway(w.gateway.RequestEscrowCancel(a.key))
	form := by.post(a.path("/sync")).followed().says("구매자의 에스크로 취소 요청", "상품을 보내지 마세요").opens("refund").says("전액만 환불")
	form.press("review", "scope", "part", "amount", "5000", "reason", "파손").says("일부 환불은 거절됩니다").press("confirm", "step", "confirm").says("환불하지 않았습니다")
	a.ends("PAID", price)
	form.press("review", "scope", "all", "reason", "취소 요청").press("confirm", "step", "confirm").followed().says("에스크로 취소됨")
	a.ends("REFUNDED", price, -price)
	a.hasOpenCases()
}

func TestConsoleRefund_ByHandInEscrowIsWarnedOfAndLeavesAWayOut(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a, by := w.order().confirmedWith(byTransfer, inEscrow), w.staff(actor.Support)
	by.get(a.path("")).opens("refund").press("review", "scope", "part", "amount", "3000", "reason", "배송비", "manual", "on").
		says("구매자가 그 돈을 두 번 받습니다").press("confirm", "step", "confirm").followed()
	w.Wait()
	w.succeedsAtGateway(w.gateway.RequestEscrowCancel(a.key))
	require.NotContains(t, by.post(a.path("/sync")).followed().says("그 환불 기록을 철회하세요").html, "동의하면 전액 환불")
	by.get(a.path("/cases/1")).says("PG사 관리자 화면에서 결제를 취소하지 마세요")
	rest := a.refund("rest", price-3000).is(http.StatusUnprocessableEntity, "escrow_forbids_refund")
	require.Contains(t, rest.Problem().Detail, "3000 won of it has been refunded by hand")

	takeBack := a.path("/take-back?refund=" + url.QueryEscape(a.read().Refunds[0].RefundID))
	w.staff(actor.Finance).post(takeBack, "reason", "돌려받음", "unpaid", "on").followed()
	by.get(a.path("/cases/1")).says("동의하면 주문에서 전액 환불")
	w.Wait() // a take-back is followed by a look-up, which holds the order
	a.refund("all", price).is(http.StatusOK)
	a.ends("REFUNDED", price, -price)
	a.hasOpenCases()
}

func TestConsoleDelivery_OfAnUntrackedEscrowIsLeftToTheGatewaysConsole(t *testing.T) {
	t.Parallel()
	w := start(t, "nicepay")
	a, by := w.order().confirmedWith(byTransfer, inEscrow), w.staff(actor.Support)
	by.get(a.path("")).offers("issue-receipt").says("PG사 관리자 화면에서 배송을 등록").opens("refund").says("전액만 환불할 수 있습니다", "직접 송금하고")
	by.post(a.path("/delivery"), "courier", "CJ", "trackingNumber", "689123456789").says("이 에스크로의 배송은 PG사 관리자 화면에서")
	a.hasParcels()
}
