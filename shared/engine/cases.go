package engine

import (
	"context"
	"log/slog"

	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/engine/record"
)

func (k *Kind[R]) casesPartition() Partition { return Partition{Name: k.ListPrefix + "CASE"} }

func (db *DB) casesQuery(span Span) Query {
	query := Query{Index: CaseIndex, Span: span}
	for _, kind := range db.Kinds {
		query.Partitions = append(query.Partitions, kind.casesPartition())
	}
	return query
}

// RecordsWithCases returns a page of the records of every kind that have an open case, oldest first,
// and the cursor of the next page.
func (db *DB) RecordsWithCases(ctx context.Context, span Span) ([]record.Any, string, error) {
	items, next, err := db.listItems(ctx, db.casesQuery(span))
	return decodeReadable(ctx, db, items, func(stored Stored) (record.Any, error) {
		kind, err := db.kindOf(stored.Key)
		if err != nil {
			return nil, err
		}
		return kind.decodeAny(stored)
	}), next, err
}

// CaseCount names the records that have an open case.
type CaseCount struct {
	All, Urgent []string
	// More is true if there are further records, which were not read.
	More bool
}

// CountCases reads up to limit records that have an open case.
func (db *DB) CountCases(ctx context.Context, limit int) (count CaseCount, _ error) {
	records, next, err := db.RecordsWithCases(ctx, Span{Limit: limit})
	for _, r := range records {
		if cases := r.Head().Cases; cases.AnyOpen() {
			count.All = append(count.All, r.ID())
			if cases.FindOpen(db.isUrgent) != nil {
				count.Urgent = append(count.Urgent, r.ID())
			}
		}
	}
	count.More = next != ""
	return count, err
}

func (db *DB) isUrgent(c record.Case) bool { return db.CaseUrgency[c.Kind] == record.Urgent }

// logNewCases counts each case that a write has opened, for the alarm.
func (t *Table[R]) logNewCases(ctx context.Context, before, after R) {
	for _, c := range after.Head().Cases {
		if before.Head().Cases.Find(c.Number) == nil {
			t.Log.LogAttrs(t.WithID(t.WithID(ctx, after.ID()), c.Subject), slog.LevelError, "case opened",
				slog.Int("case", c.Number), slog.String("kind", string(c.Kind)), telemetry.CasesOpened.Of(1), telemetry.UrgentCasesOpened.If(t.isUrgent(c)))
		}
	}
}
