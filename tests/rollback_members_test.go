package tests

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
)

// These are the scenarios of TestRollback in which today's code has written subscriptions of each kind.

// weeklyMember starts a weekly subscription, whose customer id and order name are both name.
func (w *world) weeklyMember(name string, changes ...object) *membership {
	w.t.Helper()
	terms := object{"interval": "week", "orderName": name, "startsAt": w.clock.Now()}
	return w.registered(object{"customerId": name}).subscribe(terms.with(changes...))
}

// paidSince returns the money that the gateway holds for the orders of that name, from a day on. Each payment is given
// as its day and its balance, so "0:9900 7:9900" is a payment on that day and another a week later. dayZero must be
// 09:00 in Korea.
func (w *world) paidSince(dayZero time.Time, name string) string {
	payments := w.gateway.Charges()
	slices.SortFunc(payments, func(a, b fakepg.Payment) int { return a.PaidAt.Compare(b.PaidAt) })
	var paid []string
	for _, p := range payments {
		if since := p.PaidAt.Sub(dayZero) + 9*time.Hour; p.OrderName == name && p.Balance > 0 && since >= 0 {
			paid = append(paid, fmt.Sprintf("%d:%d", since/day, p.Balance))
		}
	}
	return strings.Join(paid, " ")
}

func rollBackPlainMembers(t *testing.T, w *world, rollBack func() *releasedStack) {
	dayZero := w.clock.Now()
	w.weeklyMember("trial", object{"startsAt": dayZero.Add(10 * day)})
	declinedTrial := w.weeklyMember("declined trial", object{"startsAt": dayZero.Add(week)})
	w.weeklyMember("rise").change("/price", object{"amount": 12_000, "consentedAt": dayZero}).is(http.StatusOK)
	retried, stillDeclined := w.weeklyMember("paid by a retry"), w.weeklyMember("declined retry")
	w.weeklyMember("link").change("/link", object{}).is(http.StatusOK)
	declined := []*membership{declinedTrial, retried, stillDeclined}
	for _, m := range declined {
		m.card.declines(lowFunds)
	}
	laterRise := w.weeklyMember("later rise")
	w.tick(week)
	laterRise.change("/price", object{"amount": 12_000, "consentedAt": w.clock.Now()}).is(http.StatusOK)
	stillDeclined.change("/retry", object{"retryId": "1"}).is(http.StatusPaymentRequired)
	for _, m := range declined {
		m.card.declines("")
	}
	retried.change("/retry", object{"retryId": "1"}).is(http.StatusOK)

	old := rollBack()
	old.advanceByDays(dayZero, dayZero.Add(15*day))
	old.rollForward()
	w.tick(dayZero.Add(3 * week).Sub(w.clock.Now()))
	for name, want := range map[string]string{
		"trial":           "10:9900 21:9900", // today's schedule runs only on day 21, four days after this renewal was due
		"declined trial":  "8:9900 14:9900 21:9900",
		"rise":            "0:9900 7:12000 14:12000 21:12000",
		"later rise":      "0:9900 7:9900 14:12000 21:12000",
		"paid by a retry": "0:9900 7:9900 14:9900 21:9900",
		"declined retry":  "0:9900 8:9900 14:9900 21:9900",
		"link":            "0:9900 7:9900 14:9900 21:9900",
	} {
		assert.Equal(t, want, w.paidSince(dayZero, name), name)
	}
}

func rollBackNewFeatures(t *testing.T, w *world, rollBack func() *releasedStack) {
	dayZero := w.clock.Now()
	w.weeklyMember("plain")
	newer := map[string]*membership{
		"product":  w.weeklyMember("product", object{"product": "club"}),
		"imported": w.weeklyMember("imported", object{"startsAt": "", "paidThrough": dayZero.Add(week)}),
	}
	for name, change := range map[string]struct {
		route string
		body  object
	}{
		"paused":     {"/pause", object{"until": dayZero.Add(8 * day)}},
		"free time":  {"/extend", object{"to": dayZero.Add(8 * day)}},
		"plan later": {"/plan", object{"changeId": "1", "when": "period_end", "amount": 5000}},
	} {
		newer[name] = w.weeklyMember(name)
		newer[name].change(change.route, change.body).is(http.StatusOK)
	}
	// After one day, six of the week's seven days are credited: 8,485.7 won, rounded up.
	newer["plan now"] = w.weeklyMember("plan now")
	credited := newer["plan now"].latest()
	w.tick(day)
	newer["plan now"].change("/plan", object{"changeId": "1", "when": "now", "amount": 20_000, "consentedAt": w.clock.Now()}).is(http.StatusOK)

	old := rollBack()
	old.advanceByDays(dayZero, dayZero.Add(9*day))
	require.Equal(t, "0:9900 7:9900", w.paidSince(dayZero, "plain"))
	for name, m := range newer {
		old.call(get, m.path(""), nil).is(http.StatusServiceUnavailable)
		assert.Empty(t, w.paidSince(dayZero.Add(2*day), name), "the released code charged %q", name)
	}
	(&sale{old.world, credited.Order}).refund("r1", fee).is(http.StatusServiceUnavailable)
	require.NotEmpty(t, old.brokenRecordAlarms())

	old.rollForward()
	w.tick(dayZero.Add(9 * day).Sub(w.clock.Now()))
	for name, want := range map[string]string{
		"product": "0:9900 9:9900", "imported": "9:9900", "paused": "0:9900 9:9900", "free time": "0:9900 9:9900",
		"plan later": "0:9900 9:5000", "plan now": "0:9900 1:11514 9:20000",
	} {
		assert.Equal(t, want, w.paidSince(dayZero, name), name)
	}
	credited.refund("r2", 1415).is(http.StatusUnprocessableEntity)
	credited.refund("r3", 1414).is(http.StatusOK)
}
