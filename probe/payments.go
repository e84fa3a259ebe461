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
	"hanbeon/shared/payments/payment"
)

// testPayment is one payment that the buyer has authenticated.
type testPayment struct {
	orderID, key string
	// authorization is what the window gave the browser. session is set where a payment begins with a call.
	authorization string
	session       *payment.Session
	// cancels counts the ids that its cancels have used.
	cancels int
	// charged is set once money was seen on it, and emptied once the gateway has said that none is left.
	charged, emptied bool
	// counted is how much of the report's Charged is this payment's.
	counted    money.Won
	approvedAt time.Time
	// mayLandUntil is how long an approval that got no answer could still take effect.
	mayLandUntil time.Time
	// leastBalance is the lowest balance that any answer has shown. A look-up that shows more is lagging.
	leastBalance money.Won
	// lagged is how long the latest look-up took to show a change. The other two keep that for the approval and the
	// partial refund.
	lagged, approvalLag, refundLag time.Duration
	// cleanedUp is set once the probe has tried to return the payment's money.
	cleanedUp bool
}

func (t *testPayment) query() gateway.Query {
	return gateway.Query{PaymentKey: t.key, PGOrderID: t.orderID, Session: t.session}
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

// track has the clean-up see to t.
func (p *prober) track(t *testPayment) {
	if !slices.Contains(p.payments, t) {
		p.payments = append(p.payments, t)
	}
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
	t.emptied = isEmptied(answer) || t.emptied && answer.Payment.MayLag
	return answer
}

// countCharge adds to the report whatever the gateway shows that it has charged on t, and that is not counted
// yet. A gateway that approves one payment twice may keep its amount, and only raise its balance.
func (p *prober) countCharge(t *testPayment, shown payment.Snapshot) {
	if !t.charged {
		t.charged, t.approvedAt, t.leastBalance = true, shown.ApprovedAt, shown.Balance
	}
	t.leastBalance = min(t.leastBalance, shown.Balance)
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
		return p.gateway.Approve(ctx, t.query(), t.authorization, amount)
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

// refund sends a refund, and again after a pause if it is told to come back later.
func (p *prober) refund(ctx context.Context, t *testPayment, refund *payment.Refund) payment.Answer {
	refund.Reason = refundReason
	for try := 1; ; try++ {
		answer := p.ask(ctx, t, func(ctx context.Context) payment.Answer {
			return p.gateway.Refund(ctx, t.query(), *refund)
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
		return p.gateway.CancelAll(ctx, t.query(), t.newRef())
	})
}

// charged returns a payment that holds its whole price. It approves t, and
// asks for another if t is nil or what was tried on it has used it up.
func (p *prober) charged(ctx context.Context, t *testPayment, purpose string) (*testPayment, error) {
	if t != nil && !t.charged {
		p.approve(ctx, t, price)
	}
	isCurrent := func(a payment.Answer) bool {
		return answered(a) && (!t.charged || a.Payment.State == payment.StateCharged)
	}
	if t != nil && holds(price)(p.lookUp(ctx, t, isCurrent)) {
		return t, nil
	}
	t, err := p.pay(ctx, purpose)
	if err != nil {
		return nil, err
	}
	approval := p.approve(ctx, t, price)
	if !holds(price)(p.lookUp(ctx, t, holds(price))) {
		return nil, fmt.Errorf("an approval got %s", said(approval))
	}
	return t, nil
}
