package engine_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
)

// linkingFixture links a change of the counter "b" to each write of the counter "a", under a link cache that holds "b".
type linkingFixture struct {
	fixture
	// write writes "a" once.
	write func() error
}

func setUpLinking(t *testing.T, change engine.Change[*counter]) linkingFixture {
	t.Helper()
	f, a := setUp(t)
	f.create(f.others, &counter{name: "b"})
	f.BeforeCommit = func(ctx context.Context, _ *counter, write *engine.Write[*counter]) error {
		linked, err := f.others.Link(ctx, "b", change)
		write.Linked = append(write.Linked, linked)
		return err
	}
	ctx := engine.WithLinkCache(t.Context())
	_, err := f.others.Get(ctx, "b")
	require.NoError(t, err)
	return linkingFixture{f, func() (err error) {
		a, err = f.Update(ctx, a, engine.Options{}, increment)
		return err
	}}
}

// changeElsewhere increments "b" as another process would.
func (f linkingFixture) changeElsewhere() {
	_, err := f.others.Update(f.t.Context(), f.stored(f.others, "b"), engine.Options{}, increment)
	require.NoError(f.t, err)
}

func TestLinkCache_SavesTheReadsOfWritesInARow(t *testing.T) {
	t.Parallel()
	f := setUpLinking(t, increment)
	require.NoError(t, f.write())
	before := f.store.gets.Load()
	require.NoError(t, errors.Join(f.write(), f.write()))
	require.Equal(t, before, f.store.gets.Load())

	events, err := f.others.Events(t.Context(), "b")
	require.NoError(t, err)
	require.Len(t, events, 3)
}

func TestLinkCache_AnOutdatedCopyDecidesNothing(t *testing.T) {
	t.Parallel()
	// ifZero gives the answer for the outdated copy, and increments the present record.
	ifZero := func(answer error) engine.Change[*counter] {
		return func(c *counter, at clock.Moment) error {
			if c.count == 0 {
				return answer
			}
			return increment(c, at)
		}
	}
	for name, change := range map[string]engine.Change[*counter]{
		"it is changed": increment, "it is refused": ifZero(errBusy), "it is left unchanged": ifZero(engine.ErrUnchanged),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := setUpLinking(t, change)
			f.changeElsewhere()
			require.NoError(t, f.write())
			require.Equal(t, 2, f.stored(f.others, "b").count)
		})
	}
}

func TestLinkCache_KeepsNothingOfAWriteWhoseReplyWasLost(t *testing.T) {
	t.Parallel()
	f := setUpLinking(t, increment)
	f.store.afterCommit = func() {}
	require.NoError(t, f.write())
	require.Nil(t, f.store.afterCommit, "the reply was lost")
	before := f.store.gets.Load()
	require.NoError(t, f.write())
	require.Equal(t, before+1, f.store.gets.Load())
}
