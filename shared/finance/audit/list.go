package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
)

// list is as much of a gateway's transaction list as could be read.
type list struct {
	rows []payment.Movement
	gaps gateway.Gaps
	// opened holds the hash of the API keys of each account that was asked for its list.
	opened []string
}

func (a *Auditor) readList(ctx context.Context, name payment.GatewayName, from, to time.Time) (l list) {
	accounts, openErr := a.Gateways.OpenAccounts(ctx, name)
	for _, g := range accounts {
		l.opened = append(l.opened, g.Capabilities().Keys.Merchant)
	}
	h := a.Orders.Host
	listCtx, cancel := h.WithDeadline(ctx, h.Now().Add(listTimeout))
	defer cancel()
	// A gateway may reject a range that ends in the future.
	if soon := h.Now().Add(time.Second); soon.Before(to) {
		to = soon
	}
	l.rows, l.gaps = accounts.ReadableTransactions(listCtx, h, from, to)

	var unknownCancels []Cancel
	for i, row := range l.rows {
		if orderNo, _ := payment.OrderNoOf(row.PGOrderID); row.Amount < 0 && !strings.HasPrefix(orderNo, a.Prefix+"-") {
			unknownCancels = append(unknownCancels, Cancel{PGOrderID: &l.rows[i].PGOrderID, PaymentKey: row.PaymentKey, At: row.At})
		}
	}
	l.gaps = slices.Concat(gateway.GapsOf(openErr), l.gaps, FindOwners(ctx, a.Orders, name, unknownCancels))
	return l
}

// gapsFor returns the gaps that could hide a row of the attempt. If the attempt was sent with the keys of an
// account that was asked, another account's gaps cannot.
func (l list) gapsFor(a *payment.Attempt) gateway.Gaps {
	return slices.DeleteFunc(slices.Clone(l.gaps), func(gap gateway.Gap) bool {
		if gap.PaymentKey != "" {
			return gap.PaymentKey != a.PaymentKey
		}
		return gap.Merchant != a.Merchant && slices.Contains(l.opened, a.Merchant)
	})
}

// Cancel is a cancel's row in a gateway's list, with an order id that is not ours.
type Cancel struct {
	// PGOrderID points to the row's order id.
	PGOrderID  *string
	PaymentKey string
	At         time.Time
}

// FindOwners gives each cancel of one of our payments the pgOrderId of that payment. Without this step, a
// refund from the gateway's console that is listed under its own id would count as another system's. The
// audit uses it for transaction lists, and the books for settlement lists.
//
// It returns a gap for each row whose owner could not be read.
func FindOwners(ctx context.Context, table orders.Table, name payment.GatewayName, cancels []Cancel) (gaps gateway.Gaps) {
	owners, errs := make([]string, len(cancels)), make([]error, len(cancels))
	table.Host.Each(len(cancels), parallelCalls, func(i int) { owners[i], errs[i] = table.OwnerOfCancel(ctx, name, cancels[i].PaymentKey) })
	for i, c := range cancels {
		if errs[i] != nil {
			gaps = append(gaps, gateway.Gap{From: c.At, To: c.At, PaymentKey: c.PaymentKey, Cause: fmt.Errorf("finding the order of a cancel: %w", errs[i])})
		} else if owners[i] != "" {
			*c.PGOrderID = owners[i]
		}
	}
	return gaps
}
