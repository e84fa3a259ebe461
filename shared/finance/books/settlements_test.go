package books_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/engine"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit"
)

func (s *shop) intercept(intercept testkit.Intercept) {
	s.keeper.Gateways = s.Intercepted(intercept).Gateways
}

// asksFor reports whether a request is for the settlement list of one of these days, given as mm-dd.
func asksFor(req *http.Request, days ...string) bool {
	query := strings.ReplaceAll(req.URL.RawQuery, "-", "")
	return slices.ContainsFunc(days, func(day string) bool { return strings.Contains(query, "2090"+strings.ReplaceAll(day, "-", "")) })
}

// refuse makes the gateways refuse the settlement lists of these days, and no others.
func (s *shop) refuse(days ...string) {
	s.intercept(func(req *http.Request) *testkit.Canned {
		if asksFor(req, days...) {
			return testkit.Refusal()
		}
		return nil
	})
}

func (s *shop) sellOn(name payment.GatewayName, days ...string) {
	for _, day := range days {
		s.until(day)
		s.Confirmed(name, fakepg.Card)
	}
}

// feesOf describes each entry's fee: its sum, "unknown" if its list cannot be read, or "waiting".
func feesOf(c *books.Contents) (fees []string) {
	for _, line := range c.Lines {
		switch {
		case line.Row != nil:
			fees = append(fees, line.Row.Fee.Digits())
		case c.Lists[line.Gateway].Hides(line):
			fees = append(fees, "unknown")
		default:
			fees = append(fees, "waiting")
		}
	}
	return fees
}

func onBoth(t *testing.T, test func(t *testing.T, s *shop, name payment.GatewayName)) {
	t.Helper()
	t.Parallel()
	for _, name := range []payment.GatewayName{"toss", "nicepay"} {
		t.Run(string(name), func(t *testing.T) {
			t.Parallel()
			test(t, newShop(t), name)
		})
	}
}

func TestSettlements_ARefusalOfTodaySpoilsNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, s *shop, name payment.GatewayName) {
		s.sellOn(name, "03-15", "03-31")
		s.refuse("04-01")
		month := s.update("04-01", "")
		require.Equal(t, []string{"495", "495"}, feesOf(month))
		require.True(t, month.Final)
		require.Contains(t, s.log.String(), "could not read a settlement list")
		require.Zero(t, s.published(telemetry.AuditsIncomplete))
	})
}

func TestSettlements_ARefusedDayIsUnknownUntilItIsRead(t *testing.T) {
	onBoth(t, func(t *testing.T, s *shop, name payment.GatewayName) {
		s.sellOn(name, "03-15", "03-20", "03-25", "03-28")
		s.refuse("03-20")
		require.Equal(t, []string{"495", "unknown", "495", "waiting"}, feesOf(s.update("03-28", "")))
		require.Equal(t, 1, s.published(telemetry.AuditsIncomplete))

		month := s.update("06-01", "")
		require.False(t, month.Final)
		require.NotEmpty(t, month.Lists[name].Error)
		require.Empty(t, month.Differences, "a row that could not be read is not overdue")

		s.refuse()
		month = s.update("06-02", "")
		require.Equal(t, []string{"495", "495", "495", "495"}, feesOf(month))
		require.True(t, month.Final)
	})
}

// The refused day has no entry of ours, but its list could have a refund that we have not heard of.
func TestSettlements_ARefusedDayKeepsOnlyItsMonthFromBeingFinal(t *testing.T) {
	onBoth(t, func(t *testing.T, s *shop, name payment.GatewayName) {
		s.sellOn(name, "03-15")
		s.refuse("03-20")
		month := s.update("05-01", "")
		require.Equal(t, []string{"495"}, feesOf(month))
		require.False(t, month.Final)
		require.True(t, s.index.Overview("2090-04").Final)

		s.Settings.Gateways[name] = gateway.Config{}
		require.True(t, s.update("05-02", "").Final, "a shop that has left the gateway can never read the day")
	})
}

func TestSettlements_ARefusedSundayMakesNoRowOfItsWeekOverdue(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.Simulated["toss"].SetQuirks(fakepg.SettlesWeekly)
	s.sellOn("toss", "03-15", "03-21") // listed on Sunday the 19th and Sunday the 26th
	s.refuse("03-26")
	s.update("03-27", "")
	month := s.update("04-10", "")
	require.Equal(t, []string{"495", "unknown"}, feesOf(month))
	require.Empty(t, month.Differences)
}

func TestSettlements_AnAccountThatFailsDoesNotHideTheOther(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	config := s.Settings.Gateways["toss"]
	config.Billing = gateway.BillingKeys{ClientKey: faketoss.BillingClientKey, SecretKey: faketoss.BillingSecretKey}
	s.Settings.Gateways["toss"] = config
	refuseKey := func(key string) {
		s.intercept(func(req *http.Request) *testkit.Canned {
			if user, _, _ := req.BasicAuth(); user == key {
				return testkit.Refusal()
			}
			return nil
		})
	}
	s.sellOn("toss", "03-15")

	refuseKey(faketoss.BillingSecretKey)
	for _, day := range []string{"04-01", "04-02"} {
		month := s.update(day, "")
		require.Equal(t, []string{"495"}, feesOf(month))
		require.Empty(t, month.Differences)
		require.False(t, month.Final)
	}

	refuseKey("")
	final := s.update("04-03", "")
	require.True(t, final.Final)

	// The other account's list still has a row, so the day is stored from a partial list.
	g := s.Simulated["toss"]
	g.EditSettlements(func(rows []fakepg.Settlement) []fakepg.Settlement {
		other := rows[0]
		other.Merchant, other.OrderID, other.Key = "billing", "LEGACY-1", "other"
		return append(rows, other)
	})
	refuseKey(faketoss.SecretKey)
	s.log.Reset()
	require.Equal(t, final.Digest, s.update("04-04", "").Digest, "a partial list removed a row, or changed a final month")
	require.Equal(t, 1, s.published(telemetry.AuditsIncomplete))
}

func TestSettlements_DaysThatHangDoNotStarveTheOthers(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.sellOn("toss", "03-15")
	var hangs atomic.Int64
	s.intercept(func(req *http.Request) *testkit.Canned {
		if !asksFor(req, "03-31", "03-30", "03-29", "03-28", "03-27", "03-26", "03-25", "03-24") {
			return nil
		}
		hangs.Add(1)
		s.Clock.Advance(time.Minute)
		return testkit.Refusal()
	})
	require.Equal(t, []string{"unknown"}, feesOf(s.update("03-31", "")))
	require.EqualValues(t, 4, hangs.Load(), "the update gives up after four minutes without an answer")
	s.update("04-01", "")
	s.update("04-02", "")
	require.Equal(t, []string{"495"}, feesOf(s.update("04-03", "")))
}

// 15,000 won less 3.3% is 14,505, and a refund of 3,000 takes back 2,901.
func TestSettlements_MatchACancelThatHasItsOwnID(t *testing.T) {
	t.Parallel()
	for name, inConsole := range map[string]bool{"our refund": false, "a console refund": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShop(t)
			g := s.Simulated["nicepay"]
			g.SetQuirks(fakenicepay.ShowsCancelOrderID)
			order := s.Confirmed("nicepay", fakepg.Card)
			s.until("03-20")
			want := []books.DifferenceKind(nil)
			if inConsole {
				_, err := g.ConsoleRefund(order.Attempts[0].PaymentKey, 3000)
				require.NoError(t, err)
				want = append(want, books.RowWithNoEntry)
			} else {
				s.refund(order, 3000)
			}
			month := s.update("04-01", "")
			require.Equal(t, want, kindsOf(month))
			require.Zero(t, month.Lists["nicepay"].Others.Rows)
			require.Equal(t, money.Won(-2901), month.Payouts[1].Total().Payout.Sum)
		})
	}
}

func TestSettlements_AListThatHasNeverWorkedIsNotAskedForEveryDay(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	g := s.Simulated["nicepay"]
	g.SetQuirks(fakepg.HasNoSettlements)
	s.sellOn("nicepay", "03-15", "04-15", "05-15")
	before := len(g.Calls(""))
	require.False(t, s.update("06-30", "").Final)
	require.Len(t, g.Calls("")[before:], 36, "35 days, in batches of four")

	g.SetQuirks()
	require.True(t, s.update("07-01", "").Final)
}

// damaged is a store in which one order cannot be read.
type damaged struct {
	engine.Store
	order engine.Key
}

func (d damaged) Get(ctx context.Context, key engine.Key) (engine.Stored, error) {
	if key == d.order {
		return engine.Stored{}, errors.New("the item is damaged")
	}
	return d.Store.Get(ctx, key)
}

func (d damaged) GetAll(ctx context.Context, keys []engine.Key) ([]engine.Stored, error) {
	return d.Store.GetAll(ctx, slices.DeleteFunc(slices.Clone(keys), func(key engine.Key) bool { return key == d.order }))
}

func TestSettlements_ARowOfAnUnreadableOrderStopsNoOtherRow(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	g := s.Simulated["nicepay"]
	g.SetQuirks(fakenicepay.ShowsCancelOrderID)
	// A buyer confirms one order's payment on another, so the rows name the first order and belong to the second.
	_, named := s.Authenticated("nicepay", fakepg.Card)
	holder, auth := s.Authenticated("nicepay", fakepg.Card)
	auth.Authorization, auth.Fields["tid"] = named.Authorization, named.Authorization
	_, err := s.Checkout.Confirm(t.Context(), actor.Shop, auth)
	require.Error(t, err)
	require.Len(t, g.Entries(named.PGOrderID), 2)
	s.Confirmed("nicepay", fakepg.Card)

	s.DB.Store = damaged{s.DB.Store, orders.Kind.Key(holder.OrderNo)}
	month := s.update("04-01", "")
	require.Equal(t, []string{"495"}, feesOf(month))
	require.Equal(t, []string{holder.OrderNo}, month.Unreadable)
	require.False(t, month.Final)
}

// If a buyer confirms one order's payment on another order, NICEPAY lists the charge under the first order, and
// our cancels under the second. The fee is 495 won, and a refund of 3,000 takes back 99.
func TestSettlements_KeepEveryRowOfAPaymentThatNamesTwoOrders(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	g := s.Simulated["nicepay"]
	g.SetQuirks(fakenicepay.ShowsCancelOrderID, fakenicepay.ListsOneRowPerTID)
	_, first := s.Authenticated("nicepay", fakepg.Card)
	s.refund(s.Confirmed("nicepay", fakepg.Card), 3000)
	g.EditSettlements(func(rows []fakepg.Settlement) []fakepg.Settlement {
		rows[0].OrderID = first.PGOrderID
		return rows
	})

	month := s.update("04-01", "")
	require.Empty(t, month.Differences)
	require.Equal(t, []string{"495", "-99"}, feesOf(month))
}
