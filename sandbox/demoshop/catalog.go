package demoshop

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/app"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gateways"
	"hanbeon/shared/payments/payment"
)

// catalog tells the shop's pages what the sandbox has, so that no page names a gateway.
type catalog struct {
	Gateways []listedGateway `json:"gateways"`
	// Methods has the Korean name of each way to pay.
	Methods map[payment.Method]string `json:"methods"`
	// Wallets says what each wallet can pay with.
	Wallets map[payment.Method][]fakepg.Funding `json:"wallets"`
}

type listedGateway struct {
	Name    payment.GatewayName `json:"name"`
	Korean  string              `json:"korean"`
	English string              `json:"english"`
	// Simulated is false for a gateway that has real test keys.
	Simulated bool             `json:"simulated"`
	Methods   []payment.Method `json:"methods"`

	SavesCards    bool `json:"savesCards"`
	SendsWebhooks bool `json:"sendsWebhooks"`
	// NetCancelsLostReplies is true if an approval whose reply was lost is undone at once.
	NetCancelsLostReplies bool `json:"netCancelsLostReplies"`
}

func catalogOf(settings app.Settings, simulated map[string]*fakepg.Gateway) catalog {
	c := catalog{Methods: map[payment.Method]string{}, Wallets: map[payment.Method][]fakepg.Funding{payment.PayByEasyPay: fakepg.Fundings()}}
	for _, method := range payment.Methods() {
		c.Methods[method] = method.Korean()
	}
	for _, wallet := range fakepg.Wallets() {
		c.Wallets[payment.Method(wallet)] = slices.DeleteFunc(fakepg.Fundings(), func(funding fakepg.Funding) bool {
			return fakepg.Purchase{OrderID: "any", Amount: 1, Wallet: wallet, Funding: funding}.Check() != nil
		})
	}
	for _, driver := range gateways.All {
		c.Gateways = append(c.Gateways, list(driver, settings.Gateways[driver.Name()], simulated[string(driver.Name())] != nil))
	}
	return c
}

func list(driver gateway.Driver, config gateway.Config, simulated bool) listedGateway {
	g := listedGateway{Name: driver.Name(), Simulated: simulated}
	g.Korean, g.English = driver.Title()
	_, g.SavesCards = driver.(gateway.BillingDriver)
	_, g.SendsWebhooks = driver.(gateway.WebhookDriver)
	// This client makes no call. It says what the gateway can do with these keys.
	client := driver.Connect(config, nil, clock.Real{})
	g.Methods = slices.DeleteFunc(driver.Methods(), func(method payment.Method) bool { return gateway.CheckMethod(client, method) != nil })
	can := client.Capabilities()
	g.NetCancelsLostReplies = !can.ResendsApproval && can.NetCancelWindow > 0
	return g
}

// routeCatalog serves the catalog. It also lets the simulated window ask a gateway's twin what an SDK request means.
func routeCatalog(mux *http.ServeMux, settings app.Settings, simulated map[string]*fakepg.Gateway) {
	mux.HandleFunc("GET /shop/catalog", func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, catalogOf(settings, simulated)) })
	for name, g := range simulated {
		sdk, ok := g.Protocol.(fakepg.SDKWindow)
		if !ok {
			continue
		}
		mux.HandleFunc("POST /shop/window/"+name, func(w http.ResponseWriter, r *http.Request) {
			var window fakepg.Window
			request, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 64<<10))
			if err == nil {
				window, err = sdk.Window(request)
			}
			if err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
				return
			}
			writeJSON(w, window)
		})
	}
}

func writeJSON(w http.ResponseWriter, body any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body)
}
