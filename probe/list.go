package probe

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// What shows only in a list's own text.
var (
	negativeAmount = regexp.MustCompile(`"amount"\s*:\s*"?-`)
	keylessRow     = regexp.MustCompile(`"transactionKey"\s*:\s*null`)
	transactionKey = regexp.MustCompile(`"transactionKey"\s*:\s*"([^"]+)"`)
	nothingFound   = regexp.MustCompile(`"resultCode"\s*:\s*"U111"`)
	unusualNumber  = regexp.MustCompile(`"(totalAmount|amount)"\s*:\s*("\d|\d+[.eE])`)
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
		hint := ""
		if !p.isToss() {
			hint = "; NICEPAY has a list only in live mode"
		}
		for _, q := range []question{listAgrees, listShape, prefixIsFree} {
			p.skip(q, "%v%s", err, hint)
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
	p.checkShape(ctx, full, p.recorder.since(before))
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

func (p *prober) checkShape(ctx context.Context, full []payment.Movement, pages []byte) {
	var observed []string
	var quirks []fakepg.Quirk
	note := func(seen bool, quirk fakepg.Quirk, text string) {
		if seen {
			observed, quirks = append(observed, text), append(quirks, quirk)
		}
	}
	if p.isToss() {
		note(negativeAmount.Match(pages), faketoss.NegatesCancels, "cancels have negative amounts")
		note(keylessRow.Match(pages), faketoss.ListsKeylessRows, "some rows have no transactionKey")
		note(p.refusesLastCursor(ctx, pages), faketoss.RefusesLastCursor, "the last transactionKey is refused as a cursor")
	} else {
		datesOnly := full[0].At.In(clock.KST).Format(time.TimeOnly) == "00:00:00"
		merged := len(full) == 1 && full[0].MayBeCharge
		moved := merged && !datesOnly && full[0].At.After(p.fullyRefunded.approvedAt)
		note(datesOnly, fakenicepay.ListsDatesOnly, "rows have a date and no time")
		note(merged && !moved, fakenicepay.ListsOneRowPerTID, "a charge and its full refund are one row")
		note(moved, fakenicepay.MovesRowToCancel, "a charge and its full refund are one row, dated by the refund")
		ownCancelID := regexp.MustCompile(`"orderId"\s*:\s*"` + regexp.QuoteMeta(p.id) + `[^"]*_r\d`)
		note(ownCancelID.Match(pages), fakenicepay.ShowsCancelOrderID, "a cancel's row has the cancel's own orderId")
		yearAgo := p.startedAt.AddDate(-1, 0, 0)
		_, err := p.list(ctx, yearAgo, yearAgo)
		note(err == nil && nothingFound.Match(p.recorder.last()), fakenicepay.RefusesEmptyList, "a day with no rows is answered U111")
	}
	if len(quirks) == 0 {
		p.hold(listShape, "each movement has its own row")
	} else {
		p.note(listShape, strings.Join(observed, "; "), coped, quirks...)
	}
}

// refusesLastCursor asks Toss for the page after the last transactionKey in pages. The adapter sends a cursor
// only after a full page, which a test account seldom has.
func (p *prober) refusesLastCursor(ctx context.Context, pages []byte) bool {
	keys := transactionKey.FindAllSubmatch(pages, -1)
	if len(keys) == 0 {
		return false
	}
	p.recorder.addToNext("startingAfter", string(keys[len(keys)-1][1]))
	_, err := p.listLastHour(ctx)
	return err != nil && bytes.Contains(p.recorder.last(), []byte(`"INVALID_TRANSACTION_KEY"`))
}
