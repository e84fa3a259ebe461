package main

import (
	"context"
	"flag"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"hanbeon/sandbox"
	"hanbeon/shared/base/money"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/finance/statement"
	"hanbeon/shared/gateway/toss"
	"hanbeon/tests/testkit"
)

var statementEntries = flag.Int("entries", 0, "the size of the statement's month, instead of 100,000 and then 1,000,000")

// monthlyStatement makes the first statement of a stack, with the real binary: it reads
// every order and every settlement row of the month, and then writes the files. A new process then makes the
// statement again from the books, as a stack does that has kept its books every morning.
func monthlyStatement(ctx context.Context) {
	month := books.MonthOf(time.Now()).Previous()
	sizes := []int{100_000, 1_000_000}
	if *statementEntries > 0 {
		sizes = []int{*statementEntries}
	}
	for _, entries := range sizes {
		r := newRig(ctx, sandbox.Options{NoWebhooks: true}, nil, nil)
		server := httptest.NewServer(newMadeUpMonth(ctx, r, month, entries))
		c := newCloud(ctx, r, toss.Name)
		tmp := must(os.MkdirTemp(c.dir, "tmp"))
		c.env["AWS_ENDPOINT_URL_DYNAMODB"], c.env["TOSS_API_URL"], c.env["TMPDIR"] = server.URL, server.URL, tmp

		// The two requests have one time, so the second finds every list already read.
		requested := time.Now()
		for _, run := range []string{"first statement", "from the books"} {
			function := c.startFunction(ctx, "audit")
			try(statement.Archive{Documents: testkit.TablesOver(r.store)}.SaveRequest(ctx, month, statement.Request{ID: run, At: requested}))
			disk, stop := watchDisk(tmp)
			start := time.Now()
			must(function.Invoke(statementRequested(month)))
			took := time.Since(start)
			stop()
			fmt.Printf("%7d entries, %s: %.1f s, %.1f s of processor time, %.0f MiB, %d MiB of disk\n",
				entries, run, took.Seconds(), processorTimeOf(function.PID()).Seconds(), peakMiBOf(function.PID()), disk.Load()>>20)
			function.Stop()

			var report statement.Report
			r.shop.Patience = 0
			must(r.shop.Do(ctx, http.MethodGet, "/statements/"+string(month), nil, &report))
			check(report.Final && report.Entries == entries && report.Totals.Net == money.Won(entries*price), "the statement is %+v", report)
		}
		c.close()
		server.Close()
		r.Close()
	}
}

func statementRequested(month books.Month) []byte {
	return streamEvent(statement.Kind, statement.RequestPart+string(month))
}

// watchDisk keeps the largest size that a folder has had, until stop is called.
func watchDisk(dir string) (peak *atomic.Int64, stop func()) {
	peak = new(atomic.Int64)
	ticker, done := time.NewTicker(200*time.Millisecond), make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
			}
			var used int64
			_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
				if err == nil { // the function removes files as we go
					used += info.Size()
				}
				return nil
			})
			peak.Store(max(peak.Load(), used))
		}
	}()
	return peak, func() { ticker.Stop(); close(done) }
}
