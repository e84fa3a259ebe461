package tests

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
)

const (
	get  = http.MethodGet
	post = http.MethodPost
)

// reply is an API response that has been validated against openapi.yaml.
type reply struct {
	client.Response
	t *testing.T
}

// is asserts the status and, if given, the problem's code.
func (r reply) is(status int, code ...string) reply {
	r.t.Helper()
	require.Equal(r.t, status, r.Status, "%s", r.Body)
	for _, want := range code {
		require.Equal(r.t, want, string(r.Problem().Code), "%s", r.Body)
	}
	return r
}

func decode[T any](r reply) (value T) {
	r.t.Helper()
	require.NoError(r.t, json.Unmarshal(r.Body, &value))
	return value
}

// call calls the API with the shop's API key.
func (w *world) call(method, path string, body any) reply {
	w.t.Helper()
	return w.callAs(client.Client{Credential: sandbox.APIKey}, method, path, body)
}

// callAs calls the API with the client's credential, and validates the response. It is safe to call from any
// goroutine, because it never stops the test.
func (w *world) callAs(as client.Client, method, path string, body any) reply {
	w.t.Helper()
	w.takeTurn()
	as.URL = w.URL
	resp, err := as.Once(w.t.Context(), method, path, body)
	if assert.NoError(w.t, err) {
		if !w.olderAPI {
			assert.NoError(w.t, conforms(w.t, method, path, resp), "%s %s answered %d %s", method, path, resp.Status, resp.Body)
		}
		assert.NotContains(w.t, string(resp.Body), fakepg.BillingKeyPrefix)
	}
	return reply{resp, w.t}
}

var spec = sync.OnceValue(func() *openapi3.T {
	doc, err := openapi3.NewLoader().LoadFromFile("../docs/openapi.yaml")
	if err != nil {
		panic(err)
	}
	// The published schemas allow unknown fields, so that the API can grow. The tests forbid them, so that a
	// field that is missing from the document is noticed.
	for _, schema := range doc.Components.Schemas {
		if len(schema.Value.Properties) > 0 {
			schema.Value.AdditionalProperties.Has = new(false)
		}
	}
	openapi3filter.RegisterBodyDecoder("text/html", openapi3filter.PlainBodyDecoder)
	return doc
})

var router = sync.OnceValues(func() (routers.Router, error) { return legacy.NewRouter(spec()) })

func conforms(t *testing.T, method, path string, resp client.Response) error {
	t.Helper()
	routes, err := router()
	if err != nil {
		return err
	}
	req := httptest.NewRequestWithContext(t.Context(), method, path, nil)
	route, parameters, err := routes.FindRoute(req)
	if err != nil {
		return err
	}
	return openapi3filter.ValidateResponse(t.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: req, Route: route, PathParams: parameters},
		Status:                 resp.Status, Header: resp.Header, Body: io.NopCloser(bytes.NewReader(resp.Body)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	})
}

// object is a JSON body in a test.
type object map[string]any

// with returns a copy of the object, with these fields added or replaced.
func (o object) with(changes ...object) object {
	merged := maps.Clone(o)
	for _, change := range changes {
		maps.Copy(merged, change)
	}
	return merged
}

// together makes n calls concurrently, and returns their replies.
func together(n int, do func(i int) reply) []reply {
	replies, gun := make([]reply, n), make(chan struct{})
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { <-gun; replies[i] = do(i) })
	}
	close(gun)
	group.Wait()
	return replies
}

// inBackground starts a call, and returns the function that waits for its answer.
func inBackground[T any](do func() T) (wait func() T) {
	done := make(chan T, 1)
	go func() { done <- do() }()
	return func() T { return <-done }
}

// serve starts a local server for the rest of the test, and returns its URL.
func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func download(t *testing.T, link string) []byte {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), get, link, nil)
	require.NoError(t, err)
	resp, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, resp.StatusCode)
	return body
}
