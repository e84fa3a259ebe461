package support

import (
	"context"
	"errors"
	"fmt"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/version"
	"hanbeon/shared/engine"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support/signin"
)

// Health is the result of one check.
type Health string

// The results of a check.
const (
	Healthy Health = "ok"
	// Skipped means that an optional feature is not set up.
	Skipped Health = "skipped"
	// Warning is a state that somebody may have chosen, and that should not be forgotten.
	Warning Health = "warning"
	Failing Health = "failed"
)

// Check is the result of one of the doctor's checks. Fix says what to do about a failure.
type Check struct {
	Name   string `json:"name"`
	Health Health `json:"health"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
	// Livemode says whether the keys are live. It is set only on the checks of gateway keys and of the mode.
	Livemode *bool `json:"livemode,omitempty"`
}

const (
	// heartbeatOverdue is how old reconcile's heartbeat may be. It has a margin, because the schedule can
	// fire at any time within its minute.
	heartbeatOverdue = 5 * time.Minute
	// checkTimeout gives the shop's receiver as long for the test event as for a real one.
	checkTimeout = engine.DeliveryTimeout
	// absentPaymentKey is a key that no payment has. It is 30 characters long, so that it is well formed at
	// every gateway.
	absentPaymentKey = "hanbeondoctor00000000000000000"

	silentGatewayFix = "Check the gateway's status and the API URL. In a VPC, the subnets need a NAT gateway."
)

// Examine runs the checks of `hanbeon doctor`. They run inside the stack, so that the gateways and the shop
// are called from the same IP address as for real payments. No money moves.
func (s Support) Examine(ctx context.Context, by actor.Actor) ([]Check, error) {
	if err := by.Require(actor.Support); err != nil {
		return nil, err
	}
	ctx, cancel := s.Orders.Host.WithDeadline(ctx, s.Orders.Host.Now().Add(checkTimeout))
	defer cancel()

	examine := []func(context.Context) Check{
		s.checkTables, s.checkRestore, s.checkReconcile, s.checkAlarms, s.checkEvents, s.checkConsole,
		s.checkMethods, s.checkPauses, s.checkReceipts, s.checkEscrow, s.checkShopName, s.checkMemberships,
		s.checkGatewaySecret, s.checkKeyChanges, s.checkBuyerKey,
	}
	firstGateway := len(examine)
	for _, driver := range s.Gateways.Drivers {
		examine = append(examine, func(ctx context.Context) Check { return s.checkGateway(ctx, driver) })
	}
	examine = append(examine, s.checkBilling)
	checks := make([]Check, len(examine))
	s.Orders.Host.Each(len(examine), len(examine), func(i int) { checks[i] = examine[i](ctx) })
	mode := checkMode(checks[firstGateway:])
	return append(checks, mode, s.Deployment.checkEnvironment(mode.Livemode), Check{Name: "version", Health: Healthy, Detail: version.String()}), nil
}

func failing(name, detail, fix string) Check {
	return Check{Name: name, Health: Failing, Detail: detail, Fix: fix}
}

func warning(name, detail, fix string) Check {
	return Check{Name: name, Health: Warning, Detail: detail, Fix: fix}
}

func (s Support) checkTables(ctx context.Context) Check {
	var fix string
	err := s.Orders.Store.Probe(ctx)
	switch {
	case err == nil:
		return Check{Name: "tables", Health: Healthy, Detail: "both tables and all indexes answer"}
	case errors.Is(err, engine.ErrIndexBuilding):
		fix = "Wait until DynamoDB has built the index, which can take hours on a large table. Do not deploy again."
	case errors.Is(err, engine.ErrNoIndex):
		fix = "If aws dynamodb describe-table shows the index as CREATING, wait until it is built. " +
			"Otherwise deploy the template again or, on an adopted table, add the index as docs/upgrading.md says."
	case errors.Is(err, engine.ErrNoAccess):
		fix = "Deploy the template again: a table or a permission is missing."
	default:
		fix = "Run the doctor again. If this goes on, check DynamoDB's status and throttling. In a VPC, the subnets need a route to DynamoDB."
	}
	return failing("tables", err.Error(), fix)
}

func (s Support) checkReconcile(ctx context.Context) Check {
	const fix = "Enable the schedule of ReconcileFunction and read its log. After a first deployment, wait two minutes."
	last, err := s.Orders.LastHeartbeat(ctx)
	ago := s.Orders.Host.Now().Sub(last).Round(time.Second)
	switch {
	case err == nil && last.IsZero():
		return failing("reconcile", "it has never run", fix)
	case err != nil:
		return failing("reconcile", err.Error(), "Fix the tables first.")
	case ago > heartbeatOverdue:
		return failing("reconcile", fmt.Sprintf("it last ran %s ago", ago), fix)
	}
	return Check{Name: "reconcile", Health: Healthy, Detail: fmt.Sprintf("it ran %s ago", ago)}
}

func (s Support) checkEvents(ctx context.Context) Check {
	if s.Ping == nil {
		return Check{Name: "events", Health: Skipped, Detail: "EVENTS_URL is not set, so events must be pulled"}
	}
	if err := s.Ping(ctx); err != nil {
		return failing("events", err.Error(),
			"EVENTS_URL must answer 2xx, with no redirect, to a signed event of any type. Check that the receiver has this stack's EVENTS_SECRET.")
	}
	return Check{Name: "events", Health: Healthy, Detail: "the shop accepted a signed test event"}
}

func (s Support) checkConsole(ctx context.Context) Check {
	if err := s.SignIn.CheckSettings(); errors.Is(err, signin.ErrNotSetUp) {
		return Check{Name: "console", Health: Skipped, Detail: "CONSOLE_OIDC_ISSUER is not set, so nobody can sign in"}
	} else if err != nil {
		return failing("console", err.Error(), "Deploy with the parameters ConsoleOidcIssuer, ConsoleOidcClientId and PublicUrl.")
	}
	if err := s.SignIn.CheckClient(ctx); errors.As(err, new(signin.CodeError)) {
		return failing("console", err.Error(), "Check ConsoleOidcClientId, and put that client's secret in the secret of the ConsoleSecretArn output.")
	} else if err != nil {
		return failing("console", err.Error(), "ConsoleOidcIssuer must be the provider's issuer exactly. In a VPC, the subnets need a NAT gateway.")
	}
	switch members, err := s.Staff.List(ctx, actor.Self); {
	case err != nil:
		return failing("console", err.Error(), "Fix the tables first.")
	case len(members) == 0:
		return failing("console", "nobody is a member", "Run hanbeon staff add EMAIL --role support.")
	}
	return Check{Name: "console", Health: Healthy, Detail: "the provider accepts our client, and must allow the redirect to " + s.SignIn.RedirectURL()}
}

func (s Support) checkGateway(ctx context.Context, driver gateway.Driver) Check {
	g, err := s.Gateways.Open(ctx, driver.Name())
	if errors.Is(err, gateway.ErrNotSetUp) {
		return Check{Name: string(driver.Name()), Health: Skipped, Detail: "no keys are set"}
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
		return Check{Name: name, Health: Skipped, Detail: err.Error()}
	}
	if config, configErr := s.Gateways.Config(ctx, driver); configErr != nil || !config.Billing.SetUp() {
		return Check{Name: name, Health: Skipped, Detail: "saved cards use the keys of " + string(driver.Name()) + ", whose MID must be contracted for billing"}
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
	check := Check{Name: name, Health: Healthy, Detail: "the gateway accepts the secret key"}
	switch answer := g.LookUp(ctx, absent); {
	case answer.Cause == payment.CauseSetup:
		check = failing(name, "the gateway refuses us: "+answer.Reason.Code, advice+" The SubnetIds parameter gives the stack a fixed address.")
	case answer.Verdict == payment.Unknown:
		check = failing(name, fmt.Sprintf("no usable answer to a look-up: %s %s", answer.Cause, answer.Reason.Code), silentGatewayFix)
	}
	check.Livemode = new(g.Capabilities().Keys.Livemode)
	return check
}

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
