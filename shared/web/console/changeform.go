package console

import (
	"context"
	"errors"
	"net/http"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/billing"
	"hanbeon/shared/billing/autopay"
)

// A change has a confirmation page, which says what will happen to the member's money. Its form carries the
// subscription's revision, and the change's write is refused if that is no longer the revision. A change that is already
// in effect is replayed instead, so a double click ends on the same page as a single click.

type changeData struct {
	membership
	Change *change
	Notice *notice
	// Date is the date as it was typed. First and Last are the days that it may be.
	Date, First, Last string
	// Choices is empty while the page asks for the date.
	Choices []choice
}

func (c *Console) changeRoutes() (routes []Route) {
	for _, ch := range changes {
		path := subscriptionPath("{subscriptionId}") + "/" + ch.Name
		routes = append(routes,
			Route{"GET " + path, actor.Support, func(ctx context.Context, req *request) (page, error) { return c.changePage(ctx, req, ch, nil) }},
			Route{"POST " + path, actor.Support, func(ctx context.Context, req *request) (page, error) { return c.sendChange(ctx, req, ch) }},
		)
	}
	return routes
}

// changePage asks for the change's date, or for the confirmation. refused is why a confirmation was not accepted, or nil.
func (c *Console) changePage(ctx context.Context, req *request, ch *change, refused *notice) (page, error) {
	m, err := c.readMembership(ctx, req, req.PathValue("subscriptionId"))
	if err != nil {
		return page{}, err
	}
	if refusal := ch.refusal(req.language, m); refusal != "" {
		return c.refuseChange(ctx, req, refusal)
	}
	d := &changeData{membership: m, Change: ch, Notice: refused, Date: req.FormValue("date")}
	p := page{
		template: "change", Section: "subscriptions", Title: ch.Title(req.language, m.Subscription), Data: d,
		Address: withQuery(subscriptionPath(m.SubscriptionID)+"/"+ch.Name, "date", d.Date, "review", req.FormValue("review")),
	}
	if refused != nil {
		p.status = http.StatusConflict
	}
	date, isDate := chargeTimeOf(d.Date, m.at.Now)
	if ch.dates != nil {
		allowed := ch.dates(m.Subscription, m.at.Now)
		first, last := chargeDays(allowed)
		d.First, d.Last = clock.DayOf(first), clock.DayOf(last)
		if req.FormValue("review") == "" {
			return p, nil
		}
		openEnded := isDate && date.IsZero() && !d.NeedsDate()
		if !openEnded && !allowed.Contains(date) {
			p.status, d.Notice = http.StatusBadRequest, &notice{Tone: bad, Text: req.t("%s부터 %s 사이의 날짜를 입력하세요.", "Give a date from %s to %s.", d.First, d.Last)}
			return p, nil
		}
	}
	d.Choices = ch.choices(req.language, m, date)
	return p, nil
}

// NeedsDate is false for a pause, which lasts until a resume if it has no date.
func (d *changeData) NeedsDate() bool { return d.Change.Name != "pause" }

// chargeTimeOf returns the time of a charge on the day that was typed, or zero if nothing was.
func chargeTimeOf(text string, now time.Time) (_ time.Time, ok bool) {
	if typed.Plain(text) == "" {
		return time.Time{}, true
	}
	day, ok := typed.Time(text, now)
	if !ok || !day.IsDay() {
		return time.Time{}, false
	}
	return billing.ChargeTimeOn(day.Start), true
}

func (c *Console) sendChange(ctx context.Context, req *request, ch *change) (page, error) {
	r := changeRequest{by: req.by, id: req.PathValue("subscriptionId"), value: req.PostFormValue("choice")}
	var isDate bool
	if r.date, isDate = chargeTimeOf(req.PostFormValue("date"), c.Host.Now()); !isDate {
		return c.changePage(ctx, req, ch, nil)
	}
	switch _, err := ch.send(ctx, c.Billing.AtRevision(req.PostFormValue("revision")), r); {
	case err == nil && ch.Name == "retry":
		return c.redirect(subscriptionPath(r.id), "done", ch.Name, "retry", r.value)
	case err == nil:
		return c.redirect(subscriptionPath(r.id), "done", ch.Name)
	case errors.Is(err, autopay.ErrOtherRevision):
		return c.changePage(ctx, req, ch, &notice{Tone: waiting, Text: req.t("그 사이에 정기결제가 바뀌어 처리하지 않았습니다. 아래의 새 내용을 확인하세요.",
			"The subscription has changed meanwhile, so nothing was done. Read below what would happen now.")})
	case apperr.IsPublic(err):
		// The page works out the precise reason, if that still holds.
		return c.changePage(ctx, req, ch, &notice{Tone: bad, Text: req.refusalText(err)})
	default:
		return page{}, err
	}
}

// refuseChange shows the subscription with the reason why its state does not allow a change.
func (c *Console) refuseChange(ctx context.Context, req *request, refusal string) (page, error) {
	p, d, err := c.subscriptionPage(ctx, req)
	if err != nil {
		return p, err
	}
	d.Notice, p.Address = &notice{Tone: plain, Text: refusal}, subscriptionPath(d.SubscriptionID)
	if req.Method == http.MethodPost {
		d.Notice, p.status = &notice{Tone: bad, Text: req.t("처리하지 않았습니다.", "Nothing was done.") + " " + refusal}, http.StatusConflict
	}
	return p, nil
}
