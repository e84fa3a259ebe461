package typed_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/typed"
)

func TestMobileAmongWords(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"홍길동 010-1234-5678", "홍길동01012345678", "010 1234 5678 (홍길동)", "Gildong Hong +82 10 1234 5678", "홍길동 / 010.1234.5678 환불 문의"} {
		phone, _ := typed.Phone(typed.MobileAmongWords(text))
		require.Equal(t, "01012345678", phone, text)
	}
	for _, text := range []string{"홍길동", "user01012345678", "cart-01012345678", "01012345678-2", "우리 1002 010 1234 5678", "우리 010123456789"} {
		require.Empty(t, typed.MobileAmongWords(text), text)
	}
}

func TestEmailAmongWords(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"홍길동 gildong@example.com", "gildong@example.com (홍길동)", "홍길동/gildong@example.com 환불 문의"} {
		require.Equal(t, "gildong@example.com", typed.EmailAmongWords(text), text)
	}
	for _, whole := range []string{"gil dong@example.com", "gildong @ example.com", "길동1@example.com"} {
		require.Equal(t, whole, typed.EmailAmongWords(whole))
	}
}
