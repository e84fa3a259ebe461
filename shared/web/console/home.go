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
	Today, Month sales.Day
	// AsOf is the time up to which sales have been counted. It is zero unless the totals are lagging.
	AsOf  time.Time
	Chart chart

	// Cases holds the first cases with money at stake. OtherCases has only the rows that those leave free.
	Cases, OtherCases []openCase
	MoreCases         bool
	// CasesUnread is true if there were too many cases to read, so that others may have money at stake.
	CasesUnread     bool
	Unknown         support.Page
	MissingReceipts missingReceipts
	Gateways        []gatewayState
	// Audit is the latest audit, or nil if there was none in the last auditedWithin days.
	Audit *audit.Result
}

func (d *homeData) setCases(list caseList) {
	d.Cases = list.AtStake[:min(len(list.AtStake), homeRows)]
	d.OtherCases = list.Others[:min(len(list.Others), homeRows-len(d.Cases))]
	d.MoreCases = list.Next != "" || len(list.AtStake)+len(list.Others) > homeRows
	d.CasesUnread = list.Next != "" && len(d.Cases) < homeRows
}

func (c *Console) home(ctx context.Context, req *request) (page, error) {
	var d homeData
	first := engine.Span{Limit: homeRows}
	err := c.RunConcurrently(
		func() error { return c.readSales(ctx, req, &d) },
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
		func() error {
			states, err := c.Support.GatewayStates(ctx, req.by)
			for _, state := range states {
				d.Gateways = append(d.Gateways, gatewayStateOf(req.language, state))
			}
			return err
		},
	)
	return page{template: "home", Section: "home", Title: req.t("홈", "Home"), Data: d}, err
}

func (c *Console) readSales(ctx context.Context, req *request, d *homeData) error {
	// If the gateway keys cannot be read, show the live sales. The gateways' status on the same page reports
	// the error.
	live, keysErr := c.Support.Gateways.Livemode(ctx)
	summary, err := c.Sales.Recent(ctx, req.by, live || keysErr != nil)
	if err != nil {
		return err
	}
	days, asOf := summary.Days, summary.AsOf
	for _, day := range days {
		d.Month.Sales, d.Month.Charged, d.Month.Refunded = d.Month.Sales+day.Sales, d.Month.Charged+day.Charged, d.Month.Refunded+day.Refunded
	}
	d.Today, d.AsOf, d.Chart = days[len(days)-1], asOf, chartOf(days)
	return nil
}
