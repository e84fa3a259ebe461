package support

import (
	"context"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/engine"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// casesForReports is how many records with an open case a report on the gateways reads.
const casesForReports = 50

// GatewayReport is a gateway's state, with what has been seen of the gateway.
type GatewayReport struct {
	GatewayState
	gateway.Seen
	Condition gateway.Condition
}

// GatewayReports reports on every gateway, the default first. It calls none of them. lastAnswers holds the time of
// the latest event that each gateway's answer caused.
func (s Support) GatewayReports(ctx context.Context, by actor.Actor, lastAnswers map[payment.GatewayName]time.Time) ([]GatewayReport, error) {
	states, err := s.GatewayStates(ctx, by)
	if err != nil {
		return nil, err
	}
	cases, _, err := s.OpenCases(ctx, by, engine.Span{Limit: casesForReports})
	if err != nil {
		return nil, err
	}
	// awaited has the gateways whose silence keeps a case open.
	awaited := map[payment.GatewayName]bool{}
	for _, c := range cases {
		if a := c.Attempt(); a != nil && c.Kind == payment.CaseOverdue && a.Poll != nil && a.Poll.Silent {
			awaited[a.Gateway] = true
		}
	}
	reports := make([]GatewayReport, len(states))
	for i, state := range states {
		name := state.Driver.Name()
		seen := gateway.Seen{LastAnswerAt: lastAnswers[name], CaseWaits: awaited[name]}
		if seen.LastFailure, err = s.Health.LastFailure(ctx, name); err != nil {
			return nil, err
		}
		if at := seen.LastFailure.AnsweredAt; at.After(seen.LastAnswerAt) {
			seen.LastAnswerAt = at
		}
		reports[i] = GatewayReport{GatewayState: state, Seen: seen, Condition: seen.Condition(s.Orders.Host.Now())}
	}
	return reports, nil
}
