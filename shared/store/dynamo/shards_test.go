package dynamo_test

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/stretchr/testify/require"

	"hanbeon/shared/engine"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/store/dynamo"
	"hanbeon/tests/testkit/fakeaws"
)

// redeployed returns a new process's store over the same tables.
func redeployed(s *dynamo.Store, shards int) *dynamo.Store {
	return &dynamo.Store{Client: s.Client, Attempts: s.Attempts, Locks: s.Locks, Shards: shards}
}

func addOrders(t *testing.T, s *dynamo.Store, n int) {
	t.Helper()
	for range n {
		order := payment.NewOrder(payment.Terms{Amount: 100, Lifetime: time.Minute}, rand.Text(), "token", start.Now)
		order.Version = 1
		require.NoError(t, over(s).Orders.Commit(t.Context(), write{Record: order}))
	}
}

func requireLists(t *testing.T, s *dynamo.Store, want int) {
	t.Helper()
	listed, _, listErr := over(s).Catalog.OrdersByStatus(t.Context(), payment.OrderOpen, engine.Span{Limit: 100})
	hits, _, searchErr := over(s).Catalog.Search(t.Context(), engine.Span{Limit: 100}, orders.AmountTerm(100))
	due := must(over(s).Orders.DueItems(t.Context(), start.Now.Add(time.Hour)))
	require.NoError(t, errors.Join(listErr, searchErr))
	require.Len(t, listed, want)
	require.Len(t, hits, want)
	require.Len(t, due, want)
}

func TestShards_NoEntryIsLostWhenTheyAreRaisedOrLowered(t *testing.T) {
	t.Parallel()
	tables := fakeaws.NewStore(t)
	for i, shards := range []int{8, 32, 16, 8} {
		s := redeployed(tables, shards)
		addOrders(t, s, 20)
		requireLists(t, s, 20*(i+1))
	}
	require.Regexp(t, `"OPEN#[123]\d"`, string(dump(t, tables)), "the entries were not spread any wider")
}

// overtaken runs another process just before its first put.
type overtaken struct {
	dynamo.API
	other func()
}

func (o *overtaken) PutItem(ctx context.Context, in *dynamodb.PutItemInput, _ ...func(*dynamodb.Options)) (*dynamodb.PutItemOutput, error) {
	o.other()
	o.other = func() {}
	return o.API.PutItem(ctx, in)
}

func TestShards_AnEarlierDeploymentCannotLowerTheStoredCount(t *testing.T) {
	t.Parallel()
	tables := fakeaws.NewStore(t)
	earlier, later := redeployed(tables, 16), redeployed(tables, 32)
	addOrders(t, later, 20)
	earlier.Client = &overtaken{tables.Client, func() { requireLists(t, later, 20) }}
	requireLists(t, earlier, 20)
	requireLists(t, redeployed(tables, 8), 20)
}

func TestShards_TheFixturesCountIsRead(t *testing.T) {
	t.Parallel()
	store := loadFixture(t, format2, strings.Clone)
	wider := redeployed(store, sampleShards)
	addOrders(t, wider, 20)
	listed, _, err := over(store).Catalog.OrdersByStatus(t.Context(), payment.OrderOpen, engine.Span{Limit: 100})
	require.NoError(t, err)
	require.Len(t, listed, 20)
}
