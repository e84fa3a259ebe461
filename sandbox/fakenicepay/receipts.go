package fakenicepay

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"strings"

	"hanbeon/sandbox/fakepg"
)

// What NICEPAY's documents leave open about cash receipts.
const (
	// HidesReceiptStatus and HidesReceiptBalance each leave that field out of a receipt's look-up.
	HidesReceiptStatus  fakepg.Quirk = "hides_receipt_status"
	HidesReceiptBalance fakepg.Quirk = "hides_receipt_balance"
	// RewritesReceiptRow shows a cancel in full as a new status of the issue's row, and adds no row for it.
	RewritesReceiptRow fakepg.Quirk = "rewrites_receipt_row"
	// HidesReceiptRows leaves a payment's cashReceipts null, so that only issuedCashReceipt tells of its receipt.
	HidesReceiptRows fakepg.Quirk = "hides_receipt_rows"
	// SignsNoReceipts leaves the signature out of each reply about a receipt.
	SignsNoReceipts fakepg.Quirk = "signs_no_receipts"
	// FailedReceiptUsesID refuses the orderId of an issue that failed.
	FailedReceiptUsesID fakepg.Quirk = "failed_receipt_uses_id"
)

func receiptQuirks() []fakepg.Quirk {
	return []fakepg.Quirk{
		HidesReceiptStatus, HidesReceiptBalance, RewritesReceiptRow, HidesReceiptRows, SignsNoReceipts, FailedReceiptUsesID,
		fakepg.KeepsReceiptOnRefund, fakepg.RefusesEarlyReceiptCancel,
	}
}

const receiptPath = "/v1/receipt"

var (
	receiptTypes   = map[fakepg.ReceiptType]string{fakepg.PersonalReceipt: "individual", fakepg.BusinessReceipt: "company"}
	receiptNumbers = map[fakepg.ReceiptType]*regexp.Regexp{
		fakepg.PersonalReceipt: regexp.MustCompile(`^01\d{8,9}$`), fakepg.BusinessReceipt: regexp.MustCompile(`^\d{10}$`),
	}
	issueStatuses  = map[fakepg.TaxAnswer]string{fakepg.TaxPending: "issueRequested", fakepg.TaxAccepted: "issued", fakepg.TaxRejected: "issueFailed"}
	cancelStatuses = map[fakepg.TaxAnswer]string{fakepg.TaxPending: "cancelRequested", fakepg.TaxAccepted: "cancelled", fakepg.TaxRejected: "cancelFailed"}
)

// checkParts returns the code, if any, that refuses the four parts of an amount.
func (r request) checkParts(amount int64) string {
	if r.Supply == nil || r.VAT == nil || r.TaxFree == nil || r.Service == nil {
		return "U100"
	}
	if min(*r.Supply, *r.VAT, *r.TaxFree, *r.Service) < 0 || *r.Supply+*r.VAT+*r.TaxFree+*r.Service != amount {
		return "7005"
	}
	return ""
}

// parseReceipt reads a request under [receiptPath].
func parseReceipt(g *fakepg.Gateway, r *http.Request, req request) fakepg.Call {
	tid, action, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, receiptPath), "/"), "/")
	receipt, _ := g.Receipt(tid)
	call := fakepg.Call{OrderID: receipt.OrderID, Ref: req.OrderID, Do: func() fakepg.Reply { return fail("U320") }}
	switch get := r.Method == http.MethodGet; {
	case get && tid != "" && action == "":
		call.Op, call.Do = fakepg.OpReceiptLookUp, func() fakepg.Reply { return lookUpReceipt(g, tid) }
	case !get && tid == "":
		call.Op, call.OrderID, call.Refusal = fakepg.OpReceiptIssue, req.OrderID, "7012"
		call.Do = func() fakepg.Reply { return issueReceipt(g, req) }
		if g.Has(FailedReceiptUsesID) {
			call.Failed = func(string) { g.Use(req.OrderID) }
		}
	case !get && action == "cancel":
		call.Op, call.Partial, call.Refusal = fakepg.OpReceiptCancel, req.CancelAmount != nil, "7004"
		call.Do, call.Failed = func() fakepg.Reply { return cancelReceipt(g, tid, req) }, func(string) { g.Use(req.OrderID) }
	}
	return call
}

func issueReceipt(g *fakepg.Gateway, req request) fakepg.Reply {
	asked := fakepg.ReceiptRequest{OrderID: req.OrderID, OrderName: req.GoodsName, Number: req.ReceiptNo, Amount: req.Amount, Ref: req.OrderID}
	for kind, word := range receiptTypes {
		if word == req.ReceiptType {
			asked.Type = kind
		}
	}
	if code := cmp.Or(issueRefusal(asked), req.checkParts(req.Amount)); code != "" {
		if g.Has(FailedReceiptUsesID) {
			g.Use(req.OrderID)
		}
		return fail(code)
	}
	if _, err := g.ApprovedFor(req.OrderID); err == nil {
		return fail("U112")
	}
	if !g.Use(req.OrderID) && !g.Has(fakepg.IssuesReceiptTwice) {
		return failEither(g, "7003", "U112")
	}
	asked.TaxFree = *req.TaxFree
	receipt, _ := g.IssueReceipt(asked) // it fails only for a used order id
	return receiptReply(g, receipt.Key, receipt.OrderID, object{"approvedAt": stamp(receipt.Issue().At), "approveNo": receipt.IssueNumber()})
}

func issueRefusal(r fakepg.ReceiptRequest) string {
	switch {
	case r.OrderID == "" || r.OrderName == "" || r.Number == "":
		return "U100"
	case len(r.OrderID) > 64 || len(r.OrderName) > 40:
		return "U105"
	case r.Type == "":
		return "7002"
	case !receiptNumbers[r.Type].MatchString(r.Number):
		return "7012"
	case r.Amount < 1:
		return "7041"
	default:
		return ""
	}
}

func cancelReceipt(g *fakepg.Gateway, tid string, req request) fakepg.Reply {
	switch {
	case req.Reason == "" || req.OrderID == "":
		return fail("U100")
	case len(req.Reason) > 100 || len(req.OrderID) > 64:
		return fail("U105")
	case !g.Use(req.OrderID) && !g.Has(ReusesCancelID):
		return fail("U112")
	}
	asked := fakepg.ReceiptCancel{Ref: req.OrderID}
	if req.CancelAmount != nil {
		if code := req.checkParts(*req.CancelAmount); code != "" {
			return fail(code)
		}
		asked.Amount, asked.TaxFree = req.CancelAmount, req.TaxFree
	}
	receipt, err := g.CancelReceipt(tid, asked)
	switch {
	case errors.Is(err, fakepg.ErrNoReceipt):
		return fail("7015")
	case errors.Is(err, fakepg.ErrOverBalance):
		return fail("2032")
	case err != nil:
		return fail("7004")
	}
	cancel := receipt.Rows[len(receipt.Rows)-1]
	balance, _ := receipt.Standing()
	return receiptReply(g, rowTID(receipt, cancel), req.OrderID, object{
		"cancelAmt": cancel.Amount, "balanceAmt": balance, "cancelledAt": stamp(cancel.At), "approveNo": receipt.IssueNumber(),
	})
}

// lookUpReceipt answers with the fields of a cancel's reply, as the manual has it, and with the status of the latest row.
func lookUpReceipt(g *fakepg.Gateway, tid string) fakepg.Reply {
	receipt, err := g.Receipt(tid)
	if err != nil {
		return failEither(g, "U107", "U126")
	}
	balance, _ := receipt.Standing()
	shown := object{"cancelAmt": 0, "balanceAmt": balance, "cancelledAt": "0", "approveNo": receipt.IssueNumber(), "status": rowStatus(receipt.Issue())}
	if latest := receipt.Rows[len(receipt.Rows)-1]; latest.Cancel && receipt.Issue().Answer != fakepg.TaxRejected {
		shown["cancelAmt"], shown["cancelledAt"], shown["status"] = receipt.Issue().Amount-balance, stamp(latest.At), rowStatus(latest)
	}
	if g.Has(HidesReceiptStatus) {
		delete(shown, "status")
	}
	if g.Has(HidesReceiptBalance) {
		delete(shown, "balanceAmt")
		delete(shown, "cancelAmt")
	}
	return receiptReply(g, receipt.Key, receipt.OrderID, shown)
}

// receiptReply signs the tid and the orderId, where a payment's reply signs the tid and the amount.
func receiptReply(g *fakepg.Gateway, tid, orderID string, fields object) fakepg.Reply {
	now := stamp(g.Now())
	maps.Copy(fields, object{"resultCode": "0000", "resultMsg": "정상 처리되었습니다.", "tid": tid, "orderId": orderID, "ediDate": now})
	if !g.Has(SignsNoReceipts) {
		fields["signature"] = sign(tid, orderID, now)
	}
	return g.OK(fields)
}

func rowStatus(row fakepg.ReceiptRow) string {
	if row.Cancel {
		return cancelStatuses[row.Answer]
	}
	return issueStatuses[row.Answer]
}

// rowTID returns the receipt's own tid. Only a partial cancel has a tid of its own.
func rowTID(receipt fakepg.Receipt, row fakepg.ReceiptRow) string {
	if row.Amount == receipt.Issue().Amount {
		return receipt.Key
	}
	return fmt.Sprintf("rcx%027d", row.Serial)
}

// addReceipts adds the receipts that NICEPAY has issued for the payment itself. The orgTid of a partial cancel's row is that
// of the payment's partial cancel.
func (o *paymentObject) addReceipts(g *fakepg.Gateway, p fakepg.Payment) {
	for _, receipt := range g.ShownReceipts(p.Key) {
		o.IssuedCashReceipt = p.Status == fakepg.Paid
		for _, row := range receipt.Rows {
			shown := object{
				"receiptTid": rowTID(receipt, row), "orgTid": p.Key, "status": rowStatus(row), "amount": row.Amount, "taxFreeAmt": row.TaxFree,
				"receiptType": receiptTypes[receipt.Type], "issueNo": receipt.IssueNumber(), "receiptUrl": receipt.URL(),
			}
			switch whole := row.Amount == receipt.Issue().Amount; {
			case !whole:
				shown["orgTid"] = row.Ref
			case row.Cancel && len(receipt.Rows) == 2 && receipt.Issue().Answer != fakepg.TaxRejected && g.Has(RewritesReceiptRow):
				o.CashReceipts = o.CashReceipts[:len(o.CashReceipts)-1]
			}
			o.CashReceipts = append(o.CashReceipts, shown)
		}
	}
	if g.Has(HidesReceiptRows) {
		o.CashReceipts = nil
	}
}
