package simulator

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/tests/testkit/short"
)

// The naive operators prove nothing about a situation that they never meet.
func TestNaiveOperators_MeetEverySituationAboutMoney(t *testing.T) {
	short.SkipOutsideCI(t, "repeats one flow many times")
	t.Parallel()
	report := RunNaive(t.Context(), 1, 3000, func(int) {})
	if report.Violation != nil {
		t.Fatal(report.Violation)
	}
	for _, withNoFinding := range []string{"cancel_pending", "return_in_doubt"} {
		require.Positive(t, report.Situations[withNoFinding], withNoFinding)
	}
	for _, taken := range []string{
		"charge_unknown: noted", "deposit_unknown: noted", "return_unknown: returned", "return_refused: paid_by_hand",
		"refund_unknown: returned", "refund_unknown: not_returned", "refund_disproved: not_returned",
		"refund_may_land: noted", "refund_owed: noted", "nothing_at_stake: noted", "undelivered_event: noted",
	} {
		require.Positive(t, report.Findings[taken], taken)
	}
	// The operators act on words in the advice, so these also fail if the advice loses those words.
	for _, act := range []string{"cancel in the console", "refund again", "take back"} {
		require.Positive(t, report.Operator[act], act)
	}
}
