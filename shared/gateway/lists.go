package gateway

import (
	"context"
	"errors"
	"slices"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/payments/payment"
)

// ErrNoList is the error of asking a gateway for a list that it does not offer.
var ErrNoList = errors.New("the gateway offers no such list")

// Lacks names the lists that a gateway does not offer.
type Lacks struct{ Transactions, Settlements bool }

// LacksOf says which lists a gateway does not offer. It needs no keys, because it only looks at the type of the client.
func LacksOf(d Driver) Lacks {
	g := d.Connect(Config{}, nil, nil)
	_, transactions := g.(TransactionLister)
	_, settlements := g.(SettlementLister)
	return Lacks{Transactions: !transactions, Settlements: !settlements}
}

func transactionsOf(ctx context.Context, g Gateway, from, to time.Time) ([]payment.Movement, error) {
	if lister, ok := g.(TransactionLister); ok {
		return lister.Transactions(ctx, from, to)
	}
	return nil, ErrNoList
}

// Transactions lists the transactions of all the accounts between two times. It never returns a partial list.
func (accounts Accounts) Transactions(ctx context.Context, from, to time.Time) ([]payment.Movement, error) {
	lists := make([][]payment.Movement, len(accounts))
	for i, g := range accounts {
		var err error
		if lists[i], err = transactionsOf(ctx, g, from, to); err != nil {
			return nil, err
		}
	}
	return joinLists(lists, keyOfMovement), nil
}

// ReadableTransactions lists as much as can be read of the accounts' transactions between two times, and
// says what is missing.
func (accounts Accounts) ReadableTransactions(ctx context.Context, h clock.Host, from, to time.Time) ([]payment.Movement, Gaps) {
	list := func(g Gateway) ([]payment.Movement, error) { return transactionsOf(ctx, g, from, to) }
	return readLists(h, accounts, list, keyOfMovement)
}

// ReadableSettlements lists as much as can be read of the accounts' settlement rows for a KST day, and says
// what is missing.
func (accounts Accounts) ReadableSettlements(ctx context.Context, h clock.Host, day time.Time) ([]Settlement, Gaps) {
	list := func(g Gateway) ([]Settlement, error) {
		if lister, ok := g.(SettlementLister); ok {
			return lister.Settlements(ctx, day)
		}
		return nil, ErrNoList
	}
	return readLists(h, accounts, list, func(row Settlement) string { return row.PaymentKey })
}

func keyOfMovement(row payment.Movement) string { return row.PaymentKey }

// readLists reads the accounts' lists concurrently, so that an account that hangs does not use up the
// other account's time.
func readLists[Row any](h clock.Host, accounts Accounts, list func(Gateway) ([]Row, error), paymentKey func(Row) string) (_ []Row, gaps Gaps) {
	lists, errs := make([][]Row, len(accounts)), make([]error, len(accounts))
	h.Each(len(accounts), len(accounts), func(i int) { lists[i], errs[i] = list(accounts[i]) })
	var complete, partial [][]Row
	for i, g := range accounts {
		if errs[i] == nil {
			complete = append(complete, lists[i])
			continue
		}
		partial = append(partial, lists[i])
		for _, gap := range GapsOf(errs[i]) {
			gap.Merchant = g.Capabilities().Keys.Merchant
			gaps = append(gaps, gap)
		}
	}
	// If two lists have the same payment, the complete list has all of its rows.
	return joinLists(slices.Concat(complete, partial), paymentKey), gaps
}

// joinLists concatenates the accounts' lists. Two pairs of keys can belong to the same merchant account, and
// then both list the same rows. To avoid duplicates, a payment's rows are taken only from the first list that
// has that payment.
func joinLists[Row any](lists [][]Row, paymentKey func(Row) string) (all []Row) {
	for _, rows := range lists {
		listed := map[string]bool{}
		for _, row := range all {
			listed[paymentKey(row)] = true
		}
		all = append(all, slices.DeleteFunc(rows, func(row Row) bool { return listed[paymentKey(row)] })...)
	}
	return all
}
