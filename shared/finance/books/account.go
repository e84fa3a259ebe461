package books

import (
	"errors"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/text"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// Account is the state of one gateway's settlement list.
type Account struct {
	Days map[string]*listDay `json:"days,omitempty"`
	// Trusted is true when an empty list really means that there are no rows. Toss always gives test keys an
	// empty list, so a list is trusted only after it was read with live keys or has returned a row.
	Trusted bool `json:"trusted,omitempty"`
	// NotMonthly is true after a row was seen in the same month in which its money moved. That shows that the
	// shop's contract settles more often than monthly.
	NotMonthly bool `json:"notMonthly,omitempty"`
	// LookUps is set for a gateway that has no transaction list.
	LookUps *lookUps `json:"lookUps,omitempty"`
}

// listDay is the index's record of one day's settlement list.
type listDay struct {
	// ReadAt is when the whole list was last read, and UpdateID identifies the update that read it.
	ReadAt   time.Time `json:"readAt"`
	UpdateID string    `json:"for"`
	// Digest is a hash of the list's rows, and is empty if there are none. If it has not changed, the
	// daybooks are not rewritten.
	Digest   string   `json:"digest,omitempty"`
	Daybooks []string `json:"daybooks,omitempty"`
	// Others totals the rows of other systems on the merchant account, by payout date.
	Others map[string]*Settled `json:"others,omitempty"`
	// Failure is set if the latest update could not read the whole list. Every later update retries the day.
	Failure *failure `json:"failure,omitempty"`
}

// failure says why an update could not read the whole of a day's list.
type failure struct {
	Error    string `json:"error"`
	UpdateID string `json:"for"`
	// AskedAt is when the gateway was last asked for the list. An update that gives up on a silent gateway
	// does not ask for every day.
	AskedAt time.Time `json:"askedAt,omitzero"`
	// NoKeys is true if the shop no longer has keys for the gateway.
	NoKeys bool `json:"noKeys,omitempty"`
}

func newFailure(err error, updateID string, askedAt time.Time) *failure {
	noKeys := errors.Is(err, gateway.ErrNotSetUp) || errors.Is(err, gateway.ErrTestKeys)
	return &failure{Error: text.Truncate(err.Error(), 200), UpdateID: updateID, AskedAt: askedAt, NoKeys: noKeys}
}

// failed reports whether the latest update could not read the whole of a day's list.
func (a *Account) failed(day string) bool { return a.Days[day] != nil && a.Days[day].Failure != nil }

// unknown reports whether a day's list may have rows that were never read: it fails, and has not been read in
// full since the day ended. So an outage does not make the days before it unknown. A gateway whose keys the shop has
// removed has no unknown days, because the gateway's last month could otherwise never be final.
func (a *Account) unknown(day string) bool {
	return a.failed(day) && !a.Days[day].Failure.NoKeys && a.Days[day].ReadAt.Before(endOf(day))
}

// askedAt returns when a day that failed was last asked for, and the zero time for any other day.
func (a *Account) askedAt(day string) time.Time {
	if !a.failed(day) {
		return time.Time{}
	}
	return a.Days[day].Failure.AskedAt
}

func endOf(day string) time.Time { return StartOf(day).AddDate(0, 0, 1) }

// firstDay returns the first day from start up to, but not including, end that matches. It returns "" if none does.
func firstDay(start, end time.Time, matches func(day string) bool) string {
	for date := start; date.Before(end); date = date.AddDate(0, 0, 1) {
		if day := clock.DayOf(date); matches(day) {
			return day
		}
	}
	return ""
}

// The grace periods: how many days an entry may wait for its row before it is overdue. A weekly contract
// lists a row up to a week late, and a monthly contract up to a month late. No API says which contract a shop
// has, so [Account.NotMonthly] infers it from the rows.
const (
	weeklyGrace  = 10
	monthlyGrace = 34
)

// graceEnd returns when the grace period of a day's entries ends. The list of any day before then may have
// their rows.
func (a *Account) graceEnd(day string, method payment.MethodKind) time.Time {
	if !a.NotMonthly || method == payment.MethodPhone {
		return StartOf(day).AddDate(0, 0, monthlyGrace)
	}
	return StartOf(day).AddDate(0, 0, weeklyGrace)
}

// overdue reports whether the rows of a day's entries should have arrived: the day's list was last read after
// the grace period had ended, and no unknown list could have the rows.
func (a *Account) overdue(day string, method payment.MethodKind) bool {
	if a == nil || !a.Trusted {
		return false
	}
	read, end := a.Days[day], a.graceEnd(day, method)
	return read != nil && read.ReadAt.After(end) && firstDay(StartOf(day), end, a.unknown) == ""
}

// hiddenBy reports whether the rows of a day's entries may be in a list that cannot be read. cause is the error
// of that list, if it has one.
func (a *Account) hiddenBy(day string, method payment.MethodKind) (cause string, hidden bool) {
	if a == nil {
		return "", true
	}
	if failed := firstDay(StartOf(day), a.graceEnd(day, method), a.failed); failed != "" {
		return a.Days[failed].Failure.Error, true
	}
	return "", !a.Trusted
}
