package console

import (
	"cmp"
	"slices"

	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// moneySummary summarises an order's ledger from the buyer's point of view. Support uses it to answer "I was
// charged twice" and "where is my refund".
type moneySummary struct {
	// Charged, Returned, Refunded and Unconfirmed are all positive. Returned is money that was charged without
	// paying for the order, and then given back. Unconfirmed is recorded as given back, but is not known to have
	// reached the buyer. It is not part of Returned or Refunded.
	Charged, Returned, Refunded, Unconfirmed money.Won
	// Paid is what the buyer has paid, minus everything given back. If that is negative, Paid is zero and Excess
	// is the difference.
	Paid, Excess money.Won
	// Unknown is set while no charge is recorded and there may be one. The sums are then not shown.
	Unknown bool
	// ByRecord is set if the total could still turn out to be different.
	ByRecord  bool
	Sentences []string
}

// ledgerSums holds positive totals of the entries that have not been reversed.
type ledgerSums struct {
	charges int
	charged money.Won
	// deposited is the part of charged that came into a virtual account without paying for the order.
	deposited money.Won
	// chargeUnconfirmed is true if a charge is recorded on an operator's word alone.
	chargeUnconfirmed bool
	// unwanted is the money that paid for no order, and has not been returned.
	unwanted                                      money.Won
	returned, returnedByHand, returnedUnconfirmed money.Won
	refundedByHand                                money.Won
	// refunded holds the refunds through the gateway.
	refunded map[payment.RefundArrival]money.Won
}

func sumLedger(o *payment.Order) ledgerSums {
	s := ledgerSums{refunded: map[payment.RefundArrival]money.Won{}}
	unwanted := map[string]money.Won{} // by attempt
	for i, e := range o.Entries {
		if e.Reverses > 0 || o.Entries.IsReversed(i+1) {
			continue
		}
		if !e.Sale {
			unwanted[e.PGOrderID] += e.Amount
		}
		switch arrival := o.ArrivalOf(cmp.Or(o.Refund(e.RefundID), &payment.Refund{})); {
		case e.Kind == payment.EntryCharge:
			s.charges++
			s.charged += e.Amount
			s.chargeUnconfirmed = s.chargeUnconfirmed || e.Vouched
			if e.Deposit && !e.Sale {
				s.deposited += e.Amount
			}
		case e.Kind == payment.EntryReturn && e.ByHand:
			s.returnedByHand -= e.Amount
		case e.Kind == payment.EntryReturn && e.Vouched:
			s.returnedUnconfirmed -= e.Amount
		case e.Kind == payment.EntryReturn && o.HasBouncedRefund(&payment.Attempt{PGOrderID: e.PGOrderID}):
			s.refunded[payment.ArrivalBounced] -= e.Amount
		case e.Kind == payment.EntryReturn:
			s.returned -= e.Amount
		case e.ByHand && arrival == payment.Arrived:
			s.refundedByHand -= e.Amount
		default:
			s.refunded[arrival] -= e.Amount
		}
	}
	for _, owed := range unwanted {
		s.unwanted += max(owed, 0)
	}
	return s
}

func moneyOf(l language, o *payment.Order) moneySummary {
	s := sumLedger(o)
	mayHaveMore, disputed := mayHaveUnseenCharge(o), gatewayDisagrees(o)
	m := moneySummary{Charged: s.charged, Returned: s.returned + s.returnedByHand, Refunded: s.refundedByHand, Unconfirmed: s.returnedUnconfirmed}
	for arrival, amount := range s.refunded {
		if arrival == payment.Arrived {
			m.Refunded += amount
		} else {
			m.Unconfirmed += amount
		}
	}
	net := m.Charged - m.Returned - m.Refunded - m.Unconfirmed
	m.Paid, m.Excess = max(net, 0), max(-net, 0)
	m.Unknown = s.charges == 0 && m.Excess == 0 && (mayHaveMore || disputed)
	m.ByRecord = m.Unconfirmed > 0 || mayHaveMore || disputed || s.chargeUnconfirmed || o.UnsettledRefund() != nil

	n := &narrator{language: l}
	if m.Unknown {
		n.say("구매자에게 청구됐는지 아직 알 수 없습니다.", "It is not known yet whether the buyer was charged.")
	} else {
		n.charges(s, mayHaveMore, disputed)
	}
	n.returns(s)
	n.refunds(s, o)
	if m.Unconfirmed > 0 {
		n.sayOf(m.Excess, "이 기록이 모두 맞다면 구매자는 낸 돈보다 %s을 더 돌려받았습니다.", "If all of that was paid, the buyer got back %s more than they paid.")
	} else {
		n.sayOf(m.Excess, "기록상 구매자는 낸 돈보다 %s을 더 돌려받았습니다.", "By the record, the buyer got back %s more than they paid.")
	}
	if disputed {
		n.say("PG사의 기록은 우리 기록과 다릅니다.", "The gateway's record differs from ours.")
	}
	m.Sentences = n.sentences
	return m
}

// mayHaveUnseenCharge reports whether an attempt may have taken money that the ledger does not have.
func mayHaveUnseenCharge(o *payment.Order) bool {
	open := func(a payment.Attempt) bool {
		inFlight := a.Status == payment.AttemptInProgress || a.Status.Public() == payment.AttemptNetCanceling
		// An operator can end an attempt while its gateway is silent. That does not show what the gateway did.
		endedUnseen := a.DecidedWithoutGateway() && a.Poll.Silent && (a.Status == payment.AttemptNetCanceled || a.Account != nil)
		return o.ChargedAt(&a).IsZero() && (inFlight || endedUnseen)
	}
	return slices.ContainsFunc(o.Attempts, open) || o.Cases.FindOpen(func(c payment.Case) bool {
		unknown := o.Assess(c).Unknown
		return unknown == payment.UnknownCharge || unknown == payment.UnknownDeposit
	}) != nil
}

// gatewayDisagrees reports whether the gateway shows money that the ledger cannot explain.
func gatewayDisagrees(o *payment.Order) bool {
	return o.Cases.FindOpen(func(c payment.Case) bool {
		unexplained := c.Kind == payment.CaseBalanceMismatch && string(o.Assess(c).Situation) == string(c.Kind)
		return unexplained || c.Kind == payment.CaseAuditDifference || c.Kind == payment.CaseUnrecordedPayment
	}) != nil
}

func (n *narrator) charges(s ledgerSums, mayHaveMore, disputed bool) {
	switch {
	case s.chargeUnconfirmed:
		n.say("청구 %d건이 기록돼 있지만, 그중 PG사에서 확인되지 않은 것이 있습니다.", "Charges on record: %d. The gateway has not confirmed all of them.", s.charges)
	case mayHaveMore:
		n.say("지금까지 확인된 청구는 %d건입니다. 결과를 모르는 시도가 있어 청구가 더 있을 수 있습니다.",
			"Charges seen so far: %d. An attempt's outcome is unknown, so there may be a further charge.", s.charges)
	case disputed:
		n.say("우리 기록에 있는 청구는 %d건입니다.", "Charges in our record: %d.", s.charges)
	case s.charges == 0:
		n.say("구매자에게 청구된 금액이 없습니다.", "The buyer has not been charged.")
	case s.deposited == s.charged:
		// The next sentence says it all.
	case s.charges == 1:
		n.say("구매자에게 한 번 청구됐습니다.", "The buyer was charged once.")
	default:
		n.say("구매자에게 %d번 청구됐습니다.", "The buyer was charged %d {time|times}.", s.charges)
	}
	n.sayOf(s.deposited, "구매자가 %s을 입금했지만 이 주문의 결제로 처리되지 않았습니다.", "The buyer deposited %s, which did not pay for the order.")
}

func (n *narrator) returns(s ledgerSums) {
	n.sayOf(s.returned, "주문에 쓰이지 않은 %s은 돌려줬습니다.", "%s that did not pay for the order has been returned.")
	n.sayOf(s.returnedUnconfirmed, "주문에 쓰이지 않은 %s은 PG사가 돌려줬다고 담당자가 기록했습니다. PG사 조회로는 아직 확인되지 않았습니다.",
		"Staff recorded that the gateway returned %s that did not pay for the order. No look-up has confirmed that yet.")
	n.sayOf(s.returnedByHand, "주문에 쓰이지 않은 %s은 담당자가 직접 송금하는 것으로 기록돼 있습니다.",
		"%s that did not pay for the order is recorded as ours to transfer.")
	n.sayOf(s.unwanted, "%s은 아직 돌려줘야 합니다.", "%s has yet to go back.")
}

func (n *narrator) refunds(s ledgerSums, o *payment.Order) {
	n.sayOf(s.refunded[payment.Arrived], "%s을 환불했습니다.", "%s has been refunded.")
	n.sayOf(s.refundedByHand, "%s은 직접 송금한 환불로 기록돼 있습니다.", "%s is recorded as refunded by hand.")
	for _, arrival := range []payment.RefundArrival{payment.ArrivalUnconfirmed, payment.ArrivalDisproved, payment.ArrivalBounced} {
		if amount := s.refunded[arrival]; amount > 0 {
			n.sentences = append(n.sentences, n.doubtAbout(arrival, amount))
		}
	}
	if c := o.Credit; c != nil && c.Pending {
		n.sayOf(c.Amount, "요금제 변경의 결제 결과를 확인하는 중입니다. 결제되면 남은 기간 %s이 새 요금제에서 차감되며, 그동안은 환불할 수 없습니다.",
			"The outcome of a change of plan is unknown. If it is paid, %s of unused time is credited to the new plan. No refund can start meanwhile.")
	} else if c != nil {
		n.sayOf(c.Amount, "요금제를 바꾸면서 남은 기간 %s을 새 요금제에서 차감했습니다. 이 금액은 환불할 수 없습니다.",
			"A change of plan credited %s of unused time to the new plan. That amount cannot be refunded.")
	}
	if r := o.UnsettledRefund(); r != nil {
		n.sayOf(r.Amount, "%s 환불은 결과를 확인하는 중입니다.", "The outcome of a refund of %s is unknown.")
	}
	// A retry that fails too has a case of its own, for the same money. say drops the repeated sentence.
	for _, c := range o.Cases {
		if !c.IsOpen() || c.Kind != payment.CaseRefundFailed {
			continue
		}
		switch found := o.Assess(c); found.Situation {
		case payment.SituationRefundMayLand:
			n.sayOf(found.Owed, "환불이 실패해 구매자에게 %s을 아직 돌려줘야 합니다. PG사가 뒤늦게 지급할 수 있으니 아직 다시 환불하지 마세요.",
				"A refund failed, and the buyer is still owed %s. The gateway could still pay it late, so do not refund again yet.")
		case payment.SituationRefundInSum:
			n.sayOf(found.Owed, "%s 환불은 실패로 처리됐지만, 구매자가 이미 받았을 수 있습니다.", "A refund of %s counts as failed, but the buyer may already have it.")
		default:
			n.sayOf(found.Owed, "환불이 실패해 구매자에게 %s을 아직 돌려줘야 합니다.", "A refund failed, and the buyer is still owed %s.")
		}
	}
}

// doubtAbout says why refunds of that amount, which are recorded as paid, may not have reached the buyer.
func (l language) doubtAbout(arrival payment.RefundArrival, amount money.Won) string {
	switch arrival {
	case payment.ArrivalBounced:
		return l.t("PG사에 환불을 요청한 %s 중 구매자의 계좌에 들어가지 않은 돈이 있습니다.",
			"The gateway was asked to refund %s, and some or all of it has not reached the buyer's account.", l.won(amount))
	case payment.ArrivalDisproved:
		return l.t("%s은 PG사가 지급한 환불로 기록돼 있지만 PG사에는 그 내역이 없습니다. 구매자는 이 돈을 받지 못했습니다.",
			"A refund of %s is recorded as paid by the gateway, but the gateway shows no such refund. The buyer does not have this money.", l.won(amount))
	default:
		return l.t("%s 환불은 PG사가 지급했다고 담당자가 기록했습니다. PG사 조회로는 아직 확인되지 않았습니다.",
			"Staff recorded that the gateway paid a refund of %s. No look-up has confirmed that yet.", l.won(amount))
	}
}
