package console

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/text"
	"hanbeon/shared/billing"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support"
	"hanbeon/shared/support/advice"
	"hanbeon/shared/support/approval"
	"hanbeon/shared/support/staff"
)

// openCase is a case with the order, card or subscription that it belongs to.
type openCase support.OpenCase

// Order returns the case's record if that is an order, and otherwise nil. Card and Subscription do the same
// for their types.
func (c openCase) Order() *payment.Order { o, _ := c.Record.(*payment.Order); return o }

func (c openCase) Card() *billing.Card { card, _ := c.Record.(*billing.Card); return card }

func (c openCase) Subscription() *billing.Subscription {
	s, _ := c.Record.(*billing.Subscription)
	return s
}

// Gateway returns the gateway that the case is about, or "".
func (c openCase) Gateway() payment.GatewayName {
	if a := support.OpenCase(c).Attempt(); a != nil {
		return a.Gateway
	}
	if card := c.Card(); card != nil {
		return card.Gateway
	}
	return ""
}

// Assessment returns what is known about the case's money, and the safe ways to resolve the case.
func (c openCase) Assessment() record.Assessment { return c.Record.Assess(c.Case) }

// caseTitle names an open case by its situation, which can change while the case's kind stays. Two kinds keep
// their own title, because it gives a cause that the situation does not.
func (l language) caseTitle(c openCase) string {
	if c.IsOpen() && c.Kind != payment.CaseMerchantChanged && c.Kind != payment.CaseAmbiguousRefund {
		if title, ok := words[c.Assessment().Situation]; ok {
			return l.translate(title)
		}
	}
	return l.word(c.Kind)
}

func (l language) advice(situation record.Situation) string {
	both := advice.For(situation)
	return l.pick(both.Korean, both.English)
}

func (l language) effect(option record.Option) string {
	both := advice.OnOption(option)
	return l.pick(both.Korean, both.English)
}

// Path returns the path of the case's page.
func (c openCase) Path() string {
	path := "/orders/"
	if c.Card() != nil {
		path = "/cards/"
	} else if c.Subscription() != nil {
		path = "/subscriptions/"
	}
	return path + c.Record.ID() + "/cases/" + strconv.Itoa(c.Number)
}

type caseData struct {
	openCase
	Notice *notice
	Money  moneySummary
	Form   record.Resolution
	// Approval is the order's latest request for approval, or nil.
	Approval *approval.Request
	// Question is set if the case asks about the issue or the cancel of a cash receipt.
	Question *cashreceipt.Question
}

// ShowsHeld reports whether the page shows what the gateway holds. A zero is left out, because it would read
// as "nothing was charged" when the charge is only unknown.
func (d *caseData) ShowsHeld() bool { return d.AtStake() && d.Assessment().Held != 0 }

// NeedsApproval reports whether an option records a transfer that is above the member's limit.
func (d *caseData) NeedsApproval(m *staff.Member, option record.Option) bool {
	return d.Order() != nil && orders.CheckRefundLimit(d.Order(), m.Actor(), option.Transfer) != nil
}

// caseRecord reads the order, card or subscription that the path names.
func (c *Console) caseRecord(ctx context.Context, req *request) (record.Resolvable, error) {
	if id := req.PathValue("cardId"); id != "" {
		return c.Billing.Card(ctx, req.by, id)
	}
	if id := req.PathValue("subscriptionId"); id != "" {
		return c.Billing.Subscription(ctx, req.by, actor.Viewer, id)
	}
	return c.Support.Orders.ReadAndExpire(ctx, req.by, actor.Viewer, req.PathValue("orderNo"))
}

func (c *Console) casePage(ctx context.Context, req *request) (page, *caseData, error) {
	r, err := c.caseRecord(ctx, req)
	if err != nil {
		return page{}, nil, err
	}
	number, _ := strconv.Atoi(req.PathValue("number")) // no case has the number 0
	found := r.Head().Cases.Find(number)
	if found == nil {
		return page{}, nil, errNoPage
	}
	d := &caseData{openCase: openCase{Case: *found, Record: r}}
	if o := d.Order(); o != nil {
		d.Money = moneyOf(req.language, o)
		if d.Approval, err = c.Approvals.Latest(ctx, req.by, o); err != nil {
			return page{}, nil, err
		}
		if d.Question, err = c.Receipts.QuestionOf(ctx, o, d.Case); err != nil {
			return page{}, nil, err
		}
	}
	return page{template: "case", Section: "cases", Title: req.caseTitle(d.openCase), Data: d, Address: d.Path()}, d, nil
}

func (c *Console) submitResolution(ctx context.Context, req *request) (page, error) {
	p, d, err := c.casePage(ctx, req)
	if err != nil {
		return p, err
	}
	form := record.Resolution{Finding: record.Finding(req.PostFormValue("finding")), Operator: req.member.Email, Reason: text.OneLine(req.PostFormValue("reason"))}
	if apperr.CodeOf(payment.CheckResolution(form)) == apperr.CodeInvalidRequest {
		d.Form, p.status = form, http.StatusBadRequest
		d.Notice = &notice{Tone: bad, Text: req.t("확인한 내용을 고르고, 근거를 %d자 이내로 입력하세요.", "Choose a finding, and give a reason of up to %d characters.", maxReason)}
		return p, nil
	}
	failure := c.retryWhileBusy(ctx, func() error { return c.resolveCase(ctx, req, d.openCase, form) })
	if errors.Is(failure, actor.ErrNeedsApproval) {
		var asked page
		if asked, failure = c.askToTransfer(ctx, req, d.openCase, form.Reason); failure == nil {
			return asked, nil
		}
	}
	if failure == nil {
		if o := d.Order(); o != nil {
			return c.redirect(orderPath(o), "case", strconv.Itoa(d.Number))
		}
		return c.redirect(d.Path())
	}
	// The case may have been closed in the meantime. Read it again, so that the page shows how it was closed.
	if p, d, err = c.casePage(ctx, req); err == nil {
		d.Form = form
		d.Notice, p.status = c.explainApproval(ctx, req, failure)
	}
	return p, err
}

func (c *Console) resolveCase(ctx context.Context, req *request, open openCase, res record.Resolution) (err error) {
	switch id := open.Record.ID(); {
	case open.Card() != nil:
		cards := autopay.Service{Tables: c.Billing, Settler: c.Support.Settler}
		_, err = cards.ResolveCardCase(ctx, req.by, id, open.Number, res)
	case open.Subscription() != nil:
		_, err = c.Billing.ResolveSubscriptionCase(ctx, req.by, id, open.Number, res)
	default:
		_, err = c.Support.Resolve(ctx, req.by, id, open.Number, res)
	}
	return err
}

// resolvedNotice returns the notice that follows resolving an order's case.
func resolvedNotice(req *request, o *payment.Order, number string) *notice {
	n, _ := strconv.Atoi(number)
	c := o.Cases.Find(n)
	if c == nil || c.Resolution == nil {
		return nil
	}
	if transfer := o.TransferFor(*c); transfer > 0 {
		return &notice{Tone: waiting, Text: req.t("%[2]s 님이 %[1]s을 직접 송금하는 것으로 기록했습니다. hanbeon은 돈을 보내지 않으니, 한 번만 송금하세요.",
			"%[1]s is recorded as paid by hand, by %[2]s. hanbeon moves no money: make that transfer, once.", req.won(transfer), c.Resolution.Operator)}
	}
	if c.Resolution.Finding == payment.FindingReturned {
		return &notice{Tone: plain, Text: req.t("PG사가 돌려준 것으로 기록했습니다. 송금하지 마세요.", "The money is recorded as paid by the gateway. Transfer nothing.")}
	}
	if o.Cases.AnyOpen() {
		// Resolving a refund as not paid opens another case, because the buyer is still owed.
		return &notice{Tone: waiting, Text: req.t("확인 처리했습니다. 이 주문에는 아직 확인이 필요한 건이 남아 있습니다.", "The case is resolved, but the order still has a case that needs a person.")}
	}
	return &notice{Tone: good, Text: req.t("확인 처리했습니다.", "The case is resolved.")}
}
