package books

import (
	"context"
	"maps"
	"slices"
	"time"
)

// Contents is a month's overview with some of its entries and differences.
type Contents struct {
	Overview
	Lines       []*Line
	Differences []Difference
}

// Read calls visit with the month's entries and differences of one daybook after another, so that only one daybook
// is in memory at a time. They are sorted by order number. An order's refunds can be on any later day, so a caller
// that needs the month in order of time must sort it.
func (k Keeper) Read(ctx context.Context, index *Index, month Overview, visit func(*Contents) error) error {
	for _, day := range month.daybooks {
		book, err := k.loadDaybook(ctx, index, day)
		if err != nil {
			return err
		}
		if err := visit(k.contentsOf(book, index, month)); err != nil {
			return err
		}
	}
	return nil
}

// contentsOf matches a daybook's entries with their settlement rows, and returns those of the month.
func (k Keeper) contentsOf(book daybook, index *Index, month Overview) *Contents {
	c := &Contents{Overview: month}
	start, end := month.Month.Start(), month.Month.End()
	within := func(t time.Time) bool { return !t.Before(start) && t.Before(end) }
	for _, orderNo := range slices.Sorted(maps.Keys(book)) {
		for _, row := range book[orderNo].match() {
			if within(row.At) {
				c.Differences = append(c.Differences, Difference{Kind: RowWithNoEntry, Row: row})
			}
		}
		for _, line := range book[orderNo].Lines {
			if within(line.At) {
				line.takeMethodFromRow(k.Gateways.Drivers)
				c.add(line, index.Accounts[line.Gateway])
			}
		}
	}
	return c
}

func (c *Contents) add(line *Line, account *Account) {
	c.Lines = append(c.Lines, line)
	switch {
	case line.Differs():
		c.Differences = append(c.Differences, Difference{Kind: AmountDiffers, Line: line, Row: line.Row})
	case line.Row == nil && line.ExpectsRow() && account.overdue(line.waitsFrom(), line.Method):
		line.Overdue = true
		c.Differences = append(c.Differences, Difference{Kind: RowOverdue, Line: line})
	}
}
