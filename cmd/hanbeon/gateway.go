package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gateways"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

type gatewayCmd struct {
	List   gatewayListCmd   `cmd:"" default:"withargs" help:"Show each gateway's mode, state, last answer, last failure and methods."`
	Pause  gatewayPauseCmd  `cmd:"" help:"Send new buyers to the other gateways. Refunds and recovery go on. It asks first."`
	Resume gatewayResumeCmd `cmd:"" help:"Send new buyers to a paused gateway again."`
}

type gatewayListCmd struct{ remote }

func (cmd gatewayListCmd) Run(ctx context.Context, c *terminal) error {
	api, err := cmd.connect(c)
	if err != nil {
		return err
	}
	var all wire.Gateways
	switch _, err := api.Do(ctx, http.MethodGet, "/gateways", nil, &all); {
	case err != nil:
		return err
	case cmd.JSON:
		return printJSON(c.out, all)
	}
	rows := [][]string{{"GATEWAY", "MODE", "STATE", "LAST ANSWER (KST)", "LAST FAILURE (KST)", "HOSTED CHECKOUT"}}
	for _, g := range all.Gateways {
		rows = append(rows, []string{string(g.Gateway), g.Mode, gatewayState(g), lastAnswer(g), lastFailure(g), joinMethods(g.Methods)})
	}
	table(c.out, rows...)
	return nil
}

func gatewayState(g wire.GatewayState) string {
	switch {
	case g.Paused:
		return strings.TrimSuffix(fmt.Sprintf("paused by %s at %s KST: %s", g.PausedBy, kst(g.PausedAt), g.PauseReason), ": ")
	case !g.SetUp:
		return "no keys"
	case !g.Usable:
		return "its keys are unusable; run hanbeon doctor"
	case g.CaseWaits:
		return g.Condition + "; a case waits for it"
	case g.Condition == string(gateway.ConditionQuiet):
		return "no recent call"
	case g.Condition == string(gateway.ConditionUnseen):
		return "no call on record"
	default:
		return cmp.Or(g.Condition, "unknown") // an older stack gives no condition
	}
}

func lastAnswer(g wire.GatewayState) string {
	if g.LastAnswerAt.IsZero() {
		return "-"
	}
	return kst(g.LastAnswerAt)
}

func lastFailure(g wire.GatewayState) string {
	if g.LastFailure == nil {
		return "-"
	}
	return strings.TrimSpace(kst(g.LastFailure.At) + " " + g.LastFailure.Kind + " " + g.LastFailure.GatewayCode)
}

func joinMethods(methods []payment.Method) string {
	names := make([]string, len(methods))
	for i, method := range methods {
		names[i] = string(method)
	}
	return strings.Join(names, ", ")
}

// gatewayChange holds what pausing and resuming have in common.
type gatewayChange struct {
	Gateway  string `arg:"" help:"The gateway's name, from hanbeon gateway list."`
	Reason   string `help:"Why, for the staff log."`
	Operator string `help:"Who decided. Defaults to your user name."`
	remote
	confirmation
}

// open connects to the stack, and returns the gateway's present state.
func (cmd gatewayChange) open(ctx context.Context, c *terminal) (api client.Client, g wire.GatewayState, err error) {
	if api, err = cmd.connect(c); err != nil {
		return api, g, err
	}
	var all wire.Gateways
	if _, err := api.Do(ctx, http.MethodGet, "/gateways", nil, &all); err != nil {
		return api, g, err
	}
	driver := gateways.All.FindTyped(cmd.Gateway)
	i := slices.IndexFunc(all.Gateways, func(g wire.GatewayState) bool { return driver != nil && g.Gateway == driver.Name() })
	if i < 0 {
		return api, g, usageError{fmt.Errorf("the gateway must be one of %v, not %q", gateways.All.Names(), cmd.Gateway)}
	}
	return api, all.Gateways[i], nil
}

func (cmd gatewayChange) send(ctx context.Context, c *terminal, api client.Client, g wire.GatewayState, change string) error {
	var after wire.GatewayState
	body := wire.PauseGateway{Operator: cmp.Or(cmd.Operator, c.userName()), Reason: cmd.Reason}
	switch _, err := api.Do(ctx, http.MethodPost, "/gateways/"+string(g.Gateway)+"/"+change, body, &after); {
	case err != nil:
		return err
	case cmd.JSON:
		return printJSON(c.out, after)
	case after.Paused:
		fmt.Fprintf(c.out, "%s is %s\nIt stays paused until you run hanbeon gateway resume %[1]s.\n", g.Gateway, printable(gatewayState(after)))
	default:
		fmt.Fprintf(c.out, "%s is not paused. Its state: %s.\n", g.Gateway, gatewayState(after))
	}
	return nil
}

type gatewayPauseCmd struct{ gatewayChange }

func (cmd gatewayPauseCmd) Run(ctx context.Context, c *terminal) error {
	api, g, err := cmd.open(ctx, c)
	if err != nil {
		return err
	}
	if !g.Paused {
		lines := []string{fmt.Sprintf("The hosted checkout and `auto` will avoid %s. Open windows, refunds and renewals go on.", g.Gateway)}
		if len(g.SoleFor) > 0 {
			lines = append(lines, "No other gateway takes over these methods, so buyers cannot choose them: "+joinMethods(g.SoleFor)+".")
		}
		if err := cmd.ask(ctx, c, "nothing was paused", append(lines, fmt.Sprintf("Pause %s?", g.Gateway))...); err != nil {
			return err
		}
	}
	return cmd.send(ctx, c, api, g, "pause")
}

type gatewayResumeCmd struct{ gatewayChange }

func (cmd gatewayResumeCmd) Run(ctx context.Context, c *terminal) error {
	api, g, err := cmd.open(ctx, c)
	if err != nil {
		return err
	}
	return cmd.send(ctx, c, api, g, "resume")
}
