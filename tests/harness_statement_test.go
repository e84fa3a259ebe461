package tests

import (
	"bytes"
	"encoding/csv"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"hanbeon/shared/base/money"
	"hanbeon/shared/finance/statement"
)

// statement waits for a month's statement, which it starts if there is none.
func (w *world) statement(month string) statement.Report {
	w.t.Helper()
	w.Wait()
	w.call(get, "/statements/"+month, nil)
	w.Wait()
	return decode[statement.Report](w.call(get, "/statements/"+month, nil).is(http.StatusOK))
}

// remade has a month's statement made again, and waits for it.
func (w *world) remade(month string) statement.Report {
	w.t.Helper()
	w.call(post, "/statements/"+month, nil).is(http.StatusAccepted)
	return w.statement(month)
}

// entriesOf returns the CSV's rows, each by its headings.
func entriesOf(t *testing.T, report statement.Report) (entries []map[string]string) {
	t.Helper()
	rows, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(download(t, report.Files.CSV), []byte("\uFEFF")))).ReadAll()
	require.NoError(t, err)
	for _, row := range rows[1:] {
		entry := map[string]string{}
		for i, heading := range rows[0] {
			entry[heading] = row[i]
		}
		entries = append(entries, entry)
	}
	return entries
}

// sheetOf returns a sheet as it is shown, a line for each row with "|" between its cells.
func sheetOf(t *testing.T, report statement.Report, name string) string {
	t.Helper()
	book, err := excelize.OpenReader(bytes.NewReader(download(t, report.Files.XLSX)))
	require.NoError(t, err)
	rows, err := book.GetRows(name)
	require.NoError(t, err)
	var text strings.Builder
	for _, row := range rows {
		text.WriteString(strings.ReplaceAll(strings.Join(row, "|")+"\n", " |", "|"))
	}
	return strings.ReplaceAll(text.String(), " \n", "\n")
}

func totals(charged, refunded, fees, payout money.Won) statement.Totals {
	return statement.Totals{Charged: charged, Refunded: refunded, Net: charged - refunded, Fees: &fees, Payout: &payout}
}

// marchOn returns March's statement as the daily run of that morning leaves it.
func (w *world) marchOn(day string) statement.Report {
	w.t.Helper()
	w.runDailyJobOn(day)
	return decode[statement.Report](w.call(get, "/statements/2090-03", nil).is(http.StatusOK))
}

// equalsItsRemake checks that reading March's orders again changes nothing.
func (w *world) equalsItsRemake(report statement.Report) {
	w.t.Helper()
	remade := w.remade("2090-03")
	remade.MadeAt, remade.Files = report.MadeAt, report.Files
	require.Equal(w.t, report, remade)
}
