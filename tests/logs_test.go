package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox/fakepg"
)

func TestLogs_CarryTheIDs(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.stuck()
	w.callAs(client.Client{}, get, "/return/toss/"+a.id+"/"+a.CheckoutToken, nil).is(http.StatusOK)
	w.pass(stuckAfter)
	seen := map[any]bool{}
	for _, line := range w.lines() {
		require.NotEmpty(t, line["requestId"], line)
		if line["orderNo"] == a.OrderNo && line["pgOrderId"] == a.id {
			seen[line["msg"]] = true
		}
	}
	require.Subset(t, seen, map[any]bool{"request": true, "gateway call": true, "payment.net_canceled": true})
}

// The harness searches every answer and the log for the key.
func TestBillingKey_IsInNoAnswerPageOrLog(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m := w.member()
	quoting := fakepg.Fault{Kind: fakepg.Fail, Op: fakepg.OpCharge, Code: "NO_" + m.card.atGateway().BillingKey}
	for _, fault := range []fakepg.Fault{quoting, {Kind: fakepg.LostRequest, Op: fakepg.OpCharge}, {Kind: fakepg.LostReply, Op: fakepg.OpCharge}} {
		s, injected := m.card.bill(), w.addFault(fault)
		s.charge("first", m.card)
		<-injected.Struck
		w.tickInSteps(time.Hour, 20*time.Minute)
		s.read()
		s.events()
		require.NotContains(t, w.staff("viewer").get(s.path("")).is(http.StatusOK).text(), fakepg.BillingKeyPrefix)
	}
	w.injectFault(fakepg.LostReply, fakepg.OpDeleteKey)
	m.card.delete().is(http.StatusGatewayTimeout)
	m.card.emitted("card.registered", "card.deleted")
	require.Contains(t, w.log.String(), "NO_…")
}
