package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"hanbeon/shared/payment"
	"hanbeon/shared/telemetry"
)

// workersPerQueue bounds the orders in hand at once for one gateway.
const workersPerQueue = 64

// Report counts the orders of one reconcile run.
type Report struct {
	Due int `json:"due"`
	// Failed and Left are still due, and come up again in the next run.
	Failed int `json:"failed"`
	Left   int `json:"left"`
}

// Reconcile does all work that is due, until ctx's deadline comes near. Runs
// may overlap: each piece of work is claimed by a conditional write.
func (s *Service) Reconcile(ctx context.Context) (Report, error) {
	now := s.Host.Now()
	nominations, err := s.Store.Nominate(ctx, now)
	if err != nil {
		return Report{}, fmt.Errorf("listing due work: %w", err)
	}
	s.logUnknown(ctx, nominations, now)

	nominations = slices.DeleteFunc(nominations, func(n Nomination) bool { return n.At.After(now) })
	queues := queuesOf(nominations)
	var count tally
	s.Host.Each(len(queues), len(queues), func(i int) { s.work(ctx, queues[i], s.deliverDue, &count) })
	return Report{Due: len(nominations), Failed: int(count.failed.Load()), Left: int(count.left.Load())}, nil
}

// Dispatch does the work of orders that were just written, without waiting for
// reconcile, which picks up whatever this leaves.
func (s *Service) Dispatch(ctx context.Context, orderNos []string) {
	s.Host.Each(len(orderNos), workersPerQueue, func(i int) { s.work(ctx, orderNos[i:i+1], s.deliverNew, new(tally)) })
}

// queuesOf gives each gateway a queue, so that a dead one holds up no other
// work. Unknown outcomes go first, then whatever has waited longest.
func queuesOf(nominations []Nomination) [][]string {
	rank := func(n Nomination) int {
		if n.UnknownSince.IsZero() {
			return 1
		}
		return 0
	}
	slices.SortFunc(nominations, func(a, b Nomination) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), a.At.Compare(b.At), cmp.Compare(a.OrderNo, b.OrderNo))
	})
	names := payment.GatewayNames()
	queues := make([][]string, 1+len(names))
	for _, n := range nominations {
		i := 1 + slices.Index(names, n.Gateway)
		queues[i] = append(queues[i], n.OrderNo)
	}
	return queues
}

type tally struct{ failed, left atomic.Int64 }

// work settles the money of all orders in a queue before it posts any event,
// so that a slow shop holds up no net-cancel.
func (s *Service) work(ctx context.Context, queue []string, deliver func(context.Context, *payment.Order) error, count *tally) {
	withEvents := make([]*payment.Order, len(queue))
	s.Host.Each(len(queue), workersPerQueue, func(i int) {
		s.contain(About(ctx, queue[i]), count, func(ctx context.Context) error {
			order, err := s.advance(ctx, queue[i])
			if order != nil && len(order.Outbox) > 0 {
				withEvents[i] = order
			}
			return err
		})
	})
	withEvents = slices.DeleteFunc(withEvents, func(o *payment.Order) bool { return o == nil })
	s.Host.Each(len(withEvents), workersPerQueue, func(i int) {
		s.contain(About(ctx, withEvents[i].OrderNo), count, func(ctx context.Context) error { return deliver(ctx, withEvents[i]) })
	})
}

// contain runs one order's work if there is time, and keeps its failure, even
// a panic, from reaching any other order.
func (s *Service) contain(ctx context.Context, count *tally, do func(context.Context) error) {
	if !s.mayStartWork(ctx) {
		count.left.Add(1)
		return
	}
	err := func() (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
		}()
		return do(ctx)
	}()
	if err != nil {
		count.failed.Add(1)
		s.logFailure(ctx, "due work failed", err)
	}
}

// advance does an order's due work other than events. The index only
// nominated the order; what is due is decided from the table.
func (s *Service) advance(ctx context.Context, orderNo string) (*payment.Order, error) {
	order, err := s.Store.Order(ctx, orderNo)
	if err != nil {
		return nil, err
	}
	for _, id := range order.LooksDue(s.Host.Now()) {
		order, err = s.newTurn(ctx, order, id).look(ctx, inPassing, func(o *payment.Order, at payment.Moment) error {
			if !o.Attempt(id).LookDue(at.Now) {
				return errSettled
			}
			return nil
		})
		if errors.Is(err, payment.ErrBusy) {
			break // still due when the holder is done, or its lease is
		} else if err != nil {
			return order, err
		}
	}
	return s.expireIfDue(ctx, order)
}

func (s *Service) logUnknown(ctx context.Context, nominations []Nomination, now time.Time) {
	unknown, oldest := 0, Nomination{Due: payment.Due{UnknownSince: now}}
	for _, n := range nominations {
		if !n.UnknownSince.IsZero() {
			unknown++
			if n.UnknownSince.Before(oldest.UnknownSince) {
				oldest = n
			}
		}
	}
	s.Log.LogAttrs(About(ctx, oldest.OrderNo), slog.LevelInfo, "unknown outcomes",
		telemetry.UnknownOutcomes.Of(unknown), telemetry.OldestUnknownSeconds.Of(int(now.Sub(oldest.UnknownSince).Seconds())))
}
