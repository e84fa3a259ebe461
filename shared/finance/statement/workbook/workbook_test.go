package workbook

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"hanbeon/shared/finance/books"
	"hanbeon/shared/finance/statement"
	"hanbeon/tests/testkit/short"
)

func sample(entries int) *books.Contents {
	const month books.Month = "2026-12"
	contents := &books.Contents{Overview: books.Overview{Month: month}}
	for range entries {
		contents.Lines = append(contents.Lines, &books.Line{
			At: month.End().Add(-time.Millisecond).UTC(), Class: books.Sale, Amount: 11_000, VAT: 1000, Gateway: "toss", MethodWord: "새 수단",
			ApprovalNumber: "00012345", Reference: "12345678901234567890", OrderName: "=1+1",
		})
	}
	return contents
}

// written returns a workbook's bytes as revision 2 of a month.
func written(t *testing.T, file statement.File, contents *books.Contents) *bytes.Buffer {
	t.Helper()
	defer file.Close()
	s := statement.New(contents.Overview)
	s.Revision, s.MadeAt = 2, contents.Month.End()
	s.Add(contents)
	require.NoError(t, file.Add(contents))
	var out bytes.Buffer
	require.NoError(t, file.Write(s, &out))
	return &out
}

func TestWrite_GoesOnToTheNextSheet(t *testing.T) {
	t.Parallel()
	read, err := excelize.OpenReader(written(t, &workbook{rowsPerSheet: 4}, sample(7)))
	require.NoError(t, err)
	require.Equal(t, []string{"요약", "거래 내역", "거래 내역 2", "거래 내역 3", "지급 내역", "불일치"}, read.GetSheetList())
	for name, want := range map[string]int{"거래 내역": 3, "거래 내역 2": 3, "거래 내역 3": 1} {
		rows, err := read.GetRows(name)
		require.NoError(t, err)
		require.Equal(t, "거래 일시", rows[0][0], name)
		require.Len(t, rows[1:], want, name)
	}
}

func TestWrite_SortsRowsByTimeAndKeepsTextAsTyped(t *testing.T) {
	t.Parallel()
	names := []string{"<b>&amp;\"'</t></is>", " 앞뒤 공백 ", "두\r\n줄\t탭", "_x0041_", "_x005F_x0041_", "🍊", "\x01\xff"}
	contents := sample(len(names))
	for i, line := range contents.Lines {
		line.At, line.OrderName = line.At.Add(-time.Duration(i)*20*time.Minute), names[len(names)-1-i]
	}
	read, err := excelize.OpenReader(written(t, New(), contents))
	require.NoError(t, err)
	rows, err := read.GetRows("거래 내역")
	require.NoError(t, err)
	var got []string
	for _, row := range rows[1:] {
		got = append(got, row[slices.Index(rows[0], "주문명")])
	}
	names[len(names)-1] = "\uFFFD\uFFFD" // XML cannot hold these
	require.Equal(t, names, got)
}

// LibreOffice saves each cell with its type. So this test sees a date that was stored as text, and a text
// that was evaluated as a formula.
func TestWrite_OpensInLibreOffice(t *testing.T) {
	short.SkipOutsideCI(t, "runs LibreOffice")
	t.Parallel()
	if _, err := exec.LookPath("soffice"); err != nil && os.Getenv("HANBEON_TEST_ALL") == "" {
		t.Skip("needs LibreOffice; .ci/run installs it")
	}
	file, dir := written(t, New(), sample(1)), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "s.xlsx"), file.Bytes(), 0o600))
	convert := exec.CommandContext(t.Context(), "soffice", "-env:UserInstallation=file://"+dir, "--headless", "--convert-to", "fods", "s.xlsx")
	convert.Dir = dir
	out, err := convert.CombinedOutput()
	require.NoError(t, err, "%s", out)
	saved, err := os.ReadFile(filepath.Join(dir, "s.fods"))
	require.NoError(t, err)

	for _, want := range []string{`date-value="2026-12-31T23:59:59"`, `value-type="float" office:value="11000"`, ">00012345<", ">12345678901234567890<", ">=1+1<", "미분류 (새 수단)"} {
		require.True(t, bytes.Contains(saved, []byte(want)), want)
	}
	require.False(t, bytes.Contains(saved, []byte("table:formula")))
}
