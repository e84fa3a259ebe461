package returnpage_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/returnpage"
	"hanbeon/tests/testkit"
)

// story builds an order step by step. Each step applies to the latest attempt, and the notice is for the
// first attempt.
type story struct {
	*payment.Order
	t  *testing.T
	at clock.Moment
}

func newStory(t *testing.T, returnURL string) *story {
	t.Helper()
	terms := payment.Terms{Reference: "A&B 1", Name: "감귤", Amount: 15_000, Lifetime: time.Hour, DepositWithin: 24 * time.Hour, ReturnURL: returnURL}
	s := &story{payment.NewOrder(terms, "SHOP-1", "", testkit.Epoch), t, clock.Moment{Timing: clock.DefaultTiming(), Now: testkit.Epoch}}
	return s.prepare()
}

func (s *story) id() string { return s.Attempts[len(s.Attempts)-1].PGOrderID }

func (s *story) prepare() *story {
	require.NoError(s.t, s.Prepare("gateway", false, "", s.at))
	return s
}

func (s *story) confirm() *story {
	require.NoError(s.t, s.Start(s.id(), "key"+s.id(), payment.Keys{}, s.at))
	return s
}

func (s *story) after(d time.Duration) *story {
	s.at.Now = s.at.Now.Add(d)
	return s
}

func (s *story) sees(p payment.Snapshot) *story {
	p.PGOrderID, p.PaymentKey, p.Amount = s.id(), "key"+s.id(), s.Amount
	s.Observe(s.id(), payment.Observation{LookUp: true, AskedAt: s.at.Now, Answer: payment.Answer{Verdict: payment.Found, Payment: p}}, s.at)
	return s
}

func (s *story) charged(refunded money.Won) *story {
	p := payment.Snapshot{State: payment.StateCharged, Balance: s.Amount - refunded}
	if refunded > 0 {
		p.Cancels = []payment.Cancel{{ID: "c", Amount: refunded}}
	}
	return s.sees(p)
}

func (s *story) declined() *story {
	return s.sees(payment.Snapshot{State: payment.StateFailed, Failure: apperr.Reason{Code: "LIMIT", Message: "한도 초과"}})
}

func (s *story) issued() *story {
	return s.sees(payment.Snapshot{State: payment.StateWaiting, Account: &payment.Account{BankName: "우리은행", Number: "계좌" + s.id()}})
}

func (s *story) closing() *story {
	s.StartClosing(s.id(), payment.CloseAbandoned, s.at)
	return s
}

func (s *story) closed() *story { return s.closing().sees(payment.Snapshot{State: payment.StateVoid}) }

func (s *story) givenUp() *story {
	s.StartNetCancel(s.id(), s.at)
	return s
}

func (s *story) abandoned() *story {
	s.Abandon(s.id(), payment.PolicyCancel, s.after(s.at.StuckAfter).at)
	return s
}

func (s *story) canceled() *story {
	s.Closed = payment.OrderCanceled
	return s
}

func (s *story) situation(arrival returnpage.Arrival) returnpage.Situation {
	return returnpage.Situation{Order: s.Order, Attempt: &s.Attempts[0], Arrival: arrival, BuyerCanceled: arrival.Code == quit.Code, Now: s.at.Now}
}

func (s *story) notice(arrival returnpage.Arrival) returnpage.Notice {
	return returnpage.PaymentNotice(s.situation(arrival))
}

var (
	empty         = returnpage.Arrival{}
	authenticated = returnpage.Arrival{Authenticated: true}
	quit          = returnpage.Arrival{Code: "QUIT"}
)

func TestPaymentNotice(t *testing.T) {
	t.Parallel()
	order := func() *story { return newStory(t, "https://shop.example/done") }
	const again, notAgain = "다시 결제해 주세요", "다시 결제하지 말고"
	for name, test := range map[string]struct {
		story   *story
		arrival returnpage.Arrival
		// want is the result, the code, whether it is final, and when to leave.
		want, says, neverSays string
	}{
		"about to confirm":            {order(), authenticated, "pending outcome_unknown false never", notAgain, again},
		"a tab that brought nothing":  {order(), empty, "pending not_confirmed false never", again, notAgain},
		"the buyer's own cancel":      {order(), quit, "failed QUIT true now", again, notAgain},
		"the window's error":          {order(), returnpage.Arrival{Code: "X"}, "failed X true after_reading", "청구된 금액은 없습니다", notAgain},
		"in progress":                 {order().confirm(), empty, "pending outcome_unknown false never", notAgain, again},
		"a cancel, while in progress": {order().confirm(), quit, "pending outcome_unknown false never", notAgain, again},
		"paid":                        {order().confirm().charged(0), authenticated, "paid  true now", "완료되었습니다", again},
		"partly refunded":             {order().confirm().charged(0).charged(3000), empty, "paid  true now", "환불한 금액 3,000원", again},
		"refunded":                    {order().confirm().charged(0).charged(15_000), authenticated, "paid order_refunded true after_reading", "환불된 주문", "완료되었습니다"},
		"declined":                    {order().confirm().declined(), authenticated, "failed payment_failed true after_reading", "한도 초과", notAgain},
		"declined, then paid":         {order().confirm().declined().prepare().confirm().charged(0), empty, "paid order_paid true now", "이미 결제된", again},
		"declined, then in progress":  {order().confirm().declined().prepare().confirm(), empty, "pending outcome_unknown false never", notAgain, again},
		"declined, then expired":      {order().confirm().declined().after(time.Hour), empty, "failed order_expired true after_reading", "새로 주문", again},
		"a cancel, once expired":      {order().after(time.Hour), quit, "failed order_expired true after_reading", "기한이 지났습니다", again},
		"a cancel, once cancelled":    {order().canceled(), quit, "failed order_canceled true after_reading", "취소된 주문", again},
		"being net-cancelled":         {order().confirm().givenUp().charged(0), empty, "pending outcome_unknown false never", notAgain, again},
		"net-cancelled":               {order().confirm().givenUp().charged(15_000), empty, "failed payment_net_canceled true after_reading", "15,000원은 자동으로 취소", notAgain},
		"abandoned":                   {order().confirm().abandoned(), empty, "failed payment_net_canceled false after_reading", "모두 돌려드립니다", notAgain},
		"abandoned, then paid":        {order().confirm().abandoned().charged(0).prepare().confirm().charged(0), empty, "paid order_paid false after_reading", "돌려드리는 중", again},
		"an account":                  {order().confirm().issued(), authenticated, "waiting  false now", "계좌번호 계좌SHOP-1_1", again},
		"past its deadline":           {order().confirm().issued().after(24 * time.Hour), empty, "pending outcome_unknown false never", "입금하지 마세요", "계좌SHOP"},
		"being closed":                {order().confirm().issued().closing(), empty, "pending outcome_unknown false never", "입금하지 마세요", "계좌SHOP"},
		"closed":                      {order().confirm().issued().closed(), authenticated, "failed payment_failed true after_reading", "닫혔습니다", "계좌SHOP"},
		"replaced by another":         {order().confirm().issued().closed().prepare().confirm().issued(), empty, "waiting awaiting_deposit false after_reading", "계좌SHOP-1_2", "계좌SHOP-1_1"},
		"a later account, closed":     {order().prepare().confirm().issued().closed(), quit, "failed QUIT true after_reading", "입금하지 마세요", "계좌SHOP"},
		"a deposit that was undone":   {order().confirm().issued().charged(0).issued(), empty, "waiting  false after_reading", "입금이 취소되었습니다", "완료되었습니다"},
		"a fresh deposit":             {order().confirm().issued().charged(0), empty, "paid  false now", "완료되었습니다", "계좌SHOP"},
		"an older one":                {order().confirm().issued().charged(0).after(5 * time.Minute), empty, "paid  true now", "완료되었습니다", "계좌SHOP"},
	} {
		n := test.story.notice(test.arrival)
		want := strings.Split(test.want, " ")
		require.EqualValues(t, want[0], n.Result, "%s: Result", name)
		require.Equal(t, want[1], n.Code, "%s: Code", name)
		require.Equal(t, want[2] == "true", n.Final, "%s: Final", name)
		require.EqualValues(t, want[3], n.Leave, "%s: Leave", name)
		text := fmt.Sprint(n.Title, n.Message, n.Facts)
		require.Contains(t, text, test.says, name)
		require.NotContains(t, text, test.neverSays, name)
	}
}

func TestPaymentNotice_SaysOnlyWhatIsKnownOfTheMoney(t *testing.T) {
	t.Parallel()
	order := func() *story { return newStory(t, "") }
	// entered puts entries on the latest attempt.
	entered := func(s *story, entries ...payment.Entry) *story {
		for _, e := range entries {
			e.PGOrderID, e.At = s.id(), s.at.Now
			s.Entries = append(s.Entries, e)
		}
		return s
	}
	closed := func() *story { return order().confirm().issued().closed() }
	deposit := payment.Entry{Kind: payment.EntryCharge, Amount: 12_000, Deposit: true}
	bounced, unconfirmed := order().confirm().charged(0).charged(15_000), order().confirm().charged(0).charged(15_000)
	bounced.OpenCase(payment.Case{Kind: payment.CaseRefundBounced, Subject: bounced.id()}, bounced.at)
	unconfirmed.Refunds[0].CancelID, unconfirmed.Refunds[0].Unverified = "", true
	takenBack := order().confirm().charged(0)
	require.NoError(t, takenBack.StartRefund(payment.RefundRequest{RefundID: "r", Amount: 15_000, Manual: true}, payment.RefundForm{}, payment.Observation{}, takenBack.at))
	require.NoError(t, takenBack.TakeBackRefund(payment.TakeBack{RefundID: "r"}, takenBack.at))

	returnBounced := entered(closed(), deposit, payment.Entry{Kind: payment.EntryReturn, Amount: -12_000})
	returnBounced.OpenCase(payment.Case{Kind: payment.CaseRefundBounced, Subject: returnBounced.id()}, returnBounced.at)

	const refunded = "환불했|환불된|환불한"
	for name, tc := range map[string]struct {
		story           *story
		says, neverSays string
	}{
		"a refund that bounced":        {bounced, "환불금이 입금되지 않았습니다", refunded},
		"a return that bounced":        {returnBounced, "계좌에 들어가지 않았습니다", "반환 처리"},
		"an unconfirmed refund":        {unconfirmed, "환불을 확인하고 있습니다", refunded},
		"a refund that was taken back": {takenBack, "결제가 완료되었습니다", refunded},
		"a deposit of the wrong sum":   {entered(closed(), deposit), "입금하신 12,000원은 주문 금액과 달라.*돌려드리는 중", "청구된 금액은 없"},
		"once the order has expired":   {entered(closed(), deposit).after(48 * time.Hour), "12,000원은 돌려드리는 중", "청구된 금액은 없"},
		"paid back by hand": {
			entered(closed(), deposit, payment.Entry{Kind: payment.EntryReturn, Amount: -12_000, ByHand: true}), "12,000원은 상점에서 직접", "자동으로",
		},
		"paid back partly by hand": {
			entered(closed(), deposit, payment.Entry{Kind: payment.EntryReturn, Amount: -4000}, payment.Entry{Kind: payment.EntryReturn, Amount: -8000, ByHand: true}),
			"4,000원은 결제사에서 반환 처리했고, 8,000원은 상점에서 직접", "12,000원은 상점에서",
		},
		"returned in the gateway's console": {entered(closed(), deposit, payment.Entry{Kind: payment.EntryReturn, Amount: -12_000}), "12,000원은 반환 처리", "자동으로"},
		"returned on an operator's word": {
			entered(closed(), deposit, payment.Entry{Kind: payment.EntryReturn, Amount: -12_000, Vouched: true}), "취소 결과를 확인하고", "반환 처리|취소했습니다",
		},
		"a deposit on a later attempt": {entered(order().prepare().confirm().issued().closed(), deposit), "12,000원은 돌려드리는 중", "\n청구된 금액은 없"},
		"a charge being net-cancelled": {order().confirm().givenUp().charged(0), "15,000원은 돌려드리는 중", "청구된 금액은 없"},
	} {
		n := tc.story.notice(returnpage.Arrival{Code: "X"})
		text := fmt.Sprint(n.Title, "\n", n.Message, n.Facts)
		require.Regexp(t, tc.says, text, name)
		require.NotRegexp(t, tc.neverSays, text, name)
	}
}

func TestPaymentNotice_SendsNobodyBackToAShopThatGaveNoAddress(t *testing.T) {
	t.Parallel()
	n := newStory(t, "").notice(quit)
	require.Empty(t, n.ReturnURL)
	require.NotContains(t, n.Message, "상점에서")
}

func TestPaymentNotice_AddsEachParameterOnce(t *testing.T) {
	t.Parallel()
	for given, want := range map[string]string{
		"https://shop.example/done":                               "https://shop.example/done?OURS",
		"https://shop.example/?a=b%20c&orderNo=7&%63ode=x&a=2#/r": "https://shop.example/?a=b%20c&a=2&OURS#/r",
		"myshop://paid?result":                                    "myshop://paid?OURS",
	} {
		want = strings.Replace(want, "OURS", "orderNo=SHOP-1&reference=A%26B%201&result=failed&code=QUIT", 1)
		require.Equal(t, want, newStory(t, given).notice(quit).ReturnURL)
	}
}

func TestPaymentNotice_WarnsOfAccountsAndUndoneDeposits(t *testing.T) {
	t.Parallel()
	order := func() *story { return newStory(t, "") }
	undone := func() *story { return order().confirm().issued().charged(0).issued() }
	givenUp := func() *story { return order().confirm().issued().closed().prepare() }
	const wasUndone, doNotDeposit = "은행에서 입금이 취소되었습니다", "그 계좌에는 입금하지 마세요"
	for name, test := range map[string]struct {
		story *story
		// own is the index of the buyer's attempt.
		own             int
		says, neverSays string
	}{
		"undone, and the account is closing":    {undone().closing(), 0, wasUndone, "곧 반영됩니다"},
		"undone, and the account has closed":    {undone().closed(), 0, wasUndone + ".*\n.*" + doNotDeposit, "다시 입금"},
		"undone, and the order has expired":     {undone().closed().after(48 * time.Hour), 0, wasUndone, "금액은 없습니다"},
		"undone, and the order is cancelled":    {undone().closed().canceled(), 0, wasUndone, "금액은 없습니다"},
		"undone on an earlier attempt":          {undone().closed().prepare().canceled(), 1, wasUndone, "금액은 없습니다"},
		"undone, and deposited again":           {undone().charged(0), 0, "결제가 완료되었습니다", wasUndone},
		"a cancel after giving up an account":   {givenUp(), 1, doNotDeposit, "계좌SHOP"},
		"a decline after giving up an account":  {givenUp().confirm().declined(), 1, doNotDeposit, "계좌SHOP"},
		"a new account after giving one up":     {givenUp().confirm().issued(), 1, doNotDeposit + "(?s:.*)계좌SHOP-1_2", "계좌SHOP-1_1"},
		"a payment after giving up an account":  {givenUp().confirm().charged(0), 1, "이 창을 닫으셔도 됩니다", doNotDeposit},
		"an earlier attempt that had no answer": {order().confirm().abandoned().prepare(), 1, "앞서 시도한 결제는.*모두 돌려드립니다", doNotDeposit},
	} {
		situation := test.story.situation(quit)
		situation.Attempt = &test.story.Attempts[test.own]
		n := returnpage.PaymentNotice(situation)
		text := fmt.Sprint(n.Title, "\n", n.Message, n.Facts)
		require.Regexp(t, test.says, text, name)
		require.NotRegexp(t, test.neverSays, text, name)
	}
}

func TestPaymentNotice_SaysThatNothingWasChargedOnlyIfThatIsKnown(t *testing.T) {
	t.Parallel()
	order := func() *story { return newStory(t, "") }
	refused, withCase := order().confirm(), order()
	refused.ApprovalAnswered(refused.id(), payment.Answer{Verdict: payment.Refused}, payment.Run{Trigger: payment.FirstConfirm}, refused.at)
	withCase.OpenCase(payment.Case{Kind: payment.CaseUnrecordedPayment, Subject: withCase.id()}, withCase.at)
	restored := record.Restore{NoticedAt: testkit.Epoch.Add(time.Second), FinishedAt: testkit.Epoch.Add(time.Minute)}
	for name, test := range map[string]struct {
		story   *story
		restore record.Restore
		want    bool
	}{
		"never confirmed":                    {story: order(), want: true},
		"refused":                            {story: refused, want: true},
		"an account that closed empty":       {story: order().confirm().issued().closed(), want: true},
		"a failure that is still watched":    {story: order().confirm().declined()},
		"an approval with no answer":         {story: order().confirm().abandoned()},
		"the same, on a later attempt":       {story: order().prepare().confirm().abandoned()},
		"a charge that was net-cancelled":    {story: order().prepare().confirm().givenUp().charged(15_000)},
		"a payment that the gateway lists":   {story: withCase},
		"an order from before a restore":     {story: order(), restore: restored},
		"a deposit that the bank has undone": {story: order().confirm().issued().charged(0).issued().closed()},
	} {
		for _, closed := range []payment.OrderStatus{payment.OrderExpired, payment.OrderCanceled} {
			test.story.Closed = closed
			situation := test.story.situation(empty)
			situation.Restore = test.restore
			require.Equal(t, test.want, strings.Contains(returnpage.PaymentNotice(situation).Message, "결제된 금액은 없습니다"), "%s, %s", name, closed)
		}
	}
}

func TestPaymentNotice_AfterARestore(t *testing.T) {
	t.Parallel()
	situation := newStory(t, "https://shop.example/done").situation(quit)
	situation.Restore.NoticedAt = testkit.Epoch.Add(time.Second)
	held := returnpage.PaymentNotice(situation)
	require.Equal(t, []any{returnpage.Pending, false, ""}, []any{held.Result, held.Payable, held.ReturnURL})
	require.Contains(t, held.Message, "시스템 점검")

	situation.Restore.FinishedAt = testkit.Epoch.Add(time.Minute)
	require.Equal(t, "order_expired", returnpage.PaymentNotice(situation).Code)
}

func TestPaymentNotice_OfAnAttemptOfTheHostedCheckout(t *testing.T) {
	t.Parallel()
	order := func() *story { return newStory(t, "https://shop.example/done") }
	overtaken := returnpage.Arrival{Code: "idempotency_mismatch"}
	const back = "https://pay.example/checkout?attempt=SHOP-1_1"
	for name, test := range map[string]struct {
		story       *story
		arrival     returnpage.Arrival
		checkoutURL string
		leave       returnpage.Leave
		says        string
	}{
		"a cancel":                    {order(), quit, back + "&code=QUIT", returnpage.LeaveNow, "취소하셨습니다"},
		"a decline":                   {order().confirm().declined(), authenticated, back, returnpage.LeaveNow, "한도 초과"},
		"another window's decline":    {order().confirm().declined(), overtaken, back + "&code=idempotency_mismatch", returnpage.LeaveNow, "다른 창에서 먼저"},
		"an account":                  {order().confirm().issued(), authenticated, back, returnpage.LeaveNow, "입금을 기다리고"},
		"a tab that brought nothing":  {order(), empty, back, returnpage.Stay, "아직 결제되지"},
		"about to confirm":            {order(), authenticated, "", returnpage.Stay, "다시 결제하지 말고"},
		"in progress":                 {order().confirm(), quit, "", returnpage.Stay, "다시 결제하지 말고"},
		"paid":                        {order().confirm().charged(0), authenticated, "", returnpage.LeaveNow, "완료되었습니다"},
		"paid in the other window":    {order().confirm().charged(0), overtaken, "", returnpage.LeaveNow, "이미 결제된"},
		"a cancel, once it's expired": {order().after(time.Hour), quit, "", returnpage.LeaveAfterReading, "기한이 지났습니다"},
	} {
		situation := test.story.situation(test.arrival)
		situation.CheckoutURL = "https://pay.example/checkout"
		n := returnpage.PaymentNotice(situation)
		require.Equal(t, test.checkoutURL, n.CheckoutURL, name)
		require.Equal(t, test.checkoutURL != "", n.Payable, name)
		require.Equal(t, test.leave, n.Leave, name)
		require.Contains(t, n.Title+n.Message, test.says, name)
	}
}
