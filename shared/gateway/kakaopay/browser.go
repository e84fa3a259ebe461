package kakaopay

import (
	"context"
	"net/http"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/text"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

const (
	maxItemName  = 100
	maxReturnURL = 255
)

// Kakao Pay adds nothing to the address that it returns to, except pg_token after an authentication. So these codes
// are our own, and are part of the addresses that Begin sends.
const (
	codeCanceled = "USER_CANCEL"
	codeFailed   = "PAYMENT_FAILED"
)

type readyRequest struct {
	CID         string    `json:"cid"`
	OrderID     string    `json:"partner_order_id"`
	UserID      string    `json:"partner_user_id"`
	ItemName    string    `json:"item_name"`
	Quantity    int       `json:"quantity"`
	Amount      money.Won `json:"total_amount"`
	TaxFree     money.Won `json:"tax_free_amount"`
	ApprovalURL string    `json:"approval_url"`
	CancelURL   string    `json:"cancel_url"`
	FailURL     string    `json:"fail_url"`
}

// Begin implements [gateway.Beginner]. Each call makes a new tid, which the buyer can pay for 15 minutes.
func (g *Gateway) Begin(ctx context.Context, order *payment.Order, pgOrderID, returnURL string) (*payment.Session, payment.Answer) {
	request := readyRequest{
		CID: g.cid(), OrderID: pgOrderID, UserID: userID(pgOrderID), ItemName: text.Truncate(order.WindowName(), maxItemName), Quantity: 1,
		Amount: order.Amount, TaxFree: order.TaxFree, ApprovalURL: returnURL + "?amount=" + order.Amount.Digits(),
		CancelURL: returnURL + "?code=" + codeCanceled, FailURL: returnURL + "?code=" + codeFailed,
	}
	if max(len(request.ApprovalURL), len(request.FailURL)) > maxReturnURL {
		why := apperr.Reason{Code: "RETURN_URL_TOO_LONG", Message: "Kakao Pay takes a return URL of at most 255 characters; shorten PUBLIC_URL"}
		return nil, payment.Answer{Verdict: payment.Refused, Cause: payment.CauseSetup, Reason: why}
	}
	reply := g.post(ctx, "ready", request)
	var body struct {
		failure
		TID       string `json:"tid"`
		CreatedAt string `json:"created_at"`
		Desktop   string `json:"next_redirect_pc_url"`
		Mobile    string `json:"next_redirect_mobile_url"`
		App       string `json:"next_redirect_app_url"`
	}
	switch {
	case !reply.Decode(&body):
		return nil, reply.Unreadable()
	case body.Code != "":
		return nil, body.answer(onReady, reply)
	case reply.Status != http.StatusOK || payment.CheckPaymentKey("tid", body.TID) != nil:
		return nil, reply.Unreadable()
	// A browser is sent to these addresses, so anything but a web address could run a script on our page.
	case !text.IsWebURL(body.Desktop) || !text.IsWebURL(body.Mobile):
		return nil, reply.Unreadable()
	}
	session := g.newSession(body.TID, body.CreatedAt)
	session.Data[sessionDesktop], session.Data[sessionMobile] = body.Desktop, body.Mobile
	if text.IsWebURL(body.App) {
		session.Data[sessionApp] = body.App
	}
	return session, payment.Answer{Verdict: payment.Found}
}

// Window implements [gateway.Gateway].
func (g *Gateway) Window(_ *payment.Order, attempt *payment.Attempt, _ string) gateway.Window {
	data := attempt.Session.Data
	return gateway.Window{Redirect: &gateway.Redirect{Desktop: data[sessionDesktop], Mobile: data[sessionMobile], App: data[sessionApp]}}
}

// Methods implements [gateway.Driver].
func (Driver) Methods() []payment.Method { return []payment.Method{payment.PayByKakaoPay} }

// ReturnFields implements [gateway.Driver].
func (Driver) ReturnFields() []string { return []string{"pg_token"} }

// ReadReturn implements [gateway.Driver].
func (Driver) ReadReturn(fields gateway.Fields) (authenticated bool, failure apperr.Reason) {
	failure.Code = fields["code"]
	if failure.Code == codeFailed {
		failure.Message = "카카오페이에서 결제가 진행되지 않았거나, 결제 시간 15분이 지났습니다."
	}
	return fields["pg_token"] != "", failure
}

// BuyerCanceled implements [gateway.Driver].
func (Driver) BuyerCanceled(code string) bool { return code == codeCanceled }

// Authorization implements [gateway.Driver].
func (Driver) Authorization(fields gateway.Fields) (string, error) {
	return fields["pg_token"], payment.CheckPaymentKey("pg_token", fields["pg_token"])
}

// Verify implements [gateway.Gateway]. Kakao Pay signs nothing, and itself refuses a token that is not the tid's.
func (g *Gateway) Verify(gateway.Authentication) error { return nil }
