package settle_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/refunds"
	"hanbeon/shared/payments/settle"
	"hanbeon/tests/testkit"
)

// unknownApproval returns an order whose approval got no reply. If charged, the gateway took the money.
func unknownApproval(t *testing.T, s *testkit.InMemory, charged bool) (_ *payment.Order, pgOrderID string) {
	t.Helper()
	order, auth := s.Authenticated("toss", fakepg.Card)
	s.Before = func(call fakepg.Call) error {
		if charged && call.Op == fakepg.OpApprove {
			call.Do()
		}
		return context.DeadlineExceeded
	}
	_, err := s.Checkout.Confirm(t.Context(), actor.Shop, auth)
	require.ErrorIs(t, err, apperr.ErrUnknown)
	s.Before = nil
	return s.Reread(order), auth.PGOrderID
}

func held(s *testkit.InMemory) int64 { return s.Simulated["toss"].Entries("").Net() }

func TestSettle_AnUnknownApproval(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		charged  bool
		policy   payment.Policy
		after    time.Duration
		trigger  payment.Trigger
		want     payment.AttemptStatus
		wantHeld int64
	}{
		"a retry finds the charge":      {true, payment.PolicyCancel, 0, payment.RepeatedConfirm, payment.AttemptCompleted, 15_000},
		"a retry resends":               {false, payment.PolicyCancel, 0, payment.RepeatedConfirm, payment.AttemptCompleted, 15_000},
		"background work never resends": {false, payment.PolicyCancel, 0, payment.Background, payment.AttemptInProgress, 0},
		"stuck, under policy cancel":    {true, payment.PolicyCancel, 3 * time.Minute, payment.Background, payment.AttemptNetCanceled, 0},
		"stuck, under policy complete":  {true, payment.PolicyComplete, 3 * time.Minute, payment.Background, payment.AttemptCompleted, 15_000},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := testkit.NewInMemory(t)
			s.Policy = tt.policy
			order, id := unknownApproval(t, s, tt.charged)
			s.Clock.Advance(tt.after)
			order, _, err := s.Settle(t.Context(), order, id, tt.trigger, settle.NoChange)
			require.NoError(t, err)
			require.Equal(t, tt.want, order.Attempt(id).Status)
			require.Equal(t, tt.wantHeld, held(s))
		})
	}
}

func TestSettle_CallsNoGateway(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		keys          *gateway.Config
		also, wantErr error
	}{
		"when the work is done":       {also: settle.ErrSettled},
		"when the caller refuses":     {also: payment.ErrBusy, wantErr: payment.ErrBusy},
		"when its keys are gone":      {keys: &gateway.Config{}},
		"with keys of the other mode": {keys: &gateway.Config{URL: "http://toss", ClientKey: "live_ck_a", SecretKey: "live_sk_a"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := testkit.NewInMemory(t)
			order, id := unknownApproval(t, s, true)
			if tt.keys != nil {
				s.Settings.Gateways["toss"] = *tt.keys
				require.Equal(t, apperr.CodeUnavailable, apperr.CodeOf(s.Open(t.Context(), order, id).CheckUsable(t.Context())))
			}
			order, answered, err := s.Settle(t.Context(), order, id, payment.RepeatedConfirm, func(*payment.Order, clock.Moment) error { return tt.also })
			require.ErrorIs(t, err, tt.wantErr)
			require.False(t, answered)
			require.Equal(t, payment.AttemptInProgress, order.Attempt(id).Status)
			require.Empty(t, s.Simulated["toss"].Calls(""))
		})
	}
}

func TestSettle_RetriesAThrottledLookUpTenTimes(t *testing.T) {
	t.Parallel()
	for throttled, want := range map[int]payment.OrderStatus{9: payment.OrderPaid, 10: payment.OrderProcessing} {
		s, calls := testkit.NewInMemory(t), 0
		order, id := unknownApproval(t, s, true)
		s.Gateways.Transport = testkit.RoundTripFunc(func(req *http.Request) (*http.Response, error) {
			if calls++; calls <= throttled {
				return (&testkit.Canned{Status: http.StatusTooManyRequests}).RoundTrip(req)
			}
			return s.RoundTrip(req)
		})
		order, _, err := s.Settle(t.Context(), order, id, payment.RepeatedConfirm, settle.NoChange)
		require.NoError(t, err)
		require.Equal(t, 10, calls)
		require.Equal(t, want, order.Status())
	}
}

func TestSession_AStalledHolderSendsAndStoresNothing(t *testing.T) {
	t.Parallel()
	s, ctx := testkit.NewInMemory(t), t.Context()
	order, id := unknownApproval(t, s, false)
	stalled := s.Open(ctx, order, id)
	require.NoError(t, stalled.Lock(ctx, nil, settle.NoChange))
	_, _, err := s.Settle(ctx, order, id, payment.RepeatedConfirm, settle.NoChange)
	require.Equal(t, apperr.CodeInProgress, apperr.CodeOf(err))

	s.Clock.Advance(11 * time.Second) // 29 seconds of the lease are left, and an approval may take 30
	require.NoError(t, stalled.Run(ctx, payment.RepeatedConfirm))
	require.Zero(t, held(s))

	s.Clock.Advance(30 * time.Second)
	_, _, err = s.Settle(ctx, order, id, payment.RepeatedConfirm, settle.NoChange)
	require.NoError(t, err)
	require.False(t, stalled.End(ctx, nil, nil))
	require.Equal(t, payment.OrderPaid, s.Reread(order).Status())
	require.EqualValues(t, 15_000, held(s))
}

func TestSettle_AbandonsAStuckAttemptAndReturnsItsMoneyLater(t *testing.T) {
	t.Parallel()
	s := testkit.NewInMemory(t)
	order, id := unknownApproval(t, s, true)
	s.Clock.Advance(3 * time.Minute)
	s.Lose(fakepg.OpCancel)
	order, err := s.SettleDue(t.Context(), order, id)
	require.NoError(t, err)
	require.Equal(t, payment.AttemptAbandoned, order.Attempt(id).Status)
	require.EqualValues(t, 15_000, held(s))

	s.Before = nil
	s.Clock.Advance(10 * time.Minute)
	order, err = s.SettleDue(t.Context(), order, id)
	require.NoError(t, err)
	require.Equal(t, payment.AttemptNetCanceled, order.Attempt(id).Status)
	require.Zero(t, held(s))
}

func TestSettle_NeverCancelsAnotherSystemsPayment(t *testing.T) {
	t.Parallel()
	s := testkit.NewInMemory(t)
	g := s.Simulated["toss"]
	theirs := g.Authenticate(fakepg.Purchase{OrderID: "another-system-1", Amount: 15_000})
	_, err := g.Approve(theirs.Key, "", 15_000)
	require.NoError(t, err)
	order, auth := s.Authenticated("toss", fakepg.Card)
	auth.Fields = g.Callback(theirs)
	s.Lose("")
	_, err = s.Checkout.Confirm(t.Context(), actor.Shop, auth)
	require.ErrorIs(t, err, apperr.ErrUnknown)

	s.Before = nil
	s.Clock.Advance(3 * time.Minute)
	order, err = s.SettleDue(t.Context(), s.Reread(order), auth.PGOrderID)
	require.NoError(t, err)
	require.Equal(t, payment.CaseForeignPayment, order.Cases[0].Kind)
	require.EqualValues(t, 15_000, held(s))
}

func TestSettleDue_PollsAVirtualAccountOnlyWhenDue(t *testing.T) {
	t.Parallel()
	s := testkit.NewInMemory(t)
	order := s.Confirmed("toss", fakepg.VirtualAccount)
	pollAfter := func(wait time.Duration) payment.OrderStatus {
		s.Clock.Advance(wait)
		polled, err := s.SettleDue(t.Context(), s.Reread(order), order.Attempts[0].PGOrderID)
		require.NoError(t, err)
		return polled.Status()
	}
	require.Equal(t, payment.OrderWaitingForDeposit, pollAfter(time.Hour))
	_, err := s.Simulated["toss"].Deposit(order.Attempts[0].PaymentKey)
	require.NoError(t, err)
	require.Equal(t, payment.OrderWaitingForDeposit, pollAfter(0))
	require.Equal(t, payment.OrderPaid, pollAfter(time.Hour))
}

func TestSettle_ResendsALostRefundOnce(t *testing.T) {
	t.Parallel()
	s := testkit.NewInMemory(t)
	order := s.Confirmed("toss", fakepg.Card)
	s.Lose(fakepg.OpCancel)
	_, err := refunds.Refunds{Settler: s.Settler}.Refund(t.Context(), actor.Shop, order.OrderNo, payment.RefundRequest{RefundID: "r1", Amount: 3000, Reason: "파손"})
	require.ErrorIs(t, err, apperr.ErrUnknown)
	s.Before = nil
	for range 2 {
		order, _, err = s.Settle(t.Context(), s.Reread(order), order.Attempts[0].PGOrderID, payment.Background, settle.NoChange)
		require.NoError(t, err)
		require.Equal(t, payment.RefundCompleted, order.Refunds[0].Status)
		require.EqualValues(t, 12_000, held(s))
	}
}

func TestSession_ReportsAGatewayThatLeavesThreeApprovalsUnanswered(t *testing.T) {
	t.Parallel()
	s := testkit.NewInMemory(t)
	for range 3 {
		require.True(t, s.Health.Answering(t.Context(), "toss"))
		unknownApproval(t, s, false)
	}
	require.False(t, s.Health.Answering(t.Context(), "toss"))
	s.Confirmed("toss", fakepg.Card)
	require.True(t, s.Health.Answering(t.Context(), "toss"))
}

func TestLookUp_ChangesOnlyTheDraftUntilTheSessionEnds(t *testing.T) {
	t.Parallel()
	s, ctx := testkit.NewInMemory(t), t.Context()
	order, id := unknownApproval(t, s, true)
	session := s.Open(ctx, order, id)
	require.NoError(t, session.Lock(ctx, nil, settle.NoChange))
	seen, err := session.LookUp(ctx, "a test", time.Second)
	require.NoError(t, err)
	require.Equal(t, payment.Found, seen.Verdict)
	require.Equal(t, payment.OrderProcessing, s.Reread(order).Status())
	require.True(t, session.End(ctx, nil, nil))
	require.Equal(t, payment.OrderPaid, s.Reread(order).Status())
}

func TestSettle_RefusesAVirtualAccountThatTheOrderDoesNotAllow(t *testing.T) {
	t.Parallel()
	s := testkit.NewInMemory(t)
	order, auth := s.Authenticated("toss", fakepg.VirtualAccount)
	order.DepositWithin, order.Version = 0, order.Version+1
	require.NoError(t, s.Orders.Commit(t.Context(), engine.Write[*payment.Order]{Record: order}))
	_, err := s.Checkout.Confirm(t.Context(), actor.Shop, auth)
	require.Equal(t, apperr.CodePaymentNetCanceled, apperr.CodeOf(err))
	entries := s.Simulated["toss"].Entries("")
	require.Len(t, entries, 2)
	require.Equal(t, fakepg.Close, entries[1].Kind)
}

func TestSettle_OpensACaseIfTheBuyerChangedTheTaxFreePart(t *testing.T) {
	t.Parallel()
	s := testkit.NewInMemory(t)
	g := s.Simulated["toss"]
	order, auth := s.Authenticated("toss", fakepg.Card)
	auth.Fields = g.Callback(g.Authenticate(fakepg.Purchase{OrderID: auth.PGOrderID, Amount: 15_000, TaxFree: 1000}))
	s.Lose("")
	_, err := s.Checkout.Confirm(t.Context(), actor.Shop, auth)
	require.ErrorIs(t, err, apperr.ErrUnknown)
	s.Before = nil
	order, _, err = s.Settle(t.Context(), s.Reread(order), auth.PGOrderID, payment.RepeatedConfirm, settle.NoChange)
	require.NoError(t, err)
	require.Equal(t, payment.CaseTaxFreeMismatch, order.Cases[0].Kind)
}

func TestSettle_NoSuchPaymentCountsOnlyFromTheAttemptsOwnAccount(t *testing.T) {
	t.Parallel()
	s, ctx := testkit.NewInMemory(t), t.Context()
	order, id := unknownApproval(t, s, false)
	// The simulated gateway takes one pair of keys, so the stored attempt gets the other.
	a := order.Attempt(id)
	a.Merchant, a.PaymentKey, order.Version = "earlier", "at-the-earlier-account", order.Version+1
	require.NoError(t, s.Orders.Commit(ctx, engine.Write[*payment.Order]{Record: order}))
	order, answered, err := s.Settle(ctx, order, id, payment.Background, settle.NoChange)
	require.NoError(t, err)
	require.False(t, answered)

	session := s.Open(ctx, order, id)
	require.NoError(t, session.DeclareSameAccount(ctx, session.Keys().Merchant, record.Resolution{Operator: "on-call"}))
	_, answered, err = s.Settle(ctx, order, id, payment.Background, settle.NoChange)
	require.NoError(t, err)
	require.True(t, answered)
}
