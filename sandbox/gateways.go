package sandbox

import (
	"bytes"
	"net/http"

	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/twins"
)

// simulate starts a simulated gateway, and returns its API's URL.
func (s *Sandbox) simulate(protocol fakepg.Protocol) string {
	g := fakepg.New(protocol, s.options.Host.Now, s.options.Host.Random)
	g.WindowURL = s.URL + "/sandbox/" + protocol.Name() + "/window"
	if !s.options.NoWebhooks {
		g.Notify = func(hook fakepg.Webhook) { s.tasks.start(func() { s.postWebhook(protocol.Name(), hook) }) }
	}
	s.Gateways[protocol.Name()] = g
	return s.URL + "/sandbox/" + protocol.Name()
}

func (s *Sandbox) simulatesEveryGateway() bool { return len(s.Gateways) == len(twins.All) }

// routeGatewayAPI serves a simulated gateway's API under base.
func (s *Sandbox) routeGatewayAPI(mux *http.ServeMux, base string, g *fakepg.Gateway) {
	api := http.StripPrefix(base, g.Handler(s.ctx))
	mux.Handle(base+g.Traits().APIPrefix+"/v1/", api)
	if g.Traits().TracksEscrow {
		mux.Handle(base+"/v2/", api)
	}
}

// postWebhook sends a webhook once, and ignores a failure. hanbeon must cope with a lost webhook anyway.
func (s *Sandbox) postWebhook(gateway string, hook fakepg.Webhook) {
	req, err := http.NewRequestWithContext(s.ctx, http.MethodPost, s.URL+"/webhooks/"+gateway, bytes.NewReader(hook.Body))
	if err != nil {
		return
	}
	req.Header = hook.Header
	req.Header.Set("Content-Type", "application/json")
	if resp, err := s.transport.RoundTrip(req); err == nil {
		_ = resp.Body.Close()
	}
}
