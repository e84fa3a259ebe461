package payment

import (
	"cmp"
	"regexp"
	"strings"

	"hanbeon/shared/base/money"
	"hanbeon/shared/base/text"
)

// MethodKind is how the buyer paid, in the same words for every gateway.
type MethodKind string

// The kinds of method.
const (
	MethodCard           MethodKind = "card"
	MethodEasyPay        MethodKind = "easy_pay"
	MethodTransfer       MethodKind = "transfer"
	MethodVirtualAccount MethodKind = "virtual_account"
	MethodPhone          MethodKind = "phone"
	MethodGift           MethodKind = "gift"
	MethodOther          MethodKind = "other"
)

var methodNames = map[MethodKind]string{
	MethodCard: "카드", MethodEasyPay: "간편결제", MethodTransfer: "계좌이체", MethodVirtualAccount: "가상계좌", MethodPhone: "휴대폰", MethodGift: "상품권",
}

// Korean names the method for buyers and staff. It is empty for [MethodOther].
func (k MethodKind) Korean() string { return methodNames[k] }

// Details are the facts about a payment that a receipt shows. A field is set only if the gateway reported it.
// No decision about money depends on them.
type Details struct {
	Kind MethodKind `store:"kind"`
	// Issuer is the Korean name of the card company, or of the bank for a transfer.
	Issuer         string `store:"issuer,omitempty"`
	CardNumber     string `store:"card,omitempty"`
	ApprovalNumber string `store:"approval,omitempty"`
	// Installments is the number of monthly instalments. It is 0 for a card payment in one sum.
	Installments      *int         `store:"months,omitempty"`
	EasyPayProvider   string       `store:"easyPay,omitempty"`
	Discount          money.Won    `store:"discount,omitempty"`
	PartialRefundable *bool        `store:"partial,omitempty"`
	CashReceipt       *CashReceipt `store:"cashReceipt,omitempty"`
	// The split of a wallet's payment: what its card paid, its money or linked account, and its points or coupons.
	// The parts add up to the amount, or are all zero.
	CardAmount   money.Won `store:"byCard,omitempty"`
	WalletAmount money.Won `store:"byWallet,omitempty"`
	PointAmount  money.Won `store:"byPoints,omitempty"`
}

// walletNames maps the names that gateways have for a wallet, in upper case and without spaces, to our name for it.
var walletNames = map[string]string{
	"KAKAOPAY": "카카오페이", "NAVERPAY": "네이버페이", "TOSSPAY": "토스페이", "토스결제": "토스페이", "PAYCO": "페이코", "SAMSUNGPAY": "삼성페이",
	"APPLEPAY": "애플페이", "SSG": "SSG페이", "SSGPAY": "SSG페이", "LPAY": "엘페이", "PINPAY": "핀페이",
}

// WalletName returns the Korean name of the wallet that a gateway calls name, or "" if it is not in the table.
func WalletName(name string) string {
	return walletNames[strings.ToUpper(strings.ReplaceAll(name, " ", ""))]
}

// longestInstallments is far above any real plan, so that only impossible values are dropped.
const longestInstallments = 99

// Sanitized returns the details to store. It truncates long text, masks the card number and drops impossible
// values.
func (d Details) Sanitized(amount money.Won, byAccount bool) *Details {
	if byAccount {
		// Nothing more is known about a virtual account until it receives a deposit. An order can have many
		// accounts, so only the kind is stored.
		return &Details{Kind: MethodVirtualAccount}
	}
	if d.Kind == "" {
		d.Kind = MethodOther
	}
	d.EasyPayProvider = sanitizedWord(cmp.Or(WalletName(d.EasyPayProvider), d.EasyPayProvider))
	d.Issuer = sanitizedWord(d.Issuer)
	d.ApprovalNumber = sanitizedWord(d.ApprovalNumber)
	d.CardNumber = sanitizedWord(maskCardNumber(d.CardNumber))
	d.CashReceipt = d.CashReceipt.Sanitized()
	if months := d.Installments; months != nil && (*months < 0 || *months > longestInstallments) {
		d.Installments = nil
	}
	if d.Discount < 0 || d.Discount > amount {
		d.Discount = 0
	}
	if !d.splitAddsUpTo(amount) {
		d = d.WithoutSplit()
	}
	return &d
}

func (d Details) splitAddsUpTo(amount money.Won) bool {
	for _, part := range []money.Won{d.CardAmount, d.WalletAmount, d.PointAmount} {
		if part < 0 || part > amount {
			return false
		}
		amount -= part
	}
	return amount == 0
}

// WithoutSplit returns the details without the parts of a wallet's payment.
func (d Details) WithoutSplit() Details {
	d.CardAmount, d.WalletAmount, d.PointAmount = 0, 0, 0
	return d
}

func sanitizedWord(input string) string {
	return text.TruncateBytes(text.OneLine(input), text.MaxWordBytes)
}

func sanitizedURL(url string) string {
	if len(url) > maxURL || !text.IsWebURL(url) {
		return ""
	}
	return url
}

var notDigits = regexp.MustCompile(`\D`)

// maskCardNumber hides the middle of a card number that a gateway sent unmasked, because a whole number must
// never be stored. A number that the gateway masked shows at most 12 digits, and is left as it is.
func maskCardNumber(number string) string {
	const mostShown, head, tail = 12, 6, 4
	digits := notDigits.ReplaceAllString(number, "")
	if len(digits) <= mostShown {
		return number
	}
	return digits[:head] + strings.Repeat("*", len(digits)-head-tail) + digits[len(digits)-tail:]
}

// PresentDetails returns the details that were stored with the outcome, with the gateway's cash receipt as it is known now.
func (a *Attempt) PresentDetails() *Details {
	details := clonePointer(a.Details)
	if details == nil {
		return nil
	}
	details.CashReceipt = a.namedReceipt()
	if a.GatewayReceipt != nil && a.GatewayReceipt.Issued == 0 {
		details.CashReceipt = nil
	}
	return details
}
