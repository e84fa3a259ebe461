package returnpage

import (
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/billing"
	"hanbeon/shared/gateway/toss"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/pagekit"
)

func form(t *testing.T, query string) url.Values {
	t.Helper()
	values, err := url.ParseQuery(query)
	require.NoError(t, err)
	return values
}

func TestNew(t *testing.T) {
	t.Parallel()
	authenticated := Arrival{Authenticated: true}
	for name, test := range map[string]struct {
		query string
		want  Page
	}{
		"authenticated": {"paymentKey=k&amount=5&orderId=SHOP-1_2&other=x", Page{
			Arrival: authenticated, Confirm: map[string]string{"orderId": "SHOP-1_2", "paymentKey": "k", "amount": "5"},
		}},
		"no order id":        {"paymentKey=k", Page{Arrival: authenticated, Confirm: map[string]string{"orderId": "SHOP-1_1", "paymentKey": "k"}}},
		"the window's error": {"code=X&message=why", Page{Arrival: Arrival{Code: "X"}, WindowMessage: "why"}},
		"the buyer's cancel": {"code=PAY_PROCESS_CANCELED&message=why", Page{Arrival: Arrival{Code: "PAY_PROCESS_CANCELED"}}},
		"only a message":     {"message=why", Page{}},
	} {
		test.want.PGOrderID, test.want.Token = "SHOP-1_1", "ct_1"
		require.Equal(t, test.want, New(toss.Driver{}, "SHOP-1_1", "ct_1", form(t, test.query)), name)
	}
}

func TestNewForCard(t *testing.T) {
	t.Parallel()
	for query, want := range map[string]Page{
		"authKey=a&customerKey=c": {Arrival: Arrival{Authenticated: true}, Confirm: map[string]string{"authKey": "a", "customerKey": "c"}},
		"code=X&message=why":      {Arrival: Arrival{Code: "X"}, WindowMessage: "why"},
	} {
		want.ForCard, want.CardID, want.Token = true, "card_1", "ct_1"
		require.Equal(t, want, NewForCard(toss.Driver{}, "card_1", "ct_1", form(t, query)), query)
	}
}

func TestArrivalOf(t *testing.T) {
	t.Parallel()
	require.Equal(t, Arrival{Authenticated: true, Code: "X"}, ArrivalOf(form(t, "authenticated=true&code=X")))
	require.Equal(t, Arrival{Code: strings.Repeat("X", 64)}, ArrivalOf(form(t, "authenticated=1&code="+strings.Repeat("X", 65))))
}

func TestRender_AllowsItsOwnCodeAndEscapesTheData(t *testing.T) {
	t.Parallel()
	for title, forCard := range map[string]bool{"결제를 확인하고": false, "카드 등록을 확인하고": true} {
		html, policy, err := Page{ForCard: forCard, WindowMessage: "</script><b>{{scripts}}"}.document().Render()
		require.NoError(t, err)
		require.Contains(t, html, "<title>"+title)
		require.Contains(t, html, `\u003c/script\u003e\u003cb\u003e{{scripts}}`)
		require.NotContains(t, html, "\nimport ")
		inline := regexp.MustCompile(`(?s)<(?:style|script type="module")>(.*?)</(?:style|script)>`).FindAllStringSubmatch(html, -1)
		require.Len(t, inline, 3)
		for _, match := range inline {
			require.Contains(t, policy, httpapi.SourceHash(match[1]))
		}
	}
}

func TestCardNotice(t *testing.T) {
	t.Parallel()
	created := time.Date(2090, 3, 14, 0, 0, 0, 0, time.UTC)
	is := func(status billing.CardStatus) func(*billing.Card) {
		return func(c *billing.Card) { c.Status, c.Failure = status, &apperr.Reason{Message: "정지된 카드"} }
	}
	pending, quit := is(billing.CardPending), Arrival{Code: "QUIT"}
	for name, test := range map[string]struct {
		change     func(*billing.Card)
		arrival    Arrival
		result     Result
		code, says string
		leave      Leave
	}{
		"about to confirm":     {pending, Arrival{Authenticated: true}, Pending, "outcome_unknown", "다시 등록하지 말고", Stay},
		"nothing was sent":     {pending, Arrival{}, Pending, "not_confirmed", "다른 창에서", Stay},
		"the buyer's cancel":   {pending, quit, Failed, "QUIT", "취소하셨습니다", LeaveNow},
		"the window's error":   {pending, Arrival{Code: "X"}, Failed, "X", "상점에서 다시 등록", LeaveAfterReading},
		"another tab confirms": {func(c *billing.Card) { c.Issue = &billing.Issue{} }, quit, Pending, "outcome_unknown", "다시 등록하지 말고", Stay},
		"expired":              {func(c *billing.Card) { c.CreatedAt = created.AddDate(0, 0, -7) }, quit, Failed, "registration_failed", "시간이 지났습니다", LeaveAfterReading},
		"registered":           {is(billing.CardActive), quit, Registered, "", "등록되었습니다", LeaveNow},
		"refused":              {is(billing.CardFailed), Arrival{}, Failed, "registration_failed", "정지된 카드", LeaveAfterReading},
		"failed later":         {func(c *billing.Card) { c.Status, c.RegisteredAt = billing.CardFailed, created }, Arrival{}, Failed, "card_unusable", "다른 카드를", LeaveAfterReading},
		"deleted":              {is(billing.CardDeleted), Arrival{}, Failed, "card_unusable", "삭제된 카드", LeaveAfterReading},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			card := &billing.Card{CardState: billing.CardState{
				CardID: "card_1", Reference: "ref", Status: billing.CardPending, CreatedAt: created, ReturnURL: "https://shop.example/cards",
			}}
			test.change(card)
			n := CardNotice(card, test.arrival, test.arrival == quit, created)
			require.Equal(t, test.result, n.Result)
			require.Equal(t, test.code, n.Code)
			require.Equal(t, test.leave, n.Leave)
			require.Equal(t, test.result != Pending, n.Final)
			require.Contains(t, n.Title+n.Message, test.says)
			require.Contains(t, n.ReturnURL, "https://shop.example/cards?cardId=card_1&reference=ref&result="+string(test.result))
		})
	}
}

func TestReceiptFacts(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		details payment.Details
		want    []pagekit.Fact
	}{
		"one payment":  {payment.Details{Kind: payment.MethodCard, Issuer: "신한", Installments: new(0)}, pagekit.Facts("결제 수단", "카드 (신한)", "할부", "일시불")},
		"installments": {payment.Details{EasyPayProvider: "토스페이", Installments: new(3)}, pagekit.Facts("결제 수단", "토스페이", "할부", "3개월")},
		"cash receipt": {payment.Details{CashReceipt: &payment.CashReceipt{IssueNumber: "730"}}, pagekit.Facts("현금영수증 번호", "730")},
	} {
		a := &payment.Attempt{Details: &test.details}
		require.Equal(t, test.want, append(paymentFacts(&payment.Order{}, a), receiptFacts(a)...), name)
	}
}

func TestAccountFacts_GivesTheDeadlineInKoreanTime(t *testing.T) {
	t.Parallel()
	facts := accountFacts(&payment.Account{DueAt: time.Date(2090, 3, 14, 15, 30, 0, 0, time.UTC)})
	require.Contains(t, facts, pagekit.Fact{Label: "입금 기한", Value: "2090년 3월 15일 00:30까지"})
}
