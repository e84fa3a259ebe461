package gateway

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
)

const (
	// outageThreshold is how many different orders in a row must go unanswered before a gateway is avoided.
	// It is more than one, so that a single odd payment or a single buyer does not send everybody elsewhere.
	outageThreshold = 3
	// avoidFor is how long a gateway is avoided after its latest failure. Reconcile polls an unknown outcome
	// at least this often, so during a long outage new failures keep extending the time.
	avoidFor = 5 * time.Minute
	// minWriteInterval limits how often one process writes during an outage, when every call fails.
	minWriteInterval = 5 * time.Second
)

// Health tracks which gateways have stopped answering, so that new payments can go to another gateway. The
// information is only a hint. Its record therefore has no optimistic lock, and an error in reading or writing
// the record is logged and ignored. Health also keeps [FailedCall] for staff to see.
//
// Recording a success normally costs no read and no write: a process writes a success only if that same
// process recorded a failure before.
type Health struct {
	engine.Runtime
	Documents engine.Documents

	mu sync.Mutex
	// reported holds the failures that this process last stored for each gateway. A success removes the
	// entry.
	reported map[payment.GatewayName]Failures
	// noted and rechecked hold when NoteFailure and NoteAnswer last used the store.
	noted, rechecked lastUses
}

// Failures is the stored list of consecutive attempts that a gateway did not answer, one for each order. At is the
// time of the latest change to that list.
type Failures struct {
	PGOrderIDs []string  `store:"attempts,omitempty"`
	At         time.Time `store:"at"`
}

// HealthKey is where a gateway's failures are stored.
func HealthKey(name payment.GatewayName) engine.Key {
	return engine.Key{Kind: "HEALTH", Name: string(name)}
}

// Answering reports false for a gateway that new payments should avoid.
func (h *Health) Answering(ctx context.Context, name payment.GatewayName) bool {
	failures := loadHint[Failures](ctx, h, HealthKey(name))
	return len(failures.PGOrderIDs) < outageThreshold || h.Host.Now().Sub(failures.At) > h.Timing.Scaled(avoidFor)
}

// Failed records that a gateway gave no usable answer about an attempt.
func (h *Health) Failed(ctx context.Context, name payment.GatewayName, pgOrderID string, answer payment.Answer) {
	now := h.Host.Now().UTC()
	h.mu.Lock()
	last := h.reported[name]
	h.mu.Unlock()
	if len(last.PGOrderIDs) >= outageThreshold && now.Sub(last.At) < h.Timing.Scaled(minWriteInterval) {
		return
	}

	stored := loadHint[Failures](ctx, h, HealthKey(name))

	// Calls that time out at the same moment all read the same stored record, and would overwrite each
	// other's failures. So the failures that this process remembers are merged in too.
	h.mu.Lock()
	failures := h.addFailure(pgOrderID, now, stored, h.reported[name])
	if h.reported == nil {
		h.reported = map[payment.GatewayName]Failures{}
	}
	h.reported[name] = failures
	h.mu.Unlock()
	h.saveHint(ctx, HealthKey(name), failures)
	h.saveHint(ctx, LastFailureKey(name), failedCall(answer, now))
}

// addFailure returns the earlier failures together with a new failure. It keeps one attempt of each order, and no more
// than are needed to show an outage.
func (h *Health) addFailure(pgOrderID string, now time.Time, earlier ...Failures) Failures {
	ids := []string{pgOrderID}
	for _, failures := range earlier {
		// Count earlier failures only if they are recent, so that isolated errors never add up to an outage.
		// The limit is twice avoidFor, so that one failure soon after an outage resumes that outage.
		if now.Sub(failures.At) <= 2*h.Timing.Scaled(avoidFor) {
			ids = append(ids, failures.PGOrderIDs...)
		}
	}
	slices.Sort(ids)
	ids = slices.CompactFunc(ids, sameOrder)
	return Failures{PGOrderIDs: ids[:min(len(ids), outageThreshold)], At: now}
}

// sameOrder reports whether two attempts count as one failure. A buyer can make many attempts at one order.
func sameOrder(a, b string) bool {
	orderA, ok := payment.OrderNoOf(a)
	orderB, _ := payment.OrderNoOf(b)
	return a == b || ok && orderA == orderB
}

// Answered records a success. It clears the stored failures only if this process has recorded a failure.
func (h *Health) Answered(ctx context.Context, name payment.GatewayName) {
	h.mu.Lock()
	_, failed := h.reported[name]
	delete(h.reported, name)
	h.mu.Unlock()
	if failed {
		h.saveHint(ctx, HealthKey(name), Failures{At: h.Host.Now().UTC()})
		h.markAnswered(ctx, name)
	}
}

// loadHint returns the zero value for a record that is missing or cannot be read.
func loadHint[T any](ctx context.Context, h *Health, key engine.Key) (hint T) {
	if err := h.Documents.Load(ctx, key, &hint); err != nil && !errors.Is(err, engine.ErrNotFound) {
		h.Log.WarnContext(ctx, "could not read a gateway's health", "error", err)
	}
	return hint
}

func (h *Health) saveHint(ctx context.Context, key engine.Key, hint any) {
	if err := h.Documents.Save(ctx, key, hint); err != nil {
		h.Log.WarnContext(ctx, "could not store a gateway's health", "error", err)
	}
}
