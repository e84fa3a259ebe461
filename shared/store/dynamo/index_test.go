package dynamo_test

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/stretchr/testify/require"

	"hanbeon/shared/engine"
	"hanbeon/shared/store/dynamo"
	"hanbeon/tests/testkit/fakeaws"
)

// countingEntries counts the index entries that queries return.
type countingEntries struct {
	dynamo.API
	read atomic.Int64
}

func (c *countingEntries) Query(ctx context.Context, in *dynamodb.QueryInput, _ ...func(*dynamodb.Options)) (*dynamodb.QueryOutput, error) {
	out, err := c.API.Query(ctx, in)
	if err == nil {
		c.read.Add(int64(len(out.Items)))
	}
	return out, err
}

func TestList_ReadsOnlyAShareOfEachShardAndMissesNothing(t *testing.T) {
	t.Parallel()
	const entries, pageSize = 240, 30
	list := engine.Partition{Name: "LIST", Sharded: true}
	for name, tt := range map[string]struct {
		// perRecord is how many entries in a row belong to one record, and so to one shard.
		perRecord int
		isEven    bool
	}{"spread evenly": {1, true}, "in runs": {25, false}, "all in one shard": {entries, false}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			store := fakeaws.NewStore(t)
			client := &countingEntries{API: store.Client}
			store.Client = client
			var items []engine.Item
			var want []engine.Key
			for i := range entries {
				key := engine.Key{Kind: "THING", Name: fmt.Sprint(i / tt.perRecord), Part: fmt.Sprint("PART#", i)}
				position := engine.Position{At: time.Unix(int64(1_800_000_000+i), 0), RecordID: key.Name, Part: key.Part}
				items, want = append(items, engine.Item{Key: key, Value: struct{}{}, Listing: engine.Listing{Position: position, List: list}}), append(want, key)
			}
			for batch := range slices.Chunk(items, 80) {
				require.NoError(t, store.Commit(t.Context(), engine.Transaction{Items: batch}))
			}

			for _, newestFirst := range []bool{false, true} {
				query := engine.Query{Index: engine.ListIndex, Partitions: []engine.Partition{list}, Span: engine.Span{Limit: pageSize}, NewestFirst: newestFirst}
				var got []engine.Key
				for more := true; more; more = query.Cursor != "" {
					page, next, err := store.List(t.Context(), query)
					require.NoError(t, err)
					require.Len(t, page, pageSize)
					for _, entry := range page {
						got = append(got, entry.Key)
					}
					if read := client.read.Swap(0); tt.isEven {
						require.Less(t, read, int64(entries*2/3))
					}
					query.Cursor = next
				}
				if newestFirst {
					slices.Reverse(got)
				}
				require.Equal(t, want, got)
			}
		})
	}
}
