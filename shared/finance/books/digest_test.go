package books

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/payments/payment"
)

// eachFieldChanged calls check once for each exported field of T, with a value in which only that field is set.
func eachFieldChanged[T any](t *testing.T, check func(field string, changed *T)) {
	t.Helper()
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if field.IsExported() && !field.Anonymous {
			changed := new(T)
			setNonZero(t, reflect.ValueOf(changed).Elem().FieldByIndex(field.Index))
			check(field.Name, changed)
		}
	}
}

func setNonZero(t *testing.T, v reflect.Value) {
	t.Helper()
	switch {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(at("03-14 09:00")))
	case v.Kind() == reflect.String:
		v.SetString("x")
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(1)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		setNonZero(t, v.Index(0))
	case v.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.Zero(v.Type().Key()), reflect.Zero(v.Type().Elem()))
	case v.Kind() == reflect.Struct:
		setNonZero(t, v.Field(0))
	default:
		t.Fatalf("setNonZero does not handle %s", v.Type())
	}
}

// requireHashes checks that every field of T changes the digest, except for exactly the fields in notHashed.
func requireHashes[T any, D comparable](t *testing.T, digest func(*T) D, notHashed ...string) {
	t.Helper()
	eachFieldChanged(t, func(field string, changed *T) {
		require.Equal(t, !slices.Contains(notHashed, field), digest(changed) != digest(new(T)),
			"%T.%s must be either hashed in digest.go or listed here as not hashed", *changed, field)
	})
}

// A new field fails this test until its author decides whether it revises a statement.
func TestDigest_CoversEveryFieldThatIsNotListedHere(t *testing.T) {
	t.Parallel()
	ofOverview := func(o Overview) string { return o.digest(0) }
	requireHashes(t, (*Line).digest, "Overdue", "Loss", "Membership", "Wallet")
	requireHashes(t, func(s *Share) uint64 { return (&Line{Split: []Share{*s}}).digest() })
	requireHashes(t, func(p *payment.WalletParts) uint64 { return (&Line{Parts: *p}).digest() })
	requireHashes(t, (*Row).digest, "PGOrderID", "Method", "MayBeCharge", "Gateway", "ListedOn", "Merchant")
	requireHashes(t, func(o *Overview) string { return ofOverview(*o) }, "Digest", "Final", "UnmatchedRows", "UndecidedReceipts")
	requireHashes(t, func(p *Payout) string { return ofOverview(Overview{Payouts: []Payout{*p}}) })
	requireHashes(t, func(l *List) string { return ofOverview(Overview{Lists: lists{"toss": *l}}) })
	requireHashes(t, (*Settled).hashText)
	requireHashes(t, (*Stated).hashText)
}

func TestHash_AnAddedColumnCountsOnlyWhereItHasAValue(t *testing.T) {
	t.Parallel()
	values := []string{"a", "b"}
	require.Equal(t, hash(values), hash(values, addedColumn{"escrow", ""}))
	require.NotEqual(t, hash(values), hash(values, addedColumn{"escrow", "held"}))
	require.Equal(t, hash(values, addedColumn{"escrow", "held"}), hash(values, addedColumn{"escrow", "held"}, addedColumn{"wallet", ""}))
	require.NotEqual(t, hash(values, addedColumn{"escrow", "held"}), hash(values, addedColumn{"wallet", "held"}))
}

func TestDigest_IgnoresTheTimeZoneOfATime(t *testing.T) {
	t.Parallel()
	inKorea := at("03-14 09:00")
	require.Equal(t, (&Line{At: inKorea}).digest(), (&Line{At: inKorea.UTC()}).digest())
}
