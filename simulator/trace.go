package simulator

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
)

// trace is a world's timeline. It is recorded only when a failed world is run again, so it does not slow a
// passing run.
type trace struct {
	tracing bool
	clock   *time.Time
	lines   []traceLine
}

type traceLine struct {
	at            time.Time
	orderNo, text string
}

// everyTimeline is the subject of a line that belongs in the timeline of every record.
const everyTimeline = "*"

func (t *trace) note(subject, format string, args ...any) {
	if t.tracing {
		t.lines = append(t.lines, traceLine{*t.clock, orderNoIn(subject), fmt.Sprintf(format, args...)})
	}
}

var lockSteps = map[engine.LockStep]string{
	engine.LockTake: ", took the lock", engine.LockKeep: ", kept the lock", engine.LockRelease: ", freed the lock", engine.LockClear: ", found the lock free",
}

func (t *trace) noteWrite(by string, order *payment.Order, tx engine.Transaction) {
	if !t.tracing {
		return
	}
	parts := []string{fmt.Sprintf("%s: wrote v%d %s%s", by, order.Version, order.Status(), lockSteps[tx.LockStep])}
	for i, a := range order.Attempts {
		parts = append(parts, fmt.Sprintf("attempt %d %s", i+1, a.Status))
	}
	for _, r := range order.Refunds {
		parts = append(parts, fmt.Sprintf("%.12s %d %s", r.RefundID, r.Amount, r.Status))
	}
	for _, c := range order.Cases {
		if c.IsOpen() {
			parts = append(parts, fmt.Sprintf("case %s (%s)", c.Kind, c.Detail))
		}
	}
	for _, item := range tx.Items {
		if e, ok := item.Value.(payment.Event); ok {
			parts = append(parts, "event "+string(e.Type))
		}
	}
	t.note(order.OrderNo, "%s", strings.Join(parts, "; "))
}

// codeIn returns the code or status in a JSON body.
func codeIn(body []byte) string {
	var said struct {
		Code, ResultCode string
		ErrorCode        json.Number `json:"error_code"`
		Status           json.RawMessage
	}
	if len(body) > 0 && json.Unmarshal(body, &said) != nil {
		return "(unreadable)"
	}
	if code := cmp.Or(said.Code, said.ErrorCode.String()); code != "" {
		return code
	}
	return strings.TrimSpace(said.ResultCode + " " + strings.Trim(string(said.Status), `"`))
}

// timeline returns an order's lines, with its ledger entries among them.
func (w *world) timeline(orderNo string) []string {
	entries := w.entries(orderNo)
	var lines []string
	add := func(at time.Time, text string) {
		lines = append(lines, fmt.Sprintf("%13.3fs  %s", at.Sub(w.start).Seconds(), text))
	}
	for _, name := range gatewayNames {
		if g := w.gateways[name]; len(g.Calls(orderNo)) > 0 {
			add(w.start, fmt.Sprintf("%s has the quirks %v, and a lag of %s", name, quirksOf(g), g.Lag()))
		}
	}
	for _, line := range w.lines {
		if line.orderNo == orderNo || line.orderNo == everyTimeline {
			add(line.at, line.text)
		}
	}
	for _, e := range entries {
		add(e.At, fmt.Sprintf("LEDGER %s %+d on %s %s", e.Kind, e.Amount, e.OrderID, e.Reason))
	}
	for _, receipt := range w.receiptsOf(orderNo) {
		for _, row := range receipt.Rows {
			add(row.At, fmt.Sprintf("RECEIPT %s cancel=%t %d (%d tax-free) %s, under %s", receipt.OrderID, row.Cancel, row.Amount, row.TaxFree, row.Answer, row.Ref))
		}
	}
	// The times are padded to one width, so text order is time order.
	slices.SortStableFunc(lines, func(a, b string) int { return strings.Compare(a[:14], b[:14]) })
	return lines
}
