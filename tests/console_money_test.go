package tests

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/money"
)

func TestConsoleCases_AChargeThatNobodyHasSeenIsNeverCounted(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.stuck()
	a.silenceUntilOverdue()
	by := w.staff(actor.Support)
	const counted = "한 번 청구|청구된 금액이 없|구매자가 낸 돈|PG사에 남은 돈|직접 송금합니다|망취소됨"
	by.get(a.path("/cases/1")).says("청구됐는지 알 수 없는 결제", "송금하지 마세요").neverSays(counted)
	by.post(a.path("/cases/1"), "finding", "noted", "reason", "확인").followed().says("청구됐는지 아직 알 수 없습니다").neverSays(counted)
	w.gateway.Heal()
	w.passInSteps(watchFor, watchFor/4)
	by.get(a.path("")).says("한 번 청구됐습니다", "15,000원은 돌려줬습니다", "구매자가 낸 돈 0원")
}

func TestConsoleAndReturnPage_NameADepositOfTheWrongSum(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a, by := w.waiting(), w.staff(actor.Viewer)
		w.succeedsAtGateway(w.gateway.DepositOf(a.key, 12_000))
		a.sync()
		by.get(a.path("")).says("12,000원을 입금했지만", "12,000원은 아직 돌려줘야").neverSays("청구된 금액이 없|입금을 기다립니다")
		page := string(download(t, w.URL+"/return/"+w.gateway.Name()+"/"+a.id+"/"+a.CheckoutToken))
		require.Regexp(t, "입금하신 12,000원은 주문 금액과 달라[^\"]*돌려드리는 중", page)
	})
}

func TestConsole_ARefundWronglyResolvedAsPaidIsNeverCalledRefunded(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.overdueRefund(5000)
	by := w.staff(actor.Support)
	const refunded = "환불했습니다|환불됨|환불 완료|부분 환불|직접 송금한|직접 송금으로"
	by.post(a.path("/cases/1"), "finding", "returned", "reason", "확인").followed().says("송금하지 마세요", "환불 미확인").neverSays(refunded)
	by.get("/orders").says("환불 미확인").neverSays("환불 5,000원")
	by.get("/log").says("PG사가 구매자에게 돌려줬습니다").neverSays(refunded)

	w.gateway.Heal()
	a.sync().is(http.StatusOK)
	by.get(a.path("")).says("환불 미지급", "구매자는 이 돈을 받지 못했습니다").neverSays(refunded)
	by.post(a.path("/cases/2"), "finding", "not_returned", "reason", "내역 없음").followed().says("5,000원을 아직 돌려줘야", "아직 다시 환불하지 마세요").neverSays(refunded)

	w.passInSteps(2*watchFor, watchFor/2)
	by.get("").says("지급되지 않은 환불", "걸린 돈 5,000원").neverSays("확인이 필요한 건이 없습니다")
	require.Equal(t, []string{"15,000원", "0원", "15,000원"}, by.todayOnHome())
	by.refunds(a, 1, "confirm").followed().says("5,000원을 환불했습니다").neverSays("아직 돌려줘야")
	by.get("").says("확인이 필요한 건이 없습니다")
	a.ends("PARTIALLY_REFUNDED", price, -5000)
}

func TestConsoleTakeBack_CorrectsHomeAndAMonthThatWasFiled(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.paid()
		a.refund("r:1", 11_000, paidByHand).is(http.StatusOK)
		w.jumpTo("04-02 09:00")
		require.NoError(t, w.CountSales())
		filed := w.statement("2090-03")
		require.Equal(t, money.Won(4000), filed.Totals.Net)

		by, path := w.staff(actor.Finance), a.path("/take-back?refund=r%3A1")
		require.NotContains(t, w.staff(actor.Support).get(a.path("")).says("재무 역할의 직원이").html, path)
		require.Contains(t, by.get(a.path("")).html, path)
		by.get(path).says("돈은 움직이지 않으며", "11,000원 → 0원")
		w.isRefused(func() screen { return by.post(path, "reason", "오타") }).is(http.StatusBadRequest)
		w.isRefused(func() screen { return by.post(path, "unpaid", "on") }).is(http.StatusBadRequest)
		for range 2 {
			by.post(path, "reason", "오타", "unpaid", "on").followed().says("11,000원 환불 기록을 철회했습니다", "구매자가 낸 돈 15,000원").neverSays("환불했습니다|환불 완료|부분 환불")
		}
		a.recorded("charge 15000", "refund -11000 by hand", "correction 11000 by hand")
		by.get("/log").says("11,000원 · 오타")
		require.Equal(t, []string{"15,000원", "0원", "15,000원"}, by.todayOnHome())
		by.get("").says("오늘 순매출 0원")

		w.runDailyJobOn("04-03")
		march := w.statement("2090-03")
		require.Equal(t, filed.Revision+1, march.Revision)
		require.Equal(t, money.Won(15_000), march.Totals.Net)
		require.Zero(t, march.ByHand)
		require.Contains(t, sheetOf(t, march, "요약"), "합계|13,636|1,364|0|15,000")
		require.Zero(t, w.statement("2090-04").Totals.Net)
		_, audited := w.audit(today)
		require.Zero(t, audited.Differences)
	})
}

func TestConsoleTakeBack_StopsIfTheGatewayHasPaidAfterAll(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.overdueRefund(5000)
	a.resolve("returned").is(http.StatusOK)
	w.Wait()
	w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 5000))
	w.gateway.Heal()
	w.staff(actor.Finance).post(a.path("/take-back?refund=r1"), "reason", "착오", "unpaid", "on").followed().says("5,000원을 환불했습니다").neverSays("철회")
	a.ends("PARTIALLY_REFUNDED", price, -5000)
}

func TestConsoleRefund_AllThatIsLeftDoesNotGrowAfterItWasShown(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a, by := w.paid(), w.staff(actor.Finance)
	a.refund("r1", 5000, paidByHand).is(http.StatusOK)
	require.Contains(t, by.refunds(a, 1, "", "scope", "all", "amount", "").says("10,000원을 돌려줍니다").html, `name="refunded" value="5000"`)
	by.post(a.path("/take-back?refund=r1"), "reason", "오타", "unpaid", "on").followed()
	w.Wait()
	by.refunds(a, 1, "confirm", "scope", "all", "amount", "", "refunded", "5000").is(http.StatusUnprocessableEntity).says("환불된 금액이 달라져")
	a.ends("PAID", price)
}
