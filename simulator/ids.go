package simulator

import "strings"

// orderPrefix starts each orderNo of the simulated shop.
const orderPrefix = "SIM"

// isOurs reports whether an order id is the simulated shop's, and not another system's on the same merchant account.
func isOurs(orderID string) bool { return strings.HasPrefix(orderID, orderPrefix+"-") }

// orderNoIn returns the orderNo that a pgOrderId or a cancel's ref starts with. Any other id, such as a card's or a
// subscription's, is returned as it is.
func orderNoIn(id string) string {
	if !isOurs(id) {
		return id
	}
	orderNo, _, _ := strings.Cut(id, "_")
	return orderNo
}

// refundKey identifies a refund. A refund id is unique only within its order.
type refundKey struct{ orderNo, refundID string }
