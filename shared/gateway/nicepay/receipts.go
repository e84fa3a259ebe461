package nicepay

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway/gatewayhttp"
	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/payment"
)

// receiptStatus is what one of NICEPAY's statuses says: whether the row is an issue or a cancel, and how that stands.
type receiptStatus struct {
	cancel bool
	status payment.ReceiptStatus
}

// withdrawn is the status of an issue that was cancelled before the tax office saw it. That one row stands for both an
// issue and its cancel, so receiptStatuses does not have it.
const withdrawn = "issueReqCancelled"

var receiptStatuses = map[string]receiptStatus{
	"issueRequested":     {status: payment.ReceiptPending},
	"issued":             {status: payment.ReceiptIssued},
	"issueFailed":        {status: payment.ReceiptFailed},
	"cancelRequested":    {cancel: true, status: payment.ReceiptPending},
	"cancelled":          {cancel: true, status: payment.ReceiptIssued},
	"cancelFailed":       {cancel: true, status: payment.ReceiptFailed},
	"cancelReqCancelled": {cancel: true, status: payment.ReceiptFailed},
}

// paymentReceipt is a row of a payment's cashReceipts.
type paymentReceipt struct {
	TID string `json:"receiptTid"`
	// OriginalTID is the payment's tid, or that of its partial cancel.
	OriginalTID string             `json:"orgTid"`
	Amount      gatewayhttp.Number `json:"amount"`
	Status      string             `json:"status"`
	Type        string             `json:"receiptType"`
	Number      gatewayhttp.Text   `json:"issueNo"`
	URL         string             `json:"receiptUrl"`
}

// shownReceipt returns the cash receipt that NICEPAY has issued for the payment itself, or nil.
func (p paymentObject) shownReceipt() *payment.ShownReceipt {
	var history payment.ReceiptHistory
	for _, r := range p.CashReceipts {
		row, amount := receiptStatuses[r.Status], max(r.Amount.Won(), -r.Amount.Won())
		if r.Status == withdrawn {
			row = receiptStatuses["cancelled"]
		}
		if r.Status == withdrawn || row.cancel && p.replacedItsIssue(r) {
			history.Add(false, payment.ReceiptIssued, amount, apperr.Reason{}) // the issue, which has no row any more
		}
		history.Add(row.cancel, row.status, amount, apperr.Reason{Code: r.Status})
	}
	if p.IssuedCashReceipt == "true" {
		history.AddNamed(p.Amount.Won())
	}
	return history.Shown()
}

// replacedItsIssue reports whether NICEPAY has turned the issue's row into this cancel's row. The manual does not say
// whether a cancel in full adds a row or changes the status of the issue's row.
func (p paymentObject) replacedItsIssue(cancel paymentReceipt) bool {
	isIssue := func(r paymentReceipt) bool {
		row, known := receiptStatuses[r.Status]
		return known && !row.cancel
	}
	switch {
	case cmp.Or(cancel.OriginalTID, p.TID) != p.TID:
		return false // a partial cancel
	case !slices.ContainsFunc(p.CashReceipts, isIssue):
		return true
	default:
		// A deposit that was undone and made again has a second receipt. The issue's row in the list may then be
		// that of the second receipt, while this cancel is of the first.
		isOwnIssue := func(r paymentReceipt) bool { return isIssue(r) && r.TID == cancel.TID }
		return p.Status != "cancelled" && !slices.ContainsFunc(p.CashReceipts, isOwnIssue)
	}
}

// ReceiptCapabilities implements [gateway.ReceiptIssuer].
func (g *Gateway) ReceiptCapabilities() (cashreceipt.Capabilities, error) {
	return cashreceipt.Capabilities{Secret: g.Capabilities().Keys.Merchant, SplitsCancels: true}, nil
}

// receiptParts are the four parts of an amount that NICEPAY needs for a receipt, and for a partial cancel of one.
type receiptParts struct {
	Supply  money.Won `json:"supplyAmt"`
	VAT     money.Won `json:"goodsVat"`
	TaxFree money.Won `json:"taxFreeAmt"`
	Service money.Won `json:"serviceAmt"`
}

func partsOf(call cashreceipt.Outgoing) *receiptParts {
	vat := money.VATIn(call.Amount - call.TaxFree)
	return &receiptParts{Supply: call.Amount - call.TaxFree - vat, VAT: vat, TaxFree: call.TaxFree}
}

// IssueReceipt implements [gateway.ReceiptIssuer]. NICEPAY refuses an orderId that was used before.
func (g *Gateway) IssueReceipt(ctx context.Context, call cashreceipt.Outgoing, orderName string) cashreceipt.Reply {
	kind := "individual"
	if call.Type == payment.CashReceiptBusiness {
		kind = "company"
	}
	receipt, answer := g.readReceipt(onReceipt, g.post(ctx, "/v1/receipt", struct {
		OrderID string    `json:"orderId"`
		Amount  money.Won `json:"amount"`
		Name    string    `json:"goodsName"`
		Type    string    `json:"receiptType"`
		Number  string    `json:"receiptNo"`
		*receiptParts
	}{call.Ref, call.Amount, goodsName(orderName), kind, call.Number, partsOf(call)}))
	return cashreceipt.Reply{Answer: answer, Row: receipt.issue()}
}

// CancelReceipt implements [gateway.ReceiptIssuer]. As for a payment, an amount makes the cancel partial.
func (g *Gateway) CancelReceipt(ctx context.Context, call cashreceipt.Outgoing) cashreceipt.Reply {
	request := struct {
		OrderID string    `json:"orderId"`
		Reason  string    `json:"reason"`
		Amount  money.Won `json:"cancelAmt,omitempty"`
		*receiptParts
	}{OrderID: call.Ref, Reason: "현금영수증 취소"}
	if !call.Whole {
		request.Amount, request.receiptParts = call.Amount, partsOf(call)
	}
	_, answer := g.readReceipt(onReceipt, g.post(ctx, "/v1/receipt/"+url.PathEscape(call.Key)+"/cancel", request))
	return cashreceipt.Reply{Answer: answer, Row: cashreceipt.Row{Key: call.Key, Cancel: true}}
}

// ReadReceipt implements [gateway.ReceiptReader]. The manual's table for this reply is a copy of the cancel's, so the
// status and the balance are each used only if the reply has them.
func (g *Gateway) ReadReceipt(ctx context.Context, key string) cashreceipt.Sighting {
	receipt, answer := g.readReceipt(onLookUp, g.get(ctx, "/v1/receipt/"+url.PathEscape(key)))
	return cashreceipt.Sighting{Answer: answer, Issue: receipt.issue(), Balance: receipt.Balance.WonOrNil()}
}

// receiptObject is the reply to the issue, the cancel or the look-up of a cash receipt.
type receiptObject struct {
	TID       string             `json:"tid"`
	OrderID   gatewayhttp.Text   `json:"orderId"`
	Status    string             `json:"status"`
	ApproveNo gatewayhttp.Text   `json:"approveNo"`
	Balance   gatewayhttp.Number `json:"balanceAmt"`
	URL       string             `json:"receiptUrl"`
	EDIDate   gatewayhttp.Text   `json:"ediDate"`
	Signature string             `json:"signature"`
}

func (r receiptObject) issue() cashreceipt.Row {
	row := cashreceipt.Row{Ref: string(r.OrderID), Key: r.TID, IssueNumber: string(r.ApproveNo), URL: r.URL, Status: receiptStatuses[r.Status].status}
	if receiptStatuses[r.Status].cancel || r.Status == withdrawn {
		row.Status = payment.ReceiptIssued // the status is that of a cancel, so the issue has nothing left to wait for
	}
	return row
}

// readReceipt verifies a reply about a receipt. A reply with no signature is accepted: the manual makes the signature
// optional, and if we discarded the reply to an issue, we would lose the tid by which the receipt is looked up.
func (g *Gateway) readReceipt(call column, reply gatewayhttp.Reply) (receiptObject, payment.Answer) {
	var body struct {
		result
		receiptObject
	}
	if failure, ok := decodeSuccess(call, reply, &body); !ok {
		return receiptObject{}, failure
	}
	r := body.receiptObject
	wrongSignature := r.Signature != "" && !g.signatureMatches(r.Signature, r.TID, string(r.OrderID), string(r.EDIDate))
	if wrongSignature || payment.CheckPaymentKey("tid", r.TID) != nil {
		return receiptObject{}, reply.Unreadable()
	}
	return r, payment.Answer{Verdict: payment.Found}
}
