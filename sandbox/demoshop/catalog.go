package demoshop

import (
	"encoding/json"
	"io"
	"net/http"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/gateway/gateways"
	"hanbeon/shared/payments/payment"
)

// catalog tells the shop's pages what the sandbox has, so that no page names a gateway.
type catalog struct {
	Gateways []listedGateway `json:"gateways"`
	// Methods has the Korean name of each way to pay.
	Methods map[payment.Method]string `json:"methods"`
}

type listedGateway struct {
	Name    payment.GatewayName `json:"name"`
	Korean  string              `json:"korean"`
	English string              `json:"english"`
	// Simulated is false for a gateway that has real test keys.
	Simulated bool             `json:"simulated"`
	Methods   []payment.Method `json:"methods"`
}

func catalogOf(simulated map[string]*fakepg.Gateway) catalog {
	c := catalog{Methods: map[payment.Method]string{}}
	for _, method := range payment.Methods() {
		c.Methods[method] = method.Korean()
	}
	for _, driver := range gateways.All {
		g := listedGateway{Name: driver.Name(), Simulated: simulated[string(driver.Name())] != nil, Methods: driver.Methods()}
		g.Korean, g.English = driver.Title()
		c.Gateways = append(c.Gateways, g)
	}
	return c
}

// routeCatalog serves the catalog. It also lets the simulated window ask a gateway's twin what an SDK request means.
func routeCatalog(mux *http.ServeMux, simulated map[string]*fakepg.Gateway) {
	mux.HandleFunc("GET /shop/catalog", func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, catalogOf(simulated)) })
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
