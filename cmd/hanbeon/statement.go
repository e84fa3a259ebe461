package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/finance/statement"
)

// statementPatience is how long to wait for a statement if --wait is not given. The first statement is slow,
// because it reads every order.
const statementPatience = time.Hour

type statementCmd struct {
	Month  string `arg:"" optional:"" default:"last" help:"A month in Korea, such as 2026-12, or this, or last, which is the default."`
	Out    string `placeholder:"FILE" help:"Where to save the workbook, or the entries if the name ends in .csv. The default is statement-MONTH.xlsx, unless --json is given."`
	Remake bool   `help:"Read the month's orders and settlements again, instead of taking the stored statement."`
	remote
}

func (cmd statementCmd) month(now time.Time) (books.Month, error) {
	switch month, ok := typed.Time(cmd.Month, now); {
	case typed.Fold(cmd.Month) == "this":
		return books.MonthOf(now), nil
	case typed.Fold(cmd.Month) == "last":
		return books.MonthOf(now).Previous(), nil
	case ok && month.IsMonth():
		return books.MonthOf(month.Start), nil
	default:
		return "", usageError{fmt.Errorf("a month must be yyyy-mm, this or last, not %q", cmd.Month)}
	}
}

func (cmd statementCmd) Run(ctx context.Context, c *terminal) error {
	api, err := cmd.connect(c)
	if err != nil {
		return err
	}
	month, err := cmd.month(stackTime(ctx, api))
	if err != nil {
		return err
	}
	if cmd.Out == "" && !cmd.JSON {
		cmd.Out = "statement-" + string(month) + ".xlsx"
	}
	extension := strings.ToLower(filepath.Ext(cmd.Out))
	if !slices.Contains([]string{"", ".xlsx", ".csv"}, extension) {
		return usageError{fmt.Errorf("--out must end in .xlsx or .csv, unlike %s", cmd.Out)}
	}
	// A large month takes minutes, so check first that the file can be written.
	var file *os.File
	if cmd.Out != "" {
		if file, err = createTempBeside(cmd.Out); err != nil {
			return err
		}
		defer func() { _, _ = file.Close(), os.Remove(file.Name()) }()
	}

	report, waited, err := cmd.fetch(ctx, c, api, month, cmd.Remake)
	if err == nil && !report.Ended && !waited {
		// The stored statement of the current month lacks the latest sales, so request a new statement.
		report, _, err = cmd.fetch(ctx, c, api, month, true)
	}
	if err != nil {
		return err
	}
	if file != nil {
		link := report.Files.XLSX
		if extension == ".csv" {
			link = report.Files.CSV
		}
		if err := cmp.Or(download(ctx, c, link, file), file.Close()); err != nil {
			return err
		}
		if err := os.Rename(file.Name(), cmd.Out); err != nil {
			return err
		}
	}
	if cmd.JSON {
		err = printJSON(c.out, report)
	} else {
		printStatement(c.out, report)
		fmt.Fprintln(c.out, "\nSaved", printable(cmd.Out))
	}
	if err == nil && report.Differences > 0 {
		return errFound
	}
	return err
}

// createTempBeside creates a temporary file in the same folder as path. The caller renames it to path once it
// is complete, so that a failed download does not damage an existing file.
func createTempBeside(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, usageError{fmt.Errorf("--out must name a file, and %s is none", path)}
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".statement")
	if cause, ok := errors.AsType[*os.PathError](err); ok {
		return nil, usageError{fmt.Errorf("cannot write %s: %w", path, cause.Err)}
	}
	return file, err
}

// fetch returns a month's statement. waited is true if the statement had to be made first.
func (cmd statementCmd) fetch(ctx context.Context, c *terminal, api client.Client, month books.Month, remake bool) (report statement.Report, waited bool, err error) {
	path := "/statements/" + string(month)
	if remake {
		if _, err := api.Do(ctx, http.MethodPost, path, nil, new(struct{})); err != nil {
			return report, false, err
		}
	}
	// The long timeout applies only while the statement is being made, not to other errors.
	told, giveUp := "", time.Now().Add(cmd.patience(statementPatience))
	for {
		working := false
		api.OnRetry = func(resp client.Response) {
			working = resp.Status == http.StatusConflict
			if working && resp.Problem().Detail != told {
				told = resp.Problem().Detail
				fmt.Fprintln(c.err, printable(strings.TrimSuffix(told, "; ask again")))
			}
		}
		_, err = api.Do(ctx, http.MethodGet, path, nil, &report)
		switch {
		case !errors.Is(err, client.ErrNoOutcome) || !working || ctx.Err() != nil:
			return report, remake || told != "", err
		case !time.Now().Before(giveUp):
			return report, true, fmt.Errorf("%w: the statement is still being made; a longer --wait gives it time", client.ErrNoOutcome)
		}
	}
}

func download(ctx context.Context, c *terminal, link string, to io.Writer) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return errors.New("the stack gave no usable link to the file")
	}
	resp, err := http.DefaultClient.Do(req)
	// Anybody who has the presigned URL can download the file, so keep the URL out of the error message.
	if cause, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("%w: downloading the file: %w", client.ErrNoOutcome, cause.Err)
	} else if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("downloading the file: HTTP %d", resp.StatusCode)
	}
	bar := c.progress(-1, "downloading")
	defer func() { _ = bar.Finish() }()
	_, err = io.Copy(io.MultiWriter(to, bar), resp.Body)
	return err
}
