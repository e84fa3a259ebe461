// Package telemetry writes JSON logs that carry the request's ids. A log line can also publish CloudWatch
// metrics, through the embedded metric format. When a metric raises an alarm, the same log line therefore
// says which order caused it.
package telemetry

import (
	"context"
	"io"
	"log/slog"
	"slices"
	"strings"
)

// Every metric is published in this namespace, with this single dimension. Ids are never dimensions, because
// CloudWatch bills each value of a dimension as a separate metric.
const (
	Namespace = "hanbeon"
	Dimension = "Stack"
)

// Metric is the name of a metric. It must match the name in the alarms of template.yaml.
type Metric string

// The metrics.
const (
	GatewayCalls                Metric = "GatewayCalls"
	GatewayErrors               Metric = "GatewayErrors"
	GatewayRefusedSetup         Metric = "GatewayRefusedSetup"
	ReconcileRuns               Metric = "ReconcileRuns"
	UnknownOutcomes             Metric = "UnknownOutcomes"
	OldestUnknownSeconds        Metric = "OldestUnknownSeconds"
	OpenCases                   Metric = "OpenCases"
	CasesOpened                 Metric = "CasesOpened"
	OpenUrgentCases             Metric = "OpenUrgentCases"
	UrgentCasesOpened           Metric = "UrgentCasesOpened"
	RefundsRefused              Metric = "RefundsRefused"
	DailyAudits                 Metric = "DailyAudits"
	OldestUndeliveredSeconds    Metric = "OldestUndeliveredSeconds"
	AuditDifferences            Metric = "AuditDifferences"
	AuditsIncomplete            Metric = "AuditsIncomplete"
	SettlementDifferences       Metric = "SettlementDifferences"
	Renewals                    Metric = "Renewals"
	RenewalsFailed              Metric = "RenewalsFailed"
	OldestOverdueRenewalSeconds Metric = "OldestOverdueRenewalSeconds"
	RestoreHolds                Metric = "RestoreHolds"
	BrokenRecords               Metric = "BrokenRecords"
	InternalErrors              Metric = "InternalErrors"
)

type measurement int64

// Of returns a log attribute that also publishes value under the metric.
func (m Metric) Of(value int) slog.Attr { return slog.Any(string(m), measurement(value)) }

// If is like Of, with the value 1 if happened is true and 0 otherwise.
func (m Metric) If(happened bool) slog.Attr {
	if happened {
		return m.Of(1)
	}
	return m.Of(0)
}

type idsKey struct{}

// With returns a context that adds key and value to every line that is logged with it. It replaces an earlier
// value of the same key. An empty value is ignored.
func With(ctx context.Context, key, value string) context.Context {
	if value == "" {
		return ctx
	}
	ids, _ := ctx.Value(idsKey{}).([]slog.Attr)
	ids = slices.DeleteFunc(slices.Clone(ids), func(a slog.Attr) bool { return a.Key == key })
	return context.WithValue(ctx, idsKey{}, append(ids, slog.String(key, value)))
}

// NewLogger returns a logger that writes JSON to w. Lines with metrics use CloudWatch's embedded metric
// format. The log level cannot be raised, because filtering out a line would also drop its metrics.
func NewLogger(w io.Writer, stack string) *slog.Logger {
	return slog.New(handler{Handler: slog.NewJSONHandler(w, nil), stack: stack})
}

type handler struct {
	slog.Handler
	stack string
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.Handler.WithAttrs(attrs), h.stack}
}

// Envelope is the `_aws` field of a line in the embedded metric format.
type Envelope struct {
	Timestamp         int64
	CloudWatchMetrics []Directive
}

// Directive lists the fields of a log line that CloudWatch should publish as metrics.
type Directive struct {
	Namespace  string
	Dimensions [][]string
	Metrics    []Definition
}

// Definition names one metric.
type Definition struct{ Name, Unit string }

func (h handler) Handle(ctx context.Context, record slog.Record) error {
	var metrics []Definition
	record.Attrs(func(a slog.Attr) bool {
		if _, ok := a.Value.Any().(measurement); ok {
			unit := "Count"
			if strings.HasSuffix(a.Key, "Seconds") {
				unit = "Seconds"
			}
			metrics = append(metrics, Definition{Name: a.Key, Unit: unit})
		}
		return true
	})
	ids, _ := ctx.Value(idsKey{}).([]slog.Attr)
	record = record.Clone()
	record.AddAttrs(ids...)
	if metrics != nil {
		record.AddAttrs(slog.String(Dimension, h.stack), slog.Any("_aws", Envelope{
			Timestamp:         record.Time.UnixMilli(),
			CloudWatchMetrics: []Directive{{Namespace: Namespace, Dimensions: [][]string{{Dimension}}, Metrics: metrics}},
		}))
	}
	return h.Handler.Handle(ctx, record)
}
