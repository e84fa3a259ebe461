package console

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/engine"
	"hanbeon/shared/web/httpapi"
)

// tone is the colour of a notice or a badge. Each value is a CSS class.
type tone string

const (
	plain   tone = "plain"
	good    tone = "good"
	waiting tone = "waiting"
	bad     tone = "bad"
)

// badge is a short label with its colour.
type badge struct {
	Tone tone
	Text string
}

// notice is a message at the top of a page, usually the result of an action.
type notice struct {
	Tone tone
	Text string
	// Detail is hanbeon's or a gateway's own text, which is not translated.
	Detail string
}

// explain converts an error into a notice and an HTTP status. An internal error is logged, and its text is
// never shown.
func (c *Console) explain(ctx context.Context, req *request, err error) (*notice, int) {
	if errors.Is(err, errFormToken) {
		return &notice{Tone: bad, Text: req.t("지금의 로그인으로 연 콘솔 화면에서 보낸 요청이 아니라 처리하지 않았습니다. 화면을 새로 열고 다시 해 주세요.",
			"The form is not from a console page of your present sign-in, so nothing was done. Open the page again, and repeat it.")}, http.StatusForbidden
	}
	if errors.Is(err, errCrossSite) || errors.Is(err, errNotNavigation) {
		return &notice{Tone: bad, Text: req.t("다른 사이트에서 보낸 요청이라 처리하지 않았습니다.", "The form came from another site, so nothing was done.")}, http.StatusForbidden
	}
	shown, ok := errors.AsType[*apperr.Error](err)
	if !ok {
		c.LogFailure(ctx, "request failed", err)
		shown = &apperr.Error{Code: apperr.CodeUnavailable}
	}
	n := &notice{Tone: bad, Text: req.word(shown.Code), Detail: shown.Detail}
	if errors.Is(err, engine.ErrHeld) {
		n.Text, n.Detail = req.t("백업에서 복구하는 중이라 처리하지 않았습니다. 복구가 끝난 뒤 다시 해 주세요.",
			"Nothing was done, because a restore from a backup is under way. Try again once it is finished."), ""
	}
	switch shown.Code {
	case apperr.CodeInProgress, apperr.CodeOutcomeUnknown:
		n.Tone, n.Detail = waiting, ""
	case apperr.CodeNotFound, apperr.CodeForbidden, apperr.CodeOrderPaid, apperr.CodeOrderRefunded, apperr.CodeOrderCanceled,
		apperr.CodeOrderExpired, apperr.CodeAwaitingDeposit, apperr.CodeSubscriptionOrder, apperr.CodeRefundExceedsBalance,
		apperr.CodeNotCash, apperr.CodeReceiptExists, apperr.CodeTooManyReceipts, apperr.CodeNotEscrow, apperr.CodeEscrowState,
		apperr.CodeEscrowForbidsRefund, apperr.CodeRegisterAtGateway:
		n.Detail = ""
	case apperr.CodeReceiptRefused, apperr.CodeDeliveryRefused:
		n.Detail = cmp.Or(gatewayReason(&shown.Gateway), n.Detail)
	default:
	}
	return n, httpapi.StatusOf(shown.Code)
}

func (c *Console) errorPage(ctx context.Context, req *request, err error) page {
	n, status := c.explain(ctx, req, err)
	return page{template: "error", Title: req.t("처리하지 못했습니다", "That did not work"), Data: n, status: status}
}

// gatewayReason returns a gateway's own message and code. why may be nil.
func gatewayReason(why *apperr.Reason) string {
	if why == nil {
		return ""
	}
	return strings.Join(notes(why.Message, why.Code), " ")
}

// reasonText is [gatewayReason] for a subscription's pages, which separate their notes with dots.
func reasonText(reason *apperr.Reason) string {
	if reason == nil {
		return ""
	}
	return strings.Join(notes(reason.Message, reason.Code), " · ")
}
