package console

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// timelineLine is one line in the timeline of an order or a subscription.
type timelineLine struct {
	At    time.Time
	Title string
	// Notes may contain text written by the shop, a gateway or a member of staff.
	Notes []string
	// Amount is zero unless money moved.
	Amount money.Won
	// Class is "money", "void" (money that never moved), "staff", "alert", "minor" or empty.
	Class string

	// sortAt, if set, is the sort key instead of At. A gateway reports whole seconds on its own clock, so
	// sorting by At could put a movement of money before the request that caused it.
	sortAt time.Time
}

// notes returns the texts that are not empty.
func notes(texts ...string) []string {
	return slices.DeleteFunc(texts, func(s string) bool { return s == "" })
}

// timeline merges attempts, ledger entries, cases, events and staff actions, oldest first. The sort is
// stable, and causes are added before their effects, so lines with the same time stay in a logical order.
func (c *Console) timeline(l language, o *payment.Order, events []payment.Event, actions []actor.Action) []timelineLine {
	all := []timelineLine{{At: o.CreatedAt, Title: l.t("주문 생성", "Order created"), Notes: notes(l.t("결제 기한 %s", "Payable until %s", minute(o.ExpiresAt)))}}
	for i := range o.Attempts {
		if a := &o.Attempts[i]; a.Charge != nil {
			all = append(all, timelineLine{At: a.StartedAt, Title: l.t("%d번째 시도: 등록된 카드로 %s에 청구", "Attempt %d: a saved card charged at %s", i+1, c.gatewayTitle(l, a.Gateway))})
		} else if !a.StartedAt.IsZero() {
			all = append(all, timelineLine{At: a.StartedAt, Title: l.t("%d번째 시도: %s에 승인 요청", "Attempt %d: approval asked of %s", i+1, c.gatewayTitle(l, a.Gateway))})
		}
	}
	for _, action := range actions {
		// Skip resolutions, which caseLines adds.
		if action.Kind != actor.ActionResolve {
			all = append(all, actionLine(l, action))
		}
	}
	for _, r := range o.Refunds {
		asked := func(a actor.Action) bool { return isRefund(a) && a.Part == r.RefundID }
		if r.Source != payment.SourceGateway && !slices.ContainsFunc(actions, asked) {
			all = append(all, timelineLine{At: r.RequestedAt, Title: l.t("API로 환불 요청", "A refund was asked for through the API"), Notes: notes(r.Operator, l.won(r.Amount), r.Reason)})
		}
	}
	all = append(all, moneyLines(l, o, events)...)
	for _, each := range o.Cases {
		all = append(all, caseLines(l, each)...)
	}
	for _, e := range events {
		all = append(all, eventLine(l, o, e))
	}
	slices.SortStableFunc(all, func(a, b timelineLine) int { return cmp.Or(a.sortAt, a.At).Compare(cmp.Or(b.sortAt, b.At)) })
	return all
}

func actionLine(l language, action actor.Action) timelineLine {
	return timelineLine{At: action.At, Title: l.word(action.Kind), Notes: notes(action.By, l.detailOf(action)), Class: "staff"}
}

// timelineRows is the length of a page of an order's timeline.
const timelineRows = 100

// timelinePage is one page of an order's timeline.
type timelinePage struct {
	Lines []timelineLine
	// First and Last are the positions of the page's lines among Total, counted from 1.
	First, Last, Total int
	// Earlier and Later link to the neighbouring pages, if there are any.
	Earlier, Later string
}

// pageOfTimeline returns the page with that number. Page 1, the default, has the newest lines.
func (c *Console) pageOfTimeline(o *payment.Order, all []timelineLine, wanted string) timelinePage {
	number, _ := strconv.Atoi(wanted)
	number = max(1, min(number, (len(all)+timelineRows-1)/timelineRows))
	end := len(all) - (number-1)*timelineRows
	start := max(0, end-timelineRows)
	p := timelinePage{Lines: all[start:end], First: start + 1, Last: end, Total: len(all)}
	if start > 0 {
		p.Earlier = c.link(orderPath(o), "timeline", strconv.Itoa(number+1))
	}
	if number > 1 {
		p.Later = c.link(orderPath(o), "timeline", strconv.Itoa(number-1))
	}
	return p
}

func attemptNote(l language, o *payment.Order, pgOrderID string) string {
	if len(o.Attempts) < 2 || pgOrderID == "" {
		return ""
	}
	return l.t("%s번째 시도", "Attempt %s", strings.TrimPrefix(pgOrderID, o.OrderNo+"_"))
}

func moneyLines(l language, o *payment.Order, events []payment.Event) (all []timelineLine) {
	// latest has the sort key of each attempt's latest line. The attempt's next entry is never sorted before it.
	latest := map[string]time.Time{}
	for _, e := range events {
		if e.Type == payment.EventPaymentWaitingForDeposit {
			latest[e.PGOrderID] = e.At.Add(time.Nanosecond)
		}
	}
	for i, e := range o.Entries {
		a, r := o.Attempt(e.PGOrderID), cmp.Or(o.Refund(e.RefundID), &payment.Refund{})
		line := timelineLine{At: e.At, Title: entryTitle(l, o, e, r), Amount: e.Amount, Class: "money", Notes: notes(attemptNote(l, o, e.PGOrderID))}
		if slices.ContainsFunc(o.Entries, func(later payment.Entry) bool { return later.Reverses == i+1 && later.Kind == payment.EntryCorrection }) {
			line.Title, line.Class = l.t("나중에 바로잡은 기록", "A line that was corrected later"), "void"
		} else if e.Kind == payment.EntryCorrection {
			line.Class = "void"
		}
		if d := a.Details; d != nil && !e.ByHand {
			line.Notes = append(line.Notes, notes(strings.Join(notes(d.EasyPayProvider, d.Issuer, d.CardNumber), " "))...)
			if d.ApprovalNumber != "" {
				line.Notes = append(line.Notes, l.t("승인번호 %s", "Approval %s", d.ApprovalNumber))
			}
		}
		if e.TaxFree != 0 {
			line.Notes = append(line.Notes, l.t("면세 %s", "%s tax-free", l.won(max(e.TaxFree, -e.TaxFree))))
		}
		causes := []time.Time{e.At, a.StartedAt, latest[e.PGOrderID]}
		if r.Source == payment.SourceGateway {
			line.Notes = append(line.Notes, notes(r.Reason)...)
		} else {
			causes = append(causes, r.RequestedAt)
		}
		line.sortAt = slices.MaxFunc(causes, time.Time.Compare)
		latest[e.PGOrderID] = line.sortAt
		all = append(all, line)
	}
	return all
}

func entryTitle(l language, o *payment.Order, e payment.Entry, r *payment.Refund) string {
	switch {
	case e.Kind == payment.EntryCharge && e.Vouched:
		return l.t("청구된 것으로 담당자가 기록함. PG사 확인 전", "Charged according to staff; not confirmed by the gateway")
	case e.Kind == payment.EntryCharge && !e.Sale && e.Deposit:
		return l.t("입금됨: 주문에 쓰이지 않은 돈", "Deposited, without paying for the order")
	case e.Kind == payment.EntryCharge && !e.Sale:
		return l.t("청구됨: 주문에 쓰이지 않은 돈", "Charged, without paying for the order")
	case e.Kind == payment.EntryCharge && e.Deposit:
		return l.t("입금됨", "Deposit received")
	case e.Kind == payment.EntryCharge:
		return l.t("결제됨", "Charged")
	case e.Kind == payment.EntryDepositReversal:
		return l.t("은행이 입금을 취소함", "The bank took the deposit back")
	case e.Kind == payment.EntryCorrection:
		return l.t("앞선 기록을 바로잡음. 돈은 움직이지 않음", "An earlier line was corrected; no money moved")
	case o.Unconfirmed(e) || e.ByHand && r.Source == payment.SourceAPI:
		return l.t("PG사가 지급했다고 담당자가 기록함. PG사 조회로는 확인되지 않음", "Paid by the gateway according to staff; no look-up has confirmed it")
	case e.ByHand:
		return l.t("직접 송금으로 기록", "Recorded as paid back by hand")
	case e.Kind == payment.EntryReturn:
		return l.t("구매자에게 돌려줌", "Returned to the buyer")
	case o.ArrivalOf(r) == payment.ArrivalBounced:
		return l.t("PG사가 환불을 접수함. 구매자 계좌 입금은 확인되지 않음", "The gateway accepted a refund, which is not known to have reached the buyer")
	case r.Source == payment.SourceGateway:
		return l.t("PG사 관리자 화면에서 환불됨", "Refunded in the gateway's console")
	default:
		return l.t("환불됨", "Refunded")
	}
}

func caseLines(l language, c payment.Case) []timelineLine {
	all := []timelineLine{{At: c.OpenedAt, Title: l.t("확인 필요: %s", "Case opened: %s", l.word(c.Kind)), Class: "alert"}}
	switch r := c.Resolution; {
	case r != nil:
		return append(all, timelineLine{At: c.ClosedAt, Title: l.t("확인 처리: %s", "Case resolved: %s", l.word(r.Finding)), Notes: notes(r.Operator, r.Reason), Class: "staff"})
	case !c.IsOpen():
		return append(all, timelineLine{At: c.ClosedAt, Title: l.t("원인이 사라져 확인 필요 건이 닫힘", "The case closed, since its cause had gone")})
	default:
		return all
	}
}

// eventsOfMoney are the events that duplicate a ledger entry. Their lines only say that the shop was
// notified.
var eventsOfMoney = []payment.EventType{
	payment.EventPaymentCompleted, payment.EventRefundCompleted, payment.EventPaymentReversed, payment.EventPaymentDepositReversed,
}

func eventLine(l language, o *payment.Order, e payment.Event) timelineLine {
	line := timelineLine{At: e.At, Title: l.word(e.Type)}
	if a := o.Attempt(e.PGOrderID); e.Type == payment.EventPaymentNetCanceled && (endedByHand(o, a) || a.DecidedWithoutGateway()) {
		line.Title = l.t("결제되지 않은 것으로 시도 종료", "The attempt ended unpaid")
	}
	if r := o.Refund(e.RefundID); e.Type == payment.EventRefundCompleted && r != nil && (r.TakenBack() || o.ArrivalOf(r) != payment.Arrived) {
		line.Title = l.t("환불 기록", "A refund was recorded")
	}
	if slices.Contains(eventsOfMoney, e.Type) {
		line.Title, line.Class = l.t("쇼핑몰 알림: %s", "Event for the shop: %s", line.Title), "minor"
	} else {
		line.Notes = notes(attemptNote(l, o, e.PGOrderID))
	}
	if e.Failure != nil {
		line.Notes = append(line.Notes, notes(e.Failure.Message, e.Failure.Code)...)
	}
	if o.Outbox.Find(e.Sequence) != nil {
		line.Notes = append(line.Notes, l.t("쇼핑몰이 아직 받지 않음", "Not yet accepted by the shop"))
	}
	return line
}
