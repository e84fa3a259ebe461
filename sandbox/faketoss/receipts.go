package faketoss

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"hanbeon/sandbox/fakepg"
)

// What Toss's documents leave open about cash receipts.
const (
	// ReceiptListLags leaves a row out of the day's list for the gateway's lag.
	ReceiptListLags fakepg.Quirk = "receipt_list_lags"
	// ForgetsReceiptIssues replays no reply to an issue, so a repeat gets DUPLICATED_CASH_RECEIPT.
	ForgetsReceiptIssues fakepg.Quirk = "forgets_receipt_issues"
	// NegatesReceiptCancels shows a cancel's amount with a minus sign.
	NegatesReceiptCancels fakepg.Quirk = "negates_receipt_cancels"
	// KeepsReceiptKey gives a cancel's row the receipt's own key, with no prefix.
	KeepsReceiptKey fakepg.Quirk = "keeps_receipt_key"
	// HidesReceiptHistory leaves a payment's cashReceipts null, so that only cashReceipt tells of its receipt.
	HidesReceiptHistory fakepg.Quirk = "hides_receipt_history"
)

// RefusesReceiptList is a defect that has been seen with a test key: the list fails for want of a business number.
const RefusesReceiptList fakepg.Quirk = "refuses_receipt_list"

func receiptQuirks() []fakepg.Quirk {
	return []fakepg.Quirk{
		ReceiptListLags, ForgetsReceiptIssues, NegatesReceiptCancels, KeepsReceiptKey, HidesReceiptHistory,
		fakepg.KeepsReceiptOnRefund, fakepg.RefusesEarlyReceiptCancel,
	}
}

const receiptsPath = "/v1/cash-receipts"

var (
	receiptTypes   = map[fakepg.ReceiptType]string{fakepg.PersonalReceipt: "소득공제", fakepg.BusinessReceipt: "지출증빙"}
	issueStatuses  = map[fakepg.TaxAnswer]string{fakepg.TaxPending: "IN_PROGRESS", fakepg.TaxAccepted: "COMPLETED", fakepg.TaxRejected: "FAILED"}
	identityNumber = regexp.MustCompile(`^\d{1,30}$`)
)

// parseReceipts reads a request under [receiptsPath].
func parseReceipts(g *fakepg.Gateway, r *http.Request, merchant string, req request) fakepg.Call {
	rest, ref := strings.TrimPrefix(r.URL.Path, receiptsPath), r.Header.Get("Idempotency-Key")
	key, isCancel := strings.CutSuffix(strings.TrimPrefix(rest, "/"), "/cancel")
	switch {
	case r.Method == http.MethodGet && rest == "":
		return fakepg.Call{Op: fakepg.OpReceiptList, Do: func() fakepg.Reply { return listReceipts(g, r.URL.Query(), merchant) }}
	case r.Method == http.MethodPost && rest == "":
		return fakepg.Call{
			Op: fakepg.OpReceiptIssue, OrderID: req.OrderID, Ref: ref, Refusal: "INVALID_CASH_RECEIPT_INFO",
			Do: func() fakepg.Reply { return issueReceipt(g, merchant, ref, req) },
		}
	case r.Method == http.MethodPost && isCancel:
		receipt, _ := g.Receipt(key)
		return fakepg.Call{
			Op: fakepg.OpReceiptCancel, OrderID: receipt.OrderID, Ref: ref, Partial: req.Amount != 0,
			Do: func() fakepg.Reply { return cancelReceipt(g, receipt, merchant, ref, req.Amount) },
		}
	default:
		return fakepg.Call{Do: func() fakepg.Reply { return fail("NOT_FOUND") }}
	}
}

// issueReceipt accepts an identity number that does not fit the receipt's type, as Toss has been seen to do.
func issueReceipt(g *fakepg.Gateway, merchant, ref string, req request) fakepg.Reply {
	const maxOrderName = 100
	asked := fakepg.ReceiptRequest{
		OrderID: req.OrderID, OrderName: req.OrderName, Merchant: merchant, Number: req.Identity, Amount: req.Amount, TaxFree: req.TaxFree, Ref: ref,
	}
	for kind, word := range receiptTypes {
		if word == req.Type {
			asked.Type = kind
		}
	}
	switch {
	case !validOrderID(req.OrderID), req.OrderName == "", utf8.RuneCountInString(req.OrderName) > maxOrderName, asked.Type == "",
		req.Amount < 1, req.TaxFree < 0, req.TaxFree > req.Amount:
		return fail("INVALID_REQUEST")
	case !identityNumber.MatchString(req.Identity):
		return fail("INVALID_CASH_RECEIPT_INFO")
	}
	receipt, err := g.IssueReceipt(asked)
	if err != nil {
		return fail("DUPLICATED_CASH_RECEIPT")
	}
	return g.OK(showReceiptRow(g, receipt, receipt.Issue()))
}

// cancelReceipt refuses with the codes of a payment's cancel, because Toss lists none for this call.
func cancelReceipt(g *fakepg.Gateway, receipt fakepg.Receipt, merchant, ref string, amount int64) fakepg.Reply {
	if receipt.Key == "" || receipt.Merchant != merchant {
		return fail("NOT_FOUND")
	}
	asked := fakepg.ReceiptCancel{Ref: ref}
	if amount != 0 {
		asked.Amount = &amount
	}
	switch receipt, err := g.CancelReceipt(receipt.Key, asked); {
	case err == nil:
		return g.OK(showReceiptRow(g, receipt, receipt.Rows[len(receipt.Rows)-1]))
	case errors.Is(err, fakepg.ErrOverBalance):
		return fail("NOT_CANCELABLE_AMOUNT")
	default:
		return fail("NOT_CANCELABLE_PAYMENT")
	}
}

// listReceipts lists the rows that were requested on a day, those of the gateway's own receipts too.
func listReceipts(g *fakepg.Gateway, query url.Values, merchant string) fakepg.Reply {
	const maxLimit = 10_000
	day, dayErr := time.ParseInLocation(time.DateOnly, query.Get("requestDate"), fakepg.KST)
	cursor, cursorErr := strconv.Atoi(cmp.Or(query.Get("cursor"), "0"))
	limit, limitErr := strconv.Atoi(cmp.Or(query.Get("limit"), "100"))
	if cmp.Or(dayErr, cursorErr, limitErr) != nil || limit < 1 || limit > maxLimit {
		return fail("INVALID_REQUEST")
	}
	if g.Has(RefusesReceiptList) {
		return fail("NOT_FOUND_MERCHANT_BUSINESS_NUMBER")
	}
	listedUpTo := g.Now()
	if g.Has(ReceiptListLags) {
		listedUpTo = listedUpTo.Add(-g.Lag())
	}
	rows := []receiptRowObject{}
	for _, receipt := range g.Receipts("") {
		for _, row := range receipt.Rows {
			hidden := row.At.After(listedUpTo) || receipt.ShownAt.After(g.Now())
			if receipt.Merchant == merchant && row.Serial > cursor && fakepg.DayOf(row.At).Equal(day) && !hidden {
				rows = append(rows, showReceiptRow(g, receipt, row))
			}
		}
	}
	slices.SortFunc(rows, func(a, b receiptRowObject) int { return a.serial - b.serial })
	page := rows[:min(limit, len(rows))]
	if len(page) > 0 {
		cursor = page[len(page)-1].serial
	}
	return g.OK(object{"data": page, "hasNext": len(rows) > limit, "lastCursor": cursor})
}

type receiptRowObject struct {
	Key         string         `json:"receiptKey"`
	OrderID     string         `json:"orderId"`
	OrderName   string         `json:"orderName"`
	Type        string         `json:"type"`
	IssueNumber string         `json:"issueNumber"`
	URL         string         `json:"receiptUrl"`
	Business    string         `json:"businessNumber"`
	Transaction string         `json:"transactionType"`
	Amount      int64          `json:"amount"`
	TaxFree     int64          `json:"taxFreeAmount"`
	Status      string         `json:"issueStatus"`
	Failure     *failureObject `json:"failure"`
	Identity    string         `json:"customerIdentityNumber"`
	RequestedAt *string        `json:"requestedAt"`

	serial int
}

func showReceiptRow(g *fakepg.Gateway, receipt fakepg.Receipt, row fakepg.ReceiptRow) receiptRowObject {
	o := receiptRowObject{
		Key: receipt.Key, OrderID: receipt.OrderID, OrderName: receipt.OrderName, Type: receiptTypes[receipt.Type], IssueNumber: receipt.IssueNumber(),
		URL: receipt.URL(), Business: "0000000000", Transaction: "CONFIRM", Amount: row.Amount, TaxFree: row.TaxFree, Status: issueStatuses[row.Answer],
		Identity: receipt.Number, RequestedAt: stamp(row.At), serial: row.Serial,
	}
	if row.Answer == fakepg.TaxRejected {
		o.Failure = &failureObject{"NTS_ERROR", "[TS4] 국세청이 요청을 받아들이지 않았습니다."}
	}
	if row.Cancel {
		o.Transaction = "CANCEL"
		if !g.Has(KeepsReceiptKey) {
			o.Key = "c_" + o.Key
		}
		if g.Has(NegatesReceiptCancels) {
			o.Amount, o.TaxFree = -o.Amount, -o.TaxFree
		}
	}
	return o
}

// addReceipts adds the receipts that Toss has issued for the payment itself. Toss calls the history unordered, so
// the newest row is first here.
func (o *paymentObject) addReceipts(g *fakepg.Gateway, p fakepg.Payment) {
	for _, receipt := range g.ShownReceipts(p.Key) {
		if issue := receipt.Issue(); p.Status == fakepg.Paid {
			o.CashReceipt = object{
				"type": receiptTypes[receipt.Type], "receiptKey": receipt.Key, "issueNumber": receipt.IssueNumber(), "receiptUrl": receipt.URL(),
				"amount": issue.Amount, "taxFreeAmount": issue.TaxFree,
			}
		}
		for _, row := range receipt.Rows {
			o.CashReceipts = append(o.CashReceipts, showReceiptRow(g, receipt, row))
		}
	}
	slices.Reverse(o.CashReceipts)
	if g.Has(HidesReceiptHistory) {
		o.CashReceipts = nil
	}
}
