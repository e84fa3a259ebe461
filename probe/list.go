package probe

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

func (p *prober) list(ctx context.Context, from, to time.Time) ([]payment.Movement, error) {
	ctx, cancel := p.Host.WithDeadline(ctx, p.Host.Now().Add(callTimeout))
	defer cancel()
	return gateway.Accounts{p.gateway}.Transactions(ctx, from, to)
}

func (p *prober) listLastHour(ctx context.Context) ([]payment.Movement, error) {
	return p.list(ctx, p.startedAt.Add(-time.Hour), p.Host.Now().Add(time.Second))
}

func (p *prober) tryList(ctx context.Context) error {
	before := len(p.recorder.exchanges)
	rows, err := p.listLastHour(ctx)
	if err != nil {
		for _, q := range []question{listAgrees, listShape, prefixIsFree} {
			p.record(q, NotTried, err.Error(), p.profile.advice[q])
		}
		return nil
	}
	p.checkPrefix(rows)
	if p.fullyRefunded == nil {
		return nil
	}
	full := rowsOf(rows, p.fullyRefunded)
	if len(full) == 0 {
		p.skip(listAgrees, "it does not show the probe's payments yet")
		p.skip(listShape, "it does not show the probe's payments yet")
		return nil
	}
	p.checkRows(rows, full)
	var quirks []sighting
	if p.profile.listQuirks != nil {
		quirks = p.profile.listQuirks(ctx, full, p.recorder.since(before))
	}
	p.recordSightings(listShape, quirks, coped, "each movement has its own row")
	return nil
}

func rowsOf(rows []payment.Movement, t *testPayment) []payment.Movement {
	return slices.DeleteFunc(slices.Clone(rows), func(m payment.Movement) bool { return m.PaymentKey != t.key || m.Amount == 0 })
}

func (p *prober) checkPrefix(rows []payment.Movement) {
	used := slices.DeleteFunc(slices.Clone(rows), func(m payment.Movement) bool { return !strings.HasPrefix(m.PGOrderID, p.Prefix+"-") })
	if len(used) == 0 {
		p.hold(prefixIsFree, "no order id of the last hour starts with %s-", p.Prefix)
		return
	}
	p.note(prefixIsFree, fmt.Sprintf("%d rows of the last hour have order ids that start with %s-", len(used), p.Prefix),
		"If they are not from your own stack or sandbox, choose another OrderPrefix.")
}

func (p *prober) checkRows(rows, full []payment.Movement) {
	has := func(rows []payment.Movement, amount money.Won) bool {
		return slices.ContainsFunc(rows, func(m payment.Movement) bool { return m.Amount == amount })
	}
	merged := len(full) == 1 && full[0].MayBeCharge
	switch {
	case len(full) == 1 && has(full, price):
		p.skip(listAgrees, "it shows the charge, but not yet its refund")
	case !has(full, -price) || !merged && (len(full) != 2 || !has(full, price)):
		p.fail(listAgrees, "a charge and its full refund are listed as %d rows that do not read as %d and -%d won", len(full), price, price)
	case p.partlyRefunded != nil && !has(rowsOf(rows, p.partlyRefunded), -part):
		p.fail(listAgrees, "the partial refund of %d won has no row", part)
	default:
		p.hold(listAgrees, "the probe's charges and refunds are there")
	}
}
