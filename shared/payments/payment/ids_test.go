package payment_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/payments/payment"
)

func TestValidOrderNo_AgreesWithItsPatternAfterAnyOneEdit(t *testing.T) {
	const valid = "s-260131235959-0A1F"
	pattern := regexp.MustCompile(`^[A-Za-z0-9]+-\d{12}-[0-9A-F]{4}$`)
	edits := []string{"", "가", "１"}
	for b := range 256 {
		edits = append(edits, string([]byte{byte(b)}))
	}
	for at := range len(valid) + 1 {
		for _, edit := range edits {
			inserted, replaced := valid[:at]+edit+valid[at:], valid[:at]+edit+valid[min(at+1, len(valid)):]
			require.Equal(t, pattern.MatchString(inserted), payment.ValidOrderNo(inserted), "%q", inserted)
			require.Equal(t, pattern.MatchString(replaced), payment.ValidOrderNo(replaced), "%q", replaced)
		}
	}
	require.False(t, payment.ValidOrderNo(strings.Repeat("s", 64)+valid))
}
