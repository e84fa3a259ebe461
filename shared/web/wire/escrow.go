package wire

import (
	"time"

	"hanbeon/shared/payments/payment"
)

// RegisterDelivery is the body of a request to register the delivery of an order in escrow.
type RegisterDelivery struct {
	Courier        string `json:"courier"`
	TrackingNumber string `json:"trackingNumber"`
}

// Escrow is the state of the escrow of the payment that holds an order.
type Escrow struct {
	Status         payment.EscrowStatus `json:"status"`
	RegisteredAt   time.Time            `json:"deliveryRegisteredAt,omitzero"`
	Courier        string               `json:"courier,omitempty"`
	CourierName    string               `json:"courierName,omitempty"`
	TrackingNumber string               `json:"trackingNumber,omitempty"`
	ConfirmedAt    time.Time            `json:"confirmedAt,omitzero"`
}

func escrowOf(o *payment.Order) *Escrow {
	a := o.ActiveAttempt()
	if a == nil || a.Escrow == nil {
		return nil
	}
	escrow := &Escrow{Status: o.EscrowStatus(a), RegisteredAt: local(a.Escrow.RegisteredAt), ConfirmedAt: local(a.Escrow.ConfirmedAt)}
	if d := a.Escrow.Delivery; d != nil {
		escrow.Courier, escrow.CourierName, escrow.TrackingNumber = d.Courier, d.CourierName(), d.TrackingNumber
	}
	return escrow
}
