package settle

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/base/text"
	"hanbeon/shared/payments/payment"
)

// Call describes one request to a gateway, for the log and the metrics.
type Call struct {
	Gateway payment.GatewayName
	Step    payment.Step
	Took    time.Duration
	// Expected is true if an operator already knows that the gateway refuses our keys. Such a refusal does
	// not count towards the alarm.
	Expected bool
}

// Log writes the call's log line and metrics. It leaves out the gateway's message, which can contain a bank
// account number.
func (c Call) Log(ctx context.Context, log *slog.Logger, answer payment.Answer) {
	log.LogAttrs(ctx, slog.LevelInfo, "gateway call",
		slog.String("gateway", string(c.Gateway)), slog.String("call", string(c.Step.Action)), slog.String("reason", c.Step.Reason),
		slog.String("verdict", answer.Verdict.String()), slog.String("cause", string(answer.Cause)),
		slog.String("gatewayCode", text.Truncate(answer.Reason.Code, text.MaxWordBytes)), slog.Int64("ms", c.Took.Milliseconds()),
		telemetry.GatewayCalls.Of(1), telemetry.GatewayErrors.If(answer.Verdict == payment.Unknown),
		telemetry.GatewayRefusedSetup.If(answer.Cause == payment.CauseSetup && !c.Expected))
}

// Call sends one request, if the gateway is usable. The timeout is shortened to the time that is left of the
// lock's lease and of the Lambda invocation.
func (s *Session) Call(ctx context.Context, step payment.Step, timeout time.Duration, request func(context.Context) payment.Answer) payment.Answer {
	if s.unusable != nil {
		s.logUnusable(ctx)
		return payment.Answer{Cause: payment.CauseSetup}
	}
	return s.send(ctx, step, min(timeout, s.TimeLeft(ctx)), request)
}

// callWithBackoff is Call with retries, for requests that are safe to repeat. While the gateway throttles us,
// it retries with exponential backoff and jitter. The waiting also slows a whole reconcile run down to the
// gateway's rate limit.
func (s *Session) callWithBackoff(ctx context.Context, step payment.Step, timeout time.Duration, request func(context.Context) payment.Answer) payment.Answer {
	const tries = 10
	scaled := s.orders.Timing.Scaled
	pause := scaled(250 * time.Millisecond)
	for try := 1; ; try++ {
		answer := s.Call(ctx, step, timeout, request)
		if answer.Cause != payment.CauseThrottled || try == tries || s.TimeLeft(ctx) < 2*pause || s.orders.SleepWithJitter(ctx, pause) != nil {
			return answer
		}
		pause = min(2*pause, scaled(2*time.Second))
	}
}

func (s *Session) send(ctx context.Context, step payment.Step, timeout time.Duration, request func(context.Context) payment.Answer) payment.Answer {
	if timeout <= 0 || ctx.Err() != nil {
		return payment.Answer{}
	}
	h := s.orders.Host
	started := h.Now()
	callCtx, cancel := h.WithDeadline(ctx, started.Add(timeout))
	defer cancel()
	answer := request(callCtx)
	s.firstAnswer = cmp.Or(s.firstAnswer, &answer)
	call := Call{Gateway: s.attempt().Gateway, Step: step, Took: h.Now().Sub(started), Expected: s.attempt().DecidedWithoutGateway()}
	call.Log(ctx, s.orders.Log, answer)
	return answer
}

func (s *Session) logUnusable(ctx context.Context) {
	if !s.attempt().DecidedWithoutGateway() {
		s.orders.Log.LogAttrs(ctx, slog.LevelError, "gateway unusable", slog.Any("error", s.unusable), telemetry.GatewayRefusedSetup.Of(1))
	}
}
