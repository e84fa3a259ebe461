package memberpage

import (
	"hanbeon/shared/billing"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/web/pagekit"
)

// standingOf says how a subscription stands: its state, what happens next, and the facts.
func standingOf(m autopay.Membership) View {
	if m.CardInUse != nil && m.CardInUse.Status != billing.CardActive && !m.Held {
		// The card's own record is the first to know that the card is lost.
		m.Subscription = m.Clone()
		m.FollowCard(m.CardInUse, m.At)
	}
	v := stateOf(m.Visit)
	v.Title, v.Price = m.Name, price(m.Plan)
	// The page polls while a charge is open or about to be sent. A charge that is held up may be hours away.
	outcomeIsNear := m.Renewal.OpenCharge != "" || m.Charging() && !m.HeldUp()
	v.Final = m.Held || !outcomeIsNear
	if v.State == StateOnHold || v.State == StateEnded {
		return v
	}
	v.Facts = append(v.Facts, pagekit.Facts("변경 예정", comingPlan(m.Visit), "결제 수단", cardName(m.CardInUse))...)
	if c := m.CardInUse; c != nil && !c.DeletionReportedAt.IsZero() && !m.CardLost && m.Cancel == "" {
		v.Message = paragraph(v.Message, "결제사에서 이 카드의 자동 결제가 해지되었다고 알려 왔습니다. 계속 이용하시려면 카드를 바꿔 주세요.")
	}
	return v
}

func standingView(state State, tone Tone, badge string, facts []pagekit.Fact, lines ...string) View {
	return View{State: state, Tone: tone, Badge: badge, Facts: facts, Message: paragraph(lines...)}
}

// stateOf describes the first of the states that applies, so the order of the cases matters.
func stateOf(v billing.Visit) View {
	s, open := v.State(), v.Renewal.OpenCharge != ""
	nextCharge := pagekit.Facts("다음 결제일", date(s.NextChargeAt), "다음 결제 금액", only(!s.NextChargeAt.IsZero(), nextAmount(v)))
	switch {
	case s.Status == billing.Ended:
		return standingView(StateEnded, ToneNeutral, "종료", pagekit.Facts("종료일", date(s.EndedAt)), whyEnded(s), noMoreCharges, "다시 이용하시려면 상점에서 새로 가입해 주세요.")
	case v.Held:
		return standingView(StateOnHold, ToneNeutral, "점검 중", nil, maintenance, "점검 중에는 결제되지 않으며, 최근의 결제나 변경이 빠져 보일 수 있습니다.",
			only(s.Cancel != "", "해지가 접수되어 있어, 점검이 끝나도 결제되지 않습니다."))
	case s.Cancel != "" && open:
		return standingView(StateCanceled, ToneNeutral, "해지 접수", nil, "해지가 접수되어 새로 결제되지 않습니다.", "이미 진행 중이던 결제의 결과가 나오면 종료일을 알려 드립니다.")
	case s.Cancel != "":
		return standingView(StateCanceled, ToneNeutral, "해지 예정", pagekit.Facts("종료일", dateAndTime(s.EndsAt)), date(s.EndsAt)+"에 구독이 끝납니다.", "그때까지 이용할 수 있고, "+noMoreCharges)
	case v.CardLost && !open && s.Status != billing.Paused:
		return standingView(StateCardLost, ToneFailed, "카드 변경 필요", pagekit.Facts("일시 정지 예정일", date(s.PausesAt), "종료 예정일", dateAndTime(s.EndsAt)),
			"등록된 카드로는 결제할 수 없습니다.", because(s.Failure), only(!s.EndsAt.IsZero(), "카드를 바꾸지 않으면 "+date(s.EndsAt)+"에 구독이 끝납니다."))
	case v.HeldUp():
		// The failure is left out. It is about the shop's keys or the gateway, and would only confuse the member.
		return standingView(StateHeldUp, ToneNeutral, "결제 지연", pagekit.Facts("결제 금액", nextAmount(v)), "결제 시스템 사정으로 결제가 늦어지고 있습니다.", notYourCard,
			only(!v.Entitled(), "결제될 때까지 이용이 제한됩니다."))
	case v.Charging() || v.Joining():
		return standingView(StateCharging, TonePending, "결제 중", nil, "결제를 진행하고 있습니다.", goesOn)
	case s.Status == billing.PastDue:
		facts := pagekit.Facts("결제 금액", nextAmount(v), "다음 시도", dateAndTime(s.NextChargeAt), "마지막 시도", dateAndTime(s.LastTryAt), "종료 예정일", dateAndTime(s.EndsAt))
		return standingView(StatePastDue, ToneFailed, "결제 실패", facts, "결제가 거절되었습니다.", because(s.Failure),
			only(!s.LastTryAt.IsZero(), date(s.LastTryAt)+"의 마지막 시도까지 결제되지 않으면 그날 구독이 끝납니다."))
	case s.Status == billing.Paused:
		return standingView(StatePaused, ToneNeutral, "일시 정지", nextCharge, "일시 정지 중에는 이용할 수 없고, 결제되지 않습니다.", whenResumed(s),
			only(v.CardLost, "등록된 카드로는 결제할 수 없으니, 다시 시작하기 전에 카드를 바꿔 주세요."))
	case !s.PausesAt.IsZero():
		return standingView(StatePausePlanned, ToneNeutral, "일시 정지 예정", nextCharge, date(s.PausesAt)+"까지 이용한 뒤 일시 정지됩니다.", whenResumed(s))
	case s.Status == billing.Pending:
		return standingView(StateTrial, ToneDone, "무료 체험 중", nextCharge, date(v.ServedUntil())+"에 무료 체험이 끝나고 유료로 바뀝니다.", "그 전에 해지하면 결제되지 않습니다.")
	}
	return standingView(StateActive, ToneDone, "이용 중", nextCharge)
}

func whyEnded(s billing.SubscriptionState) string {
	switch s.EndReason {
	case billing.EndCanceled:
		return "구독이 해지되었습니다."
	case billing.EndPaymentFailed:
		return paragraph("결제되지 않아 구독이 끝났습니다.", because(s.Failure))
	default:
		return "첫 결제가 완료되지 않아 구독이 시작되지 않았습니다."
	}
}

func whenResumed(s billing.SubscriptionState) string {
	if s.ResumesAt.IsZero() {
		return "직접 다시 시작할 때까지 정지됩니다."
	}
	return date(s.ResumesAt) + "에 자동으로 다시 시작됩니다."
}

// comingPlan describes a scheduled change of price or plan, or returns "".
func comingPlan(v billing.Visit) string {
	v.Subscription = v.AtNextNotice(v.At)
	c := v.PlanChange
	if c == nil || v.Cancel != "" {
		return ""
	}
	since := "다시 시작할 때부터"
	if at := v.PlanChangeAt(); !at.IsZero() {
		since = date(at) + "부터"
	}
	return paragraph(since, only(c.Name != v.Name, c.Name+" · ")+price(c.Plan))
}
