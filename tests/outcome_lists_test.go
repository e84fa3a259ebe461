package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

// declined has the gateway decline a new attempt at the order. Each call comes a second after the one before.
func (s *sale) declined(code string, method payment.Method) *sale {
	s.t.Helper()
	s.clock.Advance(time.Second)
	prepared := decode[wire.Prepared](s.prepare(object{"method": method}).is(http.StatusOK))
	p := s.gateway.Authenticate(fakepg.Purchase{OrderID: prepared.PGOrderID, Amount: int64(s.Amount)})
	s.addFault(fakepg.Fault{Kind: fakepg.Decline, Op: fakepg.OpApprove, OrderID: s.OrderNo, Code: code})
	s.call(post, "/payments/confirm", s.gateway.Callback(p)).is(http.StatusPaymentRequired)
	return s
}

func TestListOrders_ByFailedAt(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	w.order()
	twice := w.order().declined("REJECT_CARD_PAYMENT", payment.PayByCard).declined("REJECT_CARD_COMPANY", payment.PayByTossPay)
	twice.authenticate().confirm().is(http.StatusOK)
	other := w.order(object{"amount": 7000}).at("nicepay").declined("", payment.PayByCard)
	w.clock.Advance(time.Second)
	lost := w.stuck()
	w.pass(stuckAfter)
	w.pass(24 * time.Hour)

	for query, want := range map[string][]string{
		"from=yesterday&to=yesterday":     {lost.OrderNo, other.OrderNo, twice.OrderNo},
		"from=today":                      nil,
		"gateway=nicepay":                 {other.OrderNo},
		"method=card":                     {other.OrderNo, twice.OrderNo},
		"method=unknown":                  {lost.OrderNo},
		"gatewayCode=REJECT_CARD_PAYMENT": {twice.OrderNo},
		"gatewayCode=NO_ANSWER":           {lost.OrderNo},
		"status=PAID":                     {twice.OrderNo},
		"amount=7000":                     {other.OrderNo},

		"method=tosspay&gatewayCode=REJECT_CARD_PAYMENT": nil,
	} {
		require.Equal(t, want, w.listOneByOne("by=failedAt&"+query), query)
	}
	for _, query := range []string{"gateway=toss", "by=failedAt&gateway=tos", "by=failedAt&method=cash", "by=failed&amount=7000"} {
		w.call(get, "/orders?"+query, nil).is(http.StatusBadRequest)
	}
}

// refundsOfTwoDays makes refunds of every kind. Those of the first day add up to 7,000 won, and those of the second to 500.
func (w *world) refundsOfTwoDays() (first, second *attempt) {
	w.t.Helper()
	w.clock.Advance(-24 * time.Hour)
	first, second = w.paid(object{"customerId": "kim"}), w.paid()
	w.clock.Advance(24 * time.Hour)
	first.refund("api", 1000).is(http.StatusOK)
	first.refund("never-paid", 800, paidByHand).is(http.StatusOK)
	w.clock.Advance(time.Second)
	first.refund("manual", 2000, paidByHand).is(http.StatusOK)
	w.clock.Advance(time.Second)
	w.succeedsAtGateway(w.gateway.ConsoleRefund(second.key, 4000))
	first.inject(fakepg.Decline, fakepg.OpCancel)
	first.refund("refused", 900).is(http.StatusUnprocessableEntity)

	w.clock.Advance(24 * time.Hour)
	second.sync().is(http.StatusOK)
	first.takeRefundBack("never-paid").is(http.StatusOK)
	w.Wait() // a take-back starts a look-up, which holds the lock
	first.refund("later", 500).is(http.StatusOK)
	return first, second
}

func TestListOrders_ByRefundedAtAndNoFilterIsIgnored(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	first, second := w.refundsOfTwoDays()
	for query, want := range map[string][]string{
		"by=refundedAt&from=yesterday&to=yesterday":       {second.OrderNo, first.OrderNo},
		"by=refundedAt&from=today":                        {first.OrderNo},
		"by=refundedAt":                                   {first.OrderNo, second.OrderNo},
		"by=refundedAt&from=today&amount=15000":           {first.OrderNo},
		"by=refundedAt&from=today&customerId=kim":         {first.OrderNo},
		"by=paidAt&from=today&customerId=kim":             nil,
		"customerId=kim&status=PAID":                      nil,
		"customerId=kim&amount=1":                         nil,
		"from=today&reference=" + first.Reference:         nil,
		"by=failedAt&paymentKey=" + first.key:             nil,
		"status=PARTIALLY_REFUNDED&pgOrderId=" + first.id: {first.OrderNo},
	} {
		require.Equal(t, want, w.listOneByOne(query), query)
	}
	w.order()
	require.Empty(t, w.listOneByOne("by=paidAt&amount=15000&from=today"))
	require.Len(t, w.listOneByOne("amount=15000&from=today"), 1)
}

// rollForwardLists is a scenario of TestRollback.
func rollForwardLists(t *testing.T, w *world, rollBack func() *releasedStack) {
	body := orderBody().with(object{"buyer": gildong})
	named := w.paid(body)

	old := rollBack()
	named.in(old.world).refund("r1", 1000).is(http.StatusOK)
	declined := old.order().authenticate()
	declined.inject(fakepg.Decline, fakepg.OpApprove)
	declined.confirm().is(http.StatusPaymentRequired)
	waiting := old.waiting()
	account := waiting.read().Attempts[0].Account.Number

	old.rollForward()
	require.Zero(t, named.read().Buyer, "the release has dropped the buyer")
	require.Equal(t, named.OrderNo, w.order(body).OrderNo)
	require.Equal(t, []string{"buyerName " + named.OrderNo}, w.search("홍길동"))

	require.Empty(t, w.listOneByOne("by=refundedAt"))
	w.clock.Advance(timeToSettle)
	require.NoError(t, w.CountSales())
	require.Equal(t, []string{named.OrderNo}, w.listOneByOne("by=refundedAt"))
	require.Equal(t, []string{declined.OrderNo}, w.listOneByOne("by=failedAt"))
	require.Equal(t, []string{"accountNumber " + waiting.OrderNo}, w.search(account))
}
