package dynamo

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"golang.org/x/sync/errgroup"

	"hanbeon/shared/engine"
)

// lowest and highest sort before and after every sort key of an index.
const (
	lowest  = "!"
	highest = "~"
)

const parallelQueries = 16

// indexKeys names the key attributes of each index. All four indexes are sparse and hold only keys.
var indexKeys = map[engine.Index]struct{ partition, sort string }{
	engine.ListIndex:   {"listPK", "listSK"},
	engine.SearchIndex: {"searchPK", "listSK"},
	engine.CaseIndex:   {"casePK", "listSK"},
	dueIndex:           {"duePK", "dueSK"},
}

func (s *Store) addListing(item attributes, l engine.Listing) {
	add := func(index engine.Index, partition engine.Partition) {
		if partition.Name != "" {
			item[indexKeys[index].partition] = text(s.shardOf(partition, l.RecordID))
			item[indexKeys[index].sort] = text(l.String())
		}
	}
	add(engine.ListIndex, l.List)
	add(engine.SearchIndex, l.Search)
	add(engine.CaseIndex, l.Cases)
}

// listed is an index entry with its sort key as it is stored.
type listed struct {
	key     engine.Key
	sortKey string
}

func listedOf(item attributes) listed { return listed{keyOf(item), textOf(item["listSK"])} }

func (l listed) entry() engine.IndexEntry {
	timestamp, rest, _ := strings.Cut(l.sortKey, "#")
	recordID, part, _ := strings.Cut(rest, "#")
	return engine.IndexEntry{Key: l.key, Position: engine.Position{At: parseTimestamp(timestamp), RecordID: recordID, Part: part}}
}

// List implements [engine.Store]. The cursor is the last sort key of the page, so pagination stays
// correct while entries are added and removed.
func (s *Store) List(ctx context.Context, query engine.Query) (entries []engine.IndexEntry, next string, err error) {
	ranges, err := s.rangesOf(ctx, query)
	if err != nil {
		return nil, "", err
	}
	// Read two more than a page: the cursor's own entry comes back again, and one more entry shows
	// whether there is a next page. The search index can hold each position twice.
	wanted := query.Limit + 2
	if query.Index == engine.SearchIndex {
		wanted *= 2
	}
	// Entries are spread evenly over a list's shards, so a shard seldom has more than twice its share of a page.
	// Read that many first, and a whole page from each shard only if that was not enough.
	const spare = 8
	shards := max(len(ranges)/max(len(query.Partitions), 1), 1)
	share := min(2*wanted/shards+spare, wanted)
	found, isComplete, err := s.readMerged(ctx, query, ranges, share)
	if err == nil && !isComplete && share < wanted {
		found, _, err = s.readMerged(ctx, query, ranges, wanted)
	}
	if err != nil {
		return nil, "", err
	}
	if len(found) > query.Limit {
		found, next = found[:query.Limit], found[query.Limit-1].sortKey
	}
	for _, l := range found {
		entries = append(entries, l.entry())
	}
	return entries, next, nil
}

// readMerged reads up to limit entries of each range, and returns those after the cursor in the query's order.
// isComplete reports that no unread entry belongs on the page, or right after it.
func (s *Store) readMerged(ctx context.Context, query engine.Query, ranges []keyRange, limit int) (merged []listed, isComplete bool, _ error) {
	byRange, err := readRanges(ctx, s, ranges, limit, listedOf)
	if err != nil {
		return nil, false, err
	}
	inOrder := func(a, b listed) int {
		if query.NewestFirst {
			a, b = b, a
		}
		return strings.Compare(a.sortKey, b.sortKey)
	}
	merged = slices.DeleteFunc(slices.Concat(byRange...), func(l listed) bool { return l.sortKey == query.Cursor })
	slices.SortFunc(merged, inOrder)
	merged = slices.CompactFunc(merged, func(a, b listed) bool { return a.sortKey == b.sortKey })
	wasCutShort := func(read []listed) bool {
		return len(read) == limit && (len(merged) <= query.Limit || inOrder(read[limit-1], merged[query.Limit]) < 0)
	}
	return merged, !slices.ContainsFunc(byRange, wasCutShort), nil
}

// Walk implements [engine.Store].
func (s *Store) Walk(ctx context.Context, query engine.Query, visit func(engine.IndexEntry)) error {
	query.Cursor = ""
	ranges, err := s.rangesOf(ctx, query)
	if err != nil {
		return err
	}
	for _, r := range ranges {
		if err := s.readRange(ctx, r, math.MaxInt, func(item attributes) { visit(listedOf(item).entry()) }); err != nil {
			return err
		}
	}
	return nil
}

// keyRange is a range of sort keys in one DynamoDB partition of an index. Both ends are included.
type keyRange struct {
	index      engine.Index
	partition  string
	low, high  string
	descending bool
}

// rangesOf returns one range for each shard of each of the query's partitions.
func (s *Store) rangesOf(ctx context.Context, query engine.Query) (ranges []keyRange, _ error) {
	bounds := keyRange{index: query.Index, low: engine.Timestamp(query.From), high: highest, descending: query.NewestFirst}
	if !query.To.IsZero() {
		// A bare timestamp sorts before every entry of that instant, which excludes To.
		bounds.high = engine.Timestamp(query.To)
	}
	switch {
	case query.Cursor == "":
	case query.NewestFirst:
		bounds.high = min(bounds.high, query.Cursor)
	default:
		bounds.low = max(bounds.low, query.Cursor)
	}
	for _, partition := range query.Partitions {
		shards, err := s.allShards(ctx, partition)
		if err != nil {
			return nil, err
		}
		for _, shard := range shards {
			bounds.partition = shard
			ranges = append(ranges, bounds)
		}
	}
	return ranges, nil
}

// readRanges reads up to limit entries from the start of each range, concurrently. Each entry is
// converted as soon as it is read, because DynamoDB's own form of it takes far more memory.
func readRanges[T any](ctx context.Context, s *Store, ranges []keyRange, limit int, convert func(attributes) T) ([][]T, error) {
	found := make([][]T, len(ranges))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelQueries)
	for i, r := range ranges {
		group.Go(func() error {
			return s.readRange(ctx, r, limit, func(item attributes) { found[i] = append(found[i], convert(item)) })
		})
	}
	err := group.Wait()
	return found, err
}

// readRange calls visit for up to limit entries from the start of a range.
func (s *Store) readRange(ctx context.Context, r keyRange, limit int, visit func(attributes)) error {
	if r.low > r.high {
		return nil // DynamoDB refuses an empty range
	}
	keys := indexKeys[r.index]
	pages := dynamodb.NewQueryPaginator(s.Client, &dynamodb.QueryInput{
		TableName:                 &s.Attempts,
		IndexName:                 aws.String(string(r.index)),
		KeyConditionExpression:    aws.String(keys.partition + " = :partition AND " + keys.sort + " BETWEEN :low AND :high"),
		ExpressionAttributeValues: attributes{":partition": text(r.partition), ":low": text(r.low), ":high": text(r.high)},
		ScanIndexForward:          aws.Bool(!r.descending),
		Limit:                     aws.Int32(int32(min(limit, dueItemsPerShard))),
	})
	for limit > 0 && pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return fmt.Errorf("querying index %s: %w", r.index, err)
		}
		for _, item := range page.Items[:min(len(page.Items), limit)] {
			visit(item)
		}
		limit -= len(page.Items)
	}
	return nil
}
