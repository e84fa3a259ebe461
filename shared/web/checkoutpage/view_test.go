package checkoutpage

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/payments/checkout"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/returnpage"
)

var (
	created = time.Date(2090, 3, 14, 0, 0, 0, 0, time.UTC)
	stack   = Stack{Offers: []checkout.Offer{{Method: payment.PayByCard}, {Method: payment.PayByKakaoPay}}}
)

// situationOf returns the situation of a buyer whose order has these attempts, a minute after its creation.
func situationOf(attempts ...payment.Attempt) returnpage.Situation {
	terms := payment.Terms{Reference: "r", Name: "감귤", Amount: 15_000, Lifetime: time.Hour, ReturnURL: "https://shop.example/done"}
	order := payment.NewOrder(terms, "SHOP-1", "ct_1", created)
	order.Attempts = attempts
	return returnpage.Situation{Order: order, Attempt: lastAttempt(order), Now: created.Add(time.Minute)}
}

func TestDescribe(t *testing.T) {
	t.Parallel()
	account := &payment.Account{BankName: "우리은행", Number: "1002"}
	var (
		ready    = payment.Attempt{Status: payment.AttemptReady}
		declined = payment.Attempt{Status: payment.AttemptFailed, Failure: &apperr.Reason{Message: "한도 초과"}}
		waiting  = payment.Attempt{Status: payment.AttemptWaitingForDeposit, Account: account}
		givenUp  = payment.Attempt{Status: payment.AttemptFailed, Account: account}
		paid     = payment.Attempt{PGOrderID: "SHOP-1_1", Status: payment.AttemptCompleted}
	)
	type change func(*returnpage.Situation, *Stack)
	none := func(*returnpage.Situation, *Stack) {}
	paused := func(_ *returnpage.Situation, stack *Stack) { stack.Offers = nil }
	for name, test := range map[string]struct {
		situation returnpage.Situation
		change    change
		state     State
		buttons   int
		// says matches the title and the message, and back is the end of the link to the shop.
		says, back string
	}{
		"new":          {situationOf(), none, StateOpen, 2, `^\n$`, "result=failed&code=USER_CANCEL"},
		"after Back":   {situationOf(ready), none, StateOpen, 2, `^\n$`, "result=failed&code=USER_CANCEL"},
		"declined":     {situationOf(declined), none, StateOpen, 2, "완료되지 않았습니다\n결제되지 않은 이유: 한도 초과\n아래에서 다시", "result=failed&code=payment_failed"},
		"account gone": {situationOf(givenUp, ready), none, StateOpen, 2, `^\n.*입금하지 마세요`, "code=USER_CANCEL"},
		"a cancel in the window": {
			situationOf(ready), func(s *returnpage.Situation, _ *Stack) { s.Arrival.Code, s.BuyerCanceled = "QUIT", true },
			StateOpen, 2, "결제를 취소하셨습니다", "result=failed&code=QUIT",
		},
		"being confirmed":    {situationOf(payment.Attempt{Status: payment.AttemptInProgress}), none, StateNotice, 0, "다시 결제하지 말고", "result=pending&code=outcome_unknown"},
		"awaiting a deposit": {situationOf(waiting), none, StateDeposit, 2, "입금을 기다리고", "result=waiting"},
		"closing an account": {situationOf(payment.Attempt{Status: payment.AttemptClosing, Account: account}), none, StateNotice, 0, "입금하지 마세요", "code=outcome_unknown"},
		"paid":               {situationOf(paid), none, StateNotice, 0, "결제가 완료되었습니다", "result=paid"},
		"refunded": {
			situationOf(paid), func(s *returnpage.Situation, _ *Stack) {
				s.Order.Entries = payment.Ledger{{PGOrderID: paid.PGOrderID, RefundID: "r", Amount: -15_000, Sale: true}}
			}, StateNotice, 0, "환불된 주문", "result=paid&code=order_refunded",
		},
		"expired": {
			situationOf(), func(s *returnpage.Situation, _ *Stack) { s.Now = created.Add(time.Hour) },
			StateNotice, 0, "기한이 지났습니다\n결제된 금액은 없습니다", "result=failed&code=order_expired",
		},
		"cancelled": {
			situationOf(declined), func(s *returnpage.Situation, _ *Stack) { s.Order.Closed = payment.OrderCanceled },
			StateNotice, 0, "취소된 주문입니다\n결제된 금액은 없습니다", "result=failed&code=order_canceled",
		},
		"held": {
			situationOf(), func(s *returnpage.Situation, _ *Stack) { s.Restore.NoticedAt = s.Now }, StateNotice, 0, "시스템 점검", "^",
		},
		"every gateway is paused": {situationOf(), paused, StateNotice, 0, "지금은 결제할 수 없습니다\n.*잠시 후 다시", "code=USER_CANCEL"},
		"paused, with an account": {situationOf(waiting), paused, StateDeposit, 0, "입금을 기다리고", "result=waiting"},
		"no attempt is left": {
			situationOf(slices.Repeat([]payment.Attempt{declined}, 20)...), paused, StateNotice, 0, "한도 초과\n이 주문은 지금 다시 결제할 수 없습니다", "code=payment_failed",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stack := stack
			test.change(&test.situation, &stack)
			v := Describe(test.situation, stack)
			require.Equal(t, test.state, v.State)
			require.Len(t, v.Buttons, test.buttons)
			require.Regexp(t, test.says, v.Title+"\n"+v.Message)
			require.Regexp(t, test.back+"$", v.ReturnURL)
			require.Equal(t, returnpage.Stay, v.Leave)
			require.Equal(t, test.state == StateDeposit, v.Account != nil)
		})
	}
}

func TestDescribe_NamesTheShopAndItsApp(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ setting, returnURL, shop, appScheme string }{
		"by the setting":   {"감귤 농장", "https://shop.example/done", "감귤 농장", ""},
		"else by its host": {"", "https://shop.example:8443/done", "shop.example", ""},
		"an app":           {"", "myshop://paid", "", "myshop://"},
		"a payment link":   {"", "", "", ""},
	} {
		s := situationOf()
		s.Order.ReturnURL = test.returnURL
		v := Describe(s, Stack{ShopName: test.setting})
		require.Equal(t, [2]string{test.shop, test.appScheme}, [2]string{v.Shop, v.AppScheme}, name)
	}
}

func TestDescribe_ShowsNothingOfThePayer(t *testing.T) {
	t.Parallel()
	s := situationOf(payment.Attempt{Status: payment.AttemptCompleted, ReceiptURL: "https://receipt.example/private", Details: &payment.Details{
		Kind: payment.MethodCard, CardNumber: "private", ApprovalNumber: "private", CashReceipt: &payment.CashReceipt{IssueNumber: "private"},
	}})
	s.Order.CustomerID, s.Order.Metadata = "private", map[string]string{"private": "private"}
	encoded, err := json.Marshal(Describe(s, stack))
	require.NoError(t, err)
	require.Contains(t, string(encoded), "카드")
	require.NotContains(t, string(encoded), "private")
}

func TestStyle_DrawsEveryMethod(t *testing.T) {
	t.Parallel()
	for _, method := range payment.Methods() {
		look := "background"
		if hints[method] != "" {
			look = "--icon"
		}
		require.Contains(t, style, `[data-method="`+string(method)+`"] { `+look)
	}
}

func TestNew_DropsTheTextAfterALink(t *testing.T) {
	t.Parallel()
	for _, given := range []string{"ct_AB27", "ct_AB27.", "ct_AB27)", "ct_AB27입니다", "ct_AB27%20"} {
		require.Equal(t, "ct_AB27", New("SHOP-1", given).Token, given)
	}
}

func TestDescribe_AsksTheGatewayForTheOrdersDepositDeadline(t *testing.T) {
	t.Parallel()
	for within, hours := range map[time.Duration]int{
		10 * time.Minute: 1, 90 * time.Minute: 1, payment.DefaultDepositWithin: 168, payment.MaxDepositWithin: 2160,
	} {
		s := situationOf()
		s.Order.DepositWithin = within
		require.Equal(t, hours, Describe(s, stack).DepositHours, within)
	}
}
