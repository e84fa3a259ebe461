package probe

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"hanbeon/sandbox/fakekakaopay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/payments/payment"
)

const (
	// kakaoPayTimeout is when Kakao Pay gives up on a call.
	kakaoPayTimeout = 11 * time.Second
	// intoApproval is how long after the start of an approval the look-up beside it is sent.
	intoApproval = 200 * time.Millisecond
	// clockSlack allows for a machine whose clock is a little wrong.
	clockSlack = 10 * time.Minute
)

// readApproval checks the null fields and the time zone in the reply to the first approval.
func (p *kakaoPayProber) readApproval() {
	reply := p.lastReply()
	if len(reply.SID) > 0 {
		p.hold(nullFields, "sid is %s", reply.SID)
	} else {
		p.note(nullFields, "sid is left out", coped, fakekakaopay.OmitsNulls)
	}

	isNow := func(t time.Time) bool { return p.Host.Now().Sub(t).Abs() < clockSlack }
	asKST, _ := time.ParseInLocation("2006-01-02T15:04:05", reply.ApprovedAt, clock.KST) // zero if it has another form
	read := p.payments[0].approvedAt
	observed := fmt.Sprintf("at %s, approved_at was %q", p.Host.Now().In(clock.KST).Format("15:04 KST"), reply.ApprovedAt)
	switch {
	case !isNow(read):
		p.fail(timeZone, "%s, which hanbeon read as %s", observed, read.In(clock.KST).Format(time.RFC3339))
	case isNow(asKST.Add(9 * time.Hour)):
		p.note(timeZone, observed, coped, fakekakaopay.WritesUTC)
	default:
		p.hold(timeZone, "%s", observed)
	}
}

// tryWrongToken also finds out whether wrong requests use a payment up.
func (p *kakaoPayProber) tryWrongToken(ctx context.Context, t *testPayment) error {
	seen, err := p.mustLookUp(ctx, t, answered)
	if err != nil || t.charged {
		return err
	}
	if hasState(payment.StatePending)(seen) {
		token := t.authorization
		t.authorization = "hanbeonprobe00000000"
		wrong := p.approve(ctx, t, price)
		t.authorization = token
		p.keepRefusal("a wrong pg_token", wrong)
		switch seen, err = p.lookUpAfterLag(ctx, t, answered); {
		case t.charged:
			p.fail(tokenChecked, "it got %s, and a look-up then showed %s", said(wrong), said(seen))
			return nil
		case err != nil:
			return err
		case !wrong.IsError():
			return fmt.Errorf("an approval with a wrong pg_token got %s", said(wrong))
		}
		p.hold(tokenChecked, "it got %s", said(wrong))
	} else {
		p.skip(tokenChecked, "the approval of a wrong amount had already ended the payment")
	}

	switch right := p.approve(ctx, t, price); {
	case holds(price)(right):
		p.hold(refusalSpares, "the right request was then approved")
	case right.IsError() && hasState(payment.StateFailed)(seen):
		p.note(refusalSpares, "the right request then got "+said(right), "hanbeon sends one approval for each payment, so this changes nothing.",
			fakekakaopay.RefusalEndsPayment)
	default:
		p.skip(refusalSpares, "the right request then got %s", said(right))
	}
	return nil
}

// tryWatchedApproval looks a payment up while its approval is running. If the approval fails, it finds out how that ends.
func (p *kakaoPayProber) tryWatchedApproval(ctx context.Context) error {
	t, err := p.pay(ctx, "a look-up during an approval")
	if err != nil {
		return err
	}
	// A recorder takes one call at a time, so the look-up has a client and a recorder of its own.
	side := &recorder{next: p.Transport, host: p.Host}
	query, during := t.query(), make(chan payment.Answer)
	go func() {
		ctx, cancel := p.Host.WithDeadline(ctx, p.Host.Now().Add(callTimeout))
		defer cancel()
		_ = p.Host.Sleep(ctx, intoApproval) // if ctx has ended, the look-up fails too
		during <- p.Driver.Connect(p.Config, side, p.Host).LookUp(ctx, query)
	}()
	approval := p.approve(ctx, t, price)
	sent, seen := p.recorder.last(), <-during
	p.recorder.exchanges = append(p.recorder.exchanges, side.exchanges...)

	switch observed := "it got " + p.saidWithStatus(seen); {
	case !holds(price)(approval):
		p.skip(duringApproval, "the approval got %s", said(approval))
	case hasState(payment.StateFailed)(seen):
		p.note(duringApproval, observed, coped+" A failed attempt is watched for a late approval.", fakepg.FailureIsNotFinal)
	case seen.Verdict == payment.Found:
		p.hold(duringApproval, "%s", observed)
	case seen.Reason.Code != "" && side.last().status == http.StatusBadRequest:
		p.note(duringApproval, observed, coped+" The look-up is retried.", fakekakaopay.BusyDuringApproval)
	default:
		p.skip(duringApproval, "%s", observed)
	}

	switch {
	case holds(price)(approval) && sent.took > kakaoPayTimeout:
		p.hold(lateOneStands, "an approval that took %s was paid", sent.took.Round(time.Second))
	case holds(price)(approval):
	case approval.IsError():
		return p.tryDeclinedAgain(ctx, t, approval)
	default:
		return p.watchUnclearApproval(ctx, t, sent)
	}
	return nil
}

func (p *kakaoPayProber) tryDeclinedAgain(ctx context.Context, t *testPayment, declined payment.Answer) error {
	if _, err := p.lookUpAfterLag(ctx, t, answered); err != nil || t.charged {
		return err
	}
	again := p.approve(ctx, t, price)
	switch observed := fmt.Sprintf("the approval got %s, and its repeat %s", said(declined), said(again)); {
	case holds(price)(again):
		p.note(declineIsFinal, observed, "hanbeon never repeats an approval at this gateway.", fakekakaopay.RetriesFailedApproval)
	case again.IsError():
		p.hold(declineIsFinal, "%s", observed)
	default:
		p.skip(declineIsFinal, "%s", observed)
	}
	return nil
}

// watchUnclearApproval follows an approval that got a server error or no reply.
func (p *kakaoPayProber) watchUnclearApproval(ctx context.Context, t *testPayment, sent exchange) error {
	if _, err := p.lookUpAfterLag(ctx, t, answered); err != nil {
		return err
	}
	chargedByThen := t.charged
	seen, err := p.mustLookUp(ctx, t, hasState(payment.StateCharged))
	observed := "a look-up then got " + p.saidWithStatus(seen)
	switch {
	case err != nil:
	case holds(0)(seen):
		p.note(lateOneStands, observed, coped+" The attempt ends unpaid.", fakekakaopay.UndoesLateApproval)
	case sent.status == 0 || sent.status == http.StatusTooManyRequests:
		p.skip(errorIsFinal, "the approval got no server error, and %s", observed)
	case chargedByThen:
		p.note(errorIsFinal, "the approval was paid despite its error", coped+" The payment is looked up, and kept.")
	case t.charged:
		p.note(errorIsFinal, "the payment was unpaid after the error, but "+observed, coped+" The attempt is watched, and the money is returned.",
			fakekakaopay.ApprovesAfterError)
	default:
		p.hold(errorIsFinal, "for a minute, no look-up showed any money")
	}
	return err
}

// tryLeaving has the buyer cancel in the window, and then try to pay in the same window.
func (p *kakaoPayProber) tryLeaving(ctx context.Context) error {
	t := p.newPayment()
	err := p.visit(ctx, t, Purchase{Visit: VisitToLeave, Purpose: "finding out whether a failed status is final"})
	if !errors.Is(err, ErrUnpaid) {
		return err
	}
	p.track(t)
	left, err := p.mustLookUp(ctx, t, answered)
	if err != nil {
		return err
	}
	observed := "after the buyer had left, a look-up got " + p.saidWithStatus(left)
	if !hasState(payment.StateFailed)(left) {
		p.skip(failureIsFinal, "%s, which is no failure", observed)
		return nil
	}
	if err := p.visit(ctx, t, Purchase{Visit: VisitAgain, Purpose: "the same question"}); errors.Is(err, ErrUnpaid) {
		p.hold(failureIsFinal, "%s, and the window refused a second visit", observed)
		return nil
	} else if err != nil {
		return err
	}
	switch approval := p.approve(ctx, t, price); {
	case holds(price)(approval):
		p.note(failureIsFinal, observed+", and the payment was then approved", coped+" A failed attempt is watched for a late approval.", fakepg.FailureIsNotFinal)
	case approval.IsError():
		p.hold(failureIsFinal, "%s, and an approval then got %s", observed, said(approval))
	default:
		p.skip(failureIsFinal, "%s, and an approval then got %s", observed, said(approval))
	}
	return nil
}

// trySameOrderID pays under the order id of a payment that was refunded in part.
func (p *kakaoPayProber) trySameOrderID(ctx context.Context) error {
	if p.partlyRefunded == nil {
		return nil
	}
	t := p.newPayment()
	t.orderID, t.cancels = p.partlyRefunded.orderID, 100 // so that its cancels have ids of their own
	if err := p.visit(ctx, t, Purchase{Purpose: "a second payment under one order id"}); err != nil {
		return err
	}
	const oneEach = "hanbeon approves only one payment under each order id."
	switch approval := p.approve(ctx, t, price); {
	case holds(price)(approval):
		p.hold(sameOrderID, "the second was paid too. %s", oneEach)
	case approval.IsError():
		p.note(sameOrderID, "the second got "+said(approval), oneEach, fakepg.PaysOrderIDOnce)
	default:
		p.skip(sameOrderID, "the second got %s", said(approval))
	}
	return nil
}
