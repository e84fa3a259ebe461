package payment

import "hanbeon/shared/base/money"

// PaidOutBy returns all that one operator has sent out of this order, or recorded as paid by hand. A member's refund
// limit applies to this sum, so that splitting a refund does not get round the limit. A failed refund counts for as long
// as the gateway could still pay it.
func (o *Order) PaidOutBy(operator string) (sum money.Won) {
	for _, r := range o.Refunds {
		if r.Operator == operator && (r.Status != RefundFailed || !r.WatchUntil.IsZero()) {
			sum += r.Amount
		}
	}
	for _, c := range o.Cases {
		if c.Resolution != nil && c.Resolution.Operator == operator {
			sum += o.TransferFor(c)
		}
	}
	return sum
}
