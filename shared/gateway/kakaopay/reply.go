package kakaopay

import (
	"cmp"
	"net/http"
	"time"

	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gatewayhttp"
	"hanbeon/shared/payments/payment"
)

// paymentObject is the part that we use of the replies to an approval, a look-up and a cancel. Each has only some of
// the fields.
type paymentObject struct {
	// AID is the id of the approval or the cancel that the reply is for.
	AID        string           `json:"aid"`
	TID        string           `json:"tid"`
	CID        string           `json:"cid"`
	OrderID    gatewayhttp.Text `json:"partner_order_id"`
	ItemName   gatewayhttp.Text `json:"item_name"`
	Status     string           `json:"status"`
	Method     string           `json:"payment_method_type"`
	ApprovedAt string           `json:"approved_at"`
	CanceledAt string           `json:"canceled_at"`

	Amount     amounts `json:"amount"`
	Canceled   amounts `json:"canceled_amount"`
	Available  amounts `json:"cancel_available_amount"`
	ThisCancel amounts `json:"approved_cancel_amount"`
	cardObjects

	Actions []struct {
		AID     string             `json:"aid"`
		Type    string             `json:"payment_action_type"`
		At      string             `json:"approved_at"`
		Amount  gatewayhttp.Number `json:"amount"`
		Payload gatewayhttp.Text   `json:"payload"`
	} `json:"payment_action_details"`

	// zone is that of the reply's times.
	zone *time.Location
}

type amounts struct {
	Total    gatewayhttp.Number `json:"total"`
	TaxFree  gatewayhttp.Number `json:"tax_free"`
	VAT      gatewayhttp.Number `json:"vat"`
	Point    gatewayhttp.Number `json:"point"`
	Discount gatewayhttp.Number `json:"discount"`
}

// readAnswer converts a reply to an answer. A reply about any other payment than the query's proves nothing.
func (g *Gateway) readAnswer(call column, reply gatewayhttp.Reply, query gateway.Query, snapshot func(paymentObject) payment.Snapshot) payment.Answer {
	var body struct {
		failure
		paymentObject
	}
	switch {
	case !reply.Decode(&body):
		return reply.Unreadable()
	case body.Code != "":
		return body.answer(call, reply)
	case reply.Status != http.StatusOK || body.TID != query.PaymentKey || cmp.Or(body.CID, g.cid()) != g.cid():
		return reply.Unreadable()
	}
	body.zone = zoneOf(query, body.paymentObject)
	return payment.Answer{Verdict: payment.Found, Payment: snapshot(body.paymentObject)}
}

// snapshot returns what all three replies have in common. Its state is unknown.
func (p paymentObject) snapshot() payment.Snapshot {
	return payment.Snapshot{
		PGOrderID: string(p.OrderID), PaymentKey: p.TID, Amount: p.Amount.Total.Won(), NotWon: p.Amount.Total.Fraction, TaxFree: p.Amount.TaxFree.WonOrNil(),
		Method: p.Method, ApprovedAt: parseTime(p.ApprovedAt, p.zone), Details: p.details(), OrderName: string(p.ItemName),
	}
}

// approved reads the reply to an approval, which has no status.
func (p paymentObject) approved() payment.Snapshot {
	s := p.snapshot()
	if p.AID != "" && s.Amount > 0 && s.PGOrderID != "" {
		s.State, s.Balance = payment.StateCharged, s.Amount
	}
	return s
}

// canceled reads the reply to the cancel that was sent under ref. It lists no earlier cancel.
func (p paymentObject) canceled(ref string) payment.Snapshot {
	s := p.withState()
	if amount := p.ThisCancel.Total.Won(); p.AID != "" && amount > 0 {
		s.Cancels = []payment.Cancel{{ID: p.AID, Ref: ref, Amount: amount, TaxFree: p.ThisCancel.TaxFree.Won(), At: parseTime(p.CanceledAt, p.zone)}}
	}
	return s
}

// lookedUp reads the reply to a look-up. A cancel's row may have neither its amount nor its payload.
func (p paymentObject) lookedUp() payment.Snapshot {
	s := p.withState()
	s.MayLag, s.CancelTotals = true, &payment.CancelTotals{TaxFree: p.canceledTaxFree(), LatestAt: parseTime(p.CanceledAt, p.zone)}
	for _, row := range p.Actions {
		if row.Type != "CANCEL" || row.AID == "" {
			continue
		}
		c := payment.Cancel{ID: row.AID, Amount: max(row.Amount.Won(), -row.Amount.Won()), At: parseTime(row.At, p.zone)}
		if payment.AttemptOfRef(string(row.Payload)) == s.PGOrderID && s.PGOrderID != "" {
			// Only such a row proves that Kakao Pay shows the payloads of cancels.
			c.Ref, s.CancelsTagged = string(row.Payload), true
		}
		s.Cancels = append(s.Cancels, c)
	}
	return s
}

// withState returns the snapshot of a reply that has a status.
func (p paymentObject) withState() payment.Snapshot {
	s := p.snapshot()
	switch p.Status {
	case "READY", "SEND_TMS", "OPEN_PAYMENT", "SELECT_METHOD", "ARS_WAITING", "AUTH_PASSWORD":
		s.State = payment.StatePending
	case "FAIL_AUTH_PASSWORD", "QUIT_PAYMENT", "FAIL_PAYMENT":
		s.State = payment.StateFailed
	case "SUCCESS_PAYMENT", "PART_CANCEL_PAYMENT", "CANCEL_PAYMENT":
		if s.Amount <= 0 || s.PGOrderID == "" {
			break // without an amount, a payment that holds money would look fully refunded
		}
		var possible bool
		if s.Balance, possible = p.balance(); possible {
			s.State = payment.StateCharged
		}
		s.Inconsistent = !possible
	}
	return s
}

// balance returns the money that Kakao Pay still holds, and whether the status and both totals agree on that.
func (p paymentObject) balance() (_ money.Won, possible bool) {
	total, canceled, available := p.Amount.Total.Won(), p.Canceled.Total, p.Available.Total
	balance := total - canceled.Won()
	switch {
	case available.Known && canceled.Known && available.Won() != balance:
		return available.Won(), false
	case available.Known:
		balance = available.Won()
	case !canceled.Known && p.Status == "CANCEL_PAYMENT":
		balance = 0
	}
	switch p.Status {
	case "SUCCESS_PAYMENT":
		return balance, balance == total
	case "PART_CANCEL_PAYMENT":
		return balance, balance >= 0 && balance < total
	default:
		return balance, balance == 0
	}
}

func (p paymentObject) canceledTaxFree() money.Won {
	if !p.Canceled.TaxFree.Known && p.Available.TaxFree.Known {
		return p.Amount.TaxFree.Won() - p.Available.TaxFree.Won()
	}
	return p.Canceled.TaxFree.Won()
}
