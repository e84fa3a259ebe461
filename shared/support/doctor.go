package support

import (
	"context"
	"errors"
	"fmt"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/version"
	"hanbeon/shared/engine"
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
	return append(checks, mode, s.Deployment.checkEnvironment(mode.Livemode, s.Prefix), healthy("version", version.String())), nil
}

func healthy(name, detail string) Check { return Check{Name: name, Health: Healthy, Detail: detail} }

func skipped(name, detail string) Check { return Check{Name: name, Health: Skipped, Detail: detail} }

// tablesFailing is the result of a check that could not read the tables. The check of the tables says why.
func tablesFailing(name string, err error) Check {
	return failing(name, err.Error(), "Fix the tables first.")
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
		return healthy("tables", "both tables and all indexes answer")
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
		return tablesFailing("reconcile", err)
	case ago > heartbeatOverdue:
		return failing("reconcile", fmt.Sprintf("it last ran %s ago", ago), fix)
	}
	return healthy("reconcile", fmt.Sprintf("it ran %s ago", ago))
}

func (s Support) checkEvents(ctx context.Context) Check {
	if s.Ping == nil {
		return skipped("events", "EVENTS_URL is not set, so events must be pulled")
	}
	if err := s.Ping(ctx); err != nil {
		return failing("events", err.Error(),
			"EVENTS_URL must answer 2xx, with no redirect, to a signed event of any type. Check that the receiver has this stack's EVENTS_SECRET.")
	}
	return healthy("events", "the shop accepted a signed test event")
}

func (s Support) checkConsole(ctx context.Context) Check {
	if err := s.SignIn.CheckSettings(); errors.Is(err, signin.ErrNotSetUp) {
		return skipped("console", "CONSOLE_OIDC_ISSUER is not set, so nobody can sign in")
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
		return tablesFailing("console", err)
	case len(members) == 0:
		return failing("console", "nobody is a member", "Run hanbeon staff add EMAIL --role support.")
	}
	return healthy("console", "the provider accepts our client, and must allow the redirect to "+s.SignIn.RedirectURL())
}

func (s Support) checkRestore(ctx context.Context) Check {
	switch restore, err := s.Orders.ReadRestore(ctx); {
	case err != nil:
		return tablesFailing("restore", err)
	case restore.Holding():
		since := restore.NoticedAt.In(clock.KST).Format(time.DateTime + " MST")
		return failing("restore", "the table is a restored copy, and the records from before "+since+" are on hold", "Run hanbeon restore.")
	}
	return healthy("restore", "no record is on hold")
}
