package fakepg

import (
	"cmp"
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
