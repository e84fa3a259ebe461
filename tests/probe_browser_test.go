package tests

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"hanbeon/probe"
	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gateways"
	"hanbeon/shared/payments/payment"
)

// standInSDKs replaces the gateways' scripts before they are fetched. Each opens
// the sandbox's simulated window in place of the real one.
const standInSDKs = `
	const open = (gateway, amount, request) => location.assign("SANDBOX/shop/window.html#" + new URLSearchParams({
		prepared: JSON.stringify({ gateway, amount, window: { request } }), method: /VIRTUAL|vbank/.test(request.method) ? "virtual_account" : "card" }));
	window.TossPayments = () => ({ payment: () => ({ requestPayment: async (request) => open("toss", request.amount.value, request) }) });
	window.AUTHNICE = { requestPay: (request) => open("nicepay", request.amount, request) };
	HTMLHeadElement.prototype.append = (script) => script.onload();`

// realLookingBuyer gives each window a key that is not the sandbox's, so that openWindow calls the gateway's SDK.
type realLookingBuyer struct{ *probe.BrowserBuyer }

func (b realLookingBuyer) Pay(ctx context.Context, purchase probe.Purchase) (gateway.Fields, error) {
	windowOf := purchase.Window
	purchase.Window = func(returnURL string) (gateway.Window, error) {
		window, err := windowOf(returnURL)
		window.ClientKey = "test_ck_stand_in"
		return window, err
	}
	return b.BrowserBuyer.Pay(ctx, purchase)
}

// personAtProbe is a run of the probe, and the tab in which a person follows it.
type personAtProbe struct {
	tab
	done chan probe.Report
}

func (p personAtProbe) shows(text string) {
	p.await(`document.body?.innerText.includes("` + text + `")`)
}

func startProbe(t *testing.T, w *world, b tab) personAtProbe {
	t.Helper()
	driver := gateways.All.Find(payment.GatewayName(w.gateway.Name()))
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())
	buyer, err := probe.NewBrowserBuyer(t.Context(), driver, free.Addr().(*net.TCPAddr).Port, io.Discard)
	require.NoError(t, err)
	person := personAtProbe{b, make(chan probe.Report, 1)}
	go func() {
		defer buyer.Close()
		person.done <- probe.Run(t.Context(), probe.Options{
			Driver: driver, Config: w.Settings.Gateways[driver.Name()], Transport: http.DefaultTransport, Host: w.HurriedClock(),
			Buyer: realLookingBuyer{buyer}, Account: payment.NewBankAccount("우리", "1", "예금주"),
		})
	}()
	source := "{" + strings.ReplaceAll(standInSDKs, "SANDBOX", w.URL) + "}"
	_, err = chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: source})
	require.NoError(t, err)
	b.run(chromedp.Navigate(buyer.URL))

	b.click("#go", "#quit")
	person.shows("came back unpaid")
	b.click("#go", "#pay")
	person.shows("Payment 2")
	b.click("#go", "#pay")
	person.shows("Payment 3")
	b.click("#skip")
	return person
}

func (p personAtProbe) finish(t *testing.T, w *world) probe.Report {
	t.Helper()
	report := <-p.done
	require.Empty(t, report.Stopped)
	require.Zero(t, report.Count(probe.Broken))
	require.Equal(t, money.Won(15_000), report.Charged)
	require.Zero(t, w.gateway.Entries("").Net())
	return report
}

func TestBrowser_GuidesAPersonThroughTheProbe(t *testing.T) {
	t.Parallel()
	needBrowser(t)
	for _, name := range []string{"toss", "nicepay"} {
		w := start(t, name)
		person := startProbe(t, w, openTab(t))
		person.shows("by virtual account")
		person.click("#go", "#pay")
		person.shows("Make a test deposit")
		entries := w.gateway.Entries("")
		w.succeedsAtGateway(w.gateway.Deposit(entries[len(entries)-1].Key))
		person.click("#go")
		require.Equal(t, 3, person.finish(t, w).Count(probe.NotTried), "the net-cancel's two questions, and the one that cannot be tried")
	}

	w := start(t, "kakaopay")
	person := startProbe(t, w, openTab(t))
	person.shows("Payment 4")
	person.click("#go", "#pay")
	person.shows("cancel there without paying")
	person.click("#go", "#quit")
	person.shows("Payment 5 again")
	person.click("#refused")
	person.shows("Payment 6")
	person.click("#skip")
	person.shows("Wait until")
	require.Zero(t, w.gateway.Entries("").Net(), "the money must be back before the long wait")
	person.click("#skip")
	results := map[string]probe.Result{}
	for _, f := range person.finish(t, w).Findings {
		results[f.ID] = f.Result
	}
	require.Subset(t, results, map[string]probe.Result{"failure_is_final": probe.Held, "same_order_id": probe.NotTried, "after_expiry": probe.NotTried})
}
