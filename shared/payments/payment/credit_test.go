package payment_test

import (
	"testing"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

func TestReserveCredit_IsRefusedAfterARefundThatTheQuoteMissed(t *testing.T) {
	t.Parallel()
	refunded := then(refunding, charged(12_000, ourCancel(3000)))
	for name, c := range map[string]struct {
		tell            setup
		refundedInQuote money.Won
		want            apperr.Code
	}{
		"no refund":             {paid, 0, ""},
		"a refund in the quote": {refunded, 3000, ""},
		"a later refund":        {refunded, 0, apperr.CodeInProgress},
		"an unsettled refund":   {refunding, 0, apperr.CodeInProgress},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			requireCode(t, c.want, c.tell(t).try(func(o *payment.Order, _ clock.Moment) error {
				return o.ReserveCredit(payment.Credit{OrderNo: "next", Amount: 5000}, c.refundedInQuote)
			}))
		})
	}
}
