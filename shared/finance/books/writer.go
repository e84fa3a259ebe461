package books

import (
	"context"
	"errors"
	"slices"

	"hanbeon/shared/engine"
)

// This file keeps the books right when invocations overlap. The table's stream promises order only for each
// item, so two requests can be worked on at once, and S3 has no transaction over several files.
//
//   - An update starts by writing itself into the index as the writer. Every write of the index is
//     conditional, so the previous writer's next write fails with [ErrDisplaced], and that writer stops.
//   - Before a writer replaces a daybook, it reads the daybook's version and then saves the index with the
//     daybook's name in Writing. So a displaced writer has at most one write on its way, which is conditional
//     on that version. The new writer fences that write off, by rewriting the daybook first.
//   - A displaced request is listed in Waiting, and is started again when the new writer has finished. If it
//     were retried at once, two requests could displace each other for ever.

// writer identifies the update that may write the books.
type writer struct {
	Request  string `json:"request"`
	UpdateID string `json:"for"`
}

var (
	// ErrDisplaced means that another update has taken the books over. The caller must stop, and need not
	// retry: [Keeper.Release] returns its request to the other update's caller.
	ErrDisplaced = errors.New("another update has taken the books over")
	// ErrBusy means that the index changed while an update was taking the books over. The caller must retry
	// the same update in a new invocation.
	ErrBusy = errors.New("another update is writing the books")
)

// takeOver reads the index, and makes the update its writer.
func (k Keeper) takeOver(ctx context.Context, update Update) (*Index, error) {
	index, err := k.loadIndex(ctx)
	if err != nil {
		return nil, err
	}
	next := writer{Request: update.Request, UpdateID: update.ID}
	if last := index.Writer; last != nil && *last != next && !slices.Contains(index.Waiting, last.Request) {
		index.Waiting = append(index.Waiting, last.Request)
	}
	index.Writer = &next
	if err = k.SaveIndex(ctx, index); errors.Is(err, ErrDisplaced) {
		err = ErrBusy
	}
	return index, err
}

// SaveIndex stores the index. It fails with [ErrDisplaced] if the stored index has changed since this one was
// read or saved, so success also proves that the caller is still the writer.
func (k Keeper) SaveIndex(ctx context.Context, index *Index) error {
	version, err := k.save(ctx, indexFile, index, index.version)
	if errors.Is(err, engine.ErrStale) {
		return ErrDisplaced
	} else if err == nil {
		index.version = version
	}
	return err
}

// Release ends an update's turn as the writer. It returns the requests that were displaced or whose
// invocation died, which the caller must start again.
func (k Keeper) Release(ctx context.Context, index *Index) (waiting []string, _ error) {
	waiting = index.Waiting
	index.Waiting, index.Writer = nil, nil
	if err := k.SaveIndex(ctx, index); err != nil {
		return nil, err
	}
	return waiting, nil
}

// beginDaybook loads a daybook in order to change it. The daybook is read before the index is saved, so its
// version is from a time when this run was still the writer.
func (r run) beginDaybook(ctx context.Context, day string) (daybook, engine.FileVersion, error) {
	book := daybook{}
	version, err := r.load(ctx, r.index.fileOf(day), &book)
	if err != nil {
		return nil, "", err
	}
	r.index.Writing = day
	return book, version, r.SaveIndex(ctx, r.index)
}

// commitDaybook stores a daybook and refreshes its summary in the index, which the caller must save.
func (r run) commitDaybook(ctx context.Context, day string, book daybook, replaces engine.FileVersion) error {
	if _, err := r.save(ctx, r.index.fileOf(day), book, replaces); err != nil {
		return err
	}
	if len(book) > 0 || r.index.Daybooks[day] != nil {
		book.markUnlisted(r.Gateways.Drivers)
		r.index.Daybooks[day] = book.summary()
	}
	r.index.Writing = ""
	return nil
}

// fenceDaybook rewrites the daybook that the previous writer had begun. If that writer's put has landed, the
// index gets the matching summary. If the put is still on its way, it will fail.
func (r run) fenceDaybook(ctx context.Context) error {
	day := r.index.Writing
	if day == "" {
		return nil
	}
	return RetryLateWrites(func() error {
		book, version, err := r.beginDaybook(ctx, day)
		if err != nil {
			return err
		}
		return r.commitDaybook(ctx, day, book, version)
	})
}

// markHalfStored records that some lists' rows are about to be written to several daybooks. If the run stops
// half-way, the next run stores those lists again, even if the gateway has gone back to the earlier rows.
func (a *Account) markHalfStored(readings []reading, rows rowsByOrder) {
	for _, read := range readings {
		last := a.Days[read.day]
		last.Digest = halfStoredDigest
		last.Daybooks = union(last.Daybooks, rows.daybooksOf(read.day))
	}
}

// maxLateWrites is far more writes than displaced writers can have on their way to one file.
const maxLateWrites = 8

// RetryLateWrites calls write again if it fails with [engine.ErrStale], which means that a displaced writer's
// put landed first. write must read its files and call [Keeper.SaveIndex] each time.
func RetryLateWrites(write func() error) error {
	for late := 0; ; late++ {
		if err := write(); !errors.Is(err, engine.ErrStale) || late == maxLateWrites {
			return err
		}
	}
}
