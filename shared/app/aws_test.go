package app

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/stretchr/testify/require"
)

func TestOnAWS_RetriesSoonAndNotInStep(t *testing.T) {
	t.Parallel()
	retryer := OnAWS(aws.Config{}).DynamoDB.(*dynamodb.Client).Options().Retryer
	require.Equal(t, 3, retryer.MaxAttempts())
	for attempt := 1; attempt < retryer.MaxAttempts(); attempt++ {
		delays := map[time.Duration]bool{}
		for range 20 {
			delay, err := retryer.RetryDelay(attempt, nil)
			require.NoError(t, err)
			require.Less(t, delay, 100*time.Millisecond)
			delays[delay] = true
		}
		require.Greater(t, len(delays), 10)
	}
}
