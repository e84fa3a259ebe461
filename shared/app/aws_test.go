package app

import (
	"os"
	"path/filepath"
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

func TestReadRootsOnce_SkipsTheFoldersOnlyBesideABundle(t *testing.T) {
	bundle := filepath.Join(t.TempDir(), "bundle.pem")
	require.NoError(t, os.WriteFile(bundle, nil, 0o600))
	for _, tt := range []struct{ name, file, folder, want string }{
		{"a bundle", bundle, "", os.DevNull},
		{"no bundle", bundle + ".missing", "", ""},
		{"a folder that the shop chose", bundle, "/opt/certs", "/opt/certs"},
	} {
		t.Setenv("SSL_CERT_FILE", tt.file)
		t.Setenv("SSL_CERT_DIR", tt.folder)
		readRootsOnce()
		require.Equal(t, tt.want, os.Getenv("SSL_CERT_DIR"), tt.name)
	}
}
