package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

func TestShow_FollowsThePagesOfEvents(t *testing.T) {
	t.Parallel()
	const orderNo = "SHOP-900314120000-AAAA"
	event := func(sequence int) []wire.Event { return []wire.Event{{Data: wire.EventData{Sequence: sequence}}} }
	replies := map[string]any{
		orderPath(orderNo) + "?":                wire.Order{OrderNo: orderNo},
		orderPath(orderNo) + "/events?":         wire.Events{Events: event(1), Undelivered: []int{1, 3}, NextCursor: new("a")},
		orderPath(orderNo) + "/events?cursor=a": wire.Events{Events: event(2), Undelivered: []int{1, 3}, NextCursor: new("b")},
		orderPath(orderNo) + "/events?cursor=b": wire.Events{Events: event(3), Undelivered: []int{1, 3}},
	}
	stack := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(replies[r.URL.Path+"?"+r.URL.RawQuery])
	}))
	defer stack.Close()

	var shown wire.Events
	require.NoError(t, json.Unmarshal([]byte(operator{t: t}.types(0, "show", orderNo, "--by-id", "--json", "--url", stack.URL)), &shown))
	require.Len(t, shown.Events, 3)
	require.Equal(t, 3, shown.Events[2].Data.Sequence)
	require.Equal(t, []int{1, 3}, shown.Undelivered)
}

func TestShow_ABouncedRefund(t *testing.T) {
	t.Parallel()
	o := newOperator(t, nil)
	orderNo := o.opens("r")
	var prepared wire.Prepared
	o.post("/payments/prepare", wire.Prepare{OrderNo: orderNo}, &prepared)
	p := o.toss.Authenticate(fakepg.Purchase{OrderID: prepared.PGOrderID, Amount: 3000, Method: fakepg.VirtualAccount})
	o.post("/payments/confirm", o.toss.Callback(p), new(wire.Confirmed))
	require.Contains(t, o.answering("n\n", exitFailed, "cancel", orderNo), o.order(orderNo).Attempts[0].Account.Number+", will be closed too")

	_, err := o.toss.Deposit(p.Key)
	require.NoError(t, err)
	o.types(0, "sync", orderNo)
	o.waits(time.Hour)
	refund := []string{"refund", orderNo, "--amount=1000", "--reason=[bounce]", "--bank=우리은행", "--account=1002000000000", "--holder=예금주", "--yes"}
	o.types(0, refund...)
	o.waits(6 * time.Hour)
	require.Regexp(t, `(?s)has not reached the buyer's bank.*cli-1000 .* bounced: .*case 1: refund_bounced`, o.types(0, "show", orderNo))
	repeated := o.types(0, refund...)
	require.Contains(t, repeated, "bounced")
	require.NotContains(t, repeated, "--id", "a second refund would pay the buyer twice once the gateway resends the first")
}

func TestRefundRows_NameTheBankAndTheLastDigits(t *testing.T) {
	t.Parallel()
	rows := refundRows([]wire.Refund{{Status: payment.RefundCompleted, Reason: "파손", Account: &wire.MaskedAccount{Bank: "우리은행", LastDigits: "6789"}}})
	require.Contains(t, rows[2], "account 우리은행 ****6789; 파손")
}
