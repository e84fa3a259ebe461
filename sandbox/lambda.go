package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/aws/aws-lambda-go/lambdacontext"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/sivchari/kumo"

	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/stack"
	"hanbeon/shared/app"
	"hanbeon/shared/app/background"
	"hanbeon/shared/app/finance"
	"hanbeon/shared/app/recurring"
	"hanbeon/shared/engine"
	"hanbeon/shared/httpapi"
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
}

// deploy does what CloudFormation would: tables first, then functions.
func (s *Sandbox) deploy(ctx context.Context) error {
	external := s.options.Getenv(dynamoDBEndpoint)
	endpoint := external
	if endpoint == "" {
		endpoint = EmulatorURL()
	}
	s.dynamoDB, s.transport = endpoint, &http.Transport{MaxIdleConnsPerHost: 256}
	admin := dynamodb.NewFromConfig(AWSConfig(endpoint, s.transport))
	tables := map[string]string{"AttemptsTable": s.Settings.AttemptsTable, "LocksTable": s.Settings.LocksTable}
	for logicalID, name := range tables {
		if err := s.template.CreateTable(ctx, admin, logicalID, name); err != nil {
			return fmt.Errorf("%s at %s: %w", dynamoDBEndpoint, endpoint, err)
		}
	}
	if external == "" {
		s.drop = func() {
			for _, name := range tables {
				_, _ = admin.DeleteTable(context.WithoutCancel(ctx), &dynamodb.DeleteTableInput{TableName: &name})
			}
		}
	}

	// The bucket is always the embedded emulator's, since another may have only DynamoDB.
	buckets := s3.NewFromConfig(AWSConfig(EmulatorURL(), s.transport), func(o *s3.Options) { o.UsePathStyle = true })
	if _, err := buckets.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: &s.Settings.StatementsBucket}); err != nil && !errors.As(err, new(*types.BucketAlreadyOwnedByYou)) {
		return fmt.Errorf("creating the bucket: %w", err)
	}

	s.functions = map[string]*function{}
	for _, f := range s.template.Functions {
		var transport http.RoundTripper = s.transport
		if s.options.WrapAWS != nil {
			transport = s.options.WrapAWS(f.Name, transport)
		}
		world := app.OnAWS(AWSConfig(endpoint, transport))
		world.AWS.BaseEndpoint = new(EmulatorURL())
		world.DynamoDB = &stream{API: world.DynamoDB, sandbox: s}
		world.Transport, world.Host, world.Log = lethal{world.Transport}, s.options.Host, s.options.Log
		core := app.New(s.Settings, world)
		core.WallClock = s.clock.Host.Now
		s.functions[f.Name] = &function{Function: f, core: core, routes: HTTPFunctions(core)[f.Name]}
	}
	return nil
}

var errKilled = errors.New("the function was killed")

type killKey struct{}

// invoke runs a handler as Lambda does: under the function's timeout, and
// whether or not its caller still waits. A dead invocation's context has ended,
// so it can reach neither a table nor a gateway.
func (s *Sandbox) invoke(f *function, handler func(ctx context.Context) error) (err error) {
	ctx, kill := s.options.Host.WithDeadline(s.ctx, s.options.Host.Now().Add(f.Timeout))
	defer kill()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s panicked: %v", f.Name, cause)
			fmt.Fprintln(s.options.Log, err)
		}
	}()
	ctx = lambdacontext.NewContext(context.WithValue(ctx, killKey{}, kill), &lambdacontext.LambdaContext{AwsRequestID: rand.Text()})
	err = handler(ctx)
	if ctx.Err() != nil {
		return errKilled
	}
	return err
}

// lethal kills the invocation whose gateway call met a crash fault.
type lethal struct{ next http.RoundTripper }

func (l lethal) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := l.next.RoundTrip(req)
	if kill, ok := req.Context().Value(killKey{}).(context.CancelFunc); ok && err == nil && resp.Header.Get(fakepg.CrashHeader) != "" {
		kill()
		return nil, cmp.Or(resp.Body.Close(), errKilled)
	}
	return resp, err
}

// Reconcile invokes the reconcile function as its schedule does.
func (s *Sandbox) Reconcile() (engine.Report, error) { return s.reconcile(background.ReconcileEvent{}) }

func (s *Sandbox) reconcile(event background.ReconcileEvent) (report engine.Report, err error) {
	f := s.functions["reconcile"]
	err = s.invoke(f, func(ctx context.Context) (err error) {
		report, err = background.Reconcile(f.core, s.startReconcile)(ctx, event)
		return err
	})
	return report, err
}

// startReconcile stands in for Lambda's asynchronous invocation.
func (s *Sandbox) startReconcile(_ context.Context, event background.ReconcileEvent) error {
	s.tasks.start(func() { _, _ = s.reconcile(event) })
	return nil
}

// Bill invokes the billing function as its schedule does.
func (s *Sandbox) Bill() error { return s.bill(app.RenewEvent{}) }

func (s *Sandbox) bill(event app.RenewEvent) error {
	f := s.functions["billing"]
	return s.invoke(f, func(ctx context.Context) error {
		_, err := recurring.Handler(f.core)(ctx, recurring.Event{RenewEvent: event})
		return err
	})
}

// startBilling stands in for Lambda's asynchronous invocation, whose caller never hears how it went.
func (s *Sandbox) startBilling(_ context.Context, event app.RenewEvent) error {
	s.tasks.start(func() { _ = s.bill(event) })
	return nil
}

// Audit invokes the audit function as its daily schedule does.
func (s *Sandbox) Audit() error {
	f := s.functions["audit"]
	return s.invoke(f, func(ctx context.Context) error { return finance.Audit(f.core)(ctx, finance.AuditEvent{}) })
}

// CountSales invokes it as its other schedule does.
func (s *Sandbox) CountSales() error {
	f := s.functions["audit"]
	return s.invoke(f, func(ctx context.Context) error {
		return finance.Audit(f.core)(ctx, finance.AuditEvent{CountSales: true})
	})
}

// runSchedules starts on each tick what the template runs every minute.
func (s *Sandbox) runSchedules() {
	go s.runSchedule(s.Bill)
	go s.runSchedule(func() error {
		_, err := s.Reconcile()
		return errors.Join(err, s.CountSales())
	})
}

// runSchedule lets runs overlap, as on AWS.
func (s *Sandbox) runSchedule(run func() error) {
	const maxOverlap = 16
	running := make(chan struct{}, maxOverlap)
	for ticks := time.Tick(s.options.ReconcileEvery); ; {
		select {
		case running <- struct{}{}:
			s.tasks.start(func() {
				if err := run(); err != nil && s.ctx.Err() == nil {
					s.functions["reconcile"].core.Orders.Log.Error("a scheduled run failed", "error", err)
				}
				<-running
			})
		default:
		}
		select {
		case <-ticks:
		case <-s.ctx.Done():
			return
		}
	}
}
