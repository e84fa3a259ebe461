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
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/fakeaws"
)

type item = map[string]types.AttributeValue

// writeCost is the write units of one request.
type writeCost struct{ tables, indexes int }

// meter applies DynamoDB's billing rules to the writes that it is shown.
type meter struct {
	mu      sync.Mutex
	indexes []types.GlobalSecondaryIndex
	stored  map[string]item
	// units has an entry for each write.
	units   []writeCost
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

	var total writeCost
	add := func(w *write, unitsPerKB int) {
		var after item
		key := w.Key
		if w.Item != nil {
			after, key = must(attributevalue.UnmarshalMapJSON(w.Item)), w.Item
		}
		k := must(attributevalue.UnmarshalMapJSON(key))
		id := fmt.Sprint(w.TableName, k["pk"], k["sk"])
		before := m.stored[id]
		size := max(testkit.ItemSize(before), testkit.ItemSize(after))
		total.tables += unitsPerKB * ((size + 1023) / 1024)
		total.indexes += m.indexUnits(before, after)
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
	for _, each := range request.TransactItems { // a transaction costs twice as much
		if each.Put != nil {
			add(each.Put, 2)
		} else {
			add(each.Delete, 2)
		}
	}
	if total.tables > 0 {
		m.units = append(m.units, total)
	} else {
		m.reads++
	}
}

// indexUnits counts one unit for each index entry that is added or removed. The indexes hold only keys, so an entry is always
// under 1 KB, and a write that changes no index key costs nothing.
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
	try(json.Unmarshal(fakeaws.Template().Resources["AttemptsTable"].Properties, &table))
	return &meter{indexes: table.GlobalSecondaryIndexes, stored: map[string]item{}}
}

// paidOrderWrites follows one paid order, with the gateway's webhook and its event. It returns what each write cost.
func paidOrderWrites(ctx context.Context, method payment.Method, buyer wire.Buyer) *meter {
	m := newMeter()
	shop := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer shop.Close()
	r := newRig(ctx, sandbox.Options{}, map[string]string{"EVENTS_URL": shop.URL}, m.watch)
	defer r.Close()

	m.units, m.reads = nil, 0 // leave out the calls with which the sandbox added its staff
	c := r.newCheckoutWith(ctx, method, buyer)
	must(r.shop.Do(ctx, http.MethodPost, "/payments/confirm", c.body, new(wire.Confirmed)))
	r.Wait()
	return m
}

func (m *meter) total() (total int) {
	for _, units := range m.units {
		total += units.tables + units.indexes
	}
	return total
}

func writeUnits(ctx context.Context) {
	m := paidOrderWrites(ctx, "", wire.Buyer{})
	steps := []string{"create", "prepare", "phase 1", "phase 2", "event delivered"}
	check(len(m.units) == len(steps), "a paid order took %d writes", len(m.units))
	for i, units := range m.units {
		fmt.Printf("%-16s %2d in the tables, %d in the indexes\n", steps[i], units.tables, units.indexes)
	}
	fmt.Printf("%d write units and %d reads; the largest item has %d bytes\n", m.total(), m.reads, m.largest)
	fmt.Printf("%d write units with a buyer's name, phone number and e-mail address\n", paidOrderWrites(ctx, "", sampleBuyer).total())
}
