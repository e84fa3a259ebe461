package tests

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/tests/testkit/short"
)

var writeReleased = flag.Bool("write-released", false, "record the template's resources as the released ones")

// fixedProperties lists, for each type of resource, the properties that an upgrade must not add,
// change or remove. Unless a comment says otherwise, they are the type's createOnlyProperties and
// conditionalCreateOnlyProperties in CloudFormation's schemas: a change replaces the resource.
var fixedProperties = map[string][]string{
	"AWS::ApiGatewayV2::Api":        {"ProtocolType"},
	"AWS::ApiGatewayV2::ApiMapping": {"DomainName"},
	"AWS::ApiGatewayV2::DomainName": {"DomainName"},
	"AWS::ApiGatewayV2::Stage":      {"ApiId", "StageName"},
	"AWS::CloudWatch::Alarm":        {"AlarmName"},
	"AWS::CloudWatch::Dashboard":    {"DashboardName"},
	"AWS::DynamoDB::Table": {
		"ImportSourceSpecification", "KeySchema", "TableName",
		"AttributeDefinitions", "GlobalSecondaryIndexes", "LocalSecondaryIndexes", // a released table keeps its keys and indexes
		"StreamSpecification", // a change starts a new stream, which replaces its event source mappings
	},
	"AWS::Events::Rule":               {"EventBusName", "Name"},
	"AWS::IAM::ManagedPolicy":         {"Description", "ManagedPolicyName", "Path"},
	"AWS::IAM::Role":                  {"Path", "RoleName"},
	"AWS::IAM::RolePolicy":            {"PolicyName", "RoleName"},
	"AWS::Lambda::EventInvokeConfig":  {"FunctionName", "Qualifier"},
	"AWS::Lambda::EventSourceMapping": {"EventSourceArn", "SelfManagedEventSource", "StartingPosition", "StartingPositionTimestamp"},
	"AWS::Lambda::Function":           {"DurableConfig", "FunctionName", "PackageType", "TenancyConfig"},
	"AWS::Lambda::Permission": {
		"Action", "EventSourceToken", "FunctionName", "FunctionUrlAuthType", "InvokedViaFunctionUrl",
		"Principal", "PrincipalOrgID", "SourceAccount", "SourceArn",
	},
	"AWS::Logs::LogGroup":    {"LogGroupName"},
	"AWS::S3::Bucket":        {"BucketName", "BucketNamePrefix", "BucketNamespace"},
	"AWS::S3::BucketPolicy":  {"Bucket"},
	"AWS::SNS::Subscription": {"Endpoint", "Protocol", "Region", "TopicArn"},
	"AWS::SNS::Topic":        {"FifoTopic", "TopicName"},
	"AWS::SecretsManager::Secret": {
		"Name",
		"GenerateSecretString", "SecretString", // a change overwrites the shop's keys
	},
}

// stackResource is a resource that CloudFormation creates, with its references evaluated.
type stackResource struct {
	Type       string
	Properties map[string]any `json:",omitempty"`
}

// stackResources holds a stack's resources by logical id, including those that SAM generates.
type stackResources map[string]stackResource

func (d deployed) stackResources() (resources stackResources) {
	encoded, err := json.Marshal(d.resources)
	require.NoError(d.t, err)
	require.NoError(d.t, json.Unmarshal(encoded, &resources))
	return resources
}

func readReleased(t *testing.T, file string) (released stackResources) {
	t.Helper()
	encoded, err := os.ReadFile(file)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(encoded, &released))
	require.NotEmpty(t, released)
	return released
}

// write records each resource's type and fixed properties, one resource to a line.
func (resources stackResources) write(t *testing.T, file string) {
	t.Helper()
	var lines []string
	for _, id := range slices.Sorted(maps.Keys(resources)) {
		resource := resources[id]
		fixed := maps.Clone(resource.Properties)
		maps.DeleteFunc(fixed, func(name string, _ any) bool { return !slices.Contains(fixedProperties[resource.Type], name) })
		encoded, err := json.Marshal(stackResource{Type: resource.Type, Properties: fixed})
		require.NoError(t, err)
		lines = append(lines, fmt.Sprintf("%q: %s", id, encoded))
	}
	require.NoError(t, os.WriteFile(file, []byte("{\n"+strings.Join(lines, ",\n")+"\n}\n"), 0o644))
}

// harmOfUpgrade describes each released resource that an upgrade to next would remove or replace.
func harmOfUpgrade(released, next stackResources) (harm []string) {
	for _, id := range slices.Sorted(maps.Keys(released)) {
		before := released[id]
		after, exists := next[id]
		switch {
		case !exists:
			harm = append(harm, id+" is removed")
		case after.Type != before.Type:
			harm = append(harm, id+" changes its type")
		default:
			for _, name := range fixedProperties[before.Type] {
				if !reflect.DeepEqual(before.Properties[name], after.Properties[name]) {
					harm = append(harm, id+" changes its "+name)
				}
			}
		}
	}
	return harm
}

const (
	releasedByDefault       = "testdata/released-resources-default.json"
	releasedWithEveryOption = "testdata/released-resources-every-option.json"
)

func TestTranslated_AnUpgradeRemovesAndReplacesNothing(t *testing.T) {
	short.Skip(t, "runs Python")
	t.Parallel()
	for file, parameters := range map[string]map[string]string{releasedByDefault: onlyRequired, releasedWithEveryOption: everyOption} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			next := translate(t, parameters).stackResources()
			for id, resource := range next {
				require.NotEmpty(t, fixedProperties[resource.Type], "add %s, the type of %s, to fixedProperties", resource.Type, id)
			}
			require.Empty(t, harmOfUpgrade(readReleased(t, file), next))
			if *writeReleased {
				next.write(t, file)
			}
		})
	}
}

// firstRelease has the resources of commit 32ef5fe, under firstReleaseOptions. It never changes.
const firstRelease = "testdata/first-release-resources.json"

// firstReleaseOptions turn on every resource that the first release had.
var firstReleaseOptions = map[string]string{
	"AllowedOrigins": "https://shop.example", "EventsUrl": "https://shop.example/events", "AlarmEmail": "on-call@shop.example",
	"SubnetIds": "subnet-1,subnet-2", "SecurityGroupIds": "sg-1",
}

// A stack of the first release upgrades in one update. CloudFormation adds at most one global index in an update,
// and it replaces no resource while rollback is disabled.
func TestTranslated_AnUpgradeFromTheFirstReleaseAddsOneIndexAndReplacesNothing(t *testing.T) {
	short.Skip(t, "runs Python")
	t.Parallel()
	first, next := readReleased(t, firstRelease), translate(t, firstReleaseOptions).stackResources()
	require.Equal(t, []string{"AttemptsTable changes its AttributeDefinitions", "AttemptsTable changes its GlobalSecondaryIndexes"}, harmOfUpgrade(first, next))

	// docs/upgrading.md gives the same index, for a table that the stack has adopted.
	for property, addition := range map[string]string{
		"AttributeDefinitions": `{"AttributeName": "searchPK", "AttributeType": "S"}`,
		"GlobalSecondaryIndexes": `{"IndexName": "Search", "Projection": {"ProjectionType": "KEYS_ONLY"},
			"KeySchema": [{"AttributeName": "searchPK", "KeyType": "HASH"}, {"AttributeName": "listSK", "KeyType": "RANGE"}]}`,
	} {
		var added any
		require.NoError(t, json.Unmarshal([]byte(addition), &added))
		require.ElementsMatch(t, append(first["AttemptsTable"].Properties[property].([]any), added), next["AttemptsTable"].Properties[property])
	}
}

func TestTemplate_TheUpgradeCheckFindsHarmAndAllowsAdditions(t *testing.T) {
	t.Parallel()
	set := func(id, property string, value any) func(stackResources) {
		return func(next stackResources) {
			properties := map[string]any{}
			maps.Copy(properties, next[id].Properties)
			properties[property] = value
			next[id] = stackResource{Type: next[id].Type, Properties: properties}
		}
	}
	for name, test := range map[string]struct {
		change func(next stackResources)
		want   []string
	}{
		"a removed route": {
			func(next stackResources) { delete(next, "OrdersFunctionRefundPermission") },
			[]string{"OrdersFunctionRefundPermission is removed"},
		},
		"another type": {
			func(next stackResources) { next["LocksTable"] = stackResource{Type: "AWS::DynamoDB::GlobalTable"} },
			[]string{"LocksTable changes its type"},
		},
		"a renamed alarm":      {set("OpenCasesAlarm", "AlarmName", "cases"), []string{"OpenCasesAlarm changes its AlarmName"}},
		"a name that is added": {set("StatementsBucket", "BucketName", "statements"), []string{"StatementsBucket changes its BucketName"}},
		"another key":          {set("AttemptsTable", "KeySchema", "id"), []string{"AttemptsTable changes its KeySchema"}},
		"an emptied secret":    {set("GatewaySecret", "SecretString", "{}"), []string{"GatewaySecret changes its SecretString"}},
		"a change in place":    {set("ConfirmFunction", "MemorySize", 512), nil},
		"a new route": {
			func(next stackResources) {
				next["OrdersFunctionNewPermission"] = stackResource{Type: "AWS::Lambda::Permission"}
			},
			nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			released := readReleased(t, releasedByDefault)
			next := maps.Clone(released)
			test.change(next)
			require.Equal(t, test.want, harmOfUpgrade(released, next))
		})
	}
}
