package console

import (
	"strings"

	"hanbeon/shared/billing"
)

// outlookOf says what happens next to a subscription. It is empty if that is just an ordinary renewal.
func outlookOf(l language, m membership) (all []notice) {
	if m.Status() == billing.Ended {
		return []notice{{Tone: plain, Text: l.t("%s에 끝났습니다: %s. 더 청구되지 않습니다.", "It ended at %s: %s. Nothing more is charged.", minute(m.EndedAt), l.word(m.EndReason))}}
	}
	for _, n := range []notice{chargeOutlook(l, m), calendarOutlook(l, m), cardOutlook(l, m)} {
		if n.Text != "" {
			all = append(all, n)
		}
	}
	return all
}

// chargeOutlook describes a charge that is under way, has failed, or will not be made.
func chargeOutlook(l language, m membership) notice {
	r, why := m.Renewal, reasonText(m.Renewal.Failure)
	switch {
	case r.OpenCharge != "":
		return notice{Tone: waiting, Text: l.t("청구 결과를 확인하고 있습니다. 구매자에게 청구됐을 수 있습니다. 해지하더라도 이 청구가 승인됐다면 남으므로, 돌려주려면 주문에서 환불하세요.",
			"A charge's outcome is unknown, so the buyer may have been charged. If it went through it is kept even after a cancel; to give it back, refund its order.")}
	case m.Cancel != "":
		return notice{Tone: plain, Text: l.t("해지되어 %s에 끝납니다. 더 청구되지 않습니다.", "It is canceled, and ends at %s. Nothing more is charged.", minute(m.EndsAt()))}
	case m.AwaitsCard() && m.CardID == "":
		return notice{Tone: waiting, Text: l.t("회원이 아직 가입 페이지에서 카드를 등록하지 않았습니다. %s까지 등록하지 않으면 청구 없이 끝납니다.",
			"The member has not registered a card on the join page yet. Without one, the join ends at %s with no charge.", minute(m.EndsAt()))}
	case m.AwaitsCard():
		return notice{Tone: bad, Detail: why, Text: l.t("첫 결제가 거절됐습니다. %s까지 회원이 가입 페이지에서 다른 카드를 등록하지 않으면 끝납니다.",
			"The first charge was declined. The join ends at %s unless the member registers another card on its page.", minute(m.EndsAt()))}
	case !r.GiveUpAt.IsZero() || m.CardLost && !m.EndsAt().IsZero():
		return notice{Tone: bad, Detail: why, Text: l.t("카드를 쓸 수 없습니다. %s까지 구매자가 새 카드를 등록하지 않으면 끝납니다.",
			"The card cannot be used. The subscription ends at %s unless the buyer registers another.", minute(m.EndsAt()))}
	case m.ChargeDue(m.at.Now):
		return notice{Tone: waiting, Text: l.t("%s을 곧 청구합니다. 결과가 나오면 이 화면이 바뀝니다.",
			"%s is about to be charged. This page changes when there is an outcome.", l.won(m.NextAmount()))}
	case !r.HeldUpSince.IsZero():
		return notice{Tone: waiting, Detail: why, Text: l.t("카드가 아니라 우리나 PG사의 문제로 %s부터 청구하지 못하고 있습니다. %s에 다시 청구합니다. 계속되면 관리자에게 알리세요.",
			"A fault of ours or of the gateway, not of the card, has held the charge up since %s. It is tried again at %s. If this lasts, tell your administrator.",
			minute(r.HeldUpSince), minute(r.TryAt))}
	case r.Declines > 0:
		return notice{Tone: bad, Detail: why, Text: l.t("결제가 거절됐습니다. %s에 다시 청구합니다. %s의 마지막 청구까지 거절되면 그때 끝납니다.",
			"The charge was declined. It is tried again at %s. If the last try at %s is declined too, the subscription ends then.", minute(r.TryAt), minute(m.State().LastTryAt))}
	}
	return notice{}
}

// calendarOutlook describes a pause, or time that hanbeon does not charge for.
func calendarOutlook(l language, m membership) notice {
	n, present := &narrator{language: l}, m.PhaseAt(m.at.Now).Kind
	switch {
	case m.Renewal.Delay == billing.DelaySuspended:
		return notice{Tone: bad, Text: l.t("청구가 7일 넘게 지연되어 이용 권한이 중지됐습니다. 결제되면 다시 이용할 수 있습니다.",
			"The charge has been held up for over seven days, so the member is not entitled until it is paid.")}
	case m.Cancel != "":
	case m.Pause != "":
		n.pause(m.Subscription)
	case present != billing.PhaseBilled && m.at.Now.Before(m.Start(m.Unpaid)):
		n.say("%s입니다. %s까지 청구하지 않습니다.", "%s: nothing is charged until %s.", l.word(present), minute(m.Start(m.Unpaid)))
	}
	return notice{Tone: plain, Text: strings.Join(n.sentences, " ")}
}

func (n *narrator) pause(s *billing.Subscription) {
	if s.Pause == billing.PausePlanned {
		n.say("%s까지 이용하고, 그때 일시정지됩니다.", "The member has the service until %s, when the pause begins.", minute(s.PausesAt()))
	} else {
		n.say("%s부터 일시정지 중이라 이용할 수 없습니다.", "It has been paused since %s, so the member does not have the service.", minute(s.PausesAt()))
	}
	if s.ResumesAt().IsZero() {
		n.say("재개할 때까지 청구하지 않습니다.", "Nothing is charged until it is resumed.")
	} else {
		n.say("%s에 자동으로 재개되며, 그 전에는 청구하지 않습니다.", "It resumes by itself at %s, and nothing is charged before then.", minute(s.ResumesAt()))
	}
}

func cardOutlook(l language, m membership) notice {
	if !m.canCharge() || m.Card.DeletionReportedAt.IsZero() || m.Cancel != "" {
		return notice{}
	}
	return notice{Tone: waiting, Text: l.t("%s에 PG사가 이 카드의 빌링키가 삭제됐다고 알렸습니다. 다음 청구가 실패할 수 있으니 회원에게 새 카드 등록을 안내하세요.",
		"At %s the gateway reported that this card's billing key was deleted. The next charge may fail, so ask the member to register a new card.", minute(m.Card.DeletionReportedAt))}
}
