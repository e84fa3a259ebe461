// Package deliveries registers the delivery of an order in escrow. The gateway pays nothing out until it has a delivery.
package deliveries

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/settle"
)

// Deliveries runs the use case.
type Deliveries struct{ settle.Settler }

// Register gives each product of the order's escrow that parcel. If a product already has a delivery, its parcel is
// corrected. The gateway shows which products have a delivery, so a repeat registers only what is missing.
func (d Deliveries) Register(ctx context.Context, by actor.Actor, orderNo, courier, trackingNumber string) (orders.Outcome, error) {
	order, err := d.Orders.ReadAs(ctx, by, actor.Support, orderNo)
	if err != nil {
		return orders.Outcome{}, err
	}
	parcel, err := payment.NewDelivery(courier, trackingNumber)
	if err != nil {
		return orders.Outcome{}, err
	}
	if order.HasDelivery(parcel) {
		return orders.Outcome{Order: order, Replayed: true}, nil
	}
	if err := order.CheckHasEscrow(); err != nil {
		return orders.Outcome{}, err
	}

	pgOrderID := order.ActiveAttempt().PGOrderID
	ctx = d.Orders.WithID(ctx, pgOrderID)
	session := d.Open(ctx, order, pgOrderID)
	if err := session.CheckUsable(ctx); err != nil {
		return orders.Outcome{}, err
	}
	var sends payment.DeliverySends
	err = session.Lock(ctx, nil, func(o *payment.Order, at clock.Moment) error {
		sends = o.StartDelivery(pgOrderID, at.Now)
		return nil
	})
	if err != nil {
		return orders.Outcome{}, err
	}
	if err = d.send(ctx, session, pgOrderID, parcel, sends); err == nil {
		session.Apply(func(o *payment.Order, at clock.Moment) {
			if !o.HasDelivery(parcel) {
				orders.LogAction(o, by, actor.Action{Kind: actor.ActionRegisterDelivery, Part: parcel.CourierName() + " " + parcel.TrackingNumber}, at)
			}
			o.RecordDelivery(pgOrderID, parcel, at)
		})
	}
	if stored := session.End(ctx, nil, nil); err == nil && !stored {
		err = apperr.ErrUnknown
	}
	return orders.Outcome{Order: session.Stored}, err
}

// send returns nil once every product has the parcel.
func (d Deliveries) send(ctx context.Context, session *settle.Session, pgOrderID string, parcel payment.Delivery, sends payment.DeliverySends) error {
	timeout, now := d.Orders.Timing.ShortTimeout(), d.Orders.Host.Now()
	if _, err := session.LookUp(ctx, "the escrow may have a delivery, or have ended", timeout); err != nil {
		return err
	}
	if err := session.Draft.CheckTakesDelivery(); err != nil {
		return err
	}
	escrow := session.Escrow
	if escrow == nil || len(escrow.Products) == 0 {
		return apperr.Errorf(apperr.CodeUnavailable, "the gateway must first show the escrow and its products; nothing was sent")
	}
	tracker := session.Gateway.(gateway.EscrowTracker) // no other gateway shows an escrow
	call := func(request func(context.Context) payment.Answer) payment.Answer {
		return session.Call(ctx, payment.Step{Action: payment.ActionRegisterDelivery, Reason: "the shop has shipped"}, timeout, request)
	}

	// A parcel that has arrived cannot be corrected. That must not keep the other products from getting theirs.
	var uncorrected error
	for _, delivery := range escrow.Deliveries {
		err := errorOf(call(func(ctx context.Context) payment.Answer { return tracker.CorrectDelivery(ctx, delivery, parcel, now) }))
		if err != nil && apperr.CodeOf(err) != apperr.CodeDeliveryRefused {
			return err
		}
		uncorrected = cmp.Or(uncorrected, err)
	}
	// The gateway does not say which products the existing deliveries belong to. We register in the order of the
	// products and stop at the first error, so they are those of the first products.
	for _, product := range escrow.Products[min(len(escrow.Deliveries), len(escrow.Products)):] {
		ref := refOf(session.Draft.Attempt(pgOrderID), product, parcel, sends.Round)
		answer := call(func(ctx context.Context) payment.Answer {
			return tracker.RegisterDelivery(ctx, product, ref, parcel, now)
		})
		if answer.Verdict == payment.Found {
			continue
		}
		if mayStillRun := answer.Cause == payment.CauseNoReply || answer.Cause == payment.CauseBusy; !mayStillRun {
			session.Apply(func(o *payment.Order, _ clock.Moment) { o.RecordRejectedDelivery(pgOrderID, sends) })
		}
		return errorOf(answer)
	}
	return uncorrected
}

// refOf returns the idempotency key of a registration. [payment.DeliverySends] says when the round changes.
func refOf(a *payment.Attempt, product string, parcel payment.Delivery, round int) string {
	sum := sha256.Sum256(fmt.Append(nil, a.Escrow.Key, product, parcel, round))
	return fmt.Sprintf("%s_d%x", a.PGOrderID, sum[:6])
}

func errorOf(answer payment.Answer) error {
	switch {
	case answer.Verdict == payment.Found:
		return nil
	case answer.Verdict == payment.Refused && answer.Cause == "":
		return &apperr.Error{Code: apperr.CodeDeliveryRefused, Gateway: *answer.Reason.Truncated(), Detail: "the gateway has refused the delivery"}
	default:
		return &apperr.Error{Code: apperr.CodeOutcomeUnknown, Gateway: *answer.Reason.Truncated(), Detail: "the gateway has not confirmed the delivery; send the same request again"}
	}
}
