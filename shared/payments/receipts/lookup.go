package receipts

import (
	"context"
	"sync"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/payment"
)

var lookUpStep = payment.Step{Action: payment.ActionLookUpReceipt, Reason: "the receipt may have changed"}

// lookUpSlips asks the gateway about the slips, until a look-up gets no answer. It reports whether all were answered.
func (w *run) lookUpSlips(ctx context.Context) bool {
	if w.unusable != nil {
		return false
	}
	fresh := new(DayLists)
	for _, slip := range w.book.SlipsToLookUp(w.facts(), w.purpose == forSync || w.purpose == forRestore) {
		var seen cashreceipt.Sighting
		switch g := w.issuer.(type) {
		case gateway.ReceiptLister:
			lists := w.Lists
			if lists == nil || slip.Call != nil {
				lists = fresh // a list from before the call cannot show what became of it
			}
			seen = w.findInLists(ctx, g, lists, slip)
		case gateway.ReceiptReader:
			askedAt := w.Orders.Host.Now()
			w.session.Call(ctx, lookUpStep, w.Orders.Timing.ShortTimeout(), func(ctx context.Context) payment.Answer {
				seen = g.ReadReceipt(ctx, slip.Key)
				return seen.Answer
			})
			seen.AskedAt = askedAt
		}
		if seen.Verdict == payment.Unknown {
			return false
		}
		if seen.ShowsCancels(w.known.Gateway) {
			w.known.SeenAt[slip.Ref] = seen.AskedAt
		}
		w.book.Observe(slip.Ref, seen, w.facts(), w.Orders.Moment())
	}
	return true
}

// findInLists collects a slip's rows from the lists of its days.
func (w *run) findInLists(ctx context.Context, g gateway.ReceiptLister, lists *DayLists, slip cashreceipt.Slip) (seen cashreceipt.Sighting) {
	var days []dayList
	for _, day := range slip.DaysToList(w.Orders.Host.Now()) {
		list, ok := w.cachedList(ctx, g, lists, day)
		if !ok {
			return cashreceipt.Sighting{}
		}
		days = append(days, list)
	}
	seen.Verdict = payment.NotFound
	for _, list := range days {
		seen.AskedAt = clock.Earliest(seen.AskedAt, list.askedAt)
		// A gateway may list a refused send beside the send that it accepted.
		for _, row := range list.issues[slip.Ref] {
			if seen.Verdict != payment.Found || seen.Issue.Status == payment.ReceiptFailed && seen.Issue.Key != slip.Key {
				seen.Verdict, seen.Issue = payment.Found, row
			}
		}
	}
	for _, list := range days {
		seen.Cancels = append(seen.Cancels, list.cancels[seen.Issue.Key]...)
	}
	return seen
}

// cachedList returns a day's list from the cache, or else reads it. Concurrent callers do not wait for each other, so a
// run's first few workers may read the same list.
func (w *run) cachedList(ctx context.Context, g gateway.ReceiptLister, cache *DayLists, day string) (dayList, bool) {
	key := w.known.Gateway.Secret + day
	if list, ok := cache.lists.Load(key); ok {
		return list.(dayList), true
	}
	list, ok := w.readList(ctx, g, day)
	if ok {
		cache.lists.Store(key, list)
	}
	return list, ok
}

func (w *run) readList(ctx context.Context, g gateway.ReceiptLister, day string) (dayList, bool) {
	list := dayList{askedAt: w.Orders.Host.Now(), issues: rowIndex{}, cancels: rowIndex{}, byAttempt: rowIndex{}}
	var rows []cashreceipt.Row
	answer := w.session.Call(ctx, lookUpStep, w.Orders.Timing.ShortTimeout(), func(ctx context.Context) (answer payment.Answer) {
		rows, answer = g.ReceiptsOn(ctx, day)
		return answer
	})
	for _, row := range rows {
		row.Day = day
		if row.Cancel {
			list.cancels[row.Key] = append(list.cancels[row.Key], row)
		} else {
			list.issues[row.Ref] = append(list.issues[row.Ref], row)
		}
		if pgOrderID, _, isSlip := cashreceipt.SplitRef(row.Ref); isSlip {
			list.byAttempt[pgOrderID] = append(list.byAttempt[pgOrderID], row)
		}
	}
	return list, answer.Verdict == payment.Found
}

// dayList is a gateway's list of one day. Its issues are indexed by Ref, its cancels by Key, and both by pgOrderId.
type dayList struct {
	askedAt                    time.Time
	issues, cancels, byAttempt rowIndex
}

type rowIndex map[string][]cashreceipt.Row

// DayLists caches the gateways' lists during one run. Without it, each of a day's receipts would read the whole day's list.
// The zero value is ready to use.
type DayLists struct{ lists sync.Map }
