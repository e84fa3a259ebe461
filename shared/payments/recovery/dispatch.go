package recovery

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
)

const (
	// LookUpRuns is the most runs that make requested look-ups at one gateway.
	LookUpRuns = 2
	// LookUpWindow is how long such a run starts new look-ups, at the default timing.
	LookUpWindow = 15 * time.Second
)

// LookUps is the input of a run that makes the requested look-ups of some orders.
type LookUps struct {
	engine.Handover
	Gateway payment.GatewayName `json:"gateway"`
}

// lookUpPool returns the pool of one gateway. Each gateway has its own, so that a gateway that hangs delays
// no look-up at another.
func (r Recovery) lookUpPool(gateway payment.GatewayName) engine.Pool {
	timing := r.Orders.Timing
	return engine.Pool{
		DB: r.Orders.DB, Name: "lookups/" + string(gateway), Size: LookUpRuns,
		Window: timing.Scaled(LookUpWindow), LongestWork: timing.LockLease,
	}
}

// Dispatcher does the new work of orders that were just written. It posts their new events. It calls start for the
// look-ups that were requested, and for the cash receipts that must follow a refund. start must invoke a function that
// calls [Recovery.RunLookUps].
func (r Recovery) Dispatcher(start func(context.Context, LookUps) error) engine.Dispatcher {
	return r.Orders.Dispatcher(func(ctx context.Context, orders []*payment.Order) {
		orderNos := map[payment.GatewayName][]string{}
		for _, order := range orders {
			for i := range order.Attempts {
				if a := &order.Attempts[i]; order.HasUrgentWork(a, r.Orders.Host.Now()) && !slices.Contains(orderNos[a.Gateway], order.OrderNo) {
					orderNos[a.Gateway] = append(orderNos[a.Gateway], order.OrderNo)
				}
			}
		}
		for _, gateway := range slices.Sorted(maps.Keys(orderNos)) {
			r.lookUpPool(gateway).Submit(ctx, orderNos[gateway], func(ctx context.Context, handover engine.Handover) error {
				return start(ctx, LookUps{Handover: handover, Gateway: gateway})
			})
		}
	})
}

// RunLookUps makes the look-ups that dispatch has handed over, and then those that are waiting.
func (r Recovery) RunLookUps(ctx context.Context, run LookUps) {
	requested := func(a *payment.Attempt, now time.Time) bool {
		return a.Gateway == run.Gateway && a.LookUpRequested(now)
	}
	atGateway := func(a *payment.Attempt) bool { return a.Gateway == run.Gateway }
	r.lookUpPool(run.Gateway).Run(ctx, run.Handover, func(orderNos []string) {
		batch := r.forOneRun()
		r.Orders.Host.Each(len(orderNos), engine.WorkersPerQueue, func(i int) {
			if r.Orders.Host.Now().Before(run.StartBy) {
				r.Orders.WorkOn(ctx, orderNos[i], func(ctx context.Context, order *payment.Order) error {
					return errors.Join(batch.lookUp(ctx, order, requested), batch.followReceipts(ctx, order, atGateway))
				})
			}
		})
	})
}
