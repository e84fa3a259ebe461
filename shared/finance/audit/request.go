package audit

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
)

// requestLost is the age at which an unanswered request is assumed to be lost. It is longer than the audit
// function's 15-minute timeout.
const requestLost = 16 * time.Minute

var errRunning = apperr.Errorf(apperr.CodeInProgress, "the audit is running; ask again")

// Request asks for a day to be audited.
type Request struct {
	ID string    `store:"id"`
	At time.Time `store:"at"`
}

// Report is a result with one page of its differences.
type Report struct {
	*Result
	Differences []Difference `json:"differences"`
	NextCursor  *string      `json:"nextCursor"`
}

// Request stores a request to audit a day, even if the day already has a result. An audit can take longer
// than an HTTP request may, so it runs asynchronously in the audit function.
func (a *Auditor) Request(ctx context.Context, by actor.Actor, day string) error {
	if _, err := a.parseDay(by, actor.Support, day); err != nil {
		return err
	}
	return a.Archive.SaveRequest(ctx, day, Request{ID: a.newID(), At: a.Orders.Host.Now().UTC()})
}

// RunRequested audits a day if its latest request is still unanswered, so a replayed stream record is
// harmless.
func (a *Auditor) RunRequested(ctx context.Context, day string) error {
	_, pending, err := a.state(ctx, day)
	if err != nil || pending == nil {
		return err
	}
	_, err = a.Run(ctx, actor.Self, day)
	return err
}

// Report returns one page of a day's result. It starts an audit if the day has no result, if the day has
// ended since its result was made, or if a request was lost. While an audit is running it returns an
// in_progress error, and the caller should poll.
func (a *Auditor) Report(ctx context.Context, by actor.Actor, dayName, cursor string) (Report, error) {
	d, err := a.parseDay(by, actor.Support, dayName)
	if err != nil {
		return Report{}, err
	}
	now := a.Orders.Host.Now()
	result, pending, err := a.state(ctx, dayName)
	switch {
	case err != nil:
		return Report{}, err
	case pending.running(now):
		return Report{}, errRunning
	case pending != nil || result == nil || result.StartedAt.Before(d.end) && !now.Before(d.end):
		return Report{}, cmp.Or(a.Request(ctx, by, dayName), errRunning)
	}
	return a.page(ctx, result, cursor)
}

// Stored returns a day's latest result, and whether a newer audit is running. The report's Result is nil if
// the day has none. Unlike [Auditor.Report], it never starts an audit.
func (a *Auditor) Stored(ctx context.Context, by actor.Actor, day, cursor string) (_ Report, running bool, err error) {
	if _, err := a.parseDay(by, actor.Viewer, day); err != nil {
		return Report{}, false, err
	}
	result, pending, err := a.state(ctx, day)
	var report Report
	if result != nil {
		report, err = a.page(ctx, result, cursor)
	}
	return report, pending.running(a.Orders.Host.Now()), err
}

// Latest returns the stored results for today and the given number of days before it, newest first.
func (a *Auditor) Latest(ctx context.Context, by actor.Actor, days int) ([]*Result, error) {
	if err := by.Require(actor.Viewer); err != nil {
		return nil, err
	}
	results, errs := make([]*Result, days+1), make([]error, days+1)
	today := a.Orders.Host.Now().In(clock.KST)
	a.Orders.Host.Each(len(results), parallelCalls, func(ago int) {
		results[ago], errs[ago] = a.Archive.Result(ctx, clock.DayOf(today.AddDate(0, 0, -ago)))
	})
	return slices.DeleteFunc(results, func(r *Result) bool { return r == nil }), cmp.Or(errs...)
}

func (r *Request) running(now time.Time) bool { return r != nil && now.Sub(r.At) < requestLost }

// page returns the page that a cursor names. A cursor is the run's id and the page's number, joined by a dot.
func (a *Auditor) page(ctx context.Context, result *Result, cursor string) (_ Report, err error) {
	report := Report{Result: result, Differences: []Difference{}}
	page := 0
	if cursor != "" {
		page, err = strconv.Atoi(strings.TrimPrefix(cursor, result.Run+"."))
		if err != nil || page < 1 || page >= result.Pages {
			return Report{}, apperr.Invalidf("cursor is not one of this audit's, which may have been run again; start without it")
		}
	}
	if page+1 < result.Pages {
		report.NextCursor = new(result.Run + "." + strconv.Itoa(page+1))
	}
	if result.Pages > 0 {
		report.Differences, err = a.Archive.Differences(ctx, result, page)
	}
	return report, err
}

// state returns the day's result and its unanswered request. Either may be nil.
func (a *Auditor) state(ctx context.Context, day string) (result *Result, pending *Request, err error) {
	if pending, err = a.Archive.Request(ctx, day); err != nil {
		return nil, nil, err
	}
	if result, err = a.Archive.Result(ctx, day); err != nil {
		return nil, nil, err
	}
	if pending != nil && result != nil && result.Answers == pending.ID {
		pending = nil
	}
	return result, pending, nil
}

func (a *Auditor) newID() string { return strconv.FormatUint(a.Orders.Host.Random(), 36) }
