package tests

import (
	"net/http"
	"net/http/httputil"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/web/wire"
)

func TestMerchant_AnothersKeysCannotSayThatNothingWasCharged(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.stuck()
	swapped := w.redeployed(withClientKey("test_ck_another_merchant"), env("TOSS_API_URL", start(t, "toss").URL+"/sandbox/toss"))
	swapped.pass(stuckAfter)
	a.is("NET_CANCELING")
	a.hasOpenCases("merchant_changed")
	swapped.pass(2 * watchFor)
	a.hasOpenCases("merchant_changed")

	// The right keys are back.
	w.pass(5 * time.Minute)
	a.ends("EXPIRED", price, -price)
	a.hasOpenCases()
}

func TestMerchant_AnothersSecretKeyAloneCannotSayItEither(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.stuck()
	// Every simulated Toss knows one secret key, so a proxy simulates the other merchant's.
	other, err := url.Parse(start(t, "toss").URL + "/sandbox/toss")
	require.NoError(t, err)
	proxy := httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(other)
		r.Out.SetBasicAuth(faketoss.SecretKey, "")
	}}
	swapped := w.redeployed(env("TOSS_CLIENT_KEY", faketoss.ClientKey), env("TOSS_SECRET_KEY", "test_sk_another"), env("TOSS_API_URL", serve(t, proxy.ServeHTTP)))
	swapped.pass(stuckAfter)
	a.is("NET_CANCELING")
	a.hasOpenCases("merchant_changed")

	w.pass(5 * time.Minute)
	a.ends("OPEN", price, -price)
}

func TestMerchant_AnOperatorDeclaresARotatedKeyTheSameAccount(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	// No payment of the old keys was ever approved, so no look-up can prove the account.
	charged, first, second := w.stuck(), w.neverApproved(), w.neverApproved()
	rotated := w.redeployed(withClientKey("test_ck_rotated"))
	rotated.pass(stuckAfter)
	charged.ends("OPEN", price, -price)
	charged.hasOpenCases()
	second.hasOpenCases("merchant_changed")

	first.in(rotated).resolve("same_account").is(http.StatusOK)
	rotated.pass(time.Minute)
	for _, a := range []*attempt{first, second} {
		a.is("NET_CANCELED")
		a.hasOpenCases()
	}
}

func TestMerchant_TestKeysAreRefusedBesideLiveOnes(t *testing.T) {
	t.Parallel()
	before := start(t, "nicepay")
	prepared := before.order().authenticate()
	w := before.redeployed(withGatewaySecret(t, "live_ck_shop", "live_sk_shop"))

	s := w.order()
	require.Contains(t, s.prepare().is(http.StatusBadRequest).Problem().Detail, "test keys")
	require.Zero(t, w.published(telemetry.GatewayRefusedSetup))
	require.EqualValues(t, "toss", decode[wire.Prepared](s.prepare(object{"gateway": nil}).is(http.StatusOK)).Gateway)
	prepared.in(w).confirm().is(http.StatusServiceUnavailable)
	prepared.ends("OPEN")
}

func TestMerchant_AnAccountWhoseKeysAreGoneCanBeGivenUpForGood(t *testing.T) {
	t.Parallel()
	before := start(t, "toss")
	canceled, left := before.waiting(), before.waiting()
	w := before.redeployed(withGatewaySecret(t, "", ""))
	w.call(post, canceled.path("/cancel"), nil).is(http.StatusGatewayTimeout)
	w.passInSteps(3*time.Hour, time.Hour)
	left.in(w).hasOpenCases() // an account that is only waiting needs nobody until it must be closed
	w.pass(left.in(w).read().Attempts[0].Account.DueAt.Sub(w.Now()))
	w.passInSteps(3*time.Hour, time.Hour)

	for status, a := range map[string]*attempt{"CANCELED": canceled.in(w), "EXPIRED": left.in(w)} {
		a.hasOpenCases("overdue")
		a.resolve("noted").is(http.StatusOK)
		a.ends(status)
	}
	pages := w.published(telemetry.GatewayRefusedSetup)
	w.passInSteps(3*time.Hour, time.Hour)
	w.passInSteps(9*day, day)
	canceled.hasOpenCases()
	left.hasOpenCases()
	require.Zero(t, w.pass(day/2).Due)
	require.Equal(t, 2, w.pass(day/2).Due, "each account is still looked up once a day")
	require.Equal(t, pages, w.published(telemetry.GatewayRefusedSetup))
}

func TestClaims_AreForEachGateway(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "nicepay")
	owner := w.order().authenticate()
	other := w.order().at("toss").authenticate()
	other.confirmWith(other.withPaymentKey(owner.key)).is(http.StatusPaymentRequired)
	owner.confirm().is(http.StatusOK)
	require.ElementsMatch(t, []string{owner.OrderNo, other.OrderNo}, w.list("paymentKey="+owner.key))

	for _, gateway := range []string{"toss", "nicepay"} {
		third := w.order().at(gateway).authenticate()
		third.confirmWith(third.withPaymentKey(owner.key)).is(http.StatusUnprocessableEntity, "payment_key_used")
	}
	owner.ends("PAID", price)
}

func TestForeignPayments_OfOneOrderShareACase(t *testing.T) {
	t.Parallel()
	w := start(t, "nicepay")
	s := w.order()
	bringForeign := func() {
		a := s.authenticate()
		a.confirmWith(a.withPaymentKey(w.gateway.Authenticate(fakepg.Purchase{OrderID: "OTHER-" + a.id, Amount: price}).Key)).is(http.StatusPaymentRequired)
	}
	for range 5 {
		bringForeign()
	}
	s.hasOpenCases("foreign_payment")
	require.Equal(t, 1, w.published(telemetry.CasesOpened))

	s.resolve("noted").is(http.StatusOK)
	s.sync().is(http.StatusOK)
	s.hasOpenCases()
	bringForeign()
	s.hasOpenCases("foreign_payment")
}
