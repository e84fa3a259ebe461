package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/actor"
	"hanbeon/shared/app/shop"
	"hanbeon/shared/checkout"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gateways"
	"hanbeon/shared/httpapi/shopapi"
	"hanbeon/shared/payment"
)

// filledDays is how far back a filled sandbox's trade goes.
const filledDays = 30

// goods are what the made-up shop sells. Fresh produce is tax-free.
var goods = []payment.Terms{
	{Name: "제주 감귤 3kg", Amount: 15_000, TaxFree: 15_000},
	{Name: "한라봉 5kg", Amount: 42_000, TaxFree: 42_000},
	{Name: "감귤 주스 12병", Amount: 28_800},
	{Name: "우도 땅콩 쿠키", Amount: 12_500},
	{Name: "녹차 선물 상자", Amount: 36_000},
	{Name: "감귤 3kg 외 2건", Amount: 54_300, TaxFree: 15_000},
	{Name: "흑돼지 육포 세트", Amount: 67_000},
}

// filler plays a month of a small shop through the real use cases, and keeps the first error.
type filler struct {
	*Sandbox
	api    shopapi.API
	random *rand.Rand
	err    error
	// paid holds the card payments of today that nothing else has happened to.
	paid []purchase
	n    int
	// members holds the customer keys of the cards that subscriptions charge.
	members []string
}

// purchase is an attempt whose buyer has been through the payment window.
type purchase struct {
	order   *payment.Order
	gateway *fakepg.Gateway
	fakepg.Payment
}

// fill sets the clock back a month, and trades up to the present.
func (s *Sandbox) fill(ctx context.Context) error {
	if len(s.Gateways) < len(gateways.All) || s.options.Getenv(dynamoDBEndpoint) != "" {
		return errors.New("only simulated gateways and the embedded tables can be filled, so unset the gateways' keys and " + dynamoDBEndpoint)
	}
	// Thousands of lines would bury what the sandbox prints when it is ready.
	defer s.log.redirect(s.log.redirect(io.Discard))
	now := s.Now()
	year, month, day := now.In(payment.KST).Date()
	today := time.Date(year, month, day, 0, 0, 0, 0, payment.KST)
	s.clock.move(today.AddDate(0, 0, 1-filledDays).Sub(now))

	f := &filler{Sandbox: s, api: shop.API(s.functions["orders"].core), random: rand.New(rand.NewPCG(1, 1))}
	for ago := filledDays - 1; ago >= 0 && f.err == nil; ago-- {
		opens, closes := today.AddDate(0, 0, -ago).Add(8*time.Hour), today.AddDate(0, 0, -ago).Add(23*time.Hour)
		if ago == 0 {
			opens, closes = today, now.Add(-2*time.Minute)
		}
		f.trade(ctx, ago, opens, closes)
	}
	f.moveTo(ctx, now)
	s.clock.move(max(-s.clock.ahead(), 0)) // the filling itself has taken some time
	return cmp.Or(f.err, s.CountSales())
}

func (f *filler) note(err error) { f.err = cmp.Or(f.err, err) }

// moveTo does the work that falls due on the way.
func (f *filler) moveTo(ctx context.Context, to time.Time) {
	if to.After(f.Now()) {
		f.note(f.MoveClock(ctx, to))
	}
}

// trade spreads a day's scenes over its opening hours.
func (f *filler) trade(ctx context.Context, ago int, opens, closes time.Time) {
	sales := 6 + f.random.IntN(5) + (filledDays-ago)/6
	if weekday := opens.Weekday(); weekday == time.Saturday || weekday == time.Sunday {
		sales += 4
	}
	scenes := append(slices.Repeat([]func(context.Context){f.sell}, sales), f.walkAway)
	for _, rare := range []struct {
		happens bool
		scene   func(context.Context)
	}{
		{ago%3 == 1, f.deposit}, {ago%3 == 0, f.refund}, {ago%4 == 1, f.decline}, {ago%9 == 0, f.chargeTwice},
		{ago == 4, f.refundUnheard}, {ago == 2, f.mistakeTax}, {ago == 1, f.depositStray}, {ago == 0, f.awaitDeposit},
		{ago%5 == 4, f.subscribe}, {ago == 10, f.failCardOf(0)}, {ago == 3, f.failCardOf(4)},
	} {
		if rare.happens {
			scenes = slices.Insert(scenes, sales/2+f.random.IntN(sales/2), rare.scene)
		}
	}

	f.moveTo(ctx, opens)
	f.paid = nil
	gap := max(closes.Sub(opens)/time.Duration(len(scenes)), time.Millisecond)
	for i, scene := range scenes {
		// Nothing but the audit falls due that cannot wait for the evening, so the clock mostly just jumps.
		at := opens.Add(time.Duration(i)*gap + time.Duration(f.random.Int64N(int64(gap))))
		if f.Wait(); at.After(nextAudit(f.Now())) {
			f.moveTo(ctx, at)
		}
		f.clock.move(max(at.Sub(f.Now()), 0))
		if f.err == nil {
			scene(ctx)
		}
	}
}

func (f *filler) order(ctx context.Context) *payment.Order {
	f.n++
	terms := goods[f.random.IntN(len(goods))]
	terms.Reference, terms.CustomerID = fmt.Sprint("cart-", 1000+f.n), fmt.Sprint("member-", 100+f.random.IntN(120))
	terms.Lifetime, terms.DepositWithin = payment.DefaultLifetime, payment.DefaultDepositWithin
	terms.Metadata = map[string]string{"channel": []string{"web", "mobile", "app"}[f.random.IntN(3)]}
	outcome, err := f.api.Checkout.CreateOrder(ctx, actor.Shop, terms)
	f.note(err)
	return cmp.Or(outcome.Order, new(payment.Order))
}

// pay takes a buyer through the window and confirms. With a fault, the confirm must fail.
func (f *filler) pay(ctx context.Context, order *payment.Order, method fakepg.Method, fault fakepg.FaultKind, tamper ...func(*fakepg.Purchase)) purchase {
	name := gateways.All.Names()[f.n%4/3] // most buyers use the first
	p := purchase{order: order, gateway: f.Gateways[string(name)]}
	prepared, err := f.api.Checkout.Prepare(ctx, actor.Shop, checkout.PrepareRequest{OrderNo: order.OrderNo, Gateway: name})
	if f.note(err); err != nil {
		return p
	}
	bought := fakepg.Purchase{OrderID: prepared.Attempt.PGOrderID, Amount: int64(order.Amount), TaxFree: int64(order.TaxFree), Method: method}
	if method == fakepg.Card && order.Amount >= 50_000 {
		bought.Installments = 3
	}
	for _, change := range tamper {
		change(&bought)
	}
	p.Payment = p.gateway.Authenticate(bought)
	if fault != "" {
		p.gateway.Inject(fakepg.Fault{Kind: fault, Op: fakepg.OpApprove, OrderID: order.OrderNo})
	}
	err = f.invoke(f.functions["confirm"], func(ctx context.Context) error {
		_, err := f.api.Checkout.Confirm(ctx, actor.Shop, gateway.Authentication{PGOrderID: bought.OrderID, Amount: order.Amount, Fields: p.gateway.Callback(p.Payment)})
		return err
	})
	if (err == nil) != (fault == "") {
		f.note(fmt.Errorf("a confirm under the fault %q ended with %w", fault, err))
	}
	return p
}

func (f *filler) sell(ctx context.Context) {
	methods := []fakepg.Method{fakepg.Card, fakepg.Card, fakepg.Card, fakepg.EasyPay, fakepg.EasyPay, fakepg.Transfer}
	method := fakepg.Card
	if len(f.paid) > 1 {
		method = methods[f.random.IntN(len(methods))]
	}
	if p := f.pay(ctx, f.order(ctx), method, ""); method == fakepg.Card {
		f.paid = append(f.paid, p)
	}
}

func (f *filler) takePaid() (p purchase) {
	p, f.paid = f.paid[0], f.paid[1:]
	return p
}

func (f *filler) walkAway(ctx context.Context) { f.order(ctx) }

func (f *filler) decline(ctx context.Context) {
	order := f.order(ctx)
	f.pay(ctx, order, fakepg.Card, fakepg.Decline)
	f.clock.move(40 * time.Second)
	f.pay(ctx, order, fakepg.Card, "")
}

// chargeTwice has a buyer pay again after a crash, so that their card shows two charges and a return.
func (f *filler) chargeTwice(ctx context.Context) {
	order := f.order(ctx)
	f.pay(ctx, order, fakepg.Card, fakepg.Crash)
	f.moveTo(ctx, f.Now().Add(f.Settings.Timing.StuckAfter+30*time.Second))
	f.pay(ctx, order, fakepg.Card, "")
}

func (f *filler) awaitDeposit(ctx context.Context) {
	f.pay(ctx, f.order(ctx), fakepg.VirtualAccount, "")
}

func (f *filler) deposit(ctx context.Context) {
	p := f.pay(ctx, f.order(ctx), fakepg.VirtualAccount, "")
	f.Wait()
	f.clock.move(12 * time.Minute)
	_, err := p.gateway.Deposit(p.Key)
	f.note(err)
}

// depositStray has a buyer pay into an account that was issued to a confirm which died. No gateway can return that.
func (f *filler) depositStray(ctx context.Context) {
	p := f.pay(ctx, f.order(ctx), fakepg.VirtualAccount, fakepg.Crash)
	_, err := p.gateway.Deposit(p.Key)
	f.note(err)
	f.moveTo(ctx, f.Now().Add(f.Settings.Timing.StuckAfter+time.Minute))
}

func (f *filler) refund(ctx context.Context) {
	order := f.takePaid().order
	request := payment.RefundRequest{RefundID: "console-1", Amount: order.Amount, Reason: "단순 변심"}
	if f.n%2 == 0 {
		request.Amount, request.TaxFree, request.Reason = 5000, new(min(order.TaxFree, 5000)), "배송 중 일부 파손"
	}
	_, err := f.api.Refunds.Refund(ctx, actor.Staff(AccountOf(actor.Support), actor.Support), order.OrderNo, request)
	f.note(err)
}

// refundUnheard refunds in the gateway's console and loses the webhook, so that the next audit finds it.
func (f *filler) refundUnheard(context.Context) {
	p := f.takePaid()
	notify := p.gateway.Notify
	p.gateway.Notify = nil
	_, err := p.gateway.ConsoleRefund(p.Key, int64(p.order.Amount))
	p.gateway.Notify = notify
	f.note(err)
}

// mistakeTax pays with the other tax-free part than the order's, which opens a case.
func (f *filler) mistakeTax(ctx context.Context) {
	f.n += 4 - f.n%4 // NICEPAY does not report the tax-free part
	f.pay(ctx, f.order(ctx), fakepg.Card, "", func(p *fakepg.Purchase) { p.TaxFree = p.Amount - p.TaxFree })
}
