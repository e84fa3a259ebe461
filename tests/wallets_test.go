package tests

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/money"
	"hanbeon/shared/web/wire"
)

func byWallet(wallet fakepg.Wallet, funding fakepg.Funding) func(*fakepg.Purchase) {
	return func(p *fakepg.Purchase) { p.Method, p.Wallet, p.Funding = fakepg.EasyPay, wallet, funding }
}

func TestWallets_TheOrderShowsTheSplitAndConfirmDoesNot(t *testing.T) {
	type split struct{ card, wallet, points money.Won }
	onBoth(t, func(t *testing.T, w *world) {
		for _, test := range []struct {
			wallet           fakepg.Wallet
			funding          fakepg.Funding
			provider, issuer string
			toss, nicepay    split
		}{
			{fakepg.SamsungPay, fakepg.FundedByCard, "삼성페이", "신한", split{card: 15000}, split{}},
			{fakepg.KakaoPay, fakepg.FundedByMoney, "카카오페이", "", split{wallet: 15000}, split{wallet: 15000}},
			{fakepg.NaverPay, fakepg.FundedByPoints, "네이버페이", "", split{points: 15000}, split{wallet: 15000}},
			{fakepg.Payco, fakepg.FundedByPoints, "페이코", "", split{wallet: 15000}, split{wallet: 15000}},
			{fakepg.KakaoPay, fakepg.FundedMixed, "카카오페이", "신한", split{card: 12000, points: 3000}, split{}},
		} {
			want := test.nicepay
			if w.isToss() {
				want = test.toss
			}
			a := w.order().authenticate(byWallet(test.wallet, test.funding))
			require.NotRegexp(t, "cardAmount|walletAmount|pointAmount", string(a.confirm().is(http.StatusOK).Body))
			a.refund("part", 13000).is(http.StatusOK)
			a.refund("rest", 2000).is(http.StatusOK)
			a.ends("REFUNDED", 15000, -13000, -2000)

			d := a.read().Attempts[0].Details
			require.Equal(t, want, split{d.CardAmount, d.WalletAmount, d.PointAmount}, test)
			require.Equal(t, []string{"easy_pay", test.provider, test.issuer}, []string{string(d.Kind), d.EasyPayProvider, d.Issuer})
			require.Equal(t, test.issuer != "", d.Installments != nil, "only a card has instalments")
		}
	})
}

func TestWallets_TheConsoleShowsTheSplit(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.order().authenticate(byWallet(fakepg.TossPay, fakepg.FundedMixed))
	a.confirm().is(http.StatusOK)
	w.staff(actor.Viewer).get("/orders/"+a.OrderNo).says("토스페이", "카드로 결제", "12,000", "포인트·쿠폰으로 결제", "3,000")
}

// The largest possible order fits in a DynamoDB item only if at most one attempt stores a wallet's split.
func TestWallets_AnUnwantedChargeKeepsNoSplit(t *testing.T) {
	t.Parallel()
	a := start(t, "toss").order().authenticate(byWallet(fakepg.TossPay, fakepg.FundedByMoney))
	a.inject(fakepg.Crash, fakepg.OpApprove)
	a.confirm().is(http.StatusInternalServerError)
	a.pass(stuckAfter)
	a.ends("OPEN", 15000, -15000)
	d := a.read().Attempts[0].Details
	require.Equal(t, "토스페이", d.EasyPayProvider)
	require.Zero(t, d.WalletAmount)
}

func TestWallets_AWidgetKeyIsNeverAskedToOpenOne(t *testing.T) {
	t.Parallel()
	w := start(t, "toss", env("TOSS_API_URL", "http://127.0.0.1:1"), env("TOSS_CLIENT_KEY", "test_gck_a"), env("TOSS_SECRET_KEY", "test_gsk_a"),
		env("PAYMENT_METHODS", "card,naverpay,tosspay,easy_pay"))
	s := w.order()
	prepare := func(gateway, method string) reply {
		return s.asBuyer(post, "/payments/prepare", object{"orderNo": s.OrderNo, "gateway": gateway, "method": method})
	}
	require.Contains(t, string(prepare("toss", "naverpay").is(http.StatusBadRequest).Body), "widget key")
	require.Contains(t, string(prepare("auto", "tosspay").is(http.StatusBadRequest).Body), "widget key")
	require.EqualValues(t, "nicepay", decode[wire.Prepared](prepare("auto", "naverpay").is(http.StatusOK)).Gateway)
	require.EqualValues(t, "toss", decode[wire.Prepared](prepare("auto", "easy_pay").is(http.StatusOK)).Gateway)

	// The hosted checkout would have no button for this order.
	refused := w.call(post, "/orders", object{"reference": "cart", "amount": 15000, "orderName": "감귤", "methods": []string{"tosspay"}})
	require.Contains(t, string(refused.is(http.StatusBadRequest).Body), "widget key")
}
