package books

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/payments/payment"
)

// DifferenceKind is a way in which the entries and the settlement rows disagree.
type DifferenceKind string

// The kinds of difference.
const (
	RowWithNoEntry DifferenceKind = "row_with_no_entry"
	RowOverdue     DifferenceKind = "row_overdue"
	AmountDiffers  DifferenceKind = "amount_differs"
)

// Difference is one disagreement. Line is nil for [RowWithNoEntry], and Row is nil for [RowOverdue].
type Difference struct {
	Kind DifferenceKind
	Line *Line
	Row  *Row
}

// At is when the money moved.
func (d Difference) At() time.Time {
	if d.Line != nil {
		return d.Line.At
	}
	return d.Row.At
}

// overdueDays lists the days on which the part has overdue entries. Phone payments have their own grace
// period, so their days are listed separately, with "phone" appended.
func (p *part) overdueDays(a *Account) (days []string) {
	for method, awaiting := range map[payment.MethodKind]map[string]int{"": p.Awaiting, payment.MethodPhone: p.AwaitingPhone} {
		for day := range awaiting {
			if a.overdue(day, method) {
				days = append(days, day+string(method))
			}
		}
	}
	slices.Sort(days)
	return days
}

// reportDifferences raises the alarm for each difference that is new since the previous update.
func (r run) reportDifferences(ctx context.Context) {
	var all, fresh []string
	found := func(daybook, difference string) {
		all = append(all, difference)
		if _, known := slices.BinarySearch(r.index.Reported, difference); !known {
			fresh = append(fresh, daybook)
		}
	}
	for day, s := range r.index.Daybooks {
		for _, difference := range s.Differences {
			found(day, difference)
		}
	}
	r.index.eachPart(func(daybook string, _ Month, name payment.GatewayName, p *part) {
		for _, day := range p.overdueDays(r.index.Accounts[name]) {
			found(daybook, fmt.Sprint("overdue ", name, " ", daybook, " ", day))
		}
	})
	slices.Sort(all)
	r.index.Reported = all
	r.Orders.Log.LogAttrs(ctx, slog.LevelInfo, "matched settlements", slog.Int("differences", len(all)), telemetry.SettlementDifferences.Of(len(fresh)),
		slog.Any("ordersCreatedOn", union(fresh)))
}
