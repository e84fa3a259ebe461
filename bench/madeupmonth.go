package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"hanbeon/sandbox"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

// madeUpMonth is an HTTP server that stands in for DynamoDB and for Toss's settlement list. It answers with copies of
// one real order, spread over a month. With that many stored orders, the emulator would be the bottleneck.
type madeUpMonth struct {
	month   books.Month
	entries int
	// item is the real order as stored, with TIME in place of each time. orderNo and key are its number and payment key.
	item, orderNo, key string
}

var storedTime = regexp.MustCompile(`\d{4}-\d\d-\d\dT[^"]+`)

func newMadeUpMonth(ctx context.Context, r *rig, month books.Month, entries int) madeUpMonth {
	c := r.newCheckout(ctx)
	must(r.shop.Do(ctx, http.MethodPost, "/payments/confirm", c.body, new(wire.Confirmed)))
	var stored struct{ Item json.RawMessage }
	try(json.Unmarshal(askEmulator(ctx, "GetItem", fmt.Appendf(nil, `{"TableName":%q,"Key":{"pk":{"S":"ORDER#%s"},"sk":{"S":"ORDER"}}}`, r.store.Attempts, c.orderNo)), &stored))
	return madeUpMonth{month, entries, storedTime.ReplaceAllString(string(stored.Item), "TIME"), c.orderNo, c.body["paymentKey"].(string)}
}

func askEmulator(ctx context.Context, operation string, body []byte) []byte {
	req := must(http.NewRequestWithContext(ctx, http.MethodPost, sandbox.EmulatorURL(), bytes.NewReader(body)))
	req.Header = http.Header{"X-Amz-Target": {"DynamoDB_20120810." + operation}, "Content-Type": {"application/x-amz-json-1.0"}}
	resp, err := http.DefaultClient.Do(req)
	try(err)
	defer resp.Body.Close()
	return must(io.ReadAll(resp.Body))
}

func (m madeUpMonth) gap() time.Duration {
	return m.month.End().Sub(m.month.Start()) / time.Duration(m.entries)
}

func (m madeUpMonth) nth(i int) (orderNo string, at time.Time) {
	at = m.month.Start().Add(time.Duration(i) * m.gap())
	return payment.NewOrderNo("SHOP", at, uint16(i)), at
}

// firstAt is the number of the first order at or after a time.
func (m madeUpMonth) firstAt(t time.Time) int {
	if !t.After(m.month.Start()) {
		return 0
	}
	return min(int((min(t.Sub(m.month.Start()), 40*24*time.Hour)+m.gap()-1)/m.gap()), m.entries)
}

func (m madeUpMonth) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	body := must(io.ReadAll(req.Body))
	switch _, operation, _ := strings.Cut(req.Header.Get("X-Amz-Target"), "."); operation {
	case "": // not a call to DynamoDB, so a call to Toss
		m.settlements(w, req)
	case "Query":
		m.events(w, body)
	case "BatchGetItem":
		m.orders(w, body)
	default:
		_, _ = w.Write(askEmulator(req.Context(), operation, body))
	}
}

type attributes = map[string]struct{ S string }

// events answers a query of the list of events. Each order has one event, and all are in the first shard.
func (m madeUpMonth) events(w io.Writer, body []byte) {
	var query struct {
		ExpressionAttributeValues, ExclusiveStartKey attributes
		Limit                                        int
	}
	try(json.Unmarshal(body, &query))
	bound := func(name string) int {
		if millis, err := strconv.ParseInt(query.ExpressionAttributeValues[name].S, 10, 64); err == nil {
			return m.firstAt(time.UnixMilli(millis))
		}
		return m.entries
	}
	first, end := bound(":low"), bound(":high")
	if after := query.ExclusiveStartKey["next"].S; after != "" {
		first = must(strconv.Atoi(after))
	}
	var items []string
	for i := first; query.ExpressionAttributeValues[":partition"].S == "EVENT#0" && i < min(end, first+query.Limit); i++ {
		orderNo, at := m.nth(i)
		items = append(items, fmt.Sprintf(`{"pk":{"S":"ORDER#%s"},"sk":{"S":"EVENT#000001"},"listSK":{"S":"%013d#%[1]s"}}`, orderNo, at.UnixMilli()))
	}
	next := ""
	if len(items) == query.Limit {
		next = fmt.Sprintf(`,"LastEvaluatedKey":{"next":{"S":"%d"}}`, first+len(items))
	}
	fmt.Fprintf(w, `{"Items":[%s]%s}`, strings.Join(items, ","), next)
}

func (m madeUpMonth) orders(w io.Writer, body []byte) {
	var batch struct {
		RequestItems map[string]struct{ Keys []attributes }
	}
	try(json.Unmarshal(body, &batch))
	for table, wanted := range batch.RequestItems {
		var items []string
		for _, key := range wanted.Keys {
			orderNo := strings.TrimPrefix(key["pk"].S, "ORDER#")
			at := must(time.ParseInLocation("060102150405", strings.Split(orderNo, "-")[1], clock.KST)).Format(time.RFC3339)
			item := fmt.Sprintf(`{"pk":{"S":"ORDER#%s"},"sk":{"S":"EVENT#000001"},"format":{"N":"2"},"at":{"S":%q}}`, orderNo, at)
			if key["sk"].S == "ORDER" {
				item = strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(m.item, m.orderNo, orderNo), m.key, paymentKeyOf(orderNo)), "TIME", at)
			}
			items = append(items, item)
		}
		fmt.Fprintf(w, `{"Responses":{%q:[%s]}}`, table, strings.Join(items, ","))
	}
}

func paymentKeyOf(orderNo string) string { return "tviva2026" + orderNo }

func (m madeUpMonth) settlements(w io.Writer, req *http.Request) {
	query := req.URL.Query()
	day, page, size := books.StartOf(query.Get("startDate")), must(strconv.Atoi(query.Get("page"))), must(strconv.Atoi(query.Get("size")))
	first := m.firstAt(day) + (page-1)*size
	var rows []string
	for i := first; i < min(first+size, m.firstAt(day.AddDate(0, 0, 1))); i++ {
		orderNo, at := m.nth(i)
		rows = append(rows, fmt.Sprintf(`{"paymentKey":%q,"transactionKey":"%032X","orderId":"%s_1","method":"카드","amount":%d,"fee":495,"vat":45,"payOutAmount":14505,"approvedAt":%q,"paidOutDate":%q}`,
			paymentKeyOf(orderNo), i, orderNo, price, at.Format(time.RFC3339), clock.DayOf(at.AddDate(0, 0, 5))))
	}
	fmt.Fprintf(w, "[%s]", strings.Join(rows, ","))
}
