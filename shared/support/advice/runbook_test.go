package advice_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/tests/testkit/source"
)

func TestRunbook_NamesEveryKindOfCase(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../../docs/cases.md")
	require.NoError(t, err)
	for _, kind := range source.Constants(t, "CaseKind", "../../payments/payment", "../../billing", "../../engine/record") {
		require.Contains(t, string(page), "| `"+kind+"` |")
	}
}
