package restore

import (
	"context"
	"errors"
	"slices"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/text"
	"hanbeon/shared/billing"
	"hanbeon/shared/payments/payment"
)

// job is the work on the unrecorded payments of one order. They are handled together, because at most one of
// them can pay the order.
type job struct {
	orderNo  string
	payments []*Payment
	// order is nil while the order is lost.
	order *payment.Order
	// lost holds the payments that no attempt knows, with the one that most likely paid the order first.
	lost []lostPayment
	// renews is the subscription whose period a lost order belongs to, if any.
	renews *billing.Subscription
	// card is the saved card that a lost charge used, if it is known.
	card *billing.Card
	// blocked is set once the job cannot go on in this check.
	blocked bool
}

type lostPayment struct {
	*Payment
	seen payment.Observation
	// began is true if a payment at this gateway begins with a call.
	began bool
}

// block gives the job's unrecorded payments a state, and ends the job for this check.
func (j *job) block(state State, detail string, candidates ...Candidate) {
	j.blocked = true
	for _, p := range j.payments {
		if p.State != Recorded {
			p.State, p.Detail, p.Candidates = state, text.TruncateBytes(detail, text.MaxMessageBytes), candidates
		}
	}
}

// recordPayments works through the unrecorded payments, in batches, for as long as there is time.
func (c *check) recordPayments(ctx context.Context) error {
	renewals := c.newMatcher()
	for batch := range slices.Chunk(c.jobs(), ordersPerBatch) {
		c.advance(ctx, batch, c.examine)
		if err := renewals.match(ctx, batch, c.decisions); err != nil {
			return err
		}
		c.advance(ctx, batch, c.adopt)

		var payments []*Payment
		for _, j := range batch {
			payments = append(payments, j.payments...)
		}
		if err := c.each(len(payments), func(i int) error { return c.savePayment(ctx, payments[i]) }); err != nil || !c.hasTime() {
			return err
		}
	}
	return nil
}

// jobs groups the unrecorded payments by order. Orders with a decision or an unchecked payment come first, so
// that payments which fail again and again cannot use up every check's time.
func (c *check) jobs() []*job {
	var all []*job
	for _, p := range c.sorted() {
		if p.State == Recorded {
			continue
		}
		if len(all) == 0 || all[len(all)-1].orderNo != p.OrderNo() {
			all = append(all, &job{orderNo: p.OrderNo()})
		}
		j := all[len(all)-1]
		j.payments = append(j.payments, p)
	}
	isNew := func(p *Payment) bool {
		return p.State == Unchecked || c.decisions.Renewals[p.PGOrderID] != "" || slices.Contains(c.decisions.OneOff, p.PGOrderID)
	}
	var first, retries []*job
	for _, j := range all {
		if slices.ContainsFunc(j.payments, isNew) {
			first = append(first, j)
		} else {
			retries = append(retries, j)
		}
	}
	return append(first, retries...)
}

// advance runs one stage of each job that is not blocked. An error blocks only its own job.
func (c *check) advance(ctx context.Context, jobs []*job, stage func(context.Context, *job) error) {
	c.Orders.Host.Each(len(jobs), parallelCalls, func(i int) {
		j, ctx := jobs[i], c.Orders.WithID(ctx, jobs[i].orderNo)
		if j.blocked {
			return
		}
		err := stage(ctx, j)
		if public, ok := errors.AsType[*apperr.Error](err); ok {
			j.block(Waiting, public.Detail)
		} else if err != nil {
			c.Orders.LogFailure(ctx, "could not record a payment of the lost interval", err)
			j.block(Waiting, "an internal error, which is in the log")
		}
	})
}
