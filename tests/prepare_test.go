package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/web/wire"
)

func TestPrepare_AutoAvoidsAGatewayThatIsNotAnswering(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	chosen := func() string {
		return string(decode[wire.Prepared](w.order().prepare(object{"gateway": "auto"}).is(http.StatusOK)).Gateway)
	}
	for range 5 {
		declined := w.order().authenticate()
		declined.inject(fakepg.Decline, fakepg.OpApprove)
		declined.confirm().is(http.StatusPaymentRequired)
	}
	require.Equal(t, "toss", chosen(), "a decline is an answer")

	w.addFault(fakepg.Fault{Kind: fakepg.LostRequest, Times: fakepg.Always})
	for _, want := range []string{"toss", "toss", "nicepay"} {
		w.order().authenticate().confirm().is(http.StatusGatewayTimeout)
		require.Equal(t, want, chosen())
	}
	w.passInSteps(20*time.Minute, time.Minute)
	require.Equal(t, "nicepay", chosen(), "the outage goes on")

	w.gateway.Heal()
	w.pass(5 * time.Minute)
	require.Equal(t, "toss", chosen())
}

func TestPrepare_RefusesAMisspeltField(t *testing.T) {
	t.Parallel()
	s := start(t, "toss").order()
	require.Contains(t, s.prepare(object{"gatway": "nicepay"}).is(http.StatusBadRequest).Problem().Detail, "gatway")
	require.Empty(t, s.read().Attempts)
}

func TestPrepare_SaysThatAnOrderWasRefunded(t *testing.T) {
	t.Parallel()
	w, terms := start(t, "toss"), object{"reference": "cart"}
	c := w.paid(terms)
	c.refund("r1", price).is(http.StatusOK)
	again := w.order(terms)
	require.EqualValues(t, "REFUNDED", again.Status)
	require.Contains(t, again.prepare().is(http.StatusGone, "order_refunded").Problem().Detail, "new reference")
}

func TestPrepare_DuringAnOutageSaysWhatIsAwaited(t *testing.T) {
	t.Parallel()
	c := start(t, "toss").order().authenticate()
	c.injectAlways(fakepg.LostRequest, "")
	c.confirm().is(http.StatusGatewayTimeout)
	require.Contains(t, c.prepare().is(http.StatusConflict).Problem().Detail, "the gateway has yet to say whether it approved")
}

func TestReturnURL_MayOpenAnAppButRunNothing(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	for _, url := range []string{"myshop://paid", "com.example.shop:/paid?a=1"} {
		require.Equal(t, url, w.order(object{"returnUrl": url}).ReturnURL)
	}
	for _, url := range []string{"javascript://%0Aalert(1)", "JavaScript://x", "data:/text", "file:///etc", "intent://x#Intent;end", "shop.example:8080/done", "https:/done", "htps://shop.example"} {
		w.call(post, "/orders", orderBody().with(object{"returnUrl": url})).is(http.StatusBadRequest)
	}
}
