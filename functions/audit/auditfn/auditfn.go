// Package auditfn wires the audit function: the daily audit, the books, the monthly statements and the sales
// totals.
package auditfn

import (
	"context"
	"errors"
	"strings"

	"hanbeon/functions/statements/statementsfn"
	"hanbeon/shared/app"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/engine"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/finance/sales"
	"hanbeon/shared/finance/statement"
	"hanbeon/shared/finance/statement/workbook"
)

// Event is the function's input: either a batch of audit and statement requests from the table's stream, or a
// scheduled invocation.
type Event struct {
	app.StreamEvent
	// Day selects the day to audit. If it is empty, the daily run audits yesterday.
	Day string `json:"day"`
	// CountSales is set by the schedule that runs every minute. That invocation only updates the sales
	// totals, and backfills the lists.
	CountSales bool `json:"countSales"`
}

// New returns the function's Lambda handler.
func New(core app.Core) func(context.Context, Event) error {
	auditor, service := Auditor(core), statementsfn.Service(core)
	maker := Maker(core, service.Archive.Files)
	runRequest := func(ctx context.Context, request app.StreamRecord) error {
		switch key := request.Key(); {
		case key.Kind != statement.Kind:
			return auditor.RunRequested(ctx, key.Name)
		case key.Part == statement.DailyPart:
			return maker.RunDaily(ctx)
		default:
			return maker.Run(ctx, books.Month(strings.TrimPrefix(key.Part, statement.RequestPart)))
		}
	}
	return func(ctx context.Context, event Event) (err error) {
		ctx = app.InBackground(ctx)
		switch {
		case event.CountSales:
			return core.DB.RunConcurrently(
				func() error { return salesCounter(core).Count(ctx) },
				func() error { return core.Orders.Catalog().Backfill(ctx) },
			)
		case len(event.Records) > 0:
			for _, request := range event.Records {
				err = errors.Join(err, runRequest(ctx, request))
			}
			return err
		case event.Day != "":
			_, err = auditor.Run(ctx, actor.Self, event.Day)
			return err
		default:
			_, err = auditor.Run(ctx, actor.Self, auditor.Yesterday())
			// The books are updated in a separate invocation, which is requested even if the audit failed.
			return errors.Join(err, service.RequestDaily(ctx))
		}
	}
}

// Auditor builds the use case that compares our records with the gateways' lists.
func Auditor(core app.Core) *audit.Auditor {
	return audit.New(core.Orders, core.Gateways, core.Settings.OrderPrefix)
}

// Maker builds the use case that makes statements. It keeps the books and the statements in files.
func Maker(core app.Core, files engine.Files) statement.Maker {
	return statement.Maker{
		Books:   books.Keeper{Orders: core.Orders, Catalog: core.Orders.Catalog(), Gateways: core.Gateways, Files: files, Prefix: core.Settings.OrderPrefix},
		Archive: statement.Archive{Documents: core.DB, Files: files}, NewWorkbook: workbook.New,
	}
}

// salesCounter builds the use case that totals each day's sales.
func salesCounter(core app.Core) sales.Counter {
	return sales.Counter{Runtime: core.Orders.Runtime, Catalog: core.Orders.Catalog(), Documents: core.DB}
}
