package store_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/store/memory"
	"hanbeon/shared/support/staff"
	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/fakeaws"
)

var start = clock.Moment{Timing: clock.DefaultTiming(), Now: time.Date(2026, 12, 31, 0, 30, 0, 0, time.UTC)}

type write = engine.Write[*payment.Order]

// fixture is a store under test, with helpers that write as the engine does.
type fixture struct {
	testkit.Tables
	t *testing.T
}

func newOrder(n int) *payment.Order {
	terms := payment.Terms{Reference: fmt.Sprint("ref-", n), Name: "제주 감귤", Amount: 15_000, Lifetime: payment.DefaultLifetime}
	return payment.NewOrder(terms, payment.NewOrderNo("SHOP", start.Now, uint16(n)), "ct_token", start.Now.Add(time.Duration(n)*time.Second))
}

// commit writes the next version of order, and keeps order in step if that works.
func (f fixture) commit(order *payment.Order, w write) error {
	w.Record = order.Clone()
	w.Record.Version++
	err := f.Orders.Commit(f.t.Context(), w)
	if err == nil {
		order.Version, order.NewEvents = order.Version+1, nil
	}
	return err
}

func (f fixture) create(n int) *payment.Order {
	f.t.Helper()
	order := newOrder(n)
	require.NoError(f.t, order.Prepare("toss", false, "", start))
	require.NoError(f.t, f.commit(order, write{}))
	return order
}

func (f fixture) saveCard(n int, customerID string) *billing.Card {
	f.t.Helper()
	card := &billing.Card{Header: record.Header{Version: 1}, CardState: billing.CardState{
		CardID: billing.CardPrefix + strings.Repeat(string(rune('A'+n)), 26), CustomerID: customerID, Status: billing.CardPending, CreatedAt: start.Now.Add(time.Duration(n) * time.Second),
	}}
	require.NoError(f.t, f.Cards.Commit(f.t.Context(), engine.Write[*billing.Card]{Record: card.Clone()}))
	return card
}

func (f fixture) subscribe(n int, customerID string) *billing.Subscription {
	f.t.Helper()
	at := start.Now.Add(time.Duration(n) * time.Second)
	s := &billing.Subscription{
		Header: record.Header{Version: 1}, SubscriptionID: billing.SubscriptionPrefix + strings.Repeat(string(rune('A'+n)), 26), CustomerID: customerID,
		CreatedAt: at, StartsAt: at, Plan: billing.Plan{Interval: billing.Monthly}, Unpaid: 1, Announced: 1, Renewal: billing.Renewal{TryAt: at},
	}
	s.Upgrade()
	require.NoError(f.t, f.Subscriptions.Commit(f.t.Context(), engine.Write[*billing.Subscription]{Record: s.Clone()}))
	return s
}

func (f fixture) holds(want *payment.Order) {
	f.t.Helper()
	got, err := f.Orders.Get(f.t.Context(), want.OrderNo)
	require.NoError(f.t, err)
	require.Equal(f.t, want, got)
}

func lock(step engine.LockStep, owner string, after time.Duration) write {
	now := start.Now.Add(after)
	return write{Options: engine.Options{LockStep: step, Lock: engine.Lock{Name: "lock", Owner: owner, Until: now.Add(start.LockLease)}}, Now: now}
}

func claim(key engine.Key, holder, from string) write {
	return write{Options: engine.Options{Claim: &engine.Claim{Key: key, Holder: holder, From: from}}}
}

// Each condition of a write has a case here that fails without it. The memory
// store must pass too, or the simulator's results would say nothing.
var contract = map[string]func(*testing.T, fixture){
	"what is missing is not found": func(t *testing.T, f fixture) {
		_, orderErr := f.Orders.Get(t.Context(), "SHOP-261231093000-0000")
		_, claimErr := f.HolderOf(t.Context(), orders.ReferenceKey("없음"))
		documentErr := f.Load(t.Context(), engine.Key{Kind: "AUDIT", Name: "2026-12-31"}, new(struct{}))
		require.ErrorIs(t, orderErr, engine.ErrNotFound)
		require.ErrorIs(t, claimErr, engine.ErrNotFound)
		require.ErrorIs(t, documentErr, engine.ErrNotFound)
	},
	"an order number is issued once": func(t *testing.T, f fixture) {
		first := f.create(1)
		require.ErrorIs(t, f.commit(newOrder(1), write{}), engine.ErrStale)
		f.holds(first)
	},
	"a claim passes only from its holder": func(t *testing.T, f fixture) {
		order, key := f.create(1), orders.ReferenceKey("주문")
		require.NoError(t, f.commit(order, claim(key, "first", "")))
		require.ErrorIs(t, f.commit(order, claim(key, "second", "")), engine.ErrClaimed)
		require.NoError(t, f.commit(order, claim(key, "second", "first")))
		require.ErrorIs(t, f.commit(order, claim(key, "third", "first")), engine.ErrClaimed)
		holder, err := f.HolderOf(t.Context(), key)
		require.NoError(t, err)
		require.Equal(t, "second", holder)
		f.holds(order)
	},
	"the parts of a key are claimed apart": func(t *testing.T, f fixture) {
		order := f.create(1)
		for _, key := range orders.PaymentKeyClaims("toss", "key") {
			require.NoError(t, f.commit(order, claim(key, "holder", "")))
		}
	},
	"a stale write changes nothing, alone or in a transaction": func(t *testing.T, f fixture) {
		order := f.create(1)
		stale := order.Clone()
		require.NoError(t, f.commit(order, write{}))
		require.ErrorIs(t, f.commit(stale, write{}), engine.ErrStale)
		require.NoError(t, stale.Close(start))
		require.ErrorIs(t, f.commit(stale, lock(engine.LockTake, "a", 0)), engine.ErrStale)

		f.holds(order)
		events, err := f.Orders.Events(t.Context(), order.OrderNo)
		require.NoError(t, err)
		require.Empty(t, events)
		require.NoError(t, f.commit(order, lock(engine.LockTake, "b", 0)))
	},
	"a lock is taken only when free, lapsed or ours": func(t *testing.T, f fixture) {
		order := f.create(1)
		require.NoError(t, f.commit(order, lock(engine.LockTake, "a", 0)))
		require.NoError(t, f.commit(order, lock(engine.LockTake, "a", 0)))
		require.ErrorIs(t, f.commit(order, lock(engine.LockTake, "b", start.LockLease-time.Millisecond)), engine.ErrLocked)
		require.NoError(t, f.commit(order, write{}), "a write that needs no lock is not held up")
		another := lock(engine.LockTake, "b", 0)
		another.Lock.Name = "another lock"
		require.NoError(t, f.commit(order, another))
		require.NoError(t, f.commit(order, lock(engine.LockTake, "b", start.LockLease)))
	},
	"only the holder writes under a lock": func(t *testing.T, f fixture) {
		order := f.create(1)
		require.NoError(t, f.commit(order, lock(engine.LockTake, "a", 0)))
		require.NoError(t, f.commit(order, lock(engine.LockTake, "b", time.Minute)))
		require.ErrorIs(t, f.commit(order, lock(engine.LockKeep, "a", 0)), engine.ErrLockLost)
		require.ErrorIs(t, f.commit(order, lock(engine.LockRelease, "a", 0)), engine.ErrLockLost)
		require.NoError(t, f.commit(order, lock(engine.LockKeep, "b", time.Minute)))
		require.NoError(t, f.commit(order, lock(engine.LockRelease, "b", time.Minute)))
		require.ErrorIs(t, f.commit(order, lock(engine.LockKeep, "b", time.Minute)), engine.ErrLockLost)
		require.NoError(t, f.commit(order, lock(engine.LockTake, "c", time.Minute)))
	},
	"a write that needs the lock free shuts a late holder out": func(t *testing.T, f fixture) {
		order := f.create(1)
		require.NoError(t, f.commit(order, lock(engine.LockClear, "", 0)))
		require.NoError(t, f.commit(order, lock(engine.LockTake, "a", 0)))
		require.ErrorIs(t, f.commit(order, lock(engine.LockClear, "", time.Second)), engine.ErrLocked)
		require.NoError(t, f.commit(order, lock(engine.LockClear, "", time.Minute)))
		require.ErrorIs(t, f.commit(order, lock(engine.LockKeep, "a", 0)), engine.ErrLockLost)
	},
	"events keep their sequence": func(t *testing.T, f fixture) {
		order := f.create(1)
		var want []payment.Event
		for sequence := 1; sequence <= 11; sequence++ {
			order.NewEvents = []payment.Event{{OrderNo: order.OrderNo, Sequence: sequence, At: start.Now, Reference: "주문"}}
			want = append(want, order.NewEvents...)
			require.NoError(t, f.commit(order, write{}))
		}
		got, err := f.Orders.Events(t.Context(), order.OrderNo)
		require.NoError(t, err)
		require.Equal(t, want, engine.EventsAs[payment.Event](got))

		cursor := ""
		for _, wantPage := range [][]payment.Event{want[:5], want[5:10], want[10:]} {
			got, cursor, err = f.Orders.EventsPage(t.Context(), order.OrderNo, cursor, 5)
			require.NoError(t, err)
			require.Equal(t, wantPage, engine.EventsAs[payment.Event](got))
		}
		require.Empty(t, cursor)
		for limit, wantLatest := range map[int][]payment.Event{3: want[len(want)-3:], 100: want} {
			got, err = f.Orders.LatestEvents(t.Context(), order.OrderNo, limit)
			require.NoError(t, err)
			require.Equal(t, wantLatest, engine.EventsAs[payment.Event](got))
		}

		for before, wantEarlier := range map[int][]payment.Event{0: want[len(want)-3:], 8: want[4:7], 3: want[:2], 999: want[len(want)-3:]} {
			got, err = f.Orders.EventsBefore(t.Context(), order.OrderNo, before, 3)
			require.NoError(t, err)
			require.Equal(t, wantEarlier, engine.EventsAs[payment.Event](got))
		}

		first, next, err := f.Catalog.EventsIn(t.Context(), engine.Span{Limit: 10})
		require.NoError(t, err)
		rest, next, err := f.Catalog.EventsIn(t.Context(), engine.Span{Limit: 10, Cursor: next})
		require.NoError(t, err)
		require.Equal(t, want, append(first, rest...))
		require.Empty(t, next)
	},
	"the index holds what is unknown or due, and nothing else": func(t *testing.T, f fixture) {
		open, unknown, closed := f.create(1), f.create(2), f.create(3)
		require.NoError(t, unknown.Start(unknown.OrderNo+"_1", "key", payment.Keys{}, start))
		unknown.Enqueue(1, start)
		require.NoError(t, closed.Close(start))
		require.NoError(t, f.commit(unknown, write{}))
		require.NoError(t, f.commit(closed, write{}))

		want := []engine.DueItem{{ID: unknown.OrderNo, Due: record.Due{UnknownSince: start.Now, Timers: []record.Timer{
			{Queue: "toss/blocking", At: start.Now.Add(start.StuckAfter)}, {Queue: record.QueueEvents, At: start.Now.Add(20 * time.Second)},
		}}}}
		got, err := f.Orders.DueItems(t.Context(), open.ExpiresAt.Add(-time.Millisecond))
		require.NoError(t, err)
		require.Equal(t, want, got)
		got, err = f.Orders.DueItems(t.Context(), open.ExpiresAt)
		require.NoError(t, err)
		require.ElementsMatch(t, append(want, engine.DueItem{ID: open.OrderNo, Due: open.Due()}), got)
	},
	"the search index has each term, newest first": func(t *testing.T, f fixture) {
		var all []*payment.Order
		for n := range 3 {
			order := newOrder(n)
			order.CustomerID = []string{"Member", "member", "other"}[n]
			require.NoError(t, f.commit(order, claim(orders.ReferenceKey(order.Reference), order.OrderNo, "")))
			all = append(all, order)
		}
		first, depositAt := all[0], start.Now.Add(2*time.Hour)
		first.Attempts = []payment.Attempt{{PGOrderID: "id", Details: &payment.Details{ApprovalNumber: "00120034"}}}
		first.Entries, first.NewEntries = payment.Ledger{{Kind: payment.EntryCharge, PGOrderID: "id", At: depositAt}}, 1
		require.NoError(t, f.commit(first, write{}))

		for term, want := range map[orders.Term][]time.Time{
			orders.TermOf(orders.FieldCustomer, "MEMBER"):  {all[1].CreatedAt, first.CreatedAt},
			orders.TermOf(orders.FieldReference, "#REF-2"): {all[2].CreatedAt},
			orders.TermOf(orders.FieldApproval, "12-0034"): {depositAt},
			orders.AmountTerm(15_000):                      {depositAt, all[2].CreatedAt, all[1].CreatedAt, first.CreatedAt},
			orders.TermOf(orders.FieldReference, "member"): nil,
		} {
			var got []time.Time
			for span, more := (engine.Span{Limit: 1}), true; more; more = span.Cursor != "" {
				hits, next, err := f.Catalog.Search(t.Context(), span, term)
				require.NoError(t, err)
				for _, hit := range hits {
					got = append(got, hit.At)
				}
				span.Cursor = next
			}
			require.Equal(t, want, got, term)
		}
	},
	"a member is written under their version, with what was done to them": func(t *testing.T, f fixture) {
		commit := func(version int64, role actor.Role) error {
			action := &actor.Action{At: start.Now.Add(time.Duration(version) * time.Second), Part: string(role)}
			m := &staff.Member{Header: record.Header{Version: version, NewAction: action}, Email: "a@shop.example", Role: role}
			return f.Members.Commit(t.Context(), engine.Write[*staff.Member]{Record: m})
		}
		members := func() []*staff.Member {
			listed, err := staff.Staff{Members: f.Members}.List(t.Context(), actor.Shop)
			require.NoError(t, err)
			return listed
		}
		require.NoError(t, commit(1, actor.Viewer))
		require.ErrorIs(t, commit(1, actor.Finance), engine.ErrStale)
		require.Len(t, members(), 1)
		require.NoError(t, commit(2, ""))
		require.ErrorIs(t, commit(2, actor.Finance), engine.ErrStale)
		require.Empty(t, members())

		for range 2 {
			require.NoError(t, f.AppendAction(t.Context(), "id", actor.Action{At: start.Now, Part: "alone"}))
		}
		actions, _, err := f.ListActions(t.Context(), engine.Span{Limit: 5})
		require.NoError(t, err)
		var parts []string
		for _, action := range actions {
			parts = append(parts, action.Part)
		}
		require.Equal(t, []string{"", "viewer", "alone"}, parts)
	},
	"a record of any kind is written with its linked records, each under its version, or not at all": func(t *testing.T, f fixture) {
		order, card, s := f.create(1), f.saveCard(1, "member"), f.subscribe(1, "member")
		linkOrder := func() engine.Linked {
			linked, err := f.Orders.Link(t.Context(), order.OrderNo, func(o *payment.Order, _ clock.Moment) error { return o.Close(start) })
			require.NoError(t, err)
			return linked
		}
		linkCard := func() engine.Linked {
			linked, err := f.Cards.Link(t.Context(), card.CardID, func(c *billing.Card, _ clock.Moment) error { c.OpenCharges = []string{"open"}; return nil })
			require.NoError(t, err)
			return linked
		}
		commit := func(version int64, linked ...engine.Linked) error {
			next := s.Clone()
			next.Version = version
			return f.Subscriptions.Commit(t.Context(), engine.Write[*billing.Subscription]{Record: next, Options: engine.Options{Linked: linked}})
		}
		requireLinkedWrites := func(want int) {
			stored, err := f.Cards.Get(t.Context(), card.CardID)
			require.NoError(t, err)
			require.Len(t, stored.OpenCharges, want)
			events, err := f.Orders.Events(t.Context(), order.OrderNo)
			require.NoError(t, err)
			require.Len(t, events, want)
		}

		staleOrder := linkOrder()
		require.NoError(t, f.commit(order, write{}))
		require.ErrorIs(t, commit(2, linkCard(), staleOrder), engine.ErrStale)
		require.ErrorIs(t, commit(1, linkCard(), linkOrder()), engine.ErrStale)
		requireLinkedWrites(0)
		require.NoError(t, commit(2, linkCard(), linkOrder()))
		requireLinkedWrites(1)
	},
	"a customer's cards and subscriptions are listed newest first, and are due apart from orders": func(t *testing.T, f fixture) {
		cards := []*billing.Card{f.saveCard(1, "member"), f.saveCard(2, "Member"), f.saveCard(3, "member")}
		all := []*billing.Subscription{f.subscribe(1, "member"), f.subscribe(2, "Member"), f.subscribe(3, "member")}
		first, next, err := f.ListCards(t.Context(), actor.Shop, "member", engine.Span{Limit: 1})
		require.NoError(t, err)
		rest, _, err := f.ListCards(t.Context(), actor.Shop, "member", engine.Span{Limit: 5, Cursor: next})
		require.NoError(t, err)
		require.Equal(t, []*billing.Card{cards[2], cards[0]}, append(first, rest...))

		list := func(filter autopay.SubscriptionFilter) []*billing.Subscription {
			listed, _, err := f.ListSubscriptions(t.Context(), actor.Shop, filter, engine.Span{Limit: 5})
			require.NoError(t, err)
			return listed
		}
		require.Equal(t, []*billing.Subscription{all[2], all[0]}, list(autopay.SubscriptionFilter{CustomerID: new("member")}))
		for status, want := range map[billing.Status]int{"": 3, billing.Pending: 3, billing.Active: 0} {
			require.Len(t, list(autopay.SubscriptionFilter{Status: status}), want, status)
		}

		due, err := f.Subscriptions.DueItems(t.Context(), all[0].StartsAt)
		require.NoError(t, err)
		require.Equal(t, []engine.DueItem{{ID: all[0].SubscriptionID, Due: all[0].Due()}}, due)
		due, err = f.Orders.DueItems(t.Context(), start.Now.AddDate(1, 0, 0))
		require.NoError(t, err)
		require.Empty(t, due)
	},
	"orders are listed newest first": func(t *testing.T, f fixture) {
		all := []*payment.Order{f.create(1), f.create(2), f.create(3)}
		first, next, err := f.Catalog.OrdersByStatus(t.Context(), payment.OrderOpen, engine.Span{Limit: 2})
		require.NoError(t, err)
		rest, next, err := f.Catalog.OrdersByStatus(t.Context(), "", engine.Span{Limit: 2, Cursor: next})
		require.NoError(t, err)
		require.Equal(t, []*payment.Order{all[2], all[1], all[0]}, append(first, rest...))
		require.Empty(t, next)

		within, _, err := f.Catalog.OrdersByStatus(t.Context(), "", engine.Span{From: all[1].CreatedAt, To: all[2].CreatedAt, Limit: 5})
		require.NoError(t, err)
		require.Equal(t, all[1:2], within, "From is included and To is not")
	},
	"the orders that changed are found by their events, or by an entry that had none": func(t *testing.T, f fixture) {
		closed, entered, _ := f.create(1), f.create(2), f.create(3)
		require.NoError(t, closed.Close(start))
		entered.Entries, entered.NewEntries = payment.Ledger{{Kind: payment.EntryReturn}}, 1
		for _, order := range []*payment.Order{closed, entered} {
			require.NoError(t, f.commit(order, write{Now: start.Now}))
		}
		changed, err := f.Catalog.OrderNosChanged(t.Context(), start.Now, start.Now.Add(time.Millisecond))
		require.NoError(t, err)
		require.ElementsMatch(t, []string{closed.OrderNo, entered.OrderNo}, changed)
	},
	"records of every kind are listed with their cases, oldest first": func(t *testing.T, f fixture) {
		s, card, order, _ := f.subscribe(1, "member"), f.saveCard(2, "member"), f.create(3), f.create(4)
		for _, head := range []*record.Header{s.Head(), card.Head(), order.Head()} {
			head.Version++
			head.Cases.Open(record.Case{Kind: record.CaseUndeliveredEvent, OpenedAt: start.Now})
		}
		require.NoError(t, f.Subscriptions.Commit(t.Context(), engine.Write[*billing.Subscription]{Record: s}))
		require.NoError(t, f.Cards.Commit(t.Context(), engine.Write[*billing.Card]{Record: card}))
		require.NoError(t, f.Orders.Commit(t.Context(), write{Record: order}))

		found, _, err := f.RecordsWithCases(t.Context(), engine.Span{Limit: 5})
		require.NoError(t, err)
		require.Equal(t, []record.Any{s, card, order}, found)

		// After a rollback, the previous release reads every item of this list as an order.
		ofOrders, _, err := f.Store.List(t.Context(), engine.Query{Index: engine.CaseIndex, Partitions: []engine.Partition{{Name: "CASE"}}, Span: engine.Span{Limit: 5}})
		require.NoError(t, err)
		require.Len(t, ofOrders, 1)
	},
}

func TestStoreContract(t *testing.T) {
	t.Parallel()
	for name, test := range contract {
		t.Run("dynamodb/"+name, func(t *testing.T) { test(t, fixture{testkit.TablesOver(fakeaws.NewStore(t)), t}) })
		t.Run("memory/"+name, func(t *testing.T) { test(t, fixture{testkit.TablesOver(memory.New()), t}) })
	}
}
