package fakepg

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Why the book refuses a change to an escrow, or a cancel of its payment.
var (
	ErrNoEscrow        = errors.New("the payment is not a paid escrow, or has no such product or delivery")
	ErrEscrowState     = errors.New("the escrow is not in a state that allows this")
	ErrUndelivered     = errors.New("a product has no delivery yet")
	ErrDelivered       = errors.New("the product already has a delivery")
	ErrArrived         = errors.New("the parcel is no longer in transit")
	ErrEscrowPartial   = errors.New("the escrow cannot be cancelled in part")
	ErrEscrowConfirmed = errors.New("the escrow cannot be cancelled after the buyer's confirmation")
)

// Open questions about escrow.
const (
	// EscrowNotContracted approves a payment that asks for escrow as an ordinary payment.
	EscrowNotContracted Quirk = "escrow_not_contracted"
	// AllowsPartialBeforeDelivery takes a partial cancel until a delivery is registered.
	AllowsPartialBeforeDelivery Quirk = "allows_partial_before_delivery"
	// RefusesPartialAfterConfirmation refuses a partial cancel even after the buyer's confirmation.
	RefusesPartialAfterConfirmation Quirk = "refuses_partial_after_confirmation"
	// AcceptsSecondDelivery adds another delivery to a product that has one.
	AcceptsSecondDelivery Quirk = "accepts_second_delivery"
)

// A parcel arrives after TransitTime. If the buyer then says nothing for SilenceConfirms, the purchase is confirmed.
const (
	TransitTime     = 2 * 24 * time.Hour
	SilenceConfirms = 3 * 24 * time.Hour
)

// EscrowStatus is an escrow's state, before a gateway puts its own word on it.
type EscrowStatus string

// The states.
const (
	EscrowInProgress      EscrowStatus = "in_progress"
	EscrowCancelRequested EscrowStatus = "cancel_requested"
	EscrowConfirmed       EscrowStatus = "confirmed"
	EscrowCanceled        EscrowStatus = "canceled"
)

// Escrow is the gateway's hold on a payment's money. It is zero until that money has come in.
type Escrow struct {
	Key         string       `json:"escrowKey"`
	Status      EscrowStatus `json:"status"`
	Products    []string     `json:"products"`
	Deliveries  []Delivery   `json:"deliveries"`
	ConfirmedAt time.Time    `json:"confirmedAt,omitzero"`
}

// Parcel is how a product travels.
type Parcel struct {
	Courier        string `json:"courier"`
	TrackingNumber string `json:"trackingNumber"`
}

// Delivery is a parcel that is registered for one product.
type Delivery struct {
	Parcel
	ID      string `json:"id"`
	Product string `json:"product"`
	// Ref is the idempotency key of the call, or [ConsoleRef].
	Ref string    `json:"ref,omitempty"`
	At  time.Time `json:"at"`
}

// Arrived reports whether the parcel has reached the buyer.
func (d Delivery) Arrived(now time.Time) bool { return !now.Before(d.At.Add(TransitTime)) }

// Undelivered returns the products that have no delivery.
func (e Escrow) Undelivered() []string {
	return slices.DeleteFunc(slices.Clone(e.Products), func(product string) bool {
		return slices.ContainsFunc(e.Deliveries, func(d Delivery) bool { return d.Product == product })
	})
}

// EscrowNotifier is the [Protocol] of a gateway that tells the merchant when an escrow's status changes.
type EscrowNotifier interface {
	EscrowChanged(g *Gateway, p Payment) []Webhook
}

// PaymentKeyOf returns the key of the payment that the id of an escrow, a product or a delivery belongs to.
func PaymentKeyOf(id string) string {
	_, key, _ := strings.Cut(id, "_")
	return key
}

// followWithEscrow keeps the payment's escrow in step with a new entry.
func (p *Payment) followWithEscrow(e Entry) {
	switch {
	case !p.Escrow:
	case (e.Kind == Charge || e.Kind == Deposit) && p.Held.Key == "":
		p.Held = Escrow{Key: "esc_" + p.Key, Status: EscrowInProgress}
		for i := range cmp.Or(p.EscrowProducts, 1) {
			p.Held.Products = append(p.Held.Products, fmt.Sprintf("prd%d_%s", i+1, p.Key))
		}
	case e.Kind == Cancel && p.Balance == 0:
		p.Held.Status = EscrowCanceled
	}
}

// checkEscrowCancel returns the reason, if any, why a payment's escrow forbids a cancel of the amount.
func (b *Book) checkEscrowCancel(p *Payment, amount int64) error {
	switch confirmed := p.Held.Status == EscrowConfirmed; {
	case confirmed && b.traits.LocksConfirmedEscrow:
		return ErrEscrowConfirmed
	case !p.Escrow || amount == p.Balance:
		return nil
	case confirmed && !b.has(RefusesPartialAfterConfirmation), len(p.Held.Deliveries) == 0 && b.has(AllowsPartialBeforeDelivery):
		return nil
	default:
		return ErrEscrowPartial
	}
}

// changeEscrow applies do to a payment's escrow, if it has the status, and tells the merchant of a new status.
func (g *Gateway) changeEscrow(key string, from EscrowStatus, do func(*Escrow) error) (Payment, error) {
	p, err := g.change(key, func(p *Payment) (Entry, error) {
		switch {
		case p.Held.Key == "" || p.Status != Paid:
			return Entry{}, ErrNoEscrow
		case p.Held.Status != from:
			return Entry{}, ErrEscrowState
		}
		p.Held.Deliveries = slices.Clone(p.Held.Deliveries) // copies of the payment share the old slice
		return Entry{}, do(&p.Held)
	})
	if notifier, notifies := g.Protocol.(EscrowNotifier); notifies && err == nil && p.Held.Status != from {
		g.Send(notifier.EscrowChanged(g, p)...)
	}
	return p, err
}

// ConfirmEscrow confirms the purchase, as the buyer can once every product has a delivery.
func (g *Gateway) ConfirmEscrow(key string) (Payment, error) { return g.confirmEscrowAt(key, g.now()) }

func (g *Gateway) confirmEscrowAt(key string, at time.Time) (Payment, error) {
	return g.changeEscrow(key, EscrowInProgress, func(e *Escrow) error {
		if len(e.Undelivered()) > 0 {
			return ErrUndelivered
		}
		e.Status, e.ConfirmedAt = EscrowConfirmed, at
		return nil
	})
}

// confirmLater confirms the purchase after the delay, unless the buyer has spoken by then.
func (g *Gateway) confirmLater(p Payment, delay time.Duration) {
	if at := g.now().Add(delay); len(p.Held.Undelivered()) == 0 {
		g.Later(delay, func() { _, _ = g.confirmEscrowAt(p.Key, at) })
	}
}

// RequestEscrowCancel asks the gateway for the money back, as the buyer can. No money moves until the shop refunds.
func (g *Gateway) RequestEscrowCancel(key string) (Payment, error) {
	return g.changeEscrow(key, EscrowInProgress, func(e *Escrow) error {
		e.Status = EscrowCancelRequested
		return nil
	})
}

// WithdrawEscrowCancel takes the buyer's request back.
func (g *Gateway) WithdrawEscrowCancel(key string) (Payment, error) {
	p, err := g.changeEscrow(key, EscrowCancelRequested, func(e *Escrow) error {
		e.Status = EscrowInProgress
		return nil
	})
	if err == nil {
		g.confirmLater(p, TransitTime+SilenceConfirms)
	}
	return p, err
}

// RegisterDelivery gives a product its delivery, which is the last of the payment's.
func (g *Gateway) RegisterDelivery(product string, parcel Parcel, ref string) (Payment, error) {
	key := PaymentKeyOf(product)
	p, err := g.changeEscrow(key, EscrowInProgress, func(e *Escrow) error {
		switch {
		case !slices.Contains(e.Products, product):
			return ErrNoEscrow
		case !slices.Contains(e.Undelivered(), product) && !g.Has(AcceptsSecondDelivery):
			return ErrDelivered
		}
		id := fmt.Sprintf("dlv%d_%s", len(e.Deliveries)+1, key)
		e.Deliveries = append(e.Deliveries, Delivery{Parcel: parcel, ID: id, Product: product, Ref: ref, At: g.now()})
		return nil
	})
	if err == nil {
		g.confirmLater(p, TransitTime+SilenceConfirms)
	}
	return p, err
}

// CorrectDelivery replaces the parcel of a delivery that is still in transit.
func (g *Gateway) CorrectDelivery(id string, parcel Parcel) (corrected Delivery, _ error) {
	_, err := g.changeEscrow(PaymentKeyOf(id), EscrowInProgress, func(e *Escrow) error {
		i := slices.IndexFunc(e.Deliveries, func(d Delivery) bool { return d.ID == id })
		switch {
		case i < 0:
			return ErrNoEscrow
		case e.Deliveries[i].Arrived(g.now()):
			return ErrArrived
		}
		e.Deliveries[i].Parcel = parcel
		corrected = e.Deliveries[i]
		return nil
	})
	return corrected, err
}

// ConsoleDelivery gives a delivery to each product that has none, as a person in the gateway's console would.
func (g *Gateway) ConsoleDelivery(key string) (Payment, error) {
	p, err := g.changeEscrow(key, EscrowInProgress, func(e *Escrow) error {
		if len(e.Undelivered()) == 0 {
			return ErrDelivered
		}
		return nil
	})
	for _, product := range p.Held.Undelivered() {
		if err == nil {
			p, err = g.RegisterDelivery(product, Parcel{Courier: "CJ", TrackingNumber: "6000" + p.ApprovalNumber()}, ConsoleRef)
		}
	}
	return p, err
}
