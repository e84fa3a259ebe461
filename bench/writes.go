package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"sync"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit"
)

type item = map[string]types.AttributeValue

// meter applies DynamoDB's billing rules to the writes that it is shown.
type meter struct {
	mu      sync.Mutex
	indexes []types.GlobalSecondaryIndex
	stored  map[string]item
	// units has an entry for each write: the table's, and the indexes'.
	units   [][2]int
	largest int
	reads   int
}

func (m *meter) watch(body []byte) {
	type write struct {
		TableName string
		Item, Key json.RawMessage
	}
	var request struct {
		write
		TransactItems []struct{ Put, Delete *write }
	}
	try(json.Unmarshal(body, &request))
	m.mu.Lock()
	defer m.mu.Unlock()

	var total [2]int
	add := func(w *write, cost int) {
		var after item
		key := w.Key
		if w.Item != nil {
			after, key = must(attributevalue.UnmarshalMapJSON(w.Item)), w.Item
		}
		k := must(attributevalue.UnmarshalMapJSON(key))
		id := fmt.Sprint(w.TableName, k["pk"], k["sk"])
		before := m.stored[id]
		size := max(testkit.ItemSize(before), testkit.ItemSize(after))
		total[0], total[1] = total[0]+cost*((size+1023)/1024), total[1]+m.indexUnits(before, after)
		m.stored[id], m.largest = after, max(m.largest, size)
	}
	// The heartbeat, the audits, the count of sales and the backfill are written whatever the orders do.
	for _, kind := range []string{"HEARTBEAT", "AUDIT#", "SALES", "BACKFILL"} {
		if bytes.Contains(request.Item, []byte(kind)) {
			return
		}
	}
	if request.Item != nil {
		add(&request.write, 1)
	}
	for _, each := range request.TransactItems {
		if each.Put != nil {
			add(each.Put, 2)
		} else {
			add(each.Delete, 2)
		}
	}
	if total[0] > 0 {
		m.units = append(m.units, total)
	} else {
		m.reads++
	}
}

// indexUnits is one for each entry that is added or removed. The indexes hold
// only keys, so an entry is always under 1 KB, and is untouched unless they change.
func (m *meter) indexUnits(before, after item) (units int) {
	for _, index := range m.indexes {
		partition, sort := *index.KeySchema[0].AttributeName, *index.KeySchema[1].AttributeName
		if reflect.DeepEqual([]any{before[partition], before[sort]}, []any{after[partition], after[sort]}) {
			continue
		}
		for _, it := range []item{before, after} {
			if it[partition] != nil {
				units++
			}
		}
	}
	return units
}

func newMeter() *meter {
	var table dynamodb.CreateTableInput
	try(json.Unmarshal(testkit.Template().Resources["AttemptsTable"].Properties, &table))
	return &meter{indexes: table.GlobalSecondaryIndexes, stored: map[string]item{}}
}

// paidOrderWrites follows one paid order, with the gateway's webhook and its event. It returns what each write cost.
func paidOrderWrites(ctx context.Context, method payment.Method, buyer wire.Buyer) *meter {
	m := newMeter()
	shop := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer shop.Close()
	r := newRig(ctx, sandbox.Options{}, map[string]string{"EVENTS_URL": shop.URL}, m.watch)
	defer r.Close()

	m.units, m.reads = nil, 0 // the sandbox has added its staff
	c := r.newCheckoutWith(ctx, method, buyer)
	must(r.shop.Do(ctx, http.MethodPost, "/payments/confirm", c.body, new(wire.Confirmed)))
	r.Wait()
	return m
}

func (m *meter) total() (total int) {
	for _, units := range m.units {
		total += units[0] + units[1]
	}
	return total
}

var sampleBuyer = wire.Buyer{Name: "홍길동", Phone: "010-0000-1234", Email: "gildong@example.com"}

func writeUnits(ctx context.Context) {
	m := paidOrderWrites(ctx, "", wire.Buyer{})
	steps := []string{"create", "prepare", "phase 1", "phase 2", "event delivered"}
	check(len(m.units) == len(steps), "a paid order took %d writes", len(m.units))
	for i, units := range m.units {
		fmt.Printf("%-16s %2d in the tables, %d in the indexes\n", steps[i], units[0], units[1])
	}
	fmt.Printf("%d write units and %d reads; the largest item has %d bytes\n", m.total(), m.reads, m.largest)
	fmt.Printf("%d write units with a buyer's name, phone number and e-mail address\n", paidOrderWrites(ctx, "", sampleBuyer).total())
}

// waitingAccount follows an order whose virtual account is never funded, from its creation until it is at rest.
func waitingAccount(ctx context.Context) {
	m := newMeter()
	shop := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer shop.Close()
	r := newRig(ctx, sandbox.Options{RealTiming: true}, map[string]string{"EVENTS_URL": shop.URL}, m.watch)
	defer r.Close()

	m.units = nil // the sandbox has added its staff
	c := r.newCheckout(ctx)
	c.body["paymentKey"] = r.toss.Authenticate(fakepg.Purchase{OrderID: c.body["orderId"].(string), Amount: price, Method: fakepg.VirtualAccount}).Key
	must(r.shop.Do(ctx, http.MethodPost, "/payments/confirm", c.body, new(wire.Confirmed)))
	try(r.MoveClock(ctx, r.Now().AddDate(0, 0, 8)))
	order := must(testkit.TablesOver(r.store).Orders.Get(ctx, c.orderNo))
	check(order.Status() == payment.OrderExpired && order.Due().At().IsZero(), "the order is %s, or not at rest", order.Status())
	fmt.Printf("%d write units in %d writes, and %d calls to the gateway; the largest item has %d bytes\n", m.total(), len(m.units), len(r.toss.Calls(c.orderNo)), m.largest)
}
