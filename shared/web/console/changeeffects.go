package console

import (
	"strings"
	"time"

	"hanbeon/shared/billing"
)

// Each function here applies a change to a copy of the subscription, and describes the result. So the page cannot
// promise anything other than what the model will do. The change's refusal and dates have been checked already.

func cardName(l language, card *billing.Card) string {
	if card == nil || card.Details == nil {
		return l.t("등록된 카드", "the saved card")
	}
	return strings.Join(notes(card.Details.Issuer, card.Details.CardNumber), " ")
}

// nextCharge says when the member is next charged, and reports whether that is at once. after is the subscription as
// the change would leave it.
func (n *narrator) nextCharge(m membership, after *billing.Subscription) (atOnce bool) {
	amount := n.won(after.ExpectedAmount(m.at))
	switch next := after.NextChargeAt(); {
	case after.Renewal.OpenCharge != "":
		n.say("진행 중인 청구가 있습니다. 그 청구가 승인되지 않았다면 다시 청구합니다.", "A charge is under way. If it turns out not to be paid, it is tried again.")
	case after.Cancel != "":
		n.say("해지는 그대로이며, %s에 청구 없이 끝납니다.", "The cancel stays, and the subscription ends at %s with no charge.", minute(after.EndsAt()))
	case !m.canCharge() || next.IsZero():
		n.say("쓸 수 있는 카드가 없습니다. 회원이 새 카드를 등록하지 않으면 다음 청구가 실패하고 정기결제가 끝납니다.",
			"There is no card that can be charged. Unless the member registers one, the next charge fails and the subscription ends.")
	case next.After(m.at.Now):
		n.say("지금은 청구하지 않습니다. 다음 청구는 %s에 %s입니다.", "Nothing is charged now. The next charge is at %s, for %s.", minute(next), amount)
	default:
		n.say("지금 바로 %[2]s에 %[1]s을 청구합니다.", "%s is charged at once to %s.", amount, cardName(n.language, m.Card))
		return true
	}
	return false
}

// droppedRise warns if the change keeps a scheduled price rise from applying to the next charge.
func (n *narrator) droppedRise(m membership, after *billing.Subscription) {
	if after.ExpectedAmount(m.at) < m.NextAmount() && m.PlanChange != nil && m.PlanChange.Amount > m.Amount {
		n.say("예약된 요금 인상은 이 청구에 적용되지 않습니다.", "The scheduled price rise will not apply to that charge.")
	}
}

func retryChoices(l language, m membership, _ time.Time) []choice {
	n, amount := &narrator{language: l}, l.won(m.NextAmount())
	n.say("지금 바로 %[2]s에 %[1]s을 청구합니다.", "%s is charged at once to %s.", amount, cardName(l, m.Card))
	n.say("결제되면 예정된 재청구는 하지 않습니다. 잔액 부족 등으로 거절돼도 자동 재청구 일정은 그대로입니다.",
		"If it is paid, the scheduled tries are dropped. If it is declined, as for lack of funds, they keep their dates.")
	return []choice{{ID: "confirm", Button: l.t("%s 청구하기", "Charge %s", amount), Value: retryIDOf(m.Subscription), Effects: n.sentences, Danger: true}}
}

func resumeChoices(l language, m membership, _ time.Time) []choice {
	n, after := &narrator{language: l}, m.Clone()
	_ = after.Resume(m.at)
	atOnce := n.nextCharge(m, after)
	if m.Cancel != "" {
		n.say("해지를 철회합니다. 다시 해지할 때까지 %s 청구됩니다.", "The cancel is taken back. The member is charged %s until they cancel again.", l.word(m.Interval))
	}
	switch {
	case m.Pause == "":
	case m.at.Now.Before(m.PausesAt()):
		n.say("%s부터로 예약된 일시정지를 철회합니다.", "The pause that was to begin at %s is taken back.", minute(m.PausesAt()))
	default:
		n.say("일시정지를 끝내고 지금부터 새 회차를 시작합니다. 앞으로의 결제일도 오늘을 기준으로 바뀝니다.",
			"The pause ends, and a new period starts now. Later charges are counted from today.")
	}
	n.droppedRise(m, after)
	button := l.t("재개하기", "Resume")
	if atOnce {
		button = l.t("재개하고 %s 청구하기", "Resume and charge %s", l.won(after.ExpectedAmount(m.at)))
	}
	return []choice{{ID: "confirm", Button: button, Effects: n.sentences, Danger: atOnce}}
}

func pauseChoices(l language, m membership, until time.Time) []choice {
	n, after := &narrator{language: l}, m.Clone()
	_ = after.PlanPause(until, m.at)
	n.pause(after)
	if !until.IsZero() {
		n.nextCharge(m, after)
		n.droppedRise(m, after)
	}
	n.say("이미 결제한 금액은 환불되지 않습니다.", "Nothing that was paid is refunded.")
	return []choice{{ID: "confirm", Button: l.t("일시정지하기", "Pause"), Effects: n.sentences}}
}

func extendChoices(l language, m membership, to time.Time) []choice {
	n, after := &narrator{language: l}, m.Clone()
	_ = after.Extend(to, m.at)
	if due := m.Start(m.Unpaid); m.at.Now.Before(due) {
		n.say("%s부터 %s까지 무료로 이용합니다.", "The member has free time from %s to %s.", minute(due), minute(to))
	} else {
		n.say("결제되지 않은 %d회차 %s을 면제합니다. 이 금액은 다시 청구하지 않습니다.",
			"Period %d is not paid, and its %s is forgiven. That money is never charged.", m.Unpaid, l.won(m.NextAmount()))
		n.say("%s까지 무료로 이용합니다.", "The member has free time until %s.", minute(to))
	}
	n.nextCharge(m, after)
	n.droppedRise(m, after)
	n.say("앞으로의 결제일도 그날을 기준으로 바뀌며, 되돌릴 수 없습니다.", "Later charges are counted from that day. This cannot be undone.")
	return []choice{{ID: "confirm", Button: l.t("무료 기간 주기", "Give free time"), Effects: n.sentences, Danger: true}}
}

func cancelChoices(l language, m membership, _ time.Time) (all []choice) {
	refund := l.t("환불은 되지 않습니다. 필요하면 회차의 주문에서 환불하세요.", "Nothing is refunded. For that, open a period's order.")
	if m.PhaseAt(m.at.Now).Kind == billing.PhaseImported {
		refund = l.t("환불은 되지 않습니다. 지금 기간은 이전 시스템에서 결제됐으므로, 필요하면 PG사 관리자 화면에서 환불하세요.",
			"Nothing is refunded. The present period was paid in your earlier system, so refund it in the gateway's console.")
	}
	for _, each := range cancelTimes(l, m) {
		each.Effects = append(each.Effects, refund)
		all = append(all, each)
	}
	return all
}

// cancelTimes returns the ways in which the subscription can be canceled. The refund form offers them too.
func cancelTimes(l language, m membership) (all []choice) {
	if m.Cancel == "" && m.hasTimeLeft() {
		effect := l.t("%s까지 이용하고 끝납니다. 새로 청구되지 않으며, 그 전에는 재개할 수 있습니다.",
			"The member has the service until %s. No new charge is made, and it can be resumed before then.", minute(m.ServedUntil()))
		if m.Renewal.OpenCharge != "" {
			effect = l.t("진행 중인 청구가 승인됐다면 그 기간까지 이용하고 끝납니다. 새로 청구되지 않습니다.",
				"If the charge that is under way went through, the member keeps its period. No new charge is made.")
		}
		all = append(all, choice{ID: "at-period-end", Button: l.t("기간이 끝날 때 해지", "End it with the period"), Value: string(billing.AtPeriodEnd), Effects: []string{effect}})
	}
	n := &narrator{language: l}
	n.say("지금 끝나고 새로 청구되지 않습니다. 되돌릴 수 없습니다.", "It ends now, and no new charge is made. This cannot be undone.")
	if m.Renewal.OpenCharge != "" {
		n.say("진행 중인 청구가 승인됐다면 그 결제는 남습니다.", "If the charge that is under way went through, it is kept.")
	} else if m.hasTimeLeft() {
		n.say("%s까지 남은 기간은 이용할 수 없게 됩니다.", "The member loses the time that is left until %s.", minute(m.ServedUntil()))
	}
	return append(all, choice{ID: "at-once", Button: l.t("즉시 해지", "End it now"), Value: string(billing.Now), Effects: n.sentences, Danger: true})
}
