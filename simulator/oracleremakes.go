package simulator

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"hanbeon/shared/finance/statement"
	"hanbeon/shared/store/memory"
)

// judgeRemakes checks G9 for books that were updated day by day: each statement must equal the statement that an empty
// bucket gives. The books read an order again only when they are told of a change, so any other change would be missing.
func (w *world) judgeRemakes(statements []madeStatement) {
	empty := new(memory.Files)
	for _, kept := range statements {
		w.compareRemake(kept, w.statementOf(kept.report.Month, empty))
		w.report.Books["statements equal to their remake"]++
	}
}

func (w *world) compareRemake(kept, remade madeStatement) {
	month := kept.report.Month
	for i := range min(len(kept.entries), len(remade.entries)) {
		line, again := kept.entries[i], remade.entries[i]
		for _, column := range slices.Sorted(maps.Keys(line)) {
			if line[column] != again[column] {
				w.violate("G9", line["orderNo"], "the statement of %s has %s %q for %s, and its remake has %q", month, column, line[column], line["entryId"], again[column])
			}
		}
	}
	if kept.figures() != remade.figures() {
		w.violate("G9", "", "the statement of %s is %s, and its remake is %s", month, kept.figures(), remade.figures())
	}
}

// figures leaves out what depends on when and how often a statement was made. That includes which rows are overdue: the
// books learn how soon a gateway lists its rows by watching them arrive, and new books have not watched.
func (s madeStatement) figures() string {
	report := s.report
	report.Revision, report.MadeAt, report.Files, report.Differences = 0, time.Time{}, statement.Files{}, 0
	return fmt.Sprint(jsonOf(report), slices.DeleteFunc(slices.Clone(s.differences), func(d statedDifference) bool { return d.kind == "row_overdue" }))
}
