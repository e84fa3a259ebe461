package fakekakaopay

import (
	"fmt"
	"maps"
	"time"

	"hanbeon/sandbox/fakepg"
)

type object = map[string]any

// amount is Kakao Pay's Amount. The other fields are parts of Total.
type amount struct {
	Total        int64 `json:"total"`
	TaxFree      int64 `json:"tax_free"`
	VAT          int64 `json:"vat"`
	Point        int64 `json:"point"`
	Discount     int64 `json:"discount"`
	GreenDeposit int64 `json:"green_deposit"`
}

func (a amount) minus(b amount) amount {
	return amount{Total: a.Total - b.Total, TaxFree: a.TaxFree - b.TaxFree, VAT: a.VAT - b.VAT, Point: a.Point - b.Point, Discount: a.Discount - b.Discount}
}

// vatOf is an eleventh of the taxable amount, rounded half up.
func vatOf(taxable int64) int64 { return (2*taxable + 11) / 22 }

func amountOf(p fakepg.Payment) amount {
	// The balance is over the amount only if the payment was approved twice.
	total := max(p.Amount, p.Balance-fakepg.Entries(p.Cancels).Net())
	return amount{Total: total, TaxFree: p.TaxFree, VAT: p.Session.VAT, Point: p.Parts().Points, Discount: p.Discount}
}

// cancelsOf returns the amount of each cancel, and what is left. How Kakao Pay divides a cancel is not known.
// Here the points and the discount go back last, and the last cancel takes all the VAT that is left.
func cancelsOf(p fakepg.Payment) (each []amount, left amount) {
	left = amountOf(p)
	for i, e := range p.Cancels {
		c := amount{Total: -e.Amount, TaxFree: -e.TaxFree, VAT: min(vatOf(e.TaxFree-e.Amount), left.VAT)}
		remains := left.Total - c.Total
		if remains == 0 {
			c.VAT = left.VAT
		}
		c.Point, c.Discount = p.PointsRefunded(i), max(left.Discount-remains, 0)
		each, left = append(each, c), left.minus(c)
	}
	return each, left
}

// methodTypeOf calls a payment by points alone MONEY, since Kakao Pay has no third type.
func methodTypeOf(p fakepg.Payment) string {
	if p.ByCard() {
		return "CARD"
	}
	return "MONEY"
}

func stamp(g *fakepg.Gateway, t time.Time) string {
	zone := fakepg.KST
	if g.Has(WritesUTC) {
		zone = time.UTC
	}
	return t.In(zone).Format("2006-01-02T15:04:05")
}

// show has the fields that the replies of approve, order and cancel share.
func show(g *fakepg.Gateway, p fakepg.Payment) object {
	return object{
		"tid": p.Key, "cid": CID, "partner_order_id": p.OrderID, "partner_user_id": p.Session.UserID,
		"item_name": p.OrderName, "quantity": p.Session.Quantity, "amount": amountOf(p), "payment_method_type": methodTypeOf(p),
		"created_at": stamp(g, p.Session.BegunAt), "approved_at": stamp(g, p.ApprovedAt),
	}
}

// showApproval has no status.
func showApproval(g *fakepg.Gateway, p fakepg.Payment, payload string) object {
	o := show(g, p)
	maps.Copy(o, object{"aid": p.ChargeID, "sid": nil, "item_code": nil, "payload": nil, "card_info": nil, "sequential_payment_methods": nil})
	setIfGiven(o, "item_code", p.Session.ItemCode)
	setIfGiven(o, "payload", payload)
	if methodTypeOf(p) == "CARD" {
		o["card_info"] = object{
			"kakaopay_purchase_corp": "신한", "kakaopay_purchase_corp_code": "701", "kakaopay_issuer_corp": "신한", "kakaopay_issuer_corp_code": "101",
			"bin": "433012", "card_type": "신용", "install_month": fmt.Sprintf("%02d", p.Installments), "approved_id": p.ApprovalNumber(),
			"card_mid": "100001", "interest_free_install": "N", "card_item_code": "100001", "installment_type": "CARD_INSTALLMENT",
		}
	}
	if g.Has(OmitsNulls) {
		maps.DeleteFunc(o, func(_ string, value any) bool { return value == nil })
	}
	return o
}

func setIfGiven(o object, field, value string) {
	if value != "" {
		o[field] = value
	}
}

// showBalance has the fields that the replies of order and cancel share.
func showBalance(g *fakepg.Gateway, p fakepg.Payment) object {
	_, left := cancelsOf(p)
	o := show(g, p)
	o["status"], o["cancel_available_amount"], o["canceled_amount"] = "SUCCESS_PAYMENT", left, amountOf(p).minus(left)
	if len(p.Cancels) > 0 {
		o["status"], o["canceled_at"] = "PART_CANCEL_PAYMENT", stamp(g, p.Cancels[len(p.Cancels)-1].At)
	}
	if left.Total == 0 {
		o["status"] = "CANCEL_PAYMENT"
	}
	return o
}

// showCancel is the reply to the payment's latest cancel. As in a recorded reply, it does not repeat the payload,
// and its approved_at is a second later than the approval's.
func showCancel(g *fakepg.Gateway, p fakepg.Payment) object {
	each, _ := cancelsOf(p)
	o, last := showBalance(g, p), len(each)-1
	o["aid"], o["approved_cancel_amount"], o["approved_at"] = p.Cancels[last].ID, each[last], stamp(g, p.ApprovedAt.Add(time.Second))
	return o
}

// showOrder is the look-up of an approved payment. As in a recorded reply, it has no card_info.
func showOrder(g *fakepg.Gateway, p fakepg.Payment) object {
	rows := []object{showRow(g, "PAYMENT", fakepg.Entry{ID: p.ChargeID, At: p.ApprovedAt, Ref: p.Session.Tag}, amountOf(p))}
	if each, _ := cancelsOf(p); !g.Has(HidesCancelRows) {
		for i, e := range p.Cancels {
			rows = append(rows, showRow(g, "CANCEL", e, each[i]))
		}
	}
	o := showBalance(g, p)
	o["payment_action_details"] = rows
	return o
}

func showRow(g *fakepg.Gateway, action string, e fakepg.Entry, moved amount) object {
	row := object{"aid": e.ID, "approved_at": stamp(g, e.At), "payment_action_type": action, "point_amount": moved.Point, "discount_amount": moved.Discount}
	if !g.Has(RowsLackAmount) {
		row["amount"] = moved.Total
	}
	if !g.Has(RowsLackPayload) {
		setIfGiven(row, "payload", e.Ref)
	}
	return row
}

// showUnapproved has the amount that was asked for, which is also shown as available to cancel. Only the status
// says that it was not paid.
func showUnapproved(g *fakepg.Gateway, p fakepg.Payment, status string) object {
	if g.Has(BareBeforeApproval) {
		return object{"tid": p.Key, "cid": CID, "status": status}
	}
	o := show(g, p)
	maps.Copy(o, object{"status": status, "cancel_available_amount": amountOf(p), "canceled_amount": amount{}, "payment_action_details": []object{}})
	delete(o, "approved_at")
	delete(o, "payment_method_type")
	return o
}
