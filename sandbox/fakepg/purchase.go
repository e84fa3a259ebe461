package fakepg

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Purchase is what a browser gives the payment window. The gateway does not compare it with the shop's order.
type Purchase struct {
	OrderID string `json:"orderId"`
	// Key is for a gateway at which payments begin with a call. It names the payment, if that is not the newest
	// under the order id.
	Key     string `json:"key"`
	Amount  int64  `json:"amount"`
	TaxFree int64  `json:"taxFreeAmount"`
	Method  Method `json:"method"`
	// Wallet and Funding are for [EasyPay]. The defaults are Kakao Pay and a card.
	Wallet  Wallet  `json:"wallet"`
	Funding Funding `json:"funding"`
	// Points is how much of [FundedMixed] the points pay. Zero means a fifth.
	Points int64 `json:"pointAmount"`
	// TaxExempt is the part that is outside VAT, such as a cup deposit. Only a gateway that knows of such a part shows it.
	TaxExempt int64 `json:"taxExemptionAmount"`
	// Installments counts the months that a card is paid in.
	Installments int `json:"installments"`
	// Discount is the part that the card's issuer pays. The shop gets the whole amount.
	Discount int64 `json:"discountAmount"`
	// CashReceipt asks the gateway for its own receipt. A transfer or a wallet's balance gets it at once, and an account
	// with its deposit. ReceiptType is personal if empty. The gateway's replies show the receipt ReceiptDelaySeconds late.
	CashReceipt         bool        `json:"cashReceipt"`
	ReceiptType         ReceiptType `json:"cashReceiptType"`
	ReceiptDelaySeconds int64       `json:"cashReceiptDelaySeconds"`
	// Escrow is for a card, a transfer or an account. EscrowProducts counts its products, and zero means one.
	Escrow         bool `json:"escrow"`
	EscrowProducts int  `json:"escrowProducts"`
	// ValidSeconds is a virtual account's life. Zero means seven days.
	ValidSeconds int64 `json:"validSeconds"`
	// NeverLapses keeps the authentication good for a sample that may be used hours later.
	NeverLapses bool `json:"-"`
	// Merchant is empty for the main account. CustomerKey is set on the charge of a saved card. OrderName is set if
	// the merchant's call had one.
	Merchant, CustomerKey, OrderName string `json:"-"`
}

// withDefaults fills in what a purchase has left out. A wallet or a funding implies [EasyPay].
func (p Purchase) withDefaults() Purchase {
	if p.Wallet != "" || p.Funding != "" {
		p.Method = cmp.Or(p.Method, EasyPay)
	}
	p.Method = cmp.Or(p.Method, Card)
	if p.Method == EasyPay {
		p.Wallet, p.Funding = cmp.Or(p.Wallet, KakaoPay), cmp.Or(p.Funding, FundedByCard)
	}
	p.Escrow = p.Escrow && p.Method != EasyPay && p.Method != Phone
	return p
}

// getsReceipt reports whether the gateway issues its own cash receipt when the money comes in.
func (p Purchase) getsReceipt() bool { return p.CashReceipt && !p.ByCard() && p.Method != Phone }

// Check validates a purchase that a person or a page has sent to the sandbox.
func (p Purchase) Check() error {
	const maxProducts = 100
	asksEscrow := p.Escrow
	p = p.withDefaults()
	switch {
	case p.OrderID == "" || p.Amount < 1 || p.TaxFree < 0 || p.TaxFree > p.Amount || !slices.Contains(Methods(), p.Method):
		return fmt.Errorf("orderId and amount are required, taxFreeAmount is at most amount, and method is one of %v; a wallet's name goes in wallet", Methods())
	case p.Points < 0 || p.Points > p.Amount || p.TaxExempt < 0 || p.TaxExempt > p.Amount-p.TaxFree:
		return errors.New("pointAmount is at most amount, and taxExemptionAmount at most its taxable part")
	case p.Method != EasyPay && (p.Wallet != "" || p.Funding != ""):
		return errors.New("wallet and funding are for the method easy_pay")
	case p.Method == EasyPay && (!slices.Contains(Wallets(), p.Wallet) || !slices.Contains(Fundings(), p.Funding)):
		return fmt.Errorf("wallet is one of %v, and funding is one of %v", Wallets(), Fundings())
	case (p.Wallet == SamsungPay || p.Wallet == ApplePay) && p.Funding != FundedByCard:
		return fmt.Errorf("%s holds only cards, so funding must be card", p.Wallet)
	case p.Installments < 0 || p.Discount < 0 || p.Discount > p.Parts().Card || !p.ByCard() && p.Installments+int(p.Discount) > 0:
		return errors.New("installments and discountAmount are for a card, alone or in a wallet, and the discount is at most what the card pays")
	case asksEscrow && !p.Escrow, p.EscrowProducts < 0, p.EscrowProducts > maxProducts:
		return fmt.Errorf("escrow is for card, transfer and virtual_account, and escrowProducts is at most %d", maxProducts)
	case !slices.Contains([]ReceiptType{"", PersonalReceipt, BusinessReceipt}, p.ReceiptType), p.ReceiptDelaySeconds < 0:
		return errors.New("cashReceiptType is personal or business, and cashReceiptDelaySeconds is at least 0")
	}
	return nil
}
