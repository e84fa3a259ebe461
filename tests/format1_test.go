package tests

import (
	"encoding/json"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit/fakeaws"
)

// released is a stack as the first release (commit 32ef5fe) left it, with an order
// in every state. That release wrote the fixtures, so they never change.
type released struct {
	At time.Time
	// Orders holds the orders by reference. Each reference describes what happened to its order.
	Orders map[string]struct {
		// Order is what the release answered for it.
		Order         json.RawMessage
		CheckoutToken string
		Confirm       object
		// Decided holds the requests that had a final outcome, with the exact answers that the release gave.
		Decided []struct {
			Path, Answer string
			Request      object
			Status       int
		}
	}
	GatewayPayments []fakepg.Payment
	GatewayLedger   fakepg.Entries
	Items           map[string][]json.RawMessage
}

// loadFirstRelease puts the first release's items into w's tables. It returns the fixture, and each order's first
// attempt by reference.
func (w *world) loadFirstRelease() (released, map[string]*attempt) {
	w.t.Helper()
	var old released
	fixture := []byte(readFile(w.t, "testdata/format1-"+w.gateway.Name()+".json"))
	require.NoError(w.t, json.Unmarshal(fixture, &old))
	w.clock.Advance(old.At.Sub(w.clock.Now()))
	w.gateway.Load(old.GatewayPayments, old.GatewayLedger)
	for kind, table := range map[string]string{"attempts": w.store.Attempts, "locks": w.store.Locks} {
		for _, raw := range old.Items[kind] {
			item, err := attributevalue.UnmarshalMapJSON(raw)
			require.NoError(w.t, err)
			_, err = fakeaws.Client().PutItem(w.t.Context(), &dynamodb.PutItemInput{TableName: &table, Item: item})
			require.NoError(w.t, err)
		}
	}
	attempts := map[string]*attempt{}
	for reference, stored := range old.Orders {
		s := &sale{world: w}
		require.NoError(w.t, json.Unmarshal(stored.Order, &s.Order))
		s.CheckoutToken = stored.CheckoutToken
		attempts[reference] = &attempt{sale: s, id: s.Attempts[0].PGOrderID, key: s.Attempts[0].PaymentKey, fields: stored.Confirm}
	}
	return old, attempts
}

// requireIncludes asserts that got has every field and element of want. got may have more.
func requireIncludes(t *testing.T, want, got any, path string) {
	t.Helper()
	switch want := want.(type) {
	case map[string]any:
		require.IsType(t, want, got, path)
		for name, value := range want {
			if name == "findings" {
				continue // not stored: the findings that are safe are worked out on each read
			}
			requireIncludes(t, value, got.(map[string]any)[name], path+"."+name)
		}
	case []any:
		require.GreaterOrEqual(t, len(got.([]any)), len(want), path)
		if _, isText := append(want, nil)[0].(string); isText {
			require.Subset(t, got, want, path)
			return
		}
		for i := range want {
			requireIncludes(t, want[i], got.([]any)[i], path)
		}
	default:
		require.Equal(t, want, got, path)
	}
}

func (old released) replays(w *world) {
	w.t.Helper()
	for reference, stored := range old.Orders {
		for _, decided := range stored.Decided {
			require.Equal(w.t, decided.Answer, string(w.call(post, decided.Path, decided.Request).is(decided.Status).Body), reference)
		}
	}
}

func TestFormat1_OpensWholeAndIsNotWrittenByReading(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(t *testing.T, w *world) {
		old, attempts := w.loadFirstRelease()
		entries := map[string][]string{
			"paid": {"charge 15000"}, "refund not sent": {"charge 15000"}, "refund unanswered": {"charge 15000"}, "refund given up": {"charge 15000"},
			"refunded":           {"charge 15000", "refund -15000"},
			"refunded in parts":  {"charge 15000", "refund -1000", "refund -4000 by hand", "refund -2000"},
			"net-cancelled":      {"charge 15000 no sale", "return -15000 no sale"},
			"deposited twice":    {"charge 15000", "deposit_reversal -15000", "charge 15000"},
			"stray":              {"charge 15000 no sale"},
			"stray paid by hand": {"charge 15000 no sale", "return -15000 by hand no sale"},
			"vouched transfer":   {"charge 15000", "refund -3000 by hand"},
			"vouched cancel":     {"charge 15000", "refund -3000 by hand"},
		}
		require.Len(t, attempts, 21)
		require.Zero(t, writes(w.aws.during(func() {
			for reference, a := range attempts {
				var want any
				require.NoError(t, json.Unmarshal(old.Orders[reference].Order, &want))
				// The time at which an empty account was closed is no longer on the attempt, because no money moved. The order's
				// events have that time.
				if reference == "account closed" {
					delete(want.(map[string]any)["attempts"].([]any)[0].(map[string]any)["reversal"].(map[string]any), "returnedAt")
				}
				requireIncludes(t, want, decode[any](w.call(get, a.path(""), nil).is(http.StatusOK)), reference)
				a.recorded(entries[reference]...)
				require.Len(t, a.events().Events, a.Sequence)
				require.Equal(t, []string{a.OrderNo}, w.list("reference="+url.QueryEscape(reference)))
			}
			old.replays(w)
		})))
	})
}

func TestFormat1_SettlesAndRefunds(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		old, attempts := w.loadFirstRelease()
		before := map[string][]wire.Entry{}
		for reference, a := range attempts {
			before[reference] = a.read().Entries
		}

		// The first release's locks, references and claims on payment keys still apply.
		attempts["confirming"].confirm().is(http.StatusConflict)
		again := w.order(object{"reference": "paid"})
		require.Equal(t, attempts["paid"].OrderNo, again.OrderNo)
		thief := w.order().authenticate()
		thief.confirmWith(thief.withPaymentKey(attempts["paid"].key)).is(http.StatusUnprocessableEntity, "payment_key_used")
		require.Equal(t, []string{attempts["paid"].OrderNo}, w.list("paymentKey="+attempts["paid"].key))

		attempts["ready"].confirm().is(http.StatusOK)
		attempts["refund given up"].refund("r2", 3000).is(http.StatusGone, "needs_review")
		w.succeedsAtGateway(w.gateway.Deposit(attempts["waiting"].key))
		w.passInSteps(20*time.Minute, 5*time.Minute)
		attempts["confirming"].ends("OPEN", price, -price)
		attempts["overdue"].ends("EXPIRED", price, -price)
		attempts["waiting"].ends("PAID", price)
		attempts["account closing"].ends("CANCELED")
		attempts["refund not sent"].ends("PARTIALLY_REFUNDED", price, -3000)
		attempts["refund unanswered"].ends("PARTIALLY_REFUNDED", price, -3000)
		attempts["vouched cancel"].recorded("charge 15000", "refund -3000 by hand", "correction 3000 by hand", "refund -3000")

		attempts["vouched transfer"].refund("r2", 3000).is(http.StatusOK)
		attempts["vouched transfer"].recorded("charge 15000", "refund -3000 by hand", "refund -3000")
		attempts["refunded in parts"].refund("r3", 8000).is(http.StatusOK)
		attempts["refunded in parts"].ends("REFUNDED", price, -1000, -2000, -8000)
		attempts["deposited twice"].refund("r1", 1000, withAccount).is(http.StatusOK)

		// The first release kept no note of a cancel with no reply, so one may be in flight for another hour.
		attempts["stray"].resolve("paid_by_hand").is(http.StatusBadRequest)
		w.pass(watchFor)
		attempts["stray"].resolve("paid_by_hand").is(http.StatusOK)

		w.passInSteps(2*watchFor, watchFor)
		for reference, a := range attempts {
			a.sync().is(http.StatusOK)
			a.hasOpenCases()
			var held int64
			for i, e := range a.read().Entries {
				if i < len(before[reference]) {
					require.Equal(t, before[reference][i], e, reference)
				}
				if e.Via == wire.ViaGateway {
					held += int64(e.Amount)
				}
			}
			require.Equal(t, w.gateway.Entries(a.OrderNo).Net(), held, reference)
		}
		old.replays(w)
		report, _ := w.audit(today)
		require.Equal(t, audit.Clean, report.Status, "%+v", report.Differences)
		require.Zero(t, w.published(telemetry.BrokenRecords))
	})
}
