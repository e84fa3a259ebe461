package tests

import (
	"archive/zip"
	"bufio"
	"bytes"
	"net/http"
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
	"hanbeon/tests/testkit/short"
)

// releasedCommit is the release that a failed update rolls back to.
const releasedCommit = "ea9ce18"

// timeToSettle is long enough for the locks of a dead function to expire and for reconcile to take over.
const timeToSettle = 10 * time.Minute

// rollbackScenario starts some work with today's code in w, calls rollBack, and checks that the released
// code finishes the work. To add a scenario, write one such function and list it in TestRollback.
type rollbackScenario func(t *testing.T, w *world, rollBack func() *releasedStack)

// CloudFormation rolls a failed update back, and runs old and new functions side by side during a good one.
// So the released code must settle, read and list whatever today's code starts, unless that uses a new feature.
func TestRollback(t *testing.T) {
	short.SkipOutsideCI(t, "runs the released code")
	t.Parallel()
	binary := buildReleased(t)
	both, tossOnly := []string{"toss", "nicepay"}, []string{"toss"}
	for _, c := range []struct {
		name     string
		gateways []string
		run      rollbackScenario
	}{
		{"a confirm that died after its approval is net-canceled", both, rollBackDeadConfirm},
		{"a refund whose reply was lost is settled once", both, rollBackLostRefund},
		{"a paid order is replayed and refunded", both, rollBackPaidOrder},
		{"a deposit of another sum keeps its case until it is returned", both, rollBackUnderpaidAccount},
		{"a renewal that died in mid-charge is settled once, and the next is charged", tossOnly, rollBackDeadRenewal},
		{"a card with a card_account case is charged, and hides no other case", tossOnly, rollBackCardCase},
		{"a refund that was taken back is made again, and stays so after rolling forward", tossOnly, rollBackTakenBackRefund},
		{"a return that an operator vouched for gets a case, and is corrected after rolling forward", tossOnly, rollBackVouchedReturn},
		{"rolling forward shows what was shown before", both, rollForwardUnchanged},
		{"rolling forward offers no transfer while a cancel may be in flight", tossOnly, rollForwardCancelInFlight},
		{"rolling forward offers no transfer while a deposit can be undone", tossOnly, rollForwardUndoableDeposit},
		{"rolling forward replays an order that lost its buyer, and lists the release's refunds and failures", tossOnly, rollForwardLists},
		{"both releases take turns at one payment and its refunds", both, alternateOverPayment},
		{"both releases take turns at one subscription", tossOnly, alternateOverSubscription},
		{"an accountant and a member with a limit gain no rights, and a request is not paid twice", tossOnly, rollBackStaff},
		{"records of a newer format fail alone, under an alarm", tossOnly, rollBackNewerFormat},
		{"orders with an attempt there fail alone, and are settled after rolling forward", []string{"kakaopay"}, rollBackKakaoPay},
		{"an order with methods and a wallet's split is settled, replayed and refunded", both, rollBackWalletPayment},
		{"our cash receipt and an escrow fail alone, and the gateway's receipt does not", both, rollBackReceiptsAndEscrow},
		{"subscriptions that use no new feature are renewed", tossOnly, rollBackPlainMembers},
		{"subscriptions that use a new feature, and a credited order, fail alone and go on after rolling forward", tossOnly, rollBackNewFeatures},
		{"a same_account that was disproved fails no card", tossOnly, rollBackWrongSameAccount(true)},
		{"a same_account that was taken back fails no card", tossOnly, rollBackWrongSameAccount(false)},
		{"a rotation that was proven stops no renewal", tossOnly, rollBackProvenRotation},
		{"today's roles allow its payments, deposits and refunds", both, releasedTakesPayments},
		{"today's roles allow its cards and renewals, and deny only a webhook's read of a card", tossOnly, releasedBillsCards},
	} {
		for _, gateway := range c.gateways {
			t.Run(c.name+" at "+gateway, func(t *testing.T) {
				t.Parallel()
				w := startNearRealTime(t, gateway)
				c.run(t, w, func() *releasedStack { return startReleased(w, binary) })
			})
		}
	}
	t.Run("events of new types are delivered", func(t *testing.T) {
		t.Parallel()
		rollBackUndeliveredEvents(t, binary)
	})
	t.Run("subscriptions that it stored carry on to the same dates and amounts after the upgrade", func(t *testing.T) {
		t.Parallel()
		upgradeStoredMembers(t, binary)
	})
}

func rollBackDeadConfirm(_ *testing.T, w *world, rollBack func() *releasedStack) {
	c := w.stuck()
	c.ends("PROCESSING", price)

	old := rollBack()
	c = c.in(old.world)
	old.lists(c.sale, "PROCESSING")
	old.advance(timeToSettle)
	c.ends("OPEN", price, -price)
	c.is("NET_CANCELED")
	old.lists(c.sale, "OPEN")
}

func rollBackLostRefund(t *testing.T, w *world, rollBack func() *releasedStack) {
	c := w.paid()
	c.inject(fakepg.LostReply, fakepg.OpCancel)
	c.injectAlways(fakepg.LostRequest, fakepg.OpLookUp) // or today's code would settle the refund at once
	c.refund("r1", 4000).is(http.StatusGatewayTimeout, "outcome_unknown")
	c.ends("PAID", price, -4000)
	w.gateway.Heal()

	old := rollBack()
	c = c.in(old.world)
	old.lists(c.sale, "PROCESSING") // this filter also finds an order whose refund is unsettled
	old.advance(timeToSettle)
	c.ends("PARTIALLY_REFUNDED", price, -4000)
	require.True(t, c.refund("r1", 4000).is(http.StatusOK).Replayed())
	c.ends("PARTIALLY_REFUNDED", price, -4000)
	require.EqualValues(t, 4000, c.read().Refunded)
	old.lists(c.sale, "PARTIALLY_REFUNDED")
}

func rollBackPaidOrder(t *testing.T, w *world, rollBack func() *releasedStack) {
	c := w.order().authenticate()
	answer := c.confirm().is(http.StatusOK)

	old := rollBack()
	c = c.in(old.world)
	require.JSONEq(t, string(answer.Body), string(c.confirm().is(http.StatusOK).Body), "the replayed answer")
	old.advance(timeToSettle)
	c.ends("PAID", price)
	c.emitted("payment.completed")
	old.lists(c.sale, "PAID")
	c.refund("r1", price).is(http.StatusOK)
	c.ends("REFUNDED", price, -price)
}

func rollBackDeadRenewal(t *testing.T, w *world, rollBack func() *releasedStack) {
	m := w.member(object{"interval": "week"})
	w.pass(week)
	w.injectFault(fakepg.Crash, fakepg.OpCharge)
	require.Error(t, w.Bill(), "the billing function must die")
	m.latest().ends("PROCESSING", fee)

	old := rollBack()
	m = &membership{old.world, m.id, m.card}
	old.advance(timeToSettle)
	m.latest().ends("PAID", fee)
	old.hasCharged(m, 2)
	old.advance(week)
	old.hasCharged(m, 3)
	old.lists(m.latest(), "PAID")
}

func rollBackCardCase(t *testing.T, w *world, rollBack func() *releasedStack) {
	m := w.member(object{"interval": "week"})
	w.redeployed(withOnlyAnotherAccount).tick(week)
	overdue := w.stuck()
	overdue.silenceUntilOverdue()
	require.Equal(t, []string{"card_account"}, w.openCasesOf(m.card.CardID))

	// The released code has the card's own keys again. It knows no cases of cards, and must still list the order's.
	old := rollBack()
	m = &membership{old.world, m.id, m.card}
	require.Equal(t, []string{"overdue"}, old.openCasesOf(overdue.OrderNo))
	cards := decode[wire.Cards](old.call(get, "/cards?customerId="+customerID, nil).is(http.StatusOK)).Cards
	require.Len(t, cards, 1)
	require.EqualValues(t, "ACTIVE", cards[0].Status)

	w.gateway.Heal()
	old.advance(day)
	overdue.in(old.world).ends("EXPIRED", price, -price)
	old.hasCharged(m, 2)
}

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

	// With -trimpath, or other compiler flags, Go would compile every dependency again instead of using its cache.
	// The name ends in .exe because Windows needs that, and other systems do not mind.
	binary := filepath.Join(dir, "released.exe")
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-ldflags=-s", "-o", binary, "./cmd/hanbeon")
	build.Dir = dir
	out, err := build.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return binary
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
