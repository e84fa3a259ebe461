package memory

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"hanbeon/shared/engine"
)

type indexPartition struct {
	index engine.Index
	engine.Partition
}

func partitionsOf(l engine.Listing) [3]indexPartition {
	return [3]indexPartition{{engine.ListIndex, l.List}, {engine.SearchIndex, l.Search}, {engine.CaseIndex, l.Cases}}
}

// relist moves a row from the partitions of its present listing to those of the next.
func (s *Store) relist(r *row, next engine.Listing) {
	before := partitionsOf(r.Listing)
	for i, partition := range partitionsOf(next) {
		if partition == before[i] {
			continue
		}
		delete(s.indexes[before[i]], r)
		if partition.Name == "" {
			continue
		}
		if s.indexes[partition] == nil {
			s.indexes[partition] = map[*row]bool{}
		}
		s.indexes[partition][r] = true
	}
}

// List implements [engine.Store].
func (s *Store) List(_ context.Context, query engine.Query) (entries []engine.IndexEntry, next string, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	byPosition := map[string]engine.IndexEntry{}
	for _, partition := range query.Partitions {
		for r := range s.indexes[indexPartition{query.Index, partition}] {
			position := r.Listing.Position
			position.At = position.At.UTC().Truncate(time.Millisecond)
			if query.Contains(position.At) {
				byPosition[position.String()] = engine.IndexEntry{Key: r.Key, Position: position}
			}
		}
	}
	positions := slices.Sorted(maps.Keys(byPosition))
	if query.NewestFirst {
		slices.Reverse(positions)
	}
	positions = slices.DeleteFunc(positions, func(position string) bool {
		return query.Cursor != "" && (position == query.Cursor || (position > query.Cursor) == query.NewestFirst)
	})
	if len(positions) > query.Limit {
		positions, next = positions[:query.Limit], positions[query.Limit-1]
	}
	for _, position := range positions {
		entries = append(entries, byPosition[position])
	}
	return entries, next, nil
}

// Walk implements [engine.Store].
func (s *Store) Walk(ctx context.Context, query engine.Query, visit func(engine.IndexEntry)) error {
	query.Cursor, query.Limit = "", math.MaxInt
	entries, _, err := s.List(ctx, query)
	for _, entry := range entries {
		visit(entry)
	}
	return err
}

// ReindexDue brings the Due index up to date for the records of a committed transaction.
func (s *Store) ReindexDue(tx engine.Transaction) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, item := range tx.Items {
		r := s.rows[item.Key]
		r.indexedDue = r.Due
	}
}

// DueItems implements [engine.Store].
func (s *Store) DueItems(_ context.Context, listPrefix string, dueBy time.Time) (items []engine.DueItem, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, rows := range s.records {
		if rows[0].DuePrefix != listPrefix {
			continue
		}
		for _, r := range rows {
			if due := r.indexedDue; len(due.Timers) > 0 && (!due.UnknownSince.IsZero() || !due.At().After(dueBy)) {
				items = append(items, engine.DueItem{ID: r.Key.Name, Due: due})
			}
		}
	}
	return items, nil
}
