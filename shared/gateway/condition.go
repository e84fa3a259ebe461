package gateway

import (
	"time"

	"hanbeon/shared/base/text"
	"hanbeon/shared/payments/payment"
)

const (
	// answerCountsFor is how long an answer shows that a gateway works.
	answerCountsFor = 30 * time.Minute
	// failureCountsFor is longer, so that the look-ups which clear up after a failure do not make a gateway look well.
	failureCountsFor = time.Hour
)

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

// Condition tells staff how a gateway has been doing. Routing does not use it: see [Health.Answering].
type Condition string

// The conditions.
const (
	// ConditionFailing means that a call has failed, and no answer has been seen since.
	ConditionFailing Condition = "failing"
	// ConditionUnsteady means that the gateway answers, but a call has failed lately or a case still waits for it.
	ConditionUnsteady  Condition = "unsteady"
	ConditionAnswering Condition = "answering"
	// ConditionQuiet means that the last thing seen was an answer, too long ago to say anything about now.
	ConditionQuiet Condition = "quiet"
	// ConditionUnseen means that neither an answer nor a failure is on record.
	ConditionUnseen Condition = "unseen"
)

// Seen is what has been seen of a gateway, in the calls that were made anyway.
type Seen struct {
	LastAnswerAt time.Time
	LastFailure  FailedCall
	// CaseWaits is true if a case is open because the gateway does not answer about some order.
	CaseWaits bool
}

// Condition judges the gateway. Only a recent answer with nothing against it is [ConditionAnswering].
func (s Seen) Condition(now time.Time) Condition {
	failure := s.LastFailure
	switch failed := !failure.At.IsZero(); {
	case failed && failure.AnsweredAt.IsZero() && !s.LastAnswerAt.After(failure.At), s.CaseWaits && s.LastAnswerAt.IsZero():
		return ConditionFailing
	case s.CaseWaits, failed && now.Sub(failure.At) <= failureCountsFor:
		return ConditionUnsteady
	case s.LastAnswerAt.IsZero():
		return ConditionUnseen
	case now.Sub(s.LastAnswerAt) > answerCountsFor:
		return ConditionQuiet
	default:
		return ConditionAnswering
	}
}
