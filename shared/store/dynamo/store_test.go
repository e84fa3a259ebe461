package dynamo_test

import (
	"context"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/require"

	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/store/dynamo"
	"hanbeon/tests/testkit/fakeaws"
)

// throttled hands back all but one key of each batch, as a throttled table may.
type throttled struct{ dynamo.API }

func (s throttled) BatchGetItem(ctx context.Context, in *dynamodb.BatchGetItemInput, _ ...func(*dynamodb.Options)) (*dynamodb.BatchGetItemOutput, error) {
	left := map[string]types.KeysAndAttributes{}
	for table, wanted := range in.RequestItems {
		left[table], in.RequestItems[table] = types.KeysAndAttributes{Keys: wanted.Keys[1:]}, types.KeysAndAttributes{Keys: wanted.Keys[:1]}
	}
	out := must(s.API.BatchGetItem(ctx, in))
	out.UnprocessedKeys = left
	return out, nil
}

func TestGetAll_AsksAgainForUnprocessedKeys(t *testing.T) {
	t.Parallel()
	store := fakeaws.NewStore(t)
	var want []*payment.Order
	for _, orderNo := range []string{"3", "1", "2"} {
		want = append(want, &payment.Order{OrderNo: orderNo, Header: record.Header{Version: 1}})
		require.NoError(t, over(store).Orders.Commit(t.Context(), write{Record: want[len(want)-1]}))
	}
	store.Client = throttled{store.Client}
	require.Equal(t, want, must(over(store).Orders.GetAll(t.Context(), []string{want[0].OrderNo, want[1].OrderNo, "absent", want[2].OrderNo})))
}
