package restore

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/text"
	"hanbeon/shared/billing"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

const (
	// listLag is how late a row may appear in a gateway's list. Each read starts this much before the end of
	// the previous read.
	listLag = 10 * time.Minute
	// listSpan is the longest time that one read covers.
	listSpan    = 24 * time.Hour
	listTimeout = 90 * time.Second
)

// readLists puts the payments of the lost interval on the worksheet. A gateway whose list fails holds up no
// other gateway.
func (c *check) readLists(ctx context.Context) error {
	for _, name := range c.Gateways.Names() {
		read := c.readList
		if gateway.LacksOf(c.Gateways.Find(name)).Transactions {
			read = c.readSessions
		}
		if err := read(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

// readList reads at least one span of a gateway's list, and goes on up to the present while there is time.
func (c *check) readList(ctx context.Context, name payment.GatewayName) error {
	for {
		if err := c.readNextSpan(ctx, name); err != nil || !c.lists[name].Behind || !c.hasTime() {
			return err
		}
	}
}

// readNextSpan reads the next part of a gateway's list. A gateway's error is stored on the worksheet, and only
// the table's error is returned.
func (c *check) readNextSpan(ctx context.Context, name payment.GatewayName) error {
	now := c.Orders.Moment().Now
	list, readBefore := c.lists[name]
	if list.Through.IsZero() {
		list.Through = c.restore.BackupAt
	}
	to := clock.Earliest(list.Through.Add(listSpan), now)
	rows, err := c.listRows(ctx, name, list.Through.Add(-listLag), to)
	switch {
	case !readBefore && isUnused(err):
		return nil
	case err != nil:
		c.lists[name] = List{Through: list.Through, Error: text.TruncateBytes(err.Error(), text.MaxMessageBytes)}
	default:
		if err := c.addRows(ctx, name, append(rows, c.recheckRows(rows, to)...)); err != nil {
			return err
		}
		c.lists[name] = List{Through: to, Behind: to.Before(now)}
	}
	return c.saveLists(ctx)
}

// recheckRows covers a list whose rows have a date and no time. A cancel there does not look newer than that day's
// earlier rows, so it would not get its payment looked up again. Once the day or the lost interval has ended, each
// such row therefore gets a copy that is dated at that end. The copy moves no money, and causes one more look-up.
func (c *check) recheckRows(rows []payment.Movement, readThrough time.Time) (copies []payment.Movement) {
	for _, row := range rows {
		if row.At.In(clock.KST).Format(time.TimeOnly) != "00:00:00" {
			continue
		}
		end := clock.Earliest(row.At.Add(24*time.Hour-time.Millisecond), c.lostUntil(c.Orders.Timing))
		if !readThrough.Before(end) {
			copies = append(copies, payment.Movement{PGOrderID: row.PGOrderID, PaymentKey: row.PaymentKey, At: end})
		}
	}
	return copies
}

// isUnused reports whether an error from opening a gateway means that the shop does not use the gateway.
func isUnused(err error) bool {
	return errors.Is(err, gateway.ErrNotSetUp) || errors.Is(err, gateway.ErrTestKeys)
}

func (c *check) listRows(ctx context.Context, name payment.GatewayName, from, to time.Time) ([]payment.Movement, error) {
	accounts, err := c.Gateways.OpenAccounts(ctx, name)
	if err != nil {
		return nil, err
	}
	h := c.Orders.Host
	ctx, cancel := h.WithDeadline(ctx, c.Orders.CallDeadline(ctx, h.Now().Add(listTimeout)))
	defer cancel()
	return accounts.Transactions(ctx, from, to)
}

// addRows stores each payment that has a new row as unchecked, unless its order is newer than the restore or
// belongs to another system.
func (c *check) addRows(ctx context.Context, name payment.GatewayName, rows []payment.Movement) error {
	byOrder := map[string][]*Payment{}
	for _, p := range c.withNewRows(name, rows) {
		byOrder[p.OrderNo()] = append(byOrder[p.OrderNo()], p)
	}
	for orderNos := range slices.Chunk(slices.Sorted(maps.Keys(byOrder)), ordersPerBatch) {
		found, err := c.Orders.GetAll(ctx, orderNos)
		if err != nil {
			return err
		}
		stored := map[string]*payment.Order{}
		for _, order := range found {
			stored[order.OrderNo] = order
		}
		var affected []*Payment
		for _, orderNo := range orderNos {
			for _, p := range byOrder[orderNo] {
				if c.track(p, stored[orderNo]) {
					affected = append(affected, p)
				}
			}
		}
		if err := c.each(len(affected), func(i int) error { return c.savePayment(ctx, affected[i]) }); err != nil {
			return err
		}
	}
	return nil
}

// track puts a payment on the worksheet in memory, if the restore affects the payment, and reports whether it did.
// order is the payment's order, or nil if that is not stored.
func (c *check) track(p *Payment, order *payment.Order) bool {
	switch {
	case order == nil && !strings.HasPrefix(p.OrderNo(), c.Prefix+"-"):
		return false // another system's payment
	case order == nil:
		p.Lost, p.OrderLost = true, true
	case !c.restore.Affects(order.CreatedAt):
		return false
	case !knows(order, p):
		p.Lost = true
	case !c.restore.Holding():
		return false // the order follows this payment as usual
	}
	c.payments[p.part()] = p
	return true
}

// withNewRows returns the payments that have a row which is not on the worksheet, and an order id in our format.
func (c *check) withNewRows(name payment.GatewayName, rows []payment.Movement) (payments []*Payment) {
	changed := map[string]*Payment{}
	for _, row := range rows {
		if _, ours := payment.OrderNoOf(row.PGOrderID); !ours || payment.CheckPaymentKey("paymentKey", row.PaymentKey) != nil {
			continue
		}
		p := &Payment{Gateway: name, PGOrderID: row.PGOrderID, PaymentKey: row.PaymentKey}
		part := p.part()
		if changed[part] == nil {
			if known := c.payments[part]; known != nil {
				if !row.At.After(known.LastRowAt) {
					continue
				}
				*p = *known
			}
			changed[part] = p
			payments = append(payments, p)
		}
		changed[part].addRow(row)
	}
	return payments
}

// addRow notes a new row of the payment, which must then be looked up again.
func (p *Payment) addRow(row payment.Movement) {
	p.State = Unchecked
	if row.At.After(p.LastRowAt) {
		p.LastRowAt = row.At
	}
	if row.Amount > 0 && row.At.After(p.PaidRowAt) {
		p.PaidRowAt = row.At
	}
	if row.CustomerKey != "" {
		p.CardDigest = billing.Digest(row.CustomerKey)
	}
}

// knows reports whether the order has sent the payment's attempt to a gateway.
func knows(order *payment.Order, p *Payment) bool {
	a := order.Attempt(p.PGOrderID)
	return a != nil && a.Status != payment.AttemptReady
}
