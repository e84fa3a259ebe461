package console

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"hanbeon/shared/payments/checkout"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support"
	"hanbeon/shared/support/approval"
)

func orderPath(o *payment.Order) string { return "/orders/" + o.OrderNo }

type orderData struct {
	*payment.Order
	Notice   *notice
	Money    moneySummary
	Waits    []wait
	Open     []openCase
	Timeline timelinePage
	// Sent holds the attempts that reached a gateway, newest first.
	Sent []attempt
	// Membership is nil unless the order is a subscription's.
	Membership *periodOfOrder
	// CashReceipt and Escrow are nil if the order has nothing to say about them.
	CashReceipt *receiptView
	Escrow      *escrowView
	// Approval is the order's latest request for approval, or nil.
	Approval *approval.Request
	// AfterRefund is true on the page that follows a refund.
	AfterRefund bool

	RefundLink                             string
	CanCancel, CanSync, CanResend, HasLink bool
}

// wait explains why the gateway is still being polled about an attempt, and until when.
type wait struct {
	Number int
	Reason payment.Wait
	Tone   tone
	Next   time.Time
	// Until is when the waiting ends by itself, if that is known.
	Until time.Time
}

type attempt struct {
	*payment.Attempt
	Number  int
	Details *payment.Details
	// Installments is empty for anything but a card.
	Installments string
	// ByHand is set if the gateway kept the attempt's money, and staff paid the buyer.
	ByHand bool
}

func (c *Console) showOrder(ctx context.Context, req *request) (page, error) {
	p, d, err := c.orderPage(ctx, req)
	if err != nil {
		return p, err
	}
	switch done := req.query("done"); {
	case req.query("refund") != "":
		d.Notice, d.AfterRefund = afterRefundForm(req, d.Order, req.query("refund"), formResult(req.query("form"))), true
	case req.query("case") != "":
		d.Notice = resolvedNotice(req, d.Order, req.query("case"))
	case req.query("receipt") != "":
		d.Notice = d.CashReceipt.afterIssue(req.language, req.query("receipt"), issueResult(req.query("result")))
	case req.query("canceledReceipt") != "":
		d.Notice = d.CashReceipt.afterCancel(req.language, req.query("canceledReceipt"))
	case done == "delivery":
		d.Notice = d.Escrow.afterDelivery(req.language)
	case done == "sync":
		d.Notice = &notice{Tone: plain, Text: req.t("PG사에 조회했습니다. 아래가 그 결과입니다.", "The gateway was asked. This is what it shows.")}
	case done == "resend":
		d.Notice = resendNotice(req.language)
	case done == "cancel" && d.Status() == payment.OrderCanceled:
		d.Notice = &notice{Tone: good, Text: req.t("주문을 취소했습니다.", "The order is canceled.")}
	}
	// If the last refund failed, the buyer is still waiting for money, so everybody who opens the order sees
	// that notice. A notice about another refund takes priority. So does the notice after resolving a case,
	// because it may ask staff to pay by hand, and the result of a form for a cash receipt.
	hasPriority := cmp.Or(req.query("case"), req.query("refund"), req.query("receipt"), req.query("canceledReceipt")) != ""
	if last := len(d.Refunds) - 1; last >= 0 && awaitsRetry(d.Order, &d.Refunds[last]) && !hasPriority {
		d.Notice = refundNotice(req.language, d.Order, d.Refunds[last].RefundID, false)
	}
	return p, nil
}

func resendNotice(l language) *notice {
	return &notice{Tone: plain, Text: l.t("알림을 다시 보냅니다. 쇼핑몰이 아직 받지 않은 알림은 타임라인에 표시됩니다.",
		"The events are being sent again. The timeline marks those that the shop has yet to accept.")}
}

func (c *Console) orderPage(ctx context.Context, req *request) (page, *orderData, error) {
	o, events, err := c.Support.Events(ctx, req.by, req.PathValue("orderNo"))
	if err != nil {
		return page{}, nil, err
	}
	actions, err := c.Support.Orders.Actions(ctx, o.OrderNo)
	if err != nil {
		return page{}, nil, err
	}
	status := o.Status()
	d := &orderData{
		Order: o, Money: moneyOf(req.language, o), Open: openCases(support.OpenCasesOf(o)),
		Timeline:  c.pageOfTimeline(o, c.timeline(req.language, o, events, actions), req.query("timeline")),
		CanCancel: (status == payment.OrderOpen || status == payment.OrderWaitingForDeposit) && o.CheckNotSubscriptionOrder() == nil,
		CanResend: c.Post != nil && o.Sequence > 0, HasLink: checkout.CheckHasLink(o, c.Host.Now()) == nil,
	}
	if d.Membership, err = c.readPeriodOf(ctx, req, o); err != nil {
		return page{}, nil, err
	}
	if d.CashReceipt, err = c.readReceipt(ctx, req.language, o); err != nil {
		return page{}, nil, err
	}
	if d.Approval, err = c.Approvals.Latest(ctx, req.by, o); err != nil {
		return page{}, nil, err
	}
	d.Escrow = escrowOf(req.language, o)
	if takesRefund(o) {
		d.RefundLink = c.link(orderPath(o)+"/refund", "after", strconv.Itoa(len(o.Refunds)))
	}
	for i := range slices.Backward(o.Attempts) {
		a := &o.Attempts[i]
		if a.Status == payment.AttemptReady {
			continue
		}
		d.Sent = append(d.Sent, attemptOf(req.language, o, a, i+1))
		if o.WaitReason(a) != "" {
			d.Waits = append(d.Waits, waitOf(o, a, i+1))
		}
	}
	d.CanSync = len(d.Sent) > 0
	awaitsResult := !o.Due().UnknownSince.IsZero() || d.CashReceipt.awaitsGateway()
	return page{template: "order", Section: "orders", Title: o.OrderNo, Data: d, AutoRefresh: awaitsResult}, d, nil
}

// takesRefund reports whether the order has money left, and neither a refund nor a change of plan is unsettled.
func takesRefund(o *payment.Order) bool {
	taxable, taxFree := o.Refundable()
	creditPending := o.Credit != nil && o.Credit.Pending
	return o.Status().Paid() && taxable+taxFree > 0 && o.UnsettledRefund() == nil && !creditPending
}

func attemptOf(l language, o *payment.Order, a *payment.Attempt, number int) attempt {
	shown := attempt{Attempt: a, Number: number, Details: a.PresentDetails(), ByHand: endedByHand(o, a)}
	switch d := shown.Details; {
	case d == nil || d.Installments == nil:
	case *d.Installments == 0:
		shown.Installments = l.t("일시불", "In one payment")
	default:
		shown.Installments = l.t("%d개월", "%d {month|months}", *d.Installments)
	}
	return shown
}

func endedByHand(o *payment.Order, a *payment.Attempt) bool {
	r := o.Reversal(a)
	return r != nil && r.Status == payment.ReversalManual
}

func waitOf(o *payment.Order, a *payment.Attempt, number int) wait {
	w := wait{Number: number, Reason: o.WaitReason(a), Tone: waiting, Next: a.LookUpAt()}
	switch w.Reason {
	case payment.WaitDeposit:
		w.Until = a.Account.DueAt
	case payment.WaitLateCall:
		w.Tone, w.Until = plain, a.Poll.WatchUntil
	case payment.WaitUndoable, payment.WaitRequested, payment.WaitEscrow, payment.WaitReceipt:
		w.Tone = plain
	default:
	}
	return w
}

// actOnOrder runs an action on an order, and redirects to the order's page. If the action fails, that page
// shows the error.
func (c *Console) actOnOrder(ctx context.Context, req *request, done string, do func(orderNo string) error) (page, error) {
	orderNo := req.PathValue("orderNo")
	failure := c.retryWhileBusy(ctx, func() error { return do(orderNo) })
	if failure == nil {
		return c.redirect("/orders/"+orderNo, "done", done)
	}
	return c.orderPageWith(ctx, req, failure)
}

// orderPageWith returns the order's page with a notice about the failure.
func (c *Console) orderPageWith(ctx context.Context, req *request, failure error) (page, error) {
	p, d, err := c.orderPage(ctx, req)
	if err == nil {
		d.Notice, p.status = c.explain(ctx, req, failure)
		p.Address = orderPath(d.Order)
	}
	return p, err
}

func (c *Console) cancelOrder(ctx context.Context, req *request) (page, error) {
	return c.actOnOrder(ctx, req, "cancel", func(orderNo string) error { return errorOf(c.Checkout.CloseOrder(ctx, req.by, orderNo)) })
}

func (c *Console) syncOrder(ctx context.Context, req *request) (page, error) {
	return c.actOnOrder(ctx, req, "sync", func(orderNo string) error { return errorOf(c.Support.Sync(ctx, req.by, orderNo)) })
}

func (c *Console) resendOrderEvents(ctx context.Context, req *request) (page, error) {
	return c.actOnOrder(ctx, req, "resend", func(orderNo string) error { return errorOf(c.Support.Resend(ctx, req.by, orderNo, 0)) })
}

// errorOf discards a use case's result, because the next page reads the order again.
func errorOf[T orders.Outcome | *payment.Order](_ T, err error) error { return err }
