package support

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// checkMethods checks that each entry of PAYMENT_METHODS can be a button of the hosted checkout.
func (s Support) checkMethods(ctx context.Context) Check {
	const name = "methods"
	states, err := s.GatewayStates(ctx, actor.Self)
	if err != nil {
		return tablesFailing(name, err)
	}
	gatewaysFor := func(contract gateway.Contract) (names []string) {
		for _, d := range s.Gateways.Covering(contract) {
			if slices.Contains(states[slices.Index(s.Gateways.Names(), d.Name())].Methods, contract.Method) {
				names = append(names, string(d.Name()))
			}
		}
		return names
	}
	faults := slices.Clone(s.Gateways.Contracts.Faults)
	var offered []string
	var buttons []gateway.Contract // each method once for every gateway that can open it
	for _, contract := range s.Gateways.Contracted() {
		names := gatewaysFor(contract)
		for _, name := range names {
			buttons = append(buttons, gateway.Contract{Method: contract.Method, Gateway: payment.GatewayName(name)})
		}
		if len(names) > 0 {
			offered = append(offered, fmt.Sprintf("%s (%s)", contract.Method, strings.Join(names, ", ")))
		} else if len(s.Gateways.Contracts.Listed) > 0 {
			faults = append(faults, fmt.Sprintf("%q: no gateway has keys that open it; the gateways that offer the method are %v",
				contract, s.Gateways.Offering(contract.Method).Names()))
		}
	}
	for _, entry := range s.Gateways.Contracts.Escrow {
		if names := escrowGateways(entry, buttons); len(names) > 0 {
			offered = append(offered, fmt.Sprintf("escrow (%s)", strings.Join(names, ", ")))
		} else {
			faults = append(faults, fmt.Sprintf("%q: escrow needs a button for transfer or virtual_account at the same gateway", entry))
		}
	}
	switch {
	case len(faults) > 0:
		return failing(name, "the hosted checkout leaves out these entries of PAYMENT_METHODS: "+strings.Join(faults, "; "),
			"Correct the PaymentMethods parameter, or put the gateway's keys in the gateway secret.")
	case len(offered) == 0:
		return skipped(name, "no gateway has usable keys, so the hosted checkout has no button")
	}
	details := []string{"the hosted checkout offers " + strings.Join(offered, ", ")}
	for _, state := range states {
		if state.KeysErr == nil && len(state.Methods) == 0 {
			details = append(details, fmt.Sprintf("no button uses %s, although it has keys", state.Driver.Name()))
		}
	}
	return healthy(name, strings.Join(details, "; "))
}

// escrowGateways returns the gateways at which a contract for escrow applies to one of the buttons.
func escrowGateways(entry gateway.Contract, buttons []gateway.Contract) (names []string) {
	for _, button := range buttons {
		if name := string(button.Gateway); entry.CoversEscrow(button.Method, button.Gateway) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// checkPauses reminds of paused gateways. A pause is somebody's decision, so it is a warning and not a failure.
func (s Support) checkPauses(ctx context.Context) Check {
	const name = "pauses"
	states, err := s.GatewayStates(ctx, actor.Self)
	if err != nil {
		return tablesFailing(name, err)
	}
	var details, commands []string
	for _, g := range states {
		if !g.Pause.Active() {
			continue
		}
		detail := fmt.Sprintf("%s was paused by %s at %s KST", g.Pause.Gateway, g.Pause.Operator, g.Pause.Since.In(clock.KST).Format(time.DateTime))
		if len(g.SoleFor) > 0 {
			detail += fmt.Sprintf(", so the hosted checkout does not offer %v", g.SoleFor)
		}
		details = append(details, detail)
		commands = append(commands, "hanbeon gateway resume "+g.Pause.ID())
	}
	if len(details) == 0 {
		return healthy(name, "no gateway is paused")
	}
	return warning(name, strings.Join(details, "; "), "Once it works again, run "+strings.Join(commands, " and ")+".")
}
