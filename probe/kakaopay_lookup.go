package probe

import (
	"context"
	"fmt"
	"time"

	"hanbeon/sandbox/fakekakaopay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
)

// kakaoPayExpiry is a minute more than a tid lasts.
const kakaoPayExpiry = 16 * time.Minute

func (p *kakaoPayProber) recordLag(q question, lag time.Duration, quirk fakepg.Quirk) {
	if lag == 0 {
		p.hold(q, "the first look-up showed it")
	} else {
		p.note(q, fmt.Sprintf("it showed within %s", lag.Round(time.Second)), coped+" The lag must stay under WATCH_FOR.", quirk)
	}
}

// tryCancels reads the rows of a payment that has one cancel, and then sends that cancel again.
func (p *kakaoPayProber) tryCancels(ctx context.Context, t *testPayment, paid payment.Refund) error {
	p.recordLag(approvalShown, t.approvalLag, fakekakaopay.LagsBehindApproval)
	p.recordLag(cancelShown, t.refundLag, fakekakaopay.LagsBehindCancel)
	if _, err := p.mustLookUp(ctx, t, holds(price-part)); err != nil {
		return err
	}
	p.readRows()

	repeat := p.refund(ctx, t, &paid) // it expects the balance from before the first
	p.keepRefusal("a cancel that expects another balance", repeat)
	seen, err := p.lookUpAfterLag(ctx, t, answered)
	switch {
	case err != nil:
		return err
	case repeat.Verdict == payment.Found || !holds(price-part)(seen):
		p.note(balanceGuard, "the same cancel, sent again, was paid again", coped+" hanbeon never resends a cancel that leaves a balance.", fakekakaopay.IgnoresBalanceGuard)
	case repeat.IsError():
		p.hold(balanceGuard, "the same cancel, sent again, got %s", said(repeat))
	default:
		p.skip(balanceGuard, "the same cancel, sent again, got %s", said(repeat))
	}
	return nil
}

func (p *kakaoPayProber) readRows() {
	rows := p.lastReply().Rows
	cancels, withAmount := 0, 0
	for _, row := range rows {
		if row.Type == "CANCEL" {
			cancels++
		}
		if row.Amount != nil {
			withAmount++
		}
	}
	const byTotal = " hanbeon goes by the rise in canceled_amount, so console cancels that one look-up finds together become one refund."
	if cancels > 0 {
		p.hold(cancelRows, "the cancel has a row")
	} else {
		p.note(cancelRows, "the cancel has no row", coped+byTotal, fakekakaopay.HidesCancelRows)
	}
	switch observed := fmt.Sprintf("%d of %d rows have one", withAmount, len(rows)); {
	case len(rows) == 0:
		p.skip(rowAmounts, "the look-up has no rows")
	case withAmount == len(rows):
		p.hold(rowAmounts, "%s", observed)
	default:
		p.note(rowAmounts, observed, coped+byTotal, fakekakaopay.RowsLackAmount)
	}
}

// tryUnopened begins a payment that nobody will pay, and looks it up. It is looked up again once it has expired.
func (p *kakaoPayProber) tryUnopened(ctx context.Context) error {
	t := &testPayment{orderID: p.id + "-unopened"}
	if begun := p.begin(ctx, t, p.Buyer.ReturnURL()); begun.Verdict != payment.Found {
		return fmt.Errorf("the call that begins a payment got %s", said(begun))
	}
	p.unopened, p.unopenedAt = t, p.Host.Now()
	p.track(t)
	seen := p.lookUp(ctx, t, answeredOrRefused)
	switch reply := p.lastReply(); {
	case seen.Verdict != payment.Found:
		p.skip(earlyFields, "a look-up got %s", said(seen))
	case reply.OrderID != nil && reply.Amount != nil:
		p.hold(earlyFields, "it has both, with the status %s", reply.Status)
	default:
		p.note(earlyFields, "it lacks at least one, and has the status "+reply.Status, coped, fakekakaopay.BareBeforeApproval)
	}
	return nil
}

// tryCodes sends the wrong requests that need no payment of their own. None of them can move money.
func (p *kakaoPayProber) tryCodes(ctx context.Context) error {
	defer p.recordCodes()
	p.keepRefusal("an unknown tid", p.lookUp(ctx, &testPayment{key: p.profile.absentKey}, answeredOrRefused))
	if t := p.partlyRefunded; t != nil {
		p.keepRefusal("too large a cancel", p.refund(ctx, t, &payment.Refund{Ref: t.newRef(), Amount: price + 1}))
	}
	if t := p.fullyRefunded; t != nil {
		p.keepRefusal("a second full cancel", p.refund(ctx, t, &payment.Refund{Ref: t.newRef(), Amount: price}))
	}
	return nil
}

// tryExpiry returns the money first, since the person may not stay for the wait.
func (p *kakaoPayProber) tryExpiry(ctx context.Context) error {
	p.returnEverything(ctx)
	if err := p.Buyer.Wait(ctx, p.unopenedAt.Add(kakaoPayExpiry).Sub(p.Host.Now()), "a look-up of a payment that has expired"); err != nil {
		return err
	}
	seen := p.lookUp(ctx, p.unopened, answered)
	switch observed := "it got " + p.saidWithStatus(seen); {
	case hasState(payment.StateFailed)(seen):
		p.hold(afterExpiry, "%s", observed)
	case hasState(payment.StatePending)(seen):
		p.note(afterExpiry, observed, coped, fakekakaopay.KeepsStatusAfterExpiry)
	case seen.Verdict == payment.NotFound:
		p.note(afterExpiry, "it got the same error as a tid that does not exist", coped, fakekakaopay.ForgetsExpired)
	case seen.Verdict == payment.Found || seen.IsError():
		p.fail(afterExpiry, "%s", observed)
	default:
		p.skip(afterExpiry, "%s", observed)
	}
	return nil
}
