// Package money holds amounts of Korean won.
package money

import (
	"strconv"

	"hanbeon/shared/base/apperr"
)

// Won is an amount of Korean won, which has no fractional unit.
type Won int64

// MaxAmount is the most that one order can cost.
const MaxAmount Won = 1_000_000_000

// CheckAmounts validates an order's amount and its tax-free part.
func CheckAmounts(amount, taxFree Won) error {
	if amount < 1 || amount > MaxAmount {
		return apperr.Invalidf("amount must be a whole number of won from 1 to %d", MaxAmount)
	}
	if taxFree < 0 || taxFree > amount {
		return apperr.Invalidf("taxFreeAmount must be from 0 to amount")
	}
	return nil
}

// Clamp limits the amount to the range from 0 to most. Use it for a part of an amount, such as the tax-free part.
func (w Won) Clamp(most Won) Won { return min(max(w, 0), most) }

// Digits formats the amount without separators: 15000.
func (w Won) Digits() string { return strconv.FormatInt(int64(w), 10) }

// Grouped formats the amount with thousands separators: 15,000.
func (w Won) Grouped() string {
	text := w.Digits()
	for i := len(text) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// VATIn returns the VAT in a taxable amount: one eleventh, rounded to the nearest won as the gateways do.
func VATIn(taxable Won) Won {
	if taxable < 0 {
		return -VATIn(-taxable)
	}
	return (taxable + 5) / 11
}
