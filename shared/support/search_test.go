package support_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support"
	"hanbeon/tests/testkit"
)

var firstPage = engine.Span{Limit: 10}

// create makes an order of 30,000 won, a minute after whatever came before.
func create(t *testing.T, s *testkit.InMemory, reference, customer string) string {
	t.Helper()
	s.Clock.Advance(time.Minute)
	outcome, err := s.Checkout.CreateOrder(t.Context(), actor.Shop,
		payment.Terms{Reference: reference, CustomerID: customer, Name: "감귤", Amount: 30_000, Lifetime: payment.DefaultLifetime})
	require.NoError(t, err)
	return outcome.Order.OrderNo
}

// lister returns a function that takes a list's results, and returns the order numbers.
func lister(t *testing.T) func(support.Page, error) []string {
	return func(page support.Page, err error) (orderNos []string) {
		t.Helper()
		require.NoError(t, err)
		for _, order := range page.Orders {
			orderNos = append(orderNos, order.OrderNo)
		}
		return orderNos
	}
}

func TestFind(t *testing.T) {
	t.Parallel()
	s, staff := setUp(t)
	staff.Prefix = "SHOP"
	paid, open := s.Confirmed("toss", fakepg.Card), create(t, s, "Cart-A", "Member-B")
	a := paid.Attempts[0]
	for name, tt := range map[string]struct {
		pasted, want string
		field        orders.Field
		exact        bool
	}{
		"an order number in lower case": {strings.ToLower(open), open, orders.FieldOrderNo, true},
		"an attempt's id in a link":     {"https://shop.example/done?orderId=" + a.PGOrderID, paid.OrderNo, orders.FieldOrderNo, true},
		"a payment key":                 {a.PaymentKey, paid.OrderNo, orders.FieldPaymentKey, true},
		"an approval number":            {a.Details.ApprovalNumber, paid.OrderNo, orders.FieldApproval, true},
		"a reference":                   {" Cart-A ", open, orders.FieldReference, true},
		"a reference in other letters":  {"cart-a", open, orders.FieldReference, false},
		"a customer in other letters":   {"MEMBER-B", open, orders.FieldCustomer, false},
		"an amount and a day":           {"3만원 오늘", open, orders.FieldAmount, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			found, err := staff.Find(t.Context(), actor.Shop, tt.pasted, engine.Span{})
			require.NoError(t, err)
			require.Len(t, found.Matches, 1)
			require.Equal(t, tt.want, found.Matches[0].Order.OrderNo)
			require.Equal(t, tt.field, found.Matches[0].Field)
			require.Equal(t, tt.exact, found.Matches[0].Exact)
		})
	}
	for _, bad := range []string{" ", strings.Repeat("가", 301)} {
		_, err := staff.Find(t.Context(), actor.Shop, bad, engine.Span{})
		require.Equal(t, apperr.CodeInvalidRequest, apperr.CodeOf(err))
	}
}

func TestLists(t *testing.T) {
	t.Parallel()
	s, staff := setUp(t)
	ctx, by, list := t.Context(), actor.Shop, lister(t)
	paid, expired := s.Confirmed("toss", fakepg.Card), create(t, s, "cart", "kim")
	s.Clock.Advance(payment.DefaultLifetime)
	open := create(t, s, "cart", "KIM")

	require.Equal(t, []string{open, expired}, list(staff.ByReference(ctx, by, "cart", firstPage)))
	require.Equal(t, []string{expired}, list(staff.ByCustomer(ctx, by, "kim", firstPage)))
	require.Equal(t, []string{open}, list(staff.ByStatus(ctx, by, payment.OrderOpen, firstPage)))
	require.Equal(t, []string{paid.OrderNo}, list(staff.ListOrders(ctx, by, support.OrderFilter{By: support.ByPaidAt}, firstPage)))
	require.Empty(t, list(staff.ListOrders(ctx, by, support.OrderFilter{By: support.ByPaidAt, Status: payment.OrderRefunded}, firstPage)))
	require.Equal(t, []string{paid.OrderNo}, list(staff.ByPGOrderID(ctx, by, paid.OrderNo+"_1")))
	require.Empty(t, list(staff.ByPGOrderID(ctx, by, paid.OrderNo+"_2")))
	_, err := staff.ByStatus(ctx, by, "paid", firstPage)
	require.Equal(t, apperr.CodeInvalidRequest, apperr.CodeOf(err))
}

func TestByStatus_PaginatesUnknownOutcomes(t *testing.T) {
	t.Parallel()
	s, staff := setUp(t)
	s.Lose("")
	var orderNos []string
	for range 2 {
		s.Clock.Advance(time.Second)
		order, auth := s.Authenticated("toss", fakepg.Card)
		_, err := s.Checkout.Confirm(t.Context(), actor.Shop, auth)
		require.ErrorIs(t, err, apperr.ErrUnknown)
		orderNos = append(orderNos, order.OrderNo)
	}
	page, err := staff.ByStatus(t.Context(), actor.Shop, payment.OrderProcessing, engine.Span{Limit: 1})
	require.Equal(t, orderNos[1:], lister(t)(page, err))
	page, err = staff.ByStatus(t.Context(), actor.Shop, payment.OrderProcessing, engine.Span{Limit: 1, Cursor: page.Next})
	require.Equal(t, orderNos[:1], lister(t)(page, err))
	require.Empty(t, page.Next)
}

func TestByAmount_FindsADepositOnItsOwnDayAndOnce(t *testing.T) {
	t.Parallel()
	s, staff := setUp(t)
	order := s.Confirmed("toss", fakepg.VirtualAccount)
	s.Clock.Advance(20 * time.Hour)
	_, err := s.Simulated["toss"].Deposit(order.Attempts[0].PaymentKey)
	require.NoError(t, err)
	_, err = staff.Sync(t.Context(), actor.Shop, order.OrderNo)
	require.NoError(t, err)
	for name, tt := range map[string]struct {
		from, to time.Duration
		want     int
	}{"its creation": {0, time.Hour, 1}, "its deposit": {19 * time.Hour, 21 * time.Hour, 1}, "both": {0, 21 * time.Hour, 1}, "neither": {time.Minute, 19 * time.Hour, 0}} {
		span := engine.Span{From: testkit.Epoch.Add(tt.from), To: testkit.Epoch.Add(tt.to), Limit: 10}
		require.Len(t, lister(t)(staff.ByAmount(t.Context(), actor.Shop, 15_000, span)), tt.want, name)
	}
}

func TestOpenCases_ListsACaseUntilItIsResolved(t *testing.T) {
	t.Parallel()
	s, staff := setUp(t)
	order := strayDeposit(t, s, staff)
	open, _, err := staff.OpenCases(t.Context(), actor.Shop, firstPage)
	require.NoError(t, err)
	require.Len(t, open, 1)
	for _, replayed := range []bool{false, true} {
		outcome, err := staff.Resolve(t.Context(), actor.Shop, order.OrderNo, open[0].Number, byHand())
		require.NoError(t, err)
		require.Equal(t, replayed, outcome.Replayed)
	}
	open, _, err = staff.OpenCases(t.Context(), actor.Shop, firstPage)
	require.NoError(t, err)
	require.Empty(t, open)
}

// unreadableStore fails every read of a single item.
type unreadableStore struct{ engine.Store }

var errThrottled = errors.New("throttled")

func (unreadableStore) Get(context.Context, engine.Key) (engine.Stored, error) {
	return engine.Stored{}, errThrottled
}

func TestListOrders_ReturnsTheErrorOfAFailedRead(t *testing.T) {
	t.Parallel()
	s, staff := setUp(t)
	order := s.Confirmed("toss", fakepg.Card)
	s.DB.Store = unreadableStore{s.DB.Store}
	for field, value := range map[orders.Field]string{
		support.FieldPGOrderID: order.Attempts[0].PGOrderID,
		orders.FieldPaymentKey: order.Attempts[0].PaymentKey,
		orders.FieldReference:  order.Reference,
	} {
		page, err := staff.ListOrders(t.Context(), actor.Shop, support.OrderFilter{Lookup: support.Lookup{Field: field, Value: value}}, firstPage)
		require.ErrorIs(t, err, errThrottled, field)
		require.Empty(t, page.Orders, field)
	}
}
