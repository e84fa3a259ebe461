// Package alarms reads the subscriptions of the stack's alarm topics, for the doctor. It is separate from
// package app, so that only the orders function links the SNS client.
package alarms

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sns"

	"hanbeon/shared/app"
	"hanbeon/shared/base/telemetry"
)

// Attach returns the core with [app.Core.AlarmSubscribers] set, if the stack has an alarm topic.
func Attach(core app.Core) app.Core {
	if core.Settings.AlarmTopicARN == "" {
		return core
	}
	arns := map[telemetry.Topic]string{
		telemetry.AllAlarms: core.Settings.AlarmTopicARN, telemetry.UrgentAlarms: core.Settings.UrgentAlarmTopicARN, telemetry.MorningAlarms: core.Settings.MorningAlarmTopicARN,
	}
	core.AlarmSubscribers = func(ctx context.Context, topic telemetry.Topic) (confirmed, pending int, err error) {
		if arns[topic] == "" {
			return 0, 0, nil
		}
		// The client is made for each call, because the doctor is rare and a cold start is not.
		return countSubscribers(ctx, sns.NewFromConfig(core.AWS), arns[topic])
	}
	return core
}

// countSubscribers lists a topic's subscriptions. Only a confirmed subscription has an ARN. SNS puts a word
// in its place for any other: "PendingConfirmation", or "Deleted" after the recipient has unsubscribed.
func countSubscribers(ctx context.Context, client *sns.Client, topic string) (confirmed, pending int, _ error) {
	pages := sns.NewListSubscriptionsByTopicPaginator(client, &sns.ListSubscriptionsByTopicInput{TopicArn: &topic})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return 0, 0, err
		}
		for _, subscription := range page.Subscriptions {
			switch arn := aws.ToString(subscription.SubscriptionArn); {
			case strings.HasPrefix(arn, "arn:"):
				confirmed++
			case arn == "PendingConfirmation":
				pending++
			}
		}
	}
	return confirmed, pending, nil
}
