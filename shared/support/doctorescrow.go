package support

import (
	"context"
	"strings"

	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// checkEscrow says where the deliveries of an escrow must be registered, because the gateway pays nothing out until they are.
func (s Support) checkEscrow(ctx context.Context) Check {
	const name = "escrow"
	var places []string
	for _, gatewayName := range s.Gateways.Names() {
		g, err := s.Gateways.Open(ctx, gatewayName)
		if err != nil || !s.Gateways.Contracts.OffersEscrow(payment.PayByTransfer, gatewayName) || s.Gateways.Offering(payment.PayByTransfer).Find(gatewayName) == nil {
			continue
		}
		switch _, tracks := g.(gateway.EscrowTracker); {
		case !tracks:
			places = append(places, "in the console of "+string(gatewayName))
		case !hasKeyForExtras(g):
			return warning(name, "these keys of "+string(gatewayName)+" can neither register a delivery nor follow an escrow",
				"Add the key that the receipts check names. Until then, register each delivery in the gateway's console, or its money is not paid out.")
		default:
			places = append(places, "through hanbeon for "+string(gatewayName))
		}
	}
	if len(places) == 0 {
		return skipped(name, "PaymentMethods offers no escrow; if you take bank payments, docs/escrow.md says when you need it")
	}
	return healthy(name, "register each delivery "+strings.Join(places, ", and "))
}

// hasKeyForExtras reports whether the keys may make the calls for cash receipts and escrow, which need the same key.
func hasKeyForExtras(g gateway.Gateway) bool {
	issuer, ok := g.(gateway.ReceiptIssuer)
	if !ok {
		return true
	}
	_, err := issuer.ReceiptCapabilities()
	return err == nil
}
