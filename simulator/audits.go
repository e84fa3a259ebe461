package simulator

import (
	"context"
	"maps"
	"slices"
	"time"

	"hanbeon/functions/audit/auditfn"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/app"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/finance/statement"
	"hanbeon/shared/store/memory"
)

// This file runs the audit function, which also keeps the books. The simulator calls it only when a plot needs it.

// auditThrough runs the audit of each day from the world's first to lastDay, and returns their differences.
func (w *world) auditThrough(lastDay time.Time) []audit.Difference {
	var dates []string
	last := dateOf(clock.Earliest(lastDay, w.now.Add(-time.Second)))
	for day := w.start.In(fakepg.KST); dateOf(day) <= last; day = day.AddDate(0, 0, 1) {
		dates = append(dates, dateOf(day))
	}
	return w.auditDays(dates)
}

// findDisputedDays audits each day that has one of the entries. It returns the dates whose audit found a difference.
func (w *world) findDisputedDays(entries fakepg.Entries) (disputed []string) {
	dates := map[string]bool{}
	for _, e := range entries {
		dates[dateOf(e.At)] = true
	}
	for _, date := range slices.Sorted(maps.Keys(dates)) {
		if len(w.auditDay(date)) > 0 {
			disputed = append(disputed, date)
		}
	}
	return disputed
}

func (w *world) auditDays(dates []string) (differences []audit.Difference) {
	for _, date := range dates {
		differences = append(differences, w.auditDay(date)...)
	}
	return differences
}

func (w *world) auditDay(date string) (differences []audit.Difference) {
	w.invoke("audit", auditTimeout, func(ctx context.Context, core app.Core) {
		auditor := auditfn.Auditor(core)
		result, err := auditor.Run(ctx, actor.Self, date)
		if err != nil || result.Status == audit.Incomplete {
			w.violate("G4", "", "the audit of %s did not complete with no faults: %v", date, err)
			return
		}
		for page := range result.Pages {
			found, _ := auditor.Archive.Differences(ctx, result, page) // it has just been stored
			differences = append(differences, found...)
		}
	})
	return differences
}

// runDaily does what the morning's schedule does: it audits yesterday, and then updates the books.
func (w *world) runDaily() {
	w.auditDay(dateOf(w.now.Add(-day)))
	w.updateBooks()
}

func (w *world) updateBooks() {
	if w.books == nil {
		w.books = new(memory.Files)
	}
	w.invoke("audit", auditTimeout, func(ctx context.Context, core app.Core) {
		maker := auditfn.Maker(core, w.books)
		maker.NewWorkbook = func() statement.File { return new(differenceList) }
		err := statement.Service{Runtime: core.Orders.Runtime, Archive: maker.Archive}.RequestDaily(ctx)
		if err == nil {
			err = maker.RunDaily(ctx)
		}
		if err != nil {
			w.violate("G9", "", "the daily update of the books failed with no faults: %v", err)
		}
	})
}
