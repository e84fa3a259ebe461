package statement_test

import (
	"context"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/engine"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/finance/statement"
	"hanbeon/shared/gateway"
	"hanbeon/shared/store/memory"
)

// census follows values with weak pointers, to find the most that were ever in memory together.
type census[T any] struct {
	mu             sync.Mutex
	alive          []weak.Pointer[T]
	seen, mostHeld int
}

func (c *census[T]) add(values []*T) {
	if len(values) == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	runtime.GC()
	c.alive = slices.DeleteFunc(c.alive, func(p weak.Pointer[T]) bool { return p.Value() == nil })
	for _, value := range values {
		c.alive = append(c.alive, weak.Make(value))
	}
	c.seen, c.mostHeld = c.seen+len(values), max(c.mostHeld, len(c.alive))
}

// watchedFile takes a census of the lines that a statement's file is given.
type watchedFile struct {
	statement.File
	lines *census[books.Line]
}

func (f watchedFile) Add(contents *books.Contents) error {
	f.lines.add(contents.Lines)
	return f.File.Add(contents)
}

// rowMark stands for a settlement row, whose copies all point at the mark's fee. The padding keeps Go from
// allocating several marks in one block, which would be freed only together.
type rowMark struct {
	fee money.Won
	_   [16]byte
}

// watchedDriver takes a census of the settlement rows that its gateway lists.
type watchedDriver struct {
	gateway.Driver
	rows *census[rowMark]
}

type watchedGateway struct {
	gateway.Gateway
	gateway.TransactionLister
	rows *census[rowMark]
}

func (d watchedDriver) Connect(c gateway.Config, transport http.RoundTripper, h clock.Host) gateway.Gateway {
	g := d.Driver.Connect(c, transport, h)
	return watchedGateway{g, g.(gateway.TransactionLister), d.rows}
}

func (g watchedGateway) Settlements(ctx context.Context, day time.Time) ([]gateway.Settlement, error) {
	list, err := g.Gateway.(gateway.SettlementLister).Settlements(ctx, day)
	marks := make([]*rowMark, len(list))
	for i := range list {
		marks[i] = &rowMark{fee: *list[i].Fee}
		list[i].Fee = &marks[i].fee
	}
	g.rows.add(marks)
	return list, err
}

// countedFiles counts the reads of each file.
type countedFiles struct {
	memory.Files
	reads map[string]int
}

func (f *countedFiles) Get(ctx context.Context, name string) (engine.File, error) {
	f.reads[name]++
	return f.Files.Get(ctx, name)
}

func TestRun_HoldsAFewDaysAndNeverTheMonth(t *testing.T) {
	t.Parallel()
	const days, perDay = 17, 2
	files := &countedFiles{reads: map[string]int{}}
	s := newShop(t, files)
	for range days {
		for range perDay {
			s.Confirmed("toss", fakepg.Card)
		}
		s.Clock.Advance(24 * time.Hour)
	}
	s.Clock.Advance(10 * 24 * time.Hour)
	var lines census[books.Line]
	var rows census[rowMark]
	newWorkbook := s.maker.NewWorkbook
	s.maker.NewWorkbook = func() statement.File { return watchedFile{newWorkbook(), &lines} }
	s.maker.Books.Gateways.Drivers = gateway.Drivers{watchedDriver{s.maker.Books.Gateways.Find("toss"), &rows}}

	require.NoError(t, s.ask())
	require.True(t, s.report(month).Final)
	require.Equal(t, []int{days * perDay, days * perDay}, []int{lines.seen, rows.seen})
	require.Equal(t, perDay, lines.mostHeld, "lines in memory")
	require.LessOrEqual(t, rows.mostHeld, 4*perDay, "rows in memory: four days' lists are fetched at a time")
	daybooks := 0
	for name, reads := range files.reads {
		if strings.HasPrefix(name, "books/test/") {
			daybooks++
			require.Equal(t, 3, reads, "%s is read for its orders, for its rows and for the statement", name)
		}
	}
	require.Equal(t, days, daybooks)
}

func TestRun_SortsTheEntriesOfAllDaybooksByTime(t *testing.T) {
	t.Parallel()
	files := &folder{path: t.TempDir()}
	s := newShop(t, files)
	first := s.Confirmed("toss", fakepg.Card)
	s.Clock.Advance(24 * time.Hour)
	second := s.Confirmed("toss", fakepg.Card)
	s.Clock.Advance(time.Minute)
	s.refund(first, 1000)
	require.NoError(t, s.ask())

	var entryIDs []string
	for row := range strings.Lines(files.text(t, s.report(month).Files.CSV)) {
		id, _, _ := strings.Cut(row, ",")
		entryIDs = append(entryIDs, id)
	}
	require.Equal(t, []string{first.EntryID(1), second.EntryID(1), first.EntryID(2)}, entryIDs[1:])
}
