package settle

import (
	"context"
	"log/slog"
	"time"

	"hanbeon/shared/payment"
	"hanbeon/shared/telemetry"
)

// Call is one request to a gateway, as the log and the alarms see it.
type Call struct {
	Gateway payment.GatewayName
	Step    payment.Step
	Took    time.Duration
	// Expected is set where an operator knows that the gateway refuses our keys.
	Expected bool
}

// Log leaves the gateway's message out, since it can quote an account number.
func (c Call) Log(ctx context.Context, log *slog.Logger, answer payment.Answer) {
	log.LogAttrs(ctx, slog.LevelInfo, "gateway call",
		slog.String("gateway", string(c.Gateway)), slog.String("call", string(c.Step.Action)), slog.String("reason", c.Step.Reason),
		slog.String("verdict", answer.Verdict.String()), slog.String("cause", string(answer.Cause)),
		slog.String("gatewayCode", payment.Truncate(answer.Reason.Code, 64)), slog.Int64("ms", c.Took.Milliseconds()),
		telemetry.GatewayCalls.Of(1), telemetry.GatewayErrors.If(answer.Verdict == payment.Unknown),
		telemetry.GatewayRefusedSetup.If(answer.Cause == payment.CauseSetup && !c.Expected))
}
