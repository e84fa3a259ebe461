// Package approvals lets a second member of staff approve a refund that is above the first member's limit.
//
// An order has one [approval.Request] record, which holds its latest request. The approval is stored in the same transaction as
// the refund that it starts. So a request is never approved without its refund, or refunded after it was withdrawn.
package approvals

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support"
	"hanbeon/shared/support/approval"
)

// Approvals runs the use cases of requests. Only members of staff ask and decide, because the API key has no limit.
type Approvals struct {
	Requests *engine.Table[*approval.Request]
	Support  support.Support
}

// New returns the use cases, over the same orders and members as support's.
func New(s support.Support) Approvals {
	return Approvals{Requests: engine.NewTable(s.Orders.DB, approval.Kind), Support: s}
}

// Latest returns an order's latest request, or nil if the order has had none. Only a member who may approve the request
// gets its bank account.
func (a Approvals) Latest(ctx context.Context, by actor.Actor, o *payment.Order) (*approval.Request, error) {
	if err := by.Require(actor.Viewer); err != nil {
		return nil, err
	}
	r, err := a.Requests.Get(ctx, o.OrderNo)
	if errors.Is(err, engine.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if r.Status == approval.Pending {
		r.Obstacle, err = a.obstacleTo(ctx, r, o)
	}
	if !r.Waiting() || !by.May(actor.Support) {
		r.Account = nil
	}
	return r, err
}

// obstacleTo returns why a pending request cannot be approved, or "".
func (a Approvals) obstacleTo(ctx context.Context, r *approval.Request, o *payment.Order) (approval.Obstacle, error) {
	restore, restoreErr := a.Requests.RestoreFor(ctx, r.RequestedAt)
	mayRefund, err := a.Support.Staff.MayRefundSince(ctx, r.RequestedBy, r.RequestedAt)
	switch {
	case cmp.Or(restoreErr, err) != nil:
		return "", cmp.Or(restoreErr, err)
	case !r.Terms.Fits(o):
		return approval.OrderChanged, nil
	case !a.Requests.Host.Now().Before(r.ExpiresAt()):
		return approval.Expired, nil
	case !mayRefund:
		return approval.RequesterGone, nil
	case restore.Affects(r.RequestedAt):
		return approval.Restored, nil
	}
	return "", nil
}

// ListPending returns a page of the pending requests, oldest first, and the cursor of the next page. The requests have
// no bank accounts. To keep the store calls constant, the only obstacle that they show is a changed order.
func (a Approvals) ListPending(ctx context.Context, by actor.Actor, span engine.Span) ([]*approval.Request, string, error) {
	requests, next, err := a.list(ctx, by, engine.Query{Partitions: []engine.Partition{approval.PendingList}, Span: span})
	if err != nil {
		return nil, "", err
	}
	requests = slices.DeleteFunc(requests, func(r *approval.Request) bool { return r.Status != approval.Pending })
	byOrderNo, orderNos := map[string]*approval.Request{}, []string{}
	for _, r := range requests {
		byOrderNo[r.OrderNo] = r
		orderNos = append(orderNos, r.OrderNo)
	}
	found, err := a.Support.Orders.GetAll(ctx, orderNos)
	for _, o := range found {
		if r := byOrderNo[o.OrderNo]; !r.Terms.Fits(o) {
			r.Obstacle = approval.OrderChanged
		}
	}
	return requests, next, err
}

// ListClosed returns the requests that were closed last, newest first.
func (a Approvals) ListClosed(ctx context.Context, by actor.Actor, limit int) ([]*approval.Request, error) {
	requests, _, err := a.list(ctx, by, engine.Query{Partitions: []engine.Partition{approval.ClosedList}, Span: engine.Span{Limit: limit}, NewestFirst: true})
	return slices.DeleteFunc(requests, func(r *approval.Request) bool { return r.Status == approval.Pending }), err
}

func (a Approvals) list(ctx context.Context, by actor.Actor, query engine.Query) ([]*approval.Request, string, error) {
	if err := by.Require(actor.Viewer); err != nil {
		return nil, "", err
	}
	query.Index = engine.ListIndex
	requests, next, err := a.Requests.List(ctx, query)
	for _, r := range requests {
		r.Account = nil
	}
	return requests, next, err
}
