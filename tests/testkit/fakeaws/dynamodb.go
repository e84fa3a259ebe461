// Package fakeaws gives tests and benchmarks their stand-ins for DynamoDB, CloudFormation and Lambda. It is apart from
// testkit, so that only the tests that need the emulator have to link it.
package fakeaws

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox"
	"hanbeon/sandbox/stack"
	"hanbeon/shared/store/dynamo"
)

// otherDynamoDB returns the loopback URL of an external emulator, such as moto or DynamoDB Local. It returns ""
// if the tests use the embedded emulator.
func otherDynamoDB() string { return os.Getenv("HANBEON_TEST_DYNAMODB") }

// Endpoint returns the URL of the emulator that the tests use.
func Endpoint() string {
	if other := otherDynamoDB(); other != "" {
		return other
	}
	return sandbox.EmulatorURL()
}

var (
	oneAtATime sync.Mutex
	// A list reads all index shards in parallel, so pool keeps a connection open for each shard. Go's default
	// transport keeps only two, and would reconnect for the others.
	pool = &http.Transport{MaxIdleConnsPerHost: 256}
)

// Transport sends requests to the emulator. Only requests to the embedded DynamoDB run concurrently. The others
// are sent one at a time, because moto's concurrent transactions are not atomic, and reads of the embedded
// Secrets Manager race with each other.
type Transport struct{}

// RoundTrip implements [http.RoundTripper].
func (Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if otherDynamoDB() == "" && strings.HasPrefix(req.Header.Get("X-Amz-Target"), "DynamoDB") {
		return pool.RoundTrip(req)
	}
	oneAtATime.Lock()
	defer oneAtATime.Unlock()
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	resp, err := pool.RoundTrip(req.WithContext(context.WithoutCancel(req.Context())))
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, err
}

// Client is a DynamoDB client for the emulator under test.
func Client() *dynamodb.Client {
	return dynamodb.NewFromConfig(sandbox.AWSConfig(Endpoint(), Transport{}))
}

// Template is the parsed SAM template.
func Template() *stack.Template {
	template, err := stack.Load()
	if err != nil {
		panic(err)
	}
	return template
}

// NewStore creates the template's tables for one test, and deletes them when the test ends.
func NewStore(t testing.TB) *dynamo.Store {
	t.Helper()
	client, id := Client(), rand.Text()[:10]
	store := &dynamo.Store{Client: client, Attempts: id + "-AttemptsTable", Locks: id + "-LocksTable"}
	for logicalID, name := range map[string]string{"AttemptsTable": store.Attempts, "LocksTable": store.Locks} {
		require.NoError(t, Template().CreateTable(t.Context(), client, logicalID, name))
		t.Cleanup(func() {
			_, _ = client.DeleteTable(context.WithoutCancel(t.Context()), &dynamodb.DeleteTableInput{TableName: &name})
		})
	}
	return store
}
