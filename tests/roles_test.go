package tests

import (
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/stack"
	"hanbeon/shared/engine"
	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/fakeaws"
	"hanbeon/tests/testkit/iam"
)

// roles holds each function's role, as the template has it.
var roles = sync.OnceValue(func() map[string]iam.Role {
	all, err := iam.RolesOf(fakeaws.Template())
	if err != nil {
		panic(err)
	}
	return all
})

// authorize fails if the function's role does not allow the call. The tap asks it about every call of every test.
func authorize(call awsCall) error {
	requests, err := iam.RequestsOf(call.operation, call.body)
	for _, request := range requests {
		if !roles()[call.function].Allows(request) {
			return fmt.Errorf("the role of %s does not allow %s", call.function, request)
		}
	}
	return err
}

// invokes lists the functions that each function invokes. The sandbox makes those invocations without AWS, so the tap
// never sees them.
var invokes = map[string][]string{"dispatch": {"billing", "dispatch"}, "reconcile": {"reconcile"}}

// requestsOf returns the requests that each function made in these calls, and its invocations of functions.
func requestsOf(t *testing.T, calls []awsCall) map[string][]iam.Request {
	t.Helper()
	made := map[string][]iam.Request{}
	for _, call := range calls {
		requests, err := iam.RequestsOf(call.operation, call.body)
		require.NoError(t, err)
		made[call.function] = append(made[call.function], requests...)
	}
	for function, started := range invokes {
		for _, name := range started {
			made[function] = append(made[function], iam.Request{Action: "lambda:InvokeFunction", Resource: logicalID(name)})
		}
	}
	return made
}

// deniedBy describes each kind of request that the roles deny.
func deniedBy(roles map[string]iam.Role, made map[string][]iam.Request) (denied []string) {
	for function, requests := range made {
		for _, request := range requests {
			if !roles[function].Allows(request) {
				denied = append(denied, function+" "+request.String())
			}
		}
	}
	slices.Sort(denied)
	return slices.Compact(denied)
}

// unusedGrants returns what a role allows and no request needed: an action on a resource, or a kind of record as in
// "reads CARD" and "writes CARD".
func unusedGrants(role iam.Role, requests []iam.Request) (unused []string) {
	for _, s := range role.Statements() {
		for _, pattern := range s.KeyPatterns() {
			if !slices.ContainsFunc(requests, func(r iam.Request) bool {
				return slices.Contains(s.Action, r.Action) && slices.ContainsFunc(r.Keys, func(key string) bool { return iam.Matches(pattern, key) })
			}) {
				verb := "reads "
				if slices.Contains(s.Action, "dynamodb:PutItem") {
					verb = "writes "
				}
				unused = append(unused, verb+strings.TrimSuffix(pattern, "#*"))
			}
		}
		for _, action := range s.Action {
			for _, resource := range s.Resource {
				used := slices.ContainsFunc(requests, func(r iam.Request) bool { return r.Action == action && r.Resource == resource })
				if s.Effect == "Allow" && !used && !slices.Contains(actionsOfLambda, action) {
					unused = append(unused, action+" "+resource)
				}
			}
		}
	}
	return unused
}

// actionsOfLambda are those that Lambda itself needs in a function's role.
var actionsOfLambda = []string{
	"logs:CreateLogStream", "logs:PutLogEvents", "dynamodb:DescribeStream", "dynamodb:GetRecords", "dynamodb:GetShardIterator", "dynamodb:ListStreams",
}

// rareNeeds explains each grant that the bad day may leave unused.
var rareNeeds = []struct {
	why               string
	functions, grants []string
}{
	{
		"whichever function starts first stores the table's name, and dates a restore by reconcile's heartbeat",
		[]string{"prepare", "confirm", "orders", "billing", "statements", "console", "webhook", "reconcile", "dispatch", "audit"},
		[]string{"writes TABLE", "reads RECONCILE"},
	},
	{
		"the first function to read a list after IndexShards was raised stores the new number",
		[]string{"orders", "billing", "console", "reconcile", "audit"}, []string{"writes SHARDS"},
	},
	{
		"whoever settles an attempt records whether its gateway answered, and checks its merchant account after a change of keys",
		[]string{"prepare", "confirm", "orders", "billing", "console", "reconcile", "dispatch"},
		[]string{"reads HEALTH", "writes HEALTH", "reads MERCHANT", "writes MERCHANT", "reads MERCHANTS", "writes MERCHANTS"},
	},
	{
		"AWS may check a lock's name against the attempts table's list, when one transaction writes both tables",
		[]string{"prepare", "confirm", "orders", "billing", "console", "reconcile", "dispatch"}, []string{"writes OrderPrefix-*"},
	},
	{"the same goes for the lock of a card", []string{"billing"}, []string{"writes card_*"}},
	{"a restore adopts the cash receipts of its lost interval", []string{"billing"}, []string{"reads RECEIPT", "writes RECEIPT"}},
	{"a gateway may list a payment under another order's id, or a cancel under an id of its own", []string{"audit"}, []string{"reads KEY"}},
}

func TestRoles_AllowTheBadDayAndNothingMore(t *testing.T) {
	mainFlow(t) // makes each request that a role allows, so that moto sees every operation on every table and index
	t.Parallel()
	day := badDay(t)
	made := requestsOf(t, day.calls)
	require.Empty(t, deniedBy(roles(), made))

	t.Run("each grant is used or explained", func(t *testing.T) {
		t.Parallel()
		for function, role := range roles() {
			unused := unusedGrants(role, made[function])
			for _, need := range rareNeeds {
				if slices.Contains(need.functions, function) {
					assert.Subset(t, unusedGrants(role, nil), need.grants, "%s: %s", function, need.why)
					unused = slices.DeleteFunc(unused, func(grant string) bool { return slices.Contains(need.grants, grant) })
				}
			}
			assert.Empty(t, unused, "%s: remove these grants, use them in badDay, or explain them in rareNeeds", function)
		}
	})
	t.Run("the released roles deny no payment, refund or renewal", func(t *testing.T) {
		t.Parallel()
		checkReleasedRoles(t, made)
	})
	t.Run("no key holds a secret, and only a card's own item holds its billing key", func(t *testing.T) {
		t.Parallel()
		checkWhereSecretsAre(t, day.items)
	})
}

// checkReleasedRoles runs today's requests under the released roles, as a rollback does for a while.
func checkReleasedRoles(t *testing.T, made map[string][]iam.Request) {
	t.Helper()
	text, err := exec.CommandContext(t.Context(), "git", "show", releasedCommit+":template.yaml").Output()
	testkit.Need(t, "git, and a clone that has commit "+releasedCommit, err == nil)
	released, err := stack.ParseText(text)
	require.NoError(t, err)
	want := []string{
		"audit dynamodb:Query AttemptsTable/index/Due",         // the books are not updated until the rollback has ended
		"console secretsmanager:GetSecretValue BuyerKeySecret", // a search that names no order exactly
		"dispatch lambda:InvokeFunction DispatchFunction",      // reconcile makes the look-up within a minute
		"orders secretsmanager:GetSecretValue BuyerKeySecret",  // the same; an order is created, with a buyer who cannot be searched for
		// One of the doctor's checks.
		"orders sns:ListSubscriptionsByTopic AlarmTopic", "orders sns:ListSubscriptionsByTopic MorningAlarmTopic", "orders sns:ListSubscriptionsByTopic UrgentAlarmTopic",
		"reconcile dynamodb:BatchGetItem AttemptsTable APPROVAL", // a later run closes the expired request
		// The search for a payment of replaced keys, and the count of urgent cases, which the released code does not need.
		"reconcile dynamodb:BatchGetItem AttemptsTable ORDER", "reconcile dynamodb:Query AttemptsTable/index/List",
		"statements dynamodb:GetItem AttemptsTable TABLE", // a warning at start-up
	}
	before, err := iam.RolesOf(released)
	require.NoError(t, err)
	require.Equal(t, want, deniedBy(before, made))

	// An update changes the managed policies first, so it must take nothing out of them that a role then lacks.
	for _, name := range released.Named("AWS::IAM::ManagedPolicy") {
		released.Resources[name] = fakeaws.Template().Resources[name]
	}
	halfway, err := iam.RolesOf(released)
	require.NoError(t, err)
	require.Subset(t, want, deniedBy(halfway, made), "with today's managed policies in the released roles")
}

// checkWhereSecretsAre checks that no key attribute holds a secret, and that only a card's item holds a billing key.
// The roles limit access by partition key, but those limits do not apply to an index. So whoever can query an index can
// read the keys of all its items.
func checkWhereSecretsAre(t *testing.T, items backup) {
	t.Helper()
	table := properties[struct {
		AttributeDefinitions   []struct{ AttributeName string }
		GlobalSecondaryIndexes []struct {
			Projection struct{ ProjectionType string }
		}
	}](t, "AttemptsTable")
	for _, index := range table.GlobalSecondaryIndexes {
		require.Equal(t, "KEYS_ONLY", index.Projection.ProjectionType)
	}
	withBillingKey := map[string]bool{}
	for _, stored := range items {
		var item object
		require.NoError(t, attributevalue.UnmarshalMap(stored, &item))
		for _, key := range table.AttributeDefinitions {
			require.Empty(t, secrets.findIn(fmt.Sprint(item[key.AttributeName])), "%s of %s", key.AttributeName, item["pk"])
		}
		if strings.Contains(fmt.Sprint(item), fakepg.BillingKeyPrefix) {
			kind, _, _ := strings.Cut(item["pk"].(string), "#")
			withBillingKey[fmt.Sprint(kind, " ", item["sk"])] = true
		}
	}
	require.Equal(t, map[string]bool{"CARD CARD": true}, withBillingKey)
}

func TestRoles_WhoMay(t *testing.T) {
	t.Parallel()
	onTable := func(key string, actions ...string) (requests []iam.Request) {
		for _, action := range actions {
			requests = append(requests, iam.Request{Action: "dynamodb:" + action, Resource: "AttemptsTable", Keys: []string{key}})
		}
		return requests
	}
	// A write can return the item that it replaces, so it is a way to read too.
	reach := func(key string) []iam.Request { return onTable(key, "GetItem", "BatchGetItem", "Query", "PutItem") }
	readStream := iam.Request{Action: "dynamodb:GetRecords", Resource: "AttemptsTable.StreamArn"}
	pollStream := readStream
	pollStream.ByLambda = true
	for name, test := range map[string]struct {
		anyOf []iam.Request
		want  []string
	}{
		"reach a card, and so its billing key":               {reach("CARD#card_1"), []string{"billing", "console", "dispatch", "orders", "reconcile"}},
		"reach a subscription":                               {reach("SUBSCRIPTION#sub_1"), []string{"billing", "console", "dispatch", "orders", "reconcile"}},
		"reach a member of staff":                            {reach("MEMBER#kim@shop.example"), []string{"console", "orders"}},
		"reach a request for approval, and its bank account": {reach("APPROVAL#1"), []string{"console", "reconcile"}},
		"point a billing key at a card":                      {onTable("BILLINGKEY#1", "PutItem"), []string{"billing"}},
		"reach a kind that nobody has listed":                {reach("OTHER#1"), nil},
		"hide a card among orders": {
			[]iam.Request{{Action: "dynamodb:PutItem", Resource: "AttemptsTable", Keys: []string{"ORDER#1", "CARD#card_1"}}},
			[]string{"billing", "console", "dispatch", "orders", "reconcile"},
		},
		"use an action that the lists do not limit": {
			onTable("ORDER#1", "Scan", "DeleteItem", "UpdateItem", "BatchWriteItem", "ConditionCheckItem", "PartiQLSelect", "ExportTableToPointInTime"), nil,
		},
		"read the stream from its code": {[]iam.Request{readStream}, nil},
		"have Lambda read the stream":   {[]iam.Request{pollStream}, []string{"audit", "dispatch"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var allowed []string
			for _, function := range slices.Sorted(maps.Keys(roles())) {
				if slices.ContainsFunc(test.anyOf, roles()[function].Allows) {
					allowed = append(allowed, function)
				}
			}
			require.Equal(t, test.want, allowed)
		})
	}
}

func TestRoles_ADeniedCallIsReportedAndFails(t *testing.T) {
	t.Parallel()
	var denials denialList
	tap := &awsTap{t: t, onDenial: denials.add}
	store := fakeaws.NewStore(t)
	store.Client = dynamodb.NewFromConfig(sandbox.AWSConfig(fakeaws.Endpoint(), tap.wrap("webhook", nil)))
	_, err := store.Get(t.Context(), engine.Key{Kind: "ORDER", Name: "1"})
	require.ErrorIs(t, err, engine.ErrNotFound)
	_, err = store.Get(t.Context(), engine.Key{Kind: "CARD", Name: "card_1"})
	require.ErrorContains(t, err, "AccessDeniedException")
	require.Equal(t, []string{"the role of webhook does not allow dynamodb:GetItem AttemptsTable CARD"}, denials.take())
}

// IAM refuses a role beyond these quotas, and cfn-lint cannot check them where a policy has references.
func TestRoles_AreWithinTheQuotasOfIAM(t *testing.T) {
	t.Parallel()
	const (
		maxManagedPolicies, maxManagedSize, maxInlineSizeOfRole = 10, 6144, 10240
		// longestARN is that of an index or a stream of a table whose name has all 255 characters.
		longestARN = 350
	)
	size := func(policies ...iam.Policy) (characters int) {
		for _, policy := range policies {
			encoded, err := json.Marshal(policy)
			require.NoError(t, err)
			characters += len(encoded)
			for _, s := range policy.Statement {
				characters += len(s.Resource) * longestARN
			}
		}
		return characters
	}
	template, err := stack.Parse("InVpc")
	require.NoError(t, err)
	largest, err := iam.RolesOf(template)
	require.NoError(t, err)
	for function, role := range largest {
		require.LessOrEqual(t, len(role.Managed), maxManagedPolicies, function)
		require.LessOrEqual(t, size(role.Inline...), maxInlineSizeOfRole, function)
		for _, policy := range role.Managed {
			require.LessOrEqual(t, size(policy), maxManagedSize, function)
		}
	}
}
