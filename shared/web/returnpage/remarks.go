package returnpage

import (
	"cmp"
	"slices"

	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/pagekit"
)

// withRemarks puts what happened to the buyer's money and accounts before the notice's message. The buyer must learn
// that in every state of the order.
func (s Situation) withRemarks(n Notice) Notice {
	remarks, settled := s.Remarks()
	if remarks == "" {
		return n
	}
	n.Message, n.Final = pagekit.Lines(remarks, n.Message), n.Final && settled
	return n.leavingAfterReading()
}

// Remarks explains what happened to the buyer's attempt. While the order is unpaid it also covers the other
// attempts, since a buyer who reads only "not paid" would think that nothing was taken. settled is false while
// money is still being returned.
func (s Situation) Remarks() (text string, settled bool) {
	o, paid := s.Order, s.wasPaid()
	text, settled = attemptRemark(o, s.Attempt)
	var undone, accountClosed, ownOrLater bool
	for i := range o.Attempts {
		a := &o.Attempts[i]
		own := a == s.Attempt
		ownOrLater = ownOrLater || own
		if (own || !paid) && depositUndone(o, a) {
			undone = true
		}
		// Unless the buyer's own attempt holds the order, its page may also have shown the account of a later attempt.
		mayHaveSeen := !paid || ownOrLater && s.Attempt != o.ActiveAttempt()
		if mayHaveSeen && a.Account != nil && a.Closed() {
			accountClosed = true
		}
		if !own && !paid {
			remark, returned := otherAttemptRemark(o, a)
			text, settled = pagekit.Lines(text, remark), settled && returned
		}
	}
	if undone {
		text = pagekit.Lines(text, "은행에서 입금이 취소되었습니다. 출금 내역을 확인해 주세요.")
	}
	if accountClosed {
		text = pagekit.Lines(text, "앞서 안내한 가상계좌는 닫혔습니다. 그 계좌에는 입금하지 마세요.")
	}
	return text, settled
}

// depositUndone reports whether the bank took the attempt's deposit back, and no deposit has been made since.
func depositUndone(o *payment.Order, a *payment.Attempt) bool {
	return o.ChargedAt(a).IsZero() && slices.ContainsFunc(o.Entries, func(e payment.Entry) bool {
		return e.Kind == payment.EntryDepositReversal && e.PGOrderID == a.PGOrderID
	})
}

// attemptRemark explains what happened to the money of an attempt that can no longer pay for its order.
func attemptRemark(o *payment.Order, a *payment.Attempt) (remark string, settled bool) {
	switch reversal := cmp.Or(o.Reversal(a), &payment.Reversal{}); {
	case reversal.Amount > 0:
		return moneyRemark(o, a, reversal)
	case unanswered(a):
		return "결제사의 응답이 없어 이번 결제를 취소하고 있습니다. 결제된 금액이 있다면 모두 돌려드립니다.", false
	case a.Status == payment.AttemptNetCanceled:
		return "이번 결제는 완료되지 못해 자동으로 취소했습니다. 결제된 금액이 있다면 모두 돌려드립니다.", true
	default:
		return "", true
	}
}

// otherAttemptRemark is attemptRemark for an attempt that is not the buyer's own. It mentions only money that may
// not be back yet.
func otherAttemptRemark(o *payment.Order, a *payment.Attempt) (remark string, settled bool) {
	switch reversal := cmp.Or(o.Reversal(a), &payment.Reversal{}); {
	case reversal.Amount > 0 && reversal.Status != payment.ReversalReturned:
		return moneyRemark(o, a, reversal)
	case reversal.Amount == 0 && unanswered(a):
		return "앞서 시도한 결제는 결제사의 응답이 없어 취소하고 있습니다. 결제된 금액이 있다면 모두 돌려드립니다.", false
	default:
		return "", true
	}
}

// unanswered reports whether the attempt was given up without the gateway's word on its money.
func unanswered(a *payment.Attempt) bool {
	return a.Status == payment.AttemptAbandoned || a.Status == payment.AttemptNetCanceled && a.DecidedWithoutGateway()
}

// moneyRemark explains what happens to money that came in on an attempt without paying for the order.
func moneyRemark(o *payment.Order, a *payment.Attempt, r *payment.Reversal) (remark string, settled bool) {
	has := func(match func(payment.Entry) bool) bool {
		for i, e := range o.Entries {
			if e.PGOrderID == a.PGOrderID && !o.Entries.IsReversed(i+1) && match(e) {
				return true
			}
		}
		return false
	}
	deposit := has(func(e payment.Entry) bool { return e.Deposit })
	switch {
	case !deposit:
		remark = "정상적으로 완료되지 않은 결제 "
	case r.Amount != o.Amount:
		remark = "입금하신 " + pagekit.Won(r.Amount) + "은 주문 금액과 달라 결제로 처리되지 않았습니다. "
	default:
		remark = "입금하신 " + pagekit.Won(r.Amount) + "은 이 주문의 결제로 처리되지 않았습니다. "
	}
	switch {
	case r.Status == payment.ReversalManual:
		if byHand := o.PaidByHand(a); byHand < r.Amount {
			return remark + pagekit.Won(r.Amount-byHand) + "은 결제사에서 반환 처리했고, " + pagekit.Won(byHand) + "은 상점에서 직접 돌려드립니다.", true
		}
		return remark + pagekit.Won(r.Amount) + "은 상점에서 직접 돌려드립니다.", true
	case r.Owed > 0 && deposit:
		// A deposit can go back only to a bank account that the buyer names.
		return remark + pagekit.Won(r.Owed) + "은 돌려드리는 중입니다. 돌려받으실 계좌를 상점에 알려 주세요.", false
	case r.Owed > 0:
		return remark + pagekit.Won(r.Owed) + "은 돌려드리는 중입니다.", false
	case has(func(e payment.Entry) bool { return e.Kind == payment.EntryReturn && e.Vouched }):
		return remark + pagekit.Won(r.Amount) + "은 취소 결과를 확인하고 있습니다. 돌려받지 못하셨다면 상점에 문의해 주세요.", false
	case o.HasBouncedRefund(a):
		return remark + "돌려드린 금액이 계좌에 들어가지 않았습니다. 상점에 문의해 환불받을 계좌를 확인해 주세요.", true
	case deposit:
		return remark + pagekit.Won(r.Amount) + "은 반환 처리했습니다. 입금까지 며칠 걸릴 수 있습니다.", true
	default:
		return remark + pagekit.Won(r.Amount) + "은 자동으로 취소했습니다. 환불까지 며칠 걸릴 수 있습니다.", true
	}
}
