package console

import (
	"context"
	"net/http"
	"strings"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/money"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

type logData struct {
	listState
	Lines []logLine
}

type logLine struct {
	actor.Action
	// Link is the URL of the action's subject, if the subject has a page.
	Link, Detail string
	// Outcome is what has become of a refund or a receipt, and nil for any other action.
	Outcome *badge
}

func (c *Console) showLog(ctx context.Context, req *request) (page, error) {
	state, span := c.openList(req)
	d := &logData{listState: state}
	p := page{template: "log", Section: "log", Title: req.t("작업 기록", "Staff log"), Data: d}
	if d.Notice != nil {
		p.status = http.StatusBadRequest
		return p, nil
	}
	actions, next, err := c.Staff.Actions(ctx, req.by, span)
	if err != nil {
		return p, err
	}
	outcomes, err := c.readOutcomes(ctx, actions)
	for _, action := range actions {
		d.Lines = append(d.Lines, logLine{Action: action, Link: c.linkToSubject(action), Detail: req.detailOf(action), Outcome: outcomes.of(req.language, action)})
	}
	d.setNext(c.nextPage(req, next))
	return p, err
}

// linkToSubject returns the link to the page of an action's subject, or "" if the subject has no page.
func (c *Console) linkToSubject(action actor.Action) string {
	switch {
	case payment.ValidOrderNo(action.Subject):
		return c.link("/orders/" + action.Subject)
	case billing.IsSubscriptionID(action.Subject):
		return c.link(subscriptionPath(action.Subject))
	case strings.HasPrefix(action.Subject, billing.CardPrefix) && (action.Kind == actor.ActionResolve || action.Kind == actor.ActionDeleteCard):
		// A card has no page. The search redirects to the page of the card's customer.
		return c.link("/search", "q", action.Subject)
	case action.Kind == actor.ActionAudit:
		return c.link("/audits/" + action.Subject)
	default:
		return ""
	}
}

func (l language) detailOf(action actor.Action) string {
	part := action.Part
	switch action.Kind {
	case actor.ActionRefund, actor.ActionManualRefund, actor.ActionTakeBackRefund, actor.ActionIssueReceipt, actor.ActionCancelReceipt,
		actor.ActionRequestApproval, actor.ActionRejectRequest, actor.ActionWithdrawRequest:
		part = l.won(money.Won(action.Amount))
	case actor.ActionResolve:
		part = l.word(record.Finding(part))
		if action.Amount > 0 {
			part += " · " + l.won(money.Won(action.Amount))
		}
	case actor.ActionCancelSubscription:
		part = l.word(billing.When(part))
	case actor.ActionPauseSubscription, actor.ActionExtendSubscription:
		if part != "" {
			part = l.t("%s까지", "Until %s", part)
		}
	case actor.ActionExport:
		part = l.t("%s행", "Rows: %s", part)
	case actor.ActionSetRole:
		part = l.word(actor.Role(part))
		if action.RefundLimit != nil {
			part += " · " + l.t("환불 한도 %s", "Refund limit %s", l.won(*action.RefundLimit))
		}
	default:
	}
	var names string
	if action.Kind == actor.ActionRejectRequest {
		names = l.t("요청 %s", "Asked by %s", action.RequestedBy)
	} else if action.RequestedBy != "" {
		names = l.t("요청 %s, 승인 %s", "Asked by %s, approved by %s", action.RequestedBy, action.By)
	}
	return strings.Join(notes(part, action.Reason, names), " · ")
}
