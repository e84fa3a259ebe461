package probe

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gateways"
	"hanbeon/shared/payments/payment"
)

// testPayment is one payment that the buyer has authenticated.
type testPayment struct {
	orderID, key string
	// cancels counts the ids that its cancels have used.
	cancels int
	// charged is set once money was seen on it, and emptied once the gateway has said that none is left.
	charged, emptied bool
	// counted is how much of the report's Charged is this payment's.
	counted    money.Won
	approvedAt time.Time
	// mayLandUntil is how long an approval that got no answer could still take effect.
	mayLandUntil time.Time
}

// newRef returns an unused id for a cancel.
func (t *testPayment) newRef() string {
	t.cancels++
	return fmt.Sprintf("%s_r%d", t.orderID, t.cancels)
}

func holds(balance money.Won) func(payment.Answer) bool {
	return func(a payment.Answer) bool {
		return a.Verdict == payment.Found && a.Payment.State == payment.StateCharged && a.Payment.Balance == balance
	}
}

func answered(a payment.Answer) bool {
	return a.Verdict == payment.Found || a.Verdict == payment.NotFound
}

// showsMoney also counts a state that we cannot read, which may hide some.
func showsMoney(a payment.Answer) bool {
	return a.Verdict == payment.Found && (a.Payment.Balance > 0 || a.Payment.State == payment.StateUnknown)
}

func isEmptied(a payment.Answer) bool {
	return holds(0)(a) || a.Verdict == payment.Found && a.Payment.State == payment.StateVoid
}

// pay has the buyer go through the window.
func (p *prober) pay(ctx context.Context, purpose string, byAccount bool) (*testPayment, error) {
	p.asked++
	number := p.asked
	order := &payment.Order{Name: fmt.Sprint("hanbeon probe ", number), Amount: price}
	t := &testPayment{orderID: fmt.Sprint(p.id, "-", number)}
	fields, err := p.Buyer.Pay(ctx, Purchase{
		Number: number, Purpose: purpose, OrderID: t.orderID, Amount: price, ByAccount: byAccount,
		Window: func(returnURL string) gateway.Window {
			return p.gateway.Window(order, &payment.Attempt{PGOrderID: t.orderID}, returnURL)
		},
	})
	if err != nil {
		return nil, err
	}
	if t.key, err = gateways.All.Find(p.Name).Authorization(fields); err != nil {
		return nil, err
	}
	p.payments = append(p.payments, t)
	if err := p.gateway.Verify(gateway.Authentication{PGOrderID: t.orderID, Authorization: t.key, Amount: price, Fields: fields}); err != nil {
		p.fail(readable, "the window's result was refused: %v", err)
	}
	return t, nil
}

// ask makes one call about a payment, and keeps track of its money.
func (p *prober) ask(ctx context.Context, t *testPayment, send func(context.Context) payment.Answer) payment.Answer {
	answer := p.call(ctx, send)
	if answer.Verdict != payment.Found {
		return answer
	}
	t.key = cmp.Or(t.key, answer.Payment.PaymentKey) // a charge has none until now
	if key := answer.Payment.PaymentKey; !slices.ContainsFunc(p.payments, func(known *testPayment) bool { return known.key == key }) {
		// A repeated approval has made a second payment, which must go back too.
		t = &testPayment{orderID: t.orderID + "-again", key: key}
		p.payments = append(p.payments, t)
	}
	if answer.Payment.State == payment.StateCharged || showsMoney(answer) {
		p.countCharge(t, answer.Payment)
	}
	t.emptied = isEmptied(answer)
	return answer
}

// countCharge adds to the report whatever the gateway shows that it has charged on t, and that is not counted
// yet. A gateway that approves one payment twice may keep its amount, and only raise its balance.
func (p *prober) countCharge(t *testPayment, shown payment.Snapshot) {
	if !t.charged {
		t.charged, t.approvedAt = true, shown.ApprovedAt
	}
	total := shown.Balance
	for _, cancel := range shown.Cancels {
		total += cancel.Amount
	}
	total = max(total, shown.Amount, t.counted)
	p.report.Charged, t.counted = p.report.Charged+total-t.counted, total
}

func (p *prober) approve(ctx context.Context, t *testPayment, amount money.Won) payment.Answer {
	started := p.Host.Now()
	defer func() { p.slowestApproval = max(p.slowestApproval, p.Host.Now().Sub(started)) }()
	// Ctrl-C waits for the reply, or the money could move after the clean-up.
	answer := p.ask(context.WithoutCancel(ctx), t, func(ctx context.Context) payment.Answer {
		return p.gateway.Approve(ctx, gateway.Query{PaymentKey: t.key, PGOrderID: t.orderID}, t.key, amount)
	})
	if answer.Verdict == payment.Unknown {
		t.mayLandUntil = started.Add(callTimeout)
	}
	return answer
}

// approveAnew sends an approval that the gateway cannot take for a repeat.
func (p *prober) approveAnew(ctx context.Context, t *testPayment, amount money.Won) payment.Answer {
	p.recorder.changeNext(func(h http.Header) { h.Del("Idempotency-Key") })
	return p.approve(ctx, t, amount)
}

// lookUp asks until the answer is the wanted one, since a gateway may lag a little.
func (p *prober) lookUp(ctx context.Context, t *testPayment, wanted func(payment.Answer) bool) payment.Answer {
	return p.lookUpBy(ctx, t, gateway.Query{PaymentKey: t.key, PGOrderID: t.orderID}, wanted)
}

func (p *prober) lookUpBy(ctx context.Context, t *testPayment, query gateway.Query, wanted func(payment.Answer) bool) payment.Answer {
	for try := 1; ; try++ {
		answer := p.ask(ctx, t, func(ctx context.Context) payment.Answer { return p.gateway.LookUp(ctx, query) })
		if wanted(answer) || try == lookUpTries || p.Host.Sleep(ctx, lookUpPause) != nil {
			return answer
		}
	}
}

// mustLookUp ends the run if the gateway gives no answer, which would prove nothing.
func (p *prober) mustLookUp(ctx context.Context, t *testPayment, wanted func(payment.Answer) bool) (payment.Answer, error) {
	answer := p.lookUp(ctx, t, wanted)
	if !answered(answer) {
		return answer, fmt.Errorf("a look-up got %s", said(answer))
	}
	return answer, nil
}

// refund sends a refund, and again after a pause if it is told to come back later.
func (p *prober) refund(ctx context.Context, t *testPayment, refund *payment.Refund) payment.Answer {
	refund.Reason = refundReason
	for try := 1; ; try++ {
		answer := p.ask(ctx, t, func(ctx context.Context) payment.Answer {
			return p.gateway.Refund(ctx, gateway.Query{PaymentKey: t.key}, *refund)
		})
		if answer.Cause != payment.CauseThrottled || try == lookUpTries || p.Host.Sleep(ctx, lookUpPause) != nil {
			return answer
		}
		// The gateway would replay a refusal under the same idempotency key, so the next try gets a new one.
		// The repeat of a paid refund keeps its key, since that key is what is being tested.
		if answer.Verdict == payment.Refused && refund.Status != payment.RefundCompleted {
			refund.Deferrals++
		}
	}
}

func (p *prober) cancelAll(ctx context.Context, t *testPayment) payment.Answer {
	return p.ask(ctx, t, func(ctx context.Context) payment.Answer {
		return p.gateway.CancelAll(ctx, gateway.Query{PaymentKey: t.key}, t.newRef())
	})
}

// charged returns a card payment that holds its whole price. It approves t, and
// asks for another if t is nil or what was tried on it has used it up.
func (p *prober) charged(ctx context.Context, t *testPayment, purpose string) (*testPayment, error) {
	if t != nil && !t.charged {
		p.approve(ctx, t, price)
	}
	if t != nil && holds(price)(p.lookUp(ctx, t, answered)) {
		return t, nil
	}
	t, err := p.pay(ctx, purpose, false)
	if err != nil {
		return nil, err
	}
	approval := p.approve(ctx, t, price)
	if !holds(price)(p.lookUp(ctx, t, holds(price))) {
		return nil, fmt.Errorf("an approval got %s", said(approval))
	}
	return t, nil
}

// returnEverything cancels each payment that is not known to be empty. It trusts
// no look-up that says "no such payment", since that may be what is broken.
func (p *prober) returnEverything(ctx context.Context) {
	for _, t := range p.payments {
		if !t.emptied {
			if why := p.empty(ctx, t); why != "" {
				p.report.Unreturned = append(p.report.Unreturned, Unreturned{OrderID: t.orderID, Why: why})
			}
		}
	}
}

// empty returns why the payment may still hold money, or "".
func (p *prober) empty(ctx context.Context, t *testPayment) (why string) {
	for !t.charged && p.Host.Now().Before(t.mayLandUntil) {
		p.lookUp(ctx, t, showsMoney)
	}
	if t.key == "" && p.lookUp(ctx, t, answered).Verdict == payment.NotFound {
		return "" // a charge that was never made
	}
	for range lookUpTries {
		cancel := p.cancelAll(ctx, t)
		if t.emptied {
			return ""
		}
		seen := p.lookUp(ctx, t, answered)
		if seen.Payment.Balance > 0 {
			// A deposit needs an account, and NICEPAY may want the rest of a payment named.
			refund := payment.Refund{Ref: t.newRef(), Amount: seen.Payment.Balance, Full: len(seen.Payment.Cancels) == 0}
			if seen.Payment.Account != nil {
				refund.Account = p.Account
			}
			cancel = p.refund(ctx, t, &refund)
		}
		neverCharged := !t.charged && answered(seen) && seen.Payment.State != payment.StateWaiting
		if t.emptied || neverCharged {
			return ""
		}
		why = fmt.Sprintf("a cancel got %s, and a look-up %s", said(cancel), said(seen))
		if cancel.Verdict == payment.Refused && cancel.Cause == "" || p.Host.Sleep(ctx, lookUpPause) != nil {
			break
		}
	}
	return why
}
