package gateway

import "time"

const (
	// answerCountsFor is how long an answer shows that a gateway works.
	answerCountsFor = 30 * time.Minute
	// failureCountsFor is longer, so that the look-ups which clear up after a failure do not make a gateway look well.
	failureCountsFor = time.Hour
)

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
	case failed && failure.AnsweredAt.IsZero() && !s.LastAnswerAt.After(failure.At):
		return ConditionFailing
	case s.CaseWaits && s.LastAnswerAt.IsZero():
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
