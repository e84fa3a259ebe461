package audit_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/functions/audit/auditfn"
	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/money"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/recovery"
	"hanbeon/tests/testkit"
)

// audited audits a day of a shop that uses one gateway, and makes the look-ups that the audit asked for.
func audited(t *testing.T, s *testkit.InMemory, name payment.GatewayName, day string, intercept testkit.Intercept) (audit.Status, audit.Summary) {
	t.Helper()
	result, err := auditfn.Auditor(s.Intercepted(intercept)).Run(t.Context(), actor.Self, day)
	require.NoError(t, err)
	_, err = (recovery.Recovery{Settler: s.Settler}).Reconcile(t.Context())
	require.NoError(t, err)
	for _, summary := range result.Gateways {
		if summary.Gateway == name {
			return result.Status, summary
		}
	}
	require.FailNow(t, "the gateway was not audited")
	return "", audit.Summary{}
}

func refusing(part string) testkit.Intercept {
	return func(req *http.Request) *testkit.Canned {
		if strings.Contains(req.URL.RawQuery, part) {
			return testkit.Refusal()
		}
		return nil
	}
}

func passing(*http.Request) *testkit.Canned { return nil }

func consoleRefund(t *testing.T, s *testkit.InMemory, order *payment.Order, amount int64) {
	t.Helper()
	_, err := s.Simulated[order.Attempts[0].Gateway].ConsoleRefund(order.Attempts[0].PaymentKey, amount)
	require.NoError(t, err)
}

// The audit of the 14th reads NICEPAY's lists of the 13th, the 14th and the 15th.
func TestRun_ARefusedDaySpoilsOnlyWhatItCouldHold(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		soldAfter time.Duration
		refused   string
		status    audit.Status
		matched   int
	}{
		"the day after":                          {0, "date=20900315", audit.Clean, 1},
		"the day before":                         {0, "date=20900313", audit.Clean, 1},
		"the day itself":                         {0, "date=20900314", audit.Incomplete, 0},
		"the day after, with a sale at midnight": {15*time.Hour - time.Second, "date=20900315", audit.Clean, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := testkit.NewInMemory(t)
			s.Clock.Advance(tc.soldAfter)
			s.Confirmed("nicepay", fakepg.Card)
			s.Clock.Advance(24 * time.Hour)
			refusals := make(chan struct{}, 1)
			status, summary := audited(t, s, "nicepay", today, func(req *http.Request) *testkit.Canned {
				reply := refusing(tc.refused)(req)
				if reply != nil {
					refusals <- struct{}{}
				}
				return reply
			})
			require.Len(t, refusals, 1)
			require.Equal(t, tc.status, status)
			require.Equal(t, tc.matched, summary.Matched)
			require.Zero(t, summary.Differences)
			require.Equal(t, 1, summary.Here.Movements)
		})
	}
}

func TestRun_AnAccountThatFailsDoesNotHideTheOther(t *testing.T) {
	t.Parallel()
	s := testkit.NewInMemory(t)
	config := s.Settings.Gateways["toss"]
	config.Billing = gateway.BillingKeys{ClientKey: faketoss.BillingClientKey, SecretKey: faketoss.BillingSecretKey}
	s.Settings.Gateways["toss"] = config
	refunded := s.Confirmed("toss", fakepg.Card)
	consoleRefund(t, s, refunded, 1000)
	refuseBilling := func(req *http.Request) *testkit.Canned {
		if user, _, _ := req.BasicAuth(); user == faketoss.BillingSecretKey {
			return testkit.Refusal()
		}
		return nil
	}

	status, summary := audited(t, s, "toss", today, refuseBilling)
	require.Equal(t, audit.Incomplete, status)
	require.NotEmpty(t, summary.Error)
	require.Equal(t, [2]int{1, 1}, [2]int{summary.Matched, summary.Differences})
	require.Equal(t, money.Won(1000), s.Reread(refunded).Refunded())

	// The account that was read has lost both rows. The other account's gap is no excuse for that.
	s.Simulated["toss"] = fakepg.New(faketoss.Protocol{}, s.Clock.Now, s.Clock.Random)
	_, summary = audited(t, s, "toss", today, refuseBilling)
	require.Equal(t, 2, summary.Differences)
}

func TestRun_ARowWithNoAmountIsLookedUp(t *testing.T) {
	t.Parallel()
	s := testkit.NewInMemory(t)
	order := s.Confirmed("toss", fakepg.Card)
	consoleRefund(t, s, order, 1000)
	row := `{"paymentKey":"` + order.Attempts[0].PaymentKey + `","orderId":"` + order.Attempts[0].PGOrderID + `","transactionAt":"2090-03-14T09:00:00+09:00",`
	status, summary := audited(t, s, "toss", today, func(req *http.Request) *testkit.Canned {
		if req.URL.Host != "toss" || req.URL.Path != "/v1/transactions" {
			return nil
		}
		return &testkit.Canned{Status: http.StatusOK, Body: []byte(`[` + row + `"status":"DONE","amount":15000},` + row + `"status":"PARTIAL_CANCELED"}]`)}
	})
	require.Equal(t, audit.Incomplete, status)
	require.Equal(t, 1, summary.Matched)
	require.Equal(t, money.Won(1000), s.Reread(order).Refunded())
}

func TestRun_AGapClosesNoCase(t *testing.T) {
	t.Parallel()
	s := testkit.NewInMemory(t)
	order := s.Confirmed("nicepay", fakepg.VirtualAccount)
	_, err := s.Simulated["nicepay"].Deposit(order.Attempts[0].PaymentKey)
	require.NoError(t, err)
	consoleRefund(t, s, order, testkit.Amount)
	s.Clock.Advance(time.Hour)
	require.Equal(t, audit.Different, run(t, s))

	status, _ := audited(t, s, "nicepay", today, refusing("date=20900314"))
	require.Equal(t, audit.Incomplete, status)
	require.True(t, s.Reread(order).Cases.AnyOpen())
}

func TestRun_FindsTheOrderOfACancelThatHasItsOwnID(t *testing.T) {
	t.Parallel()
	s := testkit.NewInMemory(t)
	g := s.Simulated["nicepay"]
	g.SetQuirks(fakenicepay.ShowsCancelOrderID)
	order := s.Confirmed("nicepay", fakepg.Card)

	// A buyer brings another system's payment to our confirm, so that our attempt holds the claim on its key.
	theirs := g.Authenticate(fakepg.Purchase{OrderID: "LEGACY-1", Amount: testkit.Amount})
	_, auth := s.Authenticated("nicepay", fakepg.Card)
	auth.Authorization, auth.Fields["tid"] = theirs.Key, theirs.Key
	_, err := s.Checkout.Confirm(t.Context(), actor.Shop, auth)
	require.Error(t, err)
	_, _, err = s.Orders.ByPaymentKey(t.Context(), "nicepay", theirs.Key)
	require.NoError(t, err)

	s.Clock.Advance(5 * 24 * time.Hour)
	consoleRefund(t, s, order, 3000)
	_, err = g.ConsoleRefund(theirs.Key, 500)
	require.NoError(t, err)
	status, summary := audited(t, s, "nicepay", "2090-03-19", passing)
	require.Equal(t, audit.Different, status)
	require.Equal(t, [2]int{1, 1}, [2]int{summary.Differences, summary.ForeignRows})
	require.Equal(t, money.Won(3000), s.Reread(order).Refunded())

	status, summary = audited(t, s, "nicepay", "2090-03-19", passing)
	require.Equal(t, audit.Clean, status)
	require.Equal(t, 1, summary.Matched)
}
