package tests

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/tests/testkit/fakeaws"
)

// CloudWatch refuses an alarm that breaks these rules of PutMetricAlarm, and cfn-lint does not check them.
func TestTemplate_EachAlarmIsWithinCloudWatchLimits(t *testing.T) {
	t.Parallel()
	const maxMetrics, maxExpressions = 10, 10
	for _, name := range fakeaws.Template().Named("AWS::CloudWatch::Alarm") {
		alarm := properties[struct {
			AlarmName string
			Metrics   []struct {
				ID         string
				ReturnData *bool // true if absent
				MetricStat *struct{}
			}
		}](t, name)
		// Two alarms with one name would be one alarm in CloudWatch.
		require.Equal(t, "${AWS::StackName}-"+name, alarm.AlarmName)
		if len(alarm.Metrics) == 0 {
			continue
		}
		var metrics, expressions int
		var ids, returned []string
		for _, query := range alarm.Metrics {
			require.NotContains(t, ids, query.ID, "%s uses an Id twice", name)
			ids = append(ids, query.ID)
			if query.MetricStat != nil {
				metrics++
			} else {
				expressions++
			}
			if query.ReturnData == nil || *query.ReturnData {
				returned = append(returned, query.ID)
			}
		}
		require.LessOrEqual(t, metrics, maxMetrics, "%s has too many metrics: continue it in an alarm with the next number", name)
		require.LessOrEqual(t, expressions, maxExpressions, "%s has too many expressions", name)
		require.Equal(t, []string{"result"}, returned, "%s must return only its result", name)
	}
}

func TestTemplate_EachAlarmWatchesAMetricThatIsEmittedAndHasARunbook(t *testing.T) {
	t.Parallel()
	lines := badDay(t).lines
	runbook, err := os.ReadFile("../docs/operations.md")
	require.NoError(t, err)

	// For each metric that AWS itself publishes, ofAWS holds the resources that the alarms watch.
	ofAWS := map[string][]string{}
	for _, name := range fakeaws.Template().Named("AWS::CloudWatch::Alarm") {
		// A numbered alarm continues the alarm of the same name, and shares its runbook entry.
		require.Contains(t, string(runbook), "\n### "+strings.TrimRight(name, "0123456789")+"\n")
		alarm := properties[struct {
			metricRef
			Threshold               float64
			AlarmActions, OKActions []string
			Metrics                 []struct{ MetricStat *struct{ Metric metricRef } }
		}](t, name)
		// The runbook's table of topics lists the alarms of each.
		row := regexp.MustCompile(`(?m)^\| \x60(\w+Topic)Arn\x60 .*\x60`+strings.TrimRight(name, "0123456789")+`\x60`).FindAllSubmatch(runbook, -1)
		require.Len(t, row, 1, "%s must be in one row of the runbook's table of topics", name)
		require.Equal(t, []string{"AlarmTopic", string(row[0][1])}, alarm.AlarmActions, "AlarmActions of %s", name)
		require.Equal(t, alarm.AlarmActions, alarm.OKActions, "OKActions of %s", name)
		watch := func(metric metricRef, threshold float64) {
			if key := metric.Namespace + " " + metric.MetricName; strings.HasPrefix(key, "AWS/") {
				ofAWS[key] = append(ofAWS[key], metric.Dimensions[0].Value)
				slices.Sort(ofAWS[key])
			} else {
				require.Greater(t, metricSum(t, lines, metric), threshold, name)
			}
		}
		if alarm.MetricName != "" {
			watch(alarm.metricRef, alarm.Threshold)
		}
		for _, part := range alarm.Metrics {
			if part.MetricStat != nil {
				watch(part.MetricStat.Metric, 0)
			}
		}
	}
	functions := fakeaws.Template().Named("AWS::Serverless::Function")
	require.Equal(t, map[string][]string{
		"AWS/Lambda Errors": functions, "AWS/Lambda Throttles": functions, "AWS/Lambda IteratorAge": {"DispatchFunction"}, "AWS/ApiGateway 5xx": {"Api"},
	}, ofAWS, "each function must be in one FunctionErrorsAlarm and one FunctionThrottlesAlarm")

	var dashboard struct {
		Widgets []struct{ Properties struct{ Metrics [][4]string } }
	}
	require.NoError(t, json.Unmarshal([]byte(properties[struct{ DashboardBody string }](t, "Dashboard").DashboardBody), &dashboard))
	for _, widget := range dashboard.Widgets {
		for _, m := range widget.Properties.Metrics {
			if m[0] != "AWS/ApiGateway" {
				require.Positive(t, metricSum(t, lines, metricRef{m[0], m[1], []struct{ Name, Value string }{{m[2], strings.Trim(m[3], "${}")}}}), m[1])
			}
		}
	}
}
