package approvals

import (
	"cmp"
	"context"
	"errors"
	"reflect"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/refunds"
	"hanbeon/shared/support/approval"
)

// ErrOtherWaiting refuses a request for an order that has another request waiting. Two requests for one order are
// usually two members helping the same buyer.
var ErrOtherWaiting = apperr.Errorf(apperr.CodeNeedsReview, "another request for this order is waiting for approval; decide or withdraw that request first")

// requireMember admits the members of staff who may refund.
func requireMember(by actor.Actor) error {
	if by.Kind != actor.KindStaff {
		return apperr.ErrUnauthorized
	}
	return by.Require(actor.Support)
}

// AskRefund asks a second member to approve a refund. No money moves. cancelSubscription is only kept for the approver.
func (a Approvals) AskRefund(ctx context.Context, by actor.Actor, o *payment.Order, req payment.RefundRequest, cancelSubscription string) (*approval.Request, error) {
	if err := requireMember(by); err != nil {
		return nil, err
	}
	if err := (refunds.Refunds{Settler: a.Support.Settler}).Check(ctx, by, o, req); err != nil && !errors.Is(err, actor.ErrNeedsApproval) {
		return nil, err
	}
	return a.ask(ctx, by, o, req.Account, approval.Terms{
		Amount: req.Amount, Reason: req.Reason, Manual: req.Manual, RefundID: req.RefundID, TaxFree: o.TaxFreePart(req), SendTo: req.Account.Masked(),
		Refunds: len(o.Refunds), Refunded: o.Refunded(), CancelSubscription: cancelSubscription,
	})
}

// AskTransfer asks a second member to approve resolving a case as paid by hand. The case stays open meanwhile.
func (a Approvals) AskTransfer(ctx context.Context, by actor.Actor, o *payment.Order, number int, reason string) (*approval.Request, error) {
	res := record.Resolution{Finding: payment.FindingPaidByHand, Operator: by.Operator(""), Reason: reason}
	if err := cmp.Or(requireMember(by), payment.CheckResolution(res), o.CheckResolves(number, res)); err != nil {
		return nil, err
	}
	amount := approval.TransferOffered(o, number)
	if amount == 0 {
		return nil, apperr.Errorf(apperr.CodeIdempotencyMismatch, "the case is already resolved")
	}
	return a.ask(ctx, by, o, nil, approval.Terms{Amount: amount, Reason: reason, Manual: true, Case: number})
}

// ask stores a new request. It replaces the order's earlier request, unless that request can still be approved.
func (a Approvals) ask(ctx context.Context, by actor.Actor, o *payment.Order, account *payment.BankAccount, terms approval.Terms) (*approval.Request, error) {
	if err := a.Requests.CheckNotHeld(ctx, o.CreatedAt); err != nil {
		return nil, err
	}
	latest, err := a.Latest(ctx, by, o)
	if err != nil {
		return nil, err
	}
	latest = cmp.Or(latest, &approval.Request{OrderNo: o.OrderNo})
	asked, err := a.Requests.Update(ctx, latest, engine.Options{}, func(r *approval.Request, at clock.Moment) error {
		if r.Waiting() {
			if r.RequestedBy == by.Operator("") && r.Terms == terms && reflect.DeepEqual(r.Account, account) {
				return engine.ErrUnchanged // a double click
			}
			return ErrOtherWaiting
		}
		*r = approval.Request{
			Header: r.Header, OrderNo: o.OrderNo, Number: r.Number + 1, Status: approval.Pending,
			RequestedBy: by.Operator(""), RequestedAt: at.Now, Terms: terms, Account: account,
		}
		r.NewAction = by.StaffAction(actor.Action{At: at.Now, Kind: actor.ActionRequestApproval, Subject: o.OrderNo, Amount: int64(terms.Amount), Reason: terms.Reason})
		return nil
	})
	if errors.Is(err, engine.ErrStale) {
		return nil, apperr.Errorf(apperr.CodeInProgress, "another request for this order has just been stored; send this one again")
	}
	return asked, err
}
