package nicepay

import (
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// AmountLimits implements [gateway.AmountLimiter]. Only the minimum for cards is documented. It also applies to
// the wallets that NICEPAY opens for their cards alone.
func (Driver) AmountLimits(method payment.Method) (least, most money.Won) {
	switch method {
	case payment.PayByCard, payment.PayByNaverPay, payment.PayBySamsungPay:
		return 1000, money.MaxAmount
	default:
		return 1, money.MaxAmount
	}
}
