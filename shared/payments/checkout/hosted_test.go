package checkout_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/checkout"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit"
)

// hostedBuyer is a buyer on the hosted checkout of one order.
type hostedBuyer struct {
	*testkit.InMemory
	t     *testing.T
	order *payment.Order
	taps  int
}

func newHostedBuyer(t *testing.T, methods ...payment.Method) *hostedBuyer {
	t.Helper()
	s := testkit.NewInMemory(t)
	s.Checkout.Gateways.Contracts = s.Gateways.ReadContracts("card,transfer,virtual_account,kakaopay")
	created, err := s.Checkout.CreateOrder(t.Context(), actor.Shop, payment.Terms{
		Reference: "r", Name: "감귤", Amount: testkit.Amount, Lifetime: payment.DefaultLifetime, DepositWithin: payment.DefaultDepositWithin, Methods: methods,
	})
	require.NoError(t, err)
	return &hostedBuyer{InMemory: s, t: t, order: created.Order}
}

// tap returns the attempt's number and gateway, or the gateway that failed, or "none", or the code of the refusal.
// Unless the tap has them, it gets a new id and the method card.
func (b *hostedBuyer) tap(tap checkout.Tap) string {
	b.taps++
	tap.OrderNo, tap.BaseURL = b.order.OrderNo, "https://pay.example"
	if tap.ID == "" {
		tap.ID = strconv.Itoa(b.taps)
	}
	if tap.Method == "" {
		tap.Method = payment.PayByCard
	}
	switch tapped, err := b.Checkout.Tap(b.t.Context(), actor.Buyer(b.order.CheckoutToken), tap); {
	case err != nil:
		return string(apperr.CodeOf(err))
	case tapped.Prepared != nil:
		require.True(b.t, checkout.IsHosted(tapped.Prepared.Attempt))
		return strings.TrimPrefix(tapped.Prepared.Attempt.PGOrderID, b.order.OrderNo+"_") + " " + string(tapped.Prepared.Attempt.Gateway)
	case tapped.Failed != "":
		return "failed " + string(tapped.Failed)
	default:
		return "none"
	}
}

func (b *hostedBuyer) id(number int) string { return b.order.OrderNo + "_" + strconv.Itoa(number) }

// confirm takes an attempt at Toss through its window, and confirms it.
func (b *hostedBuyer) confirm(number int, method fakepg.Method) error {
	g := b.Simulated["toss"]
	p := g.Authenticate(fakepg.Purchase{OrderID: b.id(number), Amount: testkit.Amount, Method: method})
	_, err := b.Checkout.Confirm(b.t.Context(), actor.Shop, gateway.Authentication{PGOrderID: b.id(number), Amount: testkit.Amount, Fields: g.Callback(p)})
	return err
}

func TestTap_UsesAnAttemptAgainWhileItCan(t *testing.T) {
	t.Parallel()
	type tap = checkout.Tap
	wallet := tap{Method: payment.PayByKakaoPay, ID: "first"}
	for name, test := range map[string]struct {
		first, second tap
		want          string
	}{
		"after Back or a reload":            {tap{}, tap{}, "1 toss"},
		"for another method":                {tap{}, tap{Method: payment.PayByTransfer}, "1 toss"},
		"after a cancel in the window":      {tap{}, tap{LastCode: "PAY_PROCESS_CANCELED"}, "1 toss"},
		"after the package reported one":    {tap{}, tap{LastCode: "USER_CANCEL"}, "1 toss"},
		"not after the window's error":      {tap{}, tap{LastCode: "DUPLICATED_ORDER_ID"}, "2 toss"},
		"not at another gateway":            {tap{}, tap{Skip: []payment.GatewayName{"toss"}}, "2 nicepay"},
		"a session, after a lost answer":    {wallet, wallet, "1 kakaopay"},
		"not a session that the buyer used": {wallet, tap{Method: payment.PayByKakaoPay}, "2 kakaopay"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newHostedBuyer(t)
			require.Regexp(t, "^1 ", b.tap(test.first))
			test.second.LastAttempt = b.id(1)
			require.Equal(t, test.want, b.tap(test.second))
		})
	}
}

func TestTap_WithEscrow(t *testing.T) {
	t.Parallel()
	b := newHostedBuyer(t)
	plain, escrow := checkout.Tap{Method: payment.PayByTransfer, ID: "same"}, checkout.Tap{Method: payment.PayByTransfer, ID: "same", Escrow: true}
	require.Equal(t, "none", b.tap(escrow), "the shop has no contract")

	b.Checkout.Gateways.Contracts = b.Gateways.ReadContracts("card,transfer,escrow")
	require.Equal(t, "none", b.tap(checkout.Tap{Method: payment.PayByCard, Escrow: true}))
	// An attempt remembers the choice, so each choice has an attempt of its own. Changing one's mind uses no more.
	for range 2 {
		require.Equal(t, "1 toss", b.tap(plain))
		require.Equal(t, "2 toss", b.tap(escrow))
	}
	attempts := b.Reread(b.order).Attempts
	require.False(t, checkout.AskedForEscrow(&attempts[0]))
	require.True(t, checkout.AskedForEscrow(&attempts[1]))

	b.Checkout.Gateways.Contracts = b.Gateways.ReadContracts("transfer,escrow@nicepay")
	require.Equal(t, "3 nicepay", b.tap(escrow))
	escrow.Skip = []payment.GatewayName{"nicepay"}
	require.Equal(t, "none", b.tap(escrow), "a failing gateway must not lead to one without escrow")
}

func TestTap_NeverUsesAnAttemptThatIsOverOrIsTheShops(t *testing.T) {
	t.Parallel()
	b := newHostedBuyer(t)
	_, err := b.Checkout.Prepare(t.Context(), actor.Shop, checkout.PrepareRequest{OrderNo: b.order.OrderNo, Key: "own"})
	require.NoError(t, err)
	require.Equal(t, "2 toss", b.tap(checkout.Tap{ID: "same"}))
	require.NoError(t, b.confirm(2, fakepg.VirtualAccount))
	_, err = b.Checkout.Prepare(t.Context(), actor.Shop, checkout.PrepareRequest{OrderNo: b.order.OrderNo, AbandonDeposit: true})
	require.NoError(t, err)
	require.Equal(t, "4 toss", b.tap(checkout.Tap{ID: "same"}))
}

func TestTap_OpensOnlyWhatTheOrderOffers(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		tap  checkout.Tap
		want string
	}{
		"its own method":            {checkout.Tap{Method: payment.PayByTransfer}, "1 toss"},
		"a method of the shop only": {checkout.Tap{Method: payment.PayByCard}, "none"},
		"a method with no contract": {checkout.Tap{Method: payment.PayByPhone}, "none"},
		"no such method":            {checkout.Tap{Method: "cash"}, "invalid_request"},
		"every gateway has failed":  {checkout.Tap{Method: payment.PayByTransfer, Skip: []payment.GatewayName{"toss", "nicepay"}}, "none"},
		"a tap id with a slash":     {checkout.Tap{Method: payment.PayByTransfer, ID: "a/b"}, "invalid_request"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			require.Equal(t, test.want, newHostedBuyer(t, payment.PayByTransfer, payment.PayByPhone).tap(test.tap))
		})
	}
}

func TestTap_OpensNoWindowForAnOrderThatIsNotOpen(t *testing.T) {
	t.Parallel()
	b := newHostedBuyer(t)
	atNicePay := checkout.Tap{Skip: []payment.GatewayName{"toss"}}
	require.Equal(t, "1 nicepay", b.tap(atNicePay))
	require.Equal(t, "2 toss", b.tap(checkout.Tap{}))
	require.NoError(t, b.confirm(2, fakepg.Card))
	require.Equal(t, "order_paid", b.tap(atNicePay))

	b = newHostedBuyer(t)
	require.Equal(t, "1 toss", b.tap(checkout.Tap{}))
	b.Clock.Advance(payment.DefaultLifetime)
	require.Equal(t, "order_expired", b.tap(checkout.Tap{}))
	require.Equal(t, payment.OrderExpired, b.Reread(b.order).Status())
}

func TestTap_ClosesOnlyTheAccountThatThePageShowed(t *testing.T) {
	t.Parallel()
	b := newHostedBuyer(t)
	atNicePay := checkout.Tap{Skip: []payment.GatewayName{"toss"}}
	require.Equal(t, "1 nicepay", b.tap(atNicePay))
	require.Equal(t, "2 toss", b.tap(checkout.Tap{}))
	require.NoError(t, b.confirm(2, fakepg.VirtualAccount))
	require.Equal(t, "awaiting_deposit", b.tap(checkout.Tap{}))
	require.Equal(t, "awaiting_deposit", b.tap(checkout.Tap{Abandon: b.id(1)}))

	atNicePay.Abandon = b.id(2)
	require.Equal(t, "3 nicepay", b.tap(atNicePay))
	require.Equal(t, "3 nicepay", b.tap(atNicePay))
	require.Equal(t, payment.OrderOpen, b.Reread(b.order).Status())
}

func TestTap_AGatewayThatDoesNotBeginUsesNoAttempt(t *testing.T) {
	t.Parallel()
	b := newHostedBuyer(t)
	b.Lose(fakepg.OpBegin)
	require.Equal(t, "failed kakaopay", b.tap(checkout.Tap{Method: payment.PayByKakaoPay}))
	require.Equal(t, "1 toss", b.tap(checkout.Tap{Method: payment.PayByKakaoPay, Skip: []payment.GatewayName{"kakaopay"}}))
}

func TestTap_BackFromASessionsWindowLeavesHalfOfTheAttempts(t *testing.T) {
	t.Parallel()
	b, wallet := newHostedBuyer(t), checkout.Tap{Method: payment.PayByKakaoPay}
	for range 25 {
		b.tap(wallet)
	}
	require.Equal(t, "10 kakaopay", b.tap(wallet))
	wallet.LastAttempt, wallet.LastCode = b.id(10), "USER_CANCEL"
	require.Equal(t, "11 kakaopay", b.tap(wallet))
}

func TestTap_TheLastAttemptCanStillBeOpenedAgain(t *testing.T) {
	t.Parallel()
	b := newHostedBuyer(t, payment.PayByKakaoPay, payment.PayByCard)
	for number := range payment.MaxAttempts - 1 {
		b.tap(checkout.Tap{Skip: []payment.GatewayName{"toss"}, LastAttempt: b.id(number), LastCode: "BROKEN"})
	}
	payableBy := func() (methods []payment.Method) {
		offers, err := b.Checkout.PayableBy(t.Context(), b.Reread(b.order))
		require.NoError(t, err)
		for _, offer := range offers {
			methods = append(methods, offer.Method)
		}
		return methods
	}
	require.Equal(t, []payment.Method{payment.PayByKakaoPay, payment.PayByCard}, payableBy())
	require.Equal(t, "20 toss", b.tap(checkout.Tap{}))
	require.Equal(t, []payment.Method{payment.PayByCard}, payableBy())
	require.Equal(t, "20 toss", b.tap(checkout.Tap{}))
	require.Equal(t, "too_many_attempts", b.tap(checkout.Tap{Method: payment.PayByKakaoPay}))
}
