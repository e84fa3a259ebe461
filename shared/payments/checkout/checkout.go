// Package checkout has the use cases from an order's creation to its payment: create the order, prepare an
// attempt, confirm the attempt, or close the order unpaid. Start with confirm.go.
package checkout

import (
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/settle"
)

// Checkout runs the checkout use cases.
type Checkout struct {
	settle.Settler
	// Prefix is the first part of each new order number.
	Prefix string
	// BuyerKeys is read only for an order that names its buyer.
	BuyerKeys orders.BuyerKeys
}
