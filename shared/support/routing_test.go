package support_test

import (
	"cmp"
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/engine"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/checkout"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support"
	"hanbeon/shared/support/signin"
	"hanbeon/tests/testkit"
)

// routed describes a stack and an order.
type routed struct {
	setting                string
	noKeys, paused, silent []payment.GatewayName
	amount                 money.Won
	methods                []payment.Method
	noAccount              bool
}

type names = []payment.GatewayName

func (r routed) stack(t *testing.T) (*testkit.InMemory, support.Support) {
	t.Helper()
	s, staff := setUp(t)
	staff.Gateways.Contracts = s.Gateways.ReadContracts(r.setting)
	s.Checkout.Gateways, staff.SignIn, staff.BaseURL = staff.Gateways, new(signin.Provider), "https://pay.example"
	for _, name := range r.noKeys {
		delete(s.Settings.Gateways, name)
	}
	for _, name := range r.paused {
		_, _, err := staff.SetPaused(t.Context(), actor.Shop, support.PauseRequest{Gateway: string(name), Paused: true})
		require.NoError(t, err)
	}
	for _, name := range r.silent {
		for _, id := range []string{"a", "b", "c"} {
			s.Health.Failed(t.Context(), name, id, payment.Answer{})
		}
	}
	return s, staff
}

func (r routed) terms(reference string) payment.Terms {
	terms := payment.Terms{Reference: reference, Name: "귤", Amount: cmp.Or(r.amount, 15_000), Lifetime: payment.DefaultLifetime, Methods: r.methods}
	if !r.noAccount {
		terms.DepositWithin = payment.DefaultDepositWithin
	}
	return terms
}

func (r routed) order(t *testing.T, s *testkit.InMemory) *payment.Order {
	t.Helper()
	created, err := s.Checkout.CreateOrder(t.Context(), actor.Shop, r.terms(s.Orders.NewID(1)))
	require.NoError(t, err)
	return created.Order
}

func prepare(t *testing.T, s *testkit.InMemory, order *payment.Order, name payment.GatewayName, method payment.Method) (checkout.Prepared, error) {
	t.Helper()
	req := checkout.PrepareRequest{OrderNo: order.OrderNo, Gateway: name, Method: method, BaseURL: "https://pay.example"}
	return s.Checkout.Prepare(t.Context(), actor.Buyer(order.CheckoutToken), req)
}

func TestRouting_Offers(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		routed
		want string
	}{
		"the default":                  {routed{}, "[{card [toss nicepay]} {kakaopay [kakaopay]}]"},
		"the default, without wallets": {routed{noKeys: names{"kakaopay", "toss"}}, "[{card [nicepay]}]"},
		"the setting's order":          {routed{setting: "naverpay@nicepay,card,kakaopay"}, "[{naverpay [nicepay]} {card [toss nicepay]} {kakaopay [kakaopay toss nicepay]}]"},
		"a preferred gateway":          {routed{setting: "card@nicepay,card@toss"}, "[{card [nicepay toss]}]"},
		"no dead button":               {routed{setting: "card,tosspay,applepay@nicepay", noKeys: names{"toss"}}, "[{card [nicepay]}]"},
		"a pause":                      {routed{paused: names{"toss", "kakaopay"}}, "[{card [nicepay]}]"},
		"every gateway paused":         {routed{setting: "card", paused: names{"toss", "nicepay"}}, "[]"},
		"a silent gateway goes last":   {routed{setting: "card", silent: names{"toss"}}, "[{card [nicepay toss]}]"},
		"under two minimums":           {routed{setting: "card,transfer@toss", amount: 199}, "[{card [toss]}]"},
		"at the minimum":               {routed{setting: "card", amount: 1000}, "[{card [toss nicepay]}]"},
		"over a transfer's maximum":    {routed{setting: "transfer", amount: 10_000_001}, "[{transfer [nicepay]}]"},
		"no virtual account":           {routed{setting: "virtual_account,card@toss", noAccount: true}, "[{card [toss]}]"},
		"the order's own methods":      {routed{methods: []payment.Method{"kakaopay", "payco", "card", "kakaopay"}}, "[{kakaopay [kakaopay]} {card [toss nicepay]}]"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, _ := c.stack(t)
			offers, err := s.Checkout.Offers(t.Context(), c.order(t, s))
			require.NoError(t, err)
			var routes []string
			for _, offer := range offers {
				routes = append(routes, fmt.Sprintf("{%s %v}", offer.Method, offer.Gateways))
			}
			require.Equal(t, c.want, fmt.Sprint(routes))
		})
	}
}

func TestRouting_Prepare(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		routed
		gateway payment.GatewayName
		method  payment.Method
		// want is a gateway's name, or a part of the error.
		want string
	}{
		"the wallet's own service":     {routed{}, "", "kakaopay", "kakaopay"},
		"the wallet elsewhere":         {routed{noKeys: names{"kakaopay"}}, "auto", "kakaopay", "toss"},
		"a contract's gateway":         {routed{setting: "naverpay@nicepay"}, "", "naverpay", "nicepay"},
		"auto avoids a pause":          {routed{paused: names{"toss"}}, "auto", "", "nicepay"},
		"a method avoids a pause":      {routed{paused: names{"toss"}}, "", "card", "nicepay"},
		"the default ignores a pause":  {routed{paused: names{"toss"}}, "", "", "toss"},
		"a name ignores a pause":       {routed{paused: names{"toss"}}, "toss", "card", "toss"},
		"silent comes before paused":   {routed{paused: names{"toss"}, silent: names{"nicepay"}}, "auto", "", "nicepay"},
		"a card never at the wallet":   {routed{paused: names{"toss", "nicepay"}}, "auto", "", "unavailable: every gateway for card is paused"},
		"nor as the default":           {routed{noKeys: names{"toss", "nicepay"}}, "", "", "no keys are set up for [toss nicepay]"},
		"a gateway without the method": {routed{}, "nicepay", "tosspay", "nicepay does not offer tosspay"},
		"an unknown method":            {routed{}, "", "bitcoin", "method must be one of"},
		"too small an amount":          {routed{amount: 999}, "nicepay", "card", "nicepay takes from 1000"},
		"a forbidden account":          {routed{noAccount: true}, "", "virtual_account", "allows no virtual account"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, _ := c.stack(t)
			if prepared, err := prepare(t, s, c.order(t, s), c.gateway, c.method); s.Gateways.Find(payment.GatewayName(c.want)) == nil {
				require.ErrorContains(t, err, c.want)
			} else {
				require.NoError(t, err)
				require.EqualValues(t, c.want, prepared.Attempt.Gateway)
			}
		})
	}
}

func TestRouting_AnOrdersMethodsAreTerms(t *testing.T) {
	t.Parallel()
	r := routed{methods: []payment.Method{"kakaopay"}}
	s, _ := r.stack(t)
	order := r.order(t, s)
	_, err := s.Checkout.CreateOrder(t.Context(), actor.Shop, routed{}.terms(order.Reference))
	require.Equal(t, apperr.CodeIdempotencyMismatch, apperr.CodeOf(err))

	delete(s.Settings.Gateways, "kakaopay")
	_, err = s.Checkout.CreateOrder(t.Context(), actor.Shop, r.terms("another"))
	require.ErrorContains(t, err, "methods has no way to pay")
	again, err := s.Checkout.CreateOrder(t.Context(), actor.Shop, r.terms(order.Reference))
	require.NoError(t, err)
	require.True(t, again.Replayed)
}

func TestRouting_OneBuyerMovesNobodyElse(t *testing.T) {
	t.Parallel()
	s, _ := routed{}.stack(t)
	var inWindow [3]gateway.Authentication // all begin first, because a payment that begins clears the failures
	for i := range inWindow {
		_, inWindow[i] = s.Authenticated("kakaopay", fakepg.EasyPay)
	}
	for _, auth := range inWindow {
		auth.Authorization, auth.Fields["pg_token"] = "mistyped", "mistyped"
		_, err := s.Checkout.Confirm(t.Context(), actor.Shop, auth)
		require.Error(t, err)
	}
	require.True(t, s.Health.Answering(t.Context(), "kakaopay"), "wrong tokens")

	s.Lose(fakepg.OpBegin)
	failToBegin := func(order *payment.Order) {
		_, err := prepare(t, s, order, "kakaopay", "")
		require.Equal(t, apperr.CodeUnavailable, apperr.CodeOf(err))
	}
	order := routed{}.order(t, s)
	for range 4 {
		failToBegin(order)
		_, err := prepare(t, s, order, "toss", "") // the next failure is then under another attempt's id
		require.NoError(t, err)
	}
	require.True(t, s.Health.Answering(t.Context(), "kakaopay"), "one order")
	failToBegin(routed{}.order(t, s))
	failToBegin(routed{}.order(t, s))
	require.False(t, s.Health.Answering(t.Context(), "kakaopay"), "three orders")
}

func TestRouting_APauseLastsAndIsLoggedOnce(t *testing.T) {
	t.Parallel()
	s, staff := routed{}.stack(t)
	ctx, kim := t.Context(), actor.Staff("kim@shop.example", actor.Support)
	pause := support.PauseRequest{Gateway: "toss", Paused: true, Operator: "lee", Reason: "결제창 장애"}
	_, _, err := staff.SetPaused(ctx, actor.Staff("park", actor.Viewer), pause)
	require.Equal(t, apperr.CodeForbidden, apperr.CodeOf(err))
	_, _, err = staff.SetPaused(ctx, kim, pause)
	require.NoError(t, err)

	s.Health.Failed(ctx, "toss", "a", payment.Answer{})
	s.Health.Answered(ctx, "toss")
	state, replayed, err := staff.SetPaused(ctx, actor.Shop, pause)
	require.NoError(t, err)
	require.True(t, replayed)
	require.Equal(t, "kim@shop.example", state.Pause.Operator)

	pause.Paused = false
	s.Clock.Advance(payment.DefaultLifetime)
	_, _, err = staff.SetPaused(ctx, actor.Shop, pause)
	require.NoError(t, err)
	actions, _, err := s.DB.ListActions(ctx, engine.Span{Limit: 9})
	require.NoError(t, err)
	var logged []string
	for _, a := range actions {
		logged = append(logged, fmt.Sprint(a.By, " ", a.Kind, " ", a.Subject))
	}
	require.Equal(t, []string{"API key lee resume_gateway toss", "kim@shop.example pause_gateway toss"}, logged)
}

func TestRouting_Doctor(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		routed
		lose   error
		check  string
		want   support.Health
		detail string
	}{
		"the default":        {routed{noKeys: names{"kakaopay"}}, nil, "methods", support.Healthy, "offers card (toss, nicepay)"},
		"a typing mistake":   {routed{setting: "card,naverpy"}, nil, "methods", support.Failing, `"naverpy": the method must be`},
		"no gateway for it":  {routed{setting: "card,tosspay", noKeys: names{"toss"}}, nil, "methods", support.Failing, `"tosspay": no gateway has keys`},
		"the wrong gateway":  {routed{setting: "tosspay,tosspay@nicepay"}, nil, "methods", support.Failing, `"tosspay@nicepay"`},
		"escrow":             {routed{setting: "card,transfer,escrow@nicepay"}, nil, "methods", support.Healthy, "transfer (toss, nicepay), escrow (nicepay)"},
		"escrow for nothing": {routed{setting: "card,transfer@toss,escrow@nicepay"}, nil, "methods", support.Failing, `"escrow@nicepay": escrow needs a button`},
		"no pause":           {routed{}, nil, "pauses", support.Healthy, "no gateway is paused"},
		"a pause":            {routed{paused: names{"kakaopay"}}, nil, "pauses", support.Warning, "does not offer [kakaopay]"},
		"a gateway's begin":  {routed{}, nil, "kakaopay", support.Healthy, "return addresses under https://pay.example"},
		"a silent begin":     {routed{}, context.DeadlineExceeded, "kakaopay", support.Failing, "no usable answer"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, doctor := c.stack(t)
			s.Before = func(fakepg.Call) error { return c.lose }
			checks, err := doctor.Examine(t.Context(), actor.Shop)
			require.NoError(t, err)
			byName := map[string]support.Check{}
			for _, check := range checks {
				byName[check.Name] = check
			}
			require.Contains(t, byName[c.check].Detail, c.detail)
			require.Equal(t, c.want, byName[c.check].Health)
		})
	}
}
