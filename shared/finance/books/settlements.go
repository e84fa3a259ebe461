package books

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

const (
	// rereadDays is for how many days each update reads a day's list again. No gateway documents when a
	// day's list is complete, or whether its rows can change later.
	rereadDays   = 35
	parallelDays = 4
	listTimeout  = 4 * time.Minute
	// partialDigest is the digest of a day that has rows from a partial list. No complete list has it, so the
	// next complete list replaces those rows.
	partialDigest = "partial list"
	// halfStoredDigest is the digest of a day while its rows are being written. No list has it either.
	halfStoredDigest = "half stored"
)

// reading is one day's list, just fetched from the gateway. rows holds only the rows of our orders. If Failure
// is set, the reading has only the part of the list that could be read.
type reading struct {
	listDay
	day  string
	rows []*Row
}

func (r run) readSettlements(ctx context.Context) error {
	for _, driver := range r.Gateways.Drivers {
		account := getOrAdd(r.index.Accounts, driver.Name())
		if gateway.LacksOf(driver).Settlements {
			continue
		}
		if err := r.readAccount(ctx, driver.Name(), account); err != nil {
			return err
		}
	}
	return nil
}

// daysToRead returns the days whose lists must be fetched. A day is fetched until it has been read once more
// than rereadDays after its start. A day is skipped if the gateway has no entries in that month or in the
// month before.
//
// The newest day comes first. Days that have failed come last, the least recently asked first, so that days
// that always hang cannot keep an update from ever reaching the others.
func (r run) daysToRead(name payment.GatewayName, account *Account) (days []string) {
	active, inEscrow, first := r.index.activityAt(name)
	for date := StartOf(clock.DayOf(r.Orders.Host.Now())); first != "" && clock.DayOf(date) >= first; date = date.AddDate(0, 0, -1) {
		day, month := clock.DayOf(date), MonthOf(date)
		switch read := account.Days[day]; {
		case !active[month] && !active[month.Previous()]:
			// The day's list can have no row of ours.
		case read != nil && (read.UpdateID == r.ID || read.ReadAt.After(r.At)):
			// The day was already read after this update was requested.
		case account.failed(day) && read.Failure.UpdateID == r.ID:
			// An earlier invocation of this update has already tried the day.
		case read == nil || account.failed(day) || read.ReadAt.Before(date.AddDate(0, 0, rereadDays)):
			days = append(days, day)
		case inEscrow[day] > 0:
			// The row of an escrow may join the list of its sale's day when the money is released, weeks later.
			days = append(days, day)
		case month == r.Reread || month.Previous() == r.Reread:
			// A month's rows can be listed in the following month, as on a weekly contract, so read both.
			days = append(days, day)
		}
	}
	slices.SortStableFunc(days, func(x, y string) int { return account.askedAt(x).Compare(account.askedAt(y)) })
	return days
}

// activityAt returns the months in which a gateway has entries or owes rows, and the days that have entries in escrow.
// first is the earliest day whose list can have a row of ours, or "" if the gateway has no entries.
func (index *Index) activityAt(name payment.GatewayName) (active map[Month]bool, inEscrow map[string]int, first string) {
	active, inEscrow = map[Month]bool{}, map[string]int{}
	index.eachPart(func(daybook string, month Month, of payment.GatewayName, p *part) {
		if of != name || p.Entries == 0 {
			return
		}
		active[month] = true
		maps.Copy(inEscrow, p.InEscrow)
		for day := range p.Awaiting {
			active[monthOfDay(day)] = true // an escrow may be released in a month that has no entry
		}
		if first == "" {
			first = min(daybook, clock.DayOf(month.End()))
		}
	})
	return active, inEscrow, first
}

// readAccount fetches one gateway's lists and stores their rows. A failure at the gateway is not returned as
// an error. It is recorded on its day, and the other days are still read.
func (r run) readAccount(ctx context.Context, name payment.GatewayName, account *Account) error {
	days := r.daysToRead(name, account)
	if len(days) == 0 {
		return nil
	}
	if account.Days == nil {
		account.Days = map[string]*listDay{}
	}
	h := r.Orders.Host
	accounts, openErr := r.Gateways.OpenAccounts(ctx, name)
	done, wasted := 0, waste{cause: openErr}
	for ; len(accounts) > 0 && done < len(days) && !wasted.tooMuch(account); done += parallelDays {
		if !r.HasTime(ctx) {
			return ErrOutOfTime
		}
		r.Progress(fmt.Sprintf("reading %s's settlements, day %d of %d", name, done+1, len(days)))
		started := h.Now()
		readings := r.readDays(ctx, name, accounts, openErr, days[done:min(done+parallelDays, len(days))])
		wasted.note(readings, h.Now().Sub(started))
		if err := r.storeReadings(ctx, name, accounts.Keys(), account, readings); err != nil {
			return err
		}
	}
	for _, day := range days[min(done, len(days)):] {
		getOrAdd(account.Days, day).Failure = newFailure(wasted.cause, r.ID, account.askedAt(day))
	}
	r.reportFailures(ctx, name, account)
	return nil
}

// waste sums up the batches of days in which nothing could be read.
type waste struct {
	days int
	time time.Duration
	// cause is the latest error. It is recorded on the days that the update does not ask for.
	cause error
}

func (w *waste) note(batch []reading, took time.Duration) {
	if !slices.ContainsFunc(batch, func(read reading) bool { return read.Failure == nil || read.Digest != "" }) {
		w.days += len(batch)
		w.time += took
		w.cause = errors.New(batch[0].Failure.Error)
	}
}

// tooMuch reports whether the update should leave the other days to the next update. Waiting for each day of a
// silent gateway would hold the statements up for hours. A shop with no access to the list would ask for its
// whole history every time.
func (w *waste) tooMuch(account *Account) bool {
	return w.time >= listTimeout || !account.Trusted && w.days >= rereadDays
}

// reportFailures logs the days that this update could not read. It raises no alarm if the list has never
// worked, for a day that has not ended, or for a day so old that the gateway may have deleted its rows.
func (r run) reportFailures(ctx context.Context, name payment.GatewayName, account *Account) {
	failed := slices.DeleteFunc(slices.Sorted(maps.Keys(account.Days)), func(day string) bool { return !account.failed(day) })
	if len(failed) == 0 {
		return
	}
	alarm := account.Trusted && slices.ContainsFunc(failed, func(day string) bool {
		return !account.Days[day].Failure.NoKeys && !r.At.Before(endOf(day)) && r.At.Before(StartOf(day).AddDate(0, 0, rereadDays))
	})
	newest := failed[len(failed)-1]
	r.Orders.Log.LogAttrs(ctx, slog.LevelWarn, "could not read a settlement list", slog.String("gateway", string(name)),
		slog.String("day", newest), slog.String("error", account.Days[newest].Failure.Error), slog.Int("failedDays", len(failed)),
		slog.String("oldestDay", failed[0]), telemetry.AuditsIncomplete.If(alarm))
}

// readDays fetches several days' lists in parallel. openErr is the error of an account that could not be
// opened, which makes every day's list incomplete.
func (r run) readDays(ctx context.Context, name payment.GatewayName, accounts gateway.Accounts, openErr error, days []string) []reading {
	h := r.Orders.Host
	listCtx, cancel := h.WithDeadline(ctx, h.Now().Add(listTimeout))
	defer cancel()
	readings := make([]reading, len(days))
	h.Each(len(days), parallelDays, func(i int) {
		askedAt := h.Now().UTC()
		list, gaps := accounts.ReadableSettlements(listCtx, h, StartOf(days[i]))
		rows, merchant := make([]*Row, len(list)), accounts.Keys().Merchant
		var unknownCancels []audit.Cancel
		for j, s := range list {
			rows[j] = &Row{Settlement: s, Gateway: name, ListedOn: days[i], Merchant: merchant}
			if s.Amount < 0 && !r.isOurs(rows[j]) {
				unknownCancels = append(unknownCancels, audit.Cancel{PGOrderID: &rows[j].PGOrderID, PaymentKey: s.PaymentKey, At: s.At})
			}
		}
		gaps = append(gaps, audit.FindOwners(ctx, r.Orders, name, unknownCancels)...)
		readings[i] = r.newReading(days[i], askedAt, rows)
		if err := cmp.Or(openErr, gaps.Err()); err != nil {
			readings[i].Failure = newFailure(err, r.ID, askedAt)
		}
	})
	return readings
}

// newReading separates the rows of our orders from those of other systems, and hashes the list.
func (r run) newReading(day string, askedAt time.Time, rows []*Row) reading {
	read := reading{day: day, listDay: listDay{ReadAt: askedAt, UpdateID: r.ID, Others: map[string]*Settled{}}}
	var digest uint64
	for _, row := range rows {
		digest += row.digest()
		if !r.isOurs(row) {
			getOrAdd(read.Others, row.PaidOutOn).Add(row.Amount, row)
			continue
		}
		read.rows = append(read.rows, row)
		// A cancel that counted as another system's must be stored once its order is found.
		if row.Amount < 0 {
			digest += hash([]string{row.PGOrderID})
		}
	}
	if len(rows) > 0 {
		read.Digest = strconv.FormatUint(digest, 36)
	}
	return read
}

func (r run) isOurs(row *Row) bool {
	orderNo, ok := payment.OrderNoOf(row.PGOrderID)
	if !ok || StartOf(daybookOf(orderNo)).IsZero() {
		return false
	}
	prefix, _ := payment.SplitOrderNo(orderNo)
	return prefix == r.Prefix || slices.Contains(r.index.Prefixes, prefix)
}

// storeReadings updates the account from the readings, and stores the rows of each list that has changed.
func (r run) storeReadings(ctx context.Context, name payment.GatewayName, keys payment.Keys, account *Account, readings []reading) error {
	var changed []reading
	for _, read := range readings {
		if account.recordReading(&read, keys.Livemode) {
			changed = append(changed, read)
		}
	}
	return r.storeRows(ctx, name, keys.Merchant, account, changed)
}

// recordReading updates the account from a reading, and reports whether the reading has rows to store or to
// remove. Such a day is not marked as read here. storeRows marks it after its rows are stored, so that a crash
// in between loses no rows.
func (a *Account) recordReading(read *reading, livemode bool) (changed bool) {
	a.Trusted = a.Trusted || livemode && read.Failure == nil || read.Digest != ""
	readIn := MonthOf(read.ReadAt)
	a.NotMonthly = a.NotMonthly || slices.ContainsFunc(read.rows, func(row *Row) bool { return MonthOf(row.At) == readIn })
	last := getOrAdd(a.Days, read.day)
	switch {
	case read.Failure == nil && read.Digest == last.Digest: // the list has not changed
		last.ReadAt, last.UpdateID, last.Failure = read.ReadAt, read.UpdateID, nil
		return false
	case read.Failure == nil:
		return true
	case read.Digest == "": // the list failed before any row was read
		last.Failure = read.Failure
		return false
	}
	// A partial list adds its rows to what is known of the day, and does not count as a reading of the day.
	read.ReadAt, read.UpdateID, read.Daybooks = last.ReadAt, last.UpdateID, last.Daybooks
	read.Digest = partialDigest
	if !last.ReadAt.Before(endOf(read.day)) {
		read.Others = last.Others
	}
	return true
}
