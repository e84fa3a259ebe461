package console

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/text"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support/approval"
	"hanbeon/shared/support/approvals"
)

type approvalsData struct {
	Pending, Closed []*approval.Request
	Next            string
}

// closedShown is how many closed requests the list shows, so that a requester finds the answer there.
const closedShown = 20

func (c *Console) listApprovals(ctx context.Context, req *request) (page, error) {
	pending, next, err := c.Approvals.ListPending(ctx, req.by, engine.Span{Cursor: req.cursor("cursor"), Limit: pageSize})
	if err != nil {
		return page{}, err
	}
	d := &approvalsData{Pending: pending, Next: c.nextPage(req, next)}
	d.Closed, err = c.Approvals.ListClosed(ctx, req.by, closedShown)
	return page{template: "approvals", Section: "approvals", Title: req.t("환불 승인", "Approvals"), Data: d}, err
}

type approvalData struct {
	*approval.Request
	Order *payment.Order
	Money moneySummary
	// Notice is the result of a decision that was not made, and State says where the request stands.
	Notice, State *notice
	// Own is true for the requester.
	Own bool
	// Membership is nil unless the order is a subscription's. Cancel is nil unless approving also cancels it.
	Membership *periodOfOrder
	Cancel     *choice
	// TypedNote is the reason for a rejection, as it was typed.
	TypedNote string
}

func (c *Console) approvalPage(ctx context.Context, req *request) (page, *approvalData, error) {
	o, err := c.Support.Orders.ReadAndExpire(ctx, req.by, actor.Viewer, req.PathValue("orderNo"))
	if err != nil {
		return page{}, nil, err
	}
	r, err := c.Approvals.Latest(ctx, req.by, o)
	if err != nil || r == nil {
		return page{}, nil, cmp.Or(err, errNoPage)
	}
	d := &approvalData{
		Request: r, Order: o, Money: moneyOf(req.language, o), Own: r.RequestedBy == req.member.Email, TypedNote: text.OneLine(req.PostFormValue("note")),
	}
	if r.Status == approval.Approved {
		d.State = req.approvedNotice(r, o)
	} else {
		d.State = req.requestNotice(r)
	}
	if number := req.query("number"); number != "" && number != strconv.Itoa(r.Number) {
		d.Notice = &notice{Tone: waiting, Text: req.t("열려던 요청은 이미 끝났습니다. 아래는 그 뒤에 올라온 다른 요청입니다.", "The request that you opened is closed. The one below is a later request.")}
	}
	if d.Membership, err = c.readPeriodOf(ctx, req, o); err != nil {
		return page{}, nil, err
	}
	d.Cancel = d.Membership.cancelNamed(r.Terms.CancelSubscription)
	p := page{template: "approval", Section: "approvals", Title: req.t("환불 승인 요청", "A request for approval"), Data: d, Address: requestPath(r)}
	p.AutoRefresh = r.Status == approval.Approved && o.UnsettledRefund() != nil
	return p, d, nil
}

func (c *Console) decideApproval(ctx context.Context, req *request) (page, error) {
	p, shown, err := c.approvalPage(ctx, req)
	if err != nil {
		return p, err
	}
	number, _ := strconv.Atoi(req.query("number")) // no request has the number 0
	approving := req.PostFormValue("decision") == "approve"
	var failure error
	switch {
	case !approving && text.Truncate(shown.TypedNote, maxReason) != shown.TypedNote:
		shown.Notice, p.status = &notice{Tone: bad, Text: req.t("사유를 %d자 이내로 입력하세요.", "Give a reason of up to %d characters.", maxReason)}, http.StatusBadRequest
		return p, nil
	case !approving:
		failure = c.Approvals.Decline(ctx, req.by, shown.OrderNo, number, shown.TypedNote)
	case shown.Waiting() && shown.Cancel != nil && req.PostFormValue("revision") != shown.Membership.Revision():
		shown.Notice, p.status = subscriptionChanged(req.language), http.StatusConflict
		return p, nil
	default:
		failure = c.retryWhileBusy(ctx, func() error { return c.Approvals.Approve(ctx, req.by, shown.OrderNo, number) })
	}

	// Read the request again whatever happened, because a colleague may have decided first.
	p, d, err := c.approvalPage(ctx, req)
	if err != nil {
		return p, err
	}
	refund := d.Order.Refund(shown.Terms.RefundID)
	refundStands := refund != nil && refund.Status != payment.RefundFailed
	if approving && failure == nil && refundStands {
		c.cancelAfterRefund(ctx, req, shown.Membership, shown.Cancel)
	}
	// The second request of a double click finds its own decision stored.
	isRepeat := d.Number == number && d.DecidedBy == req.member.Email && approving == (d.Status == approval.Approved)
	if failure == nil || isRepeat {
		return c.redirect(requestPath(shown.Request))
	}
	d.Notice, p.status = c.explainRefund(ctx, req, failure)
	return p, nil
}

// explainApproval is [Console.explain] with the errors of a request for approval.
func (c *Console) explainApproval(ctx context.Context, req *request, err error) (*notice, int) {
	switch {
	case errors.Is(err, approvals.ErrNotWaiting):
		return &notice{Tone: bad, Text: req.t("이미 끝났거나 승인할 수 없게 된 요청이라, 방금 누른 것은 처리하지 않았습니다.",
			"The request had been decided or replaced, or had lapsed, so your decision changed nothing.")}, http.StatusConflict
	case errors.Is(err, approvals.ErrOwnRequest):
		return &notice{Tone: bad, Text: req.t("자신의 요청은 승인할 수 없습니다.", "You cannot approve your own request.")}, http.StatusForbidden
	case errors.Is(err, approvals.ErrOtherWaiting):
		return &notice{Tone: bad, Text: req.t("이 주문에는 승인을 기다리는 다른 요청이 있어, 새로 요청하지 않았습니다. 그 요청이 먼저 승인, 반려 또는 취소돼야 합니다.",
			"Another request for this order awaits approval, so yours was not made. That request must first be approved, rejected or withdrawn.")}, http.StatusConflict
	}
	return c.explain(ctx, req, err)
}

// askForApproval stores a request, and redirects to its page.
func (c *Console) askForApproval(ctx context.Context, ask func() (*approval.Request, error)) (page, error) {
	var r *approval.Request
	if err := c.retryWhileBusy(ctx, func() (err error) { r, err = ask(); return err }); err != nil {
		return page{}, err
	}
	return c.redirect(requestPath(r))
}

// askToTransfer asks for approval to resolve a case as paid by hand. It reads the order again, because the
// try at resolving has stored a look-up.
func (c *Console) askToTransfer(ctx context.Context, req *request, open openCase, reason string) (page, error) {
	return c.askForApproval(ctx, func() (*approval.Request, error) {
		o, err := c.Support.Orders.Read(ctx, req.by, open.Record.ID())
		if err != nil {
			return nil, err
		}
		return c.Approvals.AskTransfer(ctx, req.by, o, open.Number, reason)
	})
}
