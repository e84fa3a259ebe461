package nicepay

import (
	"cmp"
	"strings"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/text"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// maxGoodsNameBytes is counted in UTF-8. The name then also fits if NICEPAY counts in EUC-KR.
const maxGoodsNameBytes = 40

// goodsName fits an order's name to NICEPAY's length, and replaces the characters that NICEPAY forbids.
func goodsName(name string) string {
	name = strings.NewReplacer(`"`, "-", "|", "-", "¦", "-").Replace(name)
	return strings.TrimSpace(text.TruncateBytes(name, maxGoodsNameBytes))
}

// payRequest is the argument of AUTHNICE.requestPay. The page must add `method` and `fnError`.
type payRequest struct {
	ClientID  string    `json:"clientId"`
	OrderID   string    `json:"orderId"`
	Amount    money.Won `json:"amount"`
	GoodsName string    `json:"goodsName"`
	ReturnURL string    `json:"returnUrl"`
	TaxFree   money.Won `json:"taxFreeAmt,omitempty"`
}

// Window implements [gateway.Gateway].
func (g *Gateway) Window(order *payment.Order, attempt *payment.Attempt, returnURL string) gateway.Window {
	return gateway.Window{ClientKey: g.config.ClientKey, Amount: order.Amount, Request: payRequest{
		ClientID: g.config.ClientKey, OrderID: attempt.PGOrderID, Amount: order.Amount,
		GoodsName: goodsName(order.WindowName()), ReturnURL: returnURL, TaxFree: order.TaxFree,
	}}
}

// Methods implements [gateway.Driver].
func (Driver) Methods() []payment.Method {
	return []payment.Method{
		payment.PayByCard, payment.PayByKakaoPay, payment.PayByNaverPay, payment.PayByPayco, payment.PayBySamsungPay, payment.PayByEasyPay,
		payment.PayByTransfer, payment.PayByVirtualAccount, payment.PayByPhone,
	}
}

// ReturnFields implements [gateway.Driver].
func (Driver) ReturnFields() []string {
	return []string{"tid", "authResultCode", "authToken", "clientId", "signature"}
}

// ReadReturn implements [gateway.Driver].
func (Driver) ReadReturn(fields gateway.Fields) (authenticated bool, failure apperr.Reason) {
	return fields["authResultCode"] == success, apperr.Reason{Code: fields["authResultCode"], Message: fields["authResultMsg"]}
}

// BuyerCanceled implements [gateway.Driver].
func (Driver) BuyerCanceled(code string) bool { return codes[code].buyerCanceled }

// Authorization implements [gateway.Driver]. NICEPAY calls the payment key tid, and a shop may send it to us
// under either name.
func (Driver) Authorization(fields gateway.Fields) (string, error) {
	tid := cmp.Or(fields["paymentKey"], fields["tid"])
	if tid == "" && fields["authResultCode"] != "" {
		return "", apperr.Invalidf("tid is missing, as it is when authResultCode says that the buyer was not authenticated; prepare again")
	}
	return tid, payment.CheckPaymentKey("paymentKey (tid for NICEPAY)", tid)
}

// Verify implements [gateway.Gateway]. The signature covers neither the tid nor the order id, so a buyer
// could change them. The caller must therefore check the approval's reply too.
func (g *Gateway) Verify(auth gateway.Authentication) error {
	switch fields := auth.Fields; {
	case fields["authResultCode"] != success:
		return apperr.Invalidf("authResultCode must be %s: the buyer was not authenticated, so prepare again", success)
	case fields["clientId"] != g.config.ClientKey:
		return apperr.Errorf(apperr.CodeBadSignature, "clientId is not this shop's client key")
	case !g.signatureMatches(fields["signature"], fields["authToken"], fields["clientId"], auth.Amount.Digits()):
		return apperr.Errorf(apperr.CodeBadSignature, "signature does not match authToken, clientId and amount")
	case strings.EqualFold(auth.Authorization, "netcancel") || strings.ContainsAny(auth.Authorization, ".;%"):
		// The tid becomes the last segment of the approval's path. Such a value could reach another endpoint,
		// for example /v1/payments/netcancel.
		return apperr.Invalidf("tid is not one that NICEPAY issues")
	}
	return nil
}
