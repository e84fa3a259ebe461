package statement_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"flag"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/functions/audit/auditfn"
	"hanbeon/functions/orders/ordersfn"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/engine"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/finance/statement"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit"
)

// A released format's fixture never changes. Use this flag to write the fixture of the next format.
var writeFixture = flag.String("write-fixture", "", "write today's files to this folder")

// format1 holds a bucket's files for one month. The workbook is left out, because it is never read back.
const format1 = "testdata/format1"

const month books.Month = "2090-03"

// folder implements [engine.Files] on disk. It stores gzipped files uncompressed, so that people can read a
// fixture.
type folder struct{ path string }

func (*folder) Link(_ context.Context, name string) (string, error) { return name, nil }

func (f *folder) Get(_ context.Context, name string) (engine.File, error) {
	plain, zips := strings.CutSuffix(name, ".gz")
	data, err := fs.ReadFile(os.DirFS(f.path), plain)
	if os.IsNotExist(err) {
		return engine.File{}, engine.ErrNotFound
	} else if err != nil || !zips {
		return engine.File{ReadCloser: io.NopCloser(bytes.NewReader(data))}, err
	}
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = zipper.Write(data) // a buffer takes everything
	return engine.File{ReadCloser: io.NopCloser(&zipped)}, zipper.Close()
}

// Put checks no version, because these tests have one writer.
func (f *folder) Put(_ context.Context, name string, content io.ReadSeeker, _ engine.FileVersion) (engine.FileVersion, error) {
	return "", f.write(name, content)
}

func (f *folder) write(name string, content io.Reader) (err error) {
	plain, zips := strings.CutSuffix(name, ".gz")
	from := content
	if zips {
		if from, err = gzip.NewReader(content); err != nil {
			return err
		}
	}
	data, err := io.ReadAll(from)
	if err != nil || filepath.Ext(name) == ".xlsx" {
		return err
	}
	path := filepath.Join(f.path, plain)
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

func (f *folder) text(t *testing.T, name string) string {
	t.Helper()
	data, err := fs.ReadFile(os.DirFS(f.path), name)
	require.NoError(t, err)
	return string(data)
}

// storeAMonth makes a statement in which each gateway has two sales, a refund, and a console refund that the
// ledger does not have.
func storeAMonth(t *testing.T, into *folder) {
	t.Helper()
	s := testkit.NewInMemory(t)
	for name, g := range s.Simulated {
		refunded, unheard := s.Confirmed(name, fakepg.Card), s.Confirmed(name, fakepg.Transfer)
		s.Clock.Advance(24 * time.Hour)
		_, err := ordersfn.NewAPI(s.Core).Refunds.Refund(t.Context(), actor.Shop, refunded.OrderNo, payment.RefundRequest{RefundID: "r1", Amount: 4000, Reason: "파손"})
		require.NoError(t, err)
		_, err = g.ConsoleRefund(unheard.Attempts[0].PaymentKey, 1000)
		require.NoError(t, err)
	}
	s.Clock.Advance(20 * 24 * time.Hour)
	maker := auditfn.Maker(s.Core, into)
	require.NoError(t, statement.Service{Runtime: s.Orders.Runtime, Archive: maker.Archive}.RequestDaily(t.Context()))
	require.NoError(t, maker.RunDaily(t.Context()))
}

// opensWhole checks that stored files are read without loss. The table and the gateways are empty, so
// everything comes from the files.
func opensWhole(t *testing.T, stored *folder, entries int) {
	t.Helper()
	s := testkit.NewInMemory(t)
	s.Clock.Advance(30 * 24 * time.Hour)
	maker := auditfn.Maker(s.Core, stored)

	var file struct {
		Report json.RawMessage
		Digest string
	}
	require.NoError(t, json.Unmarshal([]byte(stored.text(t, "statements/2090-03/report.json")), &file))
	report, err := statement.Service{Runtime: s.Orders.Runtime, Archive: maker.Archive}.Report(t.Context(), actor.Shop, string(month))
	require.NoError(t, err)
	require.Equal(t, 1, report.Revision)
	require.Equal(t, entries, report.Entries)
	require.Equal(t, 2, report.Differences)
	require.JSONEq(t, string(file.Report), string(fakepg.JSON(0, report).Body))

	var index struct{ Content *books.Index }
	require.NoError(t, json.Unmarshal([]byte(stored.text(t, "books/index.json")), &index))
	rewritten := &folder{path: t.TempDir()}
	require.NoError(t, auditfn.Maker(s.Core, rewritten).Books.SaveIndex(t.Context(), index.Content))
	require.JSONEq(t, stored.text(t, "books/index.json"), rewritten.text(t, "books/index.json"))

	overview, entriesFile := index.Content.Overview(month), statement.NewCSV()
	defer entriesFile.Close()
	require.NoError(t, maker.Books.Read(t.Context(), index.Content, overview, entriesFile.Add))
	require.Equal(t, file.Digest, overview.Digest, "every past month would get a new revision")
	var csv strings.Builder
	require.NoError(t, entriesFile.Write(statement.New(overview), &csv))
	requireSameColumns(t, stored.text(t, report.Files.CSV), csv.String())
}

func TestFormat1_OpensWhole(t *testing.T) {
	t.Parallel()
	opensWhole(t, &folder{path: format1}, 6)
}

func TestFormat_WhatIsWrittenTodayOpensWhole(t *testing.T) {
	t.Parallel()
	written := &folder{path: cmp.Or(*writeFixture, t.TempDir())}
	storeAMonth(t, written)
	opensWhole(t, written, 9) // three at each gateway
}

// requireSameColumns checks that today's CSV has an earlier file's rows, and differs only by columns at their end.
func requireSameColumns(t *testing.T, earlier, today string) {
	t.Helper()
	want, got := strings.Split(earlier, "\r\n"), strings.Split(today, "\r\n")
	require.Len(t, got, len(want))
	for i, row := range want {
		require.True(t, strings.HasPrefix(got[i]+",", row+","), "%s\nhas become\n%s", row, got[i])
	}
}
