package restore

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/settle"
)

var errNoAnswer = apperr.Errorf(apperr.CodeOutcomeUnknown, "the gateway did not show the payment")

// examine brings the job's known payments up to date, and looks the lost ones up.
func (c *check) examine(ctx context.Context, j *job) error {
	for _, p := range j.payments {
		order, attempt, err := c.Orders.Locate(ctx, p.Gateway, p.PGOrderID, p.PaymentKey)
		if apperr.CodeOf(err) == apperr.CodeNotFound {
			order, attempt, err = c.Orders.ByPaymentKey(ctx, p.Gateway, p.PaymentKey)
		}
		switch {
		case err == nil:
			_, err = c.refresh(ctx, order, attempt.PGOrderID, p)
		case apperr.CodeOf(err) == apperr.CodeNotFound:
			err = c.lookUpLost(ctx, j, p)
		}
		if err != nil {
			return err
		}
	}
	if len(j.lost) == 0 {
		return nil
	}
	// The payment that most likely paid the order comes first. Of several that could have, that is the latest: the
	// buyer paid again because the earlier payment was being returned.
	slices.SortStableFunc(j.lost, func(x, y lostPayment) int {
		a, b := x.seen.Payment, y.seen.Payment
		return cmp.Or(compareBool(b.MayBeSale(), a.MayBeSale()), compareBool(b.Balance > 0, a.Balance > 0), b.ApprovedAt.Compare(a.ApprovedAt))
	})
	return c.readOrder(ctx, j)
}

// compareBool sorts false before true.
func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	default:
		return -1
	}
}

// refresh looks an attempt up by the usual path, which records its refunds and deposits. It marks p as
// recorded, unless p is nil.
func (c *check) refresh(ctx context.Context, order *payment.Order, pgOrderID string, p *Payment) (*payment.Order, error) {
	order, answered, err := c.Settle(ctx, order, pgOrderID, payment.Background, settle.NoChange)
	if err != nil || !answered {
		return order, cmp.Or(err, errNoAnswer)
	}
	if p != nil {
		// While a refund is ambiguous, the payment's other cancels are not imported, and cannot get their ids back.
		if r := order.UnsettledRefund(); r != nil {
			return order, apperr.Errorf(apperr.CodeNeedsReview, "refund %q is not settled; if it has a case, resolve that case", r.RefundID)
		}
		p.markRecorded()
		p.Refunded = len(order.LostRefunds(c.restore)) > 0
	}
	return order, nil
}

// adoptable lists the states in which a lost payment is adopted. A closed virtual account holds no money, but a gateway
// may list the closing as a cancel, and the audit needs an attempt to explain that row.
var adoptable = []payment.State{payment.StateCharged, payment.StateWaiting, payment.StateVoid}

// lookUpLost asks each of the gateway's accounts for a payment that no attempt knows, and adds it to the job.
func (c *check) lookUpLost(ctx context.Context, j *job, p *Payment) error {
	accounts, err := c.Gateways.OpenAccounts(ctx, p.Gateway)
	if err != nil {
		return err
	}
	query, err := c.queryFor(ctx, p)
	if err != nil {
		return err
	}
	for _, g := range accounts {
		seen := c.lookUp(ctx, p.Gateway, g, query)
		seen.Payment = seen.Payment.WithListedDeposit(p.PaidRowAt)
		switch shown := seen.Payment; {
		case seen.Verdict == payment.NotFound && query.Session != nil:
			p.markNothingToAdopt() // the window expired unpaid
		case seen.Verdict != payment.Found || shown.PaymentKey != p.PaymentKey || shown.State == payment.StateUnknown:
			continue
		case !c.restore.Holding() && shown.Account == nil:
			// With the hold lifted, the order has expired or the period has been charged again. The audit reports the payment.
			p.markNothingToAdopt()
		case shown.PGOrderID == p.PGOrderID && slices.Contains(adoptable, shown.State):
			p.Amount, p.ApprovedAt = shown.Amount, shown.ApprovedAt
			_, began := g.(gateway.Beginner)
			j.lost = append(j.lost, lostPayment{p, seen, began})
		default:
			p.markNothingToAdopt() // the payment was declined
		}
		return nil
	}
	return errNoAnswer
}

// queryFor returns the query for a payment that no attempt has confirmed, with its session if the backup has that.
func (c *check) queryFor(ctx context.Context, p *Payment) (gateway.Query, error) {
	query := gateway.Query{PaymentKey: p.PaymentKey, PGOrderID: p.PGOrderID}
	_, a, err := c.Orders.Attempt(ctx, actor.Self, p.PGOrderID)
	switch {
	case apperr.CodeOf(err) == apperr.CodeNotFound:
		return query, nil
	case err == nil && a.Session != nil && a.Session.PaymentKey == p.PaymentKey:
		query.Session = a.Session
	}
	return query, err
}

func (c *check) lookUp(ctx context.Context, name payment.GatewayName, g gateway.Gateway, query gateway.Query) payment.Observation {
	h := c.Orders.Host
	seen := payment.Observation{AskedAt: h.Now(), LookUp: true, Keys: g.Capabilities().Keys}
	callCtx, cancel := h.WithDeadline(ctx, c.Orders.CallDeadline(ctx, seen.AskedAt.Add(c.Orders.Timing.GatewayTimeout/3)))
	defer cancel()
	seen.Answer = g.LookUp(callCtx, query)
	step := payment.Step{Action: payment.ActionLookUp, Reason: "a restore may have lost the payment"}
	settle.Call{Gateway: name, Step: step, Took: h.Now().Sub(seen.AskedAt)}.Log(ctx, c.Orders.Log, seen.Answer)
	return seen
}

// readOrder reads the job's order, if the backup has it. An attempt that held the order in the backup may have
// ended since, and must let go of the order before a lost payment can pay it.
func (c *check) readOrder(ctx context.Context, j *job) error {
	order, err := c.Orders.Get(ctx, j.orderNo)
	if errors.Is(err, engine.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	if a := order.ActiveAttempt(); a != nil {
		if order, err = c.refresh(ctx, order, a.PGOrderID, nil); err != nil {
			return err
		}
	}
	if order, err = c.closeReplacedAccount(ctx, order, j.lost[0].seen.Payment); err != nil {
		return err
	}
	j.order, err = c.AbandonIfStuck(ctx, order)
	return err
}

// closeReplacedAccount closes an empty account that the buyer had given up before making the lost payment.
// Otherwise the lost payment would be returned, and the order would wait for a deposit that never comes.
func (c *check) closeReplacedAccount(ctx context.Context, order *payment.Order, lost payment.Snapshot) (*payment.Order, error) {
	a := order.AccountReplacedBy(lost)
	if a == nil {
		return order, nil
	}
	order, _, err := c.Settle(ctx, order, a.PGOrderID, payment.Background, func(o *payment.Order, at clock.Moment) error {
		o.StartClosing(a.PGOrderID, payment.CloseAbandoned, at)
		return o.CheckClosable(o.Attempt(a.PGOrderID))
	})
	if err == nil && order.AccountReplacedBy(lost) != nil {
		err = apperr.Errorf(apperr.CodeInProgress, "the account of %s, which the buyer had given up, is not closed yet", a.PGOrderID)
	}
	return order, err
}
