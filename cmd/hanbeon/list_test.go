package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/web/wire"
)

func TestList_RefundsFailuresAndBuyers(t *testing.T) {
	t.Parallel()
	o := newOperator(t, nil)
	var declined wire.Order
	var prepared wire.Prepared
	o.post("/orders", wire.CreateOrder{Reference: "cart-0", Amount: 9000, Name: "감귤", Buyer: wire.Buyer{Name: "홍길동", Phone: "010-0000-1234"}}, &declined)
	o.post("/payments/prepare", wire.Prepare{OrderNo: declined.OrderNo, Method: "card"}, &prepared)
	o.toss.Inject(fakepg.Fault{Kind: fakepg.Decline, Op: fakepg.OpApprove, Code: "REJECT_CARD_PAYMENT"})
	callback := o.toss.Callback(o.toss.Authenticate(fakepg.Purchase{OrderID: prepared.PGOrderID, Amount: 9000}))
	_, err := client.Client{URL: o.URL, Credential: sandbox.APIKey}.Do(t.Context(), "POST", "/payments/confirm", callback, new(wire.Confirmed))
	require.Error(t, err)

	require.Regexp(t, `buyer's phone number .* OPEN \(payment failed\) .* 홍\*동 · 010-\*{4}-1234`, o.types(0, "search", "+82", "10", "0000", "1234"))
	require.Regexp(t, `Bought by +홍\*동`, o.types(0, "show", declined.OrderNo))
	require.Contains(t, o.types(0, "list", "--buyer", "홍 길동"), declined.OrderNo)
	require.Regexp(t, `toss +card +9,000 +REJECT_CARD_PAYMENT`, o.types(0, "list", "--by", "failed", "--method", "card"))
	require.Contains(t, o.types(0, "list", "--by", "failed", "--gateway", "nicepay"), "No orders.")

	paid, _ := o.sells("cart-1", "감귤", 0)
	require.NotContains(t, o.types(0, "show", paid), "Bought by")
	for i, amount := range []wire.Whole{1000, 2000, 4000} {
		o.post(orderPath(paid)+"/refunds", wire.CreateRefund{RefundID: string(rune('a' + i)), Amount: amount, Reason: "파손"}, new(map[string]any))
		o.clock.Advance(time.Second + time.Duration(i)*24*time.Hour)
	}
	day := declined.CreatedAt.Format(time.DateOnly)
	require.Regexp(t, `(?s) 2,000 .* 1,000 .*These add up to 3,000 won`, o.types(0, "list", "--by", "refunded", "--from", day, "--to", day))
}
