package toss

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gatewayhttp"
	"hanbeon/shared/payments/payment"
)

// defaultPage is the number of rows that Toss puts on a page of either list by default. Toss may apply a
// lower limit than we ask for, but a page with fewer rows than this is always the last.
const defaultPage = 100

// getRows reads one page of the transaction list or of the settlement list.
func getRows[Row any](ctx context.Context, g *Gateway, path string) ([]Row, error) {
	reply := g.client.GetPage(ctx, path, isThrottled)
	var rows []Row
	if reply.Status != http.StatusOK || !reply.Decode(&rows) || rows == nil {
		return nil, fmt.Errorf("HTTP %d %s", reply.Status, readError(onList, reply).Reason.Code)
	}
	return rows, nil
}

func isThrottled(reply gatewayhttp.Reply) bool {
	return readError(onList, reply).Cause == payment.CauseThrottled
}

// transactionPages is the state of one reading of the transaction list.
type transactionPages struct {
	gateway *Gateway
	// fullPage is the most rows that Toss is known to put on a page. A page with fewer rows is the last.
	fullPage int
	// cursorFailed is set once pagination by cursor has failed. No further cursor is then sent.
	cursorFailed bool
	gaps         gateway.Gaps
}

// errMoreRows means that more rows may follow a full page, and that no cursor can fetch them.
var errMoreRows = errors.New("a full page has no usable transactionKey to go on from")

// readSpan returns the rows from one second to another, both included. Toss has been seen to refuse its own
// transactionKey as a cursor. The span is then split in halves until each fits on one page, which needs no
// cursor and no assumption about the order of the rows.
//
// readBefore holds the rows that a wider span showed. They stand in for a span that cannot be read.
func (p *transactionPages) readSpan(ctx context.Context, from, to time.Time, readBefore []transactionRow) []transactionRow {
	rows, err := p.followCursor(ctx, from, to)
	if err == nil {
		return rows
	}
	outside := func(row transactionRow) bool {
		at := parseTime(row.At).Truncate(time.Second)
		return at.Before(from) || at.After(to)
	}
	if readBefore = slices.DeleteFunc(slices.Clone(readBefore), outside); len(readBefore) > len(rows) {
		rows = readBefore
	}
	switch {
	case !errors.Is(err, errMoreRows):
		// The request itself failed, so smaller spans would not help.
	case from.Before(to):
		middle := from.Add(to.Sub(from) / 2).Truncate(time.Second)
		first := p.readSpan(ctx, from, middle, rows)
		if len(p.gaps) < maxFailedSpans {
			return append(first, p.readSpan(ctx, middle.Add(time.Second), to, rows)...)
		}
		rows, from = first, middle.Add(time.Second) // give up, and report the second half as a gap
	case len(rows)%defaultPage != 0 && !slices.ContainsFunc(rows, outside):
		// A single second cannot be split. Its rows are complete all the same, because a page that Toss had cut off
		// would have a multiple of 100 rows.
		return rows
	}
	p.gaps = append(p.gaps, gateway.Gap{From: from, To: to.Add(time.Second - 1), Cause: fmt.Errorf("the transaction list failed: %w", err)})
	return rows
}

// maxFailedSpans bounds the splitting. If Toss ignored the dates, every span would have a full page, and a day
// would be split into all its seconds.
const maxFailedSpans = 8

// followCursor reads a span's pages. The cursor is the last transactionKey of the previous page, and is sent
// only after a full page. On an error, it also returns the rows that it has read.
func (p *transactionPages) followCursor(ctx context.Context, from, to time.Time) ([]transactionRow, error) {
	query := url.Values{"startDate": {from.In(clock.KST).Format(localTime)}, "endDate": {to.In(clock.KST).Format(localTime)}, "limit": {"5000"}}
	all := pagedRows{seen: map[transactionRow]bool{}}
	for {
		page, err := getRows[transactionRow](ctx, p.gateway, "/v1/transactions?"+query.Encode())
		if err != nil && query.Has("startingAfter") {
			p.cursorFailed, err = true, errMoreRows
		}
		if err != nil {
			return all.rows, err
		}
		cursor := all.add(page)
		if len(page) < p.fullPage {
			return all.rows, nil
		}
		p.fullPage = len(page)
		if cursor == "" || p.cursorFailed {
			return all.rows, errMoreRows
		}
		query.Set("startingAfter", cursor)
	}
}

// pagedRows collects the rows of successive pages, each row once.
type pagedRows struct {
	rows []transactionRow
	seen map[transactionRow]bool
	// afterCursor holds the rows without a key that came after the cursor. The next page may repeat them.
	afterCursor []transactionRow
}

// add collects a page, and returns the page's last new transactionKey, or "" if it has none.
func (all *pagedRows) add(page []transactionRow) (cursor string) {
	expected := slices.Clone(all.afterCursor)
	for _, row := range page {
		repeat := slices.Index(expected, row)
		switch {
		case repeat >= 0:
			expected = slices.Delete(expected, repeat, repeat+1)
		case row.Key == "":
			all.rows = append(all.rows, row)
			all.afterCursor = append(all.afterCursor, row)
		case !all.seen[row]:
			all.rows = append(all.rows, row)
			all.seen[row] = true
			cursor = string(row.Key)
			all.afterCursor, expected = nil, nil
		}
	}
	return cursor
}
