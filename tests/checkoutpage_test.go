package tests

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/web/returnpage"
	"hanbeon/shared/web/wire"
)

// tapOn sends what the hosted checkout sends for a method's button.
func (s *sale) tapOn(method string, changes ...object) reply {
	s.t.Helper()
	return s.asBuyer(post, "/checkout/"+s.OrderNo, object{"method": method, "tapId": "tap"}.with(changes...))
}

func (s *sale) loadCheckout() reply {
	s.t.Helper()
	return s.callAs(client.Client{}, get, strings.TrimPrefix(s.CheckoutURL, s.URL), nil)
}

func TestCheckoutPage_ChangesNothingAndShowsNothingPrivate(t *testing.T) {
	t.Parallel()
	w := start(t, "toss", env("SHOP_NAME", "감귤 농장"))
	s := w.order(object{"customerId": "kim@example.com", "metadata": object{"address": "서귀포시"}})
	require.Zero(t, writes(w.aws.during(func() {
		r := s.loadCheckout().is(http.StatusOK)
		require.Contains(t, string(r.Body), "감귤 농장")
		require.NotRegexp(t, "kim@example|서귀포시", string(r.Body))
		require.Regexp(t, `^default-src 'none'; script-src 'sha256-[^' ]+' 'strict-dynamic' https:; `, r.Header.Get("Content-Security-Policy"))
		require.Equal(t, "strict-origin", r.Header.Get("Referrer-Policy"))
		require.Equal(t, "no-store", r.Header.Get("Cache-Control"))
		// With the console's own policy, the page could read a console window that it opens.
		require.Empty(t, r.Header.Get("Cross-Origin-Opener-Policy"))
	})))
	require.Empty(t, w.gateway.Calls(""))

	other := w.order()
	wrong := w.callAs(client.Client{}, get, "/checkout/"+s.OrderNo+"/"+other.CheckoutToken, nil).is(http.StatusUnauthorized)
	require.NotContains(t, string(wrong.Body), s.OrderNo)
	require.NotContains(t, wrong.Header.Get("Content-Security-Policy"), "https:")
	other.asBuyer(get, "/checkout/"+s.OrderNo, nil).is(http.StatusUnauthorized)
	other.asBuyer(post, "/checkout/"+s.OrderNo, object{"method": "card", "tapId": "tap"}).is(http.StatusUnauthorized)

	struck := w.aws.inject(1, anyCall, denied)
	require.Contains(t, string(s.loadCheckout().is(http.StatusOK).Body), s.CheckoutToken, "the script must be able to retry")
	require.Equal(t, 1, struck())
}

func TestCheckoutPage_StoreCalls(t *testing.T) {
	t.Parallel()
	w := start(t, "toss", withoutStream)
	s, paid := w.order(), w.paid()
	s.loadCheckout().is(http.StatusOK) // the function's first request also reads whether the table was restored
	count := func(do func() reply) (reads, written int) {
		calls := w.aws.during(func() { do().is(http.StatusOK) })
		return len(calls) - writes(calls), writes(calls)
	}
	tap := func() reply { return s.tapOn("card") }
	// An open order's page reads the order, and the pause and the health of each of three gateways. A tap reads only
	// those of its method's two gateways, and Prepare reads the order again.
	for _, step := range []struct {
		name           string
		do             func() reply
		reads, written int
	}{
		{"an open order", s.loadCheckout, 7, 0},
		{"a paid order", paid.loadCheckout, 1, 0},
		{"the first tap", tap, 6, 1},
		{"a repeated tap", tap, 6, 0},
	} {
		reads, written := count(step.do)
		require.Equal(t, [2]int{step.reads, step.written}, [2]int{reads, written}, step.name)
	}
}

func TestCheckoutPage_OnlyItsOwnAttemptsReturnToIt(t *testing.T) {
	t.Parallel()
	s := start(t, "toss").order(object{"returnUrl": "https://shop.example/done"})
	hosted := decode[struct{ Prepared wire.Prepared }](s.tapOn("card").is(http.StatusOK)).Prepared.PGOrderID
	own := decode[wire.Prepared](s.prepare().is(http.StatusOK)).PGOrderID
	notice := func(id string) returnpage.Notice {
		return decode[returnpage.Notice](s.asBuyer(get, "/payments/"+id+"/notice?code=PAY_PROCESS_CANCELED", nil).is(http.StatusOK))
	}
	require.Equal(t, s.CheckoutURL+"?attempt="+hosted+"&code=PAY_PROCESS_CANCELED", notice(hosted).CheckoutURL)
	require.Empty(t, notice(own).CheckoutURL)
	require.Contains(t, notice(own).ReturnURL, "https://shop.example/done?")
}

func TestCheckoutPage_ABuyersFailuresMoveNoOtherBuyer(t *testing.T) {
	t.Parallel()
	w := start(t, "kakaopay")
	s := w.order()
	s.injectAlways(fakepg.LostRequest, fakepg.OpBegin)
	type tapped struct {
		Prepared wire.Prepared
		Failed   string
	}
	for range 4 {
		require.Equal(t, "kakaopay", decode[tapped](s.tapOn("kakaopay").is(http.StatusOK)).Failed)
	}
	require.EqualValues(t, "toss", decode[tapped](s.tapOn("kakaopay", object{"skip": []string{"kakaopay"}})).Prepared.Gateway)
	require.Len(t, s.read().Attempts, 1)
	require.EqualValues(t, "kakaopay", decode[tapped](w.order().tapOn("kakaopay")).Prepared.Gateway)
}

func TestCheckoutPage_TapsOpenOnlyWhatTheyMay(t *testing.T) {
	t.Parallel()
	s := start(t, "toss").order(object{"methods": []string{"card", "virtual_account"}})
	require.JSONEq(t, "{}", string(s.tapOn("naverpay").is(http.StatusOK).Body))
	s.tapOn("card").is(http.StatusOK)
	s.tapOn("card", object{"tapId": "another"}).is(http.StatusOK)
	require.Len(t, s.read().Attempts, 1)

	a := s.authenticate(byAccount)
	a.confirm().is(http.StatusOK)
	s.tapOn("card").is(http.StatusGone, "awaiting_deposit")
	s.tapOn("card", object{"abandon": a.id}).is(http.StatusOK)
	s.ends("OPEN")
}
