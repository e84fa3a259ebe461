package telemetry

import "context"

// Topic names one of the stack's SNS topics of alarms, as the template does.
type Topic string

// The topics. Every alarm tells AllAlarms, and one of the other two.
const (
	AllAlarms     Topic = "AlarmTopic"
	UrgentAlarms  Topic = "UrgentAlarmTopic"
	MorningAlarms Topic = "MorningAlarmTopic"
)

// CountSubscribers counts the subscriptions of a topic.
type CountSubscribers func(ctx context.Context, topic Topic) (confirmed, pending int, err error)
