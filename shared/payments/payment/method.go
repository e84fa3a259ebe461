package payment

import (
	"slices"

	"hanbeon/shared/base/apperr"
)

// Method is a way to pay that a buyer can choose before the payment window opens. [MethodKind] is how the buyer
// then paid, as the gateway reports it.
type Method string

// The ways to pay. PayByEasyPay leaves the choice of a wallet to the gateway's window.
const (
	PayByCard           Method = "card"
	PayByKakaoPay       Method = "kakaopay"
	PayByNaverPay       Method = "naverpay"
	PayByTossPay        Method = "tosspay"
	PayByPayco          Method = "payco"
	PayBySamsungPay     Method = "samsungpay"
	PayByApplePay       Method = "applepay"
	PayByEasyPay        Method = "easy_pay"
	PayByTransfer       Method = "transfer"
	PayByVirtualAccount Method = "virtual_account"
	PayByPhone          Method = "phone"
)

var methodTitles = map[Method]string{
	PayByCard: "신용·체크카드", PayByKakaoPay: "카카오페이", PayByNaverPay: "네이버페이", PayByTossPay: "토스페이", PayByPayco: "페이코",
	PayBySamsungPay: "삼성페이", PayByApplePay: "Apple Pay", PayByEasyPay: "간편결제", PayByTransfer: "계좌이체", PayByVirtualAccount: "가상계좌", PayByPhone: "휴대폰",
}

// Methods returns every way to pay.
func Methods() []Method {
	return []Method{
		PayByCard, PayByKakaoPay, PayByNaverPay, PayByTossPay, PayByPayco, PayBySamsungPay, PayByApplePay, PayByEasyPay,
		PayByTransfer, PayByVirtualAccount, PayByPhone,
	}
}

// Korean names the method for buyers and staff.
func (m Method) Korean() string { return methodTitles[m] }

// Check validates a method that was given in the named field.
func (m Method) Check(field string) error {
	if !slices.Contains(Methods(), m) {
		return apperr.Invalidf("%s must be one of %v", field, Methods())
	}
	return nil
}
