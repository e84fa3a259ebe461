package console

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/engine"
	"hanbeon/shared/finance/sales"
)

const (
	pageSize = 50
	// filteredPageSize is how many entries a filtered page reads, since the filter drops many of them.
	filteredPageSize = 200
	maxCursor        = 200
)

// listState is what the pages of lists with a time range have in common.
type listState struct {
	// From and To are the range as it was typed.
	From, To string
	// Notice is set if the filters are invalid. The page then has no rows.
	Notice *notice
	// Paged is true if the list has other pages. Next is the link to the next page, or "".
	Paged bool
	Next  string
}

// openList reads the range and the cursor of a list's page.
func (c *Console) openList(req *request) (listState, engine.Span) {
	span, fault := c.spanOf(req)
	return listState{From: req.query("from"), To: req.query("to"), Notice: fault, Paged: span.Cursor != ""}, span
}

// setNext takes the link to the next page, which is "" on the last page.
func (s *listState) setNext(link string) {
	s.Next = link
	s.Paged = s.Paged || link != ""
}

// spanOf reads a list's time range and cursor from the query. It returns a notice if the range is invalid.
func (c *Console) spanOf(req *request) (engine.Span, *notice) {
	period, err := typed.Range(req.query("from"), req.query("to"), c.Host.Now())
	span := engine.Span{From: period.Start, To: period.End, Cursor: req.cursor("cursor"), Limit: pageSize}
	if err != nil {
		return span, &notice{Tone: bad, Text: req.t("기간을 읽을 수 없거나 시작이 끝보다 늦습니다. 2026-12-31, 2026-12, 2026-12-31 23:00, 오늘처럼 입력하세요.",
			"The range cannot be read, or starts after it ends. Write it as 2026-12-31, 2026-12, 2026-12-31 23:00 or today.")}
	}
	return span, nil
}

func isMidnight(t time.Time) bool { return t.In(clock.KST).Format("15:04:05.000") == "00:00:00.000" }

// nextPage returns the link to a list's next page, or "" on the last page.
func (c *Console) nextPage(req *request, cursor string) string {
	if cursor == "" {
		return ""
	}
	return c.pageAt(req, "cursor", cursor)
}

// cursor returns the cursor in that query parameter, or "" if it cannot be one.
func (req *request) cursor(name string) string {
	if cursor := req.query(name); len(cursor) <= maxCursor && utf8.ValidString(cursor) {
		return cursor
	}
	return ""
}

// pageAt returns the link to the present page with another value of one query parameter. It leaves out the parameters
// that report an action.
func (c *Console) pageAt(req *request, name, value string) string {
	query, path := req.URL.Query(), req.URL.Path
	if id := req.PathValue("subscriptionId"); id != "" {
		path = subscriptionPath(id) // the subscription's page also answers a change that was refused
	}
	for _, dropped := range []string{name, "done", "retry", "deleted"} {
		query.Del(dropped)
	}
	if value != "" {
		query.Set(name, value)
	}
	return strings.TrimSuffix(c.root+path+"?"+query.Encode(), "?")
}

// countsLive reports whether the home page counts live payments or test payments. The lists of refunds and of failed
// payments show the same kind, so that they add up to its figures. If the keys cannot be read, that is the live kind.
func (c *Console) countsLive(ctx context.Context) bool {
	live, err := c.Support.Gateways.Livemode(ctx)
	return live || err != nil
}

// backfillNotice warns that a list is incomplete while an earlier release's records are being added to it.
func (c *Console) backfillNotice(ctx context.Context, req *request) (*notice, error) {
	reached, err := c.Support.Orders.Catalog().BackfillReached(ctx)
	if reached.IsZero() {
		return nil, err
	}
	return &notice{Tone: waiting, Text: req.t("이전 버전의 기록을 목록에 넣는 중입니다. %s 이후의 건은 아직 빠져 있을 수 있습니다.",
		"Records of an earlier release are still being added. Some from after %s may be missing.", minute(reached))}, nil
}

// totalOfDays takes a range's total from the daily totals, because adding up every page would cost more in a larger
// shop. It returns nil unless the range is made of days that those totals hold in full.
func (c *Console) totalOfDays(ctx context.Context, req *request, span engine.Span, figure func(sales.Day) money.Won) (*money.Won, error) {
	if !isMidnight(span.From) || !span.To.IsZero() && !isMidnight(span.To) {
		return nil, nil
	}
	summary, err := c.Sales.Recent(ctx, req.by, c.countsLive(ctx))
	if err != nil || clock.DayOf(span.From) < summary.Days[0].Day || !summary.AsOf.IsZero() {
		return nil, err
	}
	var total money.Won
	for _, day := range summary.Days {
		if day.Day >= clock.DayOf(span.From) && (span.To.IsZero() || day.Day < clock.DayOf(span.To)) {
			total += figure(day)
		}
	}
	return &total, nil
}
