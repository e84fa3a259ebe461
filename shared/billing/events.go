package billing

import (
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

// The types of event.
const (
	EventCardRegistered payment.EventType = "card.registered"
	EventCardFailed     payment.EventType = "card.failed"
	EventCardRestored   payment.EventType = "card.restored"
	EventCardDeleted    payment.EventType = "card.deleted"
	// EventCardDeletionReported changes no status. See [Card.ReportDeletion].
	EventCardDeletionReported payment.EventType = "card.deletion_reported"

	EventUpcoming       payment.EventType = "subscription.upcoming"
	EventRenewed        payment.EventType = "subscription.renewed"
	EventPaymentFailed  payment.EventType = "subscription.payment_failed"
	EventPaymentDelayed payment.EventType = "subscription.payment_delayed"
	EventUpdated        payment.EventType = "subscription.updated"
	EventEnded          payment.EventType = "subscription.ended"
)

// Event is one change to a card or to a subscription, with that record's state after it.
type Event struct {
	RecordID     string             `store:"record"`
	Sequence     int                `store:"sequence"`
	Type         payment.EventType  `store:"type"`
	At           time.Time          `store:"at"`
	Card         *CardState         `store:"card,omitempty"`
	Subscription *SubscriptionState `store:"subscription,omitempty"`
}

// Meta implements [record.Event].
func (e Event) Meta() record.EventMeta {
	return record.EventMeta{RecordID: e.RecordID, Sequence: e.Sequence, Type: string(e.Type), At: e.At}
}

func (c *Card) emit(event payment.EventType, at clock.Moment) {
	c.Sequence++
	c.NewEvents = append(c.NewEvents, Event{RecordID: c.CardID, Sequence: c.Sequence, Type: event, At: at.Now, Card: new(c.CardState)})
}

func (s *Subscription) emit(kind payment.EventType, at clock.Moment) {
	state := s.State()
	if coming := s.PlanOf(s.Unpaid); kind == EventUpcoming && coming != s.Plan {
		// The shop writes its notice to the buyer from this event, so the event must show the coming plan.
		state.Plan, state.Current = coming, new(s.Plan)
	}
	s.Sequence++
	s.NewEvents = append(s.NewEvents, Event{RecordID: s.SubscriptionID, Sequence: s.Sequence, Type: kind, At: at.Now, Subscription: &state})
}

// emitUpdated emits subscription.updated after a requested change. If the change ends the subscription at once,
// only subscription.ended is emitted.
func (s *Subscription) emitUpdated(at clock.Moment) {
	if !s.endIsDue(at.Now) {
		s.reviewRiseIfAnnouncing(at)
		s.emit(EventUpdated, at)
	}
	s.FollowCalendar(at)
}
