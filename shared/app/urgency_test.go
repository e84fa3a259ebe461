package app_test

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/app"
	"hanbeon/shared/engine/record"
	"hanbeon/tests/testkit/source"
)

func TestCaseUrgency_HasEveryKindAsTheRunbookLists(t *testing.T) {
	t.Parallel()
	var kinds, urgent, documented []string
	for kind, urgency := range app.CaseUrgency {
		if kinds = append(kinds, string(kind)); urgency == record.Urgent {
			urgent = append(urgent, string(kind))
		}
	}
	require.ElementsMatch(t, source.Constants(t, "CaseKind", "../payments/payment", "../billing", "../engine/record"), kinds)

	runbook, err := os.ReadFile("../../docs/operations.md")
	require.NoError(t, err)
	entry := regexp.MustCompile(`(?s)\n### OpenUrgentCasesAlarm\n.*?\n#`).Find(runbook)
	for _, quoted := range regexp.MustCompile("`(\\w+)`").FindAllSubmatch(entry, -1) {
		if word := string(quoted[1]); slices.Contains(kinds, word) {
			documented = append(documented, word)
		}
	}
	require.ElementsMatch(t, urgent, documented)
}
