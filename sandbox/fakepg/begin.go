package fakepg

import (
	"errors"
	"time"
)

// Why the window of a gateway that begins payments with a call turns the buyer away.
var (
	ErrNotBegun    = errors.New("no payment has begun under this order id and key; prepare one first")
	ErrWindowEnded = errors.New("the payment has expired, has failed or was left by the buyer")
)

// Open questions at such a gateway.
const (
	// FailureIsNotFinal lets a payment that a look-up has shown as failed be paid after all.
	FailureIsNotFinal Quirk = "failure_is_not_final"
	// PaysOrderIDOnce refuses to approve a payment if another with the same order id was approved.
	PaysOrderIDOnce Quirk = "pays_order_id_once"
)

// Session is what a gateway keeps about a payment that began with a call. It is zero for any other payment.
type Session struct {
	BegunAt, ExpiresAt time.Time
	// UserID, ItemCode, Quantity and VAT are as the merchant gave them when it began the payment.
	UserID, ItemCode string
	Quantity, VAT    int64
	// The addresses to which the window sends the buyer back.
	ApprovalURL, CancelURL, FailURL string
	// Token is the authorization that the window gave to the browser. Tag is the merchant's tag on the approval.
	Token, Tag string
	// Left is true if the buyer has left the window.
	Left bool
	// ApprovingSince is set while the gateway is working on an approval.
	ApprovingSince time.Time
}

// Begin registers a payment, which can be authenticated and approved during its life. No money moves.
func (b *Book) Begin(purchase Purchase, session Session, life time.Duration) Payment {
	session.BegunAt = b.now()
	session.ExpiresAt = session.BegunAt.Add(life)
	b.mu.Lock()
	defer b.mu.Unlock()
	p := Payment{Purchase: purchase, Key: b.newID(paymentID), Status: Begun, Session: session}
	b.payments[p.Key], b.begun[p.OrderID] = new(p), p.Key
	return p
}

// Amend changes what the gateway keeps about a payment. The change must not move money.
func (b *Book) Amend(key string, change func(*Payment)) {
	_, _ = b.change(key, func(p *Payment) (Entry, error) {
		change(p)
		return Entry{}, nil
	})
}

// Authenticate does what the payment window does. No money moves. If the window turns the buyer away, the
// payment has no token, and its callback is a failure.
func (g *Gateway) Authenticate(purchase Purchase) Payment {
	p, _ := g.TryAuthenticate(purchase)
	return p
}

// TryAuthenticate is [Gateway.Authenticate] with the reason why the window turned the buyer away.
func (g *Gateway) TryAuthenticate(purchase Purchase) (Payment, error) {
	if !g.Traits().Begins {
		return g.authenticate(purchase), nil
	}
	p, err := g.inWindow(purchase, func(p *Payment) error {
		failed := p.Status == Declined || p.Session.Left
		switch {
		case p.Lapsed(g.now()), failed && (!g.Has(FailureIsNotFinal) || !g.now().Before(p.Session.ExpiresAt)):
			return ErrWindowEnded
		case p.Status != Begun && !failed:
			return nil // a second tab gets the first tab's token
		}
		// The buyer chooses how to pay. What is paid was fixed when the payment began.
		purchase.OrderID, purchase.Amount, purchase.TaxFree, purchase.OrderName = p.OrderID, p.Amount, p.TaxFree, p.OrderName
		purchase.Key, purchase.Method = "", EasyPay
		p.Purchase = purchase.withDefaults()
		p.Status, p.DeclineCode, p.AuthenticatedAt = Authenticated, "", g.now()
		p.Session.Left, p.Session.Token = false, g.newToken()
		return nil
	})
	if err != nil {
		p.Session.Token = ""
	} else if g.Has(ChargesInWindow) && p.Status == Authenticated {
		p, _ = g.Approve(p.Key, "", p.Amount) // if it fails, nothing moves
	}
	return p, err
}

// Leave does what the window of a begun payment does when the buyer cancels in it.
func (g *Gateway) Leave(purchase Purchase) (Payment, error) {
	return g.inWindow(purchase, func(p *Payment) error {
		p.Session.Left = p.Status == Begun
		return nil
	})
}

// inWindow changes the payment that the purchase names by its key, or else the newest under its order id.
func (b *Book) inWindow(purchase Purchase, do func(*Payment) error) (Payment, error) {
	key := purchase.Key
	if key == "" {
		b.mu.Lock()
		key = b.begun[purchase.OrderID]
		b.mu.Unlock()
	}
	p, err := b.change(key, func(p *Payment) (Entry, error) {
		if p.OrderID != purchase.OrderID {
			return Entry{}, ErrNoPayment
		}
		return Entry{}, do(p)
	})
	if errors.Is(err, ErrNoPayment) {
		return Payment{Purchase: purchase}, ErrNotBegun
	}
	return p, err
}
