package sandbox

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"hanbeon/functions/billing/billingfn"
	"hanbeon/functions/confirm/confirmfn"
	"hanbeon/functions/console/consolefn"
	"hanbeon/functions/orders/ordersfn"
	"hanbeon/functions/prepare/preparefn"
	"hanbeon/functions/statements/statementsfn"
	"hanbeon/functions/webhook/webhookfn"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/stack"
	"hanbeon/shared/app"
	"hanbeon/shared/app/alarms"
	"hanbeon/shared/web/httpapi"
)

// maxPayload is Lambda's limit on a request, and on a response.
const maxPayload = 6 << 20

// APIHandler is the handler of a function that API Gateway invokes.
type APIHandler func(context.Context, events.APIGatewayV2HTTPRequest) (events.APIGatewayV2HTTPResponse, error)

// HTTPFunctions returns the HTTP handlers, by the function that serves them.
func HTTPFunctions(core app.Core) map[string]httpapi.Function {
	return map[string]httpapi.Function{
		"prepare": preparefn.New(core), "confirm": confirmfn.New(core), "orders": ordersfn.New(alarms.Attach(core)), "webhook": webhookfn.New(core),
		"statements": statementsfn.New(core), "console": consolefn.New(core), "billing": billingfn.Serve(core),
	}
}

// routeAPI serves the template's routes as API Gateway does.
func (s *Sandbox) routeAPI(mux *http.ServeMux) {
	for name, f := range s.functions {
		for _, route := range f.Routes {
			mux.Handle(strings.Replace(route.Key, "+}", "...}", 1), s.integrate(name, route))
		}
	}
}

// handle invokes an HTTP function.
func (s *Sandbox) handle(name string, event events.APIGatewayV2HTTPRequest) (resp events.APIGatewayV2HTTPResponse, err error) {
	f := s.functions[name]
	handle := f.routes.Handle
	if s.options.WrapAPI != nil {
		handle = s.options.WrapAPI(name, handle)
	}
	err = s.invokeNow(f, ByAPI, func(ctx context.Context) (err error) {
		resp, err = handle(ctx, event)
		return err
	})
	return resp, err
}

// integrate is API Gateway's Lambda integration for one route. After the route's timeout it answers 503, while the
// function carries on.
func (s *Sandbox) integrate(function string, route stack.Route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxPayload))
		if err != nil {
			write(w, apiGatewayError(http.StatusRequestEntityTooLarge))
			return
		}
		event := eventOf(route.Key, r, body)
		answered := make(chan events.APIGatewayV2HTTPResponse, 1)
		go func() {
			resp, err := s.handle(function, event)
			if errors.Is(err, errThrottled) {
				resp = apiGatewayError(http.StatusServiceUnavailable)
			} else if err != nil || tooLarge(resp) {
				resp = apiGatewayError(http.StatusInternalServerError)
			}
			answered <- resp
		}()
		select {
		case resp := <-answered:
			write(w, resp)
		case <-time.After(route.Timeout):
			write(w, apiGatewayError(http.StatusServiceUnavailable))
		case <-r.Context().Done():
		}
	}
}

func tooLarge(resp events.APIGatewayV2HTTPResponse) bool {
	// Escaping at most doubles a body that is JSON already, so a small one need not be measured.
	return len(resp.Body) > maxPayload/4 && len(fakepg.JSON(0, resp).Body) > maxPayload
}

// eventOf builds a payload of version 2.0.
func eventOf(routeKey string, r *http.Request, body []byte) events.APIGatewayV2HTTPRequest {
	event := events.APIGatewayV2HTTPRequest{
		Version: "2.0", RouteKey: routeKey, RawPath: r.URL.Path, RawQueryString: r.URL.RawQuery, Body: string(body),
		Headers: map[string]string{}, QueryStringParameters: map[string]string{}, PathParameters: map[string]string{},
		RequestContext: events.APIGatewayV2HTTPRequestContext{RequestID: rand.Text(), RouteKey: routeKey, DomainName: r.Host},
	}
	for name, values := range r.Header {
		event.Headers[strings.ToLower(name)] = strings.Join(values, ",")
	}
	for _, line := range r.Header.Values("Cookie") {
		event.Cookies = append(event.Cookies, strings.Split(line, "; ")...)
	}
	delete(event.Headers, "cookie")
	event.Headers["x-forwarded-proto"] = "http"
	for name, values := range r.URL.Query() {
		event.QueryStringParameters[name] = strings.Join(values, ",")
	}
	for part := range strings.SplitSeq(routeKey, "/") {
		if name := strings.Trim(part, "{+}"); name != part {
			event.PathParameters[name] = r.PathValue(name)
		}
	}
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		event.Body, event.IsBase64Encoded = base64.StdEncoding.EncodeToString(body), true
	}
	return event
}

// apiGatewayError is an answer of API Gateway's own, which is not problem+json.
func apiGatewayError(status int) events.APIGatewayV2HTTPResponse {
	return events.APIGatewayV2HTTPResponse{
		StatusCode: status, Headers: map[string]string{"Content-Type": "application/json"},
		Body: `{"message":"` + http.StatusText(status) + `"}`,
	}
}

func write(w http.ResponseWriter, resp events.APIGatewayV2HTTPResponse) {
	for name, value := range resp.Headers {
		w.Header().Set(name, value)
	}
	for _, cookie := range resp.Cookies {
		w.Header().Add("Set-Cookie", cookie)
	}
	w.WriteHeader(resp.StatusCode)
	var body io.Reader = strings.NewReader(resp.Body)
	if resp.IsBase64Encoded {
		body = base64.NewDecoder(base64.StdEncoding, body)
	}
	_, _ = io.Copy(w, body)
}

// withCORS applies the template's CORS configuration.
func (s *Sandbox) withCORS(next http.Handler) http.Handler {
	cors, allowed := s.template.CORS, s.options.AllowedOrigins
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if origin := r.Header.Get("Origin"); origin != "" && (len(allowed) == 0 || slices.Contains(allowed, origin)) {
			w.Header().Set("Access-Control-Allow-Origin", origin)
			w.Header().Set("Access-Control-Allow-Methods", strings.Join(cors.AllowMethods, ","))
			w.Header().Set("Access-Control-Allow-Headers", strings.Join(cors.AllowHeaders, ","))
			w.Header().Set("Access-Control-Expose-Headers", strings.Join(cors.ExposeHeaders, ","))
			w.Header().Set("Vary", "Origin")
		}
		if r.Method == http.MethodOptions {
			w.WriteHeader(http.StatusNoContent)
			return
		}
		next.ServeHTTP(w, r)
	})
}
