package fakepg_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
)

func TestPurchase_Check(t *testing.T) {
	t.Parallel()
	type purchase = fakepg.Purchase
	for name, test := range map[string]struct {
		purchase
		problem string
	}{
		"a card by default":          {purchase{Installments: 3}, ""},
		"a wallet with no method":    {purchase{Wallet: "payco", Funding: "mixed", Installments: 3}, ""},
		"a wallet as the method":     {purchase{Method: "payco"}, "goes in wallet"},
		"a wallet with a transfer":   {purchase{Method: "transfer", Wallet: "payco"}, "for the method easy_pay"},
		"an unknown wallet":          {purchase{Wallet: "kakao"}, "wallet is one of"},
		"an unknown funding":         {purchase{Funding: "cash"}, "funding is one of"},
		"money in a wallet of cards": {purchase{Wallet: "applepay", Funding: "money"}, "only cards"},
		"instalments with no card":   {purchase{Funding: "points", Installments: 3}, "for a card"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := test.purchase
			if p.OrderID, p.Amount = "order", 15000; test.problem == "" {
				require.NoError(t, p.Check())
			} else {
				require.ErrorContains(t, p.Check(), test.problem)
			}
		})
	}
}

func TestPointsRefunded_GoBackAfterTheCard(t *testing.T) {
	t.Parallel()
	p := fakepg.Payment{
		Purchase: fakepg.Purchase{Amount: 15000, Funding: fakepg.FundedMixed},
		Cancels:  []fakepg.Entry{{Amount: -10000}, {Amount: -3000}, {Amount: -2000}},
	}
	require.Equal(t, []int64{0, 1000, 2000}, []int64{p.PointsRefunded(0), p.PointsRefunded(1), p.PointsRefunded(2)})
}
