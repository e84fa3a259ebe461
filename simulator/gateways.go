package simulator

import (
	"slices"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/twins"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gateways"
	"hanbeon/shared/payments/payment"
)

// The simulator knows no gateway by name. It plays every gateway that is registered, and asks the simulated twin what
// that gateway can do (see [fakepg.Traits]).

// gatewayNames lists the gateways in a fixed order, so that a seed reproduces a run.
var gatewayNames = func() (names []string) {
	for _, driver := range gateways.All {
		names = append(names, string(driver.Name()))
	}
	return names
}()

// longestGatewayLag is the most that a look-up can be behind, under the quirks that delay it.
const longestGatewayLag = 4 * time.Minute

func twinOf(name string) twins.Twin { return twins.All[payment.GatewayName(name)] }

// cardGatewayName is the gateway at which cards are saved, and cardSaver is its twin.
var cardGatewayName, cardSaver = func() (string, fakepg.CardSaver) {
	for _, name := range gatewayNames {
		if saver, ok := twinOf(name).Protocol.(fakepg.CardSaver); ok {
			return name, saver
		}
	}
	panic("no simulated gateway saves cards")
}()

func (w *world) cardGateway() *fakepg.Gateway { return w.gateways[cardGatewayName] }

func (w *world) anyGateway() *fakepg.Gateway {
	g := w.gateways[pick(w.rng, gatewayNames...)]
	if w.cash != nil && !g.Traits().IssuesReceipts && (w.restores != nil || w.chance(0.8)) {
		return w.anyGateway()
	}
	return g
}

// addGateway starts a simulated gateway with random quirks, and points its real adapter at it by host name.
func (w *world) addGateway(name string) {
	twin := twinOf(name)
	g := fakepg.New(twin.Protocol, func() time.Time { return w.now }, w.rng.Uint64)
	// Restrictions are rare, because a gateway that refuses refunds leaves most of the refund code untested.
	g.SetQuirks(slices.Concat(w.someOf(g.Quirks().Open, 0.5), w.someOf(g.Quirks().Restrictions, 0.05))...)
	g.SetLag(pick(w.rng, 2*time.Second, fakepg.DefaultLag, longestGatewayLag))
	g.Notify = func(hook fakepg.Webhook) { w.sendWebhook(name, hook) }
	w.gateways[name] = g
	w.configs[payment.GatewayName(name)] = gateway.Config{
		URL: "http://" + name, ClientKey: twin.ClientKey, SecretKey: twin.SecretKey, WebhookKey: g.Traits().WebhookKey,
	}
}

func (w *world) someOf(quirks []fakepg.Quirk, chanceOfEach float64) (drawn []fakepg.Quirk) {
	for _, quirk := range quirks {
		if w.chance(chanceOfEach) {
			drawn = append(drawn, quirk)
		}
	}
	return drawn
}

// quirksOf returns the quirks that are on.
func quirksOf(g *fakepg.Gateway) []fakepg.Quirk {
	return slices.DeleteFunc(g.Quirks().All(), func(q fakepg.Quirk) bool { return !g.Has(q) })
}

func addQuirks(g *fakepg.Gateway, more ...fakepg.Quirk) { g.SetQuirks(append(quirksOf(g), more...)...) }

// anyMethod draws how a buyer pays at a gateway.
func (w *world) anyMethod(g *fakepg.Gateway) fakepg.Method {
	if w.cash != nil && g.Traits().IssuesReceipts {
		return pick(w.rng, fakepg.Transfer, fakepg.Transfer, fakepg.Transfer, fakepg.VirtualAccount, fakepg.VirtualAccount, fakepg.Card)
	}
	if w.rng.IntN(5) == 4 && g.Traits().VirtualAccounts {
		return fakepg.VirtualAccount
	}
	return fakepg.Card
}

// entries returns an order's lines from every gateway's ledger.
func (w *world) entries(orderNo string) fakepg.Entries {
	return w.entriesWhere(orderNo, func(fakepg.Traits) bool { return true })
}

// untaggedEntries returns an order's lines at the gateways that do not always show who made a cancel.
func (w *world) untaggedEntries(orderNo string) fakepg.Entries {
	return w.entriesWhere(orderNo, func(t fakepg.Traits) bool { return !t.AlwaysTagsCancels })
}

func (w *world) entriesWhere(orderNo string, applies func(fakepg.Traits) bool) (entries fakepg.Entries) {
	for _, name := range gatewayNames {
		if g := w.gateways[name]; applies(g.Traits()) {
			entries = append(entries, g.Entries(orderNo)...)
		}
	}
	return entries
}

// gatewayWith returns the gateway that has a payment, or nil.
func (w *world) gatewayWith(paymentKey string) *fakepg.Gateway {
	for _, g := range w.gateways {
		if _, err := g.Payment(paymentKey); err == nil {
			return g
		}
	}
	return nil
}

// gatewayPayment returns an attempt's payment as its gateway has it. It is the zero value if the gateway has none.
func (w *world) gatewayPayment(a attemptJSON) fakepg.Payment {
	p, _ := w.gateways[a.Gateway].Payment(a.PaymentKey)
	return p
}

// hadDepositUndone reports whether a bank has undone a deposit of the order.
func (w *world) hadDepositUndone(orderNo string) bool {
	return slices.ContainsFunc(w.entries(orderNo), ofKind(fakepg.DepositReversal))
}

// sendWebhook delivers a webhook with a random delay, so webhooks can be reordered. It may also lose or repeat
// it.
func (w *world) sendWebhook(gateway string, hook fakepg.Webhook) {
	if w.chance(w.webhookLoss) {
		return
	}
	for range pick(w.rng, 1, 1, 1, 2) {
		w.startActor(between(w.rng, 0, pick(w.rng, time.Second, time.Second, 10*time.Minute)), func() {
			w.send(request{route: webhookRoute, id: gateway, header: hook.Header, body: string(hook.Body)})
		})
	}
}
