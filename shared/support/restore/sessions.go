package restore

import (
	"cmp"
	"context"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// A gateway with no transaction list cannot say what happened in the lost interval. Its payments reach the worksheet
// in two other ways: from the sessions that the backup has, and from the operator.

// MaxNamedPayments keeps the look-ups of one check within the API's timeout.
const MaxNamedPayments = 4 * parallelCalls

// NamedPayment is a payment that the operator has found in a gateway's own console.
type NamedPayment struct {
	Gateway    payment.GatewayName
	PaymentKey string
}

// readSessions puts on the worksheet each payment that a buyer could still have made with a window from before the
// backup. That is done at the first check, and once more after the lost interval has ended.
func (c *check) readSessions(ctx context.Context, name payment.GatewayName) error {
	list, known := c.lists[name]
	if _, err := c.Gateways.Open(ctx, name); !known && isUnused(err) {
		return nil
	}
	at := c.Orders.Moment()
	// The rows have this time, so that each payment is looked up again only when the time changes.
	rowsAt := c.restore.BackupAt
	if end := c.lostUntil(at.Timing); !at.Now.Before(end) {
		rowsAt = end
	}
	if !c.restore.Holding() || known && !list.Through.Before(rowsAt) {
		return nil
	}
	for _, status := range []payment.OrderStatus{payment.OrderOpen, payment.OrderWaitingForDeposit} {
		err := c.eachPageOfOrders(ctx, c.restore, status, func(page []*payment.Order) error {
			return c.addRows(ctx, name, sessionRows(page, name, rowsAt))
		})
		if err != nil {
			return err
		}
	}
	c.lists[name] = List{Through: at.Now, Missing: true}
	return c.saveLists(ctx)
}

// sessionRows returns a row for each attempt that has a session at the gateway, and that the backup shows as not confirmed.
func sessionRows(found []*payment.Order, name payment.GatewayName, at time.Time) (rows []payment.Movement) {
	for _, order := range found {
		for _, a := range order.Attempts {
			if a.Gateway == name && a.Status == payment.AttemptReady && a.Session != nil {
				rows = append(rows, payment.Movement{PGOrderID: a.PGOrderID, PaymentKey: a.Session.PaymentKey, At: at})
			}
		}
	}
	return rows
}

// addNamed looks up the payments that the operator has named, and puts them on the worksheet. It fails for the first
// payment that the gateway does not show as ours, after it has added the others.
func (c *check) addNamed(ctx context.Context) error {
	named := c.decisions.Payments
	if err := c.checkNamed(named); err != nil {
		return err
	}
	rows := make([]payment.Movement, len(named))
	refusal := c.each(len(named), func(i int) (err error) {
		rows[i], err = c.rowOf(ctx, named[i])
		return err
	})
	for _, name := range c.Gateways.Names() {
		var ofGateway []payment.Movement
		for i, row := range rows {
			if named[i].Gateway == name {
				ofGateway = append(ofGateway, row)
			}
		}
		if err := c.addRows(ctx, name, ofGateway); err != nil {
			return err
		}
	}
	return refusal
}

func (c *check) checkNamed(named []NamedPayment) error {
	switch {
	case len(named) > MaxNamedPayments:
		return apperr.Invalidf("payments has %d entries; the limit for one check is %d", len(named), MaxNamedPayments)
	case len(named) > 0 && !c.restore.Holding():
		return apperr.Errorf(apperr.CodeNeedsReview, "no hold is on, so no payment can be added; cancel a lost payment in its gateway's console")
	}
	for _, p := range named {
		if driver := c.Gateways.Find(p.Gateway); driver == nil || !gateway.LacksOf(driver).Transactions {
			return apperr.Invalidf("payments: %.40q is not a gateway that has no list; the others' payments are found without help", p.Gateway)
		}
		if err := payment.CheckPaymentKey("payments: paymentKey", p.PaymentKey); err != nil {
			return err
		}
	}
	return nil
}

// rowOf returns a row that stands for a named payment. Its time is the present, so that the payment is examined again.
func (c *check) rowOf(ctx context.Context, named NamedPayment) (payment.Movement, error) {
	g, err := c.Gateways.Open(ctx, named.Gateway)
	if isUnused(err) {
		return payment.Movement{}, apperr.Invalidf("payments: %s: %v", named.Gateway, err)
	} else if err != nil {
		return payment.Movement{}, err
	}
	seen := c.lookUp(ctx, named.Gateway, g, gateway.Query{PaymentKey: named.PaymentKey})
	orderNo, _ := payment.OrderNoOf(seen.Payment.PGOrderID)
	switch {
	case seen.Verdict == payment.Unknown && (!seen.IsError() || seen.Cause != ""):
		return payment.Movement{}, errNoAnswer
	case seen.Verdict != payment.Found || seen.Payment.State != payment.StateCharged:
		// A look-up that lags shows a paid payment as unpaid. Accepting that would leave the payment unrecorded.
		return payment.Movement{}, apperr.Invalidf("payments: %s does not show a payment with the key %s as paid (%s); if its console does, name it again in a few minutes",
			named.Gateway, named.PaymentKey, cmp.Or(seen.Reason.Code, "not approved"))
	case orderNo == "":
		return payment.Movement{}, apperr.Invalidf("payments: %s is another system's payment, with the order id %.64q", named.PaymentKey, seen.Payment.PGOrderID)
	}
	return payment.Movement{PGOrderID: seen.Payment.PGOrderID, PaymentKey: named.PaymentKey, At: seen.AskedAt}, nil
}
