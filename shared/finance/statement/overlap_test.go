package statement_test

import (
	"compress/gzip"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/functions/orders/ordersfn"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/money"
	"hanbeon/shared/engine"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/finance/statement"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/store/memory"
	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/short"
)

const marchPart = statement.RequestPart + string(month)

// overlap is a shop whose March has three sales of 15,000 won. Two of them were refunded 1,000 won in the
// gateway's console, and each call of learnOfARefund finds one of those refunds. So newer data has a lower net.
type overlap struct {
	*shop
	files   *memory.Files
	unheard []*payment.Order
	// delivered holds each request as it was when the stream last invoked the function for it.
	delivered map[string]statement.Request
	// newest is the net of the newest report so far, and filed has the net of each revision by its files.
	newest money.Won
	filed  map[statement.Files]money.Won
}

func newOverlap(t *testing.T, daysLater int) *overlap {
	o := &overlap{files: new(memory.Files), delivered: map[string]statement.Request{}, newest: 45_000, filed: map[statement.Files]money.Won{}}
	o.shop = newShop(t, o.files)
	o.maker.NewWorkbook = statement.NewCSV
	o.Clock.Advance(books.StartOf("2090-03-30").Add(time.Hour).Sub(o.Clock.Now()))
	o.Confirmed("toss", fakepg.Card)
	o.Clock.Advance(24 * time.Hour)
	for range 2 {
		order := o.Confirmed("toss", fakepg.Card)
		_, err := o.Simulated["toss"].ConsoleRefund(order.Attempts[0].PaymentKey, 1000)
		require.NoError(t, err)
		o.unheard = append(o.unheard, order)
	}
	o.Clock.Advance(time.Duration(daysLater) * 24 * time.Hour)
	return o
}

func (o *overlap) learnOfARefund() {
	o.Clock.Advance(time.Hour)
	_, err := ordersfn.NewAPI(o.Core).Support.Sync(o.t.Context(), actor.Shop, o.unheard[0].OrderNo)
	require.NoError(o.t, err)
	o.unheard = o.unheard[1:]
}

// pausedFiles calls pause before each call to the bucket.
type pausedFiles struct {
	engine.Files
	pause func()
}

func (f pausedFiles) Get(ctx context.Context, name string) (engine.File, error) {
	f.pause()
	return f.Files.Get(ctx, name)
}

func (f pausedFiles) Put(ctx context.Context, name string, content io.ReadSeeker, replaces engine.FileVersion) (engine.FileVersion, error) {
	f.pause()
	return f.Files.Put(ctx, name, content, replaces)
}

// invocation makes up to that many further calls to the bucket, and reports whether it has more to make.
type invocation func(calls int) (running bool)

const toTheEnd = 1000

func (o *overlap) stored(part string) (request statement.Request) {
	_ = o.DB.Load(o.t.Context(), engine.Key{Kind: statement.Kind, Part: part}, &request) // there may be none
	return request
}

// request stores a new request, and starts its invocation.
func (o *overlap) request(part string) invocation {
	if part == statement.DailyPart {
		require.NoError(o.t, o.service.RequestDaily(o.t.Context()))
	} else {
		require.NoError(o.t, o.service.Request(o.t.Context(), actor.Shop, string(month)))
	}
	return o.invoke(part)
}

// invoke starts an invocation for a stored request, and pauses it before its first call to the bucket.
func (o *overlap) invoke(part string) invocation {
	o.delivered[part] = o.stored(part)
	var err error
	resume, _ := iter.Pull(func(yield func(struct{}) bool) {
		maker, files := o.maker, pausedFiles{o.files, func() { yield(struct{}{}) }}
		if maker.Books.Files, maker.Archive.Files = files, files; part == statement.DailyPart {
			err = maker.RunDaily(o.t.Context())
		} else {
			err = maker.Run(o.t.Context(), month)
		}
	})
	_, running := resume()
	return func(calls int) bool {
		for ; running && calls > 0; calls-- {
			_, running = resume()
			o.checkStatements()
		}
		require.NoError(o.t, err)
		return running
	}
}

// deliver invokes the function for each request that has been stored again, as the table's stream does.
func (o *overlap) deliver() {
	for range 3 {
		for _, part := range []string{marchPart, statement.DailyPart} {
			if o.stored(part) != o.delivered[part] {
				o.invoke(part)(toTheEnd)
			}
		}
	}
	require.Equal(o.t, o.delivered[marchPart], o.stored(marchPart), "the requests never come to rest")
	require.Equal(o.t, o.delivered[statement.DailyPart], o.stored(statement.DailyPart), "the requests never come to rest")
}

// netIn adds up the amounts in a statement's file.
func (o *overlap) netIn(name string) (net money.Won) {
	file, err := o.files.Get(o.t.Context(), name)
	require.NoError(o.t, err)
	rows, err := csv.NewReader(file).ReadAll()
	require.NoError(o.t, err)
	for _, row := range rows[1:] {
		amount, err := strconv.Atoi(row[slices.Index(rows[0], "amount")])
		require.NoError(o.t, err)
		net += money.Won(amount)
	}
	return net
}

// checkStatements checks what must hold between any two calls to the bucket.
func (o *overlap) checkStatements() {
	var stored struct{ Report statement.Report }
	if file, err := o.files.Get(o.t.Context(), "statements/2090-03/report.json"); err == nil {
		require.NoError(o.t, json.NewDecoder(file).Decode(&stored))
	}
	report := stored.Report
	if report.Month == "" {
		return
	}
	require.LessOrEqual(o.t, report.Totals.Net, o.newest, "the report has gone back to older data")
	o.newest = report.Totals.Net
	require.LessOrEqual(o.t, max(o.netIn(report.Files.XLSX), o.netIn(report.Files.CSV)), o.newest, "a file is older than its report")
	if _, known := o.filed[report.Files]; report.Ended && !known {
		o.filed[report.Files] = report.Totals.Net
	}
	for files, net := range o.filed {
		require.Equal(o.t, []money.Won{net, net}, []money.Won{o.netIn(files.XLSX), o.netIn(files.CSV)}, "a published revision has changed")
	}
}

func (o *overlap) readMarch() *books.Contents {
	file, err := o.files.Get(o.t.Context(), "books/index.json.gz")
	require.NoError(o.t, err)
	unzipped, err := gzip.NewReader(file)
	require.NoError(o.t, err)
	var index struct{ Content *books.Index }
	require.NoError(o.t, json.NewDecoder(unzipped).Decode(&index))
	return testkit.ReadMonth(o.t, o.maker.Books, index.Content, month)
}

// checkBooks checks that the index describes the daybooks, and returns March's net.
func (o *overlap) checkBooks() money.Won {
	contents := o.readMarch()
	// Nothing is paid out in March, so the index's receivable is the net of the daybooks' entries.
	require.Equal(o.t, contents.Closing, testkit.StatementOf(contents).Total.Net(), "the index and the daybooks disagree")
	return contents.Closing
}

// Each run pauses the first invocation at one of its calls to the bucket, and lets hanbeon learn of a refund.
// The second invocation then runs up to one of its own calls, where the first goes on. Every pair of calls is tried.
func TestOverlap_AtEveryCallToTheBucket(t *testing.T) {
	t.Parallel()
	type scenario struct {
		first, second string
		// daysLater is 0 for a draft, and 1 for a month that has ended.
		daysLater  int
		emptyBooks bool
		// overtakes is how many calls the first invocation makes before the second goes on.
		overtakes int
		quick     bool
	}
	for name, tt := range map[string]scenario{
		"a month, then the daily run":     {first: marchPart, second: statement.DailyPart, daysLater: 1, overtakes: toTheEnd, quick: true},
		"the daily run, then a month":     {first: statement.DailyPart, second: marchPart, daysLater: 1, overtakes: toTheEnd},
		"a month, then a newer request":   {first: marchPart, second: marchPart, daysLater: 1, overtakes: toTheEnd},
		"a draft":                         {first: marchPart, second: statement.DailyPart, overtakes: toTheEnd},
		"empty books":                     {first: statement.DailyPart, second: marchPart, daysLater: 1, emptyBooks: true, overtakes: toTheEnd},
		"one call overtakes the next run": {first: statement.DailyPart, second: marchPart, daysLater: 1, overtakes: 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			short.Skip(t, "repeats one flow hundreds of times")
			if !tt.quick {
				short.SkipOutsideCI(t, "repeats one flow hundreds of times")
			}
			var at string
			defer func() { t.Log("last tried:", at) }()
			for i, firstPaused := 0, true; firstPaused; i++ {
				for j, secondPaused := 0, true; secondPaused; j++ {
					at = fmt.Sprintf("%d calls of the first, and %d of the second", i, j)
					o := newOverlap(t, tt.daysLater)
					if !tt.emptyBooks {
						o.request(marchPart)(toTheEnd)
					}
					o.learnOfARefund()
					first := o.request(tt.first)
					firstPaused = first(i)
					require.True(t, firstPaused || i > 10, "the invocations never overlapped")
					o.learnOfARefund()
					second := o.request(tt.second)
					secondPaused = second(j)
					first(tt.overtakes)
					second(toTheEnd)
					first(toTheEnd)
					o.checkBooks()

					o.deliver()
					require.Equal(t, money.Won(43_000), o.checkBooks())
					report := o.report(month)
					require.Equal(t, []money.Won{43_000, 43_000, 43_000}, []money.Won{report.Totals.Net, o.netIn(report.Files.XLSX), o.netIn(report.Files.CSV)})
				}
			}
		})
	}
}

func TestOverlap_ADisplacedRequestWaitsForTheNewWriter(t *testing.T) {
	t.Parallel()
	o := newOverlap(t, 0) // the daily run makes no statement of a month that has not ended
	first := o.request(marchPart)
	require.True(t, first(4))
	second := o.request(statement.DailyPart)
	require.True(t, second(2))
	first(toTheEnd)
	require.Zero(t, o.stored(marchPart).Invocations, "an immediate retry would displace the new writer in turn")

	second(toTheEnd)
	require.Equal(t, 1, o.stored(marchPart).Invocations)
	o.deliver()
	require.Equal(t, money.Won(45_000), o.report(month).Totals.Net)
}

func TestOverlap_ARequestThatLosesTheTakeOverIsStartedAgain(t *testing.T) {
	t.Parallel()
	o := newOverlap(t, 0)
	first := o.request(marchPart)
	require.True(t, first(2)) // it has read the report and the index
	o.request(statement.DailyPart)(toTheEnd)
	first(toTheEnd)
	o.deliver()
	require.Equal(t, money.Won(45_000), o.report(month).Totals.Net)
}

func TestOverlap_AnOlderRequestDoesNotReopenANewerOne(t *testing.T) {
	t.Parallel()
	o := newOverlap(t, 0)
	older := o.request(marchPart)
	o.request(marchPart)(toTheEnd)
	older(toTheEnd)
	require.Equal(t, money.Won(45_000), o.report(month).Totals.Net)
}

// overlapOnAWrongList pauses an invocation that reads wrong settlement rows, at each of its calls to the bucket.
// The gateway then corrects its list, and check is called.
func overlapOnAWrongList(t *testing.T, check func(o *overlap, first invocation)) {
	t.Helper()
	for calls, paused := 0, true; paused; calls++ {
		o := newOverlap(t, 1)
		for range 2 { // after the second run, the orders are too old to be read again
			o.Clock.Advance(time.Hour)
			o.request(statement.DailyPart)(toTheEnd)
		}
		o.Clock.Advance(time.Hour)
		o.Simulated["toss"].EditSettlements(func(rows []fakepg.Settlement) []fakepg.Settlement {
			for i := range rows {
				rows[i].Fee = 1
			}
			return rows
		})
		first := o.request(statement.DailyPart)
		paused = first(calls)
		require.True(t, paused || calls > 10, "the wrong rows were never stored")
		o.Simulated["toss"].EditSettlements(nil)
		o.Clock.Advance(time.Hour)
		check(o, first)
	}
}

// The second invocation cannot read the list, so it has no reason of its own to write the daybook that the first
// is about to replace.
func TestOverlap_ALateDaybookIsRefused(t *testing.T) {
	t.Parallel()
	overlapOnAWrongList(t, func(o *overlap, first invocation) {
		o.Lose("")
		o.request(statement.DailyPart)(toTheEnd)
		before := o.readMarch()
		first(toTheEnd)
		require.Equal(t, before, o.readMarch(), "the displaced invocation changed the books")
	})
}

// The second invocation finds the list as the index last recorded it, although the daybooks have other rows.
func TestOverlap_AListThatWasHalfStoredIsStoredAgain(t *testing.T) {
	t.Parallel()
	overlapOnAWrongList(t, func(o *overlap, first invocation) {
		o.request(statement.DailyPart)(toTheEnd)
		first(toTheEnd)
		o.deliver()
		// Each of the three sales costs 3% and VAT on that.
		require.Equal(t, new(money.Won(3*495)), o.report(month).Totals.Fees)
	})
}
