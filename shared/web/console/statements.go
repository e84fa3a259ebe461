package console

import (
	"context"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/finance/statement"
)

// monthsListed makes the list reach back to the same month of last year. Staff reach an earlier month by
// typing it.
const monthsListed = 13

func (c *Console) listStatements(_ context.Context, req *request) (page, error) {
	var fault *notice
	if text := req.query("month"); text != "" {
		if month, ok := typed.Time(text, c.Host.Now()); ok && !month.Start.After(c.Host.Now()) {
			return c.redirect("/statements/" + string(books.MonthOf(month.Start)))
		}
		fault = &notice{Tone: bad, Text: req.t("이번 달까지의 달을 2026-12처럼 입력하세요.", "Write a month up to this one, such as 2026-12.")}
	}
	months := []books.Month{books.MonthOf(c.Host.Now())}
	for len(months) < monthsListed {
		months = append(months, months[len(months)-1].Previous())
	}
	return page{template: "statements", Section: "statements", Title: req.t("정산서", "Statements"), Data: struct {
		Months []books.Month
		Notice *notice
	}{months, fault}}, nil
}

type statementData struct {
	Month string
	// Report is nil while the statement is being made.
	Report *statement.Report
}

func (c *Console) showStatement(ctx context.Context, req *request) (page, error) {
	d := statementData{Month: req.PathValue("month")}
	switch report, err := c.Statements.Report(ctx, req.by, d.Month); {
	case err == nil:
		d.Report = new(report.WithoutPartialSums())
	case apperr.CodeOf(err) != apperr.CodeInProgress:
		return page{}, err
	}
	return page{template: "statement", Section: "statements", Title: req.t("%s 정산서", "Statement of %s", d.Month), Data: d, AutoRefresh: d.Report == nil}, nil
}

func (c *Console) remakeStatement(ctx context.Context, req *request) (page, error) {
	month := req.PathValue("month")
	_, err := c.Statements.Report(ctx, req.by, month)
	if err == nil {
		if err = c.Staff.Record(ctx, req.by, actor.Action{Kind: actor.ActionRemakeStatement, Subject: month}); err == nil {
			err = c.Statements.Request(ctx, req.by, month)
		}
	}
	if err != nil && apperr.CodeOf(err) != apperr.CodeInProgress {
		return page{}, err
	}
	return c.redirect("/statements/" + month)
}

// downloadStatement redirects to a presigned URL of the file. Pages link here instead of containing that URL,
// which works without a sign-in.
func (c *Console) downloadStatement(ctx context.Context, req *request) (page, error) {
	month, file := req.PathValue("month"), req.PathValue("file")
	report, err := c.Statements.Report(ctx, req.by, month)
	location, known := map[string]string{"xlsx": report.Files.XLSX, "csv": report.Files.CSV}[file]
	switch {
	case !known:
		return page{}, errNoPage
	case apperr.CodeOf(err) == apperr.CodeInProgress:
		return c.redirect("/statements/" + month)
	case err != nil:
		return page{}, err
	}
	return page{location: location}, c.Staff.Record(ctx, req.by, actor.Action{Kind: actor.ActionDownloadStatement, Subject: month, Part: file})
}
