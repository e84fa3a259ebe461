package orders_test

import (
	"context"
	"encoding/json"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/money"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/refunds"
	"hanbeon/tests/testkit"
)

func TestUpgrade_GivesAFormat1OrderItsLedger(t *testing.T) {
	t.Parallel()
	order := &payment.Order{Attempts: []payment.Attempt{{PGOrderID: testkit.PGOrderID, Status: payment.AttemptCompleted}}}
	order.Amount = 15_000
	stored := engine.Stored{Format: 1, Decode: func(into any) error { return json.Unmarshal([]byte(`{"Attempts": [{}]}`), into) }}
	require.NoError(t, orders.Kind.Upgrade(order, stored))
	require.Len(t, order.Entries, 1)
	require.Equal(t, payment.EntryCharge, order.Entries[0].Kind)
	require.Equal(t, money.Won(15_000), order.Entries[0].Amount)

	stored.Decode = func(any) error { return io.EOF }
	require.ErrorIs(t, orders.Kind.Upgrade(order, stored), io.EOF)
}

func TestEventsIn_FillsInTheAmountOfAFormat1RefundEvent(t *testing.T) {
	t.Parallel()
	s, stripped := testkit.NewInMemory(t), money.Won(0)
	order := s.Confirmed("toss", fakepg.Card)
	s.Orders.BeforeCommit = func(_ context.Context, _ *payment.Order, write *engine.Write[*payment.Order]) error {
		for i, e := range write.Record.NewEvents {
			stripped, write.Record.NewEvents[i].RefundAmount = e.RefundAmount, 0
		}
		return nil
	}
	_, err := refunds.Refunds{Settler: s.Settler}.Refund(t.Context(), actor.Shop, order.OrderNo, payment.RefundRequest{RefundID: "r1", Amount: 3000, Reason: "파손"})
	require.NoError(t, err)
	require.Equal(t, money.Won(3000), stripped)

	found, _, err := s.Orders.Catalog().EventsIn(t.Context(), firstPage)
	require.NoError(t, err)
	require.Len(t, found, 2)
	require.Equal(t, money.Won(3000), found[1].RefundAmount)
}

func TestReadAndReindex_IndexesOnlyAFormat1Order(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		merchant    string
		wantEntries int
	}{
		"format 1 recorded no merchant": {"", 1},
		"a later order":                 {"recorded", 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// Copy an order into an empty stack, with none of its index entries.
			s, order := testkit.NewInMemory(t), testkit.NewInMemory(t).Confirmed("toss", fakepg.Card)
			order.Attempts[0].Merchant = tt.merchant
			require.NoError(t, s.DB.Put(t.Context(), engine.Item{Key: orders.Kind.Key(order.OrderNo), Format: 2, Value: order}))
			for range 2 {
				found, err := s.Orders.Catalog().ReadAndReindex(t.Context(), []string{order.OrderNo})
				require.NoError(t, err)
				require.Len(t, found, 1)
			}
			charges, _, err := s.Orders.Catalog().Charges(t.Context(), firstPage)
			require.NoError(t, err)
			require.Len(t, charges, tt.wantEntries)
			require.Len(t, hitTimes(t, s, orders.AmountTerm(testkit.Amount)), tt.wantEntries)
		})
	}
}

func TestChanges_HaveTheSalesOfAnEventThatAnEarlierReleaseStored(t *testing.T) {
	t.Parallel()
	s := testkit.NewInMemory(t)
	order := s.Confirmed("toss", fakepg.Card)
	order.Version++
	order.NewEvents = []payment.Event{
		{OrderNo: order.OrderNo, Sequence: 2, At: testkit.Epoch, Type: payment.EventRefundCompleted, RefundAmount: 300, MovedOn: "2090-03-13"},
		{OrderNo: order.OrderNo, Sequence: 3, At: testkit.Epoch, Type: payment.EventPaymentDepositReversed, Amount: 1000},
		{OrderNo: order.OrderNo, Sequence: 4, At: testkit.Epoch, Type: payment.EventPaymentCompleted, Amount: 2000},
	}
	require.NoError(t, s.Orders.Commit(t.Context(), engine.Write[*payment.Order]{Record: order}))
	changes, _, err := s.Orders.Catalog().Changes(t.Context(), engine.Span{Limit: 10})
	require.NoError(t, err)
	var sales payment.SalesByDay
	for _, change := range changes {
		sales = append(sales, change.Sales...)
	}
	require.Equal(t, payment.SalesByDay{
		{Day: "2090-03-14", Sales: 1, Charged: testkit.Amount}, // today's event counts once
		{Day: "2090-03-13", Refunded: 300}, {Day: "2090-03-14", Sales: -1, Charged: -1000}, {Day: "2090-03-14", Sales: 1, Charged: 2000},
	}, sales)
}
