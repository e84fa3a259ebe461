package payment

import (
	"cmp"
	"crypto/subtle"
	"maps"
	"slices"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/text"
	"hanbeon/shared/engine/record"
)

// OrderStatus is derived from an order's attempts and refunds. It is not stored beside them, so it cannot
// disagree with them.
type OrderStatus string

// The statuses of an order.
const (
	OrderOpen              OrderStatus = "OPEN"
	OrderProcessing        OrderStatus = "PROCESSING"
	OrderWaitingForDeposit OrderStatus = "WAITING_FOR_DEPOSIT"
	OrderPaid              OrderStatus = "PAID"
	OrderPartiallyRefunded OrderStatus = "PARTIALLY_REFUNDED"
	OrderRefunded          OrderStatus = "REFUNDED"
	OrderCanceled          OrderStatus = "CANCELED"
	OrderExpired           OrderStatus = "EXPIRED"
)

// OrderStatuses lists every status.
func OrderStatuses() []OrderStatus {
	return []OrderStatus{
		OrderOpen, OrderProcessing, OrderWaitingForDeposit, OrderPaid,
		OrderPartiallyRefunded, OrderRefunded, OrderCanceled, OrderExpired,
	}
}

// Order is one sale, with everything that happened to its money. It is read and written as a whole, so every
// decision is made on a consistent view.
type Order struct {
	record.Header

	OrderNo       string            `store:"orderNo"`
	Reference     string            `store:"reference"`
	CustomerID    string            `store:"customer,omitempty"`
	Name          string            `store:"name"`
	Amount        money.Won         `store:"amount"`
	TaxFree       money.Won         `store:"taxFree,omitempty"`
	ReturnURL     string            `store:"returnUrl,omitempty"`
	Metadata      map[string]string `store:"metadata,omitempty"`
	CheckoutToken string            `store:"token"`
	CreatedAt     time.Time         `store:"createdAt"`
	ExpiresAt     time.Time         `store:"expiresAt"`
	// Buyer is nil if the shop named none.
	Buyer *Buyer `store:"buyer,omitempty"`
	// Methods limits the buttons of the hosted checkout. If it is empty, the checkout shows all of the shop's.
	Methods []Method `store:"methods,omitempty"`
	// DepositWithin is the longest time that a virtual account may stay open. Zero allows no virtual account.
	DepositWithin time.Duration `store:"depositWithin"`
	// DepositBy is the deadline of the first virtual account that the buyer gave up, and it limits later
	// accounts too. Otherwise a buyer could hold the price for months by asking for one account after another.
	DepositBy time.Time `store:"depositBy,omitempty"`

	// SubscriptionID and Period are set on the order of a subscription's period. Periods count from 1.
	SubscriptionID string `store:"subscription,omitempty"`
	Period         int    `store:"period,omitempty"`
	// Credit is set on a period's order if a change of plan has credited the period's unused time.
	Credit *Credit `store:"credit,omitempty"`

	// Previous is the number of the order that had the same reference before this order.
	Previous string `store:"previous,omitempty"`
	// Closed is empty, OrderCanceled or OrderExpired. Once it is set, it never changes.
	Closed OrderStatus `store:"closed,omitempty"`

	Attempts []Attempt `store:"attempts,omitempty"`
	Refunds  []Refund  `store:"refunds,omitempty"`
	Entries  Ledger    `store:"entries,omitempty"`

	// NewEvents were emitted since the order was read. They are stored in the
	// same write as the change that caused them.
	NewEvents []Event `store:"-"`
	// NewEntries counts the entries that were appended to the ledger since the order was read.
	NewEntries int `store:"-"`
	// changes lists the changes of status since the order was read. Check replays them.
	changes []statusChange
	// refusedChange is the first change of status that a table refused. Check returns it, so that the order
	// cannot be stored.
	refusedChange error
}

// ID is the order number.
func (o *Order) ID() string { return o.OrderNo }

// MarkStored is called once the new events and entries are stored.
func (o *Order) MarkStored() { o.NewEvents, o.NewEntries, o.changes = nil, 0, nil }

// Status derives the order's status.
func (o *Order) Status() OrderStatus {
	if o.Closed != "" {
		return o.Closed
	}
	active := o.ActiveAttempt()
	switch refunded := o.Refunded(); {
	case active == nil:
		return OrderOpen
	case active.awaitsDeposit():
		return OrderWaitingForDeposit
	case active.Status != AttemptCompleted:
		return OrderProcessing
	case refunded >= o.Amount:
		return OrderRefunded
	case refunded > 0:
		return OrderPartiallyRefunded
	default:
		return OrderPaid
	}
}

// WindowName is the order's name as a payment window should show it.
func (o *Order) WindowName() string { return cmp.Or(text.OneLine(o.Name), o.OrderNo) }

// TokenPrefix starts every checkout token, so that a token can be distinguished from an API key.
const TokenPrefix = "ct_"

// AcceptsToken reports whether token is this order's checkout token.
func (o *Order) AcceptsToken(token string) bool {
	return token != "" && subtle.ConstantTimeCompare([]byte(token), []byte(o.CheckoutToken)) == 1
}

// Close cancels an unpaid order at the shop's request. It is idempotent.
func (o *Order) Close(at clock.Moment) error {
	if o.Closed == OrderCanceled {
		return nil
	}
	if err := cmp.Or(o.CheckNotSubscriptionOrder(), o.CheckOpen(at.Now)); err != nil {
		return err
	}
	o.close(OrderCanceled, at)
	return nil
}

// ShouldExpire reports whether the order's time is up with no payment under way.
func (o *Order) ShouldExpire(now time.Time) bool {
	return o.Status() == OrderOpen && !now.Before(o.ExpiresAt)
}

// Expire closes the order if its time is up.
func (o *Order) Expire(at clock.Moment) {
	if o.ShouldExpire(at.Now) {
		o.close(OrderExpired, at)
	}
}

// CheckOpen returns nil if the order can be paid or cancelled now, and otherwise an error that says why not.
func (o *Order) CheckOpen(now time.Time) error {
	switch status := o.Status(); {
	case status == OrderExpired || o.ShouldExpire(now):
		return apperr.Errorf(apperr.CodeOrderExpired, "the order has expired; create a new one")
	case status == OrderOpen:
		return nil
	case status == OrderCanceled:
		return apperr.Errorf(apperr.CodeOrderCanceled, "the order is canceled")
	case status == OrderProcessing:
		return o.BusyError()
	case status == OrderRefunded:
		return apperr.Errorf(apperr.CodeOrderRefunded, "the order was paid and has been refunded; another sale needs a new order, with a new reference")
	case status == OrderWaitingForDeposit:
		return apperr.Errorf(apperr.CodeAwaitingDeposit, "the order is waiting for a deposit to its virtual account; to pay otherwise, prepare with abandonDeposit")
	default:
		return apperr.Errorf(apperr.CodeOrderPaid, "the order is already paid")
	}
}

// ErrBusy is the answer to a request that finds the order locked.
var ErrBusy = apperr.Errorf(apperr.CodeInProgress, "another request is at work on this order; send this one again")

// BusyError is the answer to a request that must be retried later. If an attempt is unsettled, the error says
// what the attempt is waiting for.
func (o *Order) BusyError() error {
	a := o.ActiveAttempt()
	if a == nil || !o.unsettled(a) {
		return ErrBusy
	}
	return apperr.Errorf(apperr.CodeInProgress, "attempt %s is not settled: %s; send this request again", a.PGOrderID, o.Waiting(a).Reason)
}

// Paid reports whether the shop holds money for an order in that status.
func (s OrderStatus) Paid() bool { return s == OrderPaid || s == OrderPartiallyRefunded }

// PaidAt is when the money that paid the order came in, or zero. A refund does not change it.
func (o *Order) PaidAt() time.Time {
	if a := o.ActiveAttempt(); a != nil && a.Status == AttemptCompleted {
		return o.ChargedAt(a)
	}
	return time.Time{}
}

// CheckPayable returns nil if a payment can start now, and otherwise an error that says why not.
func (o *Order) CheckPayable(now time.Time) error {
	if err := o.CheckOpen(now); err != nil {
		return err
	}
	if o.hasOpenCase(CaseUnrecordedPayment) {
		return errUnrecordedPayment
	}
	return nil
}

var errUnrecordedPayment = apperr.Errorf(apperr.CodeNeedsReview, "the gateway lists a payment for this order that is not recorded here; resolve that case first")

// Clone returns a copy that can be changed without touching o.
func (o *Order) Clone() *Order {
	c := *o
	c.Header, c.Metadata, c.Credit = o.Copy(), maps.Clone(o.Metadata), clonePointer(o.Credit)
	c.Attempts, c.Refunds = slices.Clone(o.Attempts), slices.Clone(o.Refunds)
	c.Entries, c.NewEvents, c.changes = slices.Clone(o.Entries), slices.Clone(o.NewEvents), slices.Clone(o.changes)
	for i := range c.Attempts {
		a := &c.Attempts[i]
		a.Poll, a.Account, a.Charge = clonePointer(a.Poll), clonePointer(a.Account), clonePointer(a.Charge)
	}
	return &c
}

func clonePointer[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

// find returns a pointer to the first matching element, or nil.
func find[T any](items []T, match func(*T) bool) *T {
	for i := range items {
		if match(&items[i]) {
			return &items[i]
		}
	}
	return nil
}
