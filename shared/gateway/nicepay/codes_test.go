package nicepay

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCodes_EachColumnHoldsOnlyWhatItsCallCanProve(t *testing.T) {
	t.Parallel()
	for code, r := range codes {
		assert.Contains(t, []meaning{{}, refused, refusedForSetup}, r.approve, "approve: %s", code)
		assert.Contains(t, []meaning{{}, refused, refusedForSetup, duplicate}, r.cancel, "cancel: %s", code)
		assert.Contains(t, []meaning{{}, notFound, unknownForSetup, throttled}, r.lookUp, "lookUp: %s", code)
		assert.Contains(t, []meaning{{}, notFound, unknownForSetup, throttled}, r.list, "list: %s", code)
		assert.Contains(t, []meaning{{}, refused, refusedForSetup, duplicate}, r.receipt, "receipt: %s", code)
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
