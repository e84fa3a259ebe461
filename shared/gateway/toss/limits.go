package toss

import (
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// AmountLimits implements [gateway.AmountLimiter].
func (Driver) AmountLimits(method payment.Method) (least, most money.Won) {
	switch method {
	case payment.PayByTransfer:
		return 200, 10_000_000
	case payment.PayByVirtualAccount:
		return 200, money.MaxAmount
	default:
		return 100, money.MaxAmount
	}
}
