package toss

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hanbeon/shared/payments/payment"
)

// A charge is an approval too. If its column were left out, the refusal would count as unknown, and the
// subscription would be retried without limit instead of going PAST_DUE.
func TestCodes_ACodeThatRefusesAnApprovalRefusesAChargeAndSaysWhoseFaultItIs(t *testing.T) {
	t.Parallel()
	blames := []chargeMeaning{cardForNow, cardForGood, keyUnknown, keyMismatch, keyDeleted, ourFault, ourSetup}
	for code, r := range codes {
		if r.approve.verdict == payment.Refused || r.charge.verdict != payment.Unknown {
			assert.Contains(t, blames, r.charge, code)
		}
	}
}

func TestCodes_EachColumnHoldsOnlyWhatItsCallCanProve(t *testing.T) {
	t.Parallel()
	for code, r := range codes {
		assert.Contains(t, []meaning{{}, refused, refusedForSetup, busy}, r.approve, "approve: %s", code)
		assert.Contains(t, []meaning{{}, refused, refusedForNow, refusedForSetup, busy}, r.cancel, "cancel: %s", code)
		assert.Contains(t, []meaning{{}, notFound, unknownForSetup, busy, throttled}, r.lookUp, "lookUp: %s", code)
		assert.Contains(t, []meaning{{}, notFound, unknownForSetup, busy}, r.deleteKey, "deleteKey: %s", code)
		assert.Contains(t, []meaning{{}, unknownForSetup, busy, throttled}, r.list, "list: %s", code)
		assert.Contains(t, []meaning{{}, refused, refusedForNow, refusedForSetup, busy, duplicate}, r.receipt, "receipt: %s", code)
	}
}

func TestCodes_NoOtherFileHasAListOfItsOwn(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob("*.go")
	require.NoError(t, err)
	require.Contains(t, files, "codes.go")
	for _, file := range files {
		if file == "codes.go" || strings.HasSuffix(file, "_test.go") {
			continue
		}
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		for code := range codes {
			assert.False(t, strings.Contains(string(source), strconv.Quote(code)), "%s names %s; give the table a column instead", file, code)
		}
	}
}
