package console

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/text"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support/approval"
)

// The form carries the order's refund count from when it was opened, and the refund id is derived from that
// count. Submitting is therefore idempotent: a double click, Back, a reload and a colleague's form all name
// the same refund. Only a form that is opened after that refund gets a new id.

type refundData struct {
	*payment.Order
	Notice *notice
	// After is the number of refunds that the order had when the form was opened, or -1 if the request does not say.
	After                      int
	Taxable, TaxFreeLeft, Left money.Won
	// NeedsAccount is true for a deposit, whose refund requires the buyer's bank account. TakesAccount is
	// true whenever the gateway may ask for an account.
	NeedsAccount, TakesAccount bool
	Banks                      []payment.Bank
	Form                       refundForm
	// Membership is nil unless the order is a subscription's.
	Membership *periodOfOrder
	// Approval is the order's latest request for approval, or nil.
	Approval *approval.Request

	// These fields are set for the confirmation page.
	Request              payment.RefundRequest
	TaxFreePart, Remains money.Won
	// NeedsApproval is true if the refund is above the member's limit.
	NeedsApproval bool
}

// refundForm holds the fields as they were typed.
type refundForm struct {
	Part, Manual                                  bool
	Amount, TaxFree, Reason, Bank, Number, Holder string
	// Cancel is when to cancel the order's subscription, or "" to keep it.
	Cancel string
}

func (c *Console) openRefund(ctx context.Context, req *request) (page, *refundData, error) {
	o, err := c.Support.Orders.ReadAndExpire(ctx, req.by, actor.Support, req.PathValue("orderNo"))
	if err != nil {
		return page{}, nil, err
	}
	d := &refundData{Order: o, Banks: payment.Banks()}
	if d.After, err = strconv.Atoi(req.FormValue("after")); err != nil {
		d.After = -1
	}
	d.Taxable, d.TaxFreeLeft = o.Refundable()
	d.Left = d.Taxable + d.TaxFreeLeft
	if a := o.ActiveAttempt(); a != nil {
		d.NeedsAccount = a.Account != nil
		d.TakesAccount = d.NeedsAccount || c.Refunds.TakesAccount(ctx, o)
	}
	if d.Membership, err = c.readPeriodOf(ctx, req, o); err != nil {
		return page{}, nil, err
	}
	if d.Approval, err = c.Approvals.Latest(ctx, req.by, o); err != nil {
		return page{}, nil, err
	}
	address := withQuery(orderPath(o)+"/refund", "after", strconv.Itoa(d.After))
	return page{template: "refund", Section: "orders", Title: req.t("환불", "Refund"), Data: d, Address: address}, d, nil
}

func (d *refundData) refundID() string { return "console-" + strconv.Itoa(d.After+1) }

// isStale reports whether the order has had a refund since the form was opened.
func (d *refundData) isStale() bool { return d.After != len(d.Refunds) }

func (c *Console) showRefundForm(ctx context.Context, req *request) (page, error) {
	p, d, err := c.openRefund(ctx, req)
	switch {
	case err != nil:
		return p, err
	case d.After < 0:
		return c.redirect(orderPath(d.Order)+"/refund", "after", strconv.Itoa(len(d.Refunds)))
	case d.isStale():
		return c.redirectToNewerRefund(d, nil)
	case d.Left == 0:
		return c.redirect(orderPath(d.Order))
	}
	return p, nil
}

// redirectToNewerRefund redirects from a stale form to the refund that was made after the form was opened. sent is nil if
// the form was only opened again.
func (c *Console) redirectToNewerRefund(d *refundData, sent *refundForm) (page, error) {
	if d.After < 0 || d.After >= len(d.Refunds) {
		return c.redirect(orderPath(d.Order))
	}
	// Prefer the form's own refund. Somebody else's refund may have failed just before it was made.
	newer, result := cmp.Or(d.Refund(d.refundID()), &d.Refunds[d.After]), formRepeated
	if sent != nil && !sent.asksFor(newer) {
		result = formLost
	}
	return c.redirect(orderPath(d.Order), "refund", newer.RefundID, "form", string(result))
}

func refundFormOf(req *request) refundForm {
	return refundForm{
		Part: req.PostFormValue("scope") == "part", Manual: req.PostFormValue("manual") != "", Amount: req.PostFormValue("amount"), TaxFree: req.PostFormValue("taxFree"),
		Reason: text.OneLine(req.PostFormValue("reason")), Bank: req.PostFormValue("bank"), Number: req.PostFormValue("number"), Holder: req.PostFormValue("holder"),
		Cancel: req.PostFormValue("cancel"),
	}
}

// asksFor reports whether the form repeats the request that made a refund.
func (f refundForm) asksFor(r *payment.Refund) bool {
	req := payment.RefundRequest{Amount: cmp.Or(r.Requested, r.Amount), Reason: f.Reason, Manual: f.Manual}
	if amount, ok := typed.Won(f.Amount); ok {
		req.Amount = amount
	}
	return r.CheckRepeat(req) == nil && (r.SentTo == "" || r.SentTo == payment.NewBankAccount(f.Bank, typed.Plain(f.Number), f.Holder).Masked())
}

// submitRefund handles both steps: the form leads to a confirmation page, and the confirmation sends the refund, or asks for
// its approval.
func (c *Console) submitRefund(ctx context.Context, req *request) (page, error) {
	p, d, err := c.openRefund(ctx, req)
	if err != nil {
		return p, err
	}
	d.Form = refundFormOf(req)
	if d.isStale() {
		return c.redirectToNewerRefund(d, &d.Form)
	}
	step := req.PostFormValue("step")
	if step == "edit" {
		return p, nil
	}
	if fault := d.read(req.language); fault != "" {
		d.Notice, p.status = &notice{Tone: bad, Text: fault}, http.StatusBadRequest
		return p, nil
	}
	if step != "confirm" && step != "ask" {
		return c.reviewRefund(ctx, req, p, d)
	}
	if d.Form.Cancel != "" && d.Membership != nil && req.PostFormValue("revision") != d.Membership.Revision() {
		d.Notice, p.status = subscriptionChanged(req.language), http.StatusConflict
		return p, nil
	}
	// A take-back changes what is left without adding a refund. So the confirmation page also carries the
	// refunded total that it was based on, and "all that is left" never grows after it was shown.
	if shown, ok := typed.Won(req.PostFormValue("refunded")); ok {
		d.Request.ExpectedRefunded = &shown
	}
	if step == "confirm" {
		return c.sendRefund(ctx, req, p, d)
	}
	asked, err := c.askForApproval(ctx, func() (*approval.Request, error) {
		return c.Approvals.AskRefund(ctx, req.by, d.Order, d.Request, d.Form.Cancel)
	})
	if err != nil {
		d.Notice, p.status = c.explainApproval(ctx, req, err)
		return p, nil
	}
	return asked, nil
}

// reviewRefund turns the form's page into the confirmation page, unless the refund would be refused.
func (c *Console) reviewRefund(ctx context.Context, req *request, p page, d *refundData) (page, error) {
	err := c.Refunds.Check(ctx, req.by, d.Order, d.Request)
	d.NeedsApproval = errors.Is(err, actor.ErrNeedsApproval)
	if err != nil && !d.NeedsApproval {
		d.Notice, p.status = c.explain(ctx, req, err)
		return p, nil
	}
	d.TaxFreePart, d.Remains = d.Order.TaxFreePart(d.Request), d.Left-d.Request.Amount
	p.template, p.Title = "refund-confirm", req.t("환불 확인", "Confirm the refund")
	return p, nil
}

func (c *Console) sendRefund(ctx context.Context, req *request, p page, d *refundData) (page, error) {
	var outcome orders.Outcome
	failure := c.retryWhileBusy(ctx, func() (err error) {
		outcome, err = c.Refunds.Refund(ctx, req.by, d.OrderNo, d.Request)
		return err
	})
	code := apperr.CodeOf(failure)
	// A colleague's identical form has the same refund id, so this call may have replayed the colleague's refund. The
	// subscription is canceled only along with the member's own refund.
	isColleagues := outcome.Order != nil && outcome.Order.Refund(d.Request.RefundID).Operator != req.member.Email
	if !isColleagues && (failure == nil || code == apperr.CodeOutcomeUnknown) {
		c.cancelAfterRefund(ctx, req, d.Membership, d.ChosenCancel())
	}
	switch {
	case outcome.Replayed:
		return c.redirect(orderPath(d.Order), "refund", d.Request.RefundID, "form", string(formRepeated))
	case failure == nil || code == apperr.CodeOutcomeUnknown || code == apperr.CodeRefundRefused:
		return c.redirect(orderPath(d.Order), "refund", d.Request.RefundID, "form", string(formSent))
	}
	if _, now, err := c.openRefund(ctx, req); err == nil && now.isStale() {
		return c.redirectToNewerRefund(now, &d.Form)
	}
	if errors.Is(failure, actor.ErrNeedsApproval) {
		d.Notice, p.status = &notice{Tone: bad, Text: req.t("환불 한도를 넘어 환불하지 않았습니다.", "The refund was not made, because it is above your limit.")}, http.StatusForbidden
		return c.reviewRefund(ctx, req, p, d)
	}
	d.Notice, p.status = c.explainRefund(ctx, req, failure)
	return p, nil
}

// explainRefund is [Console.explainApproval] for a refund that was not sent.
func (c *Console) explainRefund(ctx context.Context, req *request, failure error) (*notice, int) {
	n, status := c.explainApproval(ctx, req, failure)
	if refused, ok := errors.AsType[*apperr.Error](failure); ok && refused.Code == apperr.CodeUnavailable && !errors.Is(failure, engine.ErrHeld) {
		n.Text = req.t("PG사의 상태를 확인하지 못하는 등의 이유로 환불을 보내지 않았습니다. 잠시 뒤 다시 해 주세요.",
			"The refund was not sent. Usually that is because the gateway could not be checked first. Try again in a moment.")
	}
	return n, status
}

// maxReason is the longest reason that a form accepts, in characters.
const maxReason = 200

// read validates the form and builds d.Request from it. It returns the message for the first invalid field,
// or "".
func (d *refundData) read(l language) (fault string) {
	f := d.Form
	d.Request = payment.RefundRequest{RefundID: d.refundID(), Amount: d.Left, Reason: f.Reason, Manual: f.Manual, ExpectedRefunded: new(d.Refunded())}
	amount, isAmount := typed.Won(f.Amount)
	switch {
	case d.Left == 0:
		return l.t("이 주문에는 환불할 금액이 없습니다.", "The order has nothing to refund.")
	case f.Part && (!isAmount || amount < 1 || amount > d.Left):
		return l.t("환불 금액은 1원부터 %s까지 원 단위 숫자로 입력하세요.", "Write the amount in whole won, from 1 to %s.", l.won(d.Left))
	case !f.Part && typed.Plain(f.Amount) != "" && amount != d.Left:
		return l.t("전액 환불을 골랐는데 다른 금액이 적혀 있습니다. 일부 환불을 고르거나 금액을 지우세요.", "You chose a full refund, and wrote another amount. Choose a part, or clear the amount.")
	case f.Reason == "" || text.Truncate(f.Reason, maxReason) != f.Reason:
		return l.t("환불 사유를 %d자 이내로 입력하세요.", "Give a reason of up to %d characters.", maxReason)
	case f.Part:
		d.Request.Amount = amount
	}
	if fault := d.readTaxFree(l); fault != "" {
		return fault
	}
	return d.readAccount(l)
}

func (d *refundData) readTaxFree(l language) (fault string) {
	least, most := payment.TaxFreeRange(d.Request.Amount, d.Taxable, d.TaxFreeLeft)
	part, ok := typed.Won(d.Form.TaxFree)
	switch {
	case typed.Plain(d.Form.TaxFree) == "" && least == most:
		part = least
	case !ok || part < least || part > most:
		return l.t("환불 금액 중 면세 금액을 %s부터 %s 사이로 입력하세요.", "Write the tax-free part of the amount, from %s to %s.", l.won(least), l.won(most))
	}
	d.Request.TaxFree = &part
	return ""
}

func (d *refundData) readAccount(l language) (fault string) {
	f := d.Form
	if f.Manual || !d.NeedsAccount && typed.Plain(f.Bank+f.Number+f.Holder) == "" {
		return ""
	}
	account := payment.NewBankAccount(f.Bank, typed.Plain(f.Number), f.Holder)
	if account.CheckBank() != nil || account.Holder == "" || account.Number == "" || strings.Trim(account.Number, "0123456789") != "" {
		return l.t("환불받을 은행, 숫자로 된 계좌번호, 예금주를 모두 입력하세요.", "Give the buyer's bank, the digits of the account's number, and its holder.")
	}
	d.Request.Account = account
	return ""
}
