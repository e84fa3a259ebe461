package payment

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/typed"
)

// Delivery is the parcel that carries the goods of an order in escrow.
type Delivery struct {
	// Courier is a [Courier.Code], or a code that is not in our table.
	Courier        string `store:"courier"`
	TrackingNumber string `store:"tracking"`
}

// Courier is a parcel company.
type Courier struct {
	Code, Name string
	aliases    []string
}

// Couriers lists the couriers that can be given by name.
func Couriers() []Courier {
	return []Courier{
		{"CJ", "CJ대한통운", []string{"대한통운", "cjlogistics"}},
		{"HJ", "한진택배", []string{"hanjin"}},
		{"PO", "우체국택배", []string{"우체국소포", "epost"}},
		{"LOTTE", "롯데택배", []string{"롯데글로벌로지스"}},
		{"LG", "로젠택배", []string{"logen"}},
		{"KD", "경동택배", nil},
		{"DS", "대신택배", nil},
		{"IY", "일양로지스", []string{"일양"}},
		{"CI", "천일택배", nil},
		{"HA", "합동택배", nil},
		{"CN", "CVSnet", []string{"cvsnet편의점", "gspostbox", "gs편의점"}},
	}
}

// CourierName returns the Korean name of the delivery's courier, or its code if the code is not in our table.
func (d Delivery) CourierName() string {
	return cmp.Or(findCourier(d.Courier).Name, d.Courier)
}

func findCourier(name string) Courier {
	fold := func(name string) string { return strings.TrimSuffix(typed.Fold(name), "택배") }
	for _, c := range Couriers() {
		if slices.ContainsFunc(append(c.aliases, c.Code, c.Name), func(known string) bool { return fold(known) == fold(name) }) {
			return c
		}
	}
	return Courier{}
}

var (
	courierCodePattern    = regexp.MustCompile(`^[A-Z][A-Z0-9_]{1,19}$`)
	trackingNumberPattern = regexp.MustCompile(`^[A-Z0-9]{6,40}$`)
	// A spreadsheet shows a long number as 6.8912E+11, and has then lost its last digits.
	scientificPattern = regexp.MustCompile(`^\d(\.\d+)?E\+\d+$`)
)

// NewDelivery reads a courier and a tracking number as people type them. Our table of couriers is not complete, so
// any other code is passed on, and the gateway checks it.
func NewDelivery(courier, trackingNumber string) (Delivery, error) {
	typedNumber := strings.ToUpper(typed.Fold(trackingNumber))
	d := Delivery{
		Courier:        cmp.Or(findCourier(courier).Code, strings.ToUpper(typed.Fold(courier))),
		TrackingNumber: strings.ReplaceAll(typedNumber, "-", ""),
	}
	switch {
	case !courierCodePattern.MatchString(d.Courier):
		var names []string
		for _, c := range Couriers() {
			names = append(names, c.Name)
		}
		return d, apperr.Invalidf("courier must be one of %s, or the gateway's code for another courier", strings.Join(names, ", "))
	case scientificPattern.MatchString(typedNumber):
		return d, apperr.Invalidf("trackingNumber is in a spreadsheet's scientific notation, which has lost digits; format the cell as text")
	case !trackingNumberPattern.MatchString(d.TrackingNumber):
		return d, apperr.Invalidf("trackingNumber must be 6 to 40 digits or letters; spaces and hyphens are dropped")
	}
	return d, nil
}

// HasDelivery reports whether the payment that holds the order already has that delivery.
func (o *Order) HasDelivery(d Delivery) bool {
	a := o.ActiveAttempt()
	return a != nil && a.Escrow != nil && a.Escrow.Delivery != nil && *a.Escrow.Delivery == d
}

// CheckHasEscrow is the part of [Order.CheckTakesDelivery] that no look-up can change.
func (o *Order) CheckHasEscrow() error {
	if a := o.ActiveAttempt(); a != nil && a.Escrow != nil && a.Status == AttemptCompleted {
		return nil
	}
	return o.CheckTakesDelivery()
}

// CheckTakesDelivery returns nil if the order's escrow is waiting for its goods, and otherwise an error that says why not.
func (o *Order) CheckTakesDelivery() error {
	a := o.ActiveAttempt()
	if o.Status() == OrderProcessing {
		return o.BusyError()
	}
	switch o.EscrowStatus(cmp.Or(a, &Attempt{})) {
	case EscrowInProgress:
		return nil
	case EscrowUntracked:
		return apperr.Errorf(apperr.CodeRegisterAtGateway, "this escrow cannot be reached through the gateway's API; register the delivery in the gateway's console")
	case EscrowAwaitingDeposit:
		return apperr.Errorf(apperr.CodeAwaitingDeposit, "the order has no deposit yet; ship after payment.completed")
	case EscrowCancelRequested:
		return apperr.Errorf(apperr.CodeEscrowState, "the buyer has asked to cancel the purchase; refund the order in full, or answer the request in the gateway's console")
	case EscrowConfirmed:
		return apperr.Errorf(apperr.CodeEscrowState, "the purchase is confirmed, so its delivery can no longer change")
	case EscrowCanceled:
		return apperr.Errorf(apperr.CodeEscrowState, "the escrow is cancelled; do not ship")
	default:
		return apperr.Errorf(apperr.CodeNotEscrow, "the order has no payment in escrow, so it needs no delivery registered")
	}
}

// RecordDelivery stores a delivery that the gateway has accepted for every product.
func (o *Order) RecordDelivery(pgOrderID string, d Delivery, at clock.Moment) {
	a := o.Attempt(pgOrderID)
	e := *a.Escrow
	e.Delivery, e.RegisteredAt = &d, cmp.Or(e.RegisteredAt, at.Now)
	a.Escrow = &e
	o.reviewEscrow(a, at)
}

// deliveryInFlightFor is how long a registration that got no reply may still take effect at the gateway.
const deliveryInFlightFor = 10 * time.Minute

// DeliverySends is what hanbeon remembers of its calls that register a delivery. A retry must keep the idempotency key
// while an earlier call may still be running, or the product could get two deliveries. After an error it needs a new
// key, because a gateway replays an error too.
type DeliverySends struct {
	// Round is part of the idempotency key, so a new round gives a new key.
	Round int `store:"round,omitempty"`
	// Rejected is true if the gateway has replied with an error under this round's key.
	Rejected bool `store:"rejected,omitempty"`
	// UnansweredAt is the time of the latest request that may have made a call, and recorded no reply.
	UnansweredAt time.Time `store:"unansweredAt,omitempty"`
}

// StartDelivery marks a request as unanswered before its calls are sent, so that a crash counts as a call with no reply.
// It starts a new round if the gateway has replied with an error, and no earlier call can still be running.
// It returns the state without this request's mark. The calls use that state's Round.
func (o *Order) StartDelivery(pgOrderID string, now time.Time) DeliverySends {
	a := o.Attempt(pgOrderID)
	e := *a.Escrow
	if e.Sends.Rejected && now.Sub(e.Sends.UnansweredAt) > deliveryInFlightFor {
		e.Sends = DeliverySends{Round: e.Sends.Round + 1}
	}
	sends := e.Sends
	e.Sends.UnansweredAt, a.Escrow = now, &e
	return sends
}

// RecordRejectedDelivery records that the gateway replied with an error. sends is what [Order.StartDelivery] returned,
// so storing it also removes the request's mark as unanswered.
func (o *Order) RecordRejectedDelivery(pgOrderID string, sends DeliverySends) {
	a := o.Attempt(pgOrderID)
	e := *a.Escrow
	sends.Rejected = true
	e.Sends, a.Escrow = sends, &e
}
