package tests

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit/short"
)

func TestSubscription_ChargesEachPeriodOnceWithANoticeBefore(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	shop := newShop(t)
	w := start(t, "toss", env("EVENTS_URL", shop.url))
	terms := w.registered().terms().with(object{"metadata": object{"plan": "basic"}})
	replies := together(6, func(int) reply { return w.call(post, "/subscriptions", terms) })
	m := &membership{world: w, id: decode[wire.Subscription](replies[0]).SubscriptionID}
	for _, r := range replies {
		require.Equal(t, m.id, decode[wire.Subscription](r.is(http.StatusCreated)).SubscriptionID)
	}
	w.call(post, "/subscriptions", terms.with(object{"amount": 100})).is(http.StatusUnprocessableEntity, "idempotency_mismatch")

	w.tickAt("04-07 08:59")
	m.emitted("renewed")
	w.tickAt("04-07 09:00")
	w.tickAt("04-14 08:59")
	m.hasStatusAndCharges("ACTIVE", "03-14")
	w.tickAt("04-14 09:00")
	m.hasStatusAndCharges("ACTIVE", "03-14", "04-14")
	m.emitted("renewed", "upcoming", "renewed")
	require.Equal(t, "05-14 09:00", inKorea(m.read().PaidThrough))

	// The guide's receiver knows only orders. It must accept each subscription event, and not store it as an order.
	events, _ := w.billingEvents(m.id)
	period := m.latest()
	shop.mu.Lock()
	defer shop.mu.Unlock()
	require.Subset(t, shop.posts, []string{events[0].ID, events[1].ID, events[2].ID})
	require.Len(t, shop.orders, 2)
	require.True(t, shop.orders[period.OrderNo].Paid)
	require.Equal(t, "basic", period.Metadata["plan"])
}

func TestSubscription_ADeadCardIsNotTriedAgainAndANewOneIsAtOnce(t *testing.T) {
	t.Parallel()
	for name, kill := range map[string]func(*savedCard){
		"stopped": func(c *savedCard) { c.declines(stoppedCard) },
		"deleted": func(c *savedCard) { c.delete().is(http.StatusOK) },
	} {
		w := start(t, "toss")
		m := w.member()
		kill(m.card)
		w.tickAt("04-14 09:00")
		tried := w.sent(fakepg.OpCharge)
		w.tickInSteps(6*day, day)
		require.Equal(t, tried, w.sent(fakepg.OpCharge), name)
		require.Equal(t, "04-21 09:00", inKorea(m.read().EndsAt), name)

		next := w.registered()
		m.change("/card", object{"cardId": next.CardID}).is(http.StatusOK)
		m.hasStatusAndCharges("ACTIVE", "03-14", "04-20")
		require.Equal(t, "05-14 09:00", inKorea(m.read().NextChargeAt), "the anchor stays")

		kill(next)
		w.tickAt("05-14 09:00")
		w.tickAt("05-21 09:00")
		m.hasStatusAndCharges("ENDED payment_failed", "03-14", "04-20")
	}
}

func TestSubscription_CanceledAtThePeriodsEndCanBeResumedUntilThen(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m := w.member()
	require.Equal(t, "04-14 09:00", inKorea(decode[wire.Subscription](m.cancel("period_end").is(http.StatusOK)).EndsAt))
	require.True(t, m.cancel("period_end").is(http.StatusOK).Replayed())
	w.tickAt("04-13 09:00")
	m.change("/resume", nil).is(http.StatusOK)
	w.tickAt("04-14 09:00")

	m.cancel("period_end").is(http.StatusOK)
	w.jumpTo("05-14 09:00")
	m.change("/resume", nil).is(http.StatusGone, "subscription_ended")
	w.tick(0)
	m.hasStatusAndCharges("ENDED canceled", "03-14", "04-14")
	m.emitted("renewed", "updated", "updated", "upcoming", "renewed", "updated", "ended")
}

func TestSubscription_ATrialIsAnnouncedAndCanBeLeftUnpaid(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c := w.registered()
	trial, left := c.subscribe(object{"startsAt": "2090-03-17 00:00"}), c.subscribe(object{"startsAt": "2090-04-01"})
	trial.emitted("updated", "upcoming")
	left.cancel("period_end").is(http.StatusOK)
	trial.hasStatusAndCharges("PENDING")
	w.tickAt("03-17 00:00")
	w.tickAt("04-01 00:00")
	left.hasStatusAndCharges("ENDED canceled", "03-17")
}

func TestSubscription_ACancelThatRacesItsChargeKeepsOnlyWhatWasSent(t *testing.T) {
	t.Parallel()
	renewing := func(w *world) (wait func()) {
		w.jumpTo("04-14 09:00")
		return w.billInBackground()
	}
	t.Run("the cancel is stored first", func(t *testing.T) {
		for _, write := range []string{periodsOrder, "IN_PROGRESS"} {
			w := start(t, "toss")
			m := w.member()
			arrival, release := w.aws.hold(writing(write))
			renewed := renewing(w)
			arrival()
			m.cancel("now").is(http.StatusOK)
			release()
			renewed()
			m.hasStatusAndCharges("ENDED canceled", "03-14")
		}
	})
	t.Run("the charge is on its way", func(t *testing.T) {
		w := start(t, "toss")
		m := w.member()
		slow := w.injectFault(fakepg.Late, fakepg.OpCharge)
		renewed := renewing(w)
		<-slow.Struck
		m.cancel("period_end").is(http.StatusConflict, "in_progress")
		slow.Release()
		renewed()
		require.Equal(t, "05-14 09:00", inKorea(decode[wire.Subscription](m.cancel("period_end").is(http.StatusOK)).EndsAt))
		m.hasStatusAndCharges("ACTIVE", "03-14", "04-14")
	})
	t.Run("the charge was lost", func(t *testing.T) {
		w := start(t, "toss")
		m := w.member()
		w.injectFault(fakepg.LostRequest, fakepg.OpCharge)
		w.tickAt("04-14 09:00")
		m.cancel("now").is(http.StatusConflict, "in_progress")
		w.tickInSteps(32*time.Minute, 2*time.Minute)
		m.hasStatusAndCharges("ENDED canceled", "03-14")
	})
}

func TestSubscription_AChargeThatWasLostIsResentOnItsOwnCardOnly(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m := w.member()
	w.injectFault(fakepg.LostRequest, fakepg.OpCharge)
	w.tickAt("04-14 09:00")
	w.tick(time.Minute)
	m.hasStatusAndCharges("ACTIVE", "03-14", "04-14")
	require.Len(t, m.latest().Attempts, 1)

	w.injectFault(fakepg.LostRequest, fakepg.OpCharge)
	w.tickAt("05-14 09:00")
	next := w.registered()
	m.change("/card", object{"cardId": next.CardID}).is(http.StatusOK)
	w.tickInSteps(28*time.Minute, 2*time.Minute)
	m.hasStatusAndCharges("ACTIVE", "03-14", "04-14")
	w.tickInSteps(10*time.Minute, 2*time.Minute)
	m.hasStatusAndCharges("ACTIVE", "03-14", "04-14", "05-14")
	require.Equal(t, next.Window.CustomerKey, w.gateway.Entries("")[2].CustomerKey)
}

func TestSubscription_AHigherPriceNeedsConsentAndAWeeksNotice(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m := w.member()
	raise := func(amount int) reply { return m.change("/price", object{"amount": amount, "consentedAt": w.Now()}) }
	// The renewal is 31 days off, so a consent of today would have lapsed.
	require.Contains(t, raise(12_000).is(http.StatusUnprocessableEntity, "consent_out_of_window").Problem().Detail, "from 2090-03-15T09:00:00+09:00 to 2090-04-07T09:00:00+09:00")
	w.tickAt("04-07 09:00")
	raise(12_000).is(http.StatusOK)
	require.True(t, raise(12_000).is(http.StatusOK).Replayed())
	events, _ := w.billingEvents(m.id)
	notice := events[len(events)-1]
	require.EqualValues(t, "subscription.upcoming", notice.Type)
	require.EqualValues(t, 12_000, notice.Data.Subscription.Amount)
	w.tickAt("04-14 09:00")

	// Within a week of one renewal, the next is over 30 days off.
	w.tickAt("05-08 09:00")
	raise(13_000).is(http.StatusUnprocessableEntity, "consent_out_of_window")
	m.change("/price", object{"amount": 5000}).is(http.StatusOK)
	w.tickAt("05-14 09:00")
	require.Equal(t, []int64{fee, 12_000, 5000}, w.amounts())
}

func TestSubscription_SurvivesAFaultAtEachOfItsWrites(t *testing.T) {
	short.Skip(t, "repeats one flow many times")
	t.Parallel()
	story := func(w *world) {
		c := w.registered()
		m := c.subscribe()
		w.tickAt("03-14 09:05") // if a fault has stopped the first charge, the schedule makes it
		w.tickAt("04-07 09:00")
		m.change("/price", object{"amount": 5000}).is(http.StatusOK)
		w.tickAt("04-14 09:00")
		m.cancel("now").is(http.StatusOK)
		c.delete().is(http.StatusOK)
		require.Equal(w.t, []int64{fee, 5000}, w.amounts())
		m.emitted("renewed", "upcoming", "updated", "upcoming", "renewed", "ended")
		c.emitted("card.registered", "card.deleted")
	}
	plain := start(t, "toss")
	total := len(matching(plain.aws.during(func() { story(plain) }), isBillingWrite))
	require.Greater(t, total, 15)
	for name, fault := range map[string]awsFault{"reply lost": appliedButUnanswered, "conflict": conflicted} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for n := range total {
				w := start(t, "toss")
				struck := w.aws.faultBillingWrite(n, fault)
				story(w)
				require.Equal(t, 3, struck(), "write %d", n)
			}
		})
	}
}

func TestSubscription_IsChargedByTheScheduleAloneAndCostsReconcileNothing(t *testing.T) {
	t.Parallel()
	w := start(t, "toss", withoutStream)
	idle := func() []string { return operations(w.aws.during(func() { w.tick(time.Minute) })) }
	idle() // a process reads the count of shards once
	before := idle()
	m := w.member()
	m.hasStatusAndCharges("PENDING")
	w.tick(time.Minute)
	m.hasStatusAndCharges("ACTIVE", "03-14")
	require.ElementsMatch(t, before, idle())
	require.Equal(t, 1, w.published(telemetry.Renewals))
}

func TestSubscription_IsNotChargedWhileTheRateIsZero(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m := w.member()
	paused := w.redeployed(env("BILLING_RATE", "0"))
	paused.tickAt("04-24 09:00")
	(&sale{paused, m.card.bill().Order}).charge("first", m.card).is(http.StatusServiceUnavailable, "unavailable")
	m.hasStatusAndCharges("ACTIVE", "03-14")
	require.Equal(t, 10*24*60*60, paused.published(telemetry.OldestOverdueRenewalSeconds))
	w.tick(0)
	m.hasStatusAndCharges("ACTIVE", "03-14", "04-24")
}

func TestSubscription_BelowABankAccountsMinimumEndsAtOnce(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c := w.newCard()
	c.authKey = w.gateway.AuthorizeCard(c.Window.CustomerKey, fakepg.Transfer).AuthKey
	c.confirm().is(http.StatusOK)
	c.subscribe(object{"amount": 100}).hasStatusAndCharges("ENDED payment_failed")
}

func TestSubscription_ListsAndResendsItsEvents(t *testing.T) {
	t.Parallel()
	var posts atomic.Int64
	m := start(t, "toss", env("EVENTS_URL", serve(t, func(http.ResponseWriter, *http.Request) { posts.Add(1) }))).member()
	m.cancel("now").is(http.StatusOK)
	first := decode[wire.Events](m.call(get, m.path("/events?limit=1"), nil).is(http.StatusOK))
	second := decode[wire.Events](m.call(get, m.path("/events?cursor="+*first.NextCursor), nil).is(http.StatusOK))
	require.EqualValues(t, "subscription.renewed", first.Events[0].Type)
	require.EqualValues(t, "subscription.ended", second.Events[0].Type)
	require.Nil(t, second.NextCursor)
	m.call(get, "/subscriptions/sub_"+strings.Repeat("A", 26)+"/events", nil).is(http.StatusNotFound)

	m.Wait()
	posts.Store(0)
	m.change("/events/resend", object{"sequence": 3}).is(http.StatusBadRequest)
	m.change("/events/resend", object{"sequence": 2}).is(http.StatusOK)
	require.EqualValues(t, 1, posts.Load())
	m.change("/events/resend", nil).is(http.StatusOK)
	require.EqualValues(t, 3, posts.Load())
}
