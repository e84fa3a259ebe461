package simulator

import (
	"context"
	"slices"
	"time"

	"hanbeon/shared/billing"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/receipts"
	"hanbeon/shared/store/memory"
)

const (
	storeLatency = 8 * time.Millisecond
	storeTimeout = 3 * time.Second
)

// worldStore is the memory store as the simulation itself reads it: at once, and with no faults.
type worldStore struct {
	*memory.Store
	billing autopay.Tables
	// table is nil except in a restore world.
	table *table
}

func newWorldStore(store *memory.Store, t *table) worldStore {
	return worldStore{store, autopay.NewTables(&engine.DB{Store: store}), t}
}

// All yields each stored order with its entry in the Due index. The orders must not be changed.
func (s worldStore) All(yield func(*payment.Order, record.Due) bool) {
	memory.All(s.Store, orders.Kind)(yield)
}

// order returns a stored order, or nil. It must not be changed.
func (s worldStore) order(orderNo string) *payment.Order {
	for order := range s.All {
		if order.OrderNo == orderNo {
			return order
		}
	}
	return nil
}

func (s worldStore) AllCards(yield func(*billing.Card, record.Due) bool) {
	memory.All(s.Store, autopay.CardKind)(yield)
}

func (s worldStore) AllSubscriptions(yield func(*billing.Subscription, record.Due) bool) {
	memory.All(s.Store, autopay.SubscriptionKind)(yield)
}

func (s worldStore) Cards() *engine.Table[*billing.Card] { return s.billing.Cards }

func (s worldStore) Subscriptions() *engine.Table[*billing.Subscription] {
	return s.billing.Subscriptions
}

// BillingEvents returns a subscription's events in sequence.
func (s worldStore) BillingEvents(ctx context.Context, id string) ([]billing.Event, error) {
	events, err := s.billing.Subscriptions.Events(ctx, id)
	return engine.EventsAs[billing.Event](events), err
}

// The methods below put a process's network between the production code and the store. Records, claims,
// events and due work meet faults. Documents, and the lists that only operators and the audit read, do not.

var documentKinds = []string{"HEALTH", "PAUSE", "RECONCILE", "AUDIT", "STATEMENT", "SALES"}

func readOverNetwork[T any](p *process, subject string, get func() (T, error)) (value T, err error) {
	fault := p.drawFault(storeRead, subject, "read")
	if fault == throttling {
		fault = lostRequest
	}
	if netErr := p.overNetwork(fault, storeLatency, storeTimeout, func() { value, err = get() }); netErr != nil {
		return *new(T), netErr
	}
	return value, err
}

func (p *process) Get(ctx context.Context, key engine.Key) (engine.Stored, error) {
	if slices.Contains(documentKinds, key.Kind) {
		return p.store.Get(ctx, key)
	}
	p.readReceipts = p.readReceipts || key.Kind == receipts.Kind.Name
	return readOverNetwork(p, key.Name, func() (engine.Stored, error) { return p.store.Get(ctx, key) })
}

func (p *process) Children(ctx context.Context, parent engine.Key, which engine.ChildRange) ([]engine.Stored, error) {
	return readOverNetwork(p, parent.Name, func() ([]engine.Stored, error) { return p.store.Children(ctx, parent, which) })
}

func (p *process) DueItems(ctx context.Context, listPrefix string, dueBy time.Time) ([]engine.DueItem, error) {
	return readOverNetwork(p, "", func() ([]engine.DueItem, error) { return p.store.DueItems(ctx, listPrefix, dueBy) })
}

func (p *process) Commit(ctx context.Context, tx engine.Transaction) error {
	first := tx.Items[0]
	if slices.Contains(documentKinds, first.Key.Kind) {
		return p.store.Commit(ctx, tx)
	}
	fault := p.drawFault(storeWrite, first.Key.Name, "write")
	switch fault {
	case conflict:
		return engine.ErrContended
	case throttling:
		fault = lostRequest
	default:
	}
	var err error
	if netErr := p.overNetwork(fault, storeLatency, storeTimeout, func() { err = p.apply(tx, fault) }); netErr != nil {
		return netErr
	}
	return err
}

// apply is what happens at the store's end of a commit.
func (p *process) apply(tx engine.Transaction, fault Fault) error {
	if err := p.store.CommitUnindexed(tx); err != nil {
		return err
	}
	if order, isOrder := tx.Items[0].Value.(*payment.Order); isOrder {
		p.noteWrite(p.name, order, tx)
		if p.restores == nil {
			p.noteStoredOrder(order)
		}
	}
	if p.cash != nil {
		p.noteReceiptIntents(tx)
	}
	if p.restores != nil {
		p.restores.noteCommit(p.store.table, tx)
	} else if len(p.subscribers) > 0 {
		p.noteMemberships(tx)
	}
	if fault == staleIndex {
		p.after(between(p.rng, time.Second, 3*time.Minute), func() { p.store.ReindexDue(tx) })
	} else {
		p.store.ReindexDue(tx)
	}
	for _, item := range tx.Items {
		// After a restore, no function reads the old table's stream.
		if item.Wake && p.store == p.world.store {
			p.stream(item.Key)
		}
	}
	return nil
}
