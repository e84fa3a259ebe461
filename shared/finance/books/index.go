package books

import (
	"context"
	"maps"
	"slices"
	"time"

	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
)

// Index holds a summary of each daybook, and records how far the table and the lists have been read.
type Index struct {
	Livemode bool `json:"livemode"`
	// ReadThrough is a checkpoint: every change to an order before this time is in the books.
	ReadThrough time.Time `json:"readThrough"`
	// Passes holds the progress of each pass over changed orders, so that the next invocation can resume it.
	Passes map[string]*pass `json:"passes"`
	// Unreadable lists the orders that could not be read from the table. Every update retries them.
	Unreadable []string `json:"unreadable"`
	// UnknownSince has the orders with an unknown outcome, each with the month in which the call began.
	UnknownSince map[string]Month `json:"unknownSince,omitempty"`
	Rules        rulesProgress    `json:"rules,omitzero"`
	// Prefixes lists every prefix seen on our order numbers, because a shop can change its prefix.
	Prefixes []string                         `json:"prefixes"`
	Daybooks map[string]*summary              `json:"daybooks"`
	Accounts map[payment.GatewayName]*Account `json:"accounts"`
	// Reported lists the differences that have already raised the alarm, in sorted order.
	Reported []string `json:"reported"`
	// Statements holds each month's [Overview.Digest] from when its statement was last made. The digest is
	// empty while the statement is being written.
	Statements map[Month]string `json:"statements"`

	// Writer is the update that may write the books, and Waiting lists the requests that writers have displaced.
	Writer  *writer  `json:"writer,omitempty"`
	Waiting []string `json:"waiting,omitempty"`
	// Writing is the day of a daybook whose file may be newer than its summary, or may be about to change.
	Writing string `json:"writing,omitempty"`
	// version is that of the stored index, as it was last read or saved.
	version engine.FileVersion
}

func newIndex() *Index {
	return &Index{
		Passes: map[string]*pass{}, Daybooks: map[string]*summary{}, Accounts: map[payment.GatewayName]*Account{}, Statements: map[Month]string{},
	}
}

// loadIndex reads the index. When the stack first has live keys it starts empty books, so that no test
// payment appears in a statement. It keeps the list of statements, so that those are made again.
func (k Keeper) loadIndex(ctx context.Context) (*Index, error) {
	index := newIndex()
	version, err := k.load(ctx, indexFile, index)
	if err != nil {
		return nil, err
	}
	live, err := k.Gateways.Livemode(ctx)
	if live && !index.Livemode {
		test := index
		index = newIndex()
		index.Livemode = true
		index.Statements, index.Writer, index.Waiting = test.Statements, test.Writer, test.Waiting
	}
	index.version = version
	return index, err
}

// eachPart calls do for every part, sorted by daybook, then month, then gateway.
func (index *Index) eachPart(do func(daybook string, month Month, name payment.GatewayName, p *part)) {
	for _, day := range slices.Sorted(maps.Keys(index.Daybooks)) {
		months := index.Daybooks[day].Months
		for _, month := range slices.Sorted(maps.Keys(months)) {
			for _, name := range slices.Sorted(maps.Keys(months[month])) {
				do(day, month, name, months[month][name])
			}
		}
	}
}
