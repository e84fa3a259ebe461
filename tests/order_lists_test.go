package tests

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit/short"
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

func TestList_ByStatusAndTime(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	want := map[string][]string{}
	for range 4 {
		for _, kind := range []struct {
			status string
			order  func() *attempt
		}{{"PAID", func() *attempt { return w.paid() }}, {"OPEN", func() *attempt { return w.order().authenticate() }}, {"PROCESSING", w.stuck}} {
			orderNo := kind.order().OrderNo
			want[kind.status], want[""] = slices.Insert(want[kind.status], 0, orderNo), slices.Insert(want[""], 0, orderNo)
			w.clock.Advance(time.Second)
		}
	}
	for status, orderNos := range want {
		require.Equal(t, orderNos, w.list("limit=3&status="+status), status)
	}
	const middle = "&from=2090-03-14T00:00:03Z&to=2090-03-14T00:00:09Z"
	require.Equal(t, want["PAID"][1:3], w.list("status=PAID"+middle))
	require.Equal(t, want["PROCESSING"][1:3], w.list("status=PROCESSING"+middle))
	require.Empty(t, w.list("to=2090-03-13"))
}

// The sandbox, like Lambda, fails a response that is over 6 MB.
func TestList_EndsAPageBySize(t *testing.T) {
	short.Skip(t, "repeats one flow many times")
	t.Parallel()
	w, metadata := start(t, "toss"), object{}
	for i := range 20 {
		// A "<" takes six bytes in the JSON response.
		metadata[fmt.Sprint(i)] = strings.Repeat("<", 500)
	}
	var want []string
	for range 100 {
		want = slices.Insert(want, 0, w.order(object{"metadata": metadata}).OrderNo)
		w.clock.Advance(time.Second)
	}
	require.Less(t, len(decode[wire.Orders](w.call(get, "/orders?limit=100", nil).is(http.StatusOK)).Orders), 100)
	require.Equal(t, want, w.list("limit=100"))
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
		for _, a := range []*attempt{first, second} {
			require.Equal(t, []string{a.OrderNo}, w.list("approvalNumber="+a.approvalNumber()))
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

func TestList_HasAChargeThatWasLearntTogetherWithItsRefund(t *testing.T) {
	t.Parallel()
	w := start(t, "toss", env("RECOVERY_POLICY", "complete"))
	a := w.stuck()
	w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 1000))
	w.pass(stuckAfter)
	a.recorded("charge 15000", "refund -1000")
	require.Equal(t, [][]string{{a.OrderNo}, {a.OrderNo}}, [][]string{w.list("by=paidAt"), w.list("approvalNumber=" + a.approvalNumber())})
}

func TestList_CanGoByTheTimeOfPayment(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	deposit, undone := w.waiting(), w.deposited()
	w.succeedsAtGateway(w.gateway.ReverseDeposit(undone.key))
	w.paid()
	w.stuck()
	w.jumpTo("03-15 10:00")
	refunded := w.paid()
	refunded.refund("r1", price).is(http.StatusOK)
	w.jumpTo("03-15 23:59")
	w.succeedsAtGateway(w.gateway.Deposit(deposit.key))
	w.jumpTo("03-18 12:00")
	w.pass(0)

	require.Equal(t, []string{deposit.OrderNo, refunded.OrderNo}, w.list("by=paidAt&from=2090-03-15&to=2090-03-15&limit=1"))
	require.Equal(t, []string{refunded.OrderNo}, w.list("by=paidAt&status=REFUNDED"))
	require.Len(t, w.list("by=paidAt&from=2090-03&to=2090-03"), 3)
	w.call(get, "/orders?by=paid", nil).is(http.StatusBadRequest)
}

func TestLookUp_ByEachID(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.paid()
		w.paid()
		for filter, id := range map[string]string{"reference": a.Reference, "pgOrderId": a.id, "paymentKey": a.key} {
			require.Equal(t, []string{a.OrderNo}, w.list(filter+"="+id))
			require.Empty(t, w.list(filter+"="+id+"9"))
		}
		w.call(get, "/orders/nonsense", nil).is(http.StatusNotFound, "not_found")
	})
}
