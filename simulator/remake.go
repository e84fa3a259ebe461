package simulator

import (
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
	if figuresOf(kept.report) != figuresOf(remade.report) || !slices.Equal(kept.differences, remade.differences) {
		w.violate("G9", "", "the statement of %s is %s, and its remake is %s", month, figuresOf(kept.report), figuresOf(remade.report))
	}
}

// figuresOf leaves out what depends on when and how often a statement was made.
func figuresOf(report statement.Report) string {
	report.Revision, report.MadeAt, report.Files = 0, time.Time{}, statement.Files{}
	return jsonOf(report)
}
