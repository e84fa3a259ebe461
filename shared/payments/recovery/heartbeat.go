package recovery

import (
	"context"
	"log/slog"
	"time"

	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/engine"
)

// maxCasesCounted limits how many records with open cases are read each minute. An urgent case could hide behind
// that many others, so a longer list counts as urgent itself.
const maxCasesCounted = 200

func (r Recovery) saveHeartbeat(ctx context.Context, report engine.Report) error {
	// A restored table's last heartbeat dates its backup, so the restore must be noticed before this write.
	restore, err := r.Orders.RestoreFor(ctx, time.Time{})
	if err != nil {
		return err
	}
	cases, err := r.Orders.CountCases(ctx, maxCasesCounted)
	if err != nil {
		return err
	}
	urgent := len(cases.Urgent)
	if cases.More {
		urgent++
	}
	r.Orders.Log.LogAttrs(ctx, slog.LevelInfo, "reconciled",
		slog.Int("due", report.Due), slog.Int("failed", report.Failed), slog.Int("left", report.Left),
		slog.Any("recordsWithCases", cases.All), telemetry.OpenCases.Of(len(cases.All)),
		slog.Any("recordsWithUrgentCases", cases.Urgent), telemetry.OpenUrgentCases.Of(urgent),
		telemetry.ReconcileRuns.Of(1), telemetry.RestoreHolds.If(restore.Holding()))
	return r.Orders.Save(ctx, engine.HeartbeatKey, engine.Heartbeat{At: r.Orders.Host.Now().UTC()})
}
