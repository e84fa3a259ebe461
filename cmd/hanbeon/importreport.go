package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"hanbeon/cmd/hanbeon/importer"
	"hanbeon/cmd/hanbeon/members"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/billing"
)

// importReport is what hanbeon import shows. Its figures are about the members that were not yet imported.
type importReport struct {
	Livemode        bool `json:"livemode"`
	AlreadyImported int  `json:"alreadyImported"`
	ToImport        int  `json:"toImport"`
	Imported        int  `json:"imported"`
	ToCorrect       int  `json:"cardsToCorrect"`
	Corrected       int  `json:"cardsCorrected"`
	// Total has one charge of each member.
	Total      charges                      `json:"total"`
	ByInterval map[billing.Interval]charges `json:"byInterval"`
	// NextSevenDays has the first charges of the coming 168 hours, by their day in Korea.
	NextSevenDays []dayOfCharges    `json:"nextSevenDays"`
	FirstChargeAt time.Time         `json:"firstChargeAt,omitzero"`
	Notes         []string          `json:"notes,omitempty"`
	Problems      []members.Problem `json:"problems,omitempty"`
}

type charges struct {
	Count   int       `json:"count"`
	Amount  money.Won `json:"amount"`
	TaxFree money.Won `json:"taxFreeAmount"`
}

type dayOfCharges struct {
	Day string `json:"day"`
	charges
}

func (c charges) plus(price billing.Price) charges {
	return charges{Count: c.Count + 1, Amount: c.Amount + price.Amount, TaxFree: c.TaxFree + price.TaxFree}
}

func (c charges) row(label, noun string) []string {
	amount := grouped(c.Amount) + " won"
	if c.TaxFree > 0 {
		amount += ", of which " + grouped(c.TaxFree) + " is tax-free"
	}
	return []string{label, counted(c.Count, noun), amount}
}

func newImportReport(file *members.File, plan importer.Plan, now time.Time) importReport {
	r := importReport{
		Livemode: plan.Livemode, AlreadyImported: plan.AlreadyImported, ToImport: len(plan.New), ToCorrect: len(plan.Corrections),
		Notes: file.Notes, Problems: file.Problems,
		ByInterval: map[billing.Interval]charges{}, NextSevenDays: []dayOfCharges{},
	}
	for _, m := range plan.New {
		r.Total, r.ByInterval[m.Interval] = r.Total.plus(m.Price), r.ByInterval[m.Interval].plus(m.Price)
		r.FirstChargeAt = cmp.Or(r.FirstChargeAt, m.PaidThrough.In(clock.KST))
		if !m.PaidThrough.Before(now.AddDate(0, 0, 7)) {
			continue
		}
		// The plan is sorted by first charge, so a day's charges are next to each other.
		if day := clock.DayOf(m.PaidThrough); len(r.NextSevenDays) == 0 || r.NextSevenDays[len(r.NextSevenDays)-1].Day != day {
			r.NextSevenDays = append(r.NextSevenDays, dayOfCharges{Day: day})
		}
		last := &r.NextSevenDays[len(r.NextSevenDays)-1]
		last.charges = last.plus(m.Price)
	}
	return r
}

func (r importReport) mode() string { return strings.ToUpper(testOrLive(r.Livemode)) }

func (r importReport) print(w io.Writer, url string) {
	if r.Livemode {
		fmt.Fprintf(w, "%s is a LIVE stack: real money moves.\n", printable(url))
	} else {
		fmt.Fprintf(w, "%s is a TEST stack: it cannot charge live billing keys, not even after it gets live keys.\n", printable(url))
	}
	if r.AlreadyImported > 0 {
		fmt.Fprintf(w, "Already imported, and skipped: %s.\n", counted(r.AlreadyImported, "member"))
	}
	if r.ToCorrect > 0 {
		fmt.Fprintf(w, "To be given the file's keys: %s.\n", counted(r.ToCorrect, "card"))
	}
	if r.ToImport == 0 {
		return
	}
	rows := [][]string{{}, r.Total.row("To import", "member")}
	for _, interval := range []billing.Interval{billing.Weekly, billing.Monthly, billing.Yearly} {
		if c, ok := r.ByInterval[interval]; ok {
			rows = append(rows, c.row("  every "+string(interval), "member"))
		}
	}
	var week charges
	var days [][]string
	for _, day := range r.NextSevenDays {
		week = charges{Count: week.Count + day.Count, Amount: week.Amount + day.Amount, TaxFree: week.TaxFree + day.TaxFree}
		days = append(days, day.row("  "+day.Day, "charge"))
	}
	table(w, slices.Concat(rows, [][]string{week.row("Next seven days", "charge")}, days)...)
	fmt.Fprintf(w, "\nThe first charge is at %s KST.\n", kst(r.FirstChargeAt))
	for _, note := range r.Notes {
		printField(w, "Note", note)
	}
}

func sortedProblems(problems []members.Problem) []members.Problem {
	return slices.SortedStableFunc(slices.Values(problems), func(a, b members.Problem) int {
		return cmp.Or(cmp.Compare(a.Row, b.Row), cmp.Compare(len(a.Column), len(b.Column)), cmp.Compare(a.Column, b.Column))
	})
}

// printProblems prints a line for each bad cell. A problem that runs down a column gets one line, so that it does not
// bury the others.
func printProblems(w io.Writer, problems []members.Problem) {
	const shortestRun = 10
	problems = sortedProblems(problems)
	waiting, rows := map[members.Problem]bool{}, map[int]bool{}
	for _, p := range problems {
		waiting[p], rows[p.Row] = true, true
	}
	for _, p := range problems {
		if !waiting[p] {
			continue
		}
		end := p
		for waiting[end] {
			end.Row++
		}
		place := fmt.Sprintf("row %d", p.Row)
		if end.Row-p.Row >= shortestRun {
			place = fmt.Sprintf("rows %d to %d", p.Row, end.Row-1)
			for each := p; each.Row < end.Row; each.Row++ {
				delete(waiting, each)
			}
		}
		if p.Column != "" {
			place += ", column " + p.Column
		}
		fmt.Fprintf(w, "%s: %s\n", place, printable(p.Detail))
	}
	if len(rows) > 0 {
		fmt.Fprintf(w, "\nFound %s in %s.\n", counted(len(problems), "problem"), counted(len(rows), "row"))
	}
}
