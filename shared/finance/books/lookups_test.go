package books_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/functions/audit/auditfn"
	"hanbeon/sandbox/fakekakaopay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/finance/statement"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/recovery"
	"hanbeon/tests/testkit"
)

// unlisted is a gateway that has neither list. The tests' payments are made on 14 March.
const unlisted = "kakaopay"

func (s *shop) payUnlisted() *payment.Order { return s.Confirmed(unlisted, fakepg.EasyPay) }

func (s *shop) cancelInConsole(order *payment.Order, amount int64) {
	s.t.Helper()
	_, err := s.Simulated[unlisted].ConsoleRefund(order.Attempts[0].PaymentKey, amount)
	require.NoError(s.t, err)
}

func (s *shop) reconcile() {
	s.t.Helper()
	_, err := recovery.Recovery{Settler: s.Settler}.Reconcile(s.t.Context())
	require.NoError(s.t, err)
}

// lookUpsAtAge runs the morning's update when the payments are that many days old, and counts its look-ups.
func (s *shop) lookUpsAtAge(age int) int {
	s.t.Helper()
	before := len(s.Simulated[unlisted].Calls(""))
	s.Clock.Advance(books.StartOf("2090-03-14").AddDate(0, 0, age).Add(6 * time.Hour).Sub(s.Clock.Now()))
	var err error
	s.index, err = s.keeper.Update(s.t.Context(), s.newUpdate(""))
	require.NoError(s.t, err)
	return len(s.Simulated[unlisted].Calls("")) - before
}

// answerLookUps makes the gateway answer the books' calls with an error, and returns the count of those calls.
func (s *shop) answerLookUps(code int) *atomic.Int64 {
	calls := new(atomic.Int64)
	s.keeper.Gateways.Transport = testkit.RoundTripFunc(func(req *http.Request) (*http.Response, error) {
		calls.Add(1)
		return (&testkit.Canned{Status: http.StatusBadRequest, Body: fmt.Appendf(nil, `{"error_code":%d}`, code)}).RoundTrip(req)
	})
	return calls
}

func TestLookUps_FollowTheSchedule(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.payUnlisted()
	s.refund(s.payUnlisted(), 15_000)
	var ages []int
	for age := 1; age <= 61; age++ {
		for range s.lookUpsAtAge(age) + s.lookUpsAtAge(age) {
			ages = append(ages, age)
		}
	}
	require.Equal(t, []int{2, 3, 4, 5, 6, 7, 14, 18, 21, 28, 35, 60}, ages, "18 is the first of April")
	require.Equal(t, 1, s.lookUpsAtAge(400), "one look-up catches up with five missed ages")
	require.Zero(t, s.lookUpsAtAge(729))
	require.Equal(t, 1, s.lookUpsAtAge(1825))
	require.Zero(t, s.lookUpsAtAge(2200))
	require.Zero(t, s.published(telemetry.AuditsIncomplete))
}

func TestLookUps_AMonthIsFinalOnceItHasEveryConsoleCancel(t *testing.T) {
	t.Parallel()
	for _, quirk := range []fakepg.Quirk{fakekakaopay.RowsLackPayload, fakekakaopay.RowsLackAmount, fakekakaopay.HidesCancelRows, fakekakaopay.WritesUTC} {
		t.Run(string(quirk), func(t *testing.T) {
			t.Parallel()
			s := newShop(t)
			s.Simulated[unlisted].SetQuirks(quirk)
			order := s.payUnlisted()
			s.update("03-30", "")
			s.cancelInConsole(order, 4000)
			require.False(t, s.update("04-01", "").Final)
			s.reconcile()
			require.EqualValues(t, 4000, s.Reread(order).Refunded())

			month := testkit.StatementOf(s.update("04-02", ""))
			require.True(t, month.Final)
			require.EqualValues(t, 11_000, month.Total.Net())
			require.Nil(t, month.Total.Settled.Fee.KnownSum())
			require.Equal(t, statement.Receivable{Sales: 15_000, Refunds: 4000, Other: 11_000, Unlisted: 11_000}, month.Receivable())
			later := s.update("06-01", "")
			require.Equal(t, month.Digest, later.Digest, "later rounds revise nothing")
			require.Empty(t, later.Differences)
			require.Zero(t, s.published(telemetry.AuditsIncomplete))
		})
	}
}

func TestLookUps_StopWhenTheQuotaIsSpent(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	for range 40 {
		s.payUnlisted()
	}
	calls := s.answerLookUps(-429)
	for _, day := range []string{"04-01", "04-05"} {
		require.True(t, s.update(day, "").AwaitsLookUps)
		require.Equal(t, 1, s.published(telemetry.AuditsIncomplete))
	}
	require.LessOrEqual(t, calls.Load(), int64(2*16), "only the calls that were under way at the first refusal")
	s.keeper.Gateways.Transport = s.InMemory
	require.Equal(t, 40, s.lookUpsAtAge(23))
	require.True(t, s.index.Overview(march).Final)
}

func TestLookUps_KeepToTheDaysBudget(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.payUnlisted()
	s.payUnlisted()
	s.lookUpsAtAge(2)
	s.editIndex(`"day":"2090-03-16","spent":2`, `"day":"2090-03-17","spent":999`)
	require.Equal(t, 1, s.lookUpsAtAge(3))
	require.Zero(t, s.lookUpsAtAge(3))
	require.Equal(t, 2, s.lookUpsAtAge(4))
}

// editIndex replaces a pattern in the stored index.
func (s *shop) editIndex(pattern, replacement string) {
	s.t.Helper()
	text, err := json.Marshal(s.index)
	require.NoError(s.t, err)
	require.Regexp(s.t, pattern, string(text))
	clear(s.index.Daybooks)
	require.NoError(s.t, json.Unmarshal(regexp.MustCompile(pattern).ReplaceAll(text, []byte(replacement)), s.index))
	require.NoError(s.t, s.keeper.SaveIndex(s.t.Context(), s.index))
}

func TestLookUps_GoOnAfterARollback(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.payUnlisted()
	s.lookUpsAtAge(1)
	s.editIndex(`"held":\{.*?\}`, `"moved":15000,"awaiting":{"2090-03-14":1}`) // as the previous release sums it up
	s.editIndex(`"rules":\{"version":\d+\}`, `"rules":{"version":0}`)
	require.Equal(t, 1, s.lookUpsAtAge(18))
	require.True(t, s.index.Overview(march).Final)
}

func TestLookUps_NothingKeepsAMonthOpenForGood(t *testing.T) {
	t.Parallel()
	t.Run("a payment whose look-up always fails", func(t *testing.T) {
		t.Parallel()
		s := newShop(t)
		s.payUnlisted()
		s.answerLookUps(-500)
		require.False(t, s.update("04-01", "").Final)
		require.False(t, s.update("04-03", "").Final)
		require.True(t, s.update("04-05", "").Final)
		require.Equal(t, 3, s.published(telemetry.AuditsIncomplete))
	})
	for age, cases := range map[int]int{365: 1, 730: 0} {
		t.Run(fmt.Sprint("a payment that is gone after ", age, " days"), func(t *testing.T) {
			t.Parallel()
			s := newShop(t)
			order := s.payUnlisted()
			s.Simulated[unlisted].SetQuirks(fakepg.HidesPayments)
			s.lookUpsAtAge(age)
			s.reconcile()
			require.Len(t, s.Reread(order).Cases, cases)
			require.True(t, s.index.Overview(march).Final)
		})
	}
	t.Run("an order that a restore has lost", func(t *testing.T) {
		t.Parallel()
		s := newShop(t)
		s.payUnlisted()
		s.update("03-15", "")
		s.keeper.Catalog = testkit.NewInMemory(t).Orders.Catalog()
		require.False(t, s.update("04-01", "").Final)
		require.True(t, s.update("04-05", "").Final)
		require.Equal(t, 2, s.published(telemetry.AuditsIncomplete))
	})
	t.Run("a gateway that the shop has left", func(t *testing.T) {
		t.Parallel()
		s := newShop(t)
		s.payUnlisted()
		delete(s.Settings.Gateways, unlisted)
		require.True(t, s.update("04-01", "").Final)
		require.Zero(t, s.published(telemetry.AuditsIncomplete))
	})
}

func TestLookUps_AuditADay(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		happen   func(*shop, *payment.Order)
		want     audit.Status
		returned money.Won
		metric   telemetry.Metric
	}{
		"a refund":         {func(s *shop, o *payment.Order) { s.refund(o, 5000) }, audit.Clean, 5000, ""},
		"a console cancel": {func(s *shop, o *payment.Order) { s.cancelInConsole(o, 4000) }, audit.Different, 4000, ""},
		"no answer": {
			func(s *shop, _ *payment.Order) {
				s.Before = func(fakepg.Call) error { return context.DeadlineExceeded }
			},
			audit.Incomplete, 0, telemetry.AuditsIncomplete,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShop(t)
			s.Simulated[unlisted].SetQuirks(fakekakaopay.RowsLackAmount)
			order := s.payUnlisted()
			c.happen(s, order)
			s.until("03-15")
			result, err := auditfn.Auditor(s.Core).Run(t.Context(), actor.Self, "2090-03-14")
			require.NoError(t, err)
			summary := result.Gateways[2]
			require.Equal(t, c.want, result.Status)
			require.True(t, summary.ByLookUp)
			require.EqualValues(t, 15_000, summary.Here.Charged)
			require.Equal(t, c.returned, summary.AtGateway.Returned)
			require.Contains(t, s.log.String(), `"AuditDifferences":0`)
			require.Equal(t, c.metric != "", s.published(telemetry.AuditsIncomplete) == 1)
			s.reconcile()
			require.Equal(t, c.returned, s.Reread(order).Refunded())
		})
	}
}
