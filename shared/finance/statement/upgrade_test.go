package statement_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/money"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/finance/statement"
	"hanbeon/shared/payments/recovery"
)

// format1Unsettled holds the files that release ea9ce18 wrote on 2090-05-10, with revision 1 of March and of
// April. March has each kind of difference, a tax-free part, a manual refund, an undone deposit, another
// system's row, and a gateway whose list cannot be read.
const format1Unsettled = "testdata/format1_unsettled"

func TestUpgrade_RevisesAFiledMonthOnlyForARealChange(t *testing.T) {
	t.Parallel()
	released, files := &folder{path: format1Unsettled}, &folder{path: t.TempDir()}
	require.NoError(t, os.CopyFS(files.path, os.DirFS(released.path)))
	s := newShop(t, files)
	s.Simulated["nicepay"].SetQuirks(fakepg.HasNoSettlements)
	// The books read an order when it next changes. Until then they know nothing of these two March orders.
	s.Authenticated("toss", fakepg.Card)
	learntLate := s.Confirmed("toss", fakepg.Card)

	// The unpaid order expires. That makes this release rewrite the daybook, and so hash every entry again.
	s.Clock.Advance(58 * 24 * time.Hour)
	_, err := (recovery.Recovery{Settler: s.Settler}).Reconcile(t.Context())
	require.NoError(t, err)
	const daybook = "books/test/2090-03-14.json"
	require.NoError(t, os.Chtimes(filepath.Join(files.path, daybook), time.Time{}, time.Unix(0, 0)))
	s.runDaily()
	rewritten, err := os.Stat(filepath.Join(files.path, daybook))
	require.NoError(t, err)
	require.NotZero(t, rewritten.ModTime().Unix(), "the daybook was not rewritten")
	require.JSONEq(t, released.text(t, daybook), files.text(t, daybook), "ea9ce18 must be able to read the daybook")

	for _, filed := range []books.Month{"2090-03", "2090-04"} {
		stem := "statements/" + string(filed) + "/"
		require.Equal(t, released.text(t, stem+"report.json"), files.text(t, stem+"report.json"), "the daily run made %s again", filed)

		require.NoError(t, s.maker.Archive.SaveRequest(t.Context(), filed, statement.Request{ID: "after-upgrade", At: s.Clock.Now()}))
		require.NoError(t, s.maker.Run(t.Context(), filed))
		report := s.report(filed)
		require.Equal(t, 1, report.Revision, filed)
		requireSameColumns(t, released.text(t, report.Files.CSV), files.text(t, report.Files.CSV))
	}

	s.refund(learntLate, 1000)
	for range 2 {
		s.Clock.Advance(24 * time.Hour)
		s.runDaily()
		require.Equal(t, 2, s.report("2090-03").Revision)
		require.Equal(t, money.Won(107_000+15_000), s.report("2090-03").Totals.Charged)
		require.Equal(t, 2, s.report("2090-04").Revision, "April's opening receivable has changed")
	}
}

// dropFields removes from a stored file what release ea9ce18 did not write.
func (f *folder) dropFields(t *testing.T, name, pattern string) {
	t.Helper()
	require.Regexp(t, pattern, f.text(t, name))
	require.NoError(t, f.write(name, strings.NewReader(regexp.MustCompile(pattern).ReplaceAllString(f.text(t, name), ""))))
}

func TestUpgrade_GivesOlderBooksTodaysColumnsAndNoNewRevision(t *testing.T) {
	t.Parallel()
	files := &folder{path: t.TempDir()}
	s := newShop(t, files)
	s.Confirmed("toss", fakepg.EasyPay)
	s.Clock.Advance(20 * 24 * time.Hour)
	s.runDaily()
	files.dropFields(t, "books/test/2090-03-14.json", `,"wallet":"[^"]+"`)
	files.dropFields(t, "books/index.json", `,"rules":\{.*?\}`)

	s.Clock.Advance(24 * time.Hour)
	s.runDaily()
	require.Contains(t, files.text(t, "books/test/2090-03-14.json"), `"wallet":"카카오페이"`)
	require.Equal(t, 1, s.report(month).Revision)
}

// The release called its month final, although two of its rows have no entry.
func TestUpgrade_AMonthWithAnUnmatchedRowIsNoLongerFinalAndKeepsItsRevision(t *testing.T) {
	t.Parallel()
	files := &folder{path: t.TempDir()}
	require.NoError(t, os.CopyFS(files.path, os.DirFS(format1)))
	s := newShop(t, files)
	s.Clock.Advance(30 * 24 * time.Hour)
	require.True(t, s.report(month).Final)
	s.Lose(fakepg.OpSettlements) // these gateways never had the month's payments, so their lists would remove its rows
	s.runDaily()
	report := s.report(month)
	require.False(t, report.Final)
	require.Equal(t, 2, report.UnmatchedRows)
	require.Equal(t, 1, report.Revision)
}
