package tests

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gateways"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit/short"
)

func compileTypeScript(t *testing.T, dir string, files ...string) {
	t.Helper()
	tsc := []string{npmFile(t, ".bin/tsc"), "--strict", "--skipDefaultLibCheck", "--target", "es2022", "--module", "nodenext", "--typeRoots", npmFile(t, "@types"), "--types", "node"}
	runIn(t, dir, append(tsc, files...)...)
}

func isAPIKey(scheme openapi3.SecurityRequirement) bool { return scheme["apiKey"] != nil }

// runConsumer compiles a file of types/consumer in dir, and runs it against a new stack. It returns the money that moved.
func runConsumer(t *testing.T, dir, name string) []int64 {
	t.Helper()
	pings := make(chan object, 1)
	w := start(t, "toss", env("EVENTS_URL", serve(t, func(_ http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), `"ping"`) {
			headers := object{}
			for name := range r.Header {
				headers[name] = r.Header.Get(name)
			}
			pings <- object{"body": string(body), "headers": headers}
		}
	})))
	w.call(post, "/doctor", nil).is(http.StatusOK)
	ping := <-pings
	var event any
	require.NoError(t, json.Unmarshal([]byte(ping["body"].(string)), &event))
	require.NoError(t, spec().Components.Schemas["Event"].Value.VisitJSON(event))

	operations := map[string]string{}
	for path, item := range spec().Paths.Map() {
		for method, operation := range item.Operations() {
			// The other routes are for the gateways, and for the scripts of the hosted pages.
			if takesAPIKey := operation.Security == nil || slices.ContainsFunc(*operation.Security, isAPIKey); takesAPIKey {
				operations[operation.OperationID] = method + " " + path
			}
		}
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, name+".mts"), []byte(readFile(t, "types/consumer/"+name+".ts")), 0o600))
	compileTypeScript(t, dir, name+".mts")
	runIn(t, dir, "HANBEON_URL="+w.URL, "HANBEON_API_KEY="+sandbox.APIKey, "EVENTS_SECRET="+sandbox.EventsSecret,
		"SIGNED_EVENT="+asJSON(t, ping), "OPERATIONS="+asJSON(t, operations), "node", name+".mjs")
	return w.amounts()
}

func TestPackage_WorksWhenPackedAndInstalledInAnEmptyFolder(t *testing.T) {
	short.SkipOutsideCI(t, "runs Node")
	t.Parallel()
	dir := t.TempDir()
	// Its one dependency is packed too, so that the test needs no registry.
	for _, source := range []string{npmFile(t, "../../../browser"), npmFile(t, "standardwebhooks")} {
		runIn(t, dir, "npm", "pack", "--ignore-scripts", source)
	}
	packed, err := filepath.Glob(dir + "/*.tgz")
	require.NoError(t, err)
	runIn(t, dir, append([]string{"npm", "install", "--offline", "--no-audit", "--prefix", dir}, packed...)...)
	require.Equal(t, []int64{price, -5000}, runConsumer(t, dir, "package"))

	for _, guide := range []string{"integration", "subscriptions", "saved-cards"} {
		code := "declare const savePayment: Function, saveAndShipOnce: Function, saveSubscription: Function;\n" + strings.Join(codeBlocks(t, "../docs/"+guide+".md", "ts"), "")
		require.NoError(t, os.WriteFile(filepath.Join(dir, guide+".mts"), []byte(code), 0o600))
	}
	compileTypeScript(t, dir, "integration.mts", "subscriptions.mts", "saved-cards.mts")
	require.Equal(t, "function\n", runIn(t, dir, "node", "--print", `typeof require("hanbeon/server").connect`))
}

func TestPackage_AClientGeneratedFromOpenAPIWorks(t *testing.T) {
	short.SkipOutsideCI(t, "runs Node")
	t.Parallel()
	generator := npmFile(t, ".bin/openapi-typescript")
	dir, err := os.MkdirTemp("types", "generated-")
	require.NoError(t, err)
	defer os.RemoveAll(dir)
	runIn(t, ".", generator, "../docs/openapi.yaml", "--output", dir+"/schema.d.ts")
	require.Equal(t, readFile(t, dir+"/schema.d.ts"), readFile(t, "../browser/openapi.d.ts"), "run npm run generate in tests/types")
	require.Equal(t, []int64{price}, runConsumer(t, dir, "generated"))
}

// recordingSDKs stand in for the gateways' scripts. The buyer closes each window.
const recordingSDKs = `window.calls = [];
	const note = (name, request) => calls.push([name, request.method, request.orderId ?? request.successUrl, request.amount?.value ?? request.amount, request.vbankHolder ?? request.customerName].join(" ").trim());
	const closed = (name) => async (request) => { note(name, request); throw new Error("closed") };
	HTMLHeadElement.prototype.append = (script) => {
		calls.push(script.src);
		if (script.src.includes("nicepay")) window.AUTHNICE = { requestPay: (request) => { note("nicepay", request); request.fnError({ msg: "closed" }) } };
		else window.TossPayments = () => ({
			payment: () => ({ requestPayment: closed("window"), requestBillingAuth: closed("card") }),
			widgets: () => ({ setAmount: async () => {}, requestPayment: closed("widget"),
				renderPaymentWindow: async () => ({ on: (name, run) => name === "paymentRequest" && run(), destroy: async () => calls.push("destroyed") }) }),
		});
		script.onload();
	};`

func TestBrowser_OpenWindowCallsTheSDKOfWhicheverGatewayWasPrepared(t *testing.T) {
	t.Parallel()
	b, w := openTab(t), start(t, "toss")
	s, card := w.order(), w.newCard().Window
	withKey := func(key string, answer []byte) string {
		return strings.NewReplacer("test_ck_hanbeon_sandbox", key, "S2_hanbeon_sandbox", key).Replace(string(answer))
	}
	toss, nicepay := s.prepare().Body, s.at("nicepay").prepare().Body
	b.run(chromedp.Navigate(w.URL+"/healthz"), chromedp.Evaluate[chromedp.Void](recordingSDKs+fmt.Sprintf(`
		void import("/shop/gateways.js").then(async ({ openWindow, openCardWindow }) => {
			for (const open of [
				() => openWindow(%s, { method: "transfer", toss: { customerName: "구매자" } }), () => openWindow(%s), () => openCardWindow(%s),
				() => openWindow(%[4]s, { method: "virtual_account" }), () => openWindow(%[4]s, { method: "virtual_account", shopName: "상점" }),
			]) await open().catch((error) => calls.push(error.message.split(" ")[0]));
			window.done = calls.join("\n");
		})`, withKey("test_ck_a", toss), withKey("test_gck_a", toss), withKey("test_ck_a", []byte(asJSON(t, card))), withKey("S2_a", nicepay))))
	require.Equal(t, []string{
		"https://js.tosspayments.com/v2/standard", "window TRANSFER " + s.OrderNo + "_1 15000 구매자", "closed",
		"widget  " + s.OrderNo + "_1 15000", "destroyed", "closed", "card CARD " + card.Request.(map[string]any)["successUrl"].(string), "closed",
		"shopName", "https://pay.nicepay.co.kr/v1/js/", "nicepay vbank " + s.OrderNo + "_2 15000 상점", "closed",
	}, strings.Split(b.await("window.done"), "\n"))
}

func TestErrorCodes_AreTheSameInGoOpenAPIAndThePackage(t *testing.T) {
	t.Parallel()
	all := func(pattern, text string) (found []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			found = append(found, match[1])
		}
		return found
	}
	inGo := all(`\bCode += "(\w+)"`, readFile(t, "../shared/base/apperr/apperr.go"))
	require.Contains(t, inGo, "order_paid")
	require.ElementsMatch(t, inGo, spec().Components.Schemas["Problem"].Value.Properties["code"].Value.Enum)
	inPackage := all(`"(\w+)"`, strings.Join(all(`export type ErrorCode = (.*)`, readFile(t, "../browser/hanbeon.d.ts")), ""))
	require.ElementsMatch(t, inGo, inPackage, "run npm run generate in tests/types")
}

// TestOpenWindow_OpensWhatEachDriverOffers runs types/windows.test.mjs, which also has the modules' own rules.
func TestOpenWindow_OpensWhatEachDriverOffers(t *testing.T) {
	short.SkipOutsideCI(t, "runs Node")
	t.Parallel()
	cases := object{}
	add := func(name string, driver gateway.Driver, clientKey string) {
		g := driver.Connect(gateway.Config{ClientKey: clientKey}, nil, nil)
		window := gateway.Window{Redirect: &gateway.Redirect{
			Desktop: "https://window.example/desktop", Mobile: "https://window.example/mobile", App: "https://window.example/app",
		}}
		if _, begins := g.(gateway.Beginner); !begins {
			window = g.Window(&payment.Order{Name: "감귤", Amount: price}, &payment.Attempt{PGOrderID: "order_1"}, "https://stack.example/return")
		}
		offered := slices.DeleteFunc(driver.Methods(), func(m payment.Method) bool { return gateway.CheckMethod(g, m) != nil })
		cases[cmp.Or(name, string(driver.Name()))] = object{"prepared": object{"gateway": driver.Name(), "window": window}, "offered": offered}
	}
	for _, driver := range gateways.All {
		add("", driver, "test_ck_a")
	}
	add("tossWidget", gateways.All.Find("toss"), "test_gck_a")
	runIn(t, "types", "OFFERED="+asJSON(t, object{"cases": cases, "methods": payment.Methods()}), "node", "windows.test.mjs")
}
