package console

import (
	"context"
	"strconv"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/billing"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/payments/payment"
)

// change is something that staff can do to a subscription. changeform.go serves the pages of every change, and
// changeeffects.go has the texts that say what a change will do.
type change struct {
	// Name is the last part of the change's path.
	Name  string
	title translation
	// refusal says why the subscription's state does not allow the change. It is "" if the state does.
	refusal func(language, membership) string
	// dates is set if the change takes a date, and returns the dates that it accepts.
	dates func(*billing.Subscription, time.Time) billing.Range
	// choices returns the buttons of the confirmation page.
	choices func(l language, m membership, date time.Time) []choice
	send    func(context.Context, autopay.Tables, changeRequest) (autopay.SubscriptionOutcome, error)
}

// changeRequest is a confirmed change.
type changeRequest struct {
	by actor.Actor
	id string
	// date is the time of the next charge, for a pause or free time. It is zero for a pause with no end.
	date time.Time
	// value is the [choice.Value] of the button that was pressed.
	value string
}

// choice is a button, with what pressing it will do.
type choice struct {
	ID, Button, Value string
	Effects           []string
	// Danger is true if money moves, or if the change cannot be undone.
	Danger bool
}

var changes = []*change{
	{
		Name: "retry", title: translation{"지금 재청구", "Retry now"}, refusal: retryRefusal, choices: retryChoices,
		send: func(ctx context.Context, t autopay.Tables, r changeRequest) (autopay.SubscriptionOutcome, error) {
			return t.AskForRetry(ctx, r.by, r.id, r.value)
		},
	},
	{
		Name: "resume", title: translation{"재개", "Resume"}, refusal: resumeRefusal, choices: resumeChoices,
		send: func(ctx context.Context, t autopay.Tables, r changeRequest) (autopay.SubscriptionOutcome, error) {
			return t.ResumeSubscription(ctx, r.by, r.id)
		},
	},
	{
		Name: "pause", title: translation{"일시정지", "Pause"}, refusal: pauseRefusal, dates: (*billing.Subscription).PauseEnds, choices: pauseChoices,
		send: func(ctx context.Context, t autopay.Tables, r changeRequest) (autopay.SubscriptionOutcome, error) {
			return t.PauseSubscription(ctx, r.by, r.id, r.date)
		},
	},
	{
		Name: "extend", title: translation{"무료 기간 주기", "Give free time"}, refusal: extendRefusal, dates: (*billing.Subscription).FreeTimeEnds, choices: extendChoices,
		send: func(ctx context.Context, t autopay.Tables, r changeRequest) (autopay.SubscriptionOutcome, error) {
			return t.ExtendSubscription(ctx, r.by, r.id, r.date)
		},
	},
	cancelChange,
}

var cancelChange = &change{
	Name: "cancel", title: translation{"해지", "Cancel subscription"}, refusal: cancelRefusal, choices: cancelChoices,
	send: func(ctx context.Context, t autopay.Tables, r changeRequest) (autopay.SubscriptionOutcome, error) {
		outcome, err := t.CancelSubscription(ctx, r.by, r.id, billing.When(r.value))
		// While a charge is open, the cancel is stored but the call returns in_progress. The page then follows the charge.
		if apperr.CodeOf(err) == apperr.CodeInProgress && outcome.Subscription != nil {
			return outcome, nil
		}
		return outcome, err
	},
}

// Title returns the label of the change's button and page.
func (ch *change) Title(l language, s *billing.Subscription) string {
	if ch.Name == "pause" && s.Pause != "" {
		return l.t("재개일 바꾸기", "Change the resume date")
	}
	return l.translate(ch.title)
}

// retryIDOf derives a retry's id from the stored version that the page shows. So a double click, Back and a colleague's
// page all name the same retry.
func retryIDOf(s *billing.Subscription) string { return "console-" + strconv.FormatInt(s.Version, 10) }

// The refusals ask the model whether a change is allowed. They only add the reason, in the language of the page.

func cancelRefusal(l language, m membership) string {
	if m.IsCanceled(billing.Now) {
		return l.word(apperr.CodeSubscriptionEnded)
	}
	return ""
}

func retryRefusal(l language, m membership) string {
	switch err := m.CheckMayRetry(m.at.Now); {
	case apperr.CodeOf(err) == apperr.CodeSubscriptionState:
		return l.t("재청구 횟수를 다 썼습니다. 다음 자동 청구를 기다리거나 회원에게 카드 변경을 안내하세요.",
			"The retries are used up. Wait for the next scheduled try, or ask the member to change the card.")
	case err == nil && !m.canCharge():
		return l.word(apperr.CodeCardUnusable)
	default:
		return l.refusalText(err)
	}
}

func resumeRefusal(l language, m membership) string {
	if m.IsRunning() {
		return l.t("해지도 일시정지도 되어 있지 않아 재개할 것이 없습니다.", "There is no cancel and no pause to take back.")
	}
	return l.refusalText(m.Clone().Resume(m.at))
}

func pauseRefusal(l language, m membership) string {
	switch err := m.CheckMayPause(m.at.Now); {
	case apperr.CodeOf(err) != apperr.CodeSubscriptionState:
		return l.refusalText(err)
	case m.Cancel != "":
		return l.t("해지된 정기결제입니다. 일시정지하려면 먼저 재개하세요.", "The subscription is canceled. To pause it, resume it first.")
	default:
		return l.t("이번 회차가 결제되지 않아 일시정지할 수 없습니다.", "The present period is not paid, so the subscription cannot be paused.")
	}
}

func extendRefusal(l language, m membership) string {
	first, _ := chargeDays(m.FreeTimeEnds(m.at.Now))
	switch err := m.Clone().Extend(first, m.at); apperr.CodeOf(err) {
	case apperr.CodeInvalidRequest:
		return l.t("다음 청구는 2년 뒤까지만 미룰 수 있습니다.", "The next charge can be at most two years off.")
	case apperr.CodeSubscriptionState:
		if m.Pause != "" {
			return l.t("일시정지가 있는 동안에는 무료 기간을 줄 수 없습니다.", "Free time cannot be given while there is a pause.")
		}
		return l.t("회원이 아직 가입을 마치지 않았습니다.", "The member has not finished joining.")
	default:
		return l.refusalText(err)
	}
}

// refusalText translates the model's refusal of a change. It returns "" for nil.
func (l language) refusalText(err error) string {
	switch code := apperr.CodeOf(err); code {
	case "":
		return ""
	case apperr.CodeInProgress:
		return l.t("청구가 진행 중입니다. 결과가 나온 뒤 다시 해 주세요.", "A charge is under way. Try again once it has an outcome.")
	default:
		return l.word(code)
	}
}

// chargeDays returns the first and the last time in a range at which a day's charges are made.
func chargeDays(r billing.Range) (first, last time.Time) {
	if first = billing.ChargeTimeOn(r.Earliest); first.Before(r.Earliest) {
		first = first.AddDate(0, 0, 1)
	}
	if last = billing.ChargeTimeOn(r.Latest); last.After(r.Latest) {
		last = last.AddDate(0, 0, -1)
	}
	return first, last
}

// doneNotice confirms the change that the URL names, but only if the subscription shows it. So neither a crafted link
// nor an old one can show a false result.
func doneNotice(req *request, m membership, orders []*payment.Order) *notice {
	var text string
	switch done, live := req.query("done"), m.Status() != billing.Ended; {
	case done == "retry":
		return retryNotice(req.language, m, billing.RetryRequest(req.query("retry")), orders)
	case done == "resend":
		return resendNotice(req.language)
	case done == "cancel" && m.Cancel != "":
		text = req.t("해지를 접수했습니다. 새로 청구되지 않습니다.", "The cancel is stored. No new charge will be made.")
	case done == "resume" && m.IsRunning() && (m.Status() == billing.PastDue || !m.at.Now.Before(m.PaidThrough)):
		// A resume can charge at once, and that charge may be declined.
		return &notice{Tone: waiting, Text: req.t("정기결제를 재개했습니다. 이번 회차는 아직 결제되지 않았습니다.", "The subscription is resumed. Its present period is not paid yet.")}
	case done == "resume" && m.IsRunning():
		text = req.t("정기결제를 재개했습니다.", "The subscription is resumed.")
	case done == "pause" && live && m.Pause != "":
		text = req.t("일시정지를 접수했습니다.", "The pause is stored.")
	case done == "extend" && live && m.IsExtendedTo(m.Start(m.Unpaid)):
		text = req.t("%s까지 무료 기간을 주었습니다.", "The member has free time until %s.", minute(m.Start(m.Unpaid)))
	default:
		return nil
	}
	return &notice{Tone: good, Text: text}
}

// retryNotice gives the outcome of one manual retry.
func retryNotice(l language, m membership, retry billing.Request, orders []*payment.Order) *notice {
	var a *payment.Attempt
	var o *payment.Order
	if known, _ := m.FindRequest(retry); known != nil {
		// The order is missing if a later try has replaced it. The outlook then says all that still matters.
		if o = findOrder(orders, known.OrderNo); o == nil {
			return nil
		}
		a = o.AttemptByChargeID(retry.ID)
	}
	switch {
	case m.Renewal.RetryID == retry.ID, a != nil && a.Charging():
		return &notice{Tone: waiting, Text: l.t("재청구를 접수했습니다.", "The retry is stored.")}
	case a == nil:
		return &notice{Tone: bad, Text: l.t("재청구를 PG사에 보내지 못했습니다. 이 재청구로 결제된 금액은 없습니다.", "The retry could not be sent to the gateway, so it charged nothing.")}
	case a.Status == payment.AttemptCompleted:
		return &notice{Tone: good, Text: l.t("재청구로 %s이 결제됐습니다.", "The retry has charged %s.", l.won(o.Amount))}
	case a.Charge.Decline.BlamesCard():
		return &notice{Tone: bad, Detail: reasonText(a.Failure), Text: l.t("재청구도 거절됐습니다.", "The retry was declined too.")}
	default:
		return &notice{Tone: bad, Detail: reasonText(a.Failure), Text: l.t("카드가 아니라 우리나 PG사의 문제로 재청구가 실패했습니다.",
			"The retry failed through a fault of ours or of the gateway, not of the card.")}
	}
}
