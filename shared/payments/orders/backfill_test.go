package orders_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/engine"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/store/memory"
	"hanbeon/tests/testkit"
)

func TestBackfill_ListsWhatWasWrittenWithNoIndexItems(t *testing.T) {
	t.Parallel()
	ctx, table := t.Context(), testkit.TablesOver(memory.New()).Orders
	earlierRelease := *orders.Kind
	earlierRelease.IndexItems = nil
	// More than one page of events.
	const count = 600
	at := table.Host.Now().Add(-time.Hour)
	for i := range uint16(count) {
		o := payment.NewOrder(payment.Terms{Reference: fmt.Sprint(i), Amount: 1000}, payment.NewOrderNo("SHOP", at, i), "", at)
		o.Version, o.Attempts = 1, []payment.Attempt{{PGOrderID: o.NextPGOrderID(), Status: payment.AttemptNetCanceled, StartedAt: at}}
		o.NewEvents = []payment.Event{{OrderNo: o.OrderNo, Sequence: 1, Type: payment.EventPaymentNetCanceled, At: at}}
		require.NoError(t, engine.NewTable(table.DB, &earlierRelease).Commit(ctx, engine.Write[*payment.Order]{Record: o}))
	}
	listed := func() int {
		found, _, err := table.Catalog().Failures(ctx, engine.Span{Limit: 2 * count})
		require.NoError(t, err)
		return len(found)
	}
	reached := func() time.Time {
		at, err := table.Catalog().BackfillReached(ctx)
		require.NoError(t, err)
		return at
	}
	require.Zero(t, listed())

	// A run that stopped in the middle is reported, and the next run goes on from there.
	require.NoError(t, table.Save(ctx, orders.BackfillKey, orders.BackfillProgress{Through: at, Cursor: engine.Timestamp(at) + "#"}))
	require.False(t, reached().IsZero())
	require.NoError(t, table.Catalog().Backfill(ctx))
	require.Equal(t, count, listed())
	require.Zero(t, reached())
}
