package tests

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox"
	"hanbeon/sandbox/stack"
	"hanbeon/shared/app"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/recovery"
	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/fakeaws"
)

func properties[T any](t *testing.T, logicalID string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal(fakeaws.Template().Resources[logicalID].Properties, &value), logicalID)
	return value
}

func TestTemplate_RoutesAreThoseOfTheCodeAndOfOpenAPI(t *testing.T) {
	t.Parallel()
	served := sandbox.HTTPFunctions(testkit.NewInMemory(t).Core)
	var all, documented, folders, functions []string
	for _, f := range fakeaws.Template().Functions {
		var keys []string
		for _, route := range f.Routes {
			keys = append(keys, route.Key)
			require.Equal(t, 29*time.Second, route.Timeout, route.Key)
		}
		require.ElementsMatch(t, served[f.Name].RouteKeys(), keys, f.Name)
		// The console's routes are pages, and no API.
		if functions = append(functions, f.Name); f.Name != "console" {
			all = append(all, keys...)
		}
	}
	for path, item := range spec().Paths.Map() {
		for method := range item.Operations() {
			documented = append(documented, method+" "+path)
		}
	}
	require.ElementsMatch(t, all, documented)

	entries, err := os.ReadDir("../functions")
	require.NoError(t, err)
	for _, entry := range entries {
		folders = append(folders, entry.Name())
	}
	require.ElementsMatch(t, folders, functions)
}

func TestTemplate_SettingsAndTimeouts(t *testing.T) {
	t.Parallel()
	variables := fakeaws.Template().Environment(nil)
	require.Subset(t, append(app.SettingNames(), "AWS_ENDPOINT_URL_DYNAMODB", "GOMAXPROCS"), slices.Collect(maps.Keys(variables)), "the template sets what the code does not read")
	settings := app.Defaults()
	require.NoError(t, settings.Read(func(name string) string { return variables[name] }))
	require.NoError(t, settings.Check())
	limits := settings.Timing
	require.Equal(t, clock.DefaultTiming(), limits)

	for _, f := range fakeaws.Template().Functions {
		switch f.Name {
		case "prepare", "confirm", "orders":
			// An approval, an inline net-cancel and the final write fit, and the lease outlives them.
			require.Greater(t, f.Timeout, limits.GatewayTimeout+3*limits.Margin(), f.Name)
			require.Less(t, f.Timeout, limits.LockLease, f.Name)
		case "reconcile":
			require.Equal(t, []string{"rate(1 minute)"}, f.Schedules)
			require.Greater(t, f.Timeout, limits.GatewayTimeout+limits.Margin())
			require.Less(t, f.Timeout, time.Minute)
		case "billing":
			// A charge that starts at the end of a run's window still gets its whole time.
			require.Equal(t, []string{"rate(1 minute)"}, f.Schedules)
			require.GreaterOrEqual(t, f.Timeout, autopay.RunWindow+payment.ChargeLease(limits))
		case "dispatch":
			// A look-up that starts at the end of a run's window still gets its whole lease.
			require.GreaterOrEqual(t, f.Timeout, recovery.LookUpWindow+limits.LockLease)
		case "console":
			require.Less(t, f.Timeout, f.Routes[0].Timeout)
		case "webhook":
			require.Less(t, f.Timeout, 10*time.Second)
		}
	}
}

// With no EventInvokeConfig, Lambda keeps a throttled event for six hours, and then starts the whole pile at once.
func TestTemplate_EachAsynchronousFunctionLimitsItsRetriesAndTheAgeOfItsEvents(t *testing.T) {
	t.Parallel()
	invoked := slices.Concat(slices.Collect(maps.Values(invokes))...)
	configs := map[string]stack.AsyncConfig{}
	for _, f := range fakeaws.Template().Functions {
		if len(f.Schedules) > 0 || slices.Contains(invoked, f.Name) {
			require.NotNil(t, f.Async, "%s needs an EventInvokeConfig", f.Name)
			configs[f.Name] = *f.Async
			// Lambda pauses for one minute before the first retry, and for two before the second.
			retries := f.Async.MaximumRetryAttempts
			lastTryAt := time.Duration(retries)*f.Timeout + time.Duration(retries*(retries+1)/2)*time.Minute
			require.Greater(t, time.Duration(f.Async.MaximumEventAgeInSeconds)*time.Second, lastTryAt, "%s would drop an event before its last retry", f.Name)
		}
	}
	nextMinuteRetries := stack.AsyncConfig{MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60}
	require.Equal(t, map[string]stack.AsyncConfig{
		"reconcile": nextMinuteRetries, "billing": nextMinuteRetries, "dispatch": nextMinuteRetries,
		"audit": {MaximumRetryAttempts: 2, MaximumEventAgeInSeconds: 3600},
	}, configs)
}

func TestTemplate_BillingHasProcessorTimeForItsRate(t *testing.T) {
	t.Parallel()
	const (
		mbForOneCore = 1769
		// renewalTakes is a budget, well above what `go run ./bench processor` measures. See docs/performance.md.
		renewalTakes = 5 * time.Millisecond
	)
	template := fakeaws.Template()
	billing := template.Functions[slices.IndexFunc(template.Functions, func(f stack.Function) bool { return f.Name == "billing" })]
	threads, err := strconv.Atoi(template.Environment(nil)["GOMAXPROCS"])
	require.NoError(t, err)
	require.LessOrEqual(t, billing.MemoryMB, threads*mbForOneCore, "the function would pay for a core that GOMAXPROCS keeps it from using")

	// One run sends all of a backlog. Lambda's cores may be slower than the measured ones.
	eachSecond, rate := time.Second*time.Duration(billing.MemoryMB)/mbForOneCore, template.Parameters["BillingRate"]
	require.Equal(t, strconv.Itoa(app.Defaults().BillingRate), rate.Default)
	require.GreaterOrEqual(t, eachSecond/time.Duration(app.Defaults().BillingRate), renewalTakes*5/2, "at the default rate")
	require.GreaterOrEqual(t, eachSecond/time.Duration(rate.MaxValue), renewalTakes*5/4, "at the highest rate")
}

func TestTemplate_TheBucketIsPrivateAndEncrypted(t *testing.T) {
	t.Parallel()
	bucket := properties[struct {
		BucketEncryption               json.RawMessage
		PublicAccessBlockConfiguration map[string]bool
	}](t, "StatementsBucket")
	require.Contains(t, string(bucket.BucketEncryption), "AES256")
	require.Equal(t, map[string]bool{
		"BlockPublicAcls": true, "BlockPublicPolicy": true, "IgnorePublicAcls": true, "RestrictPublicBuckets": true,
	}, bucket.PublicAccessBlockConfiguration)
}

func TestTemplate_KeepsRecordsAndLogsNoToken(t *testing.T) {
	t.Parallel()
	table := properties[struct {
		DeletionProtectionEnabled        bool
		PointInTimeRecoverySpecification struct{ PointInTimeRecoveryEnabled bool }
		TimeToLiveSpecification          *struct{}
	}](t, "AttemptsTable")
	require.True(t, table.DeletionProtectionEnabled && table.PointInTimeRecoverySpecification.PointInTimeRecoveryEnabled)
	require.Nil(t, table.TimeToLiveSpecification)
	require.Equal(t, "Retain", fakeaws.Template().Resources["AttemptsTable"].DeletionPolicy)

	w := start(t, "toss")
	ttl := properties[struct {
		TimeToLiveSpecification struct{ AttributeName string }
	}](t, "LocksTable").TimeToLiveSpecification.AttributeName
	want := fmt.Sprintf(`"%s":{"N":"%d"}`, ttl, w.clock.Now().Add(lockLease+time.Hour).Unix())
	require.True(t, slices.ContainsFunc(w.aws.during(func() { w.paid() }), writing(want)), "no lock has %s", want)

	format := properties[struct{ AccessLogSettings struct{ Format string } }](t, "Api").AccessLogSettings.Format
	require.NotRegexp(t, `(?i)path|header|query`, format)
}
