package dynamo

import (
	"context"
	"errors"
	"hash/crc32"
	"strconv"
	"strings"

	"hanbeon/shared/engine"
)

// An index partition takes 1,000 writes a second, so each busy list is spread over
// several. An entry stays in the shard that it was written to, and so a list is read
// from as many shards as the table has ever had.

// The range of [Store.Shards].
const (
	MinShards = 8
	MaxShards = 64
)

var shardsKey = engine.Key{Kind: "SHARDS"}

// mostShards is stored once a stack has had more than MinShards.
type mostShards struct {
	Count int `store:"shardCount"`
}

// shard returns the partition of a list that a record's entry goes to.
func (s *Store) shard(list, id string) string {
	return list + "#" + strconv.Itoa(int(crc32.ChecksumIEEE([]byte(id)))%max(s.Shards, MinShards))
}

const everyShard = "#*"

// allShards stands for all partitions of a list, until [Store.expand] names them.
func allShards(list string) string { return list + everyShard }

func (s *Store) expand(ctx context.Context, partitions []string) (all []string, _ error) {
	for _, partition := range partitions {
		list, isSharded := strings.CutSuffix(partition, everyShard)
		if !isSharded {
			all = append(all, partition)
			continue
		}
		count, err := s.shardsToRead(ctx)
		if err != nil {
			return nil, err
		}
		for i := range count {
			all = append(all, list+"#"+strconv.Itoa(i))
		}
	}
	return all, nil
}

// shardsToRead asks the table once: the setting changes only by a deployment, which
// starts new processes. Reconcile calls it every minute, so a higher one is soon stored.
func (s *Store) shardsToRead(ctx context.Context) (int, error) {
	if known := s.knownShards.Load(); known > 0 {
		return int(known), nil
	}
	most := mostShards{MinShards}
	if err := s.Load(ctx, shardsKey, &most); err != nil && !errors.Is(err, engine.ErrNotFound) {
		return 0, err
	}
	if s.Shards > most.Count {
		var tx transaction
		it, err := encode(placeOf(shardsKey), mostShards{s.Shards})
		// Stops a process of an earlier deployment from lowering what a later one has stored.
		tx.put(s.Attempts, it, err, condition{"attribute_not_exists(pk) OR shardCount <= :ours", item{":ours": number(int64(s.Shards))}, engine.ErrStale})
		if err := s.run(ctx, tx); errors.Is(err, engine.ErrStale) {
			return s.shardsToRead(ctx)
		} else if err != nil {
			return 0, err
		}
		most.Count = s.Shards
	}
	s.knownShards.Store(int64(most.Count))
	return most.Count, nil
}
