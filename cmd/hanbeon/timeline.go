package main

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"hanbeon/shared/web/wire"
)

// timeline merges the order's history and its events into rows, oldest first.
func timeline(o wire.Order, events wire.Events) [][]string {
	type moment struct {
		at         time.Time
		what, more string
	}
	moments := []moment{{o.CreatedAt, "order created", "payable until " + kst(o.ExpiresAt)}}
	for _, a := range o.Attempts {
		moments = append(moments, moment{a.StartedAt, "confirm started", a.PGOrderID}, moment{a.NextLookAt, "next look-up (planned)", a.PGOrderID})
	}
	for _, r := range o.Refunds {
		moments = append(moments, moment{r.RequestedAt, "refund started", words(r.RefundID, grouped(r.Amount), "won", byOperator(r.Operator))})
	}
	for _, e := range o.Entries {
		// A gateway reports whole seconds, so an entry's time can be earlier than the call that moved the
		// money.
		at := e.At
		for _, cause := range moments {
			if cause.at.After(at) && cause.at.Truncate(time.Second).Equal(e.At) && slices.Contains(strings.Fields(cause.more), cmp.Or(e.RefundID, e.PGOrderID)) {
				at = cause.at
			}
		}
		moments = append(moments, moment{at, strings.ReplaceAll(string(e.Kind), "_", " "), words(grouped(e.Amount), "won", e.PGOrderID, e.RefundID)})
	}
	for _, each := range o.Cases {
		closed := moment{each.ClosedAt, "case " + grouped(each.Number) + " closed", howClosed(each)}
		moments = append(moments, moment{each.OpenedAt, "case " + grouped(each.Number) + " opened", string(each.Kind)}, closed)
	}
	for _, e := range events.Events {
		more := words("event", grouped(e.Data.Sequence), "→", string(e.Data.OrderStatus), e.Data.PGOrderID, e.Data.RefundID)
		if slices.Contains(events.Undelivered, e.Data.Sequence) {
			more += " (not yet accepted by the shop)"
		}
		moments = append(moments, moment{e.Timestamp, string(e.Type), more})
	}
	slices.SortStableFunc(moments, func(a, b moment) int { return a.at.Compare(b.at) })

	rows := [][]string{{"TIME (KST)", "WHAT", "DETAIL"}}
	for _, m := range moments {
		if !m.at.IsZero() {
			rows = append(rows, []string{kst(m.at), m.what, m.more})
		}
	}
	return rows
}
