package toss

import (
	"cmp"

	"hanbeon/shared/gateway/gatewayhttp"
	"hanbeon/shared/payments/payment"
)

// issuers maps Toss's card company codes to display names. NICEPAY uses the same numbers for other companies.
var issuers = map[string]string{
	"11": "KB국민", "41": "신한", "51": "삼성", "61": "현대", "71": "롯데", "21": "하나", "31": "비씨", "3K": "기업비씨",
	"W1": "우리", "33": "우리", "91": "NH농협", "36": "씨티", "34": "수협", "62": "신협", "38": "새마을금고", "46": "광주",
	"35": "전북", "42": "제주", "30": "KDB산업", "37": "우체국", "39": "저축은행", "15": "카카오뱅크", "3A": "케이뱅크", "24": "토스뱅크",
	"3C": "유니온페이", "4V": "비자", "4M": "마스터", "6D": "다이너스", "7A": "아멕스", "4J": "JCB",
	// API versions before 2022-11-16 send a short name instead of a code. Most short names are already the
	// display name, and these are the exceptions.
	"국민": "KB국민", "농협": "NH농협", "산업": "KDB산업", "새마을": "새마을금고", "저축": "저축은행", "BC": "비씨",
}

var methodKinds = map[string]payment.MethodKind{
	"카드": payment.MethodCard, "간편결제": payment.MethodEasyPay, "계좌이체": payment.MethodTransfer,
	"가상계좌": payment.MethodVirtualAccount, "휴대폰": payment.MethodPhone,
	"문화상품권": payment.MethodGift, "도서문화상품권": payment.MethodGift, "게임문화상품권": payment.MethodGift,
}

var cashReceiptTypes = map[string]payment.CashReceiptType{"소득공제": payment.CashReceiptPersonal, "지출증빙": payment.CashReceiptBusiness}

type cardObject struct {
	IssuerCode gatewayhttp.Text   `json:"issuerCode"`
	Company    string             `json:"company"`
	Number     gatewayhttp.Text   `json:"number"`
	ApproveNo  gatewayhttp.Text   `json:"approveNo"`
	Months     gatewayhttp.Number `json:"installmentPlanMonths"`
	Amount     gatewayhttp.Number `json:"amount"`
	// Old API versions put the receipt's URL here instead of on the payment.
	ReceiptURL string `json:"receiptUrl"`
}

// methodObjects are the parts of a payment that say how it was paid.
type methodObjects struct {
	Card    cardObject `json:"card"`
	EasyPay struct {
		Provider string `json:"provider"`
		// Amount is the wallet's money or linked account. Discount is its points and coupons.
		Amount   gatewayhttp.Number `json:"amount"`
		Discount gatewayhttp.Number `json:"discountAmount"`
	} `json:"easyPay"`
	Transfer struct {
		BankCode gatewayhttp.Text `json:"bankCode"`
		Bank     string           `json:"bank"`
	} `json:"transfer"`
	Gift struct {
		ApproveNo gatewayhttp.Text `json:"approveNo"`
	} `json:"giftCertificate"`
	Discount struct {
		Amount gatewayhttp.Number `json:"amount"`
	} `json:"discount"`
	CashReceipt struct {
		Type   string           `json:"type"`
		Number gatewayhttp.Text `json:"issueNumber"`
		URL    string           `json:"receiptUrl"`
	} `json:"cashReceipt"`
	Partial gatewayhttp.Text `json:"isPartialCancelable"`
}

func (m methodObjects) details(method string) payment.Details {
	issuer := cmp.Or(string(m.Card.IssuerCode), m.Card.Company)
	bank := cmp.Or(string(m.Transfer.BankCode), m.Transfer.Bank)
	knownBank, _ := payment.FindBank(bank)
	d := payment.Details{
		Kind: methodKinds[method], Issuer: cmp.Or(issuers[issuer], issuer, knownBank.Name, bank),
		CardNumber: string(m.Card.Number), ApprovalNumber: string(cmp.Or(m.Card.ApproveNo, m.Gift.ApproveNo)), Installments: m.Card.Months.Count(),
		EasyPayProvider: m.EasyPay.Provider, Discount: m.Discount.Amount.Won() + m.EasyPay.Discount.Won(), PartialRefundable: m.Partial.Bool(),
		CashReceipt: m.cashReceipt(),
	}
	if d.EasyPayProvider != "" {
		d.Kind = payment.MethodEasyPay
		d.CardAmount, d.WalletAmount, d.PointAmount = m.Card.Amount.Won(), m.EasyPay.Amount.Won(), m.EasyPay.Discount.Won()
	}
	return d
}

// cashReceipt returns the receipt that Toss has issued for the payment itself, or nil.
func (m methodObjects) cashReceipt() *payment.CashReceipt {
	r := m.CashReceipt
	if r.Number == "" && cashReceiptTypes[r.Type] == "" {
		return nil
	}
	return &payment.CashReceipt{Type: cashReceiptTypes[r.Type], IssueNumber: string(r.Number), URL: r.URL}
}

// MethodKind implements [gateway.Driver].
func (Driver) MethodKind(method string) payment.MethodKind { return methodKinds[method] }
