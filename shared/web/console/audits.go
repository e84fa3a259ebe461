package console

import (
	"context"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/payments/payment"
)

// auditDaysListed is how many days the list covers. Staff reach an earlier day by typing its date.
const auditDaysListed = 31

func (c *Console) listAudits(ctx context.Context, req *request) (page, error) {
	var fault *notice
	if text := req.query("day"); text != "" {
		if day, ok := typed.Time(text, c.Host.Now()); ok && !day.Start.After(c.Host.Now()) {
			return c.redirect("/audits/" + clock.DayOf(day.Start))
		}
		fault = &notice{Tone: bad, Text: req.t("오늘까지의 날짜를 2026-12-31처럼 입력하세요.", "Write a day up to today, such as 2026-12-31.")}
	}
	results, err := c.Auditor.Latest(ctx, req.by, auditDaysListed)
	return page{template: "audits", Section: "audits", Title: req.t("대사", "Audits"), Data: struct {
		Results []*audit.Result
		Notice  *notice
	}{results, fault}}, err
}

type auditData struct {
	Day     string
	Report  audit.Report
	Running bool
	Next    string
}

// OrderOf returns the number of the order that a difference is about, or "" if the payment is another
// system's.
func (auditData) OrderOf(d audit.Difference) string {
	orderNo, _ := payment.OrderNoOf(d.PGOrderID)
	return orderNo
}

func (c *Console) showAudit(ctx context.Context, req *request) (page, error) {
	d := auditData{Day: req.PathValue("day")}
	var err error
	d.Report, d.Running, err = c.Auditor.Stored(ctx, req.by, d.Day, req.query("cursor"))
	if d.Report.NextCursor != nil {
		d.Next = c.nextPage(req, *d.Report.NextCursor)
	}
	p := page{template: "audit", Section: "audits", Title: req.t("%s 대사", "Audit of %s", d.Day), Data: d, AutoRefresh: d.Running}
	p.noExport = len(d.Report.Differences) == 0
	return p, err
}

func (c *Console) rerunAudit(ctx context.Context, req *request) (page, error) {
	day := req.PathValue("day")
	_, running, err := c.Auditor.Stored(ctx, req.by, day, "")
	if err != nil {
		return page{}, err
	}
	if !running {
		if err := c.Staff.Record(ctx, req.by, actor.Action{Kind: actor.ActionAudit, Subject: day}); err != nil {
			return page{}, err
		}
		if err := c.Auditor.Request(ctx, req.by, day); err != nil {
			return page{}, err
		}
	}
	return c.redirect("/audits/" + day)
}
