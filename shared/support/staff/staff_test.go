package staff_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/engine"
	"hanbeon/shared/support/staff"
	"hanbeon/tests/testkit"
)

const email = "kim@shop.example"

var (
	kim      = staff.Change{Email: email, Operator: "lee"}
	identity = staff.Identity{Issuer: "https://login.test", Subject: "42", Email: email, EmailVerified: true}
)

// fixture has one member, kim, who is a viewer.
type fixture struct {
	staff.Staff
	clock *testkit.Clock
	t     *testing.T
}

func setUp(t *testing.T) fixture {
	t.Helper()
	s := testkit.NewInMemory(t)
	f := fixture{staff.Staff{Members: engine.NewTable(s.DB, staff.Kind), WallClock: s.Clock.Now}, s.Clock, t}
	f.must(f.SetRole(t.Context(), actor.Shop, kim, actor.Viewer))
	return f
}

func (f fixture) must(m *staff.Member, err error) *staff.Member {
	f.t.Helper()
	require.NoError(f.t, err)
	return m
}

func (f fixture) signIn(who staff.Identity) (token string) {
	f.t.Helper()
	_, token, err := f.SignIn(f.t.Context(), who)
	require.NoError(f.t, err)
	return token
}

func (f fixture) session(token string) *staff.Member {
	f.t.Helper()
	return f.must(f.Authenticate(f.t.Context(), email, token))
}

func TestSetRole_TakesAnAddressAsItIsPasted(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	for _, pasted := range []string{"KIM@Shop.example", "Kim <kim@shop.example>", "mailto:kim@shop.example", " kim@shop.example, ", "ｋｉｍ＠shop.example", "\u212Aim@shop.example\u200b"} {
		require.Equal(t, email, f.must(f.SetRole(t.Context(), actor.Shop, staff.Change{Email: pasted}, actor.Viewer)).Email, pasted)
	}
}

func TestSetRole_Refuses(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		by    actor.Actor
		email string
		role  actor.Role
		want  apperr.Code
	}{
		"a member of staff": {actor.Staff(email, actor.Finance), email, actor.Finance, apperr.CodeUnauthorized},
		"an unknown role":   {actor.Shop, email, "admin", apperr.CodeInvalidRequest},
		"no address":        {actor.Shop, "kim", actor.Viewer, apperr.CodeInvalidRequest},
		"not ASCII":         {actor.Shop, "김@shop.example", actor.Viewer, apperr.CodeInvalidRequest},
		"65 characters":     {actor.Shop, strings.Repeat("a", 52) + "@shop.example", actor.Viewer, apperr.CodeInvalidRequest},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := setUp(t).SetRole(t.Context(), tt.by, staff.Change{Email: tt.email}, tt.role)
			require.Equal(t, tt.want, apperr.CodeOf(err))
		})
	}
}

func TestSignIn_Refuses(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		spoil func(*staff.Identity)
		want  error
	}{
		"an unverified address": {func(i *staff.Identity) { i.EmailVerified = false }, staff.ErrUnverified},
		"a stranger":            {func(i *staff.Identity) { i.Email = "park@shop.example" }, staff.ErrNotMember},
		"another subject":       {func(i *staff.Identity) { i.Subject = "43" }, staff.ErrOtherSubject},
		"another issuer":        {func(i *staff.Identity) { i.Issuer = "https://other.test" }, staff.ErrOtherSubject},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, who := setUp(t), identity
			f.signIn(who)
			tt.spoil(&who)
			_, _, err := f.SignIn(t.Context(), who)
			require.ErrorIs(t, err, tt.want)
		})
	}
}

func TestSetRole_NamesACharacterThatItCannotTake(t *testing.T) {
	t.Parallel()
	_, err := setUp(t).SetRole(t.Context(), actor.Shop, staff.Change{Email: "kım@shop.example"}, actor.Viewer)
	require.ErrorContains(t, err, "'ı' (U+0131)")
}

func TestSignIn_NeedsTheExactAddress(t *testing.T) {
	t.Parallel()
	f, who := setUp(t), identity
	f.must(f.SetRole(t.Context(), actor.Shop, staff.Change{Email: "office@shop.example"}, actor.Finance))
	for address, want := range map[string]error{
		"oﬃce@shop.example": staff.ErrNotASCII, "\u212Aim@shop.example": staff.ErrNotASCII, "ｋim@shop.example": staff.ErrNotASCII,
		"kım@shop.example": staff.ErrNotASCII, "kİm@shop.example": staff.ErrNotASCII, "kim@ſhop.example": staff.ErrNotASCII,
		"kim\u200b@shop.example": staff.ErrNotASCII, "kim@shop.example\n": staff.ErrNotASCII, "k im@shop.example": staff.ErrNotASCII,
		`"kim"@shop.example`: staff.ErrNotMember, "'kim@shop.example": staff.ErrNotMember, "<kim@shop.example>": staff.ErrNotMember,
		"mailto:kim@shop.example": staff.ErrNotMember, "kim@shop.example(x)": staff.ErrNotMember, "": staff.ErrNotMember,
		"KIM@Shop.example": nil,
	} {
		who.Email = address
		_, _, err := f.SignIn(t.Context(), who)
		require.ErrorIs(t, err, want, "%+q", address)
	}
}

func TestSignIn_AnAddressHostedElsewhereCannotClaimAMember(t *testing.T) {
	t.Parallel()
	f, who := setUp(t), identity
	who.EmailHostedElsewhere = true
	_, _, err := f.SignIn(t.Context(), who)
	require.ErrorIs(t, err, staff.ErrHostedElsewhere)

	f.signIn(identity)
	require.NotNil(t, f.session(f.signIn(who)), "a member who is already tied to the account")
}

func TestSignIn_NeedsAnAuthenticationAfterTheLastSignOut(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(f fixture, token string){
		"sign-out":        func(f fixture, token string) { require.NoError(f.t, f.SignOut(f.t.Context(), f.session(token), token)) },
		"on every device": func(f fixture, _ string) { f.must(f.EndSessions(f.t.Context(), actor.Shop, kim)) },
		"removed and added again": func(f fixture, _ string) {
			f.must(f.Remove(f.t.Context(), actor.Shop, kim))
			f.must(f.SetRole(f.t.Context(), actor.Shop, kim, actor.Viewer))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, who := setUp(t), identity
			who.AuthAge = new(24 * time.Hour)
			end(f, f.signIn(who))
			f.clock.Advance(time.Minute)

			who.AuthAge = new(66 * time.Second)
			_, _, err := f.SignIn(t.Context(), who)
			require.ErrorIs(t, err, staff.ErrOldAuthentication)
			who.AuthAge = new(time.Minute)
			f.signIn(who)
			_, _, err = f.SignIn(t.Context(), identity)
			require.ErrorIs(t, err, staff.ErrOldAuthentication, "the provider was not asked when the person authenticated")
		})
	}
}

func TestSignIn_WorksAtAProviderThatNeverSaysWhenThePersonAuthenticated(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	f.signIn(identity)
	f.must(f.EndSessions(t.Context(), actor.Shop, kim))
	require.NotNil(t, f.session(f.signIn(identity)))
}

func TestASessionEnds(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(f fixture, token string){
		"after eight hours": func(f fixture, _ string) { f.clock.Advance(time.Second) },
		"at sign-out":       func(f fixture, token string) { require.NoError(f.t, f.SignOut(f.t.Context(), f.session(token), token)) },
		"on every device":   func(f fixture, _ string) { f.must(f.EndSessions(f.t.Context(), actor.Shop, kim)) },
		"at removal":        func(f fixture, _ string) { f.must(f.Remove(f.t.Context(), actor.Shop, kim)) },
		"after ten sign-ins": func(f fixture, token string) {
			for range 10 {
				require.NotNil(f.t, f.session(token))
				f.signIn(identity)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := setUp(t)
			token := f.signIn(identity)
			f.clock.Advance(8*time.Hour - time.Second)
			require.NotNil(t, f.session(token))
			end(f, token)
			require.Nil(t, f.session(token))
		})
	}
}

func TestAuthenticate_NeedsTheTokenAndGivesTheCurrentRole(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	token := f.signIn(identity)
	require.Nil(t, f.session(f.session(token).Sessions[0].Digest), "what is stored is no token")
	require.Nil(t, f.must(f.Authenticate(t.Context(), "no address", token)))
	f.must(f.SetRole(t.Context(), actor.Shop, kim, actor.Finance))
	require.Equal(t, actor.Staff(email, actor.Finance), f.session(token).Actor())
}

func TestRemove_IsIdempotentAndFreesTheAddress(t *testing.T) {
	t.Parallel()
	f, successor := setUp(t), identity
	f.signIn(identity)
	removed := f.must(f.Remove(t.Context(), actor.Shop, kim))
	require.Equal(t, removed.Version, f.must(f.Remove(t.Context(), actor.Shop, kim)).Version)
	members, err := f.List(t.Context(), actor.Shop)
	require.NoError(t, err)
	require.Empty(t, members)

	f.must(f.SetRole(t.Context(), actor.Shop, kim, actor.Viewer))
	successor.Subject = "43"
	f.signIn(successor)
	members, err = f.List(t.Context(), actor.Shop)
	require.NoError(t, err)
	require.Len(t, members, 1)

	_, err = f.Remove(t.Context(), actor.Shop, staff.Change{Email: "park@shop.example"})
	require.Equal(t, apperr.CodeNotFound, apperr.CodeOf(err))
}

func TestActions_ListWhoDidWhatNewestFirst(t *testing.T) {
	t.Parallel()
	f, download := setUp(t), actor.Action{Kind: actor.ActionDownloadStatement, Subject: "2090-02"}
	f.clock.Advance(time.Second)
	f.signIn(identity)
	f.clock.Advance(time.Second)
	require.NoError(t, f.Record(t.Context(), actor.Staff(email, actor.Finance), download))
	require.NoError(t, f.Record(t.Context(), actor.Shop, download))

	actions, _, err := f.Actions(t.Context(), actor.Shop, engine.Span{Limit: 10})
	require.NoError(t, err)
	var lines []string
	for _, a := range actions {
		lines = append(lines, a.By+": "+string(a.Kind))
	}
	require.Equal(t, []string{"kim@shop.example: download_statement", "kim@shop.example: sign_in", "API key lee: set_role"}, lines)
	_, _, err = f.Actions(t.Context(), actor.Buyer("token"), engine.Span{Limit: 10})
	require.ErrorIs(t, err, apperr.ErrUnauthorized)
}

func TestSetRole_KeepsALimitUnlessItIsLifted(t *testing.T) {
	t.Parallel()
	f, limit := setUp(t), new(money.Won(50_000))
	set := func(c staff.Change, role actor.Role) (*staff.Member, error) {
		c.Email = kim.Email
		return f.SetRole(t.Context(), actor.Shop, c, role)
	}
	require.Nil(t, f.must(set(staff.Change{}, actor.Support)).RefundLimit)
	require.Equal(t, limit, f.must(set(staff.Change{RefundLimit: limit}, actor.Support)).RefundLimit)
	promoted := f.must(set(staff.Change{}, actor.Finance))
	require.ErrorIs(t, promoted.Actor().CheckRefundLimit(50_000, 1), actor.ErrNeedsApproval)
	require.EqualValues(t, 2, staff.Kind.FormatOf(promoted))
	for _, bad := range []staff.Change{{RefundLimit: new(money.Won(-1))}, {RefundLimit: limit, NoRefundLimit: true}} {
		_, err := set(bad, actor.Support)
		require.Equal(t, apperr.CodeInvalidRequest, apperr.CodeOf(err))
	}
	require.EqualValues(t, 1, staff.Kind.FormatOf(f.must(set(staff.Change{NoRefundLimit: true}, actor.Finance))))
}
