package kakaopay

import (
	"cmp"

	"hanbeon/shared/gateway/gatewayhttp"
	"hanbeon/shared/payments/payment"
)

// cardObjects describe the card of a payment. An approval has the first, and a look-up may have the second.
type cardObjects struct {
	Card struct {
		Issuer         string             `json:"kakaopay_issuer_corp"`
		ApprovalNumber gatewayhttp.Text   `json:"approved_id"`
		Months         gatewayhttp.Number `json:"install_month"`
	} `json:"card_info"`
	SelectedCard struct {
		Issuer string             `json:"card_corp_name"`
		Months gatewayhttp.Number `json:"install_month"`
	} `json:"selected_card_info"`
}

func (p paymentObject) details() payment.Details {
	d := payment.Details{
		Kind: payment.MethodEasyPay, EasyPayProvider: payment.PayByKakaoPay.Korean(), Discount: p.Amount.Discount.Won(),
		Issuer: cmp.Or(p.Card.Issuer, p.SelectedCard.Issuer), ApprovalNumber: string(p.Card.ApprovalNumber),
		Installments: cmp.Or(p.Card.Months.Count(), p.SelectedCard.Months.Count()),
		PointAmount:  p.Amount.Point.Won() + p.Amount.Discount.Won(),
	}
	// For any other method, neither amount is set. The parts then do not add up to the total, and no split is stored.
	switch rest := p.Amount.Total.Won() - d.PointAmount; p.Method {
	case "CARD":
		d.CardAmount = rest
	case "MONEY":
		d.WalletAmount = rest
	}
	return d
}

// MethodKind implements [gateway.Driver]. A card and Kakao Pay's money are both paid through the wallet.
func (Driver) MethodKind(string) payment.MethodKind { return payment.MethodEasyPay }
