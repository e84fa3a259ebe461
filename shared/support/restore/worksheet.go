package restore

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

// State says how far the work on one payment has come.
type State string

// The states of a payment.
const (
	// Unchecked has been listed by its gateway, and not looked up yet.
	Unchecked State = "unchecked"
	// Recorded is on its order as the gateway shows it, or never took any money.
	Recorded State = "recorded"
	// Waiting could not be recorded yet. Every check tries again.
	Waiting State = "waiting"
	// NeedsDecision is a saved card's charge that may or may not be a renewal. See [Decisions].
	NeedsDecision State = "needs_decision"
	// NeedsRefund holds money that no order can take. It must be cancelled in the gateway's console.
	NeedsRefund State = "needs_refund"
)

// Payment is a payment on an earlier or a lost order, for which a gateway lists a row in the lost interval.
type Payment struct {
	Gateway    payment.GatewayName `store:"gateway"`
	PGOrderID  string              `store:"attempt"`
	PaymentKey string              `store:"key"`
	// CardDigest is the hash of the rows' customerKey, if they have one.
	CardDigest string `store:"card,omitempty"`
	// LastRowAt is the time of the latest row. A later row means that the payment must be looked up again.
	LastRowAt time.Time `store:"lastRowAt,omitempty"`
	// PaidRowAt is the time of the latest row of money coming in.
	PaidRowAt time.Time `store:"paidRowAt,omitempty"`
	// Lost is true if no stored attempt knew the payment when it was first listed.
	Lost bool `store:"lost,omitempty"`
	// OrderLost is true if its order was not stored either.
	OrderLost bool `store:"orderLost,omitempty"`

	State State `store:"state"`
	// Detail says why the payment is not recorded.
	Detail string `store:"detail,omitempty"`
	// Amount and ApprovedAt are known once a lost payment has been looked up.
	Amount     money.Won `store:"amount,omitempty"`
	ApprovedAt time.Time `store:"approvedAt,omitempty"`
	// Candidates are some of the subscriptions that a charge which needs a decision may have renewed.
	Candidates []Candidate `store:"candidates,omitempty"`
	// Refunded is true if the payment's order got a refund in the lost interval.
	Refunded bool `store:"refunded,omitempty"`
}

// Candidate is a subscription that was due when a lost charge was made. An operator recognises it by these fields.
type Candidate struct {
	SubscriptionID string    `store:"id"`
	CustomerID     string    `store:"customer"`
	Reference      string    `store:"reference"`
	Amount         money.Won `store:"amount"`
}

// OrderNo is the number of the order that the payment was made for.
func (p *Payment) OrderNo() string {
	orderNo, _ := payment.OrderNoOf(p.PGOrderID)
	return orderNo
}

func (p *Payment) markRecorded() { p.State, p.Detail, p.Candidates = Recorded, "", nil }

// markNothingToAdopt ends the work on a payment that needs no attempt, and so does not count as adopted.
func (p *Payment) markNothingToAdopt() {
	p.Lost = false
	p.markRecorded()
}

const paymentPart = "PAYMENT#"

// part is the payment's key within the worksheet. An order number starts with its time, so payments sort by the
// time of their order.
func (p *Payment) part() string {
	return paymentPart + p.PGOrderID + "#" + billing.Digest(string(p.Gateway)+" "+p.PaymentKey)
}

// List is the progress of reading one gateway's transaction list.
type List struct {
	// Through is the time up to which the list has been read.
	Through time.Time `store:"through,omitempty"`
	// Behind is true if the list was not read up to the present, for lack of time.
	Behind bool `store:"behind,omitempty"`
	// Error is why the latest read failed.
	Error string `store:"error,omitempty"`
	// Missing is true if the gateway has no list. Through is then when the backup's sessions were last read.
	Missing bool `store:"missing,omitempty"`
}

// worksheet is the stored progress of one restore. A check can die or overlap with another at any point, so
// everything on the worksheet is either idempotent work to do, or a note that such work was done.
type worksheet struct {
	db      *engine.DB
	restore record.Restore
	// lists has an entry for each gateway that has keys.
	lists map[payment.GatewayName]List
	// payments holds each payment by its part.
	payments map[string]*Payment
	// receipts has an entry for each gateway whose cash receipts a check has begun to record.
	receipts map[payment.GatewayName]receiptProgress
}

// storedLists is the value of the item that holds the worksheet's lists.
type storedLists struct {
	Lists    map[payment.GatewayName]List            `store:"lists"`
	Receipts map[payment.GatewayName]receiptProgress `store:"receipts,omitempty"`
}

// key is the key of the item that holds the lists. Each payment is an item under it. A backup can contain the
// worksheet of an earlier restore, so the key names the restore.
func (w *worksheet) key() engine.Key {
	return engine.Key{Kind: "RESTORE", Name: engine.Timestamp(w.restore.NoticedAt)}
}

func loadWorksheet(ctx context.Context, db *engine.DB, restore record.Restore) (*worksheet, error) {
	w := &worksheet{
		db: db, restore: restore,
		lists: map[payment.GatewayName]List{}, payments: map[string]*Payment{}, receipts: map[payment.GatewayName]receiptProgress{},
	}
	if restore.NoticedAt.IsZero() {
		return w, nil
	}
	// The lists are read first. A row is stored before the list's progress, so no listed payment can be missed.
	var stored storedLists
	if err := db.Load(ctx, w.key(), &stored); err != nil && !errors.Is(err, engine.ErrNotFound) {
		return nil, err
	}
	maps.Copy(w.lists, stored.Lists)
	maps.Copy(w.receipts, stored.Receipts)
	items, err := db.Store.Children(ctx, w.key(), engine.ChildRange{Prefix: paymentPart})
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		p := new(Payment)
		if err := item.Decode(p); err != nil {
			return nil, err
		}
		w.payments[p.part()] = p
	}
	return w, nil
}

func (w *worksheet) saveLists(ctx context.Context) error {
	return w.db.Save(ctx, w.key(), storedLists{maps.Clone(w.lists), maps.Clone(w.receipts)})
}

func (w *worksheet) savePayment(ctx context.Context, p *Payment) error {
	return w.db.Save(ctx, w.key().Child(p.part()), *p)
}

func (w *worksheet) saveReceiptDay(ctx context.Context, d receiptDay) error {
	return w.db.Save(ctx, w.key().Child(d.part()), d)
}

func (w *worksheet) loadReceiptDays(ctx context.Context, name payment.GatewayName) ([]receiptDay, error) {
	items, err := w.db.Store.Children(ctx, w.key(), engine.ChildRange{Prefix: receiptPart + string(name) + "#"})
	days := make([]receiptDay, len(items))
	for i, item := range items {
		if err := item.Decode(&days[i]); err != nil {
			return nil, err
		}
	}
	return days, err
}

// sorted returns the payments, oldest order first.
func (w *worksheet) sorted() (payments []*Payment) {
	for _, part := range slices.Sorted(maps.Keys(w.payments)) {
		payments = append(payments, w.payments[part])
	}
	return payments
}

// lostUntil is the end of the lost interval. The old functions run on for a while after the first new one has
// started, and their last calls can reach a gateway late.
func (w *worksheet) lostUntil(timing clock.Timing) time.Time {
	return w.restore.NoticedAt.Add(timing.WatchFor)
}

// mayFindMore reports whether a gateway's list can still show a payment that the restore has lost. After the hold, that
// is a deposit into a virtual account that was issued in the lost interval.
func (w *worksheet) mayFindMore(at clock.Moment) bool {
	const timeToNotice = 30 * 24 * time.Hour
	if w.restore.FinishedAt.IsZero() {
		return w.restore.Holding()
	}
	return at.Now.Sub(w.lostUntil(at.Timing)) < payment.MaxDepositWithin+timeToNotice
}

// blocker says why the hold cannot be lifted yet, or returns "". It ignores the gateways in checkedByHand.
func (w *worksheet) blocker(at clock.Moment, checkedByHand []payment.GatewayName) string {
	unrecorded := 0
	for _, p := range w.payments {
		if p.State != Recorded && !slices.Contains(checkedByHand, p.Gateway) {
			unrecorded++
		}
	}
	end := w.lostUntil(at.Timing)
	switch {
	case len(w.lists) == 0:
		return "no gateway's list has been read; run a check, on a stack that has the gateways' keys"
	case unrecorded > 0:
		return fmt.Sprintf("%d of the payments in the lost interval are not recorded", unrecorded)
	case at.Now.Before(end):
		return "a call from before the restore can still reach a gateway until " + end.In(clock.KST).Format(time.DateTime+" MST")
	}
	for _, name := range slices.Sorted(maps.Keys(w.lists)) {
		if slices.Contains(checkedByHand, name) {
			continue
		}
		if w.lists[name].Through.Before(end) {
			return fmt.Sprintf("the list of %s has not been read to the end of the lost interval; run a check", name)
		}
		if blocker := w.receipts[name].blocker(name); blocker != "" {
			return blocker
		}
	}
	return ""
}
