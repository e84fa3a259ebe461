package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/sivchari/kumo"

	"hanbeon/sandbox/stack"
	"hanbeon/shared/app"
	"hanbeon/shared/web/httpapi"
)

// EmulatorURL starts the embedded AWS emulator, once for the process.
var EmulatorURL = sync.OnceValue(func() string { return kumo.NewServer().URL })

// AWSConfig points the SDK at an emulator. It never reads the user's AWS profile.
func AWSConfig(endpoint string, transport http.RoundTripper) aws.Config {
	return aws.Config{
		Region: "ap-northeast-2", BaseEndpoint: &endpoint, HTTPClient: &http.Client{Transport: transport},
		Credentials: credentials.NewStaticCredentialsProvider("sandbox", "sandbox", ""),
	}
}

// function is a deployed function. Each has its own clients and secret cache.
type function struct {
	stack.Function
	core app.Core
	// routes is empty unless the API invokes it.
	routes httpapi.Function
	// lanes is empty unless the stream invokes it.
	lanes []lane
}

// deploy does what CloudFormation would: tables and the bucket first, then functions.
func (s *Sandbox) deploy(ctx context.Context) (err error) {
	if s.quota, err = newQuota(cmp.Or(s.options.Concurrency, usualQuota), s.reservations()); err != nil {
		return err
	}
	s.transport = &http.Transport{MaxIdleConnsPerHost: 256}
	keys, err := s.createTables(ctx)
	if err != nil {
		return err
	}
	if err := s.createBucket(ctx); err != nil {
		return err
	}
	s.functions = map[string]*function{}
	for _, f := range s.template.Functions {
		s.functions[f.Name] = s.newFunction(ctx, f, keys)
	}
	return nil
}

// hasEmbeddedTables is false if the environment names another DynamoDB emulator. Its tables outlive the sandbox.
func (s *Sandbox) hasEmbeddedTables() bool { return s.options.Getenv(dynamoDBEndpoint) == "" }

// createTables returns the index of the attempts table's keys, or nil if another process may write that table.
func (s *Sandbox) createTables(ctx context.Context) (keys *keyIndex, err error) {
	s.dynamoDB = cmp.Or(s.options.Getenv(dynamoDBEndpoint), EmulatorURL())
	admin := dynamodb.NewFromConfig(AWSConfig(s.dynamoDB, s.transport))
	tables := map[string]string{"AttemptsTable": s.Settings.AttemptsTable, "LocksTable": s.Settings.LocksTable}
	for logicalID, name := range tables {
		if err := s.template.CreateTable(ctx, admin, logicalID, name); err != nil {
			return nil, fmt.Errorf("%s at %s: %w", dynamoDBEndpoint, s.dynamoDB, err)
		}
	}
	if s.hasEmbeddedTables() {
		s.dropTables = func() {
			for _, name := range tables {
				_, _ = admin.DeleteTable(context.WithoutCancel(ctx), &dynamodb.DeleteTableInput{TableName: &name})
			}
		}
		if s.options.SoleWriter {
			keys, err = newKeyIndex(ctx, admin, s.Settings.AttemptsTable)
		}
	}
	return keys, err
}

// createBucket always uses the embedded emulator, since another emulator may have only DynamoDB.
func (s *Sandbox) createBucket(ctx context.Context) error {
	buckets := s3.NewFromConfig(AWSConfig(EmulatorURL(), s.transport), func(o *s3.Options) { o.UsePathStyle = true })
	_, err := buckets.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: &s.Settings.StatementsBucket})
	if err != nil && !errors.As(err, new(*types.BucketAlreadyOwnedByYou)) {
		return fmt.Errorf("creating the bucket: %w", err)
	}
	return nil
}

// newFunction wires a function to the emulators and the sandbox's clock. keys may be nil.
func (s *Sandbox) newFunction(ctx context.Context, f stack.Function, keys *keyIndex) *function {
	var transport http.RoundTripper = s.transport
	if s.options.WrapAWS != nil {
		transport = s.options.WrapAWS(f.Name, transport)
	}
	world := app.OnAWS(AWSConfig(s.dynamoDB, transport))
	world.AWS.BaseEndpoint = new(EmulatorURL())
	if keys != nil {
		world.DynamoDB = indexed{world.DynamoDB, keys}
	}
	world.DynamoDB = &stream{API: world.DynamoDB, sandbox: s}
	world.Transport, world.Host, world.Log = crashTransport{world.Transport}, s.options.Host, s.options.Log
	core := app.New(s.Settings, world)
	core.WallClock = s.clock.Host.Now
	core.Init(ctx)
	return &function{Function: f, core: core, routes: HTTPFunctions(core)[f.Name], lanes: s.newLanes(f.Stream)}
}

// reservations returns the reserved concurrency of each function that has any.
func (s *Sandbox) reservations() map[string]int {
	reserved := map[string]int{}
	for _, f := range s.template.Functions {
		if f.Reserved == "ReconcileRuns" {
			reserved[f.Name] = s.Settings.ReconcileRuns
		} else if runs, err := strconv.Atoi(f.Reserved); err == nil {
			reserved[f.Name] = runs
		}
	}
	return reserved
}
