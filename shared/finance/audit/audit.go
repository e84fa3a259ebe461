// Package audit compares one day's ledger entries with the gateways' transaction lists (대사). It finds
// movements of money that are missing on either side, and amounts that differ.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
)

const (
	ordersPerBatch = 500
	// differencesPerPage is small enough for a page to fit in one DynamoDB item, even with the longest texts.
	differencesPerPage = 200
	parallelCalls      = 16
	// Together these timeouts must fit in the invocation's 15 minutes. The gateways are read at the same
	// time: first their lists, and then the look-ups, which get listTimeout at a gateway that has no list.
	listTimeout     = 5 * time.Minute
	lookUpTimeout   = time.Minute
	followUpTimeout = 2 * time.Minute
)

// Auditor runs audits.
type Auditor struct {
	Orders   orders.Table
	Catalog  orders.Catalog
	Archive  Archive
	Gateways gateway.Set
	// Prefix starts our order numbers. It separates our rows from those of other systems that use the same
	// merchant account.
	Prefix string
}

// New returns an auditor for the orders whose numbers start with prefix.
func New(table orders.Table, gateways gateway.Set, prefix string) *Auditor {
	return &Auditor{Orders: table, Catalog: table.Catalog(), Archive: Archive{Documents: table}, Gateways: gateways, Prefix: prefix}
}

// Yesterday returns the day that the daily schedule audits.
func (a *Auditor) Yesterday() string { return clock.DayOf(a.Orders.Host.Now().Add(-24 * time.Hour)) }

func (a *Auditor) parseDay(by actor.Actor, role actor.Role, name string) (day, error) {
	if err := by.Require(role); err != nil {
		return day{}, err
	}
	start, err := time.ParseInLocation(time.DateOnly, name, clock.KST)
	if err != nil || start.After(a.Orders.Host.Now()) {
		return day{}, apperr.Invalidf("day must be yyyy-mm-dd, and not after today in Korea")
	}
	return day{start: start, end: start.AddDate(0, 0, 1)}, nil
}

// Run audits a day and stores the result. It never moves money. For each difference it requests a look-up of
// the order, and it opens a case if the look-up will not resolve the difference.
func (a *Auditor) Run(ctx context.Context, by actor.Actor, name string) (*Result, error) {
	d, err := a.parseDay(by, actor.Support, name)
	if err != nil {
		return nil, err
	}
	result := &Result{Day: name, Status: Clean, StartedAt: a.Orders.Host.Now().In(clock.KST), Gateways: []Summary{}, Run: a.newID()}
	if request, err := a.Archive.Request(ctx, name); err != nil {
		return nil, err
	} else if request != nil {
		result.Answers = request.ID
	}
	comparisons, err := a.compare(ctx, d)
	if err != nil {
		return nil, fmt.Errorf("auditing %s: %w", name, err)
	}
	differences := result.add(comparisons)
	a.followUp(ctx, comparisons, result)
	alarming := len(differences)
	for _, c := range comparisons {
		alarming -= c.routine
	}

	for page := range slices.Chunk(differences, differencesPerPage) {
		if err := a.Archive.SaveDifferences(ctx, result, result.Pages, page); err != nil {
			return nil, err
		}
		result.Pages++
	}
	a.Orders.Log.LogAttrs(ctx, slog.LevelInfo, "audited", slog.String("day", name), slog.String("status", string(result.Status)),
		telemetry.AuditDifferences.Of(alarming), telemetry.AuditsIncomplete.If(result.Status == Incomplete),
		telemetry.DailyAudits.If(name == a.Yesterday()))
	return result, a.Archive.SaveResult(ctx, result)
}

// add puts each gateway's summary into the result and sets the status. It returns all the differences, sorted
// by time.
func (r *Result) add(comparisons []*comparison) (differences []Difference) {
	for _, c := range comparisons {
		if errors.Is(c.incomplete, gateway.ErrNotSetUp) && c.summary.Here.Movements == 0 {
			continue // the shop does not use this gateway
		}
		if c.incomplete != nil {
			r.Status, c.summary.Error = Incomplete, c.incomplete.Error()
		}
		differences = append(differences, c.differences...)
		r.Gateways = append(r.Gateways, c.summary)
	}
	if r.Status == Clean && len(differences) > 0 {
		r.Status = Different
	}
	slices.SortFunc(differences, func(x, y Difference) int {
		return cmp.Or(x.At.Compare(y.At), cmp.Compare(x.PaymentKey, y.PaymentKey), cmp.Compare(y.AtGateway, x.AtGateway))
	})
	return differences
}

// compare matches each gateway's list with our orders. It keeps the rows in memory, and reads the orders in
// batches.
func (a *Auditor) compare(ctx context.Context, d day) ([]*comparison, error) {
	// Read twice the slack on each side of the day. One of our movements just outside the day (within one
	// slack) could be paired with a row inside the day. That movement's real row can be another slack further
	// out. If the real row were not read, the movement would take the wrong row.
	from, to := d.start.Add(-2*slack), d.end.Add(2*slack)
	orderNos, err := a.Catalog.OrderNosChanged(ctx, from, to)
	if err != nil {
		return nil, err
	}
	drivers := a.Gateways.Drivers
	comparisons := make([]*comparison, len(drivers))
	a.Orders.Host.Each(len(drivers), len(drivers), func(i int) { comparisons[i] = a.startComparison(ctx, drivers[i], d, from, to) })
	for _, c := range comparisons {
		for _, row := range c.list.rows {
			if orderNo, ok := payment.OrderNoOf(row.PGOrderID); ok {
				orderNos = append(orderNos, orderNo)
			}
		}
	}
	stored, err := a.addOrders(ctx, comparisons, orderNos)
	if err != nil {
		return nil, err
	}

	ours := func(pgOrderID string) bool {
		orderNo, _ := payment.OrderNoOf(pgOrderID)
		return stored[orderNo] || strings.HasPrefix(orderNo, a.Prefix+"-")
	}
	a.Orders.Host.Each(len(comparisons), len(comparisons), func(i int) {
		if c := comparisons[i]; c.summary.ByLookUp {
			a.compareByLookUp(ctx, c)
		} else {
			a.lookUpDisputed(ctx, c, ours)
			c.addLeftovers(ours)
		}
	})
	return comparisons, nil
}

// addOrders reads the orders, adds each to every comparison, and returns the numbers of those that are stored.
func (a *Auditor) addOrders(ctx context.Context, comparisons []*comparison, orderNos []string) (map[string]bool, error) {
	slices.Sort(orderNos)
	stored := map[string]bool{}
	for batch := range slices.Chunk(slices.Compact(orderNos), ordersPerBatch) {
		found, err := a.Catalog.Orders(ctx, batch)
		if err != nil {
			return nil, err
		}
		for _, order := range found {
			stored[order.OrderNo] = true
			for _, c := range comparisons {
				c.addOrder(order)
			}
		}
	}
	return stored, nil
}

// startComparison reads a gateway's list, if the gateway has one.
func (a *Auditor) startComparison(ctx context.Context, driver gateway.Driver, d day, from, to time.Time) *comparison {
	if !gateway.LacksOf(driver).Transactions {
		return newComparison(driver.Name(), d, a.readList(ctx, driver.Name(), from, to))
	}
	c := newComparison(driver.Name(), d, list{})
	c.summary.ByLookUp = true
	if _, err := a.Gateways.Open(ctx, driver.Name()); errors.Is(err, gateway.ErrNotSetUp) {
		c.incomplete = err
	}
	return c
}

// lookUpDisputed looks up each payment whose rows disagree with the ledger, and then records its final match.
// If a look-up fails, the payment is matched against the list's rows.
func (a *Auditor) lookUpDisputed(ctx context.Context, c *comparison, ours func(pgOrderID string) bool) {
	h := a.Orders.Host
	ctx, cancel := h.WithDeadline(ctx, h.Now().Add(lookUpTimeout))
	defer cancel()
	h.Each(len(c.disputed), parallelCalls, func(i int) {
		p := c.disputed[i]
		accounts, err := a.Gateways.AccountsFor(ctx, p.attempt)
		if err != nil {
			return
		}
		askedAt := h.Now()
		g, answer := accounts.LookUp(ctx, gateway.QueryFor(p.attempt))
		p.seen = payment.Observation{Answer: answer, AskedAt: askedAt, LookUp: true, Keys: g.Capabilities().Keys}
		p.seen.Foreign = p.seen.Verdict == payment.Found && !ours(p.seen.Payment.PGOrderID)
		lister, hasList := g.(gateway.TransactionLister)
		p.preferLookUp(hasList && lister.ListMayMerge(), a.Orders.Moment())
	})
	for _, p := range c.disputed {
		c.match(p)
	}
}
