package alarms_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox"
	"hanbeon/shared/app"
	"hanbeon/shared/app/alarms"
	"hanbeon/shared/base/telemetry"
)

const topic = "arn:aws:sns:ap-northeast-2:123456789012:alarms"

// listed is a transport that answers as SNS does. It holds what SNS shows as each subscription's ARN, and puts
// each subscription on a page of its own.
type listed []string

func (arns listed) RoundTrip(req *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	if req.PostFormValue("TopicArn") != topic {
		http.Error(w, "<ErrorResponse><Error><Code>AuthorizationError</Code></Error></ErrorResponse>", http.StatusForbidden)
		return w.Result(), nil
	}
	result := ""
	if page, _ := strconv.Atoi(req.PostFormValue("NextToken")); page < len(arns) {
		result = fmt.Sprintf("<Subscriptions><member><SubscriptionArn>%s</SubscriptionArn></member></Subscriptions><NextToken>%d</NextToken>", arns[page], page+1)
	}
	fmt.Fprintf(w, "<ListSubscriptionsByTopicResponse><ListSubscriptionsByTopicResult>%s</ListSubscriptionsByTopicResult></ListSubscriptionsByTopicResponse>", result)
	return w.Result(), nil
}

func attach(topicARN string, sns listed) app.Core {
	return alarms.Attach(app.Core{Settings: app.Settings{AlarmTopicARN: topicARN}, AWS: sandbox.AWSConfig("http://sns.test", sns)})
}

func TestAlarmSubscribers(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		sns                listed
		confirmed, pending int
	}{
		"nobody":                    {nil, 0, 0},
		"an unconfirmed e-mail":     {listed{"PendingConfirmation"}, 0, 1},
		"somebody who unsubscribed": {listed{"Deleted"}, 0, 0},
		"on a later page":           {listed{"Deleted", "PendingConfirmation", topic + ":1", topic + ":2"}, 2, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			confirmed, pending, err := attach(topic, tt.sns).AlarmSubscribers(t.Context(), telemetry.AllAlarms)
			require.NoError(t, err)
			require.Equal(t, []int{tt.confirmed, tt.pending}, []int{confirmed, pending})
		})
	}
}

func TestAlarmSubscribers_FailsIfSNSRefuses(t *testing.T) {
	t.Parallel()
	_, _, err := attach(topic+"-other", nil).AlarmSubscribers(t.Context(), telemetry.AllAlarms)
	require.ErrorContains(t, err, "AuthorizationError")
}
