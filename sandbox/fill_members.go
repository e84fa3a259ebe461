package sandbox

import (
	"context"
	"fmt"
	"time"

	"hanbeon/functions/billing/billingfn"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/billing"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/payments/payment"
)

func (f *filler) billing() autopay.Service { return billingfn.Service(f.functions["billing"].core) }

// subscribe has the next numbered member take a weekly box.
func (f *filler) subscribe(ctx context.Context) {
	f.numberedKeys = append(f.numberedKeys, f.subscribeAs(ctx, fmt.Sprint("member-", 100+len(f.numberedKeys)), weeklyBox))
}

// subscribeAs has a customer save a card and subscribe, and returns the card's customer key.
func (f *filler) subscribeAs(ctx context.Context, customer string, plan func(*billing.Terms, time.Time)) (customerKey string) {
	service := f.billing()
	created, _, err := service.CreateCard(ctx, actor.Shop, billing.CardTerms{Reference: "card-of-" + customer, CustomerID: customer})
	if f.note(err); err != nil {
		return ""
	}
	card := created.Card
	auth := f.cardGateway().AuthorizeCard(card.CustomerKey, fakepg.Card)
	_, err = service.ConfirmCard(ctx, actor.Shop, card.CardID, billing.Authorization{AuthKey: auth.AuthKey, CustomerKey: card.CustomerKey})
	f.note(err)
	terms := billing.Terms{CardID: card.CardID}
	plan(&terms, f.Now())
	terms.Reference = terms.Product + "-of-" + customer
	outcome, err := service.CreateSubscription(ctx, actor.Shop, terms)
	if f.note(err); err == nil {
		f.subscriptions[customer] = outcome.Subscription.SubscriptionID
	}
	return card.CustomerKey
}

// failCardOf returns the scene in which a numbered member's card goes over its limit.
func (f *filler) failCardOf(member int) func(context.Context) {
	return func(context.Context) {
		_, err := f.cardGateway().ChangeCard(f.numberedKeys[member], func(card *fakepg.SavedCard) { card.Declines = f.cardGateway().Codes().Declined })
		f.note(err)
	}
}

// memberScenes returns the scenes of the day, which together put a member into each state that the console shows.
func (f *filler) memberScenes(ago int) []func(context.Context) {
	return map[int][]func(context.Context){
		27: {f.join("paused", weeklyBox, f.pause(0))},
		22: {f.join("upgraded", club, nil), f.join("extended", club, f.extend)},
		12: {f.upgrade("upgraded"), f.join("pausing", club, f.pause(75))},
		8:  {f.join("refunded", club, f.refundAndCancel), f.join("repriced", club, f.lowerPrice)},
		6:  {f.join("imported", importedClub, nil)},
		3:  {f.join("trying", clubTrial, nil), f.startJoin("gone")},
		0:  {f.startJoin("joining")},
	}[ago]
}

func weeklyBox(t *billing.Terms, _ time.Time) {
	t.Plan, t.Product = billing.Plan{Price: billing.Price{Amount: 19_000, TaxFree: 19_000}, Name: "주간 감귤 상자", Interval: billing.Weekly}, "box"
}

func club(t *billing.Terms, _ time.Time) {
	t.Plan, t.Product = billing.Plan{Price: billing.Price{Amount: 9900}, Name: "감귤 클럽", Interval: billing.Monthly}, "club"
}

func importedClub(t *billing.Terms, now time.Time) {
	club(t, now)
	t.PaidThrough = billing.ChargeTimeOn(now.AddDate(0, 0, 20))
}

func clubTrial(t *billing.Terms, now time.Time) {
	club(t, now)
	t.StartsAt = now.AddDate(0, 0, 14)
}

// memberChange is something that happens to a subscription once it has been charged.
type memberChange func(ctx context.Context, id string) error

// join returns the scene in which member-NAME saves a card and subscribes. then may be nil.
func (f *filler) join(name string, plan func(*billing.Terms, time.Time), then memberChange) func(context.Context) {
	return func(ctx context.Context) {
		f.subscribeAs(ctx, "member-"+name, plan)
		if f.err == nil && then != nil {
			f.Wait()
			f.note(then(ctx, f.subscriptions["member-"+name]))
		}
	}
}

// startJoin returns the scene in which member-NAME opens a hosted join, and registers no card.
func (f *filler) startJoin(name string) func(context.Context) {
	return func(ctx context.Context) {
		terms := billing.Terms{Reference: "club-of-member-" + name, CustomerID: "member-" + name, ReturnURL: "https://shop.example/club"}
		club(&terms, f.Now())
		f.note(errorOf(f.billing().CreateSubscription(ctx, actor.Shop, terms)))
	}
}

// pause pauses until that many days from now, or with 0 until a resume.
func (f *filler) pause(days int) memberChange {
	return func(ctx context.Context, id string) error {
		var until time.Time
		if days > 0 {
			until = billing.ChargeTimeOn(f.Now().AddDate(0, 0, days))
		}
		return errorOf(f.billing().PauseSubscription(ctx, actor.Shop, id, until))
	}
}

func (f *filler) extend(ctx context.Context, id string) error {
	return errorOf(f.billing().ExtendSubscription(ctx, supportMember, id, billing.ChargeTimeOn(f.Now().AddDate(0, 0, 45))))
}

func (f *filler) lowerPrice(ctx context.Context, id string) error {
	return errorOf(f.billing().ChangePrice(ctx, actor.Shop, id, billing.PriceRequest{Amount: 7900}))
}

func (f *filler) refundAndCancel(ctx context.Context, id string) error {
	canceled, err := f.billing().CancelSubscription(ctx, actor.Shop, id, billing.AtPeriodEnd)
	if err != nil {
		return err
	}
	request := payment.RefundRequest{RefundID: "goodwill", Amount: 3000, Reason: "배송 지연 보상"}
	return errorOf(f.api.Refunds.Refund(ctx, actor.Shop, canceled.Subscription.State().OrderNo, request))
}

// upgrade returns the scene in which member-NAME changes to the yearly plan, with a credit for the unused time.
func (f *filler) upgrade(name string) func(context.Context) {
	return func(ctx context.Context) {
		f.note(errorOf(f.billing().ChangePlan(ctx, actor.Shop, f.subscriptions["member-"+name], billing.PlanRequest{
			PriceRequest: billing.PriceRequest{Amount: 99_000, ConsentedAt: f.Now()},
			ChangeID:     "yearly", When: billing.Now, Name: "감귤 클럽 연간", Interval: billing.Yearly,
		})))
	}
}

func errorOf[T any](_ T, err error) error { return err }
