package fakepg

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Wallet is an easy-pay service, under the name that openWindow has for it.
type Wallet string

// The wallets.
const (
	KakaoPay   Wallet = "kakaopay"
	NaverPay   Wallet = "naverpay"
	TossPay    Wallet = "tosspay"
	Payco      Wallet = "payco"
	SamsungPay Wallet = "samsungpay"
	ApplePay   Wallet = "applepay"
)

// Wallets lists the wallets.
func Wallets() []Wallet { return []Wallet{KakaoPay, NaverPay, TossPay, Payco, SamsungPay, ApplePay} }

// Funding is what a wallet pays with.
type Funding string

// The kinds of funding. FundedMixed pays a part with points, and the rest by card.
const (
	FundedByCard   Funding = "card"
	FundedByMoney  Funding = "money"
	FundedByPoints Funding = "points"
	FundedMixed    Funding = "mixed"
)

// Fundings lists the kinds of funding.
func Fundings() []Funding {
	return []Funding{FundedByCard, FundedByMoney, FundedByPoints, FundedMixed}
}

// Parts divides an amount by what paid it.
type Parts struct{ Card, Money, Points int64 }

// withDefaults fills in what a purchase has left out. A wallet or a funding implies [EasyPay].
func (p Purchase) withDefaults() Purchase {
	if p.Wallet != "" || p.Funding != "" {
		p.Method = cmp.Or(p.Method, EasyPay)
	}
	if p.Method = cmp.Or(p.Method, Card); p.Method == EasyPay {
		p.Wallet, p.Funding = cmp.Or(p.Wallet, KakaoPay), cmp.Or(p.Funding, FundedByCard)
	}
	p.Escrow = p.Escrow && p.Method != EasyPay && p.Method != Phone
	return p
}

// ByCard reports whether a card pays all or some of the purchase.
func (p Purchase) ByCard() bool {
	p = p.withDefaults()
	return p.Method == Card || p.Funding == FundedByCard || p.Funding == FundedMixed
}

// Parts says what pays a purchase by card or by wallet.
func (p Purchase) Parts() Parts {
	switch p.Funding {
	case FundedByMoney:
		return Parts{Money: p.Amount}
	case FundedByPoints:
		return Parts{Points: p.Amount}
	case FundedMixed:
		points := cmp.Or(p.Points, p.Amount/5)
		return Parts{Card: p.Amount - points, Points: points}
	default:
		return Parts{Card: p.Amount}
	}
}

// PointsRefunded returns how much of the payment's nth cancel went back as points. No vendor documents the
// order in which the parts go back. Here the points go last.
func (p Payment) PointsRefunded(n int) int64 { return p.refundedOfLast(p.Parts().Points, n) }

// TaxExemptRefunded is [Payment.PointsRefunded] for the tax-exempt part.
func (p Payment) TaxExemptRefunded(n int) int64 { return p.refundedOfLast(p.TaxExempt, n) }

// refundedOfLast returns how much the nth cancel took of a part that goes back after everything else.
func (p Payment) refundedOfLast(part int64, n int) int64 {
	within := func(cancels []Entry) int64 { return max(-Entries(cancels).Net()-(p.Amount-part), 0) }
	return within(p.Cancels[:n+1]) - within(p.Cancels[:n])
}

// Check validates a purchase that a person or a page has sent to the sandbox.
func (p Purchase) Check() error {
	const maxProducts = 100
	asksEscrow := p.Escrow
	switch p = p.withDefaults(); {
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
