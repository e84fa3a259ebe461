package statement

import (
	"cmp"
	"context"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/engine"
	"hanbeon/shared/finance/books"
)

const (
	// requestLost is how long a run may report no progress before it is assumed to have crashed. It is longer
	// than the function's 15-minute timeout.
	requestLost = 16 * time.Minute
	// retryAfter is the backoff after a failed run. Without it, a caller who polls would start a new failing
	// run every second.
	retryAfter = time.Minute
	// firstMonth is the earliest month that an order number can hold, since its year has two digits.
	firstMonth books.Month = "2000-01"
)

// Service returns stored statements, and stores requests for new ones. [Maker] does the work.
type Service struct {
	engine.Runtime
	Archive Archive
}

func (s Service) parseMonth(by actor.Actor, role actor.Role, name string) (books.Month, error) {
	month := books.Month(name)
	if err := by.Require(role); err != nil {
		return "", err
	}
	if month.Start().IsZero() || month < firstMonth || month > books.MonthOf(s.Host.Now()) {
		return "", apperr.Invalidf("month must be yyyy-mm, and not after this month in Korea")
	}
	return month, nil
}

// Request asks for a month's statement to be made again, after reading its orders and lists again.
func (s Service) Request(ctx context.Context, by actor.Actor, name string) error {
	month, err := s.parseMonth(by, actor.Finance, name)
	if err != nil {
		return err
	}
	return s.request(ctx, month, true)
}

// RequestDaily asks for the books to be updated, and for every statement that is out of date to be made
// again.
func (s Service) RequestDaily(ctx context.Context) error {
	return s.Archive.saveRequest(ctx, dailyKey, s.newRequest(false))
}

func (s Service) request(ctx context.Context, month books.Month, again bool) error {
	return s.Archive.SaveRequest(ctx, month, s.newRequest(again))
}

func (s Service) newRequest(again bool) Request {
	return Request{ID: s.NewID(1), At: s.Host.Now().UTC(), Again: again}
}

// Report returns a month's statement, with download links. It requests a statement if the month has none, or
// if the month has ended and has only a draft. While a statement is being made it returns an in_progress
// error, and the caller should poll.
func (s Service) Report(ctx context.Context, by actor.Actor, name string) (Report, error) {
	month, err := s.parseMonth(by, actor.Accountant, name)
	if err != nil {
		return Report{}, err
	}
	request, err := s.Archive.Request(ctx, month)
	if err != nil {
		return Report{}, err
	}
	latest, err := s.Archive.load(ctx, month)
	report, now := latest.Report, s.Host.Now()
	switch {
	case err != nil:
		return Report{}, err
	case request.ID != "" && request.ID != latest.Answers:
		return Report{}, s.pendingError(ctx, month, request)
	case report.Month == "" || !report.Ended && !now.Before(month.End()):
		return Report{}, cmp.Or(s.request(ctx, month, false), beingMade("starting"))
	}
	if report.Files.XLSX, err = s.Archive.Files.Link(ctx, report.Files.XLSX); err == nil {
		report.Files.CSV, err = s.Archive.Files.Link(ctx, report.Files.CSV)
	}
	return report, err
}

func beingMade(progress string) error {
	return apperr.Errorf(apperr.CodeInProgress, "the statement is being made (%s); ask again", progress)
}

// pendingError returns the error that describes an unanswered request's progress. If the request's run has
// crashed, or failed more than retryAfter ago, it also stores a new request.
func (s Service) pendingError(ctx context.Context, month books.Month, request Request) error {
	progress, err := s.Archive.Progress(ctx, month)
	if err != nil {
		return err
	}
	if progress.Answers != request.ID {
		progress = Progress{At: request.At, Text: "starting"}
	}
	switch silent := s.Host.Now().Sub(progress.At); {
	case silent > requestLost || progress.Failed && silent > retryAfter:
		return cmp.Or(s.request(ctx, month, request.Again), beingMade("starting again"))
	case progress.Failed:
		return apperr.Errorf(apperr.CodeUnavailable, "making the statement failed, and the function log says why; it is tried again when you ask in a minute")
	default:
		return beingMade(progress.Text)
	}
}
