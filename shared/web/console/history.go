package console

import (
	"context"
	"fmt"
	"slices"
	"time"

	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
)

// A subscription's history merges three lists: its events, its staff actions and the refunds of its periods.

// historyCursor says where a page of the history begins. The page has the events before sequence, the actions before
// version and the refunds before unixMilli. Zero means no limit.
type historyCursor struct {
	sequence  int
	version   int64
	unixMilli int64
}

const historyCursorFormat = "%d_%d_%d"

// storedHistory holds the events and the actions before a cursor, oldest first. Each list has one entry more than a page
// can show, because the line of an update compares its event with the one before.
type storedHistory struct {
	cursor  historyCursor
	events  []billing.Event
	actions []engine.LoggedAction
}

// historyPage is one page of the history, newest first.
type historyPage struct {
	Lines []timelineLine
	// Earlier links to the next page, if there is one. Newest links to the first page from any other.
	Earlier, Newest string
}

func (c *Console) readHistory(ctx context.Context, id, cursor string) (h storedHistory, _ error) {
	if _, err := fmt.Sscanf(cursor, historyCursorFormat, &h.cursor.sequence, &h.cursor.version, &h.cursor.unixMilli); err != nil {
		h.cursor = historyCursor{}
	}
	events, err := c.Billing.Subscriptions.EventsBefore(ctx, id, h.cursor.sequence, pageSize+1)
	if err != nil {
		return h, err
	}
	h.events = engine.EventsAs[billing.Event](events)
	h.actions, err = c.Billing.Subscriptions.ActionsBefore(ctx, id, h.cursor.version, pageSize+1)
	return h, err
}

func (c *Console) pageOfHistory(req *request, s *billing.Subscription, h storedHistory, orders []*payment.Order) (p historyPage) {
	lines, next := historyLines(req.language, s, h, orders)
	p.Lines = lines
	if next != nil {
		p.Earlier = c.pageAt(req, "history", fmt.Sprintf(historyCursorFormat, next.sequence, next.version, next.unixMilli))
	}
	if h.cursor != (historyCursor{}) {
		p.Newest = c.pageAt(req, "history", "")
	}
	return p
}

// historyLines returns a page of lines, and the cursor of the next page or nil.
func historyLines(l language, s *billing.Subscription, h storedHistory, orders []*payment.Order) (lines []timelineLine, _ *historyCursor) {
	next, events, actions := h.cursor, h.events, h.actions
	for len(lines) < pageSize && len(events)+len(actions) > 0 {
		// An action and its event have the same time. The event is the effect, so it counts as the newer.
		e, a := len(events)-1, len(actions)-1
		eventIsNewer := a < 0 || e >= 0 && !events[e].At.Before(actions[a].At)
		if eventIsNewer {
			lines = append(lines, subscriptionLine(l, s, events, orders))
			next.sequence, events = events[e].Sequence, events[:e]
		} else {
			lines = append(lines, actionLine(l, actions[a].Action))
			next.version, actions = actions[a].Version, actions[:a]
		}
	}
	more := len(events)+len(actions) > 0
	// Refunds have no cursor of their own. A page has the refunds from the time of its oldest line on.
	next.unixMilli = 0
	if more {
		next.unixMilli = lines[len(lines)-1].At.UnixMilli()
	}
	for _, line := range refundLines(l, orders) {
		if at := line.At.UnixMilli(); at >= next.unixMilli && (h.cursor.unixMilli == 0 || at < h.cursor.unixMilli) {
			lines = slices.Insert(lines, 0, line)
		}
	}
	slices.SortStableFunc(lines, func(a, b timelineLine) int { return b.At.Compare(a.At) })
	if more {
		return lines, &next
	}
	return append(lines, timelineLine{At: s.CreatedAt, Title: l.t("정기결제 신청", "Subscription created")}), nil
}

func refundLines(l language, orders []*payment.Order) (lines []timelineLine) {
	for _, o := range orders {
		for _, r := range o.Refunds {
			shown := l.refundBadge(o, r)
			line := timelineLine{At: r.RequestedAt, Title: l.t("%d회차 환불", "Refund of period %d", o.Period), Notes: notes(shown.Text, r.Operator, r.Reason)}
			if shown.Tone == good {
				line.Amount, line.Class = -r.Amount, "money"
			} else {
				line.Notes, line.Class = append([]string{l.won(r.Amount)}, line.Notes...), "alert"
			}
			lines = append(lines, line)
		}
	}
	return lines
}

// subscriptionLine converts the last of the events into a line.
func subscriptionLine(l language, s *billing.Subscription, events []billing.Event, orders []*payment.Order) timelineLine {
	e := events[len(events)-1]
	line, state := timelineLine{At: e.At, Title: l.word(e.Type)}, e.Subscription
	switch e.Type {
	case billing.EventRenewed:
		line.Amount, line.Class, line.Notes = state.Amount, "money", notes(l.t("%s까지", "Until %s", minute(state.PaidThrough)))
		if o := findOrder(orders, state.OrderNo); o != nil && billing.IsPurchaseOrder(o) {
			line.Amount, line.Notes = o.Amount, append(line.Notes, state.Name, planChangeNote(l, s.CreditIn(o)))
		}
	case billing.EventUpcoming:
		line.Class, line.Notes = "minor", notes(minute(state.NextChargeAt), l.won(state.Amount))
	case billing.EventPaymentFailed:
		line.Class, line.Notes = "alert", notes(reasonText(state.Failure))
	case billing.EventPaymentDelayed:
		line.Class, line.Notes = "alert", notes(l.t("카드가 아니라 우리나 PG사의 문제", "A fault of ours or of the gateway, not of the card"), reasonText(state.Failure))
		if !*state.Entitled {
			line.Notes = append(line.Notes, l.t("이용 권한 중지", "The member is no longer entitled"))
		}
	case billing.EventEnded:
		line.Notes = notes(l.word(state.EndReason))
	case billing.EventUpdated:
		before := &billing.SubscriptionState{CardID: state.CardID, Product: state.Product}
		if len(events) > 1 {
			before = events[len(events)-2].Subscription
		}
		line.Title, line.Notes = describeUpdate(l, before, state, e.At, s.PhaseAt(e.At).Kind)
	}
	if s.Outbox.Find(e.Sequence) != nil {
		line.Notes = append(line.Notes, l.t("쇼핑몰이 아직 받지 않음", "Not yet accepted by the shop"))
	}
	return line
}

// describeUpdate says what a subscription.updated event changed. For a subscription's first event, before has no
// status. phase is the kind of time in which the event happened.
func describeUpdate(l language, before, after *billing.SubscriptionState, at time.Time, phase billing.PhaseKind) (title string, _ []string) {
	var next []string
	if !after.NextChargeAt.IsZero() {
		next = notes(l.t("다음 청구 %s", "Next charge at %s", minute(after.NextChargeAt)), l.won(after.NextAmount))
	}
	switch {
	case after.Cancel != before.Cancel && after.Cancel != "":
		return l.t("해지", "Canceled"), notes(l.word(after.Cancel))
	case after.Cancel != before.Cancel:
		return l.t("해지 철회", "The cancel was taken back"), next
	case before.Status == "" && phase != billing.PhaseBilled, before.CardID == "" && phase == billing.PhaseTrial:
		return l.t("시작: %s", "Began: %s", l.word(phase)), next
	case before.Status == "" && !*after.Entitled && after.CardID != "":
		return l.t("카드 등록", "A card was registered"), nil
	case after.CardID != before.CardID:
		return l.t("카드 변경", "The card was changed"), nil
	case after.Status == billing.Paused && before.Status != billing.Paused:
		return l.t("일시정지 시작", "The pause began"), next
	case after.Status != billing.Paused && before.Status == billing.Paused:
		return l.t("일시정지가 끝나고 재개", "The pause ended"), nil
	case !after.PausesAt.Equal(before.PausesAt) && after.PausesAt.IsZero():
		return l.t("일시정지 철회", "The pause was taken back"), next
	case !after.PausesAt.Equal(before.PausesAt) || !after.ResumesAt.Equal(before.ResumesAt):
		return l.t("일시정지 예약", "A pause was planned"), append(notes(l.t("%s부터", "From %s", minute(after.PausesAt))), next...)
	case after.Product != before.Product:
		return l.t("상품 지정", "A product was set"), notes(after.Product)
	case after.NextChargeAt.IsZero() && !before.NextChargeAt.IsZero():
		return l.t("카드를 쓸 수 없게 됨", "The card can no longer be charged"), notes(reasonText(after.Failure))
	case !before.NextChargeAt.IsZero() && after.NextChargeAt.After(before.NextChargeAt) && after.NextChargeAt.After(at):
		return l.t("다음 청구 연기", "The next charge was put off"), next
	case !before.NextChargeAt.IsZero() && after.NextAmount != before.NextAmount:
		return l.t("요금 변경 예약", "A new price was scheduled"), next
	}
	return l.word(billing.EventUpdated), next
}
