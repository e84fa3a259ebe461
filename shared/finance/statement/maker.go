package statement

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"hanbeon/shared/engine"
	"hanbeon/shared/finance/books"
)

// progressGap is the shortest time between two writes of a request's progress.
const progressGap = 2 * time.Second

// Maker makes the statements that have been requested.
type Maker struct {
	Books   books.Keeper
	Archive Archive
	// NewWorkbook is injected, so that only the function that makes statements links the Excel library.
	NewWorkbook func() File
}

// Run answers the latest request for a month. If the invocation runs out of time, Run stores the request
// again. That triggers another invocation, which resumes the work.
func (m Maker) Run(ctx context.Context, month books.Month) error {
	request, err := m.Archive.Request(ctx, month)
	if err != nil || request.ID == "" {
		return err
	}
	h := m.Books.Orders.Host
	progress := Progress{Answers: request.ID, At: h.Now().UTC()}
	reportProgress := func(text string) {
		if now := h.Now().UTC(); now.Sub(progress.At) >= progressGap || progress.Failed {
			progress.At, progress.Text = now, text
			_ = m.Archive.SaveProgress(ctx, month, progress) // a lost progress report must not stop the work
		}
	}
	if err = m.answer(ctx, month, request, reportProgress); err != nil {
		progress.Failed = true
		reportProgress("failed")
		m.Books.Orders.Log.ErrorContext(ctx, "could not make a statement", "month", month, "error", err)
	}
	return err
}

// RunDaily answers the daily request. It updates the books, and then makes every statement that is out of
// date. Like [Maker.Run], it may take several invocations.
func (m Maker) RunDaily(ctx context.Context) error {
	request, err := m.Archive.loadRequest(ctx, dailyKey)
	if err != nil || request.ID == "" {
		return err
	}
	if err = m.answerDaily(ctx, request); err != nil {
		m.Books.Orders.Log.ErrorContext(ctx, "could not make the daily statements", "error", err)
	}
	return err
}

func (m Maker) answer(ctx context.Context, month books.Month, request Request, reportProgress func(string)) error {
	if latest, err := m.Archive.load(ctx, month); err != nil || latest.Answers == request.ID {
		return err
	}
	update := books.Update{Request: requestKey(month).Part, ID: request.ID, At: request.At, Progress: reportProgress}
	if request.Again {
		update.Reread = month
	}
	return m.withBooks(ctx, update, func(index *books.Index) error {
		// A newer request has an invocation of its own, which may have finished already. Answering the older
		// request would then make the newer one look unanswered.
		if newest, err := m.Archive.Request(ctx, month); err != nil || newest.ID != request.ID {
			return err
		}
		return m.makeStatement(ctx, index, month, request.ID, reportProgress)
	})
}

func (m Maker) answerDaily(ctx context.Context, request Request) error {
	ignoreProgress := func(string) {} // no caller waits for the daily request
	update := books.Update{Request: DailyPart, ID: request.ID, At: request.At, Progress: ignoreProgress}
	return m.withBooks(ctx, update, func(index *books.Index) error {
		for _, month := range m.outdated(index) {
			if err := m.makeStatement(ctx, index, month, "", ignoreProgress); err != nil {
				return err
			}
		}
		return nil
	})
}

// withBooks updates the books, and calls use while the update is their writer. It then starts the requests
// that are waiting for the books, and this request again if it is unfinished.
func (m Maker) withBooks(ctx context.Context, update books.Update, use func(*books.Index) error) error {
	index, err := m.Books.Update(ctx, update)
	if err == nil {
		err = use(index)
	}
	var waiting []string
	if index != nil {
		var releaseErr error
		if waiting, releaseErr = m.Books.Release(ctx, index); releaseErr != nil {
			err = releaseErr
		}
	}
	switch {
	case errors.Is(err, books.ErrDisplaced):
		m.Books.Orders.Log.InfoContext(ctx, "another request has taken the books over, and will start this one again", "request", update.Request)
		return nil
	case errors.Is(err, books.ErrOutOfTime) || errors.Is(err, books.ErrBusy):
		err = nil // the request is not answered yet, but has not failed
		if !slices.Contains(waiting, update.Request) {
			waiting = append(waiting, update.Request)
		}
	}
	for _, part := range waiting {
		err = errors.Join(err, m.continueLater(ctx, engine.Key{Kind: Kind, Part: part}))
	}
	return err
}

// continueLater stores a request again, to trigger another invocation. It reloads the request first, because
// a newer request may have replaced it during this invocation. A displaced invocation can still finish its
// statement, so a month's request that has been answered is left alone.
func (m Maker) continueLater(ctx context.Context, key engine.Key) (err error) {
	var latest storedReport
	if key != dailyKey {
		if latest, err = m.Archive.load(ctx, books.Month(strings.TrimPrefix(key.Part, RequestPart))); err != nil {
			return err
		}
	}
	request, err := m.Archive.loadRequest(ctx, key)
	if err != nil || request.ID == "" || request.ID == latest.Answers {
		return err
	}
	// DynamoDB writes no stream record for a put that changes nothing, so change the counter.
	request.Invocations++
	return m.Archive.saveRequest(ctx, key, request)
}

// outdated lists the months whose content has changed since their statements were made. It includes last
// month if that has no statement yet, unless the books are empty.
func (m Maker) outdated(index *books.Index) []books.Month {
	months := slices.Collect(maps.Keys(index.Statements))
	if len(index.Daybooks) > 0 {
		months = append(months, books.MonthOf(m.Books.Orders.Host.Now()).Previous())
	}
	slices.Sort(months)
	return slices.DeleteFunc(slices.Compact(months), func(month books.Month) bool { return index.Overview(month).Digest == index.Statements[month] })
}
