package engine_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/tests/testkit"
)

func TestUpdate_RetriesAfterALostRace(t *testing.T) {
	t.Parallel()
	f, read := setUp(t)
	require.Equal(t, 1, f.increment(read).count)
	require.Equal(t, 2, f.increment(read).count, "the second writer had read the same version")
}

func TestUpdate_KnowsItsOwnWriteWhenTheReplyIsLost(t *testing.T) {
	t.Parallel()
	f, c := setUp(t)
	f.store.afterCommit = func() {}
	require.Equal(t, 1, f.increment(c).count)
	require.Nil(t, f.store.afterCommit, "the reply was not lost")
	require.Equal(t, 1, strings.Count(f.log.String(), `"msg":"incremented"`))
}

func TestUpdate_RefusesAChangeThatBreaksAnInvariant(t *testing.T) {
	t.Parallel()
	f, c := setUp(t)
	_, err := f.Update(t.Context(), c, engine.Options{}, func(c *counter, _ clock.Moment) error { c.count--; return nil })
	require.ErrorIs(t, err, engine.ErrInvariant)
	require.Equal(t, c, f.stored(f.Table, "a"))
	require.Contains(t, f.log.String(), `"BrokenRecords":1`)
}

func TestUpdate_DoesNotCreateARecordOverAnother(t *testing.T) {
	t.Parallel()
	f, _ := setUp(t)
	_, err := f.Update(t.Context(), &counter{name: "a"}, engine.Options{}, increment)
	require.ErrorIs(t, err, engine.ErrStale)
	require.Zero(t, f.stored(f.Table, "a").count)
}

func TestUpdate_StoresAClaimAndAStaffActionWithTheRecord(t *testing.T) {
	t.Parallel()
	f, c := setUp(t)
	key, action := engine.Key{Kind: "NICKNAME", Name: "first"}, actor.Action{At: testkit.Epoch, Kind: actor.ActionSync}
	claim, err := f.ClaimIfFree(t.Context(), "a", key)
	require.NoError(t, err)
	_, err = f.Update(t.Context(), c, engine.Options{Claim: claim}, func(c *counter, _ clock.Moment) error { c.NewAction = &action; return nil })
	require.NoError(t, err)

	actions, err := f.Actions(t.Context(), "a")
	require.NoError(t, err)
	require.Equal(t, []actor.Action{action}, actions)
	claim, err = f.ClaimIfFree(t.Context(), "b", key)
	require.NoError(t, err)
	require.Nil(t, claim)
	_, err = f.Update(t.Context(), &counter{name: "b"}, engine.Options{Claim: &engine.Claim{Key: key, Holder: "b"}}, increment)
	require.ErrorIs(t, err, engine.ErrClaimed)
}

func TestLink_WritesBothRecordsAndRetriesIfTheLinkedOneChanged(t *testing.T) {
	t.Parallel()
	f, c := setUp(t)
	other, tries := f.create(f.others, &counter{name: "b"}), 0
	f.BeforeCommit = func(ctx context.Context, _ *counter, write *engine.Write[*counter]) error {
		linked, err := f.others.Link(ctx, "b", increment)
		write.Linked = append(write.Linked, linked)
		if tries++; tries == 1 {
			_, raceErr := f.others.Update(ctx, other, engine.Options{}, increment)
			require.NoError(t, raceErr)
		}
		return err
	}
	require.Equal(t, 1, f.increment(c).count)
	require.Equal(t, 2, tries)
	require.Equal(t, 2, f.stored(f.others, "b").count)

	events, err := f.others.Events(t.Context(), "b")
	require.NoError(t, err)
	require.Len(t, events, 2)
}

func TestLock_KnowsItsOwnWriteBehindAnother(t *testing.T) {
	t.Parallel()
	f, c := setUp(t)
	f.store.afterCommit = func() { f.increment(c) }
	holder, err := f.Lock(t.Context(), c, "a", f.Timing.LockLease, nil, increment)
	require.NoError(t, err)
	require.Equal(t, 2, holder.Stored.count)

	_, err = f.Lock(t.Context(), holder.Stored, "a", f.Timing.LockLease, nil, increment)
	require.ErrorIs(t, err, errBusy)
	require.NoError(t, holder.Release(t.Context(), nil))
	require.Empty(t, holder.Stored.LockWrites)
}

func TestLockHolder_KeepsItsDraftOverAnotherWriteButNotOverALostLock(t *testing.T) {
	t.Parallel()
	f, c := setUp(t)
	holder, err := f.Lock(t.Context(), c, "a", f.Timing.LockLease, nil, increment)
	require.NoError(t, err)
	require.NoError(t, holder.Try(increment))
	require.ErrorIs(t, holder.Try(func(c *counter, _ clock.Moment) error { c.count = 99; return errBusy }), errBusy)
	f.increment(c)
	require.NoError(t, holder.Save(t.Context()))
	require.Equal(t, 3, holder.Stored.count)

	require.NoError(t, holder.Try(increment))
	f.clock.Advance(f.Timing.LockLease)
	require.Negative(t, holder.TimeLeft(t.Context()))
	_, err = f.Lock(t.Context(), holder.Stored, "a", f.Timing.LockLease, nil, func(*counter, clock.Moment) error { return nil })
	require.NoError(t, err)
	require.ErrorIs(t, holder.Release(t.Context(), nil), engine.ErrLockLost)
	require.Equal(t, 3, holder.Draft.count)
	require.Equal(t, 3, f.stored(f.Table, "a").count)
}

func TestGet_UpgradesAnOlderFormatAndRefusesANewerOne(t *testing.T) {
	t.Parallel()
	f, _ := setUp(t)
	newerKind := *f.Kind
	newerKind.Format, newerKind.Upgrade = 2, func(c *counter, stored engine.Stored) error {
		if stored.Format == 1 {
			c.count = 100
		}
		return nil
	}
	newer := engine.NewTable(f.DB, &newerKind)
	require.Equal(t, 100, f.stored(newer, "a").count)
	require.Zero(t, f.stored(f.Table, "a").count, "a read changed the stored item")

	f.create(newer, &counter{name: "b"})
	_, err := f.Get(t.Context(), "b")
	require.ErrorContains(t, err, "has format 2, and this release reads up to 1")
	require.Contains(t, f.log.String(), `"BrokenRecords":1`)

	listed, _, err := f.List(t.Context(), engine.Query{Index: engine.ListIndex, Partitions: []engine.Partition{{Name: "COUNTER"}}, Span: engine.Span{Limit: 5}})
	require.NoError(t, err)
	require.Len(t, listed, 1, "the unreadable record must fail alone")
}

func TestRecordsWithCases_ListsEveryKindUntilTheCaseCloses(t *testing.T) {
	t.Parallel()
	f, a := setUp(t)
	open := func(c *counter, at clock.Moment) error {
		c.Cases.Open(record.Case{Kind: "kind", OpenedAt: at.Now})
		return nil
	}
	a, err := f.Update(t.Context(), a, engine.Options{}, open)
	require.NoError(t, err)
	b, err := f.others.Update(t.Context(), &counter{name: "b"}, engine.Options{}, open)
	require.NoError(t, err)
	require.Equal(t, 2, strings.Count(f.log.String(), `"CasesOpened":1`))

	found, _, err := f.RecordsWithCases(t.Context(), engine.Span{Limit: 5})
	require.NoError(t, err)
	require.Equal(t, []record.Any{a, b}, found)
	first, err := f.CountCases(t.Context(), 1)
	require.NoError(t, err)
	require.True(t, first.More)

	_, err = f.Update(t.Context(), a, engine.Options{}, func(c *counter, at clock.Moment) error { c.Cases.Close(record.Case{Kind: "kind"}, at.Now); return nil })
	require.NoError(t, err)
	count, err := f.CountCases(t.Context(), 5)
	require.NoError(t, err)
	require.Equal(t, engine.CaseCount{All: []string{"b"}, Urgent: []string{"b"}}, count, "a kind that is not classified is urgent")
	f.CaseUrgency = map[record.CaseKind]record.Urgency{"kind": record.CanWait}
	count, err = f.CountCases(t.Context(), 5)
	require.NoError(t, err)
	require.Equal(t, engine.CaseCount{All: []string{"b"}}, count)
}
