package support_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support"
	"hanbeon/tests/testkit"
)

func setUp(t *testing.T) (*testkit.InMemory, support.Support) {
	t.Helper()
	s := testkit.NewInMemory(t)
	return s, support.Support{Settler: s.Settler, Billing: s.Billing, Deployment: support.Deployment{GatewaySecretNames: s.GatewaySecretNames}}
}

func byHand() record.Resolution {
	return record.Resolution{Finding: payment.FindingPaidByHand, Operator: "claimed", Reason: "계좌이체"}
}

func TestABuyerMayStartNothing(t *testing.T) {
	t.Parallel()
	s, staff := setUp(t)
	order := s.Confirmed("toss", fakepg.Card)
	ctx, by, span := t.Context(), actor.Buyer(order.CheckoutToken), engine.Span{Limit: 1}
	refused := func(results ...any) { require.Equal(t, apperr.ErrUnauthorized, results[len(results)-1]) }
	refused(staff.Sync(ctx, by, order.OrderNo))
	refused(staff.Resolve(ctx, by, order.OrderNo, 1, byHand()))
	refused(staff.Events(ctx, by, order.OrderNo))
	refused(staff.Resend(ctx, by, order.OrderNo, 0))
	refused(staff.ByReference(ctx, by, order.Reference, span))
	refused(staff.ByPGOrderID(ctx, by, order.Attempts[0].PGOrderID))
	refused(staff.ByPaymentKey(ctx, by, order.Attempts[0].PaymentKey))
	refused(staff.ByStatus(ctx, by, "", span))
	refused(staff.ListOrders(ctx, by, support.OrderFilter{By: support.ByPaidAt}, span))
	refused(staff.ByCustomer(ctx, by, "member", span))
	refused(staff.ByApproval(ctx, by, "00001234", span))
	refused(staff.ByAmount(ctx, by, order.Amount, span))
	refused(staff.Find(ctx, by, order.OrderNo, span))
	open, _, err := staff.OpenCases(ctx, by, span)
	refused(open, err)
	events, _, err := staff.AllEvents(ctx, by, span)
	refused(events, err)
	refused(staff.Examine(ctx, by))
}

func TestResolve_NobodyIsPaidForAChargeThatIsUnknown(t *testing.T) {
	t.Parallel()
	s, staff := setUp(t)
	order, auth := s.Authenticated("toss", fakepg.Card)
	s.Lose("")
	_, _ = s.Checkout.Confirm(t.Context(), actor.Shop, auth)
	s.Clock.Advance(2 * time.Hour)
	_, _ = staff.Sync(t.Context(), actor.Shop, order.OrderNo)
	finance, resolution := actor.Staff("finance@shop.example", actor.Finance), byHand()
	_, err := staff.Resolve(t.Context(), finance, order.OrderNo, 1, resolution)
	require.ErrorContains(t, err, "finding must be one of [noted] in the situation charge_unknown")

	resolution.Finding = payment.FindingNoted
	outcome, err := staff.Resolve(t.Context(), finance, order.OrderNo, 1, resolution)
	require.NoError(t, err)
	require.Equal(t, "finance@shop.example", outcome.Order.Cases[0].Resolution.Operator)
	require.Empty(t, outcome.Order.Entries)
}

// strayDeposit returns an order with a case for a deposit that no cancel can return.
func strayDeposit(t *testing.T, s *testkit.InMemory, staff support.Support) *payment.Order {
	t.Helper()
	order, auth := s.Authenticated("toss", fakepg.VirtualAccount)
	s.Lose("")
	_, _ = s.Checkout.Confirm(t.Context(), actor.Shop, auth)
	_, approveErr := s.Simulated["toss"].Approve(auth.Authorization, "", testkit.Amount)
	_, depositErr := s.Simulated["toss"].Deposit(auth.Authorization)
	s.Before = nil
	s.Clock.Advance(2 * time.Minute)
	order, err := staff.Sync(t.Context(), actor.Shop, order.OrderNo)
	require.NoError(t, approveErr)
	require.NoError(t, depositErr)
	require.NoError(t, err)
	require.Equal(t, payment.CaseStrayMoney, order.Cases[0].Kind)
	s.Clock.Advance(3 * 24 * time.Hour) // until then, the bank may undo the deposit
	return order
}

func TestResolve_PaysOnlyWhatItsOwnLookUpLeavesOwed(t *testing.T) {
	t.Parallel()
	s, staff := setUp(t)
	order := strayDeposit(t, s, staff)
	_, err := s.Simulated["toss"].ConsoleRefund(order.Attempts[0].PaymentKey, 10_000)
	require.NoError(t, err)
	outcome, err := staff.Resolve(t.Context(), actor.Shop, order.OrderNo, 1, byHand())
	require.NoError(t, err)
	require.Equal(t, "the gateway refuses to return 5000 won", outcome.Order.Cases[0].Detail)
	require.Equal(t, money.Won(-5000), outcome.Order.Entries[2].Amount)
}

func TestResolve_StrayMoneyAtAGatewayWhoseKeysAreGone(t *testing.T) {
	t.Parallel()
	s, staff := setUp(t)
	order := strayDeposit(t, s, staff)
	_, err := staff.Sync(t.Context(), actor.Shop, order.OrderNo)
	require.NoError(t, err)
	s.Settings.Gateways["toss"] = gateway.Config{}
	_, err = staff.Resolve(t.Context(), actor.Shop, order.OrderNo, 1, byHand())
	require.ErrorContains(t, err, "transfer nothing yet")

	_, _ = staff.Sync(t.Context(), actor.Shop, order.OrderNo)
	s.Clock.Advance(7 * 24 * time.Hour)
	_, _ = staff.Sync(t.Context(), actor.Shop, order.OrderNo)
	// The operator cancels in the console, as the case advises. hanbeon cannot see that, so it allows no transfer.
	_, err = s.Simulated["toss"].ConsoleRefund(order.Attempts[0].PaymentKey, 15_000)
	require.NoError(t, err)
	_, err = staff.Resolve(t.Context(), actor.Shop, order.OrderNo, 1, byHand())
	require.ErrorContains(t, err, "finding must be one of [returned]")

	returned := byHand()
	returned.Finding = payment.FindingReturned
	outcome, err := staff.Resolve(t.Context(), actor.Shop, order.OrderNo, 1, returned)
	require.NoError(t, err)
	require.Equal(t, payment.AttemptNetCanceled, outcome.Order.Attempts[0].Status)
	require.False(t, outcome.Order.Cases.AnyOpen())
}
