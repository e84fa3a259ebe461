package tests

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/store/dynamo"
	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/fakeaws"
	"hanbeon/tests/testkit/short"
)

// deployed is what CloudFormation would create from the translated template.
type deployed struct {
	fakeaws.Stack
	t         *testing.T
	resources map[string]struct {
		Type, DeletionPolicy string
		Properties           json.RawMessage
	}
}

// translations has one run of the translator for each list of arguments, because a run takes seconds and several
// tests use the same parameters.
var translations sync.Map

// translate runs AWS's SAM translator on the template.
func translate(t *testing.T, parameters map[string]string) deployed {
	t.Helper()
	python := os.Getenv("HANBEON_TEST_SAM_PYTHON")
	testkit.Need(t, "a Python with the SAM translator, named by HANBEON_TEST_SAM_PYTHON", python != "")
	args := []string{"translate.py"}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		args = append(args, name+"="+parameters[name])
	}
	run, _ := translations.LoadOrStore(strings.Join(args, "\n"), sync.OnceValues(func() ([]byte, error) {
		command := exec.CommandContext(t.Context(), python, args...)
		command.Stderr = os.Stderr
		return command.Output()
	}))
	out, err := run.(func() ([]byte, error))()
	require.NoError(t, err)
	d := deployed{t: t, Stack: fakeaws.Stack{Parameters: parameters}}
	require.NoError(t, json.Unmarshal(out, &d.Template))
	encoded, err := json.Marshal(d.Resources())
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(encoded, &d.resources))
	return d
}

// ofType returns the properties of each resource of one type, by logical id.
func ofType[T any](d deployed, resourceType string) map[string]T {
	found := map[string]T{}
	for id, resource := range d.resources {
		if resource.Type == resourceType {
			var properties T
			require.NoError(d.t, json.Unmarshal(resource.Properties, &properties), id)
			found[id] = properties
		}
	}
	return found
}

const restoredStream = "arn:aws:dynamodb:ap-northeast-2:123456789012:table/restored/stream/2026-12-31T00:00:00.000"

const certificate = "arn:aws:acm:ap-northeast-2:123456789012:certificate/0a1b2c3d-1111-2222-3333-444455556666"

var onlyRequired = map[string]string{"AllowedOrigins": "https://shop.example"}

var everyOption = map[string]string{
	"AllowedOrigins": "https://shop.example,http://localhost:3000", "OrderPrefix": "MALL", "RecoveryPolicy": "complete",
	"EventsUrl": "https://shop.example/events", "PublicUrl": "https://pay.shop.example", "AlarmEmail": "on-call@shop.example",
	"UrgentAlarmEmail": "pager@shop.example", "MorningAlarmEmail": "office@shop.example",
	"RequestsPerSecond": "50", "BillingRate": "40", "ReconcileRuns": "8", "IndexShards": "16", "LogRetentionDays": "365", "SubnetIds": "subnet-1,subnet-2", "SecurityGroupIds": "sg-1",
	"ConsoleOidcIssuer": "https://accounts.google.com", "ConsoleOidcClientId": "client",
	"PaymentMethods": "card,naverpay@nicepay", "ShopName": "감귤 상점", "DomainName": "pay.shop.example", "CertificateArn": certificate,
	"Architecture": "x86_64", "ReserveConcurrency": "true", "ExistingTableName": "restored", "ExistingTableStreamArn": restoredStream,
}

func TestTranslated(t *testing.T) {
	short.Skip(t, "runs Python")
	t.Parallel()
	t.Run("with only what is required", func(t *testing.T) {
		t.Parallel()
		d := translate(t, onlyRequired)
		d.servesTheAPI("https://shop.example")
		d.runsInTheBackground("AttemptsTable.StreamArn")
		d.hasFunctions("arm64", "AttemptsTable", nil, nil)
		d.keeps("AttemptsTable", "StatementsBucket", "ApiKeySecret", "EventsSecret", "GatewaySecret", "ConsoleSecret", "BuyerKeySecret")
		require.Empty(t, ofType[object](d, "AWS::SNS::Subscription"))

		for _, alone := range []string{"SubnetIds", "SecurityGroupIds", "ExistingTableName", "ExistingTableStreamArn", "ConsoleOidcIssuer", "DomainName", "CertificateArn"} {
			broken := fakeaws.Stack{Template: d.Template, Parameters: map[string]string{alone: "x"}}.BrokenRules()
			require.Len(t, broken, 1, alone)
			require.Contains(t, broken[0], alone)
		}
	})
	t.Run("with every option", func(t *testing.T) {
		t.Parallel()
		require.Len(t, everyOption, len(fakeaws.Template().Parameters), "a parameter is not tried")
		d := translate(t, everyOption)
		d.servesTheAPI("https://shop.example", "http://localhost:3000")
		d.runsInTheBackground(restoredStream)
		d.hasFunctions("x86_64", "restored", []string{"subnet-1", "subnet-2"}, map[string]json.Number{"ReconcileFunction": "8", "DispatchFunction": "10"})
		d.keeps("StatementsBucket", "ApiKeySecret", "EventsSecret", "GatewaySecret", "ConsoleSecret", "BuyerKeySecret")
		require.Len(t, ofType[object](d, "AWS::SNS::Subscription"), 3)
		require.Contains(t, string(d.resources["OrderAccess"].Properties), `:table/restored"`)
		require.Contains(t, string(d.resources["StaffAccess"].Properties), `:table/restored/index/List"`)
	})
}

func logicalID(function string) string {
	return strings.ToUpper(function[:1]) + function[1:] + "Function"
}

type permission struct{ FunctionName, Principal, SourceArn string }

// mayInvoke reports whether a service may invoke a function for that source. A * matches anything.
func (d deployed) mayInvoke(principal, function, source string) bool {
	for _, p := range ofType[permission](d, "AWS::Lambda::Permission") {
		pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(p.SourceArn), `\*`, ".*") + "$"
		if p.Principal == principal && p.FunctionName == function && regexp.MustCompile(pattern).MatchString(source) {
			return true
		}
	}
	return false
}

func (d deployed) servesTheAPI(origins ...string) {
	t := d.t
	require.Empty(t, d.BrokenRules())
	type operation struct {
		Integration struct {
			URI, PayloadFormatVersion string
			TimeoutInMillis           int
		} `json:"x-amazon-apigateway-integration"`
	}
	api := ofType[struct {
		Body struct {
			Paths map[string]map[string]operation
			CORS  object `json:"x-amazon-apigateway-cors"`
		}
	}](d, "AWS::ApiGatewayV2::Api")["Api"].Body
	want, err := json.Marshal(object{
		"allowOrigins": origins, "allowMethods": []string{get, post}, "allowHeaders": []string{"authorization", "content-type", "idempotency-key"},
		"exposeHeaders": []string{"idempotent-replayed", "retry-after"}, "maxAge": 600,
	})
	require.NoError(t, err)
	got, err := json.Marshal(api.CORS)
	require.NoError(t, err)
	require.JSONEq(t, string(want), string(got))

	routes := 0
	for _, operations := range api.Paths {
		routes += len(operations)
	}
	for name, function := range sandbox.HTTPFunctions(testkit.NewInMemory(t).Core) {
		for _, key := range function.RouteKeys() {
			routes--
			method, path, _ := strings.Cut(key, " ")
			integration := api.Paths[path][strings.ToLower(method)].Integration
			require.Contains(t, integration.URI, "/functions/"+logicalID(name)+".Arn/invocations", key)
			require.Equal(t, "2.0", integration.PayloadFormatVersion, "PayloadFormatVersion of %s", key)
			require.Equal(t, 29_000, integration.TimeoutInMillis, "TimeoutInMillis of %s", key)
			source := "arn:AWS::Partition:execute-api:AWS::Region:AWS::AccountId:Api/$default/" + method + path
			require.True(t, d.mayInvoke("apigateway.amazonaws.com", logicalID(name), source), key)
		}
	}
	require.Zero(t, routes, "the API has a route that no function serves")

	stages := ofType[struct {
		StageName         string
		AutoDeploy        bool
		AccessLogSettings struct{ Format string }
	}](d, "AWS::ApiGatewayV2::Stage")
	require.Len(t, stages, 1)
	for _, stage := range stages {
		require.Equal(t, "$default", stage.StageName)
		require.True(t, stage.AutoDeploy, "AutoDeploy")
		require.Contains(t, stage.AccessLogSettings.Format, "$context.identity.sourceIp")
	}
}

func (d deployed) runsInTheBackground(stream string) {
	t := d.t
	schedules := map[string]string{}
	for id, rule := range ofType[struct {
		ScheduleExpression, State string
		Targets                   [1]struct{ Arn, Input string }
	}](d, "AWS::Events::Rule") {
		function := strings.TrimSuffix(rule.Targets[0].Arn, ".Arn")
		schedules[strings.TrimSpace(function+" "+rule.Targets[0].Input)] = rule.ScheduleExpression
		require.NotEqual(t, "DISABLED", rule.State)
		require.True(t, d.mayInvoke("events.amazonaws.com", function, id+".Arn"), id)
	}
	require.Equal(t, map[string]string{
		"BillingFunction": "rate(1 minute)", "ReconcileFunction": "rate(1 minute)", "AuditFunction": "cron(0 21 * * ? *)", `AuditFunction {"countSales": true}`: "rate(1 minute)",
	}, schedules)
	require.Equal(t, (21+9)%24*time.Hour, sandbox.DailyAuditAt, "the sandbox's clock audits at another hour than the schedule")

	wakes := map[string]string{"DispatchFunction": dynamo.WakeDispatch, "AuditFunction": audit.Wake}
	mappings := ofType[struct {
		FunctionName, EventSourceArn string
		ParallelizationFactor        int
		FilterCriteria               struct{ Filters []struct{ Pattern string } }
	}](d, "AWS::Lambda::EventSourceMapping")
	require.Len(t, mappings, len(wakes))
	for id, m := range mappings {
		require.Equal(t, stream, m.EventSourceArn, "EventSourceArn of %s", id)
		require.Len(t, m.FilterCriteria.Filters, 1, "Filters of %s", id)
		require.JSONEq(t, fmt.Sprintf(`{"dynamodb":{"NewImage":{"wake":{"S":[%q]}}}}`, wakes[m.FunctionName]), m.FilterCriteria.Filters[0].Pattern)
		require.LessOrEqual(t, m.ParallelizationFactor, 1, "a slow shop could use up a new account's concurrent runs")
	}
	require.Contains(t, string(d.resources["StreamAccess"].Properties), `"`+stream+`"`)
}

func (d deployed) hasFunctions(architecture, table string, subnets []string, reserved map[string]json.Number) {
	functions := ofType[struct {
		Architectures                []string
		ReservedConcurrentExecutions json.Number
		VpcConfig                    struct{ SubnetIDs []string }
		Environment                  struct{ Variables map[string]string }
	}](d, "AWS::Lambda::Function")
	require.Len(d.t, functions, len(fakeaws.Template().Functions))
	for id, f := range functions {
		require.Equal(d.t, []string{architecture}, f.Architectures, "Architectures of %s", id)
		require.Equal(d.t, table, f.Environment.Variables["ATTEMPTS_TABLE"], "ATTEMPTS_TABLE of %s", id)
		require.Equal(d.t, subnets, f.VpcConfig.SubnetIDs, "SubnetIds of %s", id)
		require.Equal(d.t, reserved[id], f.ReservedConcurrentExecutions, "ReservedConcurrentExecutions of %s", id)
	}
	require.Equal(d.t, table, d.Outputs()["AttemptsTableName"])
}

func (d deployed) keeps(ids ...string) {
	var kept []string
	for id, resource := range d.resources {
		if strings.HasPrefix(resource.DeletionPolicy, "Retain") {
			kept = append(kept, id)
		}
	}
	require.ElementsMatch(d.t, ids, kept)
}

// CloudFormation makes a unique name for a resource that has none. A name in the template must have the stack's.
func TestTranslated_TwoStacksShareNoName(t *testing.T) {
	short.Skip(t, "runs Python")
	t.Parallel()
	// Each of these refers to another resource, or is a name only inside one.
	notOwnNames := []string{
		"AWS::ApiGatewayV2::ApiMapping.DomainName", "AWS::ApiGatewayV2::Stage.StageName", "AWS::CloudWatch::Alarm.MetricName",
		"AWS::IAM::RolePolicy.PolicyName", "AWS::IAM::RolePolicy.RoleName", "AWS::Lambda::EventInvokeConfig.FunctionName",
		"AWS::Lambda::EventSourceMapping.FunctionName", "AWS::Lambda::Permission.FunctionName",
	}
	for _, parameters := range []map[string]string{onlyRequired, everyOption} {
		d := translate(t, parameters)
		names := 0
		for id, resource := range d.stackResources() {
			for property, value := range resource.Properties {
				if strings.HasSuffix(property, "Name") && value != parameters["DomainName"] && !slices.Contains(notOwnNames, resource.Type+"."+property) {
					require.Contains(t, value, "AWS::StackName", "%s of %s", property, id)
					names++
				}
			}
		}
		require.Positive(t, names)
		for name, output := range d.Template["Outputs"].(map[string]any) {
			require.NotContains(t, output, "Export", name)
		}
	}
}
