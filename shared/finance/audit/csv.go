package audit

import (
	"fmt"
	"io"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/text"
)

// WriteCSV writes reports for a spreadsheet. Each day has its gateways' totals, followed by its differences.
func WriteCSV(w io.Writer, reports ...Report) error {
	out, err := text.NewCSVWriter(w)
	if err != nil {
		return err
	}
	rows := [][]string{{"kind", "gateway", "time (KST)", "amount here", "amount at gateway", "pgOrderId", "paymentKey", "reference", "orderName", "note"}}
	for _, report := range reports {
		rows = append(rows, rowsOf(report)...)
	}
	return out.WriteAll(rows)
}

func rowsOf(report Report) (rows [][]string) {
	for _, s := range report.Gateways {
		charged, returned := s.AtGateway.Charged.Digits(), (-s.AtGateway.Returned).Digits()
		note := fmt.Sprintf("differences: %d", s.Differences)
		if s.Error != "" {
			charged, returned, note = "", "", "not compared: "+s.Error
		}
		rows = append(rows,
			[]string{"total_charged", string(s.Gateway), report.Day, s.Here.Charged.Digits(), charged, "", "", "", "", note},
			[]string{"total_returned", string(s.Gateway), report.Day, (-s.Here.Returned).Digits(), returned, "", "", "", "", note})
	}
	for _, d := range report.Differences {
		rows = append(rows, []string{
			string(d.Kind), string(d.Gateway), d.At.In(clock.KST).Format(time.DateTime), d.Here.Digits(), d.AtGateway.Digits(),
			text.CSVCell(d.PGOrderID), text.CSVCell(d.PaymentKey), text.CSVCell(d.Reference), text.CSVCell(d.OrderName), "",
		})
	}
	return rows
}
