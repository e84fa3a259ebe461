package books_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/functions/audit/auditfn"
	"hanbeon/functions/orders/ordersfn"
	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/store/memory"
	"hanbeon/tests/testkit"
)

const march books.Month = "2090-03"

// shop is an in-memory stack with its books. Its orders are for 15,000 won. The simulated gateways charge 3%
// and VAT on that, which is 495 won, and pay out five days later.
type shop struct {
	*testkit.InMemory
	t      *testing.T
	keeper books.Keeper
	index  *books.Index
	log    bytes.Buffer
}

func newShop(t *testing.T) *shop {
	s := &shop{InMemory: testkit.NewInMemory(t), t: t}
	s.keeper = auditfn.Maker(s.Core, new(memory.Files)).Books
	s.keeper.Orders.Log = slog.New(slog.NewJSONHandler(&s.log, nil))
	return s
}

// until moves the clock to 06:00 on a day of 2090, given as mm-dd.
func (s *shop) until(day string) {
	s.Clock.Advance(books.StartOf("2090-" + day).Add(6 * time.Hour).Sub(s.Clock.Now()))
}

func (s *shop) newUpdate(reread books.Month) books.Update {
	return books.Update{ID: s.Clock.Now().String(), At: s.Clock.Now(), Reread: reread, Progress: func(string) {}}
}

// update runs the morning's update on a day, and returns March.
func (s *shop) update(day string, reread books.Month) *books.Contents {
	s.t.Helper()
	s.until(day)
	var err error
	s.index, err = s.keeper.Update(s.t.Context(), s.newUpdate(reread))
	require.NoError(s.t, err)
	return testkit.ReadMonth(s.t, s.keeper, s.index, march)
}

// published returns the sum of a metric since the previous call.
func (s *shop) published(metric telemetry.Metric) (sum int) {
	s.t.Helper()
	for records := json.NewDecoder(&s.log); records.More(); {
		var record map[string]any
		require.NoError(s.t, records.Decode(&record))
		value, _ := record[string(metric)].(float64)
		sum += int(value)
	}
	return sum
}

func (s *shop) refund(order *payment.Order, amount money.Won) {
	s.t.Helper()
	request := payment.RefundRequest{RefundID: "r1", Amount: amount, Reason: "파손"}
	_, err := ordersfn.NewAPI(s.Core).Refunds.Refund(s.t.Context(), actor.Shop, order.OrderNo, request)
	require.NoError(s.t, err)
}

func kindsOf(c *books.Contents) (kinds []books.DifferenceKind) {
	for _, d := range c.Differences {
		kinds = append(kinds, d.Kind)
	}
	return kinds
}

func TestUpdate_MatchesRowsHoweverTheyAreListed(t *testing.T) {
	t.Parallel()
	for name, quirks := range map[payment.GatewayName][]fakepg.Quirk{
		"toss":    {fakepg.SettlesWeekly, fakepg.SettlesMonthly, faketoss.OldAPIVersion, fakepg.LooseJSON},
		"nicepay": {fakepg.SettlesWeekly, fakenicepay.ListsDatesOnly, fakenicepay.ListsOneRowPerTID, fakenicepay.RefusesEmptyList},
	} {
		for _, quirk := range quirks {
			t.Run(fmt.Sprint(name, " ", quirk), func(t *testing.T) {
				t.Parallel()
				s := newShop(t)
				s.Simulated[name].SetQuirks(quirk)
				part, whole := s.Confirmed(name, fakepg.Card), s.Confirmed(name, fakepg.Card)
				s.update("03-15", "")
				s.refund(part, 5000)
				s.refund(whole, 15_000)
				for _, day := range []string{"03-16", "03-23", "03-30"} {
					s.update(day, "")
				}
				month := s.update("04-01", "")
				require.True(t, month.Final)
				require.Empty(t, month.Differences)
				require.Zero(t, s.published(telemetry.SettlementDifferences))
				var settled books.Settled
				for _, line := range month.Lines {
					settled.Add(line.Row.Amount, line.Row)
				}
				require.Equal(t, money.Won(10_000), settled.Amount)
				require.Equal(t, new(money.Won(330)), settled.Fee.CompleteSum())
				require.Equal(t, new(money.Won(9670)), settled.Payout.CompleteSum())
			})
		}
	}
}

func TestUpdate_RaisesTheAlarmOnceForEachDifference(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	g, keyOfSale := s.Simulated["toss"], func() string { return s.Confirmed("toss", fakepg.Card).Attempts[0].PaymentKey }
	misstated := keyOfSale()
	s.Clock.Advance(time.Minute)
	missing, refunded := keyOfSale(), keyOfSale()
	g.EditSettlements(func(rows []fakepg.Settlement) []fakepg.Settlement {
		for i := range rows {
			if rows[i].Key == misstated {
				rows[i].Amount--
			}
		}
		return slices.DeleteFunc(rows, func(row fakepg.Settlement) bool { return row.Key == missing })
	})
	alarmsOn := func(day string) int {
		s.update(day, "")
		return s.published(telemetry.SettlementDifferences)
	}
	require.Equal(t, 1, alarmsOn("03-15"), "the wrong amount")
	require.Zero(t, alarmsOn("03-16"))
	_, err := g.ConsoleRefund(refunded, 1000)
	require.NoError(t, err)
	require.Equal(t, 1, alarmsOn("03-18"), "the row with no entry")
	require.Zero(t, alarmsOn("03-23"))
	require.Equal(t, 1, alarmsOn("03-24"), "the row that is ten days late")
	require.Equal(t, []books.DifferenceKind{books.AmountDiffers, books.RowOverdue, books.RowWithNoEntry}, kindsOf(s.update("04-01", "")))
	require.Zero(t, s.published(telemetry.SettlementDifferences))
}

func TestUpdate_RowsOfAMonthlyContractAreNotOverdueEarly(t *testing.T) {
	t.Parallel()
	for _, name := range []payment.GatewayName{"toss", "nicepay"} {
		s := newShop(t)
		s.Simulated[name].SetQuirks(fakepg.SettlesMonthly)
		s.until("03-28")
		s.Confirmed(name, fakepg.Card)
		require.True(t, s.update("04-01", "").Final, name)
		s.Confirmed(name, fakepg.Card)
		s.update("04-30", "")
		require.Zero(t, s.published(telemetry.SettlementDifferences), name)
	}
}

func TestUpdate_CountsOtherSystemsRowsApart(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	g := s.Simulated["toss"]
	for _, orderID := range []string{"LEGACY-1", "OTHER-900314090000-0000_1"} {
		_, err := g.Approve(g.Authenticate(fakepg.Purchase{OrderID: orderID, Amount: 1000}).Key, "", 1000)
		require.NoError(t, err)
	}
	s.Confirmed("toss", fakepg.Card)
	month := s.update("03-15", "")
	require.Empty(t, month.Differences)
	require.Equal(t, 2, month.Lists["toss"].Others.Rows)
	require.Len(t, month.Payouts, 1)
	require.Equal(t, "2090-03-19", month.Payouts[0].Day)
	require.Equal(t, money.Won(14_505+2*967), month.Payouts[0].Total().Payout.Sum, "the bank shows one deposit")
}

func TestUpdate_AFailedListRaisesAnAlarmOnlyIfItHasWorked(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.Confirmed("toss", fakepg.Card)
	s.Lose(fakepg.OpSettlements)
	list := s.update("04-01", "").Lists["toss"]
	require.False(t, list.Readable)
	require.NotEmpty(t, list.Error)
	require.Zero(t, s.published(telemetry.AuditsIncomplete))

	s.Before = nil
	worked := s.update("04-02", "")
	require.True(t, worked.Final)

	s.Lose(fakepg.OpSettlements)
	require.Equal(t, worked.Digest, s.update("04-03", "").Digest, "the outage changed a final month")
	require.Equal(t, 1, s.published(telemetry.AuditsIncomplete))
}

func TestUpdate_ReadsAnOldListAgainOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.Confirmed("toss", fakepg.Card)
	require.True(t, s.update("05-01", "").Final)
	s.Simulated["toss"].EditSettlements(func([]fakepg.Settlement) []fakepg.Settlement { return nil })
	require.Empty(t, s.update("05-02", "").Differences)
	require.Equal(t, []books.DifferenceKind{books.RowOverdue}, kindsOf(s.update("05-03", march)))
}

func TestUpdate_ResumesAfterRunningOutOfTime(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	for _, day := range []string{"03-15", "03-16", "03-17"} {
		s.until(day)
		s.Confirmed("toss", fakepg.Card)
	}
	s.until("04-01")
	update, steps := s.newUpdate(""), map[string]int{}
	update.Progress = func(step string) {
		steps[step]++
		s.Clock.Advance(5 * time.Minute)
	}
	invoke := func() (*books.Index, error) {
		ctx, cancel := s.Clock.WithDeadline(t.Context(), s.Clock.Now().Add(15*time.Minute))
		defer cancel()
		return s.keeper.Update(ctx, update)
	}
	// Two steps fit in an invocation. There are three daybooks, and 18 days of lists that are read four at a time.
	for range 3 {
		_, err := invoke()
		require.ErrorIs(t, err, books.ErrOutOfTime)
	}
	index, err := invoke()
	require.NoError(t, err)
	require.Len(t, steps, 3+5)
	require.True(t, index.Overview(march).Final)
	require.Equal(t, money.Won(45_000), index.Overview(march).PaidOut.Amount)
}

func TestUpdate_RefusesFilesOfANewerFormat(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	var file bytes.Buffer
	zipped := gzip.NewWriter(&file)
	fmt.Fprint(zipped, `{"format":2,"content":{}}`)
	require.NoError(t, zipped.Close())
	_, putErr := s.keeper.Files.Put(t.Context(), "books/index.json.gz", bytes.NewReader(file.Bytes()), "")
	require.NoError(t, putErr)
	_, err := s.keeper.Update(t.Context(), s.newUpdate(""))
	require.ErrorContains(t, err, "it has format 2")
}
