package payment

import (
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
)

// Refundable returns the taxable and the tax-free money that the shop can still refund.
func (o *Order) Refundable() (taxable, taxFree money.Won) {
	if !o.Status().Paid() {
		return 0, 0
	}
	return o.refundable(o.ActiveAttempt())
}

// balances returns the taxable and the tax-free money that is left of the attempt's payment.
func (o *Order) balances(a *Attempt) (taxable, taxFree money.Won) {
	total, refundedTaxFree := o.refundedFrom(a)
	balance := max(o.Amount-total, 0)
	taxFree = (a.TaxFree - refundedTaxFree).Clamp(balance)
	return balance - taxFree, taxFree
}

// TaxFreeRange returns the smallest and the largest tax-free part that a refund of amount can have, given the
// taxable and the tax-free money that is left. If least < most, the person who asks for the refund must choose
// the part. If least > most, the amount is more than is left.
func TaxFreeRange(amount, taxable, taxFree money.Won) (least, most money.Won) {
	return max(amount-taxable, 0), min(amount, taxFree)
}

// TaxFreePart returns how much of a refund that passes [Order.CheckRefund] is tax-free.
func (o *Order) TaxFreePart(req RefundRequest) money.Won {
	part, _ := o.chooseTaxFreePart(o.ActiveAttempt(), req)
	return part
}

// chooseTaxFreePart returns the refund's tax-free part. It fails if the request must state the part, or asks for more
// than is left.
func (o *Order) chooseTaxFreePart(a *Attempt, req RefundRequest) (money.Won, error) {
	taxable, taxFree := o.refundable(a)
	least, most := TaxFreeRange(req.Amount, taxable, taxFree)
	part := most
	switch {
	case req.TaxFree != nil:
		part = *req.TaxFree
	case least < most:
		return 0, apperr.Invalidf("taxFreeAmount is required, even if 0, since %d won taxable and %d tax-free are left", taxable, taxFree)
	}
	if part < least || part > most {
		return 0, apperr.Errorf(apperr.CodeRefundExceedsBalance,
			"amount and taxFreeAmount ask for %d won taxable and %d tax-free; %d and %d are left%s", req.Amount-part, part, taxable, taxFree, o.Credit.explain())
	}
	return part, nil
}
