package simulator

import (
	"context"
	"encoding/csv"
	"io"
	"strings"
	"time"

	"hanbeon/functions/audit/auditfn"
	"hanbeon/shared/app"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/finance/statement"
	"hanbeon/shared/store/memory"
)

// This file has hanbeon make a month's statement, and reads it for oraclestatements.go.

// madeStatement is a statement's report, its CSV rows keyed by heading, and its sheet of differences.
type madeStatement struct {
	report      statement.Report
	entries     []map[string]string
	differences []statedDifference
}

// statedDifference is one line on a statement's sheet of differences.
type statedDifference struct{ kind, pgOrderID, paymentKey, entryID string }

// differenceList stands in for the workbook, and keeps only the differences.
type differenceList []statedDifference

func (list *differenceList) Add(contents *books.Contents) error {
	for _, d := range contents.Differences {
		if d.Line != nil {
			*list = append(*list, statedDifference{string(d.Kind), d.Line.PGOrderID, d.Line.PaymentKey, d.Line.EntryID})
		} else {
			*list = append(*list, statedDifference{string(d.Kind), d.Row.PGOrderID, d.Row.PaymentKey, ""})
		}
	}
	return nil
}

func (*differenceList) Write(*statement.Statement, io.Writer) error { return nil }
func (*differenceList) Close()                                      {}

// statementOf makes a month's statement from the books in files. It does not ask for the month to be read again, since
// that would hide a change that never reached the books. Writing the workbook is slow, so it takes the differences from
// the workbook's input instead.
func (w *world) statementOf(month books.Month, files *memory.Files) (made madeStatement) {
	w.invoke("audit", auditTimeout, func(ctx context.Context, core app.Core) {
		maker := auditfn.Maker(core, files)
		maker.NewWorkbook = func() statement.File { return (*differenceList)(&made.differences) }
		err := maker.Archive.SaveRequest(ctx, month, statement.Request{ID: core.Orders.NewID(1), At: core.Orders.Host.Now()})
		if err == nil {
			err = maker.Run(ctx, month)
		}
		if err == nil {
			made.report, err = statement.Service{Runtime: core.Orders.Runtime, Archive: maker.Archive}.Report(ctx, actor.Shop, string(month))
		}
		if err != nil {
			w.violate("G9", "", "the statement of %s failed with no faults: %v", month, err)
			return
		}
		file, _ := files.Get(ctx, made.report.Files.CSV) // it has just been stored
		rows, _ := csv.NewReader(file).ReadAll()         // compareShares reports any rows that are lost here
		for i := 1; i < len(rows); i++ {
			entry := map[string]string{}
			for column, heading := range rows[0] {
				entry[strings.TrimPrefix(heading, "\uFEFF")] = rows[i][column]
			}
			made.entries = append(made.entries, entry)
		}
	})
	return made
}

// addSettlementQuirks may give each gateway a quirk of its settlement list. It returns how long a row can then take to appear.
func (w *world) addSettlementQuirks() (rowsWithin time.Duration) {
	rowsWithin = 2 * day
	for _, name := range gatewayNames {
		if g := w.gateways[name]; g.Traits().ListsSettlements && w.chance(0.3) {
			addQuirks(g, pick(w.rng, g.Quirks().Settlement...))
			rowsWithin = 33 * day
		}
	}
	return rowsWithin
}
