package memberpage

import (
	"fmt"
	"slices"
	"time"

	"hanbeon/shared/billing"
	"hanbeon/shared/billing/autopay"
)

// failedChoiceShownFor is how long the member's page reports a card that failed to register.
const failedChoiceShownFor = 24 * time.Hour

func memberView(m autopay.Membership, b Browser) View {
	v := standingOf(m)
	v.Receipts, v.HasOlder = receipts(m), m.HasOlder
	v.Banner = outcomeOf(b.Did, m.Visit, v.State)
	v.Actions = offered(m.Visit, retryAction(m.Visit), resumeAction(m.Visit), cardAction(m.Visit, v.State), pauseAction(m.Visit), cancelAction(m.Visit))
	switch {
	case v.State == StateEnded || v.State == StateOnHold:
		return v
	case m.Registering():
		v.Final = false
		if v.Banner == nil {
			v.Banner = &Banner{TonePending, "새 카드의 등록을 확인하고 있습니다. 등록되면 자동으로 바뀝니다."}
		}
	case v.Banner == nil && hasRecentChoice(m.Visit):
		v.Banner = failedChoice(m.Choice)
	}
	v.Message = paragraph(v.Message,
		only(v.State == StatePastDue && !m.Offers(billing.ActRetry), "지금은 이 카드로 더 시도할 수 없습니다. 카드를 바꾸거나 다음 시도를 기다려 주세요."),
		only(m.OutOfWindows(), outOfWindows+" "+reopen))
	return v
}

// hasRecentChoice reports whether the member has lately entered a card that is not registered, and has chosen no card since.
func hasRecentChoice(v billing.Visit) bool {
	return v.Choice != nil && !v.Choice.At.Before(v.CardChosenAt) && v.At.Now.Sub(v.Choice.At) < failedChoiceShownFor
}

// outcomeOf confirms the member's latest action, but only while the state agrees with it.
func outcomeOf(did billing.MemberAction, v billing.Visit, state State) *Banner {
	is := func(states ...State) bool { return slices.Contains(states, state) }
	switch {
	case did == billing.ActCancel && is(StateCanceled):
		return &Banner{ToneDone, "해지했습니다."}
	case did == billing.ActPause && is(StatePausePlanned):
		return &Banner{ToneDone, "일시 정지를 예약했습니다."}
	case did == billing.ActResume && is(StateActive, StateTrial):
		return &Banner{ToneDone, "구독을 계속 이용합니다."}
	case did == billing.ActRetry && is(StateActive) && v.HasPaid(v.Unpaid-1): // free time also makes it active
		return &Banner{ToneDone, "결제가 완료되었습니다."}
	case did == billing.ActRetry && is(StatePastDue, StateCardLost):
		return &Banner{ToneFailed, "다시 시도했지만 결제되지 않았습니다."}
	}
	return nil
}

// offered returns those of the actions that the member may take.
func offered(v billing.Visit, actions ...Action) []Action {
	return slices.DeleteFunc(actions, func(a Action) bool { return !v.Offers(a.Name) })
}

func retryAction(v billing.Visit) Action {
	return Action{Name: billing.ActRetry, Label: "지금 " + nextAmount(v) + " 다시 결제", Primary: true}
}

func cardAction(v billing.Visit, state State) Action {
	return Action{
		Name: billing.ActCard, Label: "카드 변경", Primary: state == StateCardLost,
		Note: only(v.Owes() && !v.Charging(), "새 카드로 "+nextAmount(v)+"이 바로 결제됩니다."),
	}
}

func resumeAction(v billing.Visit) Action {
	label := "구독 다시 시작"
	if v.Cancel != "" {
		label = "구독 계속하기"
	} else if v.Pause == billing.PausePlanned {
		label = "일시 정지 취소"
	}
	after := v.After(billing.MemberRequest{Action: billing.ActResume})
	step := &Step{Title: label, Label: label}
	switch {
	case after.CardLost:
		step.Message = "등록된 카드로는 결제할 수 없습니다. 계속 이용하시려면 이어서 카드를 바꿔 주세요."
	case after.Renewal.OpenCharge != "":
		step.Message = "진행 중인 결제가 이어집니다."
	case after.Owes():
		step.Message = "지금 바로 " + nextAmount(after) + "이 결제되고, 오늘부터 다시 이용할 수 있습니다."
		step.Label = nextAmount(after) + " 결제하고 다시 시작"
	default:
		step.Message = "지금은 결제되지 않습니다.\n" + date(after.NextChargeAt()) + "에 " + nextAmount(after) + "이 결제됩니다."
	}
	step.Message = paragraph(step.Message, only(v.Cancel != "" && v.Pause != "", "예약한 일시 정지도 함께 취소됩니다."), "그 뒤로는 해지할 때까지 자동으로 결제됩니다.")
	return Action{Name: billing.ActResume, Label: label, Primary: v.Status() == billing.Paused, Step: step}
}

func pauseAction(v billing.Visit) Action {
	step := &Step{
		Title: "구독 일시 정지", Label: "일시 정지 예약",
		Message: paragraph(date(v.ServedUntil())+"까지 이용한 뒤 정지됩니다.", "정지 중에는 이용할 수 없고, 결제되지 않습니다.",
			only(v.HasScheduledRise(), "예정된 요금 변경은 동의한 날부터 30일 안에 시작되지 않으면 취소됩니다.")),
	}
	for months := 1; months <= billing.MaxPauseMonths; months++ {
		if end := v.PauseEnd(months); v.PauseEnds(v.At.Now).Contains(end) {
			step.Choices = append(step.Choices, Choice{months, fmt.Sprintf("%d개월", months), date(end) + "에 다시 시작되고 결제됩니다."})
		}
	}
	step.Choices = append(step.Choices, Choice{0, "기간 없이", "직접 다시 시작할 때까지 정지됩니다."})
	return Action{Name: billing.ActPause, Label: "일시 정지", Step: step}
}

func cancelAction(v billing.Visit) Action {
	var effect string
	switch after := v.After(billing.MemberRequest{Action: billing.ActCancel}); {
	case v.Held:
		effect = "결제한 기간까지는 이용할 수 있습니다."
	case v.Renewal.OpenCharge != "":
		effect = "이미 진행 중인 결제가 승인되면 그 기간까지 이용할 수 있습니다."
	case after.Status() == billing.Ended:
		effect = "구독이 지금 바로 끝나며, 되돌릴 수 없습니다."
	default:
		effect = dateAndTime(after.EndsAt()) + "까지 이용할 수 있습니다."
	}
	return Action{Name: billing.ActCancel, Label: "구독 해지", Step: &Step{
		Title: "구독 해지", Label: "해지하기",
		Message: paragraph("해지하면 "+noMoreCharges, effect, only(!v.PaidThrough.IsZero(), "이미 결제한 금액의 환불은 상점에 요청할 수 있습니다.")),
	}}
}
