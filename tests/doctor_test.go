package tests

import (
	"bytes"
	"crypto/rand"
	"net/http"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/sns"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox"
	"hanbeon/shared/support"
	"hanbeon/tests/testkit/fakeaws"
)

// doctorsCheck runs the doctor, and returns the check with that name.
func (w *world) doctorsCheck(name string) support.Check {
	w.t.Helper()
	checks := decode[struct{ Checks []support.Check }](w.call(post, "/doctor", nil).is(http.StatusOK)).Checks
	return checks[slices.IndexFunc(checks, func(c support.Check) bool { return c.Name == name })]
}

func topics() *sns.Client {
	return sns.NewFromConfig(sandbox.AWSConfig(sandbox.EmulatorURL(), fakeaws.Transport{}))
}

// newTopic returns the ARN of a new topic, which stands for the template's topic of that logical id.
func newTopic(t *testing.T, logicalID string) string {
	t.Helper()
	topic, err := topics().CreateTopic(t.Context(), &sns.CreateTopicInput{Name: new(rand.Text() + "-" + logicalID)})
	require.NoError(t, err)
	return *topic.TopicArn
}

func TestDoctor_FailsUntilSomebodyReceivesTheAlarms(t *testing.T) {
	t.Parallel()
	require.Equal(t, support.Skipped, start(t, "toss").doctorsCheck("alarms").Health, "the sandbox has no alarms")

	urgent, morning := newTopic(t, "UrgentAlarmTopic"), newTopic(t, "MorningAlarmTopic")
	w := start(t, "toss", env("ALARM_TOPIC_ARN", newTopic(t, "AlarmTopic")), env("URGENT_ALARM_TOPIC_ARN", urgent), env("MORNING_ALARM_TOPIC_ARN", morning))
	check := w.doctorsCheck("alarms")
	require.Equal(t, support.Failing, check.Health)
	require.Contains(t, check.Detail, "no subscriber")

	// The emulator confirms a subscription at once.
	subscribe := func(topic string) {
		_, err := topics().Subscribe(t.Context(), &sns.SubscribeInput{TopicArn: &topic, Protocol: new("email"), Endpoint: new("ops@shop.example")})
		require.NoError(t, err)
	}
	subscribe(urgent)
	require.Contains(t, w.doctorsCheck("alarms").Fix, "MorningAlarmEmail")
	subscribe(morning)
	require.Equal(t, support.Healthy, w.doctorsCheck("alarms").Health)
}

func TestDoctor_SaysToDeployOnlyIfThatHelps(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	for name, tt := range map[string]struct{ code, message, fix string }{
		"an index being filled":    {"ValidationException", "Cannot read from backfilling global secondary index: Search", "^Wait.*Do not deploy again"},
		"an index not yet visible": {"ValidationException", "The table does not have the specified index: Search", "^If .*CREATING.*wait.*Otherwise deploy"},
		"a missing table":          {"ResourceNotFoundException", "Requested resource not found", "^Deploy the template again"},
		"a missing permission":     {"AccessDeniedException", "not authorized", "^Deploy the template again"},
		"throttling":               {"ThrottlingException", "Rate exceeded", "^Run the doctor again"},
	} {
		readsSearch := func(c awsCall) bool { return bytes.Contains(c.body, []byte(`"IndexName":"Search"`)) }
		struck := w.aws.inject(always, readsSearch, func(awsCall, func() (*http.Response, error)) (*http.Response, error) {
			return awsError(http.StatusBadRequest, tt.code, object{"message": tt.message}), nil
		})
		check := w.doctorsCheck("tables")
		require.Positive(t, struck(), name)
		require.Equal(t, support.Failing, check.Health, name)
		require.Regexp(t, tt.fix, check.Fix, name)
		w.aws.heal()
	}
}

func TestDoctor_ChecksThatMembersCanJoinAndBeCharged(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	require.Equal(t, support.Skipped, w.redeployed(widgetKeys.forPayments).doctorsCheck("memberships").Health, "a shop with no members needs no keys for cards")
	older := w.member()
	require.Equal(t, support.Healthy, w.doctorsCheck("memberships").Health, "a shop that does not use the hosted join needs no product")
	require.Equal(t, support.Failing, w.redeployed(widgetKeys.forPayments).doctorsCheck("memberships").Health)
	require.Contains(t, w.redeployed(env("BILLING_RATE", "0")).doctorsCheck("memberships").Fix, "BillingRate")

	w.member(object{"product": "club"})
	check := w.doctorsCheck("memberships")
	require.Equal(t, support.Warning, check.Health)
	require.Contains(t, check.Detail, older.id)
	w.call(post, older.path("/product"), object{"product": "box"}).is(http.StatusOK)
	require.Equal(t, support.Healthy, w.doctorsCheck("memberships").Health)
}

func TestDoctor_ReadsTheNamesInTheGatewaySecret(t *testing.T) {
	t.Parallel()
	for secret, want := range map[string]support.Health{
		gatewaySecret:                         support.Healthy,
		`{"TOSS_CLIENT_KEY":"","UNUSED":" "}`: support.Skipped,
		`{"KAKAO_CID":"TC0ONETIME"}`:          support.Warning,
		`KAKAOPAY_CID=TC0ONETIME`:             support.Failing,
	} {
		check := start(t, "toss", env("GATEWAY_SECRET_ID", newSecret(t, "GatewaySecret", secret))).doctorsCheck("secret")
		require.Equal(t, want, check.Health, secret)
		require.NotRegexp(t, "TC0ONETIME|test_sk_", check.Detail)
	}
}

func TestDoctor_WarnsOfKeysOfAnotherMerchantAccount(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	sale := w.paid()
	swapped := w.redeployed(withClientKey("test_ck_another_merchant"), env("TOSS_API_URL", start(t, "toss").URL+"/sandbox/toss"))
	rotated := w.redeployed(withClientKey("test_ck_rotated"))
	for stack, want := range map[*world]support.Health{swapped: support.Warning, rotated: support.Healthy, w: support.Healthy} {
		stack.call(post, sale.path("/sync"), nil)
		require.Equal(t, want, stack.doctorsCheck("accounts").Health)
	}
}
