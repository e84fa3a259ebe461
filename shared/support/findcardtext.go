package support

import (
	"context"
	"slices"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
)

const (
	// cardClockSlack is how far a card company's time may be from ours. The company's time has no seconds.
	cardClockSlack = 3 * time.Minute
	// ordersNearCardText is how many orders or refunds around a message's time are read.
	ordersNearCardText = 100
)

// byCardText lists the orders that a card company's message can be about. Many orders of a day can have the same
// amount, so it returns only those at the message's time, if there are any. Otherwise it returns those in the span.
// onlyAmount is then true if the message is about a cancel, or if none of those orders was tried at the message's time.
func (s Support) byCardText(ctx context.Context, by actor.Actor, message typed.CardText, span engine.Span) (_ Page, onlyAmount bool, _ error) {
	near := engine.Span{From: message.Day.Start, To: message.Day.End, Limit: ordersNearCardText}
	if !message.At.IsZero() {
		near.From, near.To = message.At.Add(-cardClockSlack), message.At.Add(cardClockSlack)
	}
	read := s.chargedNear
	if message.Canceled {
		read = s.canceledNear
	}
	if page, err := read(ctx, by, message, near); err != nil || len(page.Orders) > 0 {
		return page, false, err
	}
	page, err := s.ByAmount(ctx, by, message.Amount, span)
	page.Orders = slices.DeleteFunc(page.Orders, func(o *payment.Order) bool { return !triedIn(o, engine.Span{}) })
	// An order with a long lifetime can be tried at the message's time though it was created long before.
	triedThen := slices.ContainsFunc(page.Orders, func(o *payment.Order) bool { return triedIn(o, near) })
	return page, len(page.Orders) > 0 && (message.Canceled || !triedThen), err
}

// chargedNear lists the orders of the message's amount that were tried near its time. It includes an attempt whose
// outcome is unknown, since the buyer's card may have been charged.
func (s Support) chargedNear(ctx context.Context, by actor.Actor, message typed.CardText, near engine.Span) (Page, error) {
	if message.At.IsZero() {
		return Page{}, nil
	}
	created := near
	created.From = near.From.Add(-payment.DefaultLifetime)
	page, err := s.ByAmount(ctx, by, message.Amount, created)
	page.Orders = slices.DeleteFunc(page.Orders, func(o *payment.Order) bool { return !triedIn(o, near) })
	return page, err
}

// canceledNear lists the orders with a refund of the message's amount near its time. The index of amounts would miss
// a partial refund.
func (s Support) canceledNear(ctx context.Context, by actor.Actor, message typed.CardText, near engine.Span) (page Page, _ error) {
	rows, next, err := s.Refunds(ctx, by, near)
	for _, row := range rows {
		if row.Amount == message.Amount {
			page.Orders = append(page.Orders, row.Order)
		}
	}
	page.Next = next
	return page, err
}

// triedIn reports whether one of the order's attempts reached its gateway or was approved in the span.
func triedIn(o *payment.Order, span engine.Span) bool {
	return slices.ContainsFunc(o.Attempts, func(a payment.Attempt) bool {
		return a.Status != payment.AttemptReady && (span.Contains(a.StartedAt) || span.Contains(a.ApprovedAt))
	})
}
