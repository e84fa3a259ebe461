package gateways_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gateways"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit"
)

// fixture is a gateway under test, with a card payment that has been authenticated in its payment window.
type fixture struct {
	gateway.Gateway
	*testkit.InMemory
	driver    gateway.Driver
	simulated *fakepg.Gateway
	auth      gateway.Authentication
	attempt   *payment.Attempt
}

func (f fixture) query() gateway.Query {
	return gateway.Query{PGOrderID: f.auth.PGOrderID, PaymentKey: f.key(), Session: f.attempt.Session}
}

func (f fixture) key() string { return f.attempt.KeyOf(f.auth.Authorization) }

func (f fixture) approve(t *testing.T) payment.Snapshot {
	t.Helper()
	answer := f.Approve(t.Context(), f.query(), f.auth.Authorization, testkit.Amount)
	require.Equal(t, payment.Found, answer.Verdict)
	return answer.Payment
}

// contract is the behaviour that the rest of hanbeon relies on from every registered gateway.
var contract = map[string]func(*testing.T, fixture){
	"it reads its own window's fields": func(t *testing.T, f fixture) {
		kept := gateway.Fields{}
		for _, name := range f.driver.ReturnFields() {
			kept[name] = f.auth.Fields[name]
		}
		f.auth.Fields = kept
		authenticated, _ := f.driver.ReadReturn(kept)
		key, err := f.driver.Authorization(kept)
		require.True(t, authenticated)
		require.NoError(t, err)
		require.Equal(t, f.auth.Authorization, key)
		require.NoError(t, f.Verify(f.auth))

		authenticated, _ = f.driver.ReadReturn(nil)
		_, err = f.driver.Authorization(nil)
		require.False(t, authenticated)
		require.Equal(t, apperr.CodeInvalidRequest, apperr.CodeOf(err))
	},
	"an approval shows the payment, and a second one charges nothing": func(t *testing.T, f fixture) {
		p := f.approve(t)
		require.Equal(t, f.auth.PGOrderID, p.PGOrderID)
		require.Equal(t, f.key(), p.PaymentKey)
		require.Equal(t, payment.StateCharged, p.State)
		require.Equal(t, money.Won(testkit.Amount), p.Balance)
		require.NotEqual(t, payment.Refused, f.Approve(t.Context(), f.query(), f.auth.Authorization, testkit.Amount).Verdict)
		require.EqualValues(t, testkit.Amount, f.simulated.Entries("").Net())
	},
	"its optional interfaces are those of the simulated gateway": func(t *testing.T, f fixture) {
		traits := f.simulated.Traits()
		require.Equal(t, traits.Begins, implements[gateway.Beginner](f.Gateway))
		require.Equal(t, traits.ListsTransactions, implements[gateway.TransactionLister](f.Gateway))
		require.Equal(t, traits.ListsSettlements, implements[gateway.SettlementLister](f.Gateway))
		require.Equal(t, traits.SendsWebhooks, implements[gateway.WebhookReader](f.Gateway))
		require.Equal(t, traits.SendsWebhooks, implements[gateway.WebhookDriver](f.driver))
		require.Equal(t, traits.IssuesReceipts, implements[gateway.ReceiptIssuer](f.Gateway))
		require.Equal(t, traits.ListsReceipts, implements[gateway.ReceiptLister](f.Gateway))
		require.Equal(t, traits.IssuesReceipts && !traits.ListsReceipts, implements[gateway.ReceiptReader](f.Gateway))
		require.Equal(t, traits.TracksEscrow, implements[gateway.EscrowTracker](f.Gateway))
		require.Equal(t, traits.DeduplicatesCancels, f.Capabilities().ResendsRefund)
		require.Equal(t, f.Capabilities().NetCancelWindow > 0, implements[gateway.NetCanceler](f.Gateway))
		require.False(t, traits.Begins && f.Capabilities().ResendsApproval, "a resend would lack the authorization, which is not stored")
	},
	"a look-up by key shows no money before the approval, and the payment after it": func(t *testing.T, f fixture) {
		before := f.LookUp(t.Context(), f.query())
		require.True(t, before.Verdict == payment.NotFound || before.Payment.State == payment.StatePending, "%+v", before)
		approved, after := f.approve(t), f.LookUp(t.Context(), f.query()).Payment
		require.Equal(t, approved.ApprovedAt, after.ApprovedAt)
		require.Equal(t, []any{f.auth.PGOrderID, payment.StateCharged, approved.Balance}, []any{after.PGOrderID, after.State, after.Balance})
	},
	"without a session, a look-up also goes by order id, also across midnight": func(t *testing.T, f fixture) {
		if f.attempt.Session != nil {
			require.Equal(t, payment.StatePending, f.LookUp(t.Context(), gateway.QueryFor(f.attempt)).Payment.State)
			return
		}
		f.Clock.Advance(15*time.Hour - time.Second)
		byOrder := gateway.Query{PGOrderID: f.auth.PGOrderID, SentAt: f.Clock.Now()}
		f.auth.Authorization = f.simulated.Authenticate(fakepg.Purchase{OrderID: f.auth.PGOrderID, Amount: testkit.Amount}).Key
		require.Equal(t, payment.NotFound, f.LookUp(t.Context(), byOrder).Verdict)
		require.Equal(t, payment.NotFound, f.LookUp(t.Context(), gateway.Query{PaymentKey: "nobodys"}).Verdict)

		f.Clock.Advance(2 * time.Second)
		approved := f.approve(t)
		require.Equal(t, approved, f.LookUp(t.Context(), byOrder).Payment)
		require.Equal(t, approved, f.LookUp(t.Context(), f.query()).Payment)
	},
	"a refund is named in its reply, and pays once under its key if it may be resent": func(t *testing.T, f fixture) {
		f.approve(t)
		refund := payment.Refund{Ref: f.auth.PGOrderID + "_r1", Amount: 3000, Reason: "파손", BalanceBefore: testkit.Amount}
		require.Equal(t, refund.Ref, f.Refund(t.Context(), f.query(), refund).Payment.Cancels[0].Ref)
		if f.Capabilities().ResendsRefund {
			f.Refund(t.Context(), f.query(), refund)
		}
		require.EqualValues(t, testkit.Amount-3000, f.simulated.Entries("").Net())
	},
	"a cancel takes all that is left, and any list has both rows": func(t *testing.T, f fixture) {
		f.approve(t)
		p := f.CancelAll(t.Context(), f.query(), f.auth.PGOrderID+"_c1").Payment
		require.Equal(t, payment.StateCharged, p.State)
		require.Zero(t, p.Balance)
		require.Zero(t, f.simulated.Entries("").Net())
		rows, err := gateway.Accounts{f.Gateway}.Transactions(t.Context(), testkit.Epoch.Add(-time.Hour), testkit.Epoch.Add(time.Hour))
		if !f.simulated.Traits().ListsTransactions {
			require.ErrorIs(t, err, gateway.ErrNoList)
			return
		}
		require.NoError(t, err)
		require.Len(t, rows, 2)
		require.Equal(t, []money.Won{testkit.Amount, -testkit.Amount}, []money.Won{rows[0].Amount, rows[1].Amount})
	},
	"a lost call proves nothing": func(t *testing.T, f fixture) {
		f.Lose("")
		for _, answer := range []payment.Answer{
			f.Approve(t.Context(), f.query(), f.auth.Authorization, testkit.Amount), f.LookUp(t.Context(), gateway.Query{PaymentKey: "key"}),
			f.CancelAll(t.Context(), gateway.Query{PaymentKey: "key"}, "ref"), f.Refund(t.Context(), gateway.Query{PaymentKey: "key"}, payment.Refund{Amount: 1}),
		} {
			require.Equal(t, payment.Answer{Cause: payment.CauseNoReply}, answer)
		}
	},
	"a wrong secret key is a fault of the set-up, and no answer": func(t *testing.T, f fixture) {
		config := f.Settings.Gateways[f.driver.Name()]
		config.SecretKey += "x"
		other := f.driver.Connect(config, f.InMemory, f.Clock)
		answer := other.LookUp(t.Context(), f.query())
		require.Equal(t, payment.Unknown, answer.Verdict)
		require.Equal(t, payment.CauseSetup, answer.Cause)
		// An idempotency key holds only under one secret key.
		if ours, theirs := f.Capabilities(), other.Capabilities(); ours.ResendsApproval || ours.ResendsRefund {
			require.NotEqual(t, ours.Keys.Merchant, theirs.Keys.Merchant)
			require.NotEqual(t, ours.Keys.Secret, theirs.Keys.Secret)
		}
		config.ClientKey += "x"
		require.NotEqual(t, f.Capabilities().Keys.Merchant, f.driver.Connect(config, f.InMemory, f.Clock).Capabilities().Keys.Merchant)
	},
	"any webhook names its payment": func(t *testing.T, f fixture) {
		var hooks []fakepg.Webhook
		f.simulated.Notify = func(hook fakepg.Webhook) { hooks = append(hooks, hook) }
		if f.approve(t); !f.simulated.Traits().SendsWebhooks {
			require.Empty(t, hooks)
			return
		}
		notice, ok := gateway.Accounts{f.Gateway}.ReadWebhook(hooks[0].Header, hooks[0].Body)
		require.True(t, ok)
		require.Equal(t, gateway.Notice{PGOrderID: f.auth.PGOrderID, PaymentKey: f.auth.Authorization, PlainApproval: true}, notice)
		_, ok = gateway.Accounts{f.Gateway}.ReadWebhook(http.Header{}, []byte("{}"))
		require.False(t, ok)
	},
}

func implements[Interface any](value any) bool {
	_, ok := value.(Interface)
	return ok
}

func TestGatewayContract(t *testing.T) {
	t.Parallel()
	for _, driver := range gateways.All {
		for name, test := range contract {
			t.Run(string(driver.Name())+"/"+name, func(t *testing.T) {
				s := testkit.NewInMemory(t)
				g, err := s.Gateways.Open(t.Context(), driver.Name())
				require.NoError(t, err)
				order, auth := s.Authenticated(driver.Name(), fakepg.Card)
				test(t, fixture{g, s, driver, s.Simulated[driver.Name()], auth, order.Attempt(auth.PGOrderID)})
			})
		}
	}
}
