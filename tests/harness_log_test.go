package tests

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox"
	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/base/telemetry"
)

// patterns is a list of regular expressions that each start with literal text. Go searches a long text for these one
// by one much faster than for their alternation.
type patterns []*regexp.Regexp

func compilePatterns(expressions ...string) (all patterns) {
	for _, expression := range expressions {
		all = append(all, regexp.MustCompile(expression))
	}
	return all
}

// findIn returns the first match of each pattern.
func (all patterns) findIn(text string) (found []string) {
	for _, pattern := range all {
		found = append(found, pattern.FindAllString(text, 1)...)
	}
	return found
}

// secrets match a checkout token, every kind of key, an account number, and a buyer's name and phone number.
var secrets = compilePatterns(
	`ct_[A-Z2-7]{20}`, sandbox.APIKey, sandbox.EventsSecret, sandbox.BuyerKey, `길동`, `2468-?1357`, `gildong`, `test_g?sk_`, `live_g?sk_`, fakenicepay.SecretKey, refundAccountNumber,
	`Bearer \S`, `bearer \S`, `Basic \S`, `basic \S`, fakepg.BillingKeyPrefix, `bln_\d`, receiptPhone, `01048217395`,
)

func TestTheLogCheck_FindsASecretWhereverItStands(t *testing.T) {
	t.Parallel()
	for _, line := range []string{`"Bearer some-key"`, "key=" + sandbox.APIKey, "token ct_ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", "(" + faketoss.SecretKey, "계좌" + refundAccountNumber} {
		require.NotEmpty(t, secrets.findIn(line), line)
	}
}

type syncBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// lines returns the log's lines, decoded from JSON.
func (w *world) lines() []object {
	w.t.Helper()
	var lines []object
	for text := range strings.Lines(w.log.String()) {
		var line object
		require.NoError(w.t, json.Unmarshal([]byte(text), &line), text)
		lines = append(lines, line)
	}
	return lines
}

// published sums what the stack has published under a metric so far.
func (w *world) published(metric telemetry.Metric) int {
	w.t.Helper()
	w.Wait()
	return int(metricSum(w.t, w.lines(), metricRef{telemetry.Namespace, string(metric), []struct{ Name, Value string }{{telemetry.Dimension, "hanbeon"}}}))
}

// metricRef names a metric as an alarm of the template does.
type metricRef struct {
	Namespace, MetricName string
	Dimensions            []struct{ Name, Value string }
}

// metricSum sums what the log's embedded-format lines publish under a metric.
func metricSum(t *testing.T, lines []object, metric metricRef) (sum float64) {
	t.Helper()
	for _, line := range lines {
		var envelope telemetry.Envelope
		encoded, err := json.Marshal(line["_aws"])
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(encoded, &envelope))
		for _, directive := range envelope.CloudWatchMetrics {
			dimension := metric.Dimensions[0]
			named := slices.ContainsFunc(directive.Metrics, func(d telemetry.Definition) bool { return d.Name == metric.MetricName })
			if named && directive.Namespace == metric.Namespace && len(metric.Dimensions) == 1 &&
				slices.Equal(directive.Dimensions[0], []string{dimension.Name}) && line[dimension.Name] == dimension.Value {
				require.WithinDuration(t, time.Now(), time.UnixMilli(envelope.Timestamp), time.Hour)
				sum += line[metric.MetricName].(float64)
			}
		}
	}
	return sum
}
