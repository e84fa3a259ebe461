package gateway

import (
	"context"
	"errors"
	"time"

	"hanbeon/shared/base/text"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
)

// recheckInterval limits how often one process reads the last failure, to mark that the gateway has answered since.
const recheckInterval = time.Minute

// FailureKind says how a call to a gateway failed.
type FailureKind string

// The kinds of failure. A declined payment is none of them, because the gateway has answered.
const (
	FailureNoReply     FailureKind = "no_reply"
	FailureKeysRefused FailureKind = "keys_refused"
	FailureThrottled   FailureKind = "throttled"
	FailureError       FailureKind = "error"
)

// FailedCall describes the latest call to a gateway that failed. Its zero value means that none is known.
type FailedCall struct {
	At   time.Time   `store:"at"`
	Kind FailureKind `store:"kind"`
	Code string      `store:"code,omitempty"`
	// AnsweredAt is set once the gateway has answered a later call.
	AnsweredAt time.Time `store:"answeredAt,omitempty"`
}

// failedCall leaves out the gateway's message, which can contain a bank account number.
func failedCall(answer payment.Answer, now time.Time) FailedCall {
	call := FailedCall{At: now, Kind: FailureError, Code: text.TruncateBytes(answer.Reason.Code, text.MaxWordBytes)}
	switch answer.Cause {
	case payment.CauseNoReply:
		call.Kind = FailureNoReply
	case payment.CauseSetup:
		call.Kind = FailureKeysRefused
	case payment.CauseThrottled:
		call.Kind = FailureThrottled
	case payment.CauseBusy, payment.CauseDuplicate:
	}
	return call
}

// LastFailureKey is where a gateway's [FailedCall] is stored. The item is separate from the [Failures] that routing
// reads. Neither item has an optimistic lock, so in a shared item a note for staff could undo the start or the end of
// an outage.
func LastFailureKey(name payment.GatewayName) engine.Key { return HealthKey(name).Child("LAST") }

// LastFailure returns the latest call to a gateway that failed. Unlike routing, it fails if the record cannot be read,
// so that staff are not told that there was none.
func (h *Health) LastFailure(ctx context.Context, name payment.GatewayName) (FailedCall, error) {
	var last FailedCall
	if err := h.Documents.Load(ctx, LastFailureKey(name), &last); err != nil && !errors.Is(err, engine.ErrNotFound) {
		return FailedCall{}, err
	}
	return last, nil
}

// NoteFailure records a failed call that staff should see, but that must not send buyers to another gateway.
func (h *Health) NoteFailure(ctx context.Context, name payment.GatewayName, answer payment.Answer) {
	if h.isDue(&h.noted, name, minWriteInterval) {
		h.saveHint(ctx, LastFailureKey(name), failedCall(answer, h.Host.Now().UTC()))
	}
}

// NoteAnswer records that a gateway has answered since its last failure, which another process may have seen. It
// costs a read, so it is for background work. It does not change where buyers are sent.
func (h *Health) NoteAnswer(ctx context.Context, name payment.GatewayName) {
	if h.isDue(&h.rechecked, name, recheckInterval) {
		h.markAnswered(ctx, name)
	}
}

func (h *Health) markAnswered(ctx context.Context, name payment.GatewayName) {
	if last := loadHint[FailedCall](ctx, h, LastFailureKey(name)); !last.At.IsZero() && last.AnsweredAt.IsZero() {
		last.AnsweredAt = h.Host.Now().UTC()
		h.saveHint(ctx, LastFailureKey(name), last)
	}
}

// lastUses holds when this process last did some rate-limited work for each gateway.
type lastUses map[payment.GatewayName]time.Time

// isDue reports true at most once in each interval for each gateway.
func (h *Health) isDue(uses *lastUses, name payment.GatewayName, interval time.Duration) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	now := h.Host.Now()
	if now.Sub((*uses)[name]) < h.Timing.Scaled(interval) {
		return false
	}
	if *uses == nil {
		*uses = lastUses{}
	}
	(*uses)[name] = now
	return true
}
