package toss

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/text"
	"hanbeon/shared/gateway/gatewayhttp"
	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/payment"
)

// receiptObject is an issue or a cancel of a cash receipt, in a reply, in a day's list or in a payment's history.
type receiptObject struct {
	// Key is the receipt's key. In the row of a cancel it has the prefix "c_".
	Key         string             `json:"receiptKey"`
	OrderID     gatewayhttp.Text   `json:"orderId"`
	Type        string             `json:"type"`
	Transaction string             `json:"transactionType"`
	Status      string             `json:"issueStatus"`
	Amount      gatewayhttp.Number `json:"amount"`
	Number      gatewayhttp.Text   `json:"issueNumber"`
	URL         string             `json:"receiptUrl"`
	RequestedAt string             `json:"requestedAt"`
	Failure     errorObject        `json:"failure"`
	TaxFree     gatewayhttp.Number `json:"taxFreeAmount"`
	Identity    gatewayhttp.Text   `json:"customerIdentityNumber"`
	// OldNumber is where older API versions put the issue number.
	OldNumber gatewayhttp.Text `json:"approvalNumber"`
}

var receiptStatuses = map[string]payment.ReceiptStatus{
	"IN_PROGRESS": payment.ReceiptPending, "SENT": payment.ReceiptPending, "COMPLETED": payment.ReceiptIssued, "FAILED": payment.ReceiptFailed,
}

func (r receiptObject) row() cashreceipt.Row {
	row := cashreceipt.Row{
		Ref: string(r.OrderID), Key: r.Key, Cancel: r.Transaction == "CANCEL", Status: receiptStatuses[r.Status],
		Amount: max(r.Amount.Won(), -r.Amount.Won()), IssueNumber: string(cmp.Or(r.Number, r.OldNumber)), URL: r.URL, Failure: apperr.Reason(r.Failure),
		TaxFree: max(r.TaxFree.Won(), -r.TaxFree.Won()), Type: cashReceiptTypes[r.Type], Number: string(r.Identity),
	}
	if row.Cancel {
		row.Key = strings.TrimPrefix(r.Key, "c_")
	}
	if at := parseTime(r.RequestedAt); !at.IsZero() {
		row.Day = clock.DayOf(at)
	}
	return row
}

// shownReceipt returns the cash receipt that Toss has issued for the payment itself, or nil.
func (p paymentObject) shownReceipt() *payment.ShownReceipt {
	var history payment.ReceiptHistory
	for _, r := range p.CashReceipts {
		row := r.row()
		history.Add(row.Cancel, row.Status, row.Amount, row.Failure)
	}
	if p.cashReceipt() != nil {
		history.AddNamed(p.Total.Won())
	}
	return history.Shown()
}

// ReceiptCapabilities implements [gateway.ReceiptIssuer].
func (g *Gateway) ReceiptCapabilities() (cashreceipt.Capabilities, error) {
	can := cashreceipt.Capabilities{Secret: payment.KeysOf(g.config.ClientKey, extrasKey(g.config), false).Secret, Lists: true}
	if extrasKey(g.config) == "" {
		return can, apperr.Errorf(apperr.CodeReceiptRefused,
			"a widget key (gsk) cannot issue cash receipts; set TOSS_API_SECRET_KEY in the gateway secret to the sk key of the same MID and mode. Nothing was sent")
	}
	return can, nil
}

// IssueReceipt implements [gateway.ReceiptIssuer].
func (g *Gateway) IssueReceipt(ctx context.Context, call cashreceipt.Outgoing, orderName string) cashreceipt.Reply {
	kind := "소득공제"
	if call.Type == payment.CashReceiptBusiness {
		kind = "지출증빙"
	}
	return g.postReceipt(ctx, "/v1/cash-receipts", call.Ref, struct {
		OrderID   string    `json:"orderId"`
		OrderName string    `json:"orderName"`
		Amount    money.Won `json:"amount"`
		TaxFree   money.Won `json:"taxFreeAmount"`
		Type      string    `json:"type"`
		Number    string    `json:"customerIdentityNumber"`
	}{call.Ref, text.Truncate(orderName, maxOrderName), call.Amount, call.TaxFree, kind, call.Number})
}

// CancelReceipt implements [gateway.ReceiptIssuer].
func (g *Gateway) CancelReceipt(ctx context.Context, call cashreceipt.Outgoing) cashreceipt.Reply {
	return g.postReceipt(ctx, "/v1/cash-receipts/"+url.PathEscape(call.Key)+"/cancel", call.Ref, struct {
		Amount money.Won `json:"amount"`
	}{call.Amount})
}

func (g *Gateway) postReceipt(ctx context.Context, path, ref string, body any) cashreceipt.Reply {
	reply := g.extras.Send(ctx, gatewayhttp.Request{Method: http.MethodPost, Path: path, IdempotencyKey: ref, Body: body})
	var r receiptObject
	if reply.Status == http.StatusOK && reply.Decode(&r) && payment.CheckPaymentKey("receiptKey", r.Key) == nil {
		return cashreceipt.Reply{Answer: payment.Answer{Verdict: payment.Found}, Row: r.row()}
	}
	return cashreceipt.Reply{Answer: readError(onReceipt, reply)}
}

// ReceiptsOn implements [gateway.ReceiptLister].
func (g *Gateway) ReceiptsOn(ctx context.Context, day string) (rows []cashreceipt.Row, _ payment.Answer) {
	query := url.Values{"requestDate": {day}, "limit": {"5000"}}
	usedCursors := map[gatewayhttp.Text]bool{"": true}
	for {
		var page struct {
			Data    json.RawMessage  `json:"data"`
			HasNext gatewayhttp.Text `json:"hasNext"`
			Cursor  gatewayhttp.Text `json:"lastCursor"`
		}
		reply := g.extras.GetPage(ctx, "/v1/cash-receipts?"+query.Encode(), isThrottled)
		if reply.Status != http.StatusOK || !reply.Decode(&page) {
			answer := readError(onList, reply)
			if rowOf(answer.Reason.Code).outsideContract {
				answer.Verdict = payment.Refused
			}
			return nil, answer
		}
		// hanbeon issues a receipt again if a complete list lacks it. So the list counts as complete only if a page
		// says that it is the last. A missing or repeated cursor would make this loop endless.
		data, isList := decodeReceipts(page.Data)
		hasNext := page.HasNext.Bool()
		if !isList || hasNext == nil || *hasNext && usedCursors[page.Cursor] {
			return nil, reply.Unreadable()
		}
		for _, r := range data {
			rows = append(rows, r.row())
		}
		if !*hasNext {
			return rows, payment.Answer{Verdict: payment.Found}
		}
		usedCursors[page.Cursor] = true
		query.Set("cursor", string(page.Cursor))
	}
}

// decodeReceipts reads the rows of a page. It takes null for a day with no rows.
func decodeReceipts(data json.RawMessage) (rows []receiptObject, isList bool) {
	isList = gatewayhttp.Decode(data, &rows) && (rows != nil || string(data) == "null")
	return rows, isList
}
