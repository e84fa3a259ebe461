package payment

import "time"

// This file is the only rule for what counts as a success, a failure and a buyer who left. The console's shares and
// the lists behind them both follow it.

// Channel says whether a buyer was present at an attempt.
type Channel string

// The channels. A renewal is a charge of a saved card.
const (
	ChannelWindow    Channel = "window"
	ChannelSavedCard Channel = "saved_card"
)

// Channels returns every channel.
func Channels() []Channel { return []Channel{ChannelWindow, ChannelSavedCard} }

// Channel returns how the attempt was made.
func (a *Attempt) Channel() Channel {
	if a.Charge != nil {
		return ChannelSavedCard
	}
	return ChannelWindow
}

// AttemptGroup holds what attempts are counted by.
type AttemptGroup struct {
	Livemode bool        `store:"live,omitempty"`
	Gateway  GatewayName `store:"gateway"`
	Channel  Channel     `store:"channel"`
	Method   Method      `store:"method"`
}

// Outcomes counts how attempts ended, or is a change to those counts.
type Outcomes struct {
	Paid   int `store:"paid,omitempty"`
	Failed int `store:"failed,omitempty"`
	// Left counts orders and not attempts. See [Order.LeftAttempt].
	Left int `store:"left,omitempty"`
}

// Plus returns the sum of two counts.
func (c Outcomes) Plus(other Outcomes) Outcomes {
	return Outcomes{Paid: c.Paid + other.Paid, Failed: c.Failed + other.Failed, Left: c.Left + other.Left}
}

// AttemptCount is what one event does to the counts of attempts.
type AttemptCount struct {
	// At is the time under which the matching list shows the attempt.
	At       time.Time    `store:"at"`
	Group    AttemptGroup `store:"group"`
	Outcomes Outcomes     `store:"outcomes"`
}

func (a *Attempt) count(at time.Time, outcomes Outcomes) *AttemptCount {
	group := AttemptGroup{Livemode: a.Livemode, Gateway: a.Gateway, Channel: a.Channel(), Method: a.ChosenMethod()}
	return &AttemptCount{At: at, Group: group, Outcomes: outcomes}
}

// countMove returns how the counts change now that an attempt has left a status, or nil if they stay.
func (o *Order) countMove(a *Attempt, from AttemptStatus) *AttemptCount {
	switch {
	case a.Status == AttemptCompleted:
		return a.count(o.latestCharge(a).At, Outcomes{Paid: 1})
	case from == AttemptCompleted: // the bank has undone the deposit
		return a.count(o.latestCharge(a).At, Outcomes{Paid: -1})
	case a.EndedUnpaid() && from != AttemptAbandoned:
		return a.count(o.FailedAt(a), Outcomes{Failed: 1})
	default:
		return nil
	}
}

// LeftAttempt returns the last attempt of an order that has closed unpaid, if the buyer never came back from that
// attempt's window. Otherwise it returns nil. No gateway tells us whether such a buyer gave up or was declined.
func (o *Order) LeftAttempt() *Attempt {
	if last := len(o.Attempts) - 1; o.Closed != "" && last >= 0 && o.Attempts[last].Status == AttemptReady {
		return &o.Attempts[last]
	}
	return nil
}

// countClose returns how the counts change now that the order has closed, or nil if they stay.
func (o *Order) countClose() *AttemptCount {
	if a := o.LeftAttempt(); a != nil {
		return a.count(o.CreatedAt, Outcomes{Left: 1})
	}
	return nil
}

// markAnswered marks the newest event as caused by an answer of the attempt's gateway.
func (o *Order) markAnswered(a *Attempt) {
	if last := len(o.NewEvents) - 1; last >= 0 {
		o.NewEvents[last].AnsweredBy = a.Gateway
	}
}
