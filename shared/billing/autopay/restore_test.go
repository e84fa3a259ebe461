package autopay_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/billing"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/engine"
)

// restoreTable makes the table a restored copy whose hold is lifted. The sequence of each existing record then jumps
// at its next write.
func (f *fixture) restoreTable() {
	f.t.Helper()
	f.stack.Clock.Advance(time.Second)
	f.stack.DB.Identity = engine.Identity{Name: "restored", Adopted: true}
	require.NoError(f.t, errOf(f.stack.DB.LiftHold(f.t.Context(), "on-call")))
}

func TestRestore_StaffCanMakeTheFirstChangeOfASubscription(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	s := f.paying(f.registered(), "club")
	f.restoreTable()
	shown := f.AtRevision(f.reread(s).Revision(f.stack.Clock.Now()))
	require.NoError(t, errOf(shown.CancelSubscription(t.Context(), actor.Shop, s.ID(), billing.AtPeriodEnd)))
	require.ErrorIs(t, errOf(shown.ResumeSubscription(t.Context(), actor.Shop, s.ID())), autopay.ErrOtherRevision)
}

func TestRestore_AMemberCanMakeTheFirstChangeOfASubscription(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	s := f.paying(f.registered(), "club")
	link, err := f.CreateLink(t.Context(), actor.Shop, s.ID(), billing.LinkTerms{})
	require.NoError(t, err)
	member := autopay.Visitor{By: actor.Buyer(link.Token), SubscriptionID: s.ID()}
	cancelOnNewPage := func() billing.MemberRequest {
		page, err := f.ReadMembership(t.Context(), member, 1)
		require.NoError(t, err)
		return billing.MemberRequest{Action: billing.ActCancel, Stamp: page.Stamp()}
	}
	fromBefore := cancelOnNewPage()
	f.restoreTable()
	require.ErrorIs(t, errOf(f.ActAsMember(t.Context(), member, fromBefore)), billing.ErrStalePage)
	require.NoError(t, errOf(f.ActAsMember(t.Context(), member, cancelOnNewPage())))
	require.Equal(t, billing.AtPeriodEnd, f.reread(s).Cancel)
}

func TestRestore_ACardsSyncComesToAnEnd(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	card := f.registered()
	require.NoError(t, errOf(f.DeleteCard(t.Context(), actor.Shop, card.CardID)))
	f.restoreTable()
	f.runAfter(time.Hour)
	require.Zero(t, f.rereadCard(card).SyncAt)
}
