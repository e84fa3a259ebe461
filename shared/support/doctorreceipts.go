package support

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// checkReceipts warns of keys that take payments, but cannot issue cash receipts. A shop that takes only cards needs
// no receipts, so this is not a failure.
func (s Support) checkReceipts(ctx context.Context) Check {
	const name = "receipts"
	var able, unable, fixes []string
	for _, gatewayName := range s.Gateways.Names() {
		g, _ := s.Gateways.Open(ctx, gatewayName) // the gateway's own check reports keys that cannot be opened
		issuer, ok := g.(gateway.ReceiptIssuer)
		if !ok {
			continue
		}
		_, err := issuer.ReceiptCapabilities()
		if refusal, refused := errors.AsType[*apperr.Error](err); refused {
			unable = append(unable, string(gatewayName))
			fixes = append(fixes, strings.TrimSuffix(refusal.Detail, ". Nothing was sent"))
			continue
		}
		if answer := s.tryExtrasKey(ctx, gatewayName, g); answer.Cause == payment.CauseSetup {
			return failing(name, fmt.Sprintf("%s refuses the second secret key, which is for cash receipts and escrow: %s", gatewayName, answer.Reason.Code),
				"Put the API secret key of the same merchant account in the gateway secret, as docs/deployment.md says.")
		}
		able = append(able, string(gatewayName))
	}
	switch {
	case len(unable) > 0:
		return warning(name, "cash receipts cannot be issued after a payment at "+strings.Join(unable, ", "),
			"If you take bank transfers or deposits: "+strings.Join(fixes, "; ")+".")
	case len(able) == 0:
		return skipped(name, "no gateway with usable keys issues cash receipts after a payment")
	}
	return healthy(name, "the keys are of a kind that issues cash receipts at "+strings.Join(able, ", "))
}

// tryExtrasKey lists today's receipts, if the shop has a second secret key for them. No other check uses that key.
func (s Support) tryExtrasKey(ctx context.Context, name payment.GatewayName, g gateway.Gateway) (answer payment.Answer) {
	config, _ := s.Gateways.Config(ctx, s.Gateways.Find(name)) // g was just opened with this config
	if lister, ok := g.(gateway.ReceiptLister); ok && config.ExtrasKey != "" {
		_, answer = lister.ReceiptsOn(ctx, clock.DayOf(s.Orders.Host.Now()))
	}
	return answer
}
