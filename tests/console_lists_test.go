package tests

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit"
)

// exportedRows returns a workbook's rows without the headings, each as its cells joined by |.
func exportedRows(t *testing.T, file []byte) (lines []string) {
	t.Helper()
	book, err := excelize.OpenReader(bytes.NewReader(file))
	require.NoError(t, err)
	rows, err := book.GetRows("hanbeon")
	require.NoError(t, err)
	for _, row := range rows[1:] {
		require.LessOrEqual(t, len(row), len(rows[0]), "a cell has no heading")
		lines = append(lines, strings.Join(row, "|"))
	}
	return lines
}

// exported follows the page's export link, and returns the file's rows.
func (s screen) exported() []string {
	s.t.Helper()
	file := s.is(http.StatusOK).opens("export").is(http.StatusOK)
	require.Regexp(s.t, `^attachment; filename=hanbeon-([a-z-]+|audits-\d{4}-\d\d-\d\d)-\d{8}-\d{4}\.xlsx$`, file.header.Get("Content-Disposition"))
	return exportedRows(s.t, []byte(file.html))
}

func TestConsoleRefunds_AddUpToHome(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	first, second := w.refundsOfTwoDays()
	by := w.staff(actor.Viewer)
	require.Equal(t, "7,000원", by.todayOnHome()[1])
	day := by.get("/refunds?from=yesterday&to=yesterday").
		says("환불 합계 7,000원", second.OrderNo, "4,000원", "관리자 화면", first.OrderNo, "2,000원", "직접 송금", "800원 합계에서 제외 철회됨", "1,000원")
	require.NotContains(t, day.text(), "900원")
	require.Regexp(t, `(?s)\|4,000\|0\|.*\|2,000\|0\|.*\|0\|800\|.*\|1,000\|0\|`, strings.Join(day.exported(), "\n"))
	by.get("/refunds?from=today").says("환불 합계 500원")

	// The total of a range that has several pages.
	for i := range 26 {
		first.refund(fmt.Sprint("more-", i), 10, paidByHand).is(http.StatusOK)
		second.refund(fmt.Sprint("more-", i), 10, paidByHand).is(http.StatusOK)
	}
	by.get("/refunds?from=yesterday").says("환불 합계 8,020원 이 페이지")
	long := by.get("/refunds").says("이 페이지", "전체 합계를 보려면")
	require.Len(t, long.exported(), 57)

	behind := orders.BackfillProgress{Through: w.Now().Add(-time.Hour), Cursor: "0#"}
	require.NoError(t, testkit.TablesOver(w.store).Save(t.Context(), orders.BackfillKey, behind))
	by.get(by.get("/refunds").says("아직 빠져 있을 수").linkOf("export")).is(http.StatusBadRequest)
}

func TestConsoleFailures_ShowTheirReasons(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	untouched := w.order(object{"orderName": "그대로 둔 장바구니"})
	retried := w.order().declined("REJECT_CARD_COMPANY", payment.PayByTossPay)
	retried.authenticate().confirm().is(http.StatusOK)
	gaveUp := w.order(object{"buyer": gildong}).declined("REJECT_CARD_PAYMENT", payment.PayByCard)
	w.pass(time.Hour)

	by := w.staff(actor.Viewer)
	by.get("/failures?from=today").says("실패한 시도 2건", gaveUp.OrderNo, "홍*동", "신용·체크카드", "REJECT_CARD_PAYMENT", retried.OrderNo, "토스페이", "다시 결제함")
	for _, filter := range []string{"method=card", "reason=reject_card_payment", "gateway=toss&method=card"} {
		page := by.get("/failures?"+filter).says("실패한 시도 1건", gaveUp.OrderNo)
		require.Len(t, page.exported(), 1)
	}
	by.get("/failures?gateway=nicepay").says("실패한 시도 0건")
	by.get("/failures?gateway=nobody").is(http.StatusBadRequest)

	list := by.get("/orders").says(gaveUp.OrderNo, "결제 실패", untouched.OrderNo)
	require.Equal(t, 1, strings.Count(list.html, `<span class="badge bad">결제 실패`))
	require.Contains(t, by.get(gaveUp.path("")).html, `결제 실패</span></h1>`)
	require.NotContains(t, by.get(retried.path("")).html, `결제 실패</span></h1>`)
	require.Len(t, by.get("/orders?by=paid&amount=15000").exported(), 1)
	require.Len(t, by.get("/orders?by=failed&amount=15000&status=PAID").exported(), 1)
	by.get("/orders?by=someday").is(http.StatusBadRequest)
}

func TestConsoleFailures_SayIfMoneyWasTaken(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a, by := w.stuck(), w.staff(actor.Viewer)
	w.clock.Advance(stuckAfter)
	a.prepare().is(http.StatusOK) // the buyer tries again, which abandons the first attempt
	w.Wait()
	by.get("/failures").says("실패한 시도 1건", "NO_ANSWER 청구됐을 수 있음")

	w.pass(10 * time.Minute)
	a.ends("OPEN", price, -price)
	require.Contains(t, by.get("/failures").says("실패한 시도 1건", "청구 뒤 돌려줌").exported()[0], "|청구 뒤 돌려줌|")
}

func TestConsoleSearch_KeepsABuyerOutOfURLsAndTheStaffLog(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.paid(object{"buyer": gildong, "customerId": "member-7", "orderName": "=SUM(A1)", "reference": "0012345678901234567"})
	by := w.staff(actor.Viewer)
	sent := by.post("/search", "q", "010 2468 1357").leadsTo("/console/search?s=")
	results := sent.followed().says(a.OrderNo, "member-7 · 홍*동 · 010-****-1357")
	require.Contains(t, results.exported()[0], "|0012345678901234567|=SUM(A1)|15,000|결제 완료|member-7|홍*동|010-****-1357|gi***@example.com|")
	w.staff(actor.Support).request(get, w.URL+sent.header.Get("Location"), nil).is(http.StatusBadRequest).says("다시 검색하세요")
	by.post("/search", "q", "MEMBER-7").followed().leadsTo("/console/customer?id=member-7")

	for range 20 {
		w.order(object{"buyer": gildong})
	}
	results = by.post("/search", "q", "01024681357").followed()
	require.Empty(t, results.linkOf("export"), "it would be cut")
	by.get("/export/search?q=01024681357").is(http.StatusBadRequest)
	require.NotRegexp(t, `(href|action)="[^"]*24681357`, results.html)
	all := by.get(html.UnescapeString(regexp.MustCompile(`/orders\?buyer=[^"]+`).FindString(results.html)))
	require.Len(t, all.exported(), 21)
	by.get("/orders?buyer=damaged").is(http.StatusBadRequest)

	log := by.get("/log").says("목록 내려받기 21행 · buyer hanbeon-orders").says("목록 내려받기 1행 hanbeon-search")
	require.NotContains(t, log.text(), "1357")
}

func TestConsoleExport_OfEachOtherList(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m := w.member()
	m.giveCases()
	cash, by := w.order(object{"amount": 120_000}).confirmedWith(byTransfer), w.staff(actor.Viewer)
	waiting, rejected := w.paid(), w.paid()
	w.limited().asks(waiting)
	w.limited().asks(rejected)
	w.staff(actor.Support).decides(rejected, "reject").is(http.StatusSeeOther)
	require.Regexp(t, waiting.OrderNo+`\|.*\|12,?000\|.*승인 대기.*\n.*`+rejected.OrderNo+`.*반려`, strings.Join(by.get("/approvals").exported(), "\n"))
	for path, want := range map[string]string{
		"/subscriptions": m.id, "/cases": m.id, "/customer?id=" + customerID: m.latest().OrderNo, "/log": "로그인", "/missing-receipts": cash.OrderNo,
	} {
		require.Contains(t, strings.Join(by.get(path).exported(), "\n"), want, path)
	}
	require.Empty(t, by.get("/subscriptions?status=PAUSED").exported())
	require.Empty(t, by.get("/missing-receipts?overdue=1").exported())

	refused := w.paid()
	refused.inject(fakepg.Decline, fakepg.OpCancel)
	w.staff(actor.Support).refunds(refused, 0, "confirm").is(http.StatusSeeOther)
	require.Regexp(t, refused.OrderNo+`\|.*\|.*실패`, strings.Join(by.get("/log").exported(), "\n"))

	// No file leaves unless the export is in the staff log.
	struck := w.aws.inject(3, writing("export"), denied)
	require.Empty(t, by.get("/export/orders").is(http.StatusServiceUnavailable).header.Get("Content-Disposition"))
	require.NotZero(t, struck())
}

// manyLongOrders stores more text than one exported file takes.
func (w *world) manyLongOrders() (count int) {
	w.t.Helper()
	const many = 750
	long := strings.Repeat("😀", 100)
	for i := range uint16(many) {
		terms := payment.Terms{Reference: fmt.Sprint(long, i), CustomerID: long, Name: long + long, Amount: price, Lifetime: time.Hour}
		order := payment.NewOrder(terms, payment.NewOrderNo("SHOP", w.Now(), i), "", w.Now())
		order.Version = 2
		item := engine.Item{Key: orders.Kind.Key(order.OrderNo), Format: 2, Value: order, Listing: orders.Kind.Listing(order)}
		require.NoError(w.t, w.store.Commit(w.t.Context(), engine.Transaction{Items: []engine.Item{item}}))
	}
	return many
}

func TestConsoleExport_ALongListComesInPartsThatHoldEveryRowOnce(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	count, by := w.manyLongOrders(), w.staff(actor.Viewer)
	parts, rows := 0, map[string]int{}
	for link := "/export/orders?status=OPEN"; link != ""; parts++ {
		part := by.get(link).says("여러 파일로 나눕니다", fmt.Sprint(parts+1, "번째 파일 저장"))
		_, encoded, _ := strings.Cut(part.linkOf("save"), ";base64,")
		file, err := base64.StdEncoding.DecodeString(encoded)
		require.NoError(t, err)
		for _, row := range exportedRows(t, file) {
			rows[row]++
			require.Equal(t, 1, rows[row])
		}
		link = part.linkOf("next-part")
		w.clock.Advance(time.Second)
		w.order() // a new order must not shift the later parts
	}
	require.Equal(t, 2, parts)
	require.Len(t, rows, count)
}
