// Package finance wires the function that checks the books and makes the statements.
package finance

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"hanbeon/shared/actor"
	"hanbeon/shared/app"
	"hanbeon/shared/app/audits"
	"hanbeon/shared/app/statements"
	"hanbeon/shared/engine"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/finance/statement"
	"hanbeon/shared/finance/statement/workbook"
	"hanbeon/shared/store/dynamo"
)

// Maker wires the making of statements over some files.
func Maker(core app.Core, files engine.Files) statement.Maker {
	return statement.Maker{
		Books:   books.Keeper{Orders: core.Orders, Catalog: core.Store, Gateways: core.Gateways, Files: files, Prefix: core.Settings.OrderPrefix},
		Archive: statement.Archive{Documents: core.Store, Files: files}, WriteWorkbook: workbook.Write,
	}
}

// AuditEvent is a batch of requests from the stream, or else a schedule.
// The daily one may name a day other than yesterday.
type AuditEvent struct {
	app.StreamEvent
	Day string `json:"day"`
	// CountSales is set by the schedule that runs every minute, and asks for nothing else.
	CountSales bool `json:"countSales"`
}

// Audit wires functions/audit.
func Audit(core app.Core) func(context.Context, AuditEvent) error {
	auditor, service := audits.Auditor(core), statements.Service(core)
	maker := Maker(core, service.Archive.Files)
	return func(ctx context.Context, event AuditEvent) (err error) {
		if ctx = app.InBackground(ctx); event.CountSales {
			return audits.Counter(core).Count(ctx)
		}
		for _, record := range event.Records {
			if keys := record.Change.Keys; keys["pk"].String() == statement.Kind {
				err = errors.Join(err, maker.Run(ctx, books.Month(strings.TrimPrefix(keys["sk"].String(), statement.RequestPart))))
			} else {
				err = errors.Join(err, auditor.RunRequested(ctx, dynamo.SubjectOf(keys["pk"].String())))
			}
		}
		if len(event.Records) > 0 {
			return err
		}
		if _, err = auditor.Run(ctx, actor.Self, cmp.Or(event.Day, auditor.Yesterday())); event.Day == "" {
			// The books get an invocation of their own, whatever became of the audit.
			err = errors.Join(err, service.RequestDaily(ctx))
		}
		return err
	}
}
