package dynamo

import (
	"context"
	"slices"
	"strings"
	"time"

	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
)

const dueIndex engine.Index = "Due"

// dueItemsPerShard limits a run's memory. The entries beyond it are those that are due last.
const dueItemsPerShard = 12_500

// Each kind of record has two lists in the Due index. A run reads the whole list of unknown outcomes,
// but only the start of the other list, up to the present.

func unknownList(prefix string) engine.Partition {
	return engine.Partition{Name: prefix + "UNKNOWN", Sharded: true}
}

func laterList(prefix string) engine.Partition {
	return engine.Partition{Name: prefix + "LATER", Sharded: true}
}

func (s *Store) addDue(encoded attributes, item engine.Item) {
	if len(item.Due.Timers) == 0 {
		return
	}
	list := laterList(item.DuePrefix)
	if !item.Due.UnknownSince.IsZero() {
		list = unknownList(item.DuePrefix)
	}
	encoded["duePK"], encoded["dueSK"] = text(s.shardOf(list, item.Key.Name)), text(dueSortKey(item.Due, item.Key.Name))
}

// dueSortKey holds all that a run needs to queue a record without reading it:
//
//	earliest#queue=time,queue=time#unknownSince#id
func dueSortKey(due record.Due, id string) string {
	timers := make([]string, len(due.Timers))
	for i, timer := range due.Timers {
		timers[i] = string(timer.Queue) + "=" + engine.Timestamp(timer.At)
	}
	unknownSince := ""
	if !due.UnknownSince.IsZero() {
		unknownSince = engine.Timestamp(due.UnknownSince)
	}
	return strings.Join([]string{engine.Timestamp(due.At()), strings.Join(timers, ","), unknownSince, id}, "#")
}

func dueItemOf(entry attributes) engine.DueItem {
	var field [4]string
	copy(field[:], strings.Split(textOf(entry["dueSK"]), "#"))
	earliest, timers, unknownSince := field[0], field[1], field[2]
	due := engine.DueItem{ID: keyOf(entry).Name, Due: record.Due{UnknownSince: parseTimestamp(unknownSince)}}
	if !strings.Contains(timers, "=") { // format 1 has a single time, and a gateway's name in place of the timers
		due.Timers, due.OldFormat = []record.Timer{{Queue: record.Queue(timers), At: parseTimestamp(earliest)}}, true
		return due
	}
	for timer := range strings.SplitSeq(timers, ",") {
		queue, at, _ := strings.Cut(timer, "=")
		due.Set(record.Queue(queue), parseTimestamp(at))
	}
	return due
}

// DueItems implements [engine.Store].
func (s *Store) DueItems(ctx context.Context, listPrefix string, dueBy time.Time) ([]engine.DueItem, error) {
	unknown, err := s.allShards(ctx, unknownList(listPrefix))
	if err != nil {
		return nil, err
	}
	later, err := s.allShards(ctx, laterList(listPrefix))
	if err != nil {
		return nil, err
	}
	var ranges []keyRange
	for _, shard := range unknown {
		ranges = append(ranges, keyRange{index: dueIndex, partition: shard, low: lowest, high: highest})
	}
	for _, shard := range later {
		ranges = append(ranges, keyRange{index: dueIndex, partition: shard, low: lowest, high: engine.Timestamp(dueBy) + highest})
	}
	byShard, err := readRanges(ctx, s, ranges, dueItemsPerShard, dueItemOf)

	// A record that moved from one list to the other while we read can appear twice.
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(byShard...), func(due engine.DueItem) bool {
		isRepeat := seen[due.ID]
		seen[due.ID] = true
		return isRepeat
	}), err
}
