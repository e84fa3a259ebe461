package tests

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/web/memberpage"
	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/short"
)

// tab is a page in headless Chromium.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// chromium is the one browser of all tests, because starting a browser is slow. Each tab has its own cookies, storage
// and cache.
var chromium struct {
	once sync.Once
	ctx  context.Context
	err  error
	// stop is nil until a test has started the browser. TestMain calls it.
	stop func()
}

// needBrowser skips the test, unless the browser tests are to run. It returns the browser's path.
func needBrowser(t *testing.T) string {
	t.Helper()
	short.SkipOutsideCI(t, "runs Chromium")
	path, err := exec.LookPath(cmp.Or(os.Getenv("HANBEON_TEST_CHROMIUM"), "chromium"))
	testkit.Need(t, "chromium", err == nil)
	return path
}

// unusedFeatures are turned off in Chromium. Without this, each tab also starts processes that draw the address bar
// and the toolbar, which nearly doubles the processor time of a short scene. Chromium ignores a name that it does not
// know.
var unusedFeatures = []string{
	"Translate", "BlinkGenPropertyTrees", // chromedp's own list, which this one replaces
	"InitialWebUI", "PreloadTopChromeWebUI", "WebUIReloadButton", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup",
	"SpareRendererForSitePerProcess",
}

func startChromium(path string) {
	// Only localhost resolves, so that no page can reach the internet.
	flags := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-features", strings.Join(unusedFeatures, ",")),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"))
	allocator, stopProcess := chromedp.NewExecAllocator(context.Background(), flags...)
	browser, closeBrowser := chromedp.NewContext(allocator)
	chromium.ctx, chromium.stop = browser, func() { closeBrowser(); stopProcess() }
	chromium.err = chromedp.Do(browser)
}

func openTab(t *testing.T) tab {
	t.Helper()
	path := needBrowser(t)
	chromium.once.Do(func() { startChromium(path) })
	require.NoError(t, chromium.err)
	ctx, closeTab := chromedp.NewContext(chromium.ctx, chromedp.WithNewBrowserContext())
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	t.Cleanup(func() { closeTab(); cancel() })
	require.NoError(t, chromedp.Do(ctx))
	return tab{t, ctx}
}

func (b tab) run(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, actions...))
}

// await polls a JavaScript expression until it is truthy, and returns its value. It survives navigations.
func (b tab) await(expression string) string {
	b.t.Helper()
	for {
		if value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String(("+expression+") || '')")); err == nil && value != "" {
			return value
		}
		require.NoError(b.t, chromedp.Do(b.ctx, chromedp.Sleep(25*time.Millisecond)), "waiting for %s", expression)
	}
}

// click waits for an element of the page or of its frame, and clicks it.
func (b tab) click(selectors ...string) {
	b.t.Helper()
	for _, selector := range selectors {
		b.await(fmt.Sprintf(`[document, frames[0]?.document].some((d) => {
			const e = d?.body?.dataset.ready && d.querySelector(%q);
			return e && e.checkVisibility() && !e.disabled && (e.click(), true) })`, selector))
	}
}

// openWindow opens the simulated payment window. Like a real window, it is on a different site from the stack.
func (b tab) openWindow(s *sale, method fakepg.Method) {
	b.t.Helper()
	fragment := url.Values{"prepared": {string(s.prepare().is(http.StatusOK).Body)}, "method": {string(method)}}
	b.run(chromedp.Navigate("about:blank"), chromedp.Navigate(strings.Replace(s.URL, "127.0.0.1", "localhost", 1)+"/shop/window.html#"+fragment.Encode()))
}

// landed returns the result and code with which the buyer came back to the shop.
func (b tab) landed(s *sale) string {
	b.t.Helper()
	// Some pages wait so that the buyer can read them. The buyer leaves such a page by pressing its button.
	const arrived = `location.pathname === "/done" ? location.search.slice(1) : !leaving.hidden && (leaving.hidden = true) && back.click()`
	query, err := url.ParseQuery(b.await(arrived))
	require.NoError(b.t, err)
	require.Equal(b.t, s.OrderNo, query.Get("orderNo"))
	require.Equal(b.t, s.Reference, query.Get("reference"))
	require.Equal(b.t, "a b", query.Get("own"))
	require.Equal(b.t, "none", b.await(`document.referrer || "none"`))
	return strings.TrimSpace(query.Get("result") + " " + query.Get("code"))
}

// shows waits for the return page to show a result with its code, and returns the page's text.
func (b tab) shows(want string) string {
	b.t.Helper()
	return b.await(fmt.Sprintf(`(({ result, code }) => (result + " " + code).trim())(document.getElementById("page").dataset) === %q && document.body.innerText`, want))
}

// setOffline blocks the tab's requests to the URLs that match a pattern. An empty pattern matches every URL.
func (b tab) setOffline(pattern string, offline bool) {
	b.t.Helper()
	conditions := []*network.Conditions{}
	if offline {
		conditions = append(conditions, &network.Conditions{URLPattern: pattern, Offline: true, DownloadThroughput: -1, UploadThroughput: -1})
	}
	devTools(b, network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{MatchedNetworkConditions: conditions})
	devTools(b, network.OverrideNetworkState, network.OverrideNetworkStateParams{Offline: offline, DownloadThroughput: -1, UploadThroughput: -1})
}

// devTools sends a command of the DevTools protocol to the tab.
func devTools[P, R any](b tab, command cdp.Command[P, R], params P) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, command, params)
	require.NoError(b.t, err)
}

// isAccessible checks the page with axe in both themes, if axe is installed.
func (b tab) isAccessible() {
	b.t.Helper()
	b.t.Run("axe", func(t *testing.T) {
		b := tab{t, b.ctx}
		b.run(chromedp.Evaluate[chromedp.Void](readFile(t, npmFile(t, "axe-core/axe.min.js"))))
		for _, theme := range []string{"dark", "light"} {
			devTools(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}}})
			const violations = `axe.run({ iframes: false }).then((found) => found.violations.flatMap((v) => v.nodes.map((n) => v.id + " " + n.html)))`
			found, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]string](violations, chromedp.EvalAwaitPromise))
			require.NoError(t, err)
			require.Empty(t, found, theme)
		}
	})
}

// scene is a browser test that runs in its own tab.
type scene func(t *testing.T, b tab, w *world)

// play runs each scene at each of the gateways.
func play(t *testing.T, scenes map[string]scene, firstGateway string, otherGateways ...string) {
	t.Helper()
	needBrowser(t)
	for name, scene := range scenes {
		for _, gateway := range append([]string{firstGateway}, otherGateways...) {
			t.Run(name+"/"+gateway, func(t *testing.T) {
				t.Parallel()
				scene(t, openTab(t), start(t, gateway, withWebhooks))
			})
		}
	}
}

// serveShopPage returns the URL of an empty page, which stands for the shop that a buyer returns to.
func serveShopPage(t *testing.T) string {
	t.Helper()
	return serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html><title>shop</title>") })
}

// reads waits for an element to be on screen with some text in it.
func (b tab) reads(selector, text string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`((e) => e.checkVisibility() && e.innerText.includes(%q))(document.querySelector(%q))`, text, selector))
}

// reaches waits for a hosted page to show a state, and returns the page's text.
func (b tab) reaches(state memberpage.State) string {
	b.t.Helper()
	return b.await(fmt.Sprintf(`document.getElementById("page").dataset.state === %q && document.body.innerText`, state))
}

// tap presses elements of a hosted page, each once it can be pressed.
func (b tab) tap(selectors ...string) {
	b.t.Helper()
	for _, selector := range selectors {
		b.await(fmt.Sprintf(`((e) => e.checkVisibility() && !e.disabled && (e.click(), true))(document.querySelector(%q))`, selector))
	}
}

// types puts text into a field, as a paste does.
func (b tab) types(selector, text string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`((e) => e && document.body.dataset.ready && (e.value = %q, e.dispatchEvent(new Event("input")), true))(document.querySelector(%q))`, text, selector))
}

// choose taps a method's button on the hosted checkout, once the buttons are on.
func (b tab) choose(method string) {
	b.t.Helper()
	b.click(fmt.Sprintf(`[data-method=%s]:not([aria-disabled=true])`, method))
}

// enterConsole asks for a page, and signs in on the way to it.
func (b tab) enterConsole(w *world, role actor.Role, path string) {
	b.t.Helper()
	b.run(chromedp.Navigate(w.URL + "/console" + path))
	b.click("#sign-in")
	b.await(fmt.Sprintf(`((e) => e && (e.click(), true))(document.querySelector('button[value=%q]'))`, sandbox.AccountOf(role)))
	b.reads("footer", sandbox.AccountOf(role))
}

// fitsAPhone checks that the page is accessible, and no wider than a small phone.
func (b tab) fitsAPhone() {
	b.t.Helper()
	devTools(b, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: 320, Height: 640, DeviceScaleFactor: 1})
	require.Equal(b.t, "fits", b.await(`document.documentElement.scrollWidth > 320 ? "too wide" : "fits"`))
	b.isAccessible()
}

// passesPageChecks checks that a console page has loaded its style, passes axe, and fits a phone.
func (b tab) passesPageChecks() {
	b.t.Helper()
	b.await(`document.body.dataset.ready && getComputedStyle(document.body).margin === "0px"`)
	b.isAccessible()
	devTools(b, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: 360, Height: 740, DeviceScaleFactor: 1})
	require.Equal(b.t, "fits", b.await(`document.documentElement.scrollWidth > 360 ? location.pathname + " is too wide" : "fits"`))
	devTools(b, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: 1280, Height: 800, DeviceScaleFactor: 1})
}

// hostileText would run a script or break the markup, if a page did not escape it.
const hostileText = `<img src=x onerror=alert(1)></script>"'&amp;{{data}}`
