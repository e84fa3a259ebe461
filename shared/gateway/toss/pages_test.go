package toss_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/toss"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit"
)

// pagedList is a transaction list whose row number n is for n won, and is n-1 steps after the epoch.
type pagedList struct {
	rows, limit                        int
	step                               time.Duration
	newestFirst, keyless, ignoresDates bool
	// refuses reports whether a request is refused. isLast is true if its cursor is the last row's key.
	refuses func(query url.Values, isLast bool) bool

	requests, cursors int
}

func (l *pagedList) RoundTrip(req *http.Request) (*http.Response, error) {
	query, cursorAt := req.URL.Query(), -1
	l.requests++
	var numbers []int
	at := func(n int) string {
		return testkit.Epoch.Add(time.Duration(n-1) * l.step).In(clock.KST).Format("2006-01-02T15:04:05")
	}
	for n := 1; n <= l.rows; n++ {
		if l.ignoresDates || at(n) >= query.Get("startDate") && at(n) <= query.Get("endDate") {
			numbers = append(numbers, n)
		}
	}
	if l.newestFirst {
		slices.Reverse(numbers)
	}
	if query.Has("startingAfter") {
		l.cursors++
		cursorAt = slices.IndexFunc(numbers, func(n int) bool { return fmt.Sprint("t", n) == query.Get("startingAfter") })
	}
	if l.refuses != nil && l.refuses(query, cursorAt >= 0 && cursorAt == len(numbers)-1) {
		return (&testkit.Canned{Status: http.StatusBadRequest, Body: []byte(`{"code":"INVALID_TRANSACTION_KEY"}`)}).RoundTrip(req)
	}
	var page []string
	for _, n := range numbers[cursorAt+1 : min(cursorAt+1+l.limit, len(numbers))] {
		key := fmt.Sprintf(`"t%d"`, n)
		if l.keyless {
			key = "null"
		}
		page = append(page, fmt.Sprintf(`{"transactionKey":%s,"paymentKey":"k","status":"DONE","amount":%d,"transactionAt":"%s+09:00"}`, key, n, at(n)))
	}
	return (&testkit.Canned{Status: http.StatusOK, Body: []byte("[" + strings.Join(page, ",") + "]")}).RoundTrip(req)
}

// read returns the sorted amounts of the day that starts at the epoch.
func (l *pagedList) read(t *testing.T) ([]money.Won, error) {
	g := toss.Driver{}.Connect(gateway.Config{URL: "http://127.0.0.1:1"}, l, noPauses{}).(*toss.Gateway)
	rows, err := g.Transactions(t.Context(), testkit.Epoch, testkit.Epoch.Add(24*time.Hour))
	return slices.Sorted(slices.Values(amountsOf(rows))), err
}

func amountsOf(rows []payment.Movement) (amounts []money.Won) {
	for _, row := range rows {
		amounts = append(amounts, row.Amount)
	}
	return amounts
}

func upTo(last int) (amounts []money.Won) {
	for n := 1; n <= last; n++ {
		amounts = append(amounts, money.Won(n))
	}
	return amounts
}

func lastCursor(_ url.Values, isLast bool) bool { return isLast }
func anyCursor(query url.Values, _ bool) bool   { return query.Has("startingAfter") }

func TestTransactions_ReadsTheWholeDay(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		list    pagedList
		cursors int
	}{
		"one row needs no cursor":              {pagedList{rows: 1, limit: 5000, refuses: lastCursor}, 0},
		"nor does a page under the default":    {pagedList{rows: 99, limit: 5000, refuses: lastCursor}, 0},
		"a shorter page than before is last":   {pagedList{rows: 420, limit: 150, step: time.Minute, refuses: lastCursor}, 2},
		"a lower limit than we ask for":        {pagedList{rows: 200, limit: 100, step: time.Minute}, 2},
		"the last key is refused":              {pagedList{rows: 150, limit: 5000, step: time.Minute, refuses: lastCursor}, 1},
		"the last key of full pages":           {pagedList{rows: 200, limit: 100, step: time.Minute, refuses: lastCursor}, 2},
		"every cursor is refused":              {pagedList{rows: 350, limit: 100, step: 100 * time.Millisecond, refuses: anyCursor}, 1},
		"refused, and the newest row is first": {pagedList{rows: 350, limit: 100, step: time.Second, newestFirst: true, refuses: anyCursor}, 1},
		"refused, and all in one second":       {pagedList{rows: 150, limit: 5000, refuses: lastCursor}, 1},
		"no row has a key":                     {pagedList{rows: 250, limit: 100, step: time.Minute, keyless: true}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			amounts, err := tc.list.read(t)
			require.NoError(t, err)
			require.Equal(t, upTo(tc.list.rows), amounts)
			require.Equal(t, tc.cursors, tc.list.cursors)
		})
	}
}

func TestTransactions_NeverPassesAPartForTheWhole(t *testing.T) {
	t.Parallel()
	t.Run("a second with more rows than a page", func(t *testing.T) {
		t.Parallel()
		amounts, err := (&pagedList{rows: 150, limit: 100, refuses: anyCursor}).read(t)
		require.Equal(t, upTo(100), amounts)
		gaps := gateway.GapsOf(err)
		require.Len(t, gaps, 1)
		require.True(t, gaps[0].Overlaps(testkit.Epoch, testkit.Epoch.Add(time.Second)))
		require.False(t, gaps[0].Overlaps(testkit.Epoch.Add(time.Second), testkit.Epoch.Add(time.Hour)))
	})
	t.Run("an outage after the first page keeps that page", func(t *testing.T) {
		t.Parallel()
		list := &pagedList{rows: 150, limit: 100, step: 10 * time.Minute}
		list.refuses = func(url.Values, bool) bool { return list.requests > 1 }
		amounts, err := list.read(t)
		require.Error(t, err)
		require.Equal(t, upTo(100), amounts)
	})
	t.Run("a list that ignores the dates is given up", func(t *testing.T) {
		t.Parallel()
		list := &pagedList{rows: 150, limit: 5000, step: time.Minute, ignoresDates: true, refuses: anyCursor}
		_, err := list.read(t)
		require.Error(t, err)
		require.Less(t, list.requests, 50)
	})
}

func TestTransactions_CountsEachKeylessRowOnce(t *testing.T) {
	t.Parallel()
	const keyless = `{"transactionKey":null,"paymentKey":"k","status":"PARTIAL_CANCELED","amount":1000,"transactionAt":null}`
	var keyed string
	for n := 1; n <= 98; n++ {
		keyed += fmt.Sprintf(`{"transactionKey":"t%[1]d","paymentKey":"k","status":"DONE","amount":%[1]d.0},`, n)
	}
	// Toss may or may not list again the keyless rows that follow the cursor.
	for _, second := range []string{"[]", "[" + keyless + "," + keyless + "]"} {
		g, canned := answering(http.StatusOK, "["+keyed+keyless+","+keyless+"]")
		canned.Then = []byte(second)
		rows, err := g.Transactions(t.Context(), testkit.Epoch, testkit.Epoch)
		require.NoError(t, err)
		require.Equal(t, append(upTo(98), -1000, -1000), amountsOf(rows))
	}
}

func TestLists_ARowWithNoAmountIsAGapOfItsPaymentAlone(t *testing.T) {
	t.Parallel()
	g, _ := answering(http.StatusOK, `[{"paymentKey":"odd","orderId":"`+testkit.PGOrderID+`","status":"DONE"},{"paymentKey":"k","status":"DONE","amount":7}]`)
	rows, err := g.Transactions(t.Context(), testkit.Epoch, testkit.Epoch)
	require.Equal(t, []money.Won{0, 7}, amountsOf(rows))
	require.Len(t, gateway.GapsOf(err), 1)
	require.Equal(t, "odd", gateway.GapsOf(err)[0].PaymentKey)

	settlements, err := g.Settlements(t.Context(), testkit.Epoch)
	require.Len(t, settlements, 1)
	require.Equal(t, "odd", gateway.GapsOf(err)[0].PaymentKey)
}

func TestSettlements_KeepThePagesBeforeAFailure(t *testing.T) {
	t.Parallel()
	page := "[" + strings.Repeat(`{"paymentKey":"k","amount":7},`, 99) + `{"paymentKey":"k","amount":7}]`
	for name, second := range map[string]string{"an unreadable page": "<html>", "the same page again": page} {
		g, canned := answering(http.StatusOK, page)
		canned.Then = []byte(second)
		rows, err := g.Settlements(t.Context(), testkit.Epoch)
		require.Error(t, err, name)
		require.Len(t, rows, 100, name)
	}
}
