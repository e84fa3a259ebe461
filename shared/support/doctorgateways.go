package support

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

const (
	// absentPaymentKey is a key that no payment has. It is 30 characters long, so that it is well formed at
	// every gateway.
	absentPaymentKey = "hanbeondoctor00000000000000000"

	silentGatewayFix = "Check the gateway's status and the API URL. In a VPC, the subnets need a NAT gateway."
)

// checkGateway checks that a gateway accepts the stack's keys, by a call that moves no money.
func (s Support) checkGateway(ctx context.Context, driver gateway.Driver) Check {
	g, err := s.Gateways.Open(ctx, driver.Name())
	if errors.Is(err, gateway.ErrNotSetUp) {
		return skipped(string(driver.Name()), "no keys are set")
	}
	if beginner, ok := g.(gateway.Beginner); ok {
		check := s.checkReturnAddresses(ctx, driver, beginner)
		check.Livemode = new(g.Capabilities().Keys.Livemode)
		return check
	}
	check := checkAccount(ctx, string(driver.Name()), g, err, gateway.Query{PaymentKey: absentPaymentKey}, driver.SetupAdvice())
	if doubter, ok := g.(gateway.KeyDoubter); ok && check.Health == Healthy {
		if doubt, fix := doubter.DoubtAboutKeys(); doubt != "" {
			check.Health, check.Detail, check.Fix = Warning, check.Detail+", but "+doubt, fix
		}
	}
	return check
}

// checkBilling checks the separate keys for saved cards, if there are any. It looks up by order id, because
// that is the call that settles a charge with an unknown outcome.
func (s Support) checkBilling(ctx context.Context) Check {
	const name = "billing"
	driver := s.Gateways.BillingDriver()
	g, err := s.Gateways.OpenBilling(ctx, driver.Name())
	if errors.Is(err, gateway.ErrNotSetUp) {
		return skipped(name, err.Error())
	}
	if config, configErr := s.Gateways.Config(ctx, driver); configErr != nil || !config.Billing.SetUp() {
		return skipped(name, "saved cards use the keys of "+string(driver.Name())+", whose MID must be contracted for billing")
	}
	return checkAccount(ctx, name, g, err, gateway.Query{PGOrderID: absentPaymentKey}, driver.BillingAdvice())
}

// checkAccount checks a merchant account's keys by looking up a payment that does not exist: "not found"
// shows that the gateway accepts the keys. g and err are the results of opening the account.
func checkAccount(ctx context.Context, name string, g gateway.Gateway, err error, absent gateway.Query, advice string) Check {
	switch {
	case errors.Is(err, gateway.ErrTestKeys):
		return Check{Name: name, Health: Skipped, Detail: "its test keys are refused", Livemode: new(false)}
	case err != nil:
		return failing(name, err.Error(), "Put a client key and the secret key issued with it in the gateway secret.")
	}
	check := healthy(name, "the gateway accepts the secret key")
	switch answer := g.LookUp(ctx, absent); {
	case answer.Cause == payment.CauseSetup:
		check = failing(name, "the gateway refuses us: "+answer.Reason.Code, advice+" The SubnetIds parameter gives the stack a fixed address.")
	case answer.Verdict == payment.Unknown:
		check = failing(name, fmt.Sprintf("no usable answer to a look-up: %s %s", answer.Cause, answer.Reason.Code), silentGatewayFix)
	}
	check.Livemode = new(g.Capabilities().Keys.Livemode)
	return check
}

// checkMode checks that all the gateways have live keys, or all have test keys. It reads the results of their checks.
func checkMode(gateways []Check) Check {
	var live, test bool
	for _, check := range gateways {
		if check.Livemode != nil {
			live, test = live || *check.Livemode, test || !*check.Livemode
		}
	}
	switch {
	case live && test:
		return failing("mode", "one gateway is live, so the one with test keys takes no payments", "Use live keys for every gateway, or remove the test keys.")
	case live:
		return Check{Name: "mode", Health: Healthy, Detail: "live: real money moves", Livemode: &live}
	case test:
		return Check{Name: "mode", Health: Healthy, Detail: "test: no real money moves", Livemode: &live}
	}
	return failing("mode", "no gateway has usable keys", "Put the keys of at least one gateway in the gateway secret.")
}

// checkReturnAddresses checks a gateway that accepts only registered return addresses. It also tries a custom domain
// that buyers are not sent to yet, so that a refusal is found before PublicUrl makes it stop payments.
func (s Support) checkReturnAddresses(ctx context.Context, driver gateway.Driver, g gateway.Beginner) Check {
	check, domain := s.checkByBeginning(ctx, driver, g, s.BaseURL), s.Deployment.DomainURL
	if check.Health != Healthy || domain == "" || domain == s.BaseURL {
		return check
	}
	if next := s.checkByBeginning(ctx, driver, g, domain); next.Health != Healthy {
		return warning(check.Name, check.Detail+", but not under "+domain+": "+next.Detail,
			"Register "+domain+" with the gateway before you set PublicUrl to it. Keep the present domain registered too.")
	}
	check.Detail += " and " + domain
	return check
}

// checkByBeginning checks the keys of a gateway at which a payment begins with a call. Such a gateway may have no
// error that means "no such payment". The payment is never shown to a buyer, so it expires unpaid. The call also
// shows whether the gateway accepts this stack's return address.
func (s Support) checkByBeginning(ctx context.Context, driver gateway.Driver, g gateway.Beginner, baseURL string) Check {
	const smallAmount = 1000
	name, now := string(driver.Name()), s.Orders.Host.Now()
	terms := payment.Terms{Name: "hanbeon doctor", Amount: smallAmount, Lifetime: payment.DefaultLifetime}
	order := payment.NewOrder(terms, payment.NewOrderNo(s.Prefix, now, uint16(s.Orders.Host.Random())), payment.TokenPrefix+s.Orders.NewID(3), now)
	pgOrderID := "doctor-" + order.NextPGOrderID()
	_, answer := g.Begin(ctx, order, pgOrderID, strings.Join([]string{baseURL, "return", name, order.NextPGOrderID(), order.CheckoutToken}, "/"))
	switch answer.Verdict {
	case payment.Found:
		return healthy(name, "the gateway accepts the secret key, and return addresses under "+baseURL)
	case payment.Refused:
		return failing(name, fmt.Sprintf("the gateway refuses us: %s %s", answer.Reason.Code, answer.Reason.Message),
			driver.SetupAdvice()+" The domain of "+baseURL+" must be registered with the gateway.")
	default:
		return failing(name, fmt.Sprintf("no usable answer when beginning a payment: %s %s", answer.Cause, answer.Reason.Code), silentGatewayFix)
	}
}
