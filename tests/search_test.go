package tests

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/web/wire"
)

func TestSearch_TakesWhateverIsPasted(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.paid(object{"reference": "주문 Cart-7", "customerId": "회원_Ab9", "amount": 23_400})
		w.paid()
		for _, value := range [][2]string{
			{"orderNo", a.OrderNo}, {"orderNo", a.id}, {"reference", a.Reference}, {"paymentKey", a.key},
			{"customerId", a.CustomerID}, {"approvalNumber", a.approvalNumber()}, {"amount", "₩23,400"},
		} {
			field, text := value[0], value[1]
			for _, pasted := range []string{
				text, `"` + text + `"`, "‘" + text + "’", "#" + text, "\t " + text + "\u00a0\r\n", "\u200b" + text + "\u200b",
				strings.ToLower(text), strings.ToUpper(text), norm.NFD.String(text),
			} {
				require.Equal(t, []string{field + " " + a.OrderNo}, w.search(pasted), "%q", pasted)
			}
		}
		for _, pasted := range []string{"주문번호: " + a.OrderNo + " 입니다", strings.ReplaceAll(a.OrderNo, "-", " – "), w.URL + "/console/orders/" + a.OrderNo} {
			require.Equal(t, []string{"orderNo " + a.OrderNo}, w.search(pasted), pasted)
		}
		require.Equal(t, []string{"approvalNumber " + a.OrderNo}, w.search(strings.TrimLeft(a.approvalNumber(), "0")))
		require.Equal(t, []string{"approvalNumber " + a.OrderNo}, w.search("승인번호: "+a.approvalNumber()))
		for _, pasted := range []string{"2만 3400원", "-23,400", "23,400원 오늘", "3/14 23,400원", "결제금액 23,400원"} {
			require.Equal(t, []string{"amount " + a.OrderNo}, w.search(pasted), pasted)
		}
		require.Empty(t, w.search("23,400원 어제"))
		w.staff(actor.Viewer).get("/search?q=" + url.QueryEscape(" #주문cart-7")).leadsTo("/console/orders/" + a.OrderNo)
	}, env("ORDER_PREFIX", "MyShop"))
}

func TestSearch_SaysWhatWasSearchedAndNeverPassesAFailureOffAsNotFound(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	by := w.staff(actor.Viewer)
	by.get("/search?q=%22감귤%22").says("감귤", "결제되지 않았다는 뜻은 아닙니다", "주문번호, 쇼핑몰 주문번호, 결제 키, 고객 ID, 구매자 이름")
	by.get("/search?q=12345").says("고객 ID, 카드 승인번호, 금액")
	by.get("/search?q=12345&from=someday").is(http.StatusBadRequest).says("기간을 읽을 수 없")
	for _, text := range []string{"", "\u200b", strings.Repeat("x", 301)} {
		w.call(get, "/search?q="+url.QueryEscape(text), nil).is(http.StatusBadRequest)
	}
	for _, text := range []string{"###", "\xff\x00", "99999999999999999999", "0", strings.Repeat("ﷺ", 300)} {
		require.Empty(t, w.search(text))
	}

	struck := w.aws.inject(1, func(c awsCall) bool { return strings.Contains(string(c.body), "customerId#") }, denied)
	require.NotContains(t, by.get("/search?q=member-1").is(http.StatusServiceUnavailable).text(), "찾지 못했습니다")
	require.Equal(t, 1, struck())
}

func TestFormat1_IsFoundByItsIDsAndAfterAMorningByAmount(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	_, attempts := w.loadFirstRelease()
	for reference, a := range attempts {
		require.Contains(t, w.search(`"`+strings.ToUpper(reference)+`"`), "reference "+a.OrderNo)
	}
	w.pass(time.Hour) // what is unsettled is written again, and so filed
	require.NoError(t, w.Audit())
	w.Wait()
	by := w.staff(actor.Viewer)
	var net int64
	for _, a := range attempts {
		by.get(a.path("")).is(http.StatusOK)
		if order := a.read(); len(order.Entries) > 0 {
			require.Equal(t, 1, strings.Count(strings.Join(w.list("limit=2&amount="+order.Amount.Grouped()), " "), a.OrderNo), a.Reference)
			for _, e := range order.Entries {
				if e.Sale {
					net += int64(e.Amount)
				}
			}
		}
	}
	require.Positive(t, net)
	by.get("").says("최근 30일 순매출 " + money.Won(net).Grouped() + "원")
}

func TestSearch_FindsAVirtualAccount(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.waiting()
		w.waiting()
		account := a.read().Attempts[0].Account
		hyphenated := account.Number[:4] + "-" + account.Number[4:7] + "-" + account.Number[7:]
		for _, text := range []string{account.Number, hyphenated, account.Bank + " " + hyphenated, "가상계좌: " + account.Number + " (" + account.Bank + ")"} {
			require.Equal(t, []string{"accountNumber " + a.OrderNo}, w.search(text), text)
		}
	})
}

func TestSearch_FindsThePaymentOfACardTextMessage(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	message := func(kind, amount string) string {
		return "[Web발신]\n신한카드(1234)" + kind + " 홍*동\n" + amount + "원(일시불)" + w.Now().In(clock.KST).Format("01/02 15:04") + "\n한번상점\n누적50,000원"
	}
	earlier := w.paid(object{"amount": 23_400})
	w.clock.Advance(20 * time.Minute)
	a, approved := w.paid(object{"amount": 23_400}), message("승인", "23,400")
	w.order(object{"amount": 23_400}) // nobody tried to pay it
	w.paid(object{"amount": 50_000})
	w.clock.Advance(20 * time.Minute)
	require.Equal(t, []string{"amount " + a.OrderNo}, w.search(approved))
	require.Equal(t, []string{"amount " + a.OrderNo, "amount " + earlier.OrderNo}, w.search(message("승인", "23,400")), "none is at that time")
	onlyAmount := func(text string) bool {
		return decode[wire.Found](w.call(get, "/search?q="+url.QueryEscape(text), nil).is(http.StatusOK)).OnlyAmountMatches
	}
	require.False(t, onlyAmount(approved))
	require.True(t, onlyAmount(message("승인", "23,400")))
	require.True(t, onlyAmount(strings.Replace(approved, "승인", "승인취소", 1)), "nothing has been refunded")
	require.False(t, onlyAmount(message("승인", "23,400")+" 승인번호"+a.approvalNumber()))
	w.staff(actor.Viewer).post("/search", "q", message("승인", "23,400")).followed().says("금액만 같은 주문", earlier.OrderNo)
	require.Equal(t, []string{"approvalNumber " + a.OrderNo}, w.search("승인번호"+a.approvalNumber()))

	w.clock.Advance(48 * time.Hour)
	a.refund("r1", 3000).is(http.StatusOK)
	require.Equal(t, []string{"amount " + a.OrderNo}, w.search(message("승인취소", "3,000")))

	// The buyer's card shows a charge whose reply was lost.
	lost := w.order(object{"amount": 7700}).authenticate()
	lost.injectAlways(fakepg.LostReply, "")
	lost.confirm().is(http.StatusGatewayTimeout)
	require.Equal(t, []string{"amount " + lost.OrderNo}, w.search(message("승인", "7,700")))
}

func TestSearch_FindsASubscriptionAndACustomerWithNoOrder(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	find := func(text string) wire.Found {
		return decode[wire.Found](w.call(get, "/search?q="+url.QueryEscape(text), nil).is(http.StatusOK))
	}
	card := w.registered()
	require.Equal(t, []string{customerID}, find(" "+strings.ToUpper(customerID)).CustomerIDs)
	s := card.subscribe(object{"reference": "club-7"})
	found := find("“CLUB-7”").Subscriptions
	require.Len(t, found, 1)
	require.Equal(t, s.id, found[0].SubscriptionID)
	require.Equal(t, []string{customerID}, find(customerID).CustomerIDs)
}
