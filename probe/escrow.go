package probe

import (
	"context"
	"fmt"
	"slices"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

const (
	deliverInConsole = " Register deliveries in the gateway's console, save the exchanges and report this."
	needsConfirming  = "it needs the buyer's confirmation; watch your first live escrow"
)

// What is not known about escrow.
var (
	escrowShown   = question{id: "escrow_shown", claim: "A payment that asks for escrow is approved as an escrow"}
	escrowIsWhole = question{id: "escrow_is_whole", claim: "An escrow takes no partial refund before its delivery"}

	escrowReadable = question{id: "escrow_readable", claim: "An escrow can be read, with its status and its products",
		ifBroken: "hanbeon could neither follow an escrow nor register its delivery." + deliverInConsole}
	escrowShape   = question{id: "escrow_shape", claim: "The escrow API has the form that integrators describe"}
	deliveryTaken = question{id: "delivery", claim: "A delivery is registered, and the escrow then shows it",
		ifBroken: "The gateway would pay no escrow out." + deliverInConsole}
	deliveredOnce     = question{id: "delivered_once", claim: "A product takes only one delivery"}
	deliveryCorrected = question{id: "delivery_corrected", claim: "A delivery can be corrected"}

	trackedEscrowQuestions = []question{
		escrowReadable, escrowShape, deliveryTaken, deliveredOnce, deliveryCorrected,
		{id: "confirmed_escrow", claim: "A confirmed escrow takes a partial refund", untried: needsConfirming},
		{id: "escrow_webhook", claim: "The gateway sends a webhook when an escrow changes", untried: "no webhook can reach this machine; hanbeon also polls"},
	}
)

func (p *prober) tryEscrow(ctx context.Context) error {
	t, paid, err := p.payAndApprove(ctx, Purchase{Method: payment.PayByTransfer, Escrow: true, Purpose: "an escrow; skip it if your shop offers none"})
	if err != nil {
		return err
	}
	if paid.Escrow == nil {
		p.note(escrowShown, "it was approved as an ordinary payment", "Ask the gateway for an escrow contract before you offer escrow.", fakepg.EscrowNotContracted)
		p.skipEscrow("the payment is no escrow", escrowIsWhole)
		return nil
	}
	p.hold(escrowShown, "it was")

	switch refund := p.refund(ctx, t, &payment.Refund{Ref: t.newRef(), Amount: part, BalanceBefore: price}); {
	case refund.Verdict == payment.Found:
		p.note(escrowIsWhole, "a partial refund was paid", "hanbeon refuses one all the same, until the buyer has confirmed.", fakepg.AllowsPartialBeforeDelivery)
	case refused(refund):
		p.hold(escrowIsWhole, "a partial refund got %s", said(refund))
	default:
		p.skip(escrowIsWhole, "a partial refund got %s", said(refund))
	}

	tracker, tracks := p.gateway.(gateway.EscrowTracker)
	switch {
	case !tracks:
		return nil
	case !paid.Escrow.Tracked:
		p.skipEscrow("these keys may not make the calls for an escrow")
		return nil
	}
	return trackedEscrow{p, tracker, t, paid.Escrow.Key}.try(ctx)
}

// skipEscrow gives the reason why the questions about the escrow API, and the others named, have no answer.
func (p *prober) skipEscrow(why string, others ...question) {
	for _, q := range append(others, trackedEscrowQuestions...) {
		p.skip(q, "%s", why)
	}
}

// trackedEscrow is a test payment's escrow, at a gateway that has calls for it.
type trackedEscrow struct {
	*prober
	tracker gateway.EscrowTracker
	payment *testPayment
	key     string
}

// read asks until the gateway gives an answer that is no passing fault.
func (e trackedEscrow) read(ctx context.Context, key string) (state payment.EscrowState, answer payment.Answer, err error) {
	if !e.await(ctx, func() bool {
		answer = e.call(ctx, func(ctx context.Context) (answer payment.Answer) {
			state, answer = e.tracker.ReadEscrow(ctx, key)
			return answer
		})
		return answer.Cause == "" || answer.Cause == payment.CauseSetup
	}) {
		err = fmt.Errorf("reading an escrow got %s", said(answer))
	}
	return state, answer, err
}

func (e trackedEscrow) register(ctx context.Context, product, suffix string) payment.Answer {
	return e.call(ctx, func(ctx context.Context) payment.Answer {
		return e.tracker.RegisterDelivery(ctx, product, e.payment.orderID+suffix, testParcel("000000000000"), e.Host.Now())
	})
}

func testParcel(trackingNumber string) payment.Delivery {
	return payment.Delivery{Courier: payment.Couriers()[0].Code, TrackingNumber: trackingNumber}
}

func (e trackedEscrow) try(ctx context.Context) error {
	state, answer, err := e.read(ctx, e.key)
	switch {
	case err != nil:
		return err
	case answer.Verdict != payment.Found:
		e.fail(escrowReadable, "reading it got %s", said(answer))
		return nil
	case state.Status != payment.EscrowInProgress || len(state.Products) == 0:
		e.fail(escrowReadable, "it read as the status %q, with %d products", state.Status, len(state.Products))
		return nil
	}
	e.hold(escrowReadable, "it is in progress")
	shown := e.recorder.last().received
	if _, _, err := e.read(ctx, e.profile.absentKey); err != nil {
		return err
	}
	e.recordShape(escrowShape, slices.Concat(shown, e.recorder.last().received), "a reply and an error both had it")
	return e.tryDelivery(ctx, state.Products[0])
}

func (e trackedEscrow) tryDelivery(ctx context.Context, product string) error {
	first := e.register(ctx, product, "_d1")
	state, _, err := e.read(ctx, e.key)
	switch {
	case err != nil:
		return err
	case first.Verdict == payment.Found && len(state.Deliveries) > 0:
		e.hold(deliveryTaken, "it was")
	case first.Verdict == payment.Found:
		e.fail(deliveryTaken, "the call succeeded, but the escrow shows no delivery")
		return nil
	case refused(first):
		e.fail(deliveryTaken, "it got %s; the probe's tracking number is made up, which may be why", said(first))
		return nil
	default:
		return fmt.Errorf("a delivery got %s", said(first))
	}

	switch corrected := e.call(ctx, func(ctx context.Context) payment.Answer {
		return e.tracker.CorrectDelivery(ctx, state.Deliveries[0], testParcel("000000000011"), e.Host.Now())
	}); {
	case corrected.Verdict == payment.Found:
		e.hold(deliveryCorrected, "its tracking number was replaced")
	case refused(corrected):
		e.noteOther(deliveryCorrected, corrected, "a correction got "+said(corrected), coped)
	default:
		e.skip(deliveryCorrected, "a correction got %s", said(corrected))
	}

	switch second := e.register(ctx, product, "_d2"); {
	case second.Verdict == payment.Found:
		e.note(deliveredOnce, "a second delivery was taken", "hanbeon reads the escrow first, and sends none.", fakepg.AcceptsSecondDelivery)
	case refused(second):
		e.hold(deliveredOnce, "a second delivery got %s", said(second))
	default:
		e.skip(deliveredOnce, "a second delivery got %s", said(second))
	}
	return nil
}
