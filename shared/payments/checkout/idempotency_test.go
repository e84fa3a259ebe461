package checkout_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/checkout"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit"
)

func TestCreateOrder_IsIdempotentOnTheReferenceWhileItsOrderLives(t *testing.T) {
	t.Parallel()
	s := testkit.NewInMemory(t)
	terms := payment.Terms{Reference: "cart-1", Name: "감귤", Amount: 15_000, Lifetime: payment.DefaultLifetime}
	create := func() orders.Outcome {
		outcome, err := s.Checkout.CreateOrder(t.Context(), actor.Shop, terms)
		require.NoError(t, err)
		return outcome
	}
	first, repeat := create(), create()
	require.False(t, first.Replayed)
	require.True(t, repeat.Replayed)
	require.Equal(t, first.Order.OrderNo, repeat.Order.OrderNo)

	terms.Amount = 16_000
	_, err := s.Checkout.CreateOrder(t.Context(), actor.Shop, terms)
	require.Equal(t, apperr.CodeIdempotencyMismatch, apperr.CodeOf(err))

	s.Clock.Advance(payment.DefaultLifetime)
	require.Equal(t, first.Order.OrderNo, create().Order.Previous)
}

func TestPrepare_ARetryGetsTheSameAttemptAndGateway(t *testing.T) {
	t.Parallel()
	s := testkit.NewInMemory(t)
	order, _ := s.Authenticated("toss", fakepg.Card)
	req := checkout.PrepareRequest{OrderNo: order.OrderNo, Gateway: checkout.Auto, Key: "click-1"}
	for _, id := range []string{"a", "b", "c"} {
		s.Health.Failed(t.Context(), "toss", id, payment.Answer{})
	}
	for _, replayed := range []bool{false, true} {
		prepared, err := s.Checkout.Prepare(t.Context(), actor.Shop, req)
		require.NoError(t, err)
		require.Equal(t, replayed, prepared.Replayed)
		require.Equal(t, order.OrderNo+"_2", prepared.Attempt.PGOrderID)
		require.EqualValues(t, "nicepay", prepared.Attempt.Gateway)
		s.Health.Answered(t.Context(), "toss")
	}
	req.Gateway = "toss"
	_, err := s.Checkout.Prepare(t.Context(), actor.Shop, req)
	require.Equal(t, apperr.CodeIdempotencyMismatch, apperr.CodeOf(err))
}

func TestConfirm_ARetryChargesOnce(t *testing.T) {
	t.Parallel()
	s := testkit.NewInMemory(t)
	_, auth := s.Authenticated("toss", fakepg.Card)
	s.Lose("")
	_, err := s.Checkout.Confirm(t.Context(), actor.Shop, auth)
	require.ErrorIs(t, err, apperr.ErrUnknown)
	s.Before = nil
	for _, replayed := range []bool{false, true} {
		outcome, err := s.Checkout.Confirm(t.Context(), actor.Shop, auth)
		require.NoError(t, err)
		require.Equal(t, replayed, outcome.Replayed)
		require.EqualValues(t, 15_000, s.Simulated["toss"].Entries("").Net())
	}
}

func TestConfirm_ARefusalChargesNothingAndLeavesTheAttemptReady(t *testing.T) {
	t.Parallel()
	type input = *gateway.Authentication
	for name, tt := range map[string]struct {
		spoil func(*testkit.InMemory, input)
		want  apperr.Code
	}{
		"no id":            {func(_ *testkit.InMemory, a input) { a.PGOrderID = "" }, apperr.CodeInvalidRequest},
		"the order number": {func(_ *testkit.InMemory, a input) { a.PGOrderID = strings.TrimSuffix(a.PGOrderID, "_1") }, apperr.CodeInvalidRequest},
		"no payment key":   {func(_ *testkit.InMemory, a input) { a.Fields = nil }, apperr.CodeInvalidRequest},
		"another amount":   {func(_ *testkit.InMemory, a input) { a.Amount = 1000 }, apperr.CodeAmountMismatch},
		"an expired order": {func(s *testkit.InMemory, _ input) { s.Clock.Advance(payment.DefaultLifetime) }, apperr.CodeOrderExpired},
		"no gateway keys":  {func(s *testkit.InMemory, _ input) { s.Settings.Gateways["toss"] = gateway.Config{} }, apperr.CodeUnavailable},
		"a used payment key": {func(s *testkit.InMemory, a input) {
			a.Fields = map[string]string{"paymentKey": s.Confirmed("toss", fakepg.Card).Attempts[0].PaymentKey}
		}, apperr.CodePaymentKeyUsed},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := testkit.NewInMemory(t)
			order, auth := s.Authenticated("toss", fakepg.Card)
			tt.spoil(s, &auth)
			_, err := s.Checkout.Confirm(t.Context(), actor.Shop, auth)
			require.Equal(t, tt.want, apperr.CodeOf(err))
			require.Empty(t, s.Simulated["toss"].Entries(order.OrderNo))
			require.Equal(t, payment.AttemptReady, s.Reread(order).Attempts[0].Status)
		})
	}
}

func TestCloseOrder_ClosesTheVirtualAccountAndCanBeRepeated(t *testing.T) {
	t.Parallel()
	s := testkit.NewInMemory(t)
	order := s.Confirmed("toss", fakepg.VirtualAccount)
	for _, replayed := range []bool{false, true} {
		outcome, err := s.Checkout.CloseOrder(t.Context(), actor.Shop, order.OrderNo)
		require.NoError(t, err)
		require.Equal(t, replayed, outcome.Replayed)
		require.Equal(t, payment.OrderCanceled, outcome.Order.Status())
	}
	_, err := s.Simulated["toss"].Deposit(order.Attempts[0].PaymentKey)
	require.ErrorIs(t, err, fakepg.ErrNoDeposit)
}

func TestCloseOrder_KeepsADepositThatCameFirst(t *testing.T) {
	t.Parallel()
	s := testkit.NewInMemory(t)
	order := s.Confirmed("toss", fakepg.VirtualAccount)
	_, err := s.Simulated["toss"].Deposit(order.Attempts[0].PaymentKey)
	require.NoError(t, err)
	_, err = s.Checkout.CloseOrder(t.Context(), actor.Shop, order.OrderNo)
	require.Equal(t, apperr.CodeOrderPaid, apperr.CodeOf(err))
	require.EqualValues(t, 15_000, s.Simulated["toss"].Entries("").Net())
}
