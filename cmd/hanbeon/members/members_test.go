package members_test

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"hanbeon/cmd/hanbeon/members"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing"
)

const (
	key    = "Z2FtZ3l1bC1jbHViLW1lbWJlci1udW1iZXItb25lLi4="
	header = "reference,customerId,billingKey,customerKey,amount,orderName,interval,paidThrough,billingDay,taxFreeAmount,product"
	row    = "old-1,m-1," + key + ",shop_1,9900,감귤 클럽,month,2027-01-30,31,900,club"
)

// cells maps a column's name to a value that replaces the usual row's.
type cells map[string]string

// fileOf returns a CSV file. Each row is the usual row, with a reference, a customer and a key of its own.
func fileOf(rows ...cells) string {
	var text strings.Builder
	out, names := csv.NewWriter(&text), strings.Split(header, ",")
	_ = out.Write(names)
	for i, changes := range rows {
		record := strings.Split(row, ",")
		if i > 0 {
			record[0], record[1], record[2] = fmt.Sprint("old-", i+1), fmt.Sprint("m-", i+1), fmt.Sprint(i, key)
		}
		for name, value := range changes {
			record[slices.Index(names, name)] = value
		}
		_ = out.Write(record)
	}
	out.Flush()
	return text.String()
}

func read(t *testing.T, text string) *members.File {
	t.Helper()
	file, err := members.Read(strings.NewReader(text), "")
	require.NoError(t, err)
	return file
}

// requireProblems takes the start of each problem, in the form "E2 amount must".
func requireProblems(t *testing.T, file *members.File, want ...string) {
	t.Helper()
	var got []string
	for _, p := range file.Problems {
		got = append(got, fmt.Sprintf("%s%d %s", p.Column, p.Row, p.Detail))
	}
	require.Len(t, got, len(want), strings.Join(got, "\n"))
	for i := range want {
		require.True(t, strings.HasPrefix(got[i], want[i]), "want %q\ngot  %q", want[i], got[i])
	}
}

func inKorea(t time.Time) string { return t.In(clock.KST).Format("2006-01-02 15:04:05.999") }

func TestRead_GivesTheSameMemberHoweverItIsWritten(t *testing.T) {
	t.Parallel()
	want := billing.ImportedMember{
		Plan:      billing.Plan{Price: billing.Price{Amount: 9900, TaxFree: 900}, Name: "감귤 클럽", Interval: billing.Monthly},
		Reference: "old-1", CustomerID: "m-1", BillingKey: key, CustomerKey: "shop_1", Product: "club",
		PaidThrough: time.Date(2027, 1, 31, 1, 0, 0, 0, time.UTC), BillingDay: 31,
	}
	clean := header + "\n" + row + "\n"
	for name, text := range map[string]string{
		"clean":                 clean,
		"BOM and CRLF":          "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"lone CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"title and empty rows":  "회원 목록, 2027년 1월\n\n" + header + "\n,,,\n  \n" + row + "\n\n,,,,,,,,,,\n",
		"semicolons":            "sep=;\n" + strings.ReplaceAll(strings.ReplaceAll(clean, ",", ";"), "9900", "9,900"),
		"tabs, an empty column": strings.ReplaceAll(clean, ",", "\t\t"),
		"spaces":                strings.ReplaceAll(clean, ",", "\u00a0, "),
		"decomposed Hangul":     norm.NFD.String(clean),
		"a repeated header":     clean + "\ufeff" + header + "\n",
		"an extra column":       "memo," + header + "\n\"two\nlines, \"\"quoted\"\"\"," + row,
		"a trailing comma":      header + "\n" + row + ",",
		"other letter case":     "REFERENCE,Customer ID,billing_key,customer-key,Amount (KRW),ORDER_NAME,Interval,Paid Through*,billing day,tax_free,Product\n" + row,
		"Korean headings":       "구독번호,회원 ID,빌링키,고객키,결제금액(원),상품명,결제주기,이용종료일,정기결제일,면세금액,상품코드\n" + row,
		"own name wins":         "상품명," + header + "\n다른 이름," + row,
		"guarded text":          strings.Replace(clean, "m-1", `="m-1"`, 1),
		"won sign":              fileOf(cells{"amount": "9,900원", "taxFreeAmount": "₩900"}),
		"decimal columns":       fileOf(cells{"amount": "9900.00", "taxFreeAmount": "900.0000", "billingDay": "31.0"}),
		"three decimals":        fileOf(cells{"amount": "9,900.000 KRW"}),
		"Korean words":          fileOf(cells{"interval": "1개월", "billingDay": "말일"}),
		"English words":         fileOf(cells{"interval": "Monthly", "billingDay": "31일"}),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file := read(t, text)
			requireProblems(t, file)
			require.Len(t, file.Members, 1)
			require.Equal(t, want, file.Members[0].ImportedMember)
		})
	}
}

func TestRead_TakesADatabasesNullAsEmpty(t *testing.T) {
	t.Parallel()
	m := read(t, fileOf(cells{"billingDay": "NULL", "taxFreeAmount": "-", "product": `\N`, "customerKey": "'007"})).Members[0]
	require.Equal(t, []any{false, 0, "0", "", "007"}, []any{m.Invalid, m.BillingDay, m.TaxFree.Digits(), m.Product, m.CustomerKey})
}

func TestRead_Dates(t *testing.T) {
	t.Parallel()
	for firstCharge, spellings := range map[string][]string{
		"2027-02-01 10:00:00": {
			"2027-01-31", "2027/1/31", "2027. 1. 31.", "20270131", "2027년 1월 31일 일요일", "2027-01-31 (일)", "２０２７－０１－３１", "46418",
			"2027-01-31 00:00:00", "2027-01-31T00:00:00.000", "2027-01-31 오전 12:00:00", "1/31/2027 12:00:00 AM", "1/31/2027 0:00",
			"31/01/2027", "31.01.2027", "31-JAN-27", "31 Jan 2027", "Sunday, January 31, 2027",
		},
		"2027-01-31 15:30:00": {
			"2027-01-31 15:30", "2027-01-31T15:30:00", "2027. 1. 31 오후 3:30:00", "2027-01-31 3:30 PM", "20270131153000", "46418.6458333333",
			"2027-01-31T06:30:00Z", "2027-01-31 06:30:00 UTC", "2027-01-31 06:30:00+00", "2027-01-31 15:30:00.000000 +0900", "2027-01-31 15:30:00 KST",
			"2027-01-31T15:30+09:00[Asia/Seoul]", "2027-01-30T22:30:00-08:00", "2027-01-31 15:30:00 +0900 KST", "1801377000", "1801377000000",
		},
		"2027-01-31 00:00:00":     {"2027-01-31T00:00:00+09:00", "2027-01-30T15:00:00Z"},
		"2027-01-31 23:59:59.999": {"2027-01-31 23:59:59.999999"},
		"2027-03-04 10:00:00":     {"03/03/2027"},
	} {
		for _, spelling := range spellings {
			file := read(t, fileOf(cells{"paidThrough": spelling, "billingDay": ""}))
			require.Empty(t, file.Problems, spelling)
			require.Equal(t, firstCharge, inKorea(file.Members[0].PaidThrough), spelling)
		}
	}
	for problem, spellings := range map[string][]string{
		"must be a date":        {"today", "1/31", "2027-01", "2027-02-30", "2027-01-31 25:00", "2027-01-31 10:00 EST", "9900", "0000-00-00"},
		"could be day/month":    {"02/03/2027", "2.3.2027 10:00"},
		"has a year of two":     {"27/01/28", "1/31/27"},
		"is a placeholder":      {"9999-12-31", "1970-01-01"},
		"is only # signs":       {"########"},
		"has no value":          {"", "NULL"},
		"is the error of a for": {"#VALUE!"},
	} {
		for _, spelling := range spellings {
			requireProblems(t, read(t, fileOf(cells{"paidThrough": spelling})), "H2 paidThrough "+problem)
		}
	}
}

func TestRead_TakesTheOrderOfDayAndMonthFromTheColumn(t *testing.T) {
	t.Parallel()
	on := func(day string) cells { return cells{"paidThrough": day, "billingDay": ""} }
	require.Equal(t, "2027-03-03 10:00:00", inKorea(read(t, fileOf(on("02/03/2027"), on("13/03/2027"))).Members[0].PaidThrough))
	require.Equal(t, "2027-02-04 10:00:00", inKorea(read(t, fileOf(on("02/03/2027"), on("03/13/2027"))).Members[0].PaidThrough))
	requireProblems(t, read(t, fileOf(on("13/03/2027"), on("03/13/2027"))), "H2 paidThrough has the day first in some", "H3 paidThrough has the day first in some")
}

func TestRead_NamesEachBadCell(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"several in one row": {
			fileOf(cells{}, cells{"reference": "", "amount": "99", "interval": "day", "product": strings.Repeat("가", 65)}),
			[]string{"A3 reference has no value", "E3 amount must be a whole number of won from 100", "G3 interval must be week", "K3 product has 65"},
		},
		"rows as a spreadsheet counts them": {
			"title\n\n" + fileOf(cells{"orderName": "two\nlines"}, cells{"amount": "x"}), []string{"E5 amount must"},
		},
		"a point that may group thousands": {fileOf(cells{"amount": "100.000"}), []string{"E2 amount must"}},
		"a fraction":                       {fileOf(cells{"amount": "9900.5"}), []string{"E2 amount must"}},
		"a rounded amount":                 {fileOf(cells{"amount": "1.49E+04"}), []string{"E2 amount is written like"}},
		"too much tax-free":                {fileOf(cells{"taxFreeAmount": "9901"}), []string{"J2 taxFreeAmount must"}},
		"the day of the last paid day":     {fileOf(cells{"billingDay": "30"}), []string{"I2 billingDay 30 does not agree with the first charge, which is on 2027-01-31 in Korea; paidThrough must be the last paid day"}},
		"a weekly billing day":             {fileOf(cells{"interval": "week"}), []string{"I2 billingDay is only"}},
		"ids that became numbers": {
			fileOf(cells{"customerId": "1234.0", "customerKey": "1.23E+11"}), []string{"B2 customerId was turned into a number", "D2 customerKey was turned into a number"},
		},
		"a masked key":      {fileOf(cells{"billingKey": "Z2Ft****Li4="}), []string{"C2 billingKey is masked"}},
		"a lost name":       {fileOf(cells{"orderName": "?? ??"}), []string{"F2 orderName has lost characters"}},
		"swapped keys":      {fileOf(cells{"billingKey": "shop_1", "customerKey": key}), []string{"D2 customerKey looks like a billing key"}},
		"key as reference":  {fileOf(cells{"reference": "sub:" + key}), []string{"A2 reference has the same text as billingKey"}},
		"an unquoted comma": {strings.Replace(fileOf(cells{}), "9900", "9,900", 1), []string{"2 the row has more cells than the header"}},
		"a total":           {fileOf(cells{}) + "합계,,,,9900\n", []string{"3 most cells are empty"}},
		"a sorted header":   {"old-0" + row[5:] + "\n" + fileOf(cells{}), []string{"1 this looks like a member"}},

		"one reference twice":       {fileOf(cells{}, cells{"reference": "old-1"}), []string{"A3 reference is also in row 2"}},
		"one key, two customers":    {fileOf(cells{}, cells{"billingKey": key}), []string{"C3 billingKey is also in row 2"}},
		"one key, two products":     {fileOf(cells{}, cells{"billingKey": key, "customerId": "m-1", "product": "box"}), nil},
		"one key, two customerKeys": {fileOf(cells{}, cells{"billingKey": key, "customerId": "m-1", "product": "box", "customerKey": "x"}), []string{"D3 customerKey differs from row 2"}},
		"one product twice":         {fileOf(cells{}, cells{"customerId": "m-1", "orderName": "플러스"}), []string{"B3 customerId has the same product in row 2"}},
		"one name twice":            {fileOf(cells{}, cells{"customerId": "m-1", "product": ""}), []string{"B3 customerId has the same orderName in row 2"}},
		"two names, no product":     {fileOf(cells{"product": ""}, cells{"customerId": "m-1", "product": "", "orderName": "상자"}), nil},
		"a product misspelled":      {fileOf(cells{}, cells{"product": "Club"}), []string{"K3 product is spelled differently in row 2"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			requireProblems(t, read(t, c.text), c.want...)
		})
	}
}

func TestCheckDates_RefusesTheRowsThatTheStackIsNotAskedAbout(t *testing.T) {
	t.Parallel()
	file := read(t, fileOf(cells{}, cells{"amount": "x"}, cells{"paidThrough": "2027-03-30"}))
	file.CheckDates(time.Date(2027, 1, 31, 10, 0, 0, 0, clock.KST))
	requireProblems(t, file, "E3 amount must", "H3 paidThrough must be in the future")
	require.Len(t, file.Notes, 1)
	require.Contains(t, file.Notes[0], "Row 4: paidThrough is more than one period ahead")
}

func TestRead_RefusesAWholeFileWithItsCause(t *testing.T) {
	t.Parallel()
	clean := fileOf(cells{})
	cp949, _ := korean.EUCKR.NewEncoder().String(clean)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for cause, text := range map[string]string{
		"not UTF-8 (line 2). It is probably CP949": cp949,
		"not UTF-8 but UTF-16":                     utf16,
		"it is UTF-16, compressed":                 utf16[2:],
		"old .xls workbook, or has a password":     "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
		"HTML or XML table":                        "<table><tr><td>reference</td></tr></table>",
		"another kind of zip file":                 "PK\x03\x04",
		"the file is empty":                        "\ufeff\r\n",
		"no members under the header in row 1":     header,
		"no row is a header":                       row,
		"has no column for paidThrough":            strings.Replace(clean, "paidThrough", "다음결제일", 1),
		"columns A and F are both amount":          "Amount," + clean,
		"row 2, column L: a quotation mark":        header + ",memo\n" + row + ",\"open\n" + row + ",\n",
	} {
		_, err := members.Read(strings.NewReader(text), "")
		require.ErrorContains(t, err, cause)
	}
}

func TestRead_Notes(t *testing.T) {
	t.Parallel()
	require.Empty(t, read(t, fileOf(cells{})).Notes)
	for note, text := range map[string]string{
		`not read: A "status"`:                                  "status," + header + "\nCANCELED," + row,
		"Row 2: paidThrough is a time with no zone":             fileOf(cells{"paidThrough": "2027-01-31 09:00"}),
		"Row 2: The first charge is on the last day of a short": fileOf(cells{"paidThrough": "2027-02-27", "billingDay": ""}),
		"Row 2: paidThrough is midnight with a zone":            fileOf(cells{"paidThrough": "2027-01-31T15:00:00.000Z"}),
		"read as the exact time of the first charge":            fileOf(cells{"paidThrough": "2027-02-01 00:00:00+00"}),
		"Row 2: There is no product":                            fileOf(cells{"product": "NULL"}),
		"customerKey has values of digits only":                 fileOf(cells{"customerKey": "1012345678"}),
	} {
		notes := read(t, text).Notes
		require.Len(t, notes, 1, note)
		require.Contains(t, notes[0], note)
	}
}

// The seeds put the key in each column, and in the header.
func FuzzRead_NeverQuotesAKey(f *testing.F) {
	for name := range strings.SplitSeq(header, ",") {
		f.Add(fileOf(cells{name: key}, cells{name: "2027-01-31 " + key, "billingKey": ""}))
		f.Add(strings.Replace(fileOf(cells{}), name, key, 1))
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := members.Read(strings.NewReader(text), "")
		said := fmt.Sprint(err)
		if err == nil {
			said = fmt.Sprint(file.Problems, file.Notes)
		}
		require.NotContains(t, strings.ToLower(said), strings.ToLower(key[:24]))
	})
}

func TestRead_AWorkbookThatLibreOfficeWrote(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile("testdata/libreoffice.xlsx")
	require.NoError(t, err)
	file := read(t, string(data))
	var got []string
	for _, m := range file.Members[:3] {
		got = append(got, fmt.Sprintln(m.Row, m.Reference, m.CustomerID, m.BillingKey, m.CustomerKey, m.Amount, m.TaxFree, m.Interval, inKorea(m.PaidThrough), m.Product))
	}
	require.Equal(t, []string{
		"4 123456789012 000042 key-1 007 9900 0 month 2027-02-04 10:00:00 club\n",
		"5 old-5 m-2 key-2 c-2 9900 1100 year 2027-02-03 15:30:00 club\n",
		"6 old-6 m-3 key-3 c-3 9900 0 week 2027-03-04 10:00:00 \n",
	}, got)
	requireProblems(t, file, "B7 customerId was turned into a date", "C7 billingKey is the error of a formula", "D7 customerKey is stored as a number",
		"E7 amount must be a whole number", "8 the row is hidden")
	require.Contains(t, file.Notes, `Only the sheet "회원" is read.`)
}

// workbook has the header and two members on each sheet.
func workbook(t *testing.T, change func(*excelize.File) error, sheets ...string) *bytes.Buffer {
	t.Helper()
	book := excelize.NewFile()
	records, err := csv.NewReader(strings.NewReader(fileOf(cells{}, cells{}))).ReadAll()
	require.NoError(t, err)
	for _, name := range sheets {
		_, err = book.NewSheet(name)
		require.NoError(t, err)
		for i, record := range records {
			require.NoError(t, book.SetSheetRow(name, fmt.Sprint("A", i+1), &record))
		}
	}
	require.NoError(t, change(book))
	saved, err := book.WriteToBuffer()
	require.NoError(t, err)
	return saved
}

func TestRead_Workbooks(t *testing.T) {
	t.Parallel()
	for problem, column := range map[string]struct {
		top    string
		values []any
	}{
		"D3 customerKey is stored as a number, and has probably lost leading zeros": {"D2", []any{"00123", 124}},
		"H3 paidThrough is text that Excel did not take as a date":                  {"H2", []any{46417, "30/01/2027"}},
	} {
		saved := workbook(t, func(book *excelize.File) error { return book.SetSheetCol("a", column.top, &column.values) }, "a")
		requireProblems(t, read(t, saved.String()), problem)
	}

	twoLists := workbook(t, func(book *excelize.File) error { return book.SetCellValue("b", "A2", "from-b") }, "a", "b").String()
	_, err := members.Read(strings.NewReader(twoLists), "")
	require.EqualError(t, err, `the sheets "a", "b" each list members; choose one with --sheet`)
	_, err = members.Read(strings.NewReader(twoLists), "c")
	require.ErrorContains(t, err, "--sheet must name one of")
	file, err := members.Read(strings.NewReader(twoLists), "B")
	require.NoError(t, err)
	require.Equal(t, "from-b", file.Members[0].Reference)

	oneHidden := workbook(t, func(book *excelize.File) error { return book.SetSheetVisible("a", false) }, "a", "b")
	require.Equal(t, []string{`Only the sheet "b" is read.`}, read(t, oneHidden.String()).Notes)
}

// A library that writes formulas does not calculate them. An optional cell would pass for empty.
func TestRead_AFormulaWithNoResult(t *testing.T) {
	t.Parallel()
	saved := workbook(t, func(book *excelize.File) error {
		return cmp.Or(book.SetCellValue("a", "J2", nil), book.SetCellFormula("a", "J2", "E2/11"))
	}, "a")
	requireProblems(t, read(t, saved.String()), "J2 taxFreeAmount is a formula with no saved result")
}
