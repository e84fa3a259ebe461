package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/web/wire"
)

func TestShow_HasAWalletsSplit(t *testing.T) {
	t.Parallel()
	o := newOperator(t, nil)
	var order wire.Order
	var prepared wire.Prepared
	o.post("/orders", wire.CreateOrder{Reference: "cart", Amount: 15_000, Name: "감귤"}, &order)
	o.post("/payments/prepare", wire.Prepare{OrderNo: order.OrderNo}, &prepared)
	p := o.toss.Authenticate(fakepg.Purchase{OrderID: prepared.PGOrderID, Amount: 15_000, Wallet: fakepg.NaverPay, Funding: fakepg.FundedMixed})
	o.post("/payments/confirm", o.toss.Callback(p), new(wire.Confirmed))
	require.Regexp(t, `네이버페이.*12,000 won by card[;,] 3,000 won by points`, o.types(0, "show", order.OrderNo))
}
