package tests

import (
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/tests/testkit"
)

// CloudFormation updates a role before its function, so the released functions run under today's roles for a
// while. Every scenario of TestRollback runs them so.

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

type denialList struct {
	mu    sync.Mutex
	lines []string
}

func (d *denialList) add(err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lines = append(d.lines, err.Error())
}

// take returns the denials so far, and forgets them.
func (d *denialList) take() (lines []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	lines, d.lines = slices.Compact(d.lines), nil
	return lines
}

// underTodaysRoles starts a proxy to the emulator, which denies what today's roles deny.
func underTodaysRoles(t *testing.T) (endpoint string, denials *denialList) {
	t.Helper()
	emulator, err := url.Parse(testkit.Endpoint())
	require.NoError(t, err)
	denials = new(denialList)
	tap := &awsTap{t: t, onDenial: denials.add}
	t.Cleanup(func() {
		assert.Empty(t, denials.take(), "calls of the released code")
		assert.Positive(t, tap.count(), "no call was checked")
	})
	return serve(t, func(w http.ResponseWriter, req *http.Request) {
		proxy := httputil.ReverseProxy{
			Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL, r.Out.Host = emulator, "" }, Transport: testkit.Transport{},
			ErrorLog: log.New(io.Discard, "", 0), // the end of a test kills the released process in mid-call
		}
		// A call with no name is the sandbox's own, which creates the tables.
		if function := strings.Trim(req.URL.Path, "/"); function != "" {
			proxy.Transport = tap.wrap(function, nil)
		}
		proxy.ServeHTTP(w, req)
	}), denials
}

func releasedTakesPayments(_ *testing.T, w *world, rollBack func() *releasedStack) {
	old := rollBack()
	paid := old.order().authenticate()
	paid.confirm().is(http.StatusOK)
	paid.refund("r1", 4000).is(http.StatusOK)
	old.notify(paid.webhooks()...)
	old.advance(time.Second) // dispatch must have freed the lock
	paid.sync().is(http.StatusOK)

	lost := old.order().authenticate()
	lost.injectAlways(fakepg.LostRequest, fakepg.OpLookUp)
	lost.injectAlways(fakepg.LostRequest, fakepg.OpNetCancel)
	lost.inject(fakepg.LostReply, fakepg.OpApprove)
	lost.confirm().is(http.StatusGatewayTimeout)
	w.gateway.Heal()

	deposited, abandoned := old.order().authenticate(byAccount), old.order().authenticate(byAccount)
	deposited.confirm().is(http.StatusOK)
	abandoned.confirm().is(http.StatusOK)
	old.advance(time.Second)
	abandoned.prepare(object{"abandonDeposit": true, "gateway": "auto"}).is(http.StatusOK)
	w.succeedsAtGateway(w.gateway.Deposit(deposited.key))
	old.notify(deposited.webhooks()...)

	old.advance(day) // which includes an audit
	paid.ends("PARTIALLY_REFUNDED", price, -4000)
	deposited.ends("PAID", price)
	lost.ends("EXPIRED", price, -price)
}

func releasedBillsCards(t *testing.T, _ *world, rollBack func() *releasedStack) {
	old := rollBack()
	card := old.registered()
	created := decode[struct{ SubscriptionID string }](old.call(post, "/subscriptions", card.terms().with(object{"interval": "week"})).is(http.StatusCreated))
	m := &membership{old.world, created.SubscriptionID, card}
	old.advance(timeToSettle)
	old.advance(week)
	old.hasCharged(m, 2)
	m.latest().refund("r1", fee).is(http.StatusOK)

	// Reconcile settles a charge whose reply was lost, and so writes the card.
	bill := card.bill()
	bill.inject(fakepg.LostReply, fakepg.OpCharge)
	bill.injectAlways(fakepg.LostRequest, fakepg.OpLookUp)
	bill.charge("first", card).is(http.StatusGatewayTimeout)
	old.gateway.Heal()
	old.advance(timeToSettle)
	bill.ends("PAID", price)
	require.Empty(t, old.denials.take())

	// The answer makes Toss send the webhook again later.
	hook := faketoss.BillingDeleted(card.atGateway().BillingKey, old.clock.Now())
	old.callAs(client.Client{Header: hook.Header}, post, "/webhooks/toss", hook.Body).is(http.StatusServiceUnavailable)
	require.Equal(t, []string{"the role of webhook does not allow dynamodb:GetItem AttemptsTable CARD"}, old.denials.take())

	m.cancel("now").is(http.StatusOK)
	card.delete().is(http.StatusOK)
}
