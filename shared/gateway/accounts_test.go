package gateway_test

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// account is a merchant account with a fixed list. It accepts a webhook whose body is its secret key.
type account struct {
	gateway.Biller
	secretKey string
	rows      []payment.Movement
	listErr   error
}

func (a account) Capabilities() payment.Capabilities {
	return payment.Capabilities{Keys: payment.Keys{Merchant: a.secretKey}}
}

func (a account) ReadWebhook(_ http.Header, body []byte) (gateway.Notice, bool) {
	return gateway.Notice{PGOrderID: "order of " + a.secretKey}, string(body) == a.secretKey
}

func (a account) Transactions(context.Context, time.Time, time.Time) ([]payment.Movement, error) {
	return a.rows, a.listErr
}

func (a account) ListMayMerge() bool { return false }

func (a account) Settlements(context.Context, time.Time) (list []gateway.Settlement, _ error) {
	for _, row := range a.rows {
		list = append(list, gateway.Settlement{PaymentKey: row.PaymentKey, Amount: row.Amount})
	}
	return list, a.listErr
}

func TestSet_OpenAccounts(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		keys secretKeys
		// wantMerchant is empty if no account opens.
		wantMerchant string
		wantErr      error
	}{
		"one pair of keys for both uses":      {keys: secretKeys{cards: "test1"}, wantMerchant: "test1"},
		"two accounts":                        {keys: secretKeys{cards: "test1", billing: "test2"}, wantMerchant: "test1+test2"},
		"only a billing account":              {keys: secretKeys{billing: "test2"}, wantMerchant: "test2"},
		"a test account on a live stack":      {keys: secretKeys{cards: "live1", billing: "test2"}, wantMerchant: "live1"},
		"one account opens and one is broken": {keys: secretKeys{cards: "test1", billing: "test-bad"}, wantMerchant: "test1", wantErr: errBadKeys},
		"no keys":                             {wantErr: gateway.ErrNotSetUp},
		"only test accounts on a live stack":  {keys: secretKeys{cards: "test1", plain: "live1"}, wantErr: gateway.ErrTestKeys},
		"a fault comes before missing keys":   {keys: secretKeys{billing: "test-bad"}, wantErr: errBadKeys},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			accounts, err := c.keys.set().OpenAccounts(t.Context(), "cards")
			require.ErrorIs(t, err, c.wantErr)
			if c.wantMerchant == "" {
				require.Empty(t, accounts)
			} else {
				require.Equal(t, c.wantMerchant, accounts.Keys().Merchant)
			}
		})
	}
}

func TestAccounts_ReadWebhookTriesEveryAccount(t *testing.T) {
	t.Parallel()
	accounts := gateway.Accounts{account{secretKey: "first"}, account{secretKey: "second"}}
	notice, ok := accounts.ReadWebhook(nil, []byte("second"))
	require.True(t, ok)
	require.Equal(t, "order of second", notice.PGOrderID)

	notice, ok = accounts.ReadWebhook(nil, []byte("neither"))
	require.False(t, ok)
	require.Zero(t, notice)
}

func TestAccounts_ListEachPaymentFromOneAccount(t *testing.T) {
	t.Parallel()
	// Both accounts list payment a. Only the second lists payment b, with its charge and its refund.
	accounts := func() gateway.Accounts {
		return gateway.Accounts{
			account{rows: []payment.Movement{{PaymentKey: "a", Amount: 100}}},
			account{rows: []payment.Movement{{PaymentKey: "b", Amount: 70}, {PaymentKey: "a", Amount: 100}, {PaymentKey: "b", Amount: -70}}},
		}
	}
	transactions, err := accounts().Transactions(t.Context(), time.Time{}, time.Time{})
	require.NoError(t, err)
	require.Equal(t, []payment.Movement{{PaymentKey: "a", Amount: 100}, {PaymentKey: "b", Amount: 70}, {PaymentKey: "b", Amount: -70}}, transactions)

	settlements, gaps := accounts().ReadableSettlements(t.Context(), clock.Real{}, time.Time{})
	require.Empty(t, gaps)
	require.Equal(t, []gateway.Settlement{{PaymentKey: "a", Amount: 100}, {PaymentKey: "b", Amount: 70}, {PaymentKey: "b", Amount: -70}}, settlements)
}

func TestAccounts_NeverReturnAPartialList(t *testing.T) {
	t.Parallel()
	errDown := errors.New("the gateway is down")
	accounts := gateway.Accounts{account{rows: []payment.Movement{{PaymentKey: "a"}}}, account{listErr: errDown}}
	rows, err := accounts.Transactions(t.Context(), time.Time{}, time.Time{})
	require.ErrorIs(t, err, errDown)
	require.Empty(t, rows)
}

func TestSettlement_Negated(t *testing.T) {
	t.Parallel()
	row := gateway.Settlement{ID: "t1", Amount: 10_000, Fee: new(money.Won(330)), Payout: new(money.Won(9670))}
	require.Equal(t, gateway.Settlement{ID: "t1", Amount: -10_000, Fee: new(money.Won(-330)), Payout: new(money.Won(-9670))}, row.Negated())
	require.EqualValues(t, 330, *row.Fee, "the original row changed")
}
