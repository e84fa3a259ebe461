package tests

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/web/wire"
)

func TestConsoleChange_PausesAndResumesOnce(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m, by := w.member(object{"product": "club"}), w.staff(actor.Support)
	w.staff(actor.Viewer).get(m.path("")).offers().says("상품 club", "이용 권한 있음")
	by.get(m.path("")).offers("pause", "extend", "cancel", "link")
	for _, date := range []string{"2090-04-14", "2093-01-01", "2090-05", "next week"} {
		by.get(m.path("/pause?review=1&date=" + url.QueryEscape(date))).is(http.StatusBadRequest).says("2090-04-15부터 2092-03-14 사이의 날짜")
	}
	by.get(m.path("/pause?review=1&date=2090.6.1")).says("04-14 09:00까지 이용하고", "다음 청구는 2090-06-01 10:00에 9,900원")
	pause := by.get(m.path("/pause?review=1")).says("재개할 때까지 청구하지 않습니다")
	pause.confirmThrice().offers("resume", "pause", "cancel", "link").says("일시정지를 접수했습니다", "일시정지 예약")
	by.logged("정기결제 일시정지", 1)

	by.get(m.path("/resume")).says("지금은 청구하지 않습니다", "일시정지를 철회").confirmThrice().says("재개했습니다")
	// Back to the first form: the state looks the same as it did, but the form has been used.
	w.isRefused(func() screen { return pause.press("confirm") }).is(http.StatusConflict).says("그 사이에 정기결제가 바뀌어").press("confirm").followed()

	w.tickAt("05-20 15:00")
	by = w.staff(actor.Support)
	by.get(m.path("")).says("04-14 09:00부터 일시정지 중", "재개할 때까지", "일시정지 시작", "이용 권한 없음")
	require.NotContains(t, by.get(m.path("/cancel")).html, "at-period-end", "no paid time is left")
	by.get(m.path("/resume")).says("지금 바로 신한", "9,900원을 청구합니다", "재개하고 9,900원 청구하기").confirmThrice()
	m.hasStatusAndCharges("ACTIVE", "03-14", "05-20")
}

func TestConsoleChange_AResumeThatWouldNowChargeIsRefused(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m := w.member()
	m.change("/pause", nil).is(http.StatusOK)
	w.jumpTo("04-14 08:59")
	free := w.staff(actor.Support).get(m.path("/resume")).says("지금은 청구하지 않습니다")
	w.clock.Advance(2 * time.Minute) // the schedule has not run, so the record is the same
	w.isRefused(func() screen { return free.press("confirm") }).is(http.StatusConflict).says("처리하지 않았습니다", "지금 바로")
	m.hasStatusAndCharges("ACTIVE", "03-14")
}

func TestConsoleChange_RetriesOnceAndFollowsTheOutcome(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m := w.member()
	m.card.declines(lowFunds)
	w.tickAt("04-14 09:00")
	by := w.staff(actor.Support)
	by.get(m.path("")).offers("retry", "extend", "cancel", "link").says("04-21 09:00의 마지막 청구까지 거절되면 그때 끝납니다", "2회차", "결제 거절")
	by.get("/subscriptions").says("계속 거절되면 2090-04-21 09:00에 종료")
	by.get(m.path("/pause")).says("이번 회차가 결제되지 않아 일시정지할 수 없습니다")

	first := by.get(m.path("/retry")).says("9,900원을 청구합니다")
	first.confirmThrice().says("재청구도 거절됐습니다", lowFunds)
	m.card.declines("")
	w.isRefused(func() screen { return first.press("confirm") }).followed().says("재청구도 거절됐습니다")
	require.Equal(t, 3, w.sent(fakepg.OpCharge), "two periods and one retry")

	lost := w.injectFault(fakepg.LostRequest, fakepg.OpCharge)
	unknown := by.get(m.path("/retry")).confirmThrice().offers("cancel", "link").says("청구됐을 수 있습니다")
	<-lost.Struck
	require.True(t, unknown.refreshesItself())
	address := html.UnescapeString(regexp.MustCompile(`data-follow="/console([^"]+)"`).FindStringSubmatch(unknown.html)[1])
	w.tickAt("04-14 09:02")
	require.False(t, by.get(address).says("재청구로 9,900원이 결제됐습니다").refreshesItself())
	m.hasStatusAndCharges("ACTIVE", "03-14", "04-14")
	by.logged("재청구 요청", 2)
}

func TestConsoleChange_FreeTimeSaysWhatItForgives(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m := w.member()
	m.card.declines(lowFunds)
	w.jumpTo("04-14 08:00")
	by := w.staff(actor.Support)
	by.get(m.path("/extend?review=1")).is(http.StatusBadRequest).says("2090-04-14부터")
	early := by.get(m.path("/extend?review=1&date=2090-05-01")).says("04-14 09:00부터 2090-05-01 10:00까지 무료")
	w.tickAt("04-14 09:00")
	again := w.isRefused(func() screen { return early.press("confirm") }).is(http.StatusConflict).says("2회차 9,900원을 면제합니다", "2090-05-01 10:00에 9,900원")
	again.confirmThrice().says("05-01 10:00까지 무료 기간을 주었습니다", "무료 기간", "2회차", "면제함", "다음 청구 연기")
	by.logged("무료 기간 제공 2090-05-01까지", 1)
	m.card.declines("")
	w.tickAt("05-01 10:00")
	m.hasStatusAndCharges("ACTIVE", "03-14", "05-01")
}

func TestConsoleCard_DeletionNamesEverySubscriptionThatUsesIt(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m, spare, by := w.member(), w.registered(), w.staff(actor.Support)
	require.Equal(t, 1, strings.Count(by.get("/customer?id="+customerID).says("사용 중", "이 카드를 쓰는 정기결제: 감귤 클럽").text(), "사용 중"))
	unused := by.get(spare.path("/delete")).says("이 카드를 쓰는 정기결제는 없습니다")
	m.change("/card", object{"cardId": spare.CardID}).is(http.StatusOK)

	used := w.isRefused(func() screen { return unused.press("confirm") }).is(http.StatusConflict).says("삭제하지 않았습니다", "감귤 클럽", "2090-04-21 09:00까지 회원이 새 카드를")
	used.confirmThrice().says("카드를 삭제했습니다")
	by.logged("카드 삭제 "+spare.CardID, 1)
	w.tickAt("04-14 09:00")
	spare.is("DELETED")
	require.Equal(t, 1, w.sent(fakepg.OpDeleteKey))
	m.hasStatusAndCharges("PAST_DUE", "03-14")
	w.staff(actor.Support).get(m.path("")).offers("extend", "cancel", "link").says("카드를 쓸 수 없습니다")
}

func TestConsoleLink_IsMadeOnceAndStaysOutOfAddressesAndLogs(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m, by := w.member(), w.staff(actor.Support)
	form := by.get(m.path("/link"))
	made := form.press("confirm").is(http.StatusOK).says("2090-03-14 10:00까지")
	link := memberLinkField.FindStringSubmatch(made.html)[1]
	require.Regexp(t, `^`+w.URL+m.path("/manage#ct_[A-Z2-7]{39}$"), link)
	require.Contains(t, w.isRefused(func() screen { return form.press("confirm") }).html, link)
	by.logged("회원 페이지 링크 발급", 1)

	w.clock.Advance(61 * time.Minute)
	again := w.isRefused(func() screen { return form.press("confirm") }).is(http.StatusConflict)
	require.NotContains(t, again.press("confirm").is(http.StatusOK).html, link)
}

func TestConsoleSubscription_AJoinWithNoCardCanOnlyBeCanceled(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	join := object{"reference": "j", "customerId": customerID, "product": "club", "returnUrl": "https://shop.example/", "amount": fee, "orderName": "클럽", "interval": "month"}
	path := "/subscriptions/" + decode[wire.Subscription](w.call(post, "/subscriptions", join).is(http.StatusCreated)).SubscriptionID
	by := w.staff(actor.Support)
	by.get(path).offers("cancel").says("03-15 09:00까지 등록하지 않으면", "이용 권한 없음", "아직 등록하지 않음")
	by.get("/search?q=" + customerID).followed().says("카드 등록 전")
	for _, change := range []string{"/retry", "/resume", "/pause", "/extend", "/link"} {
		require.NotRegexp(t, `[a-z]{3,} [a-z]{3,}`, by.get(path+change).offers("cancel").text(), "the reason is in Korean")
	}
	w.tickAt("03-15 09:00")
	w.staff(actor.Support).get(path).offers().says("가입을 마치지 않음")
}

func TestConsoleRefund_OfAPeriodWarnsAndOffersToCancel(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m, by := w.member(), w.staff(actor.Support)
	const warning = "2090-04-14 09:00에 회원에게 9,900원이 다시 청구됩니다"
	review := func(pairs ...string) screen {
		return by.get(m.latest().path("/refund")).followed().says(warning).press("review", append(pairs, "reason", "불만")...)
	}
	review("scope", "part", "amount", "900").says(warning).press("confirm", "step", "confirm").followed().says("900원을 환불했습니다", warning, "정기결제 해지하기")

	stale := review("cancel", "now").says("정기결제도 해지합니다", "9,000원 환불하고 해지하기")
	m.change("/pause", nil).is(http.StatusOK)
	m.change("/resume", nil).is(http.StatusOK)
	w.isRefused(func() screen { return stale.press("confirm", "step", "confirm") }).is(http.StatusConflict).says("환불도 해지도 하지 않았습니다")

	refused := w.injectFault(fakepg.Decline, fakepg.OpCancel)
	review("cancel", "now").press("confirm", "step", "confirm").followed().says("환불이 실패했습니다", warning)
	<-refused.Struck
	review("cancel", "now").press("confirm", "step", "confirm").followed().says("9,000원을 환불했습니다", "새로 청구되지 않습니다")
	m.hasStatusAndCharges("ENDED canceled", "03-14", "03-14 returned", "03-14 returned")
	by.get(m.path("")).says("환불 9,900원", "1회차 환불", sandbox.AccountOf(actor.Support), "−9,000원", "환불 실패", "−900원")
}

// The credit is 9,900 × 21 unused days ÷ 31 days, rounded up: 6,707 won.
func TestConsoleOrder_ShowsTheCreditOfAChangeOfPlanOnBothOrders(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m := w.member()
	old := m.latest()
	w.tickAt("03-24 09:00")
	m.change("/plan", toYearlyPlan()).is(http.StatusOK)
	by, bought := w.staff(actor.Support), m.latest()
	by.get(old.path("")).says("남은 기간 6,707원을 새 요금제에서 차감", bought.OrderNo)
	by.get(bought.path("")).says("요금제 변경 차감 6,707원", old.OrderNo)
	by.get(m.path("")).says("2회차", "6,707원 차감", "92,293원", "1회차 2090-03-14 09:00 – 2090-03-24 09:00", "+92,293원", "+9,900원")
	by.get(old.path("/refund?after=0")).says("남은 금액 전부, 3,193원", "6,707원은 뺀").press("review", "reason", "불만").says("6,707원 말고는 모두").press("confirm", "step", "confirm")
	require.Equal(t, []int64{fee, 92_293, -3193}, w.amounts())
	require.NotContains(t, by.get(old.path("")).html, `id="refund"`)
}
