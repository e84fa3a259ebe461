package payment_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"

	"hanbeon/shared/payments/payment"
)

func TestConceal_Masks(t *testing.T) {
	t.Parallel()
	for contact, want := range map[payment.Contact]string{
		{Name: "홍길동", Phone: "01012345678", Email: "GilDong@Example.com"}: "홍*동 · 010-****-5678 · gi***@example.com",
		{Name: "허준", Phone: "02-123-4567", Email: "a@example.com"}:        "허* · 02-***-4567 · ***@example.com",
		{Name: "남궁 길동", Phone: "031)1234-5678", Email: "no address"}:      "남**동 · 031-****-5678 · ***",
		{Name: "Maximiliana Example", Phone: "+1 (202) 555-0123"}:         "M********e · ****-0123",
		{Name: "김", Phone: "1234"}:                                        "* · ****",
		{Phone: "0" + strings.Repeat("9", 5000)}:                          "****-9999",
	} {
		require.Equal(t, want, contact.Conceal("key").Masked.String())
	}
	require.Nil(t, payment.Contact{Name: " - ", Phone: "없음"}.Conceal("key"))
}

func TestDigests_IgnoreHowAValueIsTyped(t *testing.T) {
	t.Parallel()
	seen := map[payment.Digests]bool{}
	for _, same := range [][]payment.Contact{
		{{Name: "홍길동"}, {Name: " 홍 길동\u200b"}, {Name: norm.NFD.String("홍길동")}},
		{{Name: "Gil-dong Hong"}, {Name: "GILDONG  HONG"}},
		{{Phone: "010-1234-5678"}, {Phone: "+82 (0)10 1234 5678"}, {Phone: "+821012345678"}, {Phone: "1012345678"}, {Phone: "０１０.1234.5678 (집)"}},
		{{Phone: "010-1234-5679"}},
		{{Phone: "+44 20 7946 0000"}, {Phone: "0044-20-7946-0000"}},
		{{Email: "gildong@example.com"}, {Email: " GilDong@Example.COM"}, {Email: "홍길동 <gildong@example.com>"}, {Email: "mailto:gildong@example.com"}},
	} {
		want := same[0].Digests("key")
		for _, contact := range same {
			require.Equal(t, want, contact.Digests("key"), contact)
		}
		require.False(t, seen[want], same[0])
		seen[want] = true
	}
	name := payment.Contact{Name: "홍길동"}
	require.NotEqual(t, name.Digests("key").Name, name.Digests("another").Name)
	require.Zero(t, name.Digests(""))
	// Stored orders hold this digest, so it must never change.
	require.Equal(t, "x3HSy3NrgzE7LTTt", name.Digests("key").Name)
}

func TestCheckSameTerms_RefusesOnlyABuyerWhoIsKnownToDiffer(t *testing.T) {
	t.Parallel()
	gildong, other := payment.Contact{Name: "홍길동", Phone: "010-1234-5678"}, payment.Contact{Name: "홍길동", Phone: "010-9999-5678"}
	repeats := func(stored, sent *payment.Buyer) bool {
		return payment.NewOrder(payment.Terms{Buyer: stored}, "", "", time.Time{}).CheckSameTerms(payment.Terms{Buyer: sent}) == nil
	}
	require.False(t, repeats(gildong.Conceal("key"), other.Conceal("key")))
	require.True(t, repeats(gildong.Conceal("key"), payment.Contact{Name: "홍 길동"}.Conceal("key")))
	require.True(t, repeats(nil, gildong.Conceal("key")), "a rollback dropped the buyer")
	require.True(t, repeats(gildong.Conceal("key"), gildong.Conceal("rotated")))
	require.True(t, repeats(gildong.Conceal(""), gildong.Conceal("key")))
}
