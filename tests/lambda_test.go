package tests

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/fakeaws"
	"hanbeon/tests/testkit/short"
)

// deployment is the real binaries, each under the Lambda runtime emulator.
type deployment struct {
	t         *testing.T
	functions map[string]*fakeaws.Runtime
}

// deploy starts the binaries in dir with the template's environment and these changes to it.
func deploy(t *testing.T, dir, awsEndpoint string, refs, changes map[string]string) deployment {
	t.Helper()
	env := fakeaws.Template().Environment(refs)
	maps.Copy(env, changes)
	log := new(syncBuffer)
	t.Cleanup(func() {
		if t.Failed() && testing.Verbose() {
			t.Log(log)
		}
	})
	d := deployment{t, map[string]*fakeaws.Runtime{}}
	for _, f := range fakeaws.Template().Functions {
		env := maps.Clone(env)
		if f.Name == "reconcile" {
			// Reconcile keeps its own timeout, because it starts no delivery of an event that it could not finish.
			env["AWS_LAMBDA_FUNCTION_TIMEOUT"] = strconv.Itoa(int(f.Timeout.Seconds()))
		}
		runtime, err := fakeaws.StartRuntime(t.Context(), os.Getenv("HANBEON_TEST_RIE"), awsEndpoint, env, log, filepath.Join(dir, f.Name, "bootstrap"))
		require.NoError(t, err)
		t.Cleanup(runtime.Stop)
		d.functions[logicalID(f.Name)] = runtime
	}
	return d
}

func (d deployment) invoke(function string, event []byte) []byte {
	out, err := d.functions[function].Invoke(d.t.Context(), event)
	assert.NoError(d.t, err)
	return out
}

func (d deployment) call(function, routeKey, orderNo string, body any) []byte {
	return d.invoke(function, fakepg.JSON(0, events.APIGatewayV2HTTPRequest{
		RouteKey: routeKey, Body: string(fakepg.JSON(0, body).Body),
		Headers: map[string]string{"authorization": "Bearer " + sandbox.APIKey}, PathParameters: map[string]string{"orderNo": orderNo},
	}).Body)
}

func bodyOf[T any](t *testing.T, status int, out []byte) (body T) {
	t.Helper()
	var resp events.APIGatewayV2HTTPResponse
	require.NoError(t, json.Unmarshal(out, &resp), "%s", out)
	require.Equal(t, status, resp.StatusCode, "%s", out)
	require.NoError(t, json.Unmarshal([]byte(resp.Body), &body))
	return body
}

func TestLambda(t *testing.T) {
	short.Skip(t, "runs the functions' binaries")
	testkit.Need(t, "aws-lambda-rie, named by HANBEON_TEST_RIE", os.Getenv("HANBEON_TEST_RIE") != "")
	dir := t.TempDir()
	for _, f := range fakeaws.Template().Functions {
		_, err := fakeaws.BuildBootstrap(t.Context(), "..", f.Name, dir)
		require.NoError(t, err)
	}
	t.Run("the files for sam local work as they are", func(t *testing.T) { runsTheSamples(t, dir) })
	t.Run("reconcile repairs a SIGKILL and a timeout between the approval and phase 2", func(t *testing.T) { repairsDeaths(t, dir) })
	t.Run("init only reads what the role allows, and outlives a refusal", func(t *testing.T) { startsEachFunction(t, dir) })
	t.Run("a bad setting stops start-up", func(t *testing.T) {
		bootstrap := exec.CommandContext(t.Context(), filepath.Join(dir, "confirm", "bootstrap"))
		bootstrap.Env = []string{"LOCK_LEASE=10s"}
		out, err := bootstrap.CombinedOutput()
		require.Error(t, err)
		require.Contains(t, string(out), "LOCK_LEASE must be")
		require.Contains(t, string(out), "ATTEMPTS_TABLE is required")
	})
}

// startsEachFunction runs each function's init. Its role must allow every call, and the gateway must get none.
func startsEachFunction(t *testing.T, dir string) {
	store := fakeaws.NewStore(t)
	env := fakeaws.Template().Environment(map[string]string{
		"AttemptsTable": store.Attempts, "LocksTable": store.Locks, "GatewaySecret": newSecret(t, "GatewaySecret", gatewaySecret),
		"ApiKeySecret": newSecret(t, "ApiKeySecret", "key"), "EventsSecret": newSecret(t, "EventsSecret", "key"),
		"BuyerKeySecret": newSecret(t, "BuyerKeySecret", "key"), "ConsoleSecret": newSecret(t, "ConsoleSecret", "key"),
	})
	gateway := serve(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("init called a gateway: %s", r.URL) })
	env["TOSS_API_URL"], env["NICEPAY_API_URL"], env["KAKAOPAY_API_URL"] = gateway, gateway, gateway
	target, err := url.Parse(fakeaws.Endpoint())
	require.NoError(t, err)
	tap := newAWSTap(t)
	initOf := func(function string) []awsCall {
		proxy := httputil.NewSingleHostReverseProxy(target)
		proxy.Transport = tap.wrap(function, nil)
		return tap.during(func() {
			process, err := fakeaws.StartProcess(t.Context(), serve(t, proxy.ServeHTTP), env, nil, filepath.Join(dir, function, "bootstrap"))
			require.NoError(t, err, function)
			process.Stop()
		})
	}

	require.Equal(t, 1, writes(initOf("confirm")), "a table's first process stores the table's name")
	for _, f := range fakeaws.Template().Functions {
		require.Zero(t, writes(initOf(f.Name)), f.Name)
	}
	require.ElementsMatch(t, []string{"GetItem", "GetSecretValue", "GetSecretValue"}, operations(initOf("confirm")))
	refusals := tap.inject(always, anyCall, denied)
	initOf("confirm")
	require.Equal(t, 3, refusals())
}

// runsTheSamples starts the command that the manual gives, and runs each line that it prints.
func runsTheSamples(t *testing.T, dir string) {
	files, hanbeon := filepath.Join(dir, "events"), filepath.Join(dir, "hanbeon")
	out, err := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s", "-o", hanbeon, "../cmd/hanbeon").CombinedOutput()
	require.NoError(t, err, "%s", out)
	command := exec.CommandContext(t.Context(), hanbeon, "sandbox", "--listen=127.0.0.1:0", "--sam-local", files, "--host-address=127.0.0.1")
	command.Env = []string{}
	stderr, err := command.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	t.Cleanup(func() { _ = command.Wait() })
	var printed string
	for lines := bufio.NewScanner(stderr); lines.Scan() && !strings.HasPrefix(lines.Text(), "Ready"); {
		printed += lines.Text() + "\n"
	}

	var env struct{ Parameters map[string]string }
	require.NoError(t, json.Unmarshal([]byte(readFile(t, filepath.Join(files, "env.json"))), &env))
	require.Subset(t, slices.Collect(maps.Keys(fakeaws.Template().Environment(nil))), slices.Collect(maps.Keys(env.Parameters)),
		"sam local ignores a variable that the template lacks")
	env.Parameters["AWS_SAM_LOCAL"] = "true" // sam local sets this itself
	// Nothing answers here, so a function that asked AWS for anything else would fail.
	d := deploy(t, dir, "http://127.0.0.1:1", nil, env.Parameters)
	answers, invoked := map[string][]byte{}, map[string]bool{}
	for _, line := range regexp.MustCompile(`(?m)^invoke (\w+) (\S+)`).FindAllStringSubmatch(printed, -1) {
		require.Contains(t, readFile(t, "../docs/sam-local.md"), "invoke "+line[1]+" "+line[2])
		answers[line[2]], invoked[line[1]] = d.invoke(line[1], []byte(readFile(t, filepath.Join(files, line[2])))), true
	}
	require.Len(t, invoked, len(d.functions))

	require.Equal(t, "cart-1", bodyOf[wire.Order](t, http.StatusCreated, answers["create-order.json"]).Reference)
	require.Equal(t, 1, bodyOf[wire.Prepared](t, http.StatusOK, answers["prepare.json"]).AttemptNumber)
	require.Equal(t, 1, bodyOf[wire.Prepared](t, http.StatusOK, answers["prepare-kakaopay.json"]).AttemptNumber)
	paid := bodyOf[wire.Confirmed](t, http.StatusOK, answers["confirm.json"])
	require.Equal(t, payment.OrderPaid, bodyOf[wire.Order](t, http.StatusOK, answers["get-order.json"]).Status)
	require.NotEmpty(t, bodyOf[struct{ Month string }](t, http.StatusAccepted, answers["statement.json"]).Month)
	require.Contains(t, string(answers["console.json"]), "CONSOLE_OIDC_ISSUER is not set")
	require.JSONEq(t, `{"due":1,"failed":0,"left":0}`, string(answers["schedule.json"]))

	box := client.Client{URL: regexp.MustCompile(`http://\S+`).FindString(printed), Credential: sandbox.APIKey}
	named := func(before string) string {
		return regexp.MustCompile(before + ` (SHOP-\w+-\w+)`).FindStringSubmatch(printed)[1]
	}
	for orderNo, want := range map[string]struct {
		status  payment.OrderStatus
		entries int
		net     int64
	}{
		paid.OrderNo:         {payment.OrderPaid, 1, price},
		named("net-cancels"): {payment.OrderOpen, 2, 0},
		named("refund of"):   {payment.OrderPartiallyRefunded, 2, price - 5000},
	} {
		var order wire.Order
		var ledger sandbox.Ledger
		_, orderErr := box.Do(t.Context(), get, "/orders/"+orderNo, nil, &order)
		_, ledgerErr := box.Do(t.Context(), get, "/sandbox/toss/ledger?orderNo="+orderNo, nil, &ledger)
		require.NoError(t, errors.Join(orderErr, ledgerErr))
		require.Equal(t, want.status, order.Status, orderNo)
		require.Len(t, ledger.Entries, want.entries, orderNo)
		require.Equal(t, want.net, ledger.Net, orderNo)
	}
	var sample struct{ Day string }
	var report audit.Report
	require.NoError(t, json.Unmarshal([]byte(readFile(t, filepath.Join(files, "audit.json"))), &sample))
	box.Patience = time.Minute // the day may have ended meanwhile, and is then audited again
	_, err = box.Do(t.Context(), get, "/audits/"+sample.Day, nil, &report)
	require.NoError(t, err)
	require.Equal(t, "null", string(answers["audit.json"]))
	require.Equal(t, audit.Clean, report.Status)
}

// repairsDeaths kills confirm after the gateway's approval, and checks that reconcile net-cancels the charge.
// The functions read their keys from Secrets Manager, as in a deployed stack.
func repairsDeaths(t *testing.T, dir string) {
	store, shop, gateway := fakeaws.NewStore(t), newShop(t), fakepg.New(faketoss.Protocol{}, time.Now, clock.Real{}.Random)
	target, err := url.Parse(fakeaws.Endpoint())
	require.NoError(t, err)
	proxy, phaseTwo := httputil.NewSingleHostReverseProxy(target), make(chan struct{}, 10)
	endpoint := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if bytes.Contains(body, []byte("payment.completed")) {
			phaseTwo <- struct{}{}
			<-r.Context().Done()
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	})
	d := deploy(t, dir, endpoint, map[string]string{
		"AttemptsTable": store.Attempts, "LocksTable": store.Locks, "EventsUrl": shop.url,
		"ApiKeySecret": newSecret(t, "ApiKeySecret", sandbox.APIKey), "GatewaySecret": newSecret(t, "GatewaySecret", gatewaySecret),
		"EventsSecret": newSecret(t, "EventsSecret", strings.TrimPrefix(sandbox.EventsSecret, "whsec_")),
	}, map[string]string{
		// Seconds in place of minutes, in the template's order: timeout < function < lease < stuck.
		"GATEWAY_TIMEOUT": "1s", "AWS_LAMBDA_FUNCTION_TIMEOUT": "3", "LOCK_LEASE": "3500ms", "STUCK_AFTER": "4s",
		"TOSS_API_URL": serve(t, gateway.Handler(t.Context()).ServeHTTP), "NICEPAY_API_URL": "http://127.0.0.1:1",
	})
	read := func(orderNo string) wire.Order {
		return bodyOf[wire.Order](t, http.StatusOK, d.call("OrdersFunction", "GET /orders/{orderNo}", orderNo, nil))
	}

	var orderNos []string
	for _, death := range []string{"Runtime.ExitError", "Task timed out"} {
		orderNo := bodyOf[wire.Order](t, http.StatusCreated, d.call("OrdersFunction", "POST /orders", "", orderBody())).OrderNo
		prepared := bodyOf[wire.Prepared](t, http.StatusOK, d.call("PrepareFunction", "POST /payments/prepare", "", object{"orderNo": orderNo}))
		fields, answer := gateway.Callback(gateway.Authenticate(fakepg.Purchase{OrderID: prepared.PGOrderID, Amount: price})), make(chan []byte)
		go func() { answer <- d.call("ConfirmFunction", "POST /payments/confirm", "", fields) }()
		<-phaseTwo
		process, err := d.functions["ConfirmFunction"].Function()
		require.NoError(t, err)
		if death == "Runtime.ExitError" {
			require.NoError(t, process.Kill())
		} else {
			// Freeze the process. Otherwise it would return an error by itself just before Lambda's timeout.
			require.NoError(t, exec.CommandContext(t.Context(), "kill", "-STOP", strconv.Itoa(process.Pid)).Run())
		}
		require.Contains(t, string(<-answer), death)
		require.Equal(t, payment.OrderProcessing, read(orderNo).Status)
		require.Equal(t, int64(price), gateway.Entries(orderNo).Net())
		orderNos = append(orderNos, orderNo)
	}

	// The functions are separate processes on the real clock, so this loop invokes reconcile in real time.
	for _, orderNo := range orderNos {
		told := func() bool {
			status, _ := shop.knows(&attempt{sale: &sale{Order: wire.Order{OrderNo: orderNo}}})
			return status == "OPEN"
		}
		for ticks, n := time.Tick(250*time.Millisecond), 0; !told(); n++ {
			require.Less(t, n, 200)
			require.Contains(t, string(d.invoke("ReconcileFunction", []byte("{}"))), `"failed":0`)
			<-ticks
		}
		require.Equal(t, payment.AttemptNetCanceled, read(orderNo).Attempts[0].Status)
		entries := gateway.Entries(orderNo)
		require.Len(t, entries, 2)
		require.Zero(t, entries.Net())
	}
}
