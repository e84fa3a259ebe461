package statement

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/finance/books"
)

// File is one of a statement's files, while it is being made. A month may not fit in memory, so a File is given
// the month in parts and must not keep them.
type File interface {
	// Add takes the rows of a part of the month. The parts are not in order of time.
	Add(*books.Contents) error
	// Write writes the whole file, with its rows sorted by time. It may be called more than once.
	Write(*Statement, io.Writer) error
	// Close removes the temporary files.
	Close()
}

// unpublished is a statement that has been read from the books, with its files.
type unpublished struct {
	*Statement
	workbook, csv File
}

// makeStatement reads a month from the books, and publishes its statement. requestID identifies the month's
// request. The daily run passes "", so that a pending request for the month stays unanswered.
func (m Maker) makeStatement(ctx context.Context, index *books.Index, month books.Month, requestID string, reportProgress func(string)) error {
	if !m.Books.HasTime(ctx) {
		return books.ErrOutOfTime
	}
	reportProgress("reading the month's entries")
	s := unpublished{Statement: New(index.Overview(month)), workbook: m.NewWorkbook(), csv: NewCSV()}
	defer s.workbook.Close()
	defer s.csv.Close()
	err := m.Books.Read(ctx, index, s.Overview, func(contents *books.Contents) error {
		s.Add(contents)
		return cmp.Or(s.workbook.Add(contents), s.csv.Add(contents))
	})
	if err != nil {
		return err
	}
	if err := books.RetryLateWrites(func() error { return m.publish(ctx, index, s, requestID, reportProgress) }); err != nil {
		return err
	}
	index.Statements[month] = s.Digest // saved when the books are released
	return nil
}

// publish writes a month's workbook, CSV and report. The report is written last, so that it never names a
// missing file.
//
// Another invocation can take the books over at any moment. So each put is conditional on a version that was
// read before the index is saved, and cannot replace what the new writer has stored.
func (m Maker) publish(ctx context.Context, index *books.Index, s unpublished, requestID string, reportProgress func(string)) error {
	month := s.Month
	latest, err := m.Archive.load(ctx, month)
	if err != nil {
		return err
	}
	revision, files := s.revisionAfter(latest)
	oldXLSX, xlsxErr := m.Archive.versionOf(ctx, files.XLSX)
	oldCSV, csvErr := m.Archive.versionOf(ctx, files.CSV)
	if err := cmp.Or(xlsxErr, csvErr); err != nil {
		return err
	}
	index.Statements[month] = "" // if this run dies, the daily run makes the statement again
	if err := m.Books.SaveIndex(ctx, index); err != nil {
		return err
	}
	// Rewrite the report unchanged. A displaced writer can then no longer publish the same revision number,
	// whose files are about to be replaced.
	if err := m.Archive.save(ctx, month, &latest, m.Books.Orders.NewID(1)); err != nil {
		return err
	}

	s.Revision, s.MadeAt = revision, m.Books.Orders.Host.Now().In(clock.KST)
	reportProgress("writing the workbook")
	if err := m.upload(ctx, files.XLSX, oldXLSX, s.workbook, s.Statement); err != nil {
		return err
	}
	reportProgress("writing the CSV")
	if err := m.upload(ctx, files.CSV, oldCSV, s.csv, s.Statement); err != nil {
		return err
	}
	latest.Report, latest.Digest = s.report(files), s.Digest
	latest.Answers = cmp.Or(requestID, latest.Answers)
	if err := m.Archive.save(ctx, month, &latest, m.Books.Orders.NewID(1)); err != nil {
		return err
	}
	m.Books.Orders.Log.LogAttrs(ctx, slog.LevelInfo, "made a statement",
		slog.String("month", string(month)), slog.Int("revision", revision), slog.Bool("final", s.Final), slog.Int("entries", s.Entries))
	return nil
}

// revisionAfter returns the statement's revision and the names of its files, given the month's latest report. A month
// that has not ended has only a draft. After its end, each change of the digest is a new revision with files of its own,
// because the shop may have filed its taxes with an earlier revision.
func (s *Statement) revisionAfter(latest storedReport) (revision int, _ Files) {
	name := "draft"
	if s.Ended {
		revision = latest.Report.Revision
		if s.Digest != latest.Digest {
			revision++
		}
		name = fmt.Sprint("r", revision)
	}
	stem := fmt.Sprintf("statements/%[1]s/statement-%[1]s-%s", s.Month, name)
	return revision, Files{XLSX: stem + ".xlsx", CSV: stem + ".csv"}
}

// upload writes a file to the bucket through a temporary file on disk, because a put needs the length first and
// may have to send the content again.
func (m Maker) upload(ctx context.Context, name string, replaces engine.FileVersion, content File, s *Statement) error {
	file, err := os.CreateTemp("", "statement")
	if err != nil {
		return err
	}
	defer func() { _, _ = file.Close(), os.Remove(file.Name()) }()
	if err := content.Write(s, file); err != nil {
		return fmt.Errorf("writing %s: %w", name, err)
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err = m.Archive.Files.Put(ctx, name, file, replaces)
	return err
}
