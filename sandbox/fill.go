package sandbox

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"time"

	"hanbeon/functions/orders/ordersfn"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/gateway/gateways"
)

// filledDays is how far back a filled sandbox's trade goes.
const filledDays = 30

// supportMember is the member of staff who refunds, issues receipts and extends subscriptions in the filled month.
var supportMember = actor.Staff(AccountOf(actor.Support), actor.Support)

// filler plays a month of a small shop through the real use cases, and keeps the first error.
type filler struct {
	*Sandbox
	api    *ordersfn.API
	random *rand.Rand
	err    error
	// paid holds the card payments of today that nothing else has happened to.
	paid []purchase
	// orders counts the orders that have been made.
	orders int
	// numberedKeys holds the customer key of each numbered member's card, in the order that the members subscribed.
	numberedKeys []string
	// subscriptions holds the id of each customer's subscription.
	subscriptions map[string]string
}

// fill sets the clock back a month, and trades up to the present.
func (s *Sandbox) fill(ctx context.Context) error {
	if !s.simulatesEveryGateway() || !s.hasEmbeddedTables() {
		return errors.New("only simulated gateways and the embedded tables can be filled, so unset the gateways' keys and " + dynamoDBEndpoint)
	}
	// Thousands of lines would bury what the sandbox prints when it is ready.
	log := s.log.redirect(io.Discard)
	defer s.log.redirect(log)
	now := s.Now()
	today := fakepg.DayOf(now)
	s.clock.move(today.AddDate(0, 0, 1-filledDays).Sub(now))

	f := &filler{Sandbox: s, api: ordersfn.NewAPI(s.functions["orders"].core), random: rand.New(rand.NewPCG(1, 1)), subscriptions: map[string]string{}}
	f.note(s.addStaff(ctx)) // staff must be added before the time at which they ask for an approval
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

// cardGateway is the gateway that saves the members' cards.
func (f *filler) cardGateway() *fakepg.Gateway {
	return f.Gateways[string(gateways.All.BillingDriver().Name())]
}

// moveTo moves the clock forward, and does the work that falls due on the way.
func (f *filler) moveTo(ctx context.Context, to time.Time) {
	if to.After(f.Now()) {
		f.note(f.MoveClock(ctx, to))
	}
}

// trade spreads a day's scenes over its opening hours. A scene is one thing that happens, such as a sale or a refund.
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
		{ago%5 < 2, f.declineForGood}, {ago == 1, f.refund},
		{ago%7 == 3, f.refundWallet}, {ago%5 == 4, f.subscribe}, {ago == 10, f.failCardOf(0)}, {ago == 3, f.failCardOf(4)},
		{ago == 5, f.issueReceipt}, {ago == 2, f.omitReceipt}, {ago == 1, f.holdInEscrow}, {ago == 1, f.askForApproval},
	} {
		if rare.happens {
			scenes = slices.Insert(scenes, sales/2+f.random.IntN(sales/2), rare.scene)
		}
	}
	scenes = slices.Insert(scenes, 1, f.memberScenes(ago)...)

	f.moveTo(ctx, opens)
	f.paid = nil
	gap := max(closes.Sub(opens)/time.Duration(len(scenes)), time.Millisecond)
	for i, scene := range scenes {
		at := opens.Add(time.Duration(i)*gap + time.Duration(f.random.Int64N(int64(gap))))
		f.Wait()
		// The daily audit must run on time. Other due work can wait for the next moveTo, so the clock otherwise just jumps.
		if at.After(nextAudit(f.Now())) {
			f.moveTo(ctx, at)
		}
		f.clock.move(max(at.Sub(f.Now()), 0))
		if f.err == nil {
			scene(ctx)
		}
	}
}
