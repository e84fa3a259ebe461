package tests

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/money"
	"hanbeon/shared/web/wire"
)

// search returns each match as its field and order number.
func (w *world) search(text string) (matches []string) {
	w.t.Helper()
	for _, m := range decode[wire.Found](w.call(get, "/search?q="+url.QueryEscape(text), nil).is(http.StatusOK)).Matches {
		matches = append(matches, string(m.Field)+" "+m.Order.OrderNo)
	}
	return matches
}

func TestSearch_TakesWhateverIsPasted(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.paid(object{"reference": "주문 Cart-7", "customerId": "회원_Ab9", "amount": 23_400})
		w.paid()
		for _, value := range [][2]string{
			{"orderNo", c.OrderNo}, {"orderNo", c.id}, {"reference", c.Reference}, {"paymentKey", c.key},
			{"customerId", c.CustomerID}, {"approvalNumber", c.approvalNumber()}, {"amount", "₩23,400"},
		} {
			field, text := value[0], value[1]
			for _, pasted := range []string{
				text, `"` + text + `"`, "‘" + text + "’", "#" + text, "\t " + text + "\u00a0\r\n", "\u200b" + text + "\u200b",
				strings.ToLower(text), strings.ToUpper(text), norm.NFD.String(text),
			} {
				require.Equal(t, []string{field + " " + c.OrderNo}, w.search(pasted), "%q", pasted)
			}
		}
		for _, pasted := range []string{"주문번호: " + c.OrderNo + " 입니다", strings.ReplaceAll(c.OrderNo, "-", " – "), w.URL + "/console/orders/" + c.OrderNo} {
			require.Equal(t, []string{"orderNo " + c.OrderNo}, w.search(pasted), pasted)
		}
		require.Equal(t, []string{"approvalNumber " + c.OrderNo}, w.search(strings.TrimLeft(c.approvalNumber(), "0")))
		require.Equal(t, []string{"approvalNumber " + c.OrderNo}, w.search("승인번호: "+c.approvalNumber()))
		for _, pasted := range []string{"2만 3400원", "-23,400", "23,400원 오늘", "3/14 23,400원", "결제금액 23,400원"} {
			require.Equal(t, []string{"amount " + c.OrderNo}, w.search(pasted), pasted)
		}
		require.Empty(t, w.search("23,400원 어제"))
		w.staff(actor.Viewer).get("/search?q=" + url.QueryEscape(" #주문cart-7")).leadsTo("/console/orders/" + c.OrderNo)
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

func TestList_ByCustomerIsExact(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	var want []string
	for _, id := range []string{"ab", "AB", "ab", "ab", "abc"} {
		if orderNo := w.order(object{"customerId": id}).OrderNo; id == "ab" {
			want = append([]string{orderNo}, want...)
		}
		w.clock.Advance(time.Hour)
	}
	require.Equal(t, want, w.list("customerId=ab&limit=1"))
	require.Equal(t, want[:2], w.list("customerId=ab&from=2090/3/14+10:00"))
	require.Len(t, w.search("Ab"), 4)
	for _, query := range []string{"customerId=", "approvalNumber=", "amount=", "amount=1.5", "amount=0", "approvalNumber=1&customerId=ab"} {
		name, _, _ := strings.Cut(query, "=")
		require.Contains(t, w.call(get, "/orders?"+query, nil).is(http.StatusBadRequest).Problem().Detail, name)
	}
}

func TestList_ByApprovalNumberHasTheChargeThatWasReturned(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(t *testing.T, w *world) {
		first, second := w.chargedTwice()
		for _, c := range []*attempt{first, second} {
			require.Equal(t, []string{c.OrderNo}, w.list("approvalNumber="+c.approvalNumber()))
		}
	})
}

func TestList_ByAmountHasWhatWasCreatedOrChargedInTheRangeOnce(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	deposit := w.waiting()
	w.paid(object{"amount": price + 1})
	w.clock.Advance(50 * time.Minute)
	slow := w.order().authenticate()
	w.clock.Advance(5 * time.Minute)
	unpaid := w.order()
	w.clock.Advance(4 * time.Minute)
	slow.confirm().is(http.StatusOK) // at 09:59
	w.clock.Advance(48 * time.Hour)
	w.succeedsAtGateway(w.gateway.Deposit(deposit.key))
	deposit.sync().is(http.StatusOK)

	for query, want := range map[string][]string{
		"":                            {deposit.OrderNo, unpaid.OrderNo, slow.OrderNo},
		"from=20900314&to=20900314":   {unpaid.OrderNo, slow.OrderNo, deposit.OrderNo},
		"from=today&to=today":         {deposit.OrderNo},
		"from=2090.3.15&to=yesterday": nil,
		"from=2090-03-14+09:58&to=2090-03-14+10:00": {slow.OrderNo},
	} {
		require.Equal(t, want, w.list("limit=1&amount=15,000&"+query), query)
	}
}

func TestFormat1_IsFoundByItsIDsAndAfterAMorningByAmount(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	_, cards := w.loadFirstRelease()
	for reference, c := range cards {
		require.Contains(t, w.search(`"`+strings.ToUpper(reference)+`"`), "reference "+c.OrderNo)
	}
	w.pass(time.Hour) // what is unsettled is written again, and so filed
	require.NoError(t, w.Audit())
	w.Wait()
	by := w.staff(actor.Viewer)
	var net int64
	for _, c := range cards {
		by.get(c.path("")).is(http.StatusOK)
		if order := c.read(); len(order.Entries) > 0 {
			require.Equal(t, 1, strings.Count(strings.Join(w.list("limit=2&amount="+order.Amount.Grouped()), " "), c.OrderNo), c.Reference)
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

func TestList_HasAChargeThatWasLearntTogetherWithItsRefund(t *testing.T) {
	t.Parallel()
	w := start(t, "toss", env("RECOVERY_POLICY", "complete"))
	c := w.stuck()
	w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 1000))
	w.pass(stuckAfter)
	c.recorded("charge 15000", "refund -1000")
	require.Equal(t, [][]string{{c.OrderNo}, {c.OrderNo}}, [][]string{w.list("by=paidAt"), w.list("approvalNumber=" + c.approvalNumber())})
}
