package tests

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit/short"
)

// list returns the order numbers on all pages of a query.
func (w *world) list(query string) []string {
	w.t.Helper()
	var orderNos []string
	for cursor := new(""); cursor != nil; {
		page := decode[wire.Orders](w.call(get, "/orders?"+query+"&cursor="+*cursor, nil).is(http.StatusOK))
		for _, order := range page.Orders {
			orderNos = append(orderNos, order.OrderNo)
		}
		cursor = page.NextCursor
	}
	return orderNos
}

func TestLookUp_ByEachID(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.paid()
		w.paid()
		for filter, id := range map[string]string{"reference": c.Reference, "pgOrderId": c.id, "paymentKey": c.key} {
			require.Equal(t, []string{c.OrderNo}, w.list(filter+"="+id))
			require.Empty(t, w.list(filter+"="+id+"9"))
		}
		w.call(get, "/orders/nonsense", nil).is(http.StatusNotFound, "not_found")
	})
}

func TestList_ByStatusAndTime(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	want := map[string][]string{}
	for range 4 {
		for _, make := range []struct {
			status string
			order  func() *attempt
		}{{"PAID", func() *attempt { return w.paid() }}, {"OPEN", func() *attempt { return w.order().authenticate() }}, {"PROCESSING", w.stuck}} {
			orderNo := make.order().OrderNo
			want[make.status], want[""] = slices.Insert(want[make.status], 0, orderNo), slices.Insert(want[""], 0, orderNo)
			w.clock.Advance(time.Second)
		}
	}
	for status, orderNos := range want {
		require.Equal(t, orderNos, w.list("limit=3&status="+status), status)
	}
	const middle = "&from=2090-03-14T00:00:03Z&to=2090-03-14T00:00:09Z"
	require.Equal(t, want["PAID"][1:3], w.list("status=PAID"+middle))
	require.Equal(t, want["PROCESSING"][1:3], w.list("status=PROCESSING"+middle))
	require.Empty(t, w.list("to=2090-03-13"))
}

func TestSync_SaysWhenTheGatewayDidNotAnswer(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.paid()
		w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, price))
		c.inject(fakepg.Garbage, fakepg.OpLookUp)
		c.sync().is(http.StatusGatewayTimeout, "outcome_unknown")
		require.EqualValues(t, "REFUNDED", decode[wire.Order](c.sync().is(http.StatusOK)).Status)

		stuck := w.stuck()
		w.clock.Advance(lockLease)
		stuck.inject(fakepg.Garbage, fakepg.OpLookUp)
		stuck.sync().is(http.StatusGatewayTimeout, "outcome_unknown")
		stuck.sync().is(http.StatusOK)
		stuck.ends("PAID", price)
	})
}

// The sandbox, like Lambda, fails a response that is over 6 MB.
func TestList_EndsAPageBySize(t *testing.T) {
	short.Skip(t, "repeats one flow many times")
	t.Parallel()
	w, metadata := start(t, "toss"), object{}
	for i := range 20 {
		// Each of these takes six bytes in the answer.
		metadata[fmt.Sprint(i)] = strings.Repeat("<", 500)
	}
	var want []string
	for range 100 {
		want = slices.Insert(want, 0, w.order(object{"metadata": metadata}).OrderNo)
		w.clock.Advance(time.Second)
	}
	require.Less(t, len(decode[wire.Orders](w.call(get, "/orders?limit=100", nil).is(http.StatusOK)).Orders), 100)
	require.Equal(t, want, w.list("limit=100"))
}
