package books

import (
	"context"
	"maps"
	"slices"
)

// rulesVersion must rise whenever the same order would give other lines, or the same daybook another summary.
const rulesVersion = 1

// rulesProgress says which daybooks follow today's rules. The previous release drops it from the index, just as it
// drops today's fields from each daybook that it rewrites. So the work is done again after a rollback.
type rulesProgress struct {
	// Version is the rulesVersion that every daybook follows. During a rebuild, LastDaybook is the last daybook rebuilt.
	Version     int    `json:"version,omitempty"`
	LastDaybook string `json:"done,omitempty"`
}

// applyTodaysRules rebuilds the lines of every daybook after an upgrade that raised rulesVersion. Otherwise a statement
// would change when somebody asks for its month to be read again. A month gets a new revision only if its digest changes.
func (r run) applyTodaysRules(ctx context.Context) error {
	if r.index.Rules.Version == rulesVersion {
		return nil
	}
	for _, day := range slices.Sorted(maps.Keys(r.index.Daybooks)) {
		if day <= r.index.Rules.LastDaybook {
			continue
		}
		if !r.HasTime(ctx) {
			return ErrOutOfTime
		}
		r.Progress("reading the orders of " + day + " again, after an upgrade")
		if err := r.updateDaybook(ctx, day, func(book daybook) error { return r.refreshLines(ctx, book) }); err != nil {
			return err
		}
		r.index.Rules.LastDaybook = day
	}
	r.index.Rules = rulesProgress{Version: rulesVersion}
	for month := range r.index.Statements {
		// An earlier release called a month final although it had unmatched rows. Have its statement made again. The
		// digest is the same, so the statement keeps its revision.
		if o := r.index.Overview(month); o.complete && o.UnmatchedRows > 0 {
			r.index.Statements[month] = ""
		}
	}
	return nil
}

// refreshLines replaces the lines of a daybook's orders. An order that cannot be read keeps the lines that it has.
func (r run) refreshLines(ctx context.Context, book daybook) error {
	found, err := r.readLines(ctx, slices.Sorted(maps.Keys(book)))
	for orderNo, lines := range found {
		book[orderNo].Lines = lines
	}
	return err
}
