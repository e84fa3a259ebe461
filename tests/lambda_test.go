package tests

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/host"
	"hanbeon/shared/payment"
	"hanbeon/shared/wire"
	"hanbeon/tests/testkit"
)

// The ids in the sample events, which each run replaces with its own.
const (
	sampleOrderNo = "SHOP-261231093000-1A2B"
	sampleKey     = "PAYMENT_KEY"
)

// deployment is the real binaries, each under the Lambda runtime emulator with
// the template's environment.
type deployment struct {
	t         *testing.T
	dir       string
	env       map[string]string
	functions map[string]*testkit.Runtime
	gateway   *fakepg.Gateway
	shop      *shop
	// phaseTwo, if set, receives the next write of a paid order, which is then dropped.
	phaseTwo atomic.Pointer[chan struct{}]
}

func deploy(t *testing.T) *deployment {
	t.Helper()
	emulator := os.Getenv("HANBEON_TEST_RIE")
	testkit.Need(t, "aws-lambda-rie, named by HANBEON_TEST_RIE", emulator != "")
	store := testkit.NewStore(t)
	d := &deployment{t: t, dir: t.TempDir(), functions: map[string]*testkit.Runtime{}, shop: newShop(t)}
	d.gateway = fakepg.New(faketoss.Face{}, time.Now, host.Real{}.Random)
	d.env = testkit.Template().Environment(map[string]string{
		"AttemptsTable": store.Attempts, "LocksTable": store.Locks, "EventsUrl": d.shop.url,
		"ApiKeySecret": newSecret(t, "ApiKeySecret", sandbox.APIKey), "GatewaySecret": newSecret(t, "GatewaySecret", gatewaySecret),
		"EventsSecret": newSecret(t, "EventsSecret", strings.TrimPrefix(sandbox.EventsSecret, "whsec_")),
	})
	// Seconds in place of minutes, in the template's order: timeout < function < lease < stuck.
	maps.Copy(d.env, map[string]string{
		"GATEWAY_TIMEOUT": "1s", "AWS_LAMBDA_FUNCTION_TIMEOUT": "3", "LOCK_LEASE": "3500ms", "STUCK_AFTER": "4s",
		"TOSS_API_URL":    serve(t, d.gateway.Handler(t.Context()).ServeHTTP),
		"NICEPAY_API_URL": serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"resultCode":"0000"}`) }),
	})

	target, err := url.Parse(testkit.Endpoint())
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	endpoint := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if arrived := d.phaseTwo.Load(); arrived != nil && bytes.Contains(body, []byte("payment.completed")) {
			*arrived <- struct{}{}
			<-r.Context().Done()
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	})

	log := new(syncBuffer)
	t.Cleanup(func() {
		if t.Failed() && testing.Verbose() {
			t.Log(log)
		}
	})
	for _, f := range testkit.Template().Functions {
		bootstrap, err := testkit.BuildBootstrap(t.Context(), "..", f.Name, d.dir)
		require.NoError(t, err)
		d.functions[f.Name], err = testkit.StartRuntime(t.Context(), emulator, endpoint, d.env, log, bootstrap)
		require.NoError(t, err)
		t.Cleanup(d.functions[f.Name].Stop)
	}
	return d
}

// invoke sends a sample event, with some of its text replaced.
func (d *deployment) invoke(function, sample string, replacements ...string) []byte {
	event := strings.NewReplacer(replacements...).Replace(readFile(d.t, "../events/"+sample+".json"))
	out, err := d.functions[function].Invoke(d.t.Context(), []byte(event))
	assert.NoError(d.t, err)
	return out
}

func bodyOf[T any](t *testing.T, status int, out []byte) (body T) {
	t.Helper()
	var resp events.APIGatewayV2HTTPResponse
	require.NoError(t, json.Unmarshal(out, &resp), "%s", out)
	require.Equal(t, status, resp.StatusCode, "%s", out)
	require.NoError(t, json.Unmarshal([]byte(resp.Body), &body))
	return body
}

// authenticate returns the replacements that make the samples about a new payment.
func (d *deployment) authenticate() (orderNo, key string, replacements []string) {
	orderNo = bodyOf[wire.Order](d.t, http.StatusCreated, d.invoke("orders", "create-order", "cart-1", rand.Text())).OrderNo
	prepared := bodyOf[wire.Prepared](d.t, http.StatusOK, d.invoke("prepare", "prepare", sampleOrderNo, orderNo))
	key = d.gateway.Authenticate(fakepg.Purchase{OrderID: prepared.PGOrderID, Amount: price}).Key
	return orderNo, key, []string{sampleOrderNo, orderNo, sampleKey, key}
}

func (d *deployment) read(orderNo string) wire.Order {
	return bodyOf[wire.Order](d.t, http.StatusOK, d.invoke("orders", "get-order", sampleOrderNo, orderNo))
}

func TestLambda(t *testing.T) {
	d := deploy(t)

	t.Run("every function runs its sample event", func(t *testing.T) {
		orderNo, key, ids := d.authenticate()
		require.EqualValues(t, "COMPLETED", bodyOf[wire.Confirmed](t, http.StatusOK, d.invoke("confirm", "confirm", ids...)).Status)
		_, err := d.gateway.ConsoleRefund(key, 5000)
		require.NoError(t, err)
		require.Contains(t, string(d.invoke("webhook", "toss-webhook", ids...)), `"body":"OK"`)
		require.Equal(t, "null", string(d.invoke("dispatch", "stream", ids...)))
		status, _ := d.shop.knows(&card{sale: &sale{Order: wire.Order{OrderNo: orderNo}}})
		require.Equal(t, "PARTIALLY_REFUNDED", status)

		day := time.Now().In(payment.KST).Format(time.DateOnly)
		require.Equal(t, "null", string(d.invoke("audit", "audit", "2026-12-30", day)))
		report := d.invoke("orders", "get-order", "GET /orders/{orderNo}", "GET /audits/{day}", `"orderNo": "`+sampleOrderNo, `"day": "`+day)
		require.Equal(t, "clean", bodyOf[object](t, http.StatusOK, report)["status"])
	})

	t.Run("reconcile repairs a SIGKILL and a timeout between the approval and phase 2", func(t *testing.T) {
		var orderNos []string
		for _, death := range []string{"Runtime.ExitError", "Task timed out"} {
			orderNo, _, ids := d.authenticate()
			arrived, answer := make(chan struct{}, 10), make(chan []byte)
			d.phaseTwo.Store(&arrived)
			go func() { answer <- d.invoke("confirm", "confirm", ids...) }()
			<-arrived
			process, err := d.functions["confirm"].Function()
			require.NoError(t, err)
			if death == "Runtime.ExitError" {
				require.NoError(t, process.Kill())
			} else {
				// Frozen, it cannot give up by itself just before Lambda's limit.
				require.NoError(t, exec.CommandContext(t.Context(), "kill", "-STOP", strconv.Itoa(process.Pid)).Run())
			}
			require.Contains(t, string(<-answer), death)
			require.Equal(t, []any{payment.OrderProcessing, int64(price)}, []any{d.read(orderNo).Status, d.gateway.Entries(orderNo).Net()})
			orderNos = append(orderNos, orderNo)
		}
		d.phaseTwo.Store(nil)

		// Other processes read the real clock, so here the schedule really ticks.
		for _, orderNo := range orderNos {
			for ticks, n := time.Tick(250*time.Millisecond), 0; d.read(orderNo).Status == payment.OrderProcessing; n++ {
				require.Less(t, n, 200)
				require.Contains(t, string(d.invoke("reconcile", "schedule")), `"failed":0`)
				<-ticks
			}
			require.Equal(t, payment.AttemptNetCanceled, d.read(orderNo).Attempts[0].Status)
			entries := d.gateway.Entries(orderNo)
			require.Equal(t, []int64{2, 0}, []int64{int64(len(entries)), entries.Net()})
		}
	})

	t.Run("a bad setting stops start-up", func(t *testing.T) {
		bootstrap := exec.CommandContext(t.Context(), filepath.Join(d.dir, "confirm", "bootstrap"))
		bootstrap.Env = []string{"LOCK_LEASE=10s"}
		out, err := bootstrap.CombinedOutput()
		require.Error(t, err)
		require.Contains(t, string(out), "LOCK_LEASE must be")
		require.Contains(t, string(out), "ATTEMPTS_TABLE is required")
	})
}

func TestFunctions_LinkNothingOfTheSandbox(t *testing.T) {
	t.Parallel()
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "../functions/...").Output()
	require.NoError(t, err)
	require.Contains(t, string(out), "hanbeon/shared/service")
	require.NotRegexp(t, `hanbeon/(sandbox|simulator|tests)|kumo`, string(out))

	// The simulated gateways judge the adapters, so they share no code with them.
	out, err = exec.CommandContext(t.Context(), "go", "list", "-deps", "../sandbox/faketoss", "../sandbox/fakenicepay").Output()
	require.NoError(t, err)
	require.NotContains(t, string(out), "hanbeon/shared")
}
