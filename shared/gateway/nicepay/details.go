package nicepay

import (
	"cmp"
	"fmt"
	"strings"

	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway/gatewayhttp"
	"hanbeon/shared/payments/payment"
)

// issuers maps NICEPAY's card company codes to display names. Toss uses the same numbers for other companies.
var issuers = map[string]string{
	"02": "KB국민", "06": "신한", "04": "삼성", "07": "현대", "08": "롯데", "16": "하나", "03": "하나", "01": "비씨",
	"15": "우리", "12": "NH농협", "11": "씨티", "13": "수협", "14": "신협", "35": "새마을금고", "21": "광주", "22": "전북",
	"23": "제주", "36": "KDB산업", "24": "KDB산업", "32": "우체국", "33": "저축은행", "37": "카카오뱅크", "38": "케이뱅크", "34": "유니온페이",
	"25": "비자", "26": "마스터", "27": "다이너스", "28": "아멕스", "29": "JCB", "31": "OK캐쉬백",
}

// balances maps the card company codes that stand for a wallet's own balance to that wallet's payMethod.
var balances = map[string]string{"39": "payco", "40": "kakaopay", "41": "ssgpay", "42": "naverpay", "46": "tosspay"}

var methodKinds = map[string]payment.MethodKind{
	"card": payment.MethodCard, "bank": payment.MethodTransfer, "vbank": payment.MethodVirtualAccount, "cellphone": payment.MethodPhone,
}

var cashReceiptTypes = map[string]payment.CashReceiptType{"individual": payment.CashReceiptPersonal, "company": payment.CashReceiptBusiness}

// methodObjects are the parts of a payment that say how it was paid.
type methodObjects struct {
	ApproveNo gatewayhttp.Text `json:"approveNo"`
	Card      struct {
		Code    gatewayhttp.Text   `json:"cardCode"`
		Name    string             `json:"cardName"`
		Number  gatewayhttp.Text   `json:"cardNum"`
		Months  gatewayhttp.Number `json:"cardQuota"`
		Partial gatewayhttp.Text   `json:"canPartCancel"`
	} `json:"card"`
	Bank struct {
		Code gatewayhttp.Text `json:"bankCode"`
		Name string           `json:"bankName"`
	} `json:"bank"`
	Coupon struct {
		Amount gatewayhttp.Number `json:"couponAmt"`
	} `json:"coupon"`
	IssuedCashReceipt gatewayhttp.Text `json:"issuedCashReceipt"`
	CashReceipts      []paymentReceipt `json:"cashReceipts"`
}

func (m methodObjects) details(method string, amount money.Won) payment.Details {
	bank, _ := payment.FindBank(string(m.Bank.Code))
	// If the code arrived as a JSON number, it has lost its leading zero, which is restored here.
	code := fmt.Sprintf("%02s", m.Card.Code)
	d := payment.Details{
		Kind: Driver{}.MethodKind(method), EasyPayProvider: payment.WalletName(method),
		Issuer:     cmp.Or(issuers[code], m.Card.Name, string(m.Card.Code), bank.Name, m.Bank.Name, string(m.Bank.Code)),
		CardNumber: string(m.Card.Number), ApprovalNumber: string(m.ApproveNo), Installments: m.Card.Months.Count(),
		Discount: m.Coupon.Amount.Won(), PartialRefundable: m.Card.Partial.Bool(), CashReceipt: m.cashReceipt(),
	}
	// If a wallet's balance has paid in full, NICEPAY reports a card with a special company code. It does not distinguish
	// the wallet's points from its money. A real card in a wallet gets no split, because NICEPAY does not say whether
	// points paid a part.
	if wallet := balances[code]; wallet != "" {
		d.Kind, d.EasyPayProvider = payment.MethodEasyPay, payment.WalletName(wallet)
		d.Issuer, d.CardNumber, d.Installments = "", "", nil
		d.WalletAmount, d.PointAmount = amount-d.Discount, d.Discount
	}
	return d
}

// cashReceipt returns the first valid receipt that NICEPAY has issued for the payment itself, or nil. The list also
// holds receipts that failed or that a refund cancelled.
func (m methodObjects) cashReceipt() *payment.CashReceipt {
	for _, r := range m.CashReceipts {
		if r.Status == "issued" || r.Status == "issueRequested" {
			return &payment.CashReceipt{Type: cashReceiptTypes[strings.ToLower(r.Type)], IssueNumber: string(r.Number), URL: r.URL}
		}
	}
	return nil
}

// MethodKind implements [gateway.Driver].
func (Driver) MethodKind(method string) payment.MethodKind {
	if payment.WalletName(method) != "" {
		return payment.MethodEasyPay
	}
	return methodKinds[method]
}
