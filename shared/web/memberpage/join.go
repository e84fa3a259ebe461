package memberpage

import (
	"fmt"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/billing"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/web/pagekit"
	"hanbeon/shared/web/returnpage"
)

// joinResult returns the result and the code that the join's returnUrl gets.
func joinResult(m autopay.Membership) (result, code string) {
	switch {
	case m.Held:
		return "pending", string(apperr.CodeOutcomeUnknown)
	case m.Status() == billing.Ended:
		return "failed", string(apperr.CodeSubscriptionEnded)
	case !m.Joining():
		return "joined", ""
	case !m.AwaitsCard() || m.Registering():
		return "pending", string(apperr.CodeOutcomeUnknown)
	case m.Renewal.Declines > 0:
		return "failed", string(apperr.CodePaymentFailed)
	default:
		return "failed", "not_joined"
	}
}

func joinView(m autopay.Membership, b Browser) View {
	entered := enteredCard(m, b)
	switch {
	case m.Held:
		return notice(StateOnHold, TonePending, "가입 상태를 확인하고 있습니다", maintenance, "이미 가입하셨다면 다시 가입하지 말고, 나중에 상점에서 확인해 주세요.")
	case m.Status() == billing.Ended:
		return endedJoinView(m)
	case entered.registering:
		return registeringView()
	case !m.Joining():
		return joinedView(m, entered)
	case m.HeldUp() && m.Cancel == "":
		v := notice(StateJoinHeldUp, TonePending, "결제가 늦어지고 있습니다", "아직 가입되지 않았습니다. "+notYourCard,
			"다시 가입하지 않으셔도 되며, "+goesOn, only(!m.EndsAt().IsZero(), dateAndTime(m.EndsAt())+"까지 결제되지 않으면 가입 신청이 취소됩니다."))
		v.Facts = pagekit.Facts("상품", m.Name, "금액", price(m.Plan), "결제 수단", cardName(m.CardInUse))
		v.Actions = offered(m.Visit, Action{Name: billing.ActCancel, Label: "가입 신청 취소"})
		return v
	case !m.AwaitsCard():
		return notice(StateCharging, TonePending, "첫 결제를 확인하고 있습니다", "다시 가입하지 말고 잠시 기다려 주세요.", goesOn,
			only(m.Cancel != "", "취소 요청은 접수했습니다. 이 결제가 승인되었다면 그 기간까지만 이용하고 끝납니다."))
	case m.Registering():
		return registeringView()
	}
	return termsView(m, entered)
}

// termsView is the page on which the member accepts the terms. After a failure it offers another card.
func termsView(m autopay.Membership, entered cardEntry) View {
	trialDays, amount := m.Join.TrialDays, pagekit.Won(m.Amount)
	calendar := billing.Calendar{Anchor: m.At.Now.AddDate(0, 0, trialDays), Interval: m.Interval}
	v := View{
		State: StateJoin, Tone: ToneNeutral, Title: m.Name, Price: price(m.Plan), Final: true,
		Facts:   pagekit.Facts("오늘 결제", amount, "다음 결제일", date(calendar.Start(2))),
		Consent: "위 내용을 확인했으며, 정기 결제에 동의합니다.",
	}
	button := Action{Name: billing.ActCard, Label: "카드 등록하고 " + amount + " 결제", Primary: true}
	trial := ""
	if trialDays > 0 {
		v.Tone, v.Badge = ToneDone, fmt.Sprintf("%d일 무료 체험", trialDays)
		v.Facts = pagekit.Facts("오늘 결제", "0원", "첫 결제일", date(calendar.Anchor), "첫 결제 금액", amount)
		v.Consent, button.Label = "위 내용을 확인했으며, 무료 체험 후 유료 전환과 정기 결제에 동의합니다.", "카드 등록하고 무료 체험 시작"
		trial = date(calendar.Anchor) + "에 유료로 바뀝니다. 그 전에 해지하면 결제되지 않습니다."
	}
	v.Terms = pagekit.Facts(
		"무료 체험", trial,
		"자동 결제", "해지할 때까지 등록한 카드로 "+price(m.Plan)+"이 결제됩니다.",
		"해지", "상점의 구독 관리에서 언제든지 해지할 수 있습니다. 해지해도 결제한 기간이 끝날 때까지 이용할 수 있습니다.",
		"환불", "상점에 요청할 수 있습니다. 이용하지 않았다면 7일 안에 청약을 철회할 수 있고, 그 밖에는 관계 법령과 상점의 환불 정책을 따릅니다.",
	)

	switch {
	case entered.failure != "" && !entered.closed:
		v.Banner = &Banner{ToneFailed, entered.failure}
	case m.Choice != nil:
		v.Banner = failedChoice(m.Choice)
	case m.Renewal.Declines > 0:
		v.Banner = &Banner{ToneFailed, paragraph("결제가 거절되어 아직 가입되지 않았습니다.", because(m.Renewal.Failure))}
	}
	if m.Renewal.Declines > 0 {
		v.State, button.Label = StateJoinDeclined, "다른 카드로 "+amount+" 결제"
	}
	if v.Actions = offered(m.Visit, button); len(v.Actions) == 0 {
		v.Consent, v.Message = "", outOfWindows+" 상점에서 다시 가입을 신청해 주세요."
	}
	return v
}

func joinedView(m autopay.Membership, entered cardEntry) View {
	// The join's address is not the member's page. So it shows the state, with no receipts and no actions.
	standing := standingOf(m)
	v := notice(StateJoined, ToneDone, "이미 가입되어 있습니다", standing.Message, "카드 변경과 해지는 상점의 구독 관리에서 할 수 있습니다.")
	v.Facts = append(pagekit.Facts("상품", m.Name, "금액", price(m.Plan)), standing.Facts...)
	switch untouched := standing.State == StateActive || standing.State == StateTrial; {
	case entered.failure != "" && !entered.closed:
		v.Banner = &Banner{ToneFailed, entered.failure}
	case entered.inUse && untouched:
		v.Title, v.Leave = "가입이 완료되었습니다", returnpage.LeaveAfterReading
		if standing.State == StateTrial {
			v.Title = "무료 체험이 시작되었습니다"
		}
		v.Message = paragraph(only(m.HasPaid(1), "첫 결제가 승인되었습니다."), v.Message)
	case !untouched:
		v.Tone = ToneNeutral
	}
	return v
}

func endedJoinView(m autopay.Membership) View {
	const (
		notCharged = "이 신청으로는 결제되지 않습니다."
		again      = "가입하시려면 상점에서 다시 신청해 주세요."
	)
	switch {
	case !m.Joining():
		return notice(StateJoinEnded, ToneNeutral, "종료된 구독입니다", noMoreCharges, again)
	case m.EndReason == billing.EndCanceled:
		return notice(StateJoinEnded, ToneNeutral, "가입 신청이 취소되었습니다", notCharged, again)
	case m.WasReplaced():
		return notice(StateJoinEnded, ToneNeutral, "새 가입 신청으로 바뀌었습니다", notCharged, "나중에 연 가입 화면에서 계속하시거나, 상점에서 구독 상태를 확인해 주세요.")
	}
	return notice(StateJoinEnded, ToneNeutral, "가입 기한이 지났습니다", notCharged, again)
}
