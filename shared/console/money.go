package console

import (
	"slices"

	"hanbeon/shared/payment"
)

// money sums an order's ledger up from the buyer's side, to answer "I was charged twice".
type money struct {
	Charges int
	// Charged, Returned and Refunded are all positive. Returned is money that never paid for the order.
	Charged, Returned, Refunded payment.Won
	// Net is what the buyer is out of pocket.
	Net       payment.Won
	Sentences []string
}

func moneyOf(l language, o *payment.Order) (m money) {
	var stray payment.Won
	for i, e := range o.Entries {
		if e.Reverses > 0 || o.Entries.IsReversed(i+1) {
			continue
		}
		switch m.Net += e.Amount; e.Kind {
		case payment.EntryCharge:
			m.Charges, m.Charged = m.Charges+1, m.Charged+e.Amount
		case payment.EntryReturn:
			m.Returned -= e.Amount
		default:
			m.Refunded -= e.Amount
		}
		if !e.Sale {
			stray += e.Amount
		}
	}

	say := func(ko, en string, args ...any) { m.Sentences = append(m.Sentences, l.t(ko, en, args...)) }
	unknown := slices.ContainsFunc(o.Attempts, func(a payment.Attempt) bool {
		return o.ChargedAt(&a).IsZero() && (a.Status == payment.AttemptInProgress || a.Status.Public() == payment.AttemptNetCanceling)
	})
	switch {
	case m.Charges == 0 && unknown:
		say("구매자에게 청구됐는지 아직 알 수 없습니다.", "It is not known yet whether the buyer was charged.")
	case m.Charges == 0:
		say("구매자에게 청구된 금액이 없습니다.", "The buyer has not been charged.")
	case m.Charges == 1:
		say("구매자에게 한 번 청구됐습니다.", "The buyer was charged once.")
	default:
		say("구매자에게 %d번 청구됐습니다.", "The buyer was charged %d times.", m.Charges)
	}
	if m.Returned > 0 {
		say("주문에 쓰이지 않은 %s은 돌려줬습니다.", "%s that did not pay for the order has been returned.", l.won(m.Returned))
	}
	if stray > 0 {
		say("%s은 아직 돌려줘야 합니다.", "%s has yet to go back.", l.won(stray))
	}
	if m.Refunded > 0 {
		say("%s을 환불했습니다.", "%s has been refunded.", l.won(m.Refunded))
	}
	if r := o.UnsettledRefund(); r != nil {
		say("%s 환불은 결과를 확인하는 중입니다.", "The outcome of a refund of %s is unknown.", l.won(r.Amount))
	}
	if m.Charges > 0 && unknown {
		say("결과를 확인 중인 시도가 있어 청구가 더 있을 수 있습니다.", "An attempt's outcome is unknown, so there may be a further charge.")
	}
	return m
}
