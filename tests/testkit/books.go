package testkit

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/finance/books"
	"hanbeon/shared/finance/statement"
)

// ReadMonth returns all of a month's entries and differences, both sorted by time.
func ReadMonth(t *testing.T, keeper books.Keeper, index *books.Index, month books.Month) *books.Contents {
	t.Helper()
	all := &books.Contents{Overview: index.Overview(month)}
	require.NoError(t, keeper.Read(t.Context(), index, all.Overview, func(part *books.Contents) error {
		all.Lines, all.Differences = append(all.Lines, part.Lines...), append(all.Differences, part.Differences...)
		return nil
	}))
	slices.SortStableFunc(all.Lines, func(x, y *books.Line) int { return x.At.Compare(y.At) })
	slices.SortStableFunc(all.Differences, func(x, y books.Difference) int { return x.At().Compare(y.At()) })
	return all
}

// StatementOf returns the totals of a month's contents.
func StatementOf(contents *books.Contents) *statement.Statement {
	s := statement.New(contents.Overview)
	s.Add(contents)
	return s
}
