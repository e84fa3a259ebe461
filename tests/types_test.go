package tests

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/tests/testkit/short"
)

func TestTypes_OfTheReturnPageAndTheDemoShop(t *testing.T) {
	short.SkipOutsideCI(t, "runs Node")
	t.Parallel()
	runIn(t, ".", npmFile(t, ".bin/tsc"), "--project", "types")
}

func TestReturnPage_RunsOnTheOldestBrowsers(t *testing.T) {
	short.SkipOutsideCI(t, "runs Node")
	t.Parallel()
	npmFile(t, "@mdn/browser-compat-data")
	check := func(files ...string) string {
		return runIn(t, ".", append([]string{"node", "types/oldest-browsers.mjs"}, files...)...)
	}
	scripts := []string{"../browser/hanbeon.js", "../browser/windowkit.js"}
	for _, pattern := range []string{"../browser/gateway*.js", "../shared/web/pagekit/*.js", "../shared/web/*page/*.js"} {
		found, err := filepath.Glob(pattern)
		require.NoError(t, err)
		require.NotEmpty(t, found, pattern)
		scripts = append(scripts, found...)
	}
	require.Empty(t, check(scripts...))

	dir := t.TempDir()
	for name, script := range map[string]string{
		"syntax.js": "a?.b;", "static.js": `Object.hasOwn({}, "a");`, "method.js": "document.body.replaceChildren();", "global.js": "structuredClone(1);",
		"option.js": `new Date().toLocaleString("ko-KR", { dateStyle: "long" });`,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(script), 0o600))
	}
	tooNew, err := filepath.Glob(dir + "/*.js")
	require.NoError(t, err)
	found := check(tooNew...)
	for _, file := range tooNew {
		require.Contains(t, found, file)
	}
}

// The test gives the TypeScript compiler prepare's real answers as literals. So a field that Toss's SDK does not know
// is a compile error.
func TestTypes_FitTossSDKAndTheGuide(t *testing.T) {
	short.SkipOutsideCI(t, "runs Node")
	t.Parallel()
	tsc := npmFile(t, ".bin/tsc")

	request := func(clientKey, secretKey string) (amount, fields string) {
		w := start(t, "toss", env("TOSS_API_URL", "http://127.0.0.1:1"), env("TOSS_CLIENT_KEY", clientKey), env("TOSS_SECRET_KEY", secretKey))
		s := w.order(object{"taxFreeAmount": 1000})
		window := decode[struct {
			Window struct{ Amount, Request json.RawMessage }
		}](s.asBuyer(post, "/payments/prepare", object{"orderNo": s.OrderNo})).Window
		return string(window.Amount), string(window.Request[1 : len(window.Request)-1])
	}
	amount, forWidget := request("test_gck_a", "test_gsk_a")
	_, forWindow := request("test_ck_a", "test_sk_a")

	forCard, err := json.Marshal(start(t, "toss").newCard().Window.Request)
	require.NoError(t, err)

	dir, err := os.MkdirTemp("types", "generated-")
	require.NoError(t, err)
	defer os.RemoveAll(dir)
	files := map[string]string{
		"window.ts": `import type { TossPaymentsPayment, TossPaymentsWidgets } from "@tosspayments/tosspayments-sdk";
			declare const widgets: TossPaymentsWidgets, payment: TossPaymentsPayment;
			widgets.setAmount(` + amount + `);
			widgets.requestPayment({` + forWidget + `});
			payment.requestPayment({` + forWindow + `, method: "CARD"});
			payment.requestPayment({` + forWindow + `, method: "VIRTUAL_ACCOUNT"});
			payment.requestBillingAuth(` + string(forCard) + `);`,
		"hanbeon.d.ts": readFile(t, "../browser/hanbeon.d.ts"),
		"guide.tsx":    codeBlocks(t, "../docs/integration.md", "tsx")[0],
	}
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	runIn(t, dir, tsc, "--noEmit", "--strict", "--skipDefaultLibCheck", "--jsx", "react-jsx", "--target", "es2022",
		"--module", "esnext", "--moduleResolution", "bundler", "--allowJs", "--checkJs", "window.ts", "guide.tsx")
}
