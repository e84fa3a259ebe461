package simulator

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"regexp"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

// This file holds the checks that run during a restore world. They see each call that is sent to a gateway, and
// each event that reaches the shop. From the writes they take only where a record was created, and what for.

type restoreEvidence struct {
	// origins holds the first write of each order, card and subscription, to any table.
	origins map[string]origin
	// attemptSentFrom has the table from which each pgOrderId was first sent for an approval or a charge.
	attemptSentFrom map[string]int
	// refundOfRef has the refund id for which each ref was first sent.
	refundOfRef map[string]string
	// toldPaid holds the keys of the payments for which a confirm or a charge answered that they were paid.
	toldPaid map[string]bool
}

type origin struct {
	table int
	// subscriptionID is set for the order of a renewal.
	subscriptionID string
}

func newRestoreEvidence() restoreEvidence {
	return restoreEvidence{origins: map[string]origin{}, attemptSentFrom: map[string]int{}, refundOfRef: map[string]string{}, toldPaid: map[string]bool{}}
}

func (w *restoreWorld) noteCommit(t *table, tx engine.Transaction) {
	first := tx.Items[0]
	if _, known := w.origins[first.Key.Name]; known || first.Version != 1 || first.Key.Name == "" {
		return
	}
	created := origin{table: t.number}
	if order, isOrder := first.Value.(*payment.Order); isOrder {
		created.subscriptionID = order.SubscriptionID
	}
	w.origins[first.Key.Name] = created
}

var (
	refundIDPattern    = regexp.MustCompile(`refund-\d+\.`)
	customerKeyPattern = regexp.MustCompile(`"customerKey":"([^"]+)"`)
)

// noteSend is called just before each gateway call that changes anything, with the table of the process that sends it.
func (w *restoreWorld) noteSend(from *table, g *fakepg.Gateway, call fakepg.Call, refund *payment.Refund, body []byte) {
	p, _ := g.Payment(call.PaymentKey)
	pgOrderID := cmp.Or(call.OrderID, p.OrderID)
	orderNo := orderNoIn(pgOrderID)
	records := []string{orderNo}
	switch {
	case call.Op == fakepg.OpApprove:
		w.noteMoment(midConfirm)
		w.checkNewAttempt(from, pgOrderID)
	case call.Op == fakepg.OpCharge:
		w.noteMoment(midCharge)
		w.checkNewAttempt(from, pgOrderID)
		records = append(records, w.origins[orderNo].subscriptionID)
		if _, card := w.cardWith(string(customerKeyPattern.FindSubmatch(body)[1])); card != nil {
			records = append(records, card.CardID)
		}
	case refund != nil:
		refundID := refund.RefundID
		w.noteMoment(midRefund)
		w.refundOfRef[call.Ref] = cmp.Or(w.refundOfRef[call.Ref], refundID)
		if w.refundOfRef[call.Ref] != refundID {
			w.violate("G7", orderNo, "%s was sent under %s, which the gateway knows from %s", refundID, call.Ref, w.refundOfRef[call.Ref])
		}
	case call.Op == fakepg.OpNetCancel || call.Op == fakepg.OpCancel && p.Method != fakepg.VirtualAccount:
		w.noteMoment(midNetCancel)
	default:
		return // beginning a payment, issuing or deleting a billing key, or closing an account, moves no money
	}
	for _, id := range records {
		if created, known := w.origins[id]; known && created.table < from.number && !from.released {
			w.violate("G10", orderNo, "a call to %s was sent during the hold, for %s from before the restore", call.Op, id)
		}
	}
}

// checkNewAttempt refuses a pgOrderId that a gateway may know from another table.
func (w *restoreWorld) checkNewAttempt(from *table, pgOrderID string) {
	if first, sent := w.attemptSentFrom[pgOrderID]; !sent {
		w.attemptSentFrom[pgOrderID] = from.number
	} else if first != from.number {
		w.violate("G1", pgOrderID, "%s was sent both before and after a restore", pgOrderID)
	}
}

// restoreErrors is internalErrors with one more error explained. As the stack moves, a function on the old table
// can hand work to a function on the new table, for a record that the backup lacks.
type restoreErrors struct{ internalErrors }

func (e restoreErrors) Handle(ctx context.Context, line slog.Record) error {
	for attr := range line.Attrs {
		err, _ := attr.Value.Any().(error)
		if errors.Is(err, engine.ErrNotFound) && line.Message == "due work failed" && e.w.now.Before(e.w.store.table.since.Add(handOverWithin)) {
			e.w.restores.tallyRestore("errors logged for work that was handed over during a move")
			return nil
		}
	}
	return e.internalErrors.Handle(ctx, line)
}

// handOverWithin allows for a process that stalls several times.
const handOverWithin = 30 * time.Minute

// receivedEvent is an event as the shop reads it.
type receivedEvent struct {
	ID, Type  string
	Timestamp time.Time
	Data      struct {
		OrderNo, OrderStatus, SubscriptionID string
		Sequence                             int
		RefundedAmount                       int64
		Card                                 *cardState
		Subscription                         *planState
	}
}

type cardState struct{ CardID, Status string }

type planState struct {
	SubscriptionID, Status, CardID, Cancel, PaidThrough string
}

func (w *restoreWorld) receive(event record.Event) {
	w.receiveBody(jsonOf(wire.FromEvent(event)))
}

// receiveBody is a receiver that follows the docs: for each record, it keeps the event with the highest sequence.
func (w *restoreWorld) receiveBody(body string) {
	var e receivedEvent
	decode(body, &e)
	id := e.Data.OrderNo
	switch {
	case e.Data.Card != nil:
		id = e.Data.Card.CardID
	case e.Data.Subscription != nil:
		id = e.Data.Subscription.SubscriptionID
	case e.Data.SubscriptionID != "":
		w.renewed[id] = cmp.Or(w.renewed[id], e.Data.SubscriptionID)
	}
	w.note(id, "the shop received %s %d", e.Type, e.Data.Sequence)
	w.events[e.ID] = cmp.Or(w.events[e.ID], body)
	if w.events[e.ID] != body {
		w.violate("G8", id, "event %s was delivered as %s, and later as %s", e.ID, w.events[e.ID], body)
	}
	if e.Data.Sequence > w.latest[id].Data.Sequence {
		w.latest[id] = e
	}
}
