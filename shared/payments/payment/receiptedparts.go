package payment

import (
	"cmp"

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
	own := cmp.Or(a.OwnReceipt, &OwnReceipt{})
	issued, standing := own.Issued, min(own.Standing+o.standingAtGateway(a), o.Amount)
	// hanbeon's receipt is issued for what is left after the earlier refunds, and then follows every later refund.
	earlierRefunds := o.Amount - issued
	follows := func(e Entry) bool {
		earlierRefunds += e.Amount
		return earlierRefunds < 0
	}
	if r, exists := o.gatewayReceipt(a); exists && r.Issued > 0 {
		// The gateway's receipt follows only the gateway's own refunds.
		issued, follows = r.Issued, func(e Entry) bool { return !e.ByHand }
	}
	issued = max(issued, standing)

	// Each cancel goes to a refund that the receipt follows, or else to any other refund. What is left over was
	// cancelled for another reason than a refund, and comes off the sale.
	canceled := issued - standing
	for _, takes := range []func(Entry) bool{follows, func(Entry) bool { return true }} {
		for i, e := range o.Entries {
			if e.Kind == EntryRefund && e.PGOrderID == a.PGOrderID && !o.Entries.IsReversed(i+1) && takes(e) {
				share := min(canceled, parts[i]-e.Amount)
				parts[i], canceled = parts[i]-share, canceled-share
			}
		}
	}
	parts[o.Entries.latestUnreversed(chargeOf(a))-1] = issued - canceled
	return parts
}
