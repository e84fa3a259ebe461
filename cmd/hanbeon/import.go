package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/schollz/progressbar/v3"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/cmd/hanbeon/importer"
	"hanbeon/cmd/hanbeon/members"
)

type importCmd struct {
	File        string `arg:"" help:"A .csv or .xlsx with the columns reference, customerId, billingKey, customerKey, amount, orderName, interval and paidThrough, and optionally billingDay, taxFreeAmount and product. See docs/import.md."`
	Sheet       string `help:"The workbook's sheet, if several list members."`
	DryRun      bool   `help:"Check the file, and show what would be imported."`
	Live        bool   `help:"Fail unless the stack's keys for saved cards are live ones."`
	ReplaceKeys bool   `help:"Correct the billingKey and customerKey of members who are already imported, if their card has never paid."`
	Rate        *int   `placeholder:"150" help:"Rows a second, at most. The default leaves a quarter of the default RequestsPerSecond to your shop. A local sandbox has no limit."`
	confirmation
	remote
}

// usualImportRate is three quarters of the template's default RequestsPerSecond, which members who join also need.
const usualImportRate = 150

func (cmd importCmd) rate(api client.Client) int {
	switch {
	case cmd.Rate != nil:
		return *cmd.Rate
	case isSandbox(api):
		return importer.Unlimited
	}
	return usualImportRate
}

func (cmd importCmd) Run(ctx context.Context, c *terminal) error {
	api, err := cmd.connect(c)
	if err != nil {
		return err
	}
	if cmd.Rate != nil && *cmd.Rate < 1 {
		return usageError{errors.New("--rate must be at least 1")}
	}
	file, err := cmd.read(ctx, c)
	if err != nil {
		return err
	}

	stack := importer.New(api, cmd.rate(api))
	defer stack.Close()
	now := stackTime(ctx, api)
	file.CheckDates(now)
	bar := c.progress(len(file.Members), "checking")
	plan, err := stack.Check(ctx, file, cmd.ReplaceKeys, func(rows int) { _ = bar.Add(rows) })
	endProgress(bar)
	report := newImportReport(file, plan, now)
	switch {
	case err != nil:
		printProblems(c.err, file.Problems)
		return whyStopped(ctx, err, "nothing was imported")
	case len(file.Problems) > 0:
		return cmd.finish(c, report, "Nothing was imported. Correct or delete those rows, and run the command again.")
	case cmd.Live && !plan.Livemode:
		return fmt.Errorf("nothing was imported, because %s has test keys for saved cards", api.URL)
	}

	// With --json, standard output is for the report alone.
	if cmd.JSON {
		report.print(c.err, api.URL)
	} else {
		report.print(c.out, api.URL)
	}
	switch {
	case report.ToImport+report.ToCorrect == 0:
		return cmd.finish(c, report, "Nothing is left to import.")
	case cmd.DryRun:
		return cmd.finish(c, report, "The file is good. Nothing was imported, because this is a dry run.")
	}
	question := fmt.Sprintf("Is its scheduler stopped, and shall %s be imported into this %s stack?", counted(report.ToImport, "member"), report.mode())
	if report.ToImport == 0 {
		question = fmt.Sprintf("Is its scheduler stopped, and shall the keys of %s be replaced on this %s stack?", counted(report.ToCorrect, "card"), report.mode())
	}
	if err := cmd.ask(ctx, c, "nothing was imported", "", "If the old system still charges these members, they will pay twice.", question); err != nil {
		return err
	}
	return cmd.write(ctx, c, stack, file, plan, report)
}

// write carries the plan out, and prints how far it came.
func (cmd importCmd) write(ctx context.Context, c *terminal, stack *importer.Stack, file *members.File, plan importer.Plan, report importReport) error {
	bar := c.progress(report.ToImport+report.ToCorrect, "importing")
	done, err := stack.Import(ctx, file, plan, func() { _ = bar.Add(1) })
	endProgress(bar)
	report.Imported, report.Corrected, report.Problems = done.Imported, done.Corrected, file.Problems
	outcome := fmt.Sprintf("Imported %s of %s.", grouped(report.Imported), counted(report.ToImport, "member"))
	if report.ToCorrect > 0 {
		outcome = fmt.Sprintf("Corrected %s of %s. %s", grouped(report.Corrected), counted(report.ToCorrect, "card"), outcome)
	}
	if len(file.Problems) > 0 {
		outcome += " The stack refused the rows above. Correct or delete them, and run the command again."
	}
	finishErr := cmd.finish(c, report, outcome)
	if err != nil {
		return whyStopped(ctx, err, "the import is not complete")
	}
	return finishErr
}

// read reads the file. A large workbook takes many seconds, so it is read in a goroutine, and Ctrl-C exits at once.
func (cmd importCmd) read(ctx context.Context, c *terminal) (*members.File, error) {
	opened, err := os.Open(cmd.File)
	if err != nil {
		return nil, usageError{err}
	}
	defer func() { _ = opened.Close() }()
	var file *members.File
	done, spinner := make(chan error, 1), c.progress(-1, "reading")
	go func() {
		var err error
		file, err = members.Read(opened, cmd.Sheet)
		done <- err
	}()
	select {
	case err = <-done:
	case <-ctx.Done():
		err = ctx.Err()
	}
	_ = spinner.Finish()
	if ctx.Err() != nil {
		return nil, whyStopped(ctx, err, "nothing was imported")
	}
	if err != nil {
		// The message names columns, which terminal.report would rewrite as flags.
		fmt.Fprintf(c.err, "hanbeon: %s: %s\n", printable(cmd.File), printable(err.Error()))
		return nil, errFound
	}
	return file, nil
}

// endProgress removes a bar. Finish would first fill it, although the work may have stopped halfway.
func endProgress(bar *progressbar.ProgressBar) { _, _ = bar.Clear(), bar.Exit() }

// whyStopped returns the error of a command that ended early. state says how far the import has come.
func whyStopped(ctx context.Context, err error, state string) error {
	if ctx.Err() != nil {
		return fmt.Errorf("%w: interrupted, and %s", client.ErrNoOutcome, state)
	}
	return fmt.Errorf("%s: %w", state, err)
}

// finish prints the problems and the last line, or the report as JSON.
func (cmd importCmd) finish(c *terminal, report importReport, lastLine string) error {
	if cmd.JSON {
		report.Problems = sortedProblems(report.Problems)
		if err := printJSON(c.out, report); err != nil {
			return err
		}
	} else {
		printProblems(c.out, report.Problems)
		fmt.Fprintln(c.out, lastLine)
	}
	if len(report.Problems) > 0 {
		return errFound
	}
	return nil
}
