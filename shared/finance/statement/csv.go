package statement

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"io"
	"strconv"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/spool"
	"hanbeon/shared/base/text"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/payments/payment"
)

var csvHeadings = []string{
	"entryId", "at", "kind", "class", "byHand", "amount", "supply", "vat", "taxFreeAmount", "evidence", "gateway", "method", "issuer", "approvalNumber",
	"orderNo", "reference", "orderName", "customerId", "refundId", "pgOrderId", "paymentKey", "settledAmount", "fee", "feeVat", "payout", "paidOutOn",
	"easyPayProvider", "cardAmount", "walletAmount", "pointAmount", "taxExemptAmount", "cardEvidence", "cashReceiptEvidence", "otherEvidence", "membership", "loss",
}

func csvRow(l *books.Line) []string {
	cell, won := text.CSVCell, money.Won.Digits
	stated := func(figure *money.Won) string {
		if figure == nil {
			return ""
		}
		return won(*figure)
	}
	row := cmp.Or(l.Row, &books.Row{})
	var settled string
	if l.Row != nil {
		settled = won(row.Amount)
	}
	var byCard, byMoney, byPoints string
	if p := l.Parts; p != (payment.WalletParts{}) {
		byCard, byMoney, byPoints = won(p.Card), won(p.Money), won(p.Points)
	}
	return []string{
		l.EntryID, l.At.In(clock.KST).Format(time.RFC3339), string(l.Kind), string(l.Class), strconv.FormatBool(l.ByHand),
		won(l.Amount), won(l.Supply()), won(l.VAT), won(l.TaxFree), string(l.Evidence),
		string(l.Gateway), cell(cmp.Or(string(l.Method), l.MethodWord)), cell(l.Issuer), cell(l.ApprovalNumber),
		l.OrderNo(), cell(l.Reference), cell(l.OrderName), cell(l.CustomerID), cell(l.RefundID), l.PGOrderID, cell(l.PaymentKey),
		settled, stated(row.Fee), stated(row.FeeVAT), stated(row.Payout), row.PaidOutOn,
		cell(l.Wallet), byCard, byMoney, byPoints, won(l.TaxExempt),
		won(l.AmountBy(books.ByCard)), won(l.AmountBy(books.ByCashReceipt)), won(l.AmountBy(books.ByOther)), strconv.FormatBool(l.Membership), strconv.FormatBool(l.Loss),
	}
}

// csvFile keeps its finished rows in a temporary file until it is written.
type csvFile struct{ rows spool.Timeline }

// NewCSV returns an empty CSV file, which has one row for each entry, for programs to read. An unknown figure is
// left empty.
func NewCSV() File { return new(csvFile) }

// Add implements [File].
func (f *csvFile) Add(contents *books.Contents) error {
	var row bytes.Buffer
	out := csv.NewWriter(&row)
	out.UseCRLF = true
	for _, line := range contents.Lines {
		row.Reset()
		if err := cmp.Or(out.WriteAll([][]string{csvRow(line)}), f.rows.Add(line.At, row.Bytes())); err != nil {
			return err
		}
	}
	return nil
}

// Write implements [File].
func (f *csvFile) Write(_ *Statement, w io.Writer) error {
	out := bufio.NewWriterSize(w, 64<<10)
	headings, err := text.NewCSVWriter(out)
	if err = cmp.Or(err, headings.WriteAll([][]string{csvHeadings})); err != nil {
		return err
	}
	rows := f.rows.NewReader()
	for range f.rows.Len() {
		row, err := rows.Next()
		if err == nil {
			_, err = out.Write(row)
		}
		if err != nil {
			return err
		}
	}
	return out.Flush()
}

// Close implements [File].
func (f *csvFile) Close() { f.rows.Close() }
