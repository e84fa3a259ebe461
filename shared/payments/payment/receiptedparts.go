package payment

import (
	"cmp"
	"slices"

	"hanbeon/shared/base/money"
)

// ReceiptedParts returns, for each ledger entry, the part of its amount that a cash receipt covers. A refund's part is
// negative, and is what was really cancelled of the receipt. So the parts of a sale and its refunds add up to what
// the receipt stands for now. An entry that was reversed has no part, and neither has its reversal.
func (o *Order) ReceiptedParts() []money.Won {
	parts := make([]money.Won, len(o.Entries))
	a := o.ActiveAttempt()
	if a == nil || a.Status != AttemptCompleted {
		return parts
	}
	var refunds []int // indexes into the ledger
	for i, e := range o.Entries {
		if e.Kind == EntryRefund && e.PGOrderID == a.PGOrderID && !o.Entries.IsReversed(i+1) {
			refunds = append(refunds, i)
		}
	}
	issued, followed := o.receiptAndItsRefunds(a, refunds)
	standing := min(cmp.Or(a.OwnReceipt, &OwnReceipt{}).Standing+o.standingAtGateway(a), o.Amount)
	issued = max(issued, standing)

	// The cancelled amount goes first to the refunds that the receipt follows, and then to any other refund. What is
	// left over was cancelled for another reason than a refund, and comes off the sale.
	canceled := issued - standing
	for _, i := range slices.Concat(followed, refunds) {
		uncovered := parts[i] - o.Entries[i].Amount
		share := min(canceled, uncovered)
		parts[i] -= share
		canceled -= share
	}
	parts[o.Entries.latestUnreversed(chargeOf(a))-1] = issued - canceled
	return parts
}

// receiptAndItsRefunds returns the amount that the attempt's receipt was issued for, and those of the refunds that
// reduce the receipt.
func (o *Order) receiptAndItsRefunds(a *Attempt, refunds []int) (issued money.Won, followed []int) {
	if r, exists := o.gatewayReceipt(a); exists && r.Issued > 0 {
		// The gateway's receipt follows only the gateway's own refunds.
		return r.Issued, slices.DeleteFunc(slices.Clone(refunds), func(i int) bool { return o.Entries[i].ByHand })
	}
	// hanbeon's receipt is issued for what is left after the earlier refunds, and then follows every later refund.
	issued = cmp.Or(a.OwnReceipt, &OwnReceipt{}).Issued
	left := o.Amount
	for _, i := range refunds {
		left += o.Entries[i].Amount
		if left < issued {
			followed = append(followed, i)
		}
	}
	return issued, followed
}
