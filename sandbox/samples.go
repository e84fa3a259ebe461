package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/gateway/gateways"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

// Sample is an event file for `sam local invoke`.
type Sample struct {
	// Function is the function's logical id in the template.
	Function, File, Does string
	event                any
}

// EnvFile is the name of the file that points a function at the sandbox.
const EnvFile = "env.json"

const samplePrice = 15_000

// WriteSamples sets up some orders, and writes to dir an environment and events
// with which real functions can work on them. Containers reach this machine at
// hostAddress. The sandbox's own reconcile and dispatch should be off.
func (s *Sandbox) WriteSamples(ctx context.Context, dir, hostAddress string) ([]Sample, error) {
	if !s.simulatesEveryGateway() || s.Settings.APIKey == "" || s.Settings.GatewaySecretID != "" {
		return nil, errors.New("the samples need the simulated gateways and a plain API key, so unset the gateways' keys, URLs and secret ids")
	}
	base, err := s.serveContainers(hostAddress)
	if err != nil {
		return nil, err
	}
	maker := sampleMaker{Sandbox: s, gateway: s.Gateways[string(gateways.All[0].Name())]}
	samples := maker.samples(ctx)
	if maker.err != nil {
		return nil, fmt.Errorf("setting up the sample orders: %w", maker.err)
	}

	err = cmp.Or(os.MkdirAll(dir, 0o750), writeFile(filepath.Join(dir, EnvFile), map[string]any{"Parameters": s.environment(base)}))
	for _, sample := range samples {
		err = cmp.Or(err, writeFile(filepath.Join(dir, sample.File), sample.event))
	}
	return samples, err
}

func writeFile(path string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	return cmp.Or(err, os.WriteFile(path, append(text, '\n'), 0o600))
}

// environment returns the functions' variables. It also lists those that must stay empty, because SAM would otherwise
// take their values from the user's shell.
func (s *Sandbox) environment(base string) map[string]string {
	settings := s.Settings
	environment := map[string]string{
		"ATTEMPTS_TABLE": settings.AttemptsTable, "LOCKS_TABLE": settings.LocksTable, dynamoDBEndpoint: base + "/dynamodb/",
		"API_KEY": settings.APIKey, "ORDER_PREFIX": settings.OrderPrefix, "RECOVERY_POLICY": string(settings.Policy),
		"PUBLIC_URL": s.URL, "EVENTS_URL": "", "STATEMENTS_BUCKET": "", "API_KEY_SECRET_ID": "", "GATEWAY_SECRET_ID": "", "EVENTS_SECRET_ID": "",
		"CONSOLE_OIDC_ISSUER": "", "CONSOLE_OIDC_CLIENT_SECRET_ID": "", "BUYER_KEY": settings.BuyerKey, "BUYER_KEY_SECRET_ID": "",
		"ALARM_TOPIC_ARN": "", "URGENT_ALARM_TOPIC_ARN": "", "MORNING_ALARM_TOPIC_ARN": "",
		"GATEWAY_TIMEOUT": settings.Timing.GatewayTimeout.String(), "LOCK_LEASE": settings.Timing.LockLease.String(),
		"STUCK_AFTER": settings.Timing.StuckAfter.String(), "WATCH_FOR": settings.Timing.WatchFor.String(),
	}
	for _, driver := range gateways.All {
		config := settings.Gateways[driver.Name()]
		url, keys := driver.Settings(&config)
		environment[url] = base + "/" + string(driver.Name())
		for name, key := range keys {
			if key != &config.WebhookKey && key != &config.Billing.WebhookKey { // the sample webhook is unsigned
				environment[name] = *key
			}
		}
	}
	return environment
}

// sampleMaker keeps the first error of the requests that it makes.
type sampleMaker struct {
	*Sandbox
	// gateway is the default gateway, at which the samples are paid.
	gateway *fakepg.Gateway
	err     error
}

func (m *sampleMaker) samples(ctx context.Context) []Sample {
	stuck := m.stuckOrder(ctx)
	open := m.order(ctx, "sample-open")
	ready := m.authenticate(ctx, m.order(ctx, "sample-ready"))
	readyNo, _ := payment.OrderNoOf(ready.OrderID)

	refunded := m.authenticate(ctx, m.order(ctx, "sample-refunded"))
	m.send("confirm", m.confirm(ctx, refunded), new(wire.Confirmed))
	refundedNo, _ := payment.OrderNoOf(refunded.OrderID)
	refunded, err := m.gateway.ConsoleRefund(refunded.Key, 5000)
	m.err = cmp.Or(m.err, err)
	if m.err != nil {
		return nil
	}
	notice := m.gateway.Webhooks(m.gateway, refunded, refunded.Cancels[0])[0]

	now := m.clock.Now()
	create := wire.CreateOrder{Reference: "cart-1", Amount: samplePrice, Name: "제주 감귤 3kg"}
	return append([]Sample{
		{"OrdersFunction", "create-order.json", "creates an order", m.request(ctx, "POST /orders", "", create)},
		{"PrepareFunction", "prepare.json", "opens an attempt", m.request(ctx, "POST /payments/prepare", "", wire.Prepare{OrderNo: open})},
		{"ConfirmFunction", "confirm.json", "pays " + readyNo + " once, however often you send it", m.confirm(ctx, ready)},
		{"OrdersFunction", "get-order.json", "reads that order", m.request(ctx, "GET /orders/{orderNo}", readyNo, nil)},
		{"ReconcileFunction", "schedule.json", "net-cancels " + stuck + ", which is charged and stuck",
			events.EventBridgeEvent{Version: "0", DetailType: "Scheduled Event", Source: "aws.events", Time: now.UTC(), Detail: json.RawMessage("{}")}},
		{"WebhookFunction", m.gateway.Name() + "-webhook.json", "tells of a console refund of " + refundedNo,
			m.request(ctx, "POST /webhooks/{gateway}", m.gateway.Name(), json.RawMessage(notice.Body))},
		{"DispatchFunction", "stream.json", "then records that refund", streamEventOf("ORDER#"+refundedNo, "ORDER")},
		{"AuditFunction", "audit.json", "audits today", map[string]string{"day": now.In(clock.KST).Format(time.DateOnly)}},
		{"StatementsFunction", "statement.json", "stores a request for last month's statement",
			m.request(ctx, "POST /statements/{month}", string(books.MonthOf(now).Previous()), nil)},
		{"BillingFunction", "create-card.json", "makes a card for the gateway's window",
			m.request(ctx, "POST /cards", "", wire.CreateCard{Reference: "card-1", CustomerID: "member-1"})},
		{"ConsoleFunction", "console.json", "serves the page that says how to set the console up", m.request(ctx, "GET /console", "", nil)},
	}, m.beginSamples(ctx)...)
}

// beginSamples has a prepare for each gateway that prepare must call.
func (m *sampleMaker) beginSamples(ctx context.Context) (samples []Sample) {
	for _, driver := range gateways.All {
		if name := string(driver.Name()); m.Gateways[name].Traits().Begins {
			_, title := driver.Title()
			event := m.request(ctx, "POST /payments/prepare", "", wire.Prepare{OrderNo: m.order(ctx, "sample-"+name), Gateway: driver.Name()})
			samples = append(samples, Sample{"PrepareFunction", "prepare-" + name + ".json", "opens an attempt by a call to " + title, event})
		}
	}
	return samples
}

// stuckOrder is charged by a confirm that dies, long enough ago for reconcile to act at once.
func (m *sampleMaker) stuckOrder(ctx context.Context) string {
	ago := m.Settings.Timing.StuckAfter + time.Minute
	m.clock.move(-ago)
	defer m.clock.move(ago)
	orderNo := m.order(ctx, "sample-stuck")
	confirm := m.confirm(ctx, m.authenticate(ctx, orderNo))
	m.gateway.Inject(fakepg.Fault{Kind: fakepg.Crash, Op: fakepg.OpApprove, OrderID: orderNo})
	if _, err := m.handle("confirm", confirm); !errors.Is(err, errKilled) {
		m.err = cmp.Or(m.err, errors.New("the confirm that was meant to die did not"))
	}
	return orderNo
}

func (m *sampleMaker) order(ctx context.Context, reference string) string {
	var order wire.Order
	lifetime := wire.Whole(payment.MaxLifetime / time.Second)
	// Tables that outlive the sandbox may hold the samples of an earlier one.
	reference += "-" + m.clock.Now().Format("150405.000")
	m.send("orders", m.request(ctx, "POST /orders", "", wire.CreateOrder{Reference: reference, Amount: samplePrice, Name: "제주 감귤 3kg", ExpiresIn: &lifetime}), &order)
	return order.OrderNo
}

func (m *sampleMaker) authenticate(ctx context.Context, orderNo string) fakepg.Payment {
	var prepared wire.Prepared
	m.send("prepare", m.request(ctx, "POST /payments/prepare", "", wire.Prepare{OrderNo: orderNo, Gateway: payment.GatewayName(m.gateway.Name())}), &prepared)
	return m.gateway.Authenticate(fakepg.Purchase{OrderID: prepared.PGOrderID, Amount: samplePrice, Method: fakepg.Card, NeverLapses: true})
}

func (m *sampleMaker) confirm(ctx context.Context, p fakepg.Payment) events.APIGatewayV2HTTPRequest {
	return m.request(ctx, "POST /payments/confirm", "", m.gateway.Callback(p))
}

// request returns the event for a route. id fills its one path parameter, if it has one.
func (m *sampleMaker) request(ctx context.Context, routeKey, id string, body any) events.APIGatewayV2HTTPRequest {
	method, path, _ := strings.Cut(routeKey, " ")
	path, parameter, _ := strings.Cut(strings.TrimSuffix(path, "}"), "{")
	var encoded []byte
	if body != nil {
		encoded = fakepg.JSON(0, body).Body
	}
	r, err := http.NewRequestWithContext(ctx, method, m.URL+path+id, bytes.NewReader(encoded))
	if err != nil {
		m.err = cmp.Or(m.err, err)
		return events.APIGatewayV2HTTPRequest{}
	}
	r.SetPathValue(parameter, id)
	r.Header.Set("Content-Type", "application/json")
	if parameter != "gateway" {
		r.Header.Set("Authorization", "Bearer "+strings.Fields(m.Settings.APIKey)[0])
	}
	return eventOf(routeKey, r, encoded)
}

func (m *sampleMaker) send(function string, event events.APIGatewayV2HTTPRequest, into any) {
	resp, err := m.handle(function, event)
	if err == nil && resp.StatusCode/100 != 2 {
		err = fmt.Errorf("%s answered %s", event.RouteKey, resp.Body)
	}
	m.err = cmp.Or(m.err, err, json.Unmarshal([]byte(resp.Body), into))
}
