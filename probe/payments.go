package probe

import (
	"cmp"
	"context"
	"fmt"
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

// track adds t to the payments whose money is returned at the end of the run.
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
	p.report.Charged += total - t.counted
	t.counted = total
}

func (p *prober) approve(ctx context.Context, t *testPayment, amount money.Won) payment.Answer {
	started := p.Host.Now()
	defer func() { p.slowestApproval = max(p.slowestApproval, p.Host.Now().Sub(started)) }()
	// Wait for the reply even after Ctrl-C. Otherwise the money could move after the clean-up.
	answer := p.ask(context.WithoutCancel(ctx), t, func(ctx context.Context) payment.Answer {
		return p.gateway.Approve(ctx, t.query(), t.authorization, amount)
	})
	if answer.Verdict == payment.Unknown {
		t.mayLandUntil = started.Add(callTimeout)
	}
	return answer
}

// approveAnew sends an approval with no idempotency key, so that the gateway treats it as a new request.
func (p *prober) approveAnew(ctx context.Context, t *testPayment, amount money.Won) payment.Answer {
	p.recorder.dropNextIdempotencyKey()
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

// paidPayment returns a payment that holds its whole price. It approves t if need be. If t is nil, or earlier checks
// have used it up, the buyer is asked for a new payment.
func (p *prober) paidPayment(ctx context.Context, t *testPayment, purpose string) (*testPayment, error) {
	if t != nil {
		if !t.charged {
			p.approve(ctx, t, price)
		}
		isCurrent := func(a payment.Answer) bool {
			return answered(a) && (!t.charged || a.Payment.State == payment.StateCharged)
		}
		if holds(price)(p.lookUp(ctx, t, isCurrent)) {
			return t, nil
		}
	}
	t, _, err := p.payAndApprove(ctx, Purchase{Purpose: purpose})
	return t, err
}

// payAndApprove has the buyer make a new payment, approves it, and returns what a look-up then shows.
func (p *prober) payAndApprove(ctx context.Context, purchase Purchase) (*testPayment, payment.Snapshot, error) {
	t := p.newPayment()
	if err := p.visit(ctx, t, purchase); err != nil {
		return nil, payment.Snapshot{}, err
	}
	approval := p.approve(ctx, t, price)
	seen := p.lookUp(ctx, t, holds(price))
	if !holds(price)(seen) {
		return nil, payment.Snapshot{}, fmt.Errorf("an approval got %s", said(approval))
	}
	return t, seen.Payment, nil
}
