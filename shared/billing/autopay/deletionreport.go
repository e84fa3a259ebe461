package autopay

import (
	"context"
	"errors"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
)

// DeletionReportKind describes how a webhook's report of a deleted billing key is stored.
var DeletionReportKind = &engine.Kind[*billing.DeletionReport]{
	Name: "CARDREPORT", New: func() *billing.DeletionReport { return new(billing.DeletionReport) },
	ListPrefix: "CARDREPORT_", Due: (*billing.DeletionReport).Due,
}

func (t Tables) reports() *engine.Table[*billing.DeletionReport] {
	return engine.NewTable(t.Cards.DB, DeletionReportKind)
}

// ReportKeyDeleted handles a webhook that says that a billing key was deleted at the gateway. It only stores a
// report for the key's card, and neither reads nor writes that card. An unknown key is ignored.
func (t Tables) ReportKeyDeleted(ctx context.Context, billingKey string) error {
	cardID, err := t.Cards.HolderOf(ctx, BillingKeyClaim(billingKey))
	if errors.Is(err, engine.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	t.Cards.Log.InfoContext(t.Cards.WithID(ctx, cardID), "webhook says that a billing key is deleted")
	report, err := t.reports().Get(ctx, cardID)
	if errors.Is(err, engine.ErrNotFound) {
		report = &billing.DeletionReport{CardID: cardID}
	} else if err != nil {
		return err
	}
	_, err = t.reports().Update(ctx, report, engine.Options{Wake: true}, func(r *billing.DeletionReport, at clock.Moment) error {
		if r.Pending() {
			return engine.ErrUnchanged
		}
		r.ReceivedAt = at.Now
		return nil
	})
	if report.Version == 0 && errors.Is(err, engine.ErrStale) {
		return nil // a copy of the webhook has just stored the report
	}
	return err
}

// applyReport marks the card first and the report second, so that a crash in between loses nothing.
func (t Tables) applyReport(ctx context.Context, _ record.Queue, report *billing.DeletionReport) error {
	if !report.Pending() {
		return nil
	}
	card, err := t.Cards.Get(ctx, report.CardID)
	if err != nil {
		return err
	}
	_, err = t.Cards.Update(ctx, card, engine.Options{}, ifChanged(func(card *billing.Card, at clock.Moment) bool {
		return card.ReportDeletion(report.ReceivedAt, at)
	}))
	if err != nil {
		return err
	}
	_, err = t.reports().Update(ctx, report, engine.Options{}, func(r *billing.DeletionReport, _ clock.Moment) error {
		if !r.ReceivedAt.Equal(report.ReceivedAt) {
			return engine.ErrUnchanged // another run was quicker
		}
		r.ReceivedAt = time.Time{}
		return nil
	})
	return err
}

// reportDispatcher applies each new report at once.
func (t Tables) reportDispatcher() engine.Dispatcher {
	return t.reports().Dispatcher(func(ctx context.Context, reports []*billing.DeletionReport) {
		t.reports().RunQueues(ctx, map[record.Queue][]engine.Job{billing.QueueCards: engine.JobsOf(engine.IDsOf(reports))}, t.applyReport)
	})
}

// applyDueReports applies the reports that dispatch has missed.
func (t Tables) applyDueReports(ctx context.Context) (engine.Report, error) {
	now := t.Cards.Host.Now()
	items, err := t.reports().DueItems(ctx, now)
	return t.reports().RunQueues(ctx, engine.QueuesOf(items, now), t.applyReport), err
}
