package probe

import (
	"context"
	"fmt"
	"time"

	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

const (
	// A look-up is tried this often before its answer is held against the gateway.
	lookUpTries = 5
	lookUpPause = 2 * time.Second
	// If the adapter says that a look-up may lag, it gets more tries with backoff, which take about a minute.
	laggingTries = 9
)

// lookUp asks until the answer is the wanted one, since a gateway may lag.
func (p *prober) lookUp(ctx context.Context, t *testPayment, wanted func(payment.Answer) bool) payment.Answer {
	return p.lookUpBy(ctx, t, t.query(), wanted)
}

// lookUpBy is lookUp with another query. If earlier answers were stale, it records how long the gateway lagged.
func (p *prober) lookUpBy(ctx context.Context, t *testPayment, query gateway.Query, wanted func(payment.Answer) bool) payment.Answer {
	tries, started, stale := lookUpTries, p.Host.Now(), false
	t.lagged = 0
	for try := 1; ; try++ {
		answer := p.ask(ctx, t, func(ctx context.Context) payment.Answer { return p.gateway.LookUp(ctx, query) })
		if wanted(answer) {
			if stale {
				t.lagged = p.Host.Now().Sub(started)
				p.lag = max(p.lag, t.lagged)
			}
			return answer
		}
		stale = stale || answered(answer)
		if answer.Payment.MayLag {
			tries = laggingTries
		}
		if try == tries || p.Host.Sleep(ctx, pauseAfter(try)) != nil {
			return answer
		}
	}
}

// pauseAfter is the pause after the nth try. It doubles with each of the extra tries that a lagging gateway gets.
func pauseAfter(try int) time.Duration { return lookUpPause << max(try-lookUpTries+1, 0) }

// await asks until done is true, for about a minute. It reports whether that happened.
func (p *prober) await(ctx context.Context, done func() bool) bool {
	for try := 1; !done(); try++ {
		if try == laggingTries || p.Host.Sleep(ctx, pauseAfter(try)) != nil {
			return false
		}
	}
	return true
}

// mustLookUp ends the run if the gateway gives no answer, which would prove nothing.
func (p *prober) mustLookUp(ctx context.Context, t *testPayment, wanted func(payment.Answer) bool) (payment.Answer, error) {
	answer := p.lookUp(ctx, t, wanted)
	if !answered(answer) {
		return answer, fmt.Errorf("a look-up got %s", said(answer))
	}
	return answer, nil
}

// lookUpAfterLag is for showing that a call changed nothing. It first waits for as long as look-ups have lagged.
func (p *prober) lookUpAfterLag(ctx context.Context, t *testPayment, wanted func(payment.Answer) bool) (payment.Answer, error) {
	if err := p.Host.Sleep(ctx, p.lag); err != nil {
		return payment.Answer{}, err
	}
	return p.mustLookUp(ctx, t, wanted)
}
