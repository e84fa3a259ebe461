package typed_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/typed"
)

func TestPhone(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"01012345678", "010-1234-5678", " 010 1234 5678\n", "010.1234.5678", "(010) 1234-5678", "+82 10-1234-5678", "+82 010 1234 5678",
		"+82 (0)10 1234 5678", "821012345678", "0082-10-1234-5678", "０１０－１２３４－５６７８", "\u202d010‑1234‑5678\u202c", "1012345678", `="01012345678"`,
	} {
		digits, ok := typed.Phone(text)
		require.True(t, ok, text)
		require.Equal(t, "01012345678", digits, text)
	}
	digits, _ := typed.Phone("02-123-4567")
	require.Equal(t, "021234567", digits)

	for _, text := range []string{"", "010", "010-1234-56789", "+1 012 345 678", "+1012345678", "010-1234-567O", "15,000", "1.01235E+09"} {
		_, ok := typed.Phone(text)
		require.False(t, ok, text)
	}
}
