package console

import (
	"context"
	"time"

	"hanbeon/shared/engine"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/finance/sales"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support"
)

// homeRows is the length of each list on the home page.
const homeRows = 5

// auditedWithin is how many days back the home page looks for the last audit.
const auditedWithin = 3

type homeData struct {
	Today, Month salesFigure
	// AsOf is the time up to which sales have been counted. It is zero unless the totals are lagging.
	AsOf  time.Time
	Chart chart
	// Shares counts the attempts from SharesSince on. That is today's start if OnlyToday is set.
	Shares      []shares
	SharesSince time.Time
	OnlyToday   bool

	// Cases holds the first cases with money at stake. If those do not fill the list, OtherCases fills the rest.
	Cases, OtherCases []openCase
	MoreCases         bool
	// CasesUnread is true if there were too many cases to read, so that others may have money at stake.
	CasesUnread bool
	// CaseCount is the number of open cases that were read. There are more unless AllCasesCounted is true.
	CaseCount       int
	AllCasesCounted bool
	// Unknown is a whole page, so that the home page can count the orders.
	Unknown         support.Page
	MissingReceipts missingReceipts
	Gateways        []gatewayState
	// Audit is the latest audit, or nil if there was none in the last auditedWithin days.
	Audit *audit.Result
}

// salesFigure is the sales of the days from From to the embedded Day.
type salesFigure struct {
	sales.Day
	From string
}

// FirstUnknown returns the orders with an unknown outcome that the page has room for.
func (d homeData) FirstUnknown() []*payment.Order {
	return d.Unknown.Orders[:min(len(d.Unknown.Orders), homeRows)]
}

func (d *homeData) setCases(list caseList) {
	d.CaseCount, d.AllCasesCounted = len(list.AtStake)+len(list.Others), list.Next == ""
	d.Cases = list.AtStake[:min(len(list.AtStake), homeRows)]
	d.OtherCases = list.Others[:min(len(list.Others), homeRows-len(d.Cases))]
	d.MoreCases = list.Next != "" || d.CaseCount > homeRows
	d.CasesUnread = list.Next != "" && len(d.Cases) < homeRows
}

func (c *Console) showHome(ctx context.Context, req *request) (page, error) {
	d := homeData{OnlyToday: req.query("shares") == "today"}
	first := engine.Span{Limit: pageSize}
	err := c.RunConcurrently(
		func() error { return c.readTally(ctx, req, &d) },
		func() error {
			list, err := readCases(first, homeRows, c.casePages(ctx, req))
			d.setCases(list)
			return err
		},
		func() (err error) {
			d.Unknown, err = c.Support.ByStatus(ctx, req.by, payment.OrderProcessing, first)
			return err
		},
		func() (err error) {
			d.MissingReceipts, err = c.mostUrgentMissingReceipts(ctx, req)
			return err
		},
		func() error {
			results, err := c.Auditor.Latest(ctx, req.by, auditedWithin)
			if len(results) > 0 {
				d.Audit = results[0]
			}
			return err
		},
	)
	return page{template: "home", Section: "home", Title: req.t("홈", "Home"), Data: d}, err
}

// readTally fills in the sales, the shares and the gateways, which all need the tally.
func (c *Console) readTally(ctx context.Context, req *request, d *homeData) error {
	summary, err := c.Sales.Recent(ctx, req.by, c.countsLive(ctx))
	if err != nil {
		return err
	}
	today := summary.Days[len(summary.Days)-1]
	d.Today = salesFigure{Day: today, From: today.Day}
	d.Month = salesFigure{Day: sales.Day{Day: today.Day}, From: summary.Days[0].Day}
	for _, day := range summary.Days {
		d.Month.Sales += day.Sales
		d.Month.Charged += day.Charged
		d.Month.Refunded += day.Refunded
	}
	d.AsOf, d.Chart = summary.AsOf, chartOf(summary.Days)

	attempts := summary.Attempts
	if d.OnlyToday {
		attempts = attempts.From(c.Sales.StartOfLast(1))
	}
	d.Shares, d.SharesSince = c.sharesOf(req.language, attempts), attempts.Since
	d.Gateways, err = c.gatewayStates(ctx, req, summary)
	return err
}
