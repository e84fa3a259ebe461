package spool

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTimeline_SortsMoreThanItHolds(t *testing.T) {
	tmp := t.TempDir()
	t.Setenv("TMPDIR", tmp)
	type record struct {
		at   time.Time
		text string
	}
	var timeline Timeline
	var records []record
	random, start := rand.New(rand.NewPCG(1, 2)), time.Date(2090, 3, 1, 0, 0, 0, 0, time.UTC)
	for i := range 3 * memoryLimit / 1000 {
		// There are fewer instants than records, so many records share one.
		at := start.Add(time.Duration(random.IntN(1000))*17*time.Minute + time.Duration(random.IntN(2)))
		records = append(records, record{at, fmt.Sprint(i, strings.Repeat(" ", random.IntN(2000)))})
		require.NoError(t, timeline.Add(at, []byte(records[i].text)))
	}
	held := 0
	for _, hour := range timeline.hours.groups {
		held += len(slices.Concat(hour.inBuffer...))
	}
	require.Less(t, held, memoryLimit)
	require.Len(t, timeline.hours.buffer, held)
	require.Equal(t, len(records), timeline.Len())

	slices.SortStableFunc(records, func(x, y record) int { return x.at.Compare(y.at) })
	for range 2 {
		reader := timeline.NewReader()
		for _, want := range records {
			got, err := reader.Next()
			require.NoError(t, err)
			require.Equal(t, want.text, string(got))
		}
		_, err := reader.Next()
		require.ErrorIs(t, err, io.EOF)
	}

	timeline.Close()
	left, err := os.ReadDir(tmp)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestGroups_ReportsAFileThatCannotBeWritten(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	var groups Groups[string]
	defer groups.Close()
	require.NoError(t, groups.Add("a", []byte("a small record needs no file")))
	require.ErrorIs(t, groups.Add("a", make([]byte, memoryLimit)), os.ErrNotExist)
}
