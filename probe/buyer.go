package probe

import (
	"context"
	"errors"
	"fmt"
	"time"

	"hanbeon/shared/base/money"
	"hanbeon/shared/billing"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// Buyer does what only a person can do at a real gateway. Any method can return [ErrSkipped].
type Buyer interface {
	// ReturnURL is an address under which the payment window can send the buyer back.
	ReturnURL() string
	// Pay goes through the payment window.
	Pay(ctx context.Context, purchase Purchase) (gateway.Fields, error)
	// Deposit funds a virtual account, and reports false if the buyer would not.
	Deposit(ctx context.Context, paymentKey string, account payment.Account) (bool, error)
	// SaveCard goes through the window for saving a card.
	SaveCard(ctx context.Context, window func(returnURL string) gateway.CardWindow) (billing.Authorization, error)
	// Wait lets a long time pass.
	Wait(ctx context.Context, d time.Duration, purpose string) error
}

// Purchase is one visit to the payment window.
type Purchase struct {
	// Number counts from 1, and Purpose says what the payment is for.
	Number  int
	Purpose string
	OrderID string
	Amount  money.Won
	Method  payment.Method
	Visit   Visit
	// CashReceipt has the buyer ask for the gateway's own receipt. Escrow asks the window for an escrow.
	CashReceipt, Escrow bool
	// Window returns what opens the window. Each call may begin a new payment, and only the newest can be approved.
	Window func(returnURL string) (gateway.Window, error)
}

// Visit is what the buyer is asked to do in the window.
type Visit string

// The kinds of visit.
const (
	// VisitToPay is repeated until the buyer has paid.
	VisitToPay Visit = ""
	// VisitToLeave cancels in the window, and so ends with [ErrUnpaid].
	VisitToLeave Visit = "leave"
	// VisitAgain tries to pay in the window that the buyer has just left. It ends with [ErrUnpaid] if that is refused.
	VisitAgain Visit = "again"
)

var (
	// ErrSkipped means that the buyer chose not to do what was asked.
	ErrSkipped = errors.New("the payment was skipped")
	// ErrUnpaid means that the buyer came back from the window without an authorization.
	ErrUnpaid = errors.New("the window came back unpaid")
)

// pay has the buyer pay by the gateway's first method, which is a card where the gateway takes cards.
func (p *prober) pay(ctx context.Context, purpose string) (*testPayment, error) {
	t := p.newPayment()
	return t, p.visit(ctx, t, Purchase{Purpose: purpose})
}

func (p *prober) newPayment() *testPayment {
	p.asked++
	return &testPayment{orderID: fmt.Sprint(p.id, "-", p.asked)}
}

func (p *prober) order() *payment.Order {
	return &payment.Order{Name: fmt.Sprint("hanbeon probe ", p.asked), Amount: price}
}

// begin gives t a new session, at a gateway whose payments begin with a call. Elsewhere it does nothing.
func (p *prober) begin(ctx context.Context, t *testPayment, returnURL string) payment.Answer {
	beginner, begins := p.gateway.(gateway.Beginner)
	if !begins {
		return payment.Answer{Verdict: payment.Found}
	}
	return p.call(ctx, func(ctx context.Context) (answer payment.Answer) {
		if t.session, answer = beginner.Begin(ctx, p.order(), t.orderID, returnURL); t.session != nil {
			t.key = t.session.PaymentKey
		}
		return answer
	})
}

// visit sends the buyer to t's window. It fills in the rest of the purchase.
func (p *prober) visit(ctx context.Context, t *testPayment, purchase Purchase) error {
	purchase.Number, purchase.OrderID, purchase.Amount = p.asked, t.orderID, price
	if purchase.Method == "" {
		purchase.Method = p.Driver.Methods()[0]
	}
	purchase.Window = func(returnURL string) (gateway.Window, error) {
		if purchase.Visit != VisitAgain {
			if begun := p.begin(ctx, t, returnURL); begun.Verdict != payment.Found {
				return gateway.Window{}, fmt.Errorf("the call that begins a payment got %s", said(begun))
			}
		}
		return p.gateway.Window(p.order(), &payment.Attempt{PGOrderID: t.orderID, Session: t.session}, returnURL), nil
	}
	fields, err := p.Buyer.Pay(ctx, purchase)
	if err != nil {
		return err
	}
	if t.authorization, err = p.Driver.Authorization(fields); err != nil {
		return err
	}
	t.key = (&payment.Attempt{Session: t.session}).KeyOf(t.authorization)
	p.track(t)
	if err := p.gateway.Verify(gateway.Authentication{PGOrderID: t.orderID, Authorization: t.authorization, Amount: price, Fields: fields}); err != nil {
		p.fail(readable, "the window's result was refused: %v", err)
	}
	return nil
}
