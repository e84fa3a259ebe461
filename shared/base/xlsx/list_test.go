package xlsx_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"hanbeon/shared/base/money"
	"hanbeon/shared/base/xlsx"
	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/short"
)

var texts = []string{"=1+1", "00123", "12345678901234567890", "1-2", "+82", " 감귤 <3kg> & 😀", "_x0041_"}

func sample(t *testing.T) []byte {
	t.Helper()
	rows := []xlsx.Row{{"", money.Won(15_000), time.Date(2026, 12, 31, 14, 59, 59, 999e6, time.UTC)}}
	for _, text := range texts {
		rows = append(rows, xlsx.Row{text, "", time.Time{}})
	}
	file, err := xlsx.List([]xlsx.Column{{Heading: "주문", Width: 20}, {Heading: "금액", Width: 10}, {Heading: "시각", Width: 20}}, rows)
	require.NoError(t, err)
	return file
}

func TestList_KeepsTextAsText(t *testing.T) {
	t.Parallel()
	book, err := excelize.OpenReader(bytes.NewReader(sample(t)))
	require.NoError(t, err)
	rows, err := book.GetRows("hanbeon")
	require.NoError(t, err)
	want := [][]string{{"주문", "금액", "시각"}, {"", "15,000", "2026-12-31 23:59:59"}}
	for _, text := range texts {
		want = append(want, []string{text})
	}
	require.Equal(t, want, rows)
}

func TestList_OpensInLibreOffice(t *testing.T) {
	short.SkipOutsideCI(t, "runs LibreOffice")
	t.Parallel()
	_, err := exec.LookPath("soffice")
	testkit.Need(t, "LibreOffice's soffice", err == nil)
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "list.xlsx"), sample(t), 0o600))
	// The filter quotes every cell that is text, and no other.
	out, err := exec.CommandContext(t.Context(), "soffice", "-env:UserInstallation=file://"+dir+"/profile", "--headless",
		"--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,true", "--outdir", dir, filepath.Join(dir, "list.xlsx")).CombinedOutput()
	require.NoError(t, err, "%s", out)
	csv, err := os.ReadFile(filepath.Join(dir, "list.csv"))
	require.NoError(t, err)
	require.Contains(t, string(csv), "2026-12-31 23:59:59\n\""+strings.Join(texts, "\",,\n\"")+"\",,")
}
