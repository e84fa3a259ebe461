package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"time"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/finance/audit"
)

// auditPatience is how long to wait for an audit if --wait is not given. It is longer than the audit
// function's timeout.
const auditPatience = 17 * time.Minute

type auditCmd struct {
	Day     string `arg:"" optional:"" default:"yesterday" help:"A KST date as yyyy-mm-dd, today, or yesterday, which is the default."`
	Through string `placeholder:"DAY" help:"Audit each day up to this one too, as after a restore."`
	Rerun   bool   `help:"Compare again instead of showing the stored result."`
	CSV     string `placeholder:"FILE" help:"Also write the result to this file, for Excel."`
	remote
}

func (cmd auditCmd) Run(ctx context.Context, c *terminal) error {
	api, err := cmd.connect(c)
	if err != nil {
		return err
	}
	today := stackTime(ctx, api).In(clock.KST)
	days, err := cmd.days(today)
	if err != nil {
		return usageError{err}
	}
	var reports []audit.Report
	for _, day := range days {
		// Today's stored result is always out of date, so today is always audited again.
		report, err := cmd.fetch(ctx, c, api, day, cmd.Rerun || day == today.Format(time.DateOnly))
		if err != nil {
			return err
		}
		reports = append(reports, report)
		if !cmd.JSON {
			printAudit(c.out, report)
		}
	}
	if cmd.CSV != "" {
		var csv bytes.Buffer
		err = cmp.Or(audit.WriteCSV(&csv, reports...), os.WriteFile(cmd.CSV, csv.Bytes(), 0o600))
	}
	if cmd.JSON && cmd.Through == "" {
		err = cmp.Or(err, printJSON(c.out, reports[0]))
	} else if cmd.JSON {
		err = cmp.Or(err, printJSON(c.out, reports))
	}
	if err == nil && slices.ContainsFunc(reports, func(r audit.Report) bool { return r.Status != audit.Clean }) {
		return errFound
	}
	return err
}

// maxAuditDays is the most days that one command audits. It covers more than a point-in-time restore can go
// back.
const maxAuditDays = 62

func (cmd auditCmd) days(today time.Time) ([]string, error) {
	var ends [2]time.Time
	for i, text := range []string{cmd.Day, cmp.Or(cmd.Through, cmd.Day)} {
		day, ok := typed.Time(text, today)
		if !ok || !day.IsDay() {
			return nil, fmt.Errorf("a day must be a date such as 2026-12-31, today or yesterday, not %q", text)
		}
		ends[i] = day.Start
	}
	if ends[1].Before(ends[0]) || ends[1].After(ends[0].AddDate(0, 0, maxAuditDays-1)) {
		return nil, fmt.Errorf("--through must be from the first day to %d days after it", maxAuditDays-1)
	}
	var days []string
	for day := ends[0]; !day.After(ends[1]); day = day.AddDate(0, 0, 1) {
		days = append(days, day.Format(time.DateOnly))
	}
	return days, nil
}

func (cmd auditCmd) fetch(ctx context.Context, c *terminal, api client.Client, day string, rerun bool) (audit.Report, error) {
	path, whole := "/audits/"+url.PathEscape(day), audit.Report{Differences: []audit.Difference{}}
	if rerun {
		if _, err := api.Do(ctx, http.MethodPost, path, nil, new(struct{})); err != nil {
			return whole, err
		}
	}
	bar := c.progress(-1, "auditing "+printable(day))
	defer func() { _ = bar.Finish() }()
	api.Patience, api.OnRetry = cmd.patience(auditPatience), func(client.Response) { _ = bar.Add(0) }
	err := eachPage(ctx, api, path, url.Values{}, func(page audit.Report) *string {
		whole.Result, whole.Differences = page.Result, append(whole.Differences, page.Differences...)
		return page.NextCursor
	})
	return whole, err
}

func printAudit(w io.Writer, report audit.Report) {
	fmt.Fprintf(w, "%s: %s (compared at %s KST)\n\n", report.Day, report.Status, kst(report.StartedAt))
	rows := [][]string{{"GATEWAY", "SIDE", "MOVEMENTS", "CHARGED", "RETURNED", "NOTE"}}
	for _, s := range report.Gateways {
		theirs := []string{"", "gateway", grouped(s.AtGateway.Movements), grouped(s.AtGateway.Charged), grouped(s.AtGateway.Returned),
			fmt.Sprintf("rows apart: %s with no money, %s of other systems", grouped(s.NoMoneyRows), grouped(s.ForeignRows))}
		if s.ByLookUp {
			theirs[len(theirs)-1] = "it has no list, so the payments that changed here on this day were looked up"
		}
		if s.Error != "" {
			theirs = []string{"", "gateway", "?", "?", "?", "NOT COMPARED IN FULL: " + s.Error}
		}
		rows = append(rows, []string{string(s.Gateway), "here", grouped(s.Here.Movements), grouped(s.Here.Charged), grouped(s.Here.Returned), grouped(s.Matched) + " matched"}, theirs)
	}
	table(w, rows...)
	if len(report.Differences) > 0 {
		printDifferences(w, report.Differences)
	}
	fmt.Fprintln(w)
}

func printDifferences(w io.Writer, differences []audit.Difference) {
	rows := [][]string{{}, {"DIFFERENCE", "GATEWAY", "TIME (KST)", "HERE", "AT GATEWAY", "ATTEMPT", "NAME"}}
	for _, d := range differences {
		rows = append(rows, []string{string(d.Kind), string(d.Gateway), kst(d.At), grouped(d.Here), grouped(d.AtGateway), d.PGOrderID, d.OrderName})
	}
	table(w, rows...)
	fmt.Fprintln(w, "\nThese orders were marked for a look-up. In a minute, --rerun shows which have healed.")
	if slices.ContainsFunc(differences, func(d audit.Difference) bool { return d.OrderName == "" }) {
		fmt.Fprintln(w, "A row with no name belongs to no stored attempt, and no look-up heals it. If the table was restored, run hanbeon restore.")
	}
}
