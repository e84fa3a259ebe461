package dynamo_test

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/billing"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/finance/sales"
	"hanbeon/shared/finance/statement"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/toss"
	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/merchants"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/receipts"
	"hanbeon/shared/store/dynamo"
	"hanbeon/shared/support/approval"
	"hanbeon/shared/support/staff"
	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/fakeaws"
)

// A released format's fixture never changes. The flag is for adding the next one.
var writeFixture = flag.String("write-fixture", "", "write today's items to this file")

// The fixtures hold one of every item, as each release wrote it.
const (
	format1 = "testdata/format1.json"
	format2 = "testdata/format2.json"
	// unreleased is what today's code writes. A release renames it, and it then never changes either.
	unreleased = "testdata/unreleased.json"
)

var start = clock.Moment{Timing: clock.DefaultTiming(), Now: time.Date(2026, 12, 31, 0, 30, 0, 0, time.UTC)}

var over = testkit.TablesOver

type write = engine.Write[*payment.Order]

// filled returns a value with every stored field set, each to something that
// follows from its stored name. A renamed or dropped attribute then shows.
func filled[T any]() *T {
	value := new(T)
	fill(reflect.ValueOf(value).Elem(), "")
	return value
}

func timeNamed(name string) time.Time {
	return start.Now.Add(time.Duration(len(name)) * 1001 * time.Millisecond)
}

func fill(v reflect.Value, name string) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(name + " 값")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int64:
		v.SetInt(int64(len(name)))
	case reflect.Map:
		v.Set(reflect.ValueOf(map[string]string{"키": name}))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), name)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), name)
	default:
		if v.Type() == reflect.TypeFor[time.Time]() {
			v.Set(reflect.ValueOf(timeNamed(name)))
			return
		}
		for field, value := range v.Fields() {
			if stored, _, _ := strings.Cut(field.Tag.Get("store"), ","); stored != "-" && field.IsExported() {
				fill(value, stored)
			}
		}
	}
}

// sample is one of everything that is stored.
type sample struct {
	order       *payment.Order
	event       *payment.Event
	result      *audit.Result
	differences []audit.Difference
	request     *audit.Request
}

func newSample() sample {
	s := sample{filled[payment.Order](), filled[payment.Event](), filled[audit.Result](), []audit.Difference{*filled[audit.Difference]()}, filled[audit.Request]()}
	s.order.Version, s.order.Closed, s.order.Attempts[0].Gateway = 1, payment.OrderCanceled, toss.Name
	return s
}

// format2Sample lacks the fields that were added after format2.json was written.
func format2Sample() sample {
	s := newSample()
	s.order.Credit, s.order.Attempts[0].Session, s.order.Attempts[0].Charge.KeyRefused = nil, nil, false
	s.order.Buyer, s.order.Attempts[0].Chosen = nil, ""
	s.order.Methods, s.result.Gateways[0].ByLookUp = nil, false
	s.order.Refunds[0].SendOnce, s.order.Refunds[0].SentTo = false, ""
	s.order.Entries[0].TaxExempt, s.order.Entries[0].Points, s.event.Booked, s.event.Sales = 0, 0, false, nil
	s.event.Count, s.event.AnsweredBy = nil, ""
	poll := s.order.Attempts[0].Poll
	poll.Silent, poll.CancelPending, poll.InDoubtUntil = false, false, time.Time{}
	a := &s.order.Attempts[0]
	a.IssuedAt, a.GatewayReceipt, a.OwnReceipt, a.Escrow, s.event.ReceiptID = time.Time{}, nil, nil, nil, ""
	s.order.Attempts[0].Details = new(s.order.Attempts[0].Details.WithoutSplit())
	return s
}

// store writes the sample, and the item in which the DynamoDB store itself keeps its number of shards.
func (s sample) store(t *testing.T, store *dynamo.Store) {
	t.Helper()
	s.commit(t, store)
	must(redeployed(store, sampleShards).DueItems(t.Context(), "", start.Now))
}

func (s sample) commit(t *testing.T, store engine.Store) {
	t.Helper()
	ctx, order, archive := t.Context(), s.order.Clone(), audit.Archive{Documents: over(store)}
	order.NewEvents, order.NewAction = []payment.Event{*s.event}, filled[actor.Action]()
	for _, claim := range s.claims() {
		lock := engine.Lock{Name: order.OrderNo, Owner: "holder", Until: start.Now.Add(start.LockLease)}
		require.NoError(t, over(store).Orders.Commit(ctx, write{Record: order, Now: start.Now, Options: engine.Options{LockStep: engine.LockTake, Lock: lock, Claim: claim, Wake: true}}))
		order.Version, order.NewAction = order.Version+1, nil
	}
	require.NoError(t, over(store).Members.Commit(ctx, engine.Write[*staff.Member]{Record: firstVersion[staff.Member]()}))
	require.NoError(t, engine.NewTable(over(store).DB, receipts.Kind).Commit(ctx, engine.Write[*cashreceipt.Book]{Record: firstVersion[cashreceipt.Book]()}))
	require.NoError(t, engine.NewTable(over(store).DB, approval.Kind).Commit(ctx, engine.Write[*approval.Request]{Record: firstVersion[approval.Request]()}))
	s.storeBilling(t, store)
	must(adopting(store).LiftHold(ctx, "operator"))
	require.NoError(t, over(store).Save(ctx, sales.Key, filled[sales.Tally]()))
	require.NoError(t, over(store).Save(ctx, orders.BackfillKey, filled[orders.BackfillProgress]()))
	require.NoError(t, archive.SaveResult(ctx, s.result))
	require.NoError(t, archive.SaveDifferences(ctx, s.result, 0, s.differences))
	require.NoError(t, archive.SaveRequest(ctx, s.result.Day, *s.request))
	require.NoError(t, over(store).Save(ctx, engine.HeartbeatKey, engine.Heartbeat{At: start.Now}))
	statements := statement.Archive{Documents: over(store)}
	require.NoError(t, statements.SaveRequest(ctx, "2026-12", *filled[statement.Request]()))
	require.NoError(t, statements.SaveProgress(ctx, "2026-12", *filled[statement.Progress]()))
	require.NoError(t, over(store).Save(ctx, gateway.HealthKey(toss.Name), filled[gateway.Failures]()))
	require.NoError(t, over(store).Save(ctx, gateway.LastFailureKey(toss.Name), filled[gateway.FailedCall]()))
	require.NoError(t, engine.NewTable(over(store).DB, gateway.PauseKind).Commit(ctx, engine.Write[*gateway.Pause]{Record: firstVersion[gateway.Pause]()}))
}

// adopting returns a process that has adopted the table, and so stores the table's name and a restore.
func adopting(store engine.Store) *engine.DB {
	db := over(store).DB
	db.Host, db.Identity = fixedHost{new(testkit.Clock)}, engine.Identity{Name: "table", Stream: "stream", Adopted: true}
	return db
}

// fixedHost gives every write the same id.
type fixedHost struct{ clock.Host }

func (fixedHost) Random() uint64 { return 1 }

const sampleShards = 16

func sampleCard() *billing.Card {
	card := firstVersion[billing.Card]()
	card.CardID = billing.CardPrefix + strings.Repeat("C", 26)
	return card
}

func sampleSubscription() *billing.Subscription {
	s := firstVersion[billing.Subscription]()
	s.SubscriptionID = billing.SubscriptionPrefix + strings.Repeat("S", 26)
	return s
}

// releasedSubscription is what the last release's sample holds, and what is derived from that as it is read.
func releasedSubscription() (*billing.Subscription, billing.Event) {
	all := sampleSubscription()
	r := all.Renewal
	s := &billing.Subscription{
		Header: all.Header, Plan: all.Plan, SubscriptionID: all.SubscriptionID, Reference: all.Reference, CustomerID: all.CustomerID,
		Livemode: all.Livemode, Metadata: all.Metadata, CreatedAt: all.CreatedAt, TermsDigest: all.TermsDigest, CardID: all.CardID,
		StartsAt: all.StartsAt, PlanChange: all.PlanChange, Unpaid: all.Unpaid, Periods: all.Periods, PaidThrough: all.PaidThrough,
		Announced: all.Announced, Cancel: all.Cancel, CanceledAt: all.CanceledAt, EndedAt: all.EndedAt, EndReason: all.EndReason,
		Renewal: billing.Renewal{
			TryAt: r.TryAt, GiveUpAt: r.GiveUpAt, OpenCharge: r.OpenCharge, ResendAt: r.ResendAt, Declines: r.Declines,
			DeclinedCard: r.DeclinedCard, Failure: r.Failure, HeldUpSince: r.HeldUpSince,
		},
	}
	s.Upgrade()

	event := *filled[billing.Event]()
	state := event.Subscription
	event.Card.Details = new(event.Card.Details.WithoutSplit())
	event.Card.SubscriptionID, state.Current = "", nil
	state.Product, state.Entitled, state.LastTryAt, state.PausesAt, state.ResumesAt = "", new(false), time.Time{}, time.Time{}, time.Time{}
	return s, event
}

var billingClaims = [2]*engine.Claim{
	{Key: autopay.BillingKeyClaim("key"), Holder: "card"}, {Key: autopay.SubscriptionReference("reference"), Holder: "subscription"},
}

func (sample) storeBilling(t *testing.T, store engine.Store) {
	t.Helper()
	ctx, card, s := t.Context(), sampleCard(), sampleSubscription()
	s.NewEvents = []billing.Event{*filled[billing.Event]()}
	require.NoError(t, over(store).Cards.Commit(ctx, engine.Write[*billing.Card]{Record: card, Options: engine.Options{Claim: billingClaims[0]}}))
	require.NoError(t, over(store).Subscriptions.Commit(ctx, engine.Write[*billing.Subscription]{Record: s, Options: engine.Options{Claim: billingClaims[1], Wake: true}}))
	require.NoError(t, engine.NewTable(over(store).DB, merchants.Kind).Commit(ctx, engine.Write[*merchants.Registry]{Record: firstVersion[merchants.Registry]()}))
	require.NoError(t, over(store).Paces.Commit(ctx, engine.Write[*billing.Pace]{Record: firstVersion[billing.Pace]()}))
	require.NoError(t, engine.NewTable(over(store).DB, engine.PoolKind).Commit(ctx, engine.Write[*record.Pool]{Record: firstVersion[record.Pool]()}))
	reports := engine.NewTable(over(store).DB, autopay.DeletionReportKind)
	require.NoError(t, reports.Commit(ctx, engine.Write[*billing.DeletionReport]{Record: firstVersion[billing.DeletionReport]()}))
}

func firstVersion[T any, R interface {
	*T
	Head() *record.Header
}]() R {
	r := R(filled[T]())
	r.Head().Version = 1
	return r
}

// claims lists the two that format 1 had, and then the newer ones.
func (s sample) claims() []*engine.Claim {
	a := s.order.Attempts[0]
	keys := orders.PaymentKeyClaims(a.Gateway, a.PaymentKey)
	return []*engine.Claim{
		{Key: orders.ReferenceKey(s.order.Reference), Holder: s.order.OrderNo}, {Key: keys[0], Holder: a.PGOrderID},
		{Key: keys[1], Holder: a.PGOrderID}, merchants.PairClaim(a.Gateway, "one", "other"),
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// items holds each table's items in DynamoDB's JSON.
type items map[string][]json.RawMessage

func tablesOf(store *dynamo.Store) map[string]string {
	return map[string]string{"attempts": store.Attempts, "locks": store.Locks}
}

func loadFixture(t *testing.T, path string, edit func(string) string) *dynamo.Store {
	t.Helper()
	var stored items
	require.NoError(t, json.Unmarshal([]byte(edit(string(must(os.ReadFile(path))))), &stored))
	store := fakeaws.NewStore(t)
	for table, name := range tablesOf(store) {
		for _, raw := range stored[table] {
			must(store.Client.PutItem(t.Context(), &dynamodb.PutItemInput{TableName: &name, Item: must(attributevalue.UnmarshalMapJSON(raw))}))
		}
	}
	return store
}

func dump(t *testing.T, store *dynamo.Store) []byte {
	t.Helper()
	stored := items{}
	for table, name := range tablesOf(store) {
		var sorted []string
		for _, item := range must(fakeaws.Client().Scan(t.Context(), &dynamodb.ScanInput{TableName: &name})).Items {
			var generic any // encodes with its keys in order
			require.NoError(t, json.Unmarshal(must(attributevalue.MarshalMapJSON(item)), &generic))
			sorted = append(sorted, string(must(json.Marshal(generic))))
		}
		for _, item := range slices.Sorted(slices.Values(sorted)) {
			stored[table] = append(stored[table], json.RawMessage(item))
		}
	}
	return append(must(json.MarshalIndent(stored, "", " ")), '\n')
}

// If this fails, what is stored has changed. The released code drops a field that it does not know. If losing
// the new field could strand money, write the records that have it in a new format.
func TestFormat_TodaysItemsAreThoseOfTheNewestFixture(t *testing.T) {
	t.Parallel()
	store := fakeaws.NewStore(t)
	newSample().store(t, store)
	if *writeFixture != "" {
		require.NoError(t, os.WriteFile(*writeFixture, dump(t, store), 0o600))
	}
	require.JSONEq(t, string(must(os.ReadFile(unreleased))), string(dump(t, store)))
}

func TestFormat_EveryKindOfItemLoadsWhole(t *testing.T) {
	t.Parallel()
	today, released := newSample(), format2Sample()
	today.order.Version, released.order.Version = int64(len(today.claims())), int64(len(released.claims()))
	require.Equal(t, "operator", must(adopting(loadsWhole(t, unreleased, today, today.claims())).Restore(t.Context())).Operator)
	newest, book := loadFixture(t, unreleased, strings.Clone), firstVersion[cashreceipt.Book]()
	require.Equal(t, book, must(engine.NewTable(over(newest).DB, receipts.Kind).Get(t.Context(), book.ID())))
	var failures gateway.Failures
	store := loadsWhole(t, format2, released, released.claims())
	require.NoError(t, over(store).Load(t.Context(), gateway.HealthKey(toss.Name), &failures))
	request, statements := filled[statement.Request](), statement.Archive{Documents: over(store)}
	request.Wake = audit.Wake
	require.Equal(t, *request, must(statements.Request(t.Context(), "2026-12")))
	require.Equal(t, *filled[statement.Progress](), must(statements.Progress(t.Context(), "2026-12")))
	require.Equal(t, filled[gateway.Failures](), &failures)
	releasedTally := filled[sales.Tally]()
	releasedTally.Attempts, releasedTally.Answers = sales.Attempts{}, nil
	var tally sales.Tally
	require.NoError(t, over(store).Load(t.Context(), sales.Key, &tally))
	require.Equal(t, releasedTally, &tally)
	untouched := loadFixture(t, format2, strings.Clone)
	member := firstVersion[staff.Member]()
	member.SignedOutAt, member.NeedsAuthAge, member.RefundLimit = time.Time{}, false, nil // the release has none of them
	action := *filled[actor.Action]()
	action.RequestedBy, action.RefundLimit = "", nil
	require.Equal(t, []*staff.Member{member}, must(staff.Staff{Members: over(untouched).Members}.List(t.Context(), actor.Shop)))
	require.Equal(t, []actor.Action{action}, must(over(store).Orders.Actions(t.Context(), released.order.OrderNo)))

	card := sampleCard()
	subscription, event := releasedSubscription()
	card.KeyRefusedSince, card.SyncAt, card.ResyncAt = time.Time{}, time.Time{}, time.Time{}
	card.HeldSince, card.UnknownAt, card.Unproven = time.Time{}, "", false
	card.SubscriptionID, card.Link, card.Details = "", "", new(card.Details.WithoutSplit())
	require.Equal(t, card, must(over(untouched).Cards.Get(t.Context(), card.CardID)))
	require.Equal(t, subscription, must(over(untouched).Subscriptions.Get(t.Context(), subscription.SubscriptionID)))
	require.Equal(t, []record.Event{event}, must(over(untouched).Subscriptions.Events(t.Context(), subscription.SubscriptionID)))
	pace := firstVersion[billing.Pace]()
	pace.Taken = nil
	require.Equal(t, pace, must(over(untouched).Paces.Get(t.Context(), billing.PaceID)))
	for _, claim := range billingClaims {
		require.Equal(t, claim.Holder, must(over(untouched).HolderOf(t.Context(), claim.Key)))
	}

	// The sample's values mean nothing. Orders that the release really made are in tests/format1_test.go.
	older := format2Sample()
	o, a, r := older.order, &older.order.Attempts[0], &older.order.Refunds[0]
	o.LockWrites, o.DepositWithin, o.Cases[0].Key = nil, payment.DefaultDepositWithin, ""
	a.Merchant, a.StrayAccount, a.Foreign, a.Poll.SlowFrom, a.Poll.PayoutPending = "", "", "", time.Time{}, false
	r.Full, r.Requested, r.Deferrals, r.Deferred, r.Secret, r.WatchUntil, r.Vouched, r.Unverified = false, 0, 0, false, "", time.Time{}, false, false
	o.CustomerID, o.DepositBy, a.Details, a.LaterReceipt = "", time.Time{}, nil, nil
	older.event.CustomerID, older.event.Metadata, older.event.RefundAmount, older.event.Failure, older.event.MovedOn = "", nil, 0, nil, ""
	o.SubscriptionID, o.Period, a.Charge, a.Poll.Planned, older.event.SubscriptionID = "", 0, nil, false, ""
	o.Entries = payment.Ledger{
		{Kind: payment.EntryCharge, Amount: o.Amount, TaxFree: a.TaxFree, At: timeNamed("at"), Sale: true, Deposit: true},
		{Kind: payment.EntryDepositReversal, Amount: -o.Amount, TaxFree: -a.TaxFree, At: timeNamed("undoneAt"), Sale: true, Reverses: 1},
		{Kind: payment.EntryCharge, Amount: money.Won(len("amount")), At: timeNamed("chargedAt")},
		{Kind: payment.EntryReturn, Amount: -money.Won(len("amount")), At: timeNamed("returnedAt")},
	}
	for i := range o.Entries {
		o.Entries[i].PGOrderID = a.PGOrderID
	}
	r.WatchUntil = a.Poll.WatchUntil
	loadsWhole(t, format1, older, older.claims()[:2])
}

func loadsWhole(t *testing.T, path string, want sample, claims []*engine.Claim) *dynamo.Store {
	t.Helper()
	// A refund must name an attempt that is there, which the format 1 sample does not.
	ctx, store := t.Context(), loadFixture(t, path, strings.NewReplacer(`"attempt 값"`, `"id 값"`).Replace)
	want.order.Entries[0].PGOrderID, want.order.Cases[0].Subject, want.event.PGOrderID, want.differences[0].PGOrderID = "id 값", "id 값", "id 값", "id 값"
	want.order.Refunds[0].PGOrderID = "id 값"

	archive, beat := audit.Archive{Documents: over(store)}, engine.Heartbeat{}
	require.Equal(t, want.order, must(over(store).Orders.Get(ctx, want.order.OrderNo)))
	require.Equal(t, []record.Event{*want.event}, must(over(store).Orders.Events(ctx, want.order.OrderNo)))
	for _, claim := range claims {
		require.Equal(t, claim.Holder, must(over(store).HolderOf(ctx, claim.Key)))
	}
	due := must(over(store).Orders.DueItems(ctx, start.Now.Add(time.Hour)))
	require.Len(t, due, 1)
	require.Equal(t, want.order.OrderNo, due[0].ID)
	require.Equal(t, want.order.Due().At(), due[0].At())
	require.Equal(t, want.result, must(archive.Result(ctx, want.result.Day)))
	require.Equal(t, want.differences, must(archive.Differences(ctx, want.result, 0)))
	require.Equal(t, want.request, must(archive.Request(ctx, want.result.Day)))
	require.NoError(t, over(store).Load(ctx, engine.HeartbeatKey, &beat))
	require.Equal(t, start.Now, beat.At)
	locking := engine.Options{LockStep: engine.LockTake, Lock: engine.Lock{Name: want.order.OrderNo, Owner: "another"}}
	require.ErrorIs(t, over(store).Orders.Commit(ctx, write{Record: want.order, Options: locking, Now: start.Now}), engine.ErrLocked)

	listed, _, err := over(store).Catalog.OrdersByStatus(ctx, payment.OrderCanceled, engine.Span{Limit: 1})
	require.NoError(t, err)
	require.Equal(t, []*payment.Order{want.order}, listed)
	return store
}

func TestFormat_ANewerOneIsRefused(t *testing.T) {
	t.Parallel()
	want := newSample()
	store := loadFixture(t, format1, func(text string) string {
		return strings.ReplaceAll(strings.Join(strings.Fields(text), " "), `"format": { "N": "1" }`, `"format": { "N": "4" }`)
	})
	_, orderErr := over(store).Orders.Get(t.Context(), want.order.OrderNo)
	_, auditErr := audit.Archive{Documents: over(store)}.Result(t.Context(), want.result.Day)
	for _, err := range []error{orderErr, auditErr} {
		require.ErrorContains(t, err, "has format 4")
	}
	require.Empty(t, must(over(store).Orders.Events(t.Context(), want.order.OrderNo)))
}
