package toss

import (
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/text"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

const maxOrderName = 100

type amount struct {
	Currency string    `json:"currency"`
	Value    money.Won `json:"value"`
}

// paymentRequest is the argument of the SDK's requestPayment, for both the widget and the payment window. For
// the payment window, the page must add `method`.
type paymentRequest struct {
	OrderID    string    `json:"orderId"`
	OrderName  string    `json:"orderName"`
	SuccessURL string    `json:"successUrl"`
	FailURL    string    `json:"failUrl"`
	TaxFree    money.Won `json:"taxFreeAmount,omitempty"`
	// Amount is omitted for a widget key, because the widget takes the amount through setAmount.
	Amount *amount `json:"amount,omitempty"`
}

// Window implements [gateway.Gateway].
func (g *Gateway) Window(order *payment.Order, attempt *payment.Attempt, returnURL string) gateway.Window {
	price := amount{Currency: "KRW", Value: order.Amount}
	request := paymentRequest{
		OrderID: attempt.PGOrderID, OrderName: text.Truncate(order.WindowName(), maxOrderName),
		SuccessURL: returnURL, FailURL: returnURL, TaxFree: order.TaxFree,
	}
	if keyKind(g.config.ClientKey) != "gck" {
		request.Amount = &price
	}
	return gateway.Window{ClientKey: g.config.ClientKey, Amount: price, Request: request}
}

// Methods implements [gateway.Driver].
func (Driver) Methods() []payment.Method { return payment.Methods() }

// CheckMethod implements [gateway.MethodRestricter]. The widget's window lists the methods of the shop's contract,
// and takes no argument that picks a wallet.
func (g *Gateway) CheckMethod(method payment.Method) error {
	if keyKind(g.config.ClientKey) == "gck" && payment.WalletName(string(method)) != "" {
		return apperr.Invalidf("method: %s cannot open %s directly with a widget key (gck); use easy_pay, where the buyer "+
			"chooses the wallet, or another gateway, or Toss's ck and sk keys", Name, method)
	}
	return nil
}

// ReturnFields implements [gateway.Driver].
func (Driver) ReturnFields() []string { return []string{"paymentKey", "paymentType"} }

// ReadReturn implements [gateway.Driver]. The window returns to the same URL on success and on failure, so
// the fields decide which it was.
func (Driver) ReadReturn(fields gateway.Fields) (authenticated bool, failure apperr.Reason) {
	return fields["paymentKey"] != "", apperr.Reason{Code: fields["code"], Message: fields["message"]}
}

// BuyerCanceled implements [gateway.Driver].
func (Driver) BuyerCanceled(code string) bool { return codes[code].buyerCanceled }

// Authorization implements [gateway.Driver].
func (Driver) Authorization(fields gateway.Fields) (string, error) {
	return fields["paymentKey"], payment.CheckPaymentKey("paymentKey", fields["paymentKey"])
}

// Verify implements [gateway.Gateway]. Toss does not sign the browser's fields, so there is no signature to
// check.
func (g *Gateway) Verify(auth gateway.Authentication) error {
	if auth.Fields["paymentType"] == "BRANDPAY" {
		return apperr.Invalidf("paymentType BRANDPAY is not supported; turn BrandPay off in the widget's settings")
	}
	return nil
}
