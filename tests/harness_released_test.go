package tests

import (
	"archive/zip"
	"bufio"
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/fakeaws"
)

// buildReleased builds the released hanbeon command from the repository's history, and returns its path.
// The command's sandbox runs the same handlers as the released functions, and takes only one build.
func buildReleased(t *testing.T) string {
	t.Helper()
	git := func(args ...string) *exec.Cmd {
		return exec.CommandContext(t.Context(), "git", append([]string{"-C", ".."}, args...)...)
	}
	testkit.Need(t, "git, and a clone that has commit "+releasedCommit, git("cat-file", "-e", releasedCommit+"^{commit}").Run() == nil)
	archive, err := git("archive", "--format=zip", "-0", releasedCommit).Output()
	require.NoError(t, err)
	source, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, source))
	nameFunctionsInCalls(t, dir)

	// The build adds no compiler flags of its own, so that Go takes the dependencies from its cache.
	// The name ends in .exe because Windows needs that, and other systems do not mind.
	binary := filepath.Join(dir, "released.exe")
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-ldflags=-s", "-o", binary, "./cmd/hanbeon")
	build.Dir = dir
	out, err := build.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return binary
}

// nameFunctionsInCalls edits the released sandbox in dir, so that each function puts its name in the path of its
// calls to DynamoDB. The functions' own code stays as it was released.
func nameFunctionsInCalls(t *testing.T, dir string) {
	t.Helper()
	const shared, own = "AWSConfig(endpoint, transport)", `AWSConfig(endpoint+"/"+f.Name, transport)`
	path := filepath.Join(dir, "sandbox", "deploy.go")
	source := readFile(t, path)
	require.Contains(t, source, shared)
	require.NoError(t, os.WriteFile(path, []byte(strings.Replace(source, shared, own, 1)), 0o600))
}

// startNearRealTime starts today's code at 09:00 in Korea, the day after tomorrow. The released sandbox starts
// at the real time and can only move forward, by at most ten years, so it could not reach testkit.Epoch.
func startNearRealTime(t *testing.T, gateway string, options ...option) *world {
	t.Helper()
	w := start(t, gateway, options...)
	year, month, today := time.Now().In(clock.KST).Date()
	w.clock.Advance(time.Date(year, month, today+2, 9, 0, 0, 0, clock.KST).Sub(w.clock.Now()))
	return w
}

// releasedStack is the released code in another process, over the tables and simulated gateways of a world.
// The world's helpers that call the API reach that process. Use advance instead of pass and tick.
type releasedStack struct {
	*world
	// endTimeAlone checks that today's code has not called AWS since the rollback. Only its first call checks.
	endTimeAlone func()
	// denials has a line for each call that today's roles denied. The test fails unless it takes them all.
	denials *denialList
}

// startReleased rolls w back. The test fails if today's code calls AWS before rollForward, since the released
// code must do the remaining work alone.
func startReleased(w *world, binary string) *releasedStack {
	t := w.t
	t.Helper()
	w.Wait()
	callsBefore := w.aws.count()
	endTimeAlone := sync.OnceFunc(func() { assert.Equal(t, callsBefore, w.aws.count(), "calls to AWS by today's code") })

	endpoint, denials := underTodaysRoles(t)
	command := exec.CommandContext(t.Context(), binary, "sandbox", "--listen=127.0.0.1:0", "--reconcile-every=0")
	command.Env = []string{
		"AWS_ENDPOINT_URL_DYNAMODB=" + endpoint, "ATTEMPTS_TABLE=" + w.store.Attempts, "LOCKS_TABLE=" + w.store.Locks,
		"TOSS_API_URL=" + w.URL + "/sandbox/toss", "NICEPAY_API_URL=" + w.URL + "/sandbox/nicepay",
		"GATEWAY_TIMEOUT=30s", "LOCK_LEASE=40s", "STUCK_AFTER=2m", "WATCH_FOR=1h", "EVENTS_URL=" + w.Settings.EventsURL,
	}
	log := new(syncBuffer)
	command.Stdout = log
	stderr, err := command.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	t.Cleanup(func() {
		_ = command.Wait() // the end of the test's context has killed it
		if t.Failed() {
			t.Log("the released code's log:\n", log)
		}
		endTimeAlone()
	})
	var printed string
	for lines := bufio.NewScanner(stderr); !strings.Contains(printed, "Ready.") && lines.Scan(); {
		printed += lines.Text() + "\n"
	}
	require.Contains(t, printed, "Ready.")

	rolledBack := *w
	rolledBack.Sandbox = &sandbox.Sandbox{URL: regexp.MustCompile(`http://\S+`).FindString(printed), Gateways: w.Gateways}
	rolledBack.log, rolledBack.olderAPI = log, true
	old := &releasedStack{&rolledBack, endTimeAlone, denials}
	old.advance(0)
	return old
}

// advanceByDays moves the released code to 21:00 of each day until a time. The gateways' clock jumps straight to the
// end of each move, so this gives each charge of the morning its true day in the ledger.
func (old *releasedStack) advanceByDays(dayZero, until time.Time) {
	old.t.Helper()
	for evening := dayZero.Add(12 * time.Hour); !evening.After(until); evening = evening.Add(day) {
		if evening.After(old.clock.Now()) {
			old.advance(evening.Sub(old.clock.Now()))
		}
	}
}

// rollForward lets today's code work again. The released code runs on beside it, as in the middle of an update,
// but it does nothing until the test calls it.
func (old *releasedStack) rollForward() { old.endTimeAlone() }

// advance moves the gateways' clock and the released code's, which runs reconcile, billing and the audit on
// the way. GET /cases must work both before and after that.
func (old *releasedStack) advance(by time.Duration) {
	old.t.Helper()
	old.call(get, "/cases", nil).is(http.StatusOK)
	old.clock.Advance(by)
	status, _ := old.moveClock(old.clock.Now().Format(time.RFC3339))
	require.Equal(old.t, http.StatusOK, status, "moving the released code's clock")
	old.call(get, "/cases", nil).is(http.StatusOK)
}

// lists asserts that the released code finds the order by its status.
func (old *releasedStack) lists(s *sale, status string) {
	old.t.Helper()
	require.Contains(old.t, old.list("status="+status), s.OrderNo)
}

// brokenRecordAlarms returns the lines of the released code's log that ring the alarm for an unreadable record.
func (old *releasedStack) brokenRecordAlarms() (lines string) {
	for line := range strings.Lines(old.log.String()) {
		if strings.Contains(line, `"BrokenRecords":1`) {
			lines += line
		}
	}
	return lines
}

// hasCharged asserts that the released code lists the subscription as active, and that the gateway's ledger
// has exactly one charge for each of that many periods.
func (old *releasedStack) hasCharged(m *membership, periods int) {
	old.t.Helper()
	listed := decode[wire.Subscriptions](old.call(get, "/subscriptions?customerId="+customerID, nil).is(http.StatusOK)).Subscriptions
	require.Len(old.t, listed, 1)
	require.Equal(old.t, m.id, listed[0].SubscriptionID)
	require.EqualValues(old.t, "ACTIVE", listed[0].Status)

	require.Equal(old.t, periods, old.sent(fakepg.OpCharge), "charges sent to the gateway")
	require.EqualValues(old.t, periods*fee, old.gateway.Entries("").Net(), "money that the shop holds")
	orderNos := old.list("customerId=" + customerID)
	require.Len(old.t, orderNos, periods)
	for _, orderNo := range orderNos {
		(&sale{old.world, wire.Order{OrderNo: orderNo}}).ends("PAID", fee)
	}
}

// underTodaysRoles starts a proxy to the emulator, which denies what today's roles deny.
func underTodaysRoles(t *testing.T) (endpoint string, denials *denialList) {
	t.Helper()
	emulator, err := url.Parse(fakeaws.Endpoint())
	require.NoError(t, err)
	denials = new(denialList)
	tap := &awsTap{t: t, onDenial: denials.add}
	t.Cleanup(func() {
		assert.Empty(t, denials.take(), "calls of the released code")
		assert.Positive(t, tap.count(), "no call was checked")
	})
	return serve(t, func(w http.ResponseWriter, req *http.Request) {
		proxy := httputil.ReverseProxy{
			Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL, r.Out.Host = emulator, "" }, Transport: fakeaws.Transport{},
			ErrorLog: log.New(io.Discard, "", 0), // the end of a test kills the released process in mid-call
		}
		// A call with no name is the sandbox's own, which creates the tables.
		if function := strings.Trim(req.URL.Path, "/"); function != "" {
			proxy.Transport = tap.wrap(function, nil)
		}
		proxy.ServeHTTP(w, req)
	}), denials
}
