package orders_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/settle"
	"hanbeon/tests/testkit"
)

var firstPage = engine.Span{Limit: 10}

// hitTimes returns how long after the epoch each of a term's index entries is.
func hitTimes(t *testing.T, s *testkit.InMemory, term orders.Term) (times []time.Duration) {
	t.Helper()
	hits, _, err := s.Orders.Catalog().Search(t.Context(), firstPage, term)
	require.NoError(t, err)
	for _, hit := range hits {
		times = append(times, hit.At.Sub(testkit.Epoch))
	}
	return times
}

func TestCatalog_ListsOrders(t *testing.T) {
	t.Parallel()
	s := testkit.NewInMemory(t)
	paid := s.Confirmed("toss", fakepg.Card)
	s.Clock.Advance(time.Minute)
	open, _ := s.Authenticated("toss", fakepg.Card)
	for status, want := range map[payment.OrderStatus][]string{
		"": {open.OrderNo, paid.OrderNo}, payment.OrderPaid: {paid.OrderNo}, payment.OrderOpen: {open.OrderNo}, payment.OrderExpired: nil,
	} {
		found, _, err := s.Orders.Catalog().OrdersByStatus(t.Context(), status, firstPage)
		require.NoError(t, err)
		var got []string
		for _, order := range found {
			got = append(got, order.OrderNo)
		}
		require.Equal(t, want, got, status)
	}
	changed, err := s.Orders.Catalog().OrderNosChanged(t.Context(), testkit.Epoch, testkit.Epoch.Add(time.Hour))
	require.NoError(t, err)
	require.Equal(t, []string{paid.OrderNo}, changed)
}

func TestCatalog_OnlyALateChargeHasItsOwnEntryUnderTheAmount(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		depositAfter time.Duration
		want         []time.Duration
	}{
		"within an hour": {time.Hour, []time.Duration{0}},
		"later":          {2 * time.Hour, []time.Duration{2 * time.Hour, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := testkit.NewInMemory(t)
			order := s.Confirmed("toss", fakepg.VirtualAccount)
			s.Clock.Advance(tt.depositAfter)
			_, err := s.Simulated["toss"].Deposit(order.Attempts[0].PaymentKey)
			require.NoError(t, err)
			_, _, err = s.Settle(t.Context(), order, order.Attempts[0].PGOrderID, payment.Background, settle.NoChange)
			require.NoError(t, err)
			require.Equal(t, tt.want, hitTimes(t, s, orders.AmountTerm(testkit.Amount)))
		})
	}
}

func TestTermOf_IgnoresHowAValueWasTyped(t *testing.T) {
	t.Parallel()
	require.Equal(t, orders.Term{Field: orders.FieldApproval, Folded: "123450"}, orders.TermOf(orders.FieldApproval, "0012-3450"))
	require.Equal(t, orders.Term{Field: orders.FieldReference, Folded: "0cart-1"}, orders.TermOf(orders.FieldReference, " 0CART-1 "))
}
