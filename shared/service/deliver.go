package service

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"hanbeon/shared/payment"
	"hanbeon/shared/telemetry"
)

// DeliveryTimeout is how long the shop has to answer one event.
const DeliveryTimeout = 10 * time.Second

// deliverNew posts the events that nobody has tried yet. It writes only once,
// afterwards: if it dies, they come due and reconcile takes them.
func (s *Service) deliverNew(ctx context.Context, order *payment.Order) error {
	return s.deliver(ctx, order, outbox(order, func(d payment.Delivery) bool { return !d.Tried }))
}

// deliverDue posts the events whose next try has come. It moves their time on
// first, so that overlapping runs do not both post them.
func (s *Service) deliverDue(ctx context.Context, order *payment.Order) error {
	var due []payment.Delivery
	order, err := s.update(ctx, order, Write{}, func(o *payment.Order, at payment.Moment) error {
		if due = outbox(o, func(d payment.Delivery) bool { return d.Due(at.Now) }); len(due) == 0 {
			return errUnchanged
		}
		for _, d := range due {
			o.Postpone(d.Sequence, at)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.deliver(ctx, order, due)
}

func outbox(order *payment.Order, want func(payment.Delivery) bool) []payment.Delivery {
	return slices.DeleteFunc(slices.Clone(order.Outbox), func(d payment.Delivery) bool { return !want(d) })
}

// deliver never holds the order's lock, so a slow shop delays no payment.
func (s *Service) deliver(ctx context.Context, order *payment.Order, deliveries []payment.Delivery) error {
	if len(deliveries) == 0 {
		return nil
	}
	events, err := s.Store.Events(ctx, order.OrderNo)
	if err != nil {
		return err
	}
	var accepted, failed []int
	for _, event := range events {
		i := slices.IndexFunc(deliveries, func(d payment.Delivery) bool { return d.Sequence == event.Sequence })
		if i < 0 || !s.mayStartWork(ctx) {
			continue
		}
		if s.post(ctx, event, deliveries[i]) {
			accepted = append(accepted, event.Sequence)
		} else {
			failed = append(failed, event.Sequence)
		}
	}
	_, err = s.update(ctx, order, Write{}, func(o *payment.Order, at payment.Moment) error {
		for _, sequence := range accepted {
			o.Delivered(sequence, at)
		}
		for _, sequence := range failed {
			o.Undelivered(sequence, at)
		}
		return nil
	})
	return err
}

func (s *Service) post(ctx context.Context, event payment.Event, delivery payment.Delivery) bool {
	if s.Shop == nil {
		return true // EVENTS_URL has been unset since: the shop pulls now
	}
	postCtx, cancel := s.Host.WithDeadline(ctx, s.cutOff(ctx, s.Host.Now().Add(DeliveryTimeout)))
	defer cancel()
	err := s.Shop.Deliver(postCtx, event)
	if err != nil {
		s.Log.LogAttrs(ctx, slog.LevelWarn, "event not delivered", slog.String("eventId", event.ID()), slog.Any("error", err),
			telemetry.OldestUndeliveredSeconds.Of(int(s.Host.Now().Sub(delivery.Since).Seconds())))
	}
	return err == nil
}

// Events returns an order's events with the order, whose outbox says which
// are still undelivered.
func (s *Service) Events(ctx context.Context, orderNo string) (*payment.Order, []payment.Event, error) {
	order, err := s.Order(ctx, orderNo)
	if err != nil {
		return nil, nil, err
	}
	events, err := s.Store.Events(ctx, orderNo)
	return order, events, err
}

// maxResent bounds the outbox, and so the order's size.
const maxResent = 200

// Resend queues one of an order's events again, or with sequence 0 all of them.
func (s *Service) Resend(ctx context.Context, orderNo string, sequence int) (*payment.Order, error) {
	order, err := s.Order(ctx, orderNo)
	switch {
	case err != nil:
		return nil, err
	case s.Shop == nil:
		return nil, payment.Invalidf("EVENTS_URL is not set, so events can only be pulled")
	case sequence < 0 || sequence > order.Sequence:
		return nil, payment.Invalidf("sequence must be from 1 to %d", order.Sequence)
	}
	return s.update(ctx, order, Write{Wake: true}, func(o *payment.Order, at payment.Moment) error {
		first, last := sequence, sequence
		if sequence == 0 {
			first, last = max(1, o.Sequence-maxResent+1), o.Sequence
		}
		for n := first; n <= last; n++ {
			o.Enqueue(n, at)
		}
		return nil
	})
}
