package approvals

import (
	"cmp"
	"context"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/text"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/refunds"
	"hanbeon/shared/support/approval"
)

// The reasons for which a decision is refused.
var (
	ErrOwnRequest = apperr.Errorf(apperr.CodeForbidden, "a member cannot approve their own request")
	// ErrNotWaiting means that the request was decided or replaced, or has an [approval.Obstacle].
	ErrNotWaiting = apperr.Errorf(apperr.CodeIdempotencyMismatch, "the request is no longer waiting for approval, so this decision changed nothing")
)

// Approve makes the refund that a request asks for, or resolves its case. Only one call can approve a request, and
// every other call gets [ErrNotWaiting].
//
// It returns nil once the approval is stored. The refund can then still fail or be unknown, as the order shows. After an
// error the request stays pending, unless it had an obstacle.
func (a Approvals) Approve(ctx context.Context, by actor.Actor, orderNo string, number int) error {
	o, r, err := a.readPending(ctx, by, orderNo, number)
	switch {
	case err != nil:
		return err
	case r.RequestedBy == by.Operator(""):
		return ErrOwnRequest
	case r.Obstacle != "":
		return cmp.Or(a.lapse(ctx, r), ErrNotWaiting)
	}

	// This copy of the use cases stores the approval together with the order's change.
	s, pending := a.Support, &pendingApproval{requests: a.Requests, of: r, by: by.Operator("")}
	s.Orders = pending.linkTo(s.Orders)
	approver := by.Approving(r.RequestedBy, r.Terms.Amount)
	if r.Terms.Case == 0 {
		_, err = refunds.Refunds{Settler: s.Settler}.Refund(ctx, approver, o.OrderNo, r.RefundRequest())
	} else {
		_, err = s.Resolve(ctx, approver, o.OrderNo, r.Terms.Case, record.Resolution{Finding: payment.FindingPaidByHand, Reason: r.Terms.Reason})
	}

	// The use case's answer does not tell whose write made the refund: a replay of a colleague's refund succeeds too.
	o, readErr := a.Support.Orders.Get(ctx, orderNo)
	if readErr == nil {
		r, readErr = a.Latest(ctx, by, o)
	}
	switch {
	case readErr != nil:
		return apperr.ErrUnknown
	case r.WriteID == pending.writeID:
		return nil
	case !r.StillPending(number):
		return ErrNotWaiting
	case r.Obstacle != "":
		return cmp.Or(a.lapse(ctx, r), ErrNotWaiting)
	case err == nil || apperr.CodeOf(err) == apperr.CodeOutcomeUnknown:
		return apperr.Errorf(apperr.CodeUnavailable, "the approval could not be stored, and nothing was sent; approve again")
	}
	return err
}

// pendingApproval is one member's try at approving a request.
type pendingApproval struct {
	requests *engine.Table[*approval.Request]
	of       *approval.Request
	by       string
	// writeID identifies the latest write of the request that was prepared. The stored request has this id only if this
	// try approved it.
	writeID string
}

// linkTo returns a table of orders that adds the approval to the write which records the payout. That write fails if
// the request is no longer pending, and a refund is never sent before that write.
func (p *pendingApproval) linkTo(table orders.Table) orders.Table {
	linking := *table.Table
	linking.BeforeCommit = func(ctx context.Context, before *payment.Order, write *engine.Write[*payment.Order]) error {
		if terms := p.of.Terms; !terms.RecordedIn(before) && terms.RecordedIn(write.Record) {
			linked, err := p.link(ctx)
			if err != nil {
				return err
			}
			write.Linked = append(write.Linked, linked)
		}
		return table.BeforeCommit(ctx, before, write)
	}
	return orders.Table{Table: &linking}
}

// link prepares the request's write.
func (p *pendingApproval) link(ctx context.Context) (engine.Linked, error) {
	r, err := p.requests.Get(ctx, p.of.OrderNo)
	if err != nil {
		return engine.Linked{}, err
	}
	linked, approved, err := p.requests.LinkRecord(ctx, r, func(r *approval.Request, at clock.Moment) error {
		if r.Number != p.of.Number || r.Status != approval.Pending {
			return ErrNotWaiting
		}
		r.Close(approval.Approved, p.by, at.Now)
		return nil
	})
	if err == nil {
		p.writeID = approved.WriteID
	}
	return linked, err
}

// maxNote is the most characters in the reason for a rejection.
const maxNote = 200

// Decline closes a pending request with no refund. For the requester that is a withdrawal, and for any other member a
// rejection.
func (a Approvals) Decline(ctx context.Context, by actor.Actor, orderNo string, number int, note string) error {
	if text.Truncate(note, maxNote) != note {
		return apperr.Invalidf("note must have at most %d characters", maxNote)
	}
	_, r, err := a.readPending(ctx, by, orderNo, number)
	if err != nil {
		return err
	}
	_, err = a.Requests.Update(ctx, r, engine.Options{}, func(r *approval.Request, at clock.Moment) error {
		if !r.StillPending(number) {
			return ErrNotWaiting
		}
		to := approval.Withdrawn
		action := actor.Action{At: at.Now, Kind: actor.ActionWithdrawRequest, Subject: orderNo, Amount: int64(r.Terms.Amount), Reason: note}
		if r.RequestedBy != by.Operator("") {
			to = approval.Rejected
			action.Kind, action.RequestedBy = actor.ActionRejectRequest, r.RequestedBy
		}
		r.Close(to, by.Operator(""), at.Now)
		r.Note, r.Obstacle = note, ""
		r.NewAction = by.StaffAction(action)
		return nil
	})
	return err
}

// readPending returns an order and its pending request of that number.
func (a Approvals) readPending(ctx context.Context, by actor.Actor, orderNo string, number int) (*payment.Order, *approval.Request, error) {
	if err := requireMember(by); err != nil {
		return nil, nil, err
	}
	o, err := a.Support.Orders.Read(ctx, by, orderNo)
	if err != nil {
		return nil, nil, err
	}
	r, err := a.Latest(ctx, by, o)
	if err == nil && (r == nil || !r.StillPending(number)) {
		err = ErrNotWaiting
	}
	return o, r, err
}

// lapse closes a request that has an obstacle, which erases its bank account.
func (a Approvals) lapse(ctx context.Context, seen *approval.Request) error {
	_, err := a.Requests.Update(ctx, seen, engine.Options{}, func(r *approval.Request, at clock.Moment) error {
		if !r.StillPending(seen.Number) {
			return engine.ErrUnchanged
		}
		r.Lapse(seen.Obstacle, at.Now)
		return nil
	})
	return err
}
