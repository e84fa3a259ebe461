package main

import (
	"slices"
	"strings"

	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

const unconfirmedWords = "unconfirmed: an operator says that the gateway paid it"

func findRefund(o wire.Order, refundID string) *wire.Refund {
	if i := slices.IndexFunc(o.Refunds, func(r wire.Refund) bool { return r.RefundID == refundID }); i >= 0 {
		return &o.Refunds[i]
	}
	return nil
}

func isTakenBack(r wire.Refund) bool {
	return r.Status == payment.RefundFailed && r.GatewayCode == "TAKEN_BACK"
}

func hasBounce(o wire.Order) bool {
	return slices.ContainsFunc(o.Attempts, func(a wire.Attempt) bool { return a.RefundBounced })
}

// refundState says what a refund's status and source leave out. It is empty for an ordinary refund.
func refundState(r wire.Refund) string {
	switch {
	case isTakenBack(r):
		return "taken back, since it was never paid (" + r.GatewayMessage + ")"
	case r.Status == payment.RefundFailed:
		return words("not paid:", r.GatewayCode, r.GatewayMessage)
	case r.Status != payment.RefundCompleted:
		return "its outcome is not known yet"
	case r.Bounced:
		return "bounced: the transfer did not reach the buyer's bank"
	case r.Unconfirmed:
		return unconfirmedWords
	case r.Source == payment.SourceManual:
		return "paid by hand"
	case r.Source == payment.SourceGateway:
		return "made in the gateway's console, or an earlier refund that was paid late"
	default:
		return ""
	}
}

// refundRows returns a table of refunds, which starts with an empty line.
func refundRows(refunds []wire.Refund) [][]string {
	rows := [][]string{{}, {"REFUND", "REQUESTED (KST)", "STATUS", "SOURCE", "AMOUNT", "DETAIL"}}
	for _, r := range refunds {
		detail := words(r.Reason, byOperator(r.Operator))
		if r.Account != nil {
			detail = words("account", r.Account.Bank, "****"+r.Account.LastDigits+";", detail)
		}
		if state := refundState(r); state != "" {
			detail = words(state+";", detail)
		}
		rows = append(rows, []string{r.RefundID, kst(r.RequestedAt), string(r.Status), string(r.Source), grouped(r.Amount), strings.TrimSuffix(detail, ";")})
	}
	return rows
}

// changedRefunds returns the refunds of after that before does not have, or has with another status.
func changedRefunds(before, after wire.Order) []wire.Refund {
	return slices.DeleteFunc(slices.Clone(after.Refunds), func(r wire.Refund) bool {
		earlier := findRefund(before, r.RefundID)
		return earlier != nil && earlier.Status == r.Status
	})
}

// refundSideEffects says what the order's escrow forbids, and what a refund does to its cash receipt.
func refundSideEffects(order wire.Order, manual bool) (lines []string) {
	switch e := order.Escrow; {
	case e == nil || !e.Status.MayKeepMoney():
	case manual:
		lines = append(lines, "The payment is in escrow. Until the buyer confirms the purchase, the gateway keeps all of it, so a cancel after your transfer would pay the buyer twice.")
	default:
		lines = append(lines, "The payment is in escrow. Until the buyer confirms the purchase, it can only be refunded in full.")
	}
	switch r := order.CashReceipt; {
	case r == nil || !r.Status.Valid():
	case r.IssuedBy == payment.IssuedByGateway && manual:
		lines = append(lines, "A manual refund does not reduce the gateway's cash receipt. A case will ask you to reduce it in the gateway's console.")
	default:
		lines = append(lines, "The cash receipt follows the refund by itself.")
	}
	return lines
}
