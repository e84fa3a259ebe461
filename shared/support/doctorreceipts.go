package support

import (
	"context"
	"errors"
	"strings"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/gateway"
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
			unable, fixes = append(unable, string(gatewayName)), append(fixes, strings.TrimSuffix(refusal.Detail, ". Nothing was sent"))
		} else {
			able = append(able, string(gatewayName))
		}
	}
	switch {
	case len(unable) > 0:
		return Check{
			Name: name, Health: Warning, Detail: "cash receipts cannot be issued after a payment at " + strings.Join(unable, ", "),
			Fix: "If you take bank transfers or deposits: " + strings.Join(fixes, "; ") + ".",
		}
	case len(able) == 0:
		return Check{Name: name, Health: Skipped, Detail: "no gateway with usable keys issues cash receipts after a payment"}
	}
	return Check{Name: name, Health: Healthy, Detail: "the keys are of a kind that issues cash receipts at " + strings.Join(able, ", ")}
}
