package main

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/shared/support"
)

func TestDoctor_FollowsADomainFromItsCreationToItsUse(t *testing.T) {
	t.Parallel()
	other := newOperator(t, nil)
	proxyTo := func(stack operator) http.Handler {
		target, err := url.Parse(stack.URL)
		require.NoError(t, err)
		proxy := httputil.NewSingleHostReverseProxy(target)
		proxy.ModifyResponse = func(resp *http.Response) error {
			assert.Less(t, resp.StatusCode, http.StatusInternalServerError, "%s would count towards ApiErrorsAlarm", resp.Request.URL.Path)
			return nil
		}
		return proxy
	}
	otherStack := func(operator) http.Handler { return proxyTo(other) }
	shopsSite := func(operator) http.Handler { return http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}) }
	allBut := func(prefix string) func(operator) http.Handler {
		return func(o operator) http.Handler {
			proxy := proxyTo(o)
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if strings.HasPrefix(r.URL.Path, prefix) {
					http.NotFound(w, r)
					return
				}
				proxy.ServeHTTP(w, r)
			})
		}
	}
	created, inUse, proxied := []string{"DOMAIN_URL"}, []string{"DOMAIN_URL", "PUBLIC_URL"}, []string{"PUBLIC_URL"}

	for name, tt := range map[string]struct {
		settings      []string // those that hold the address
		answers       func(operator) http.Handler
		pages, domain support.Health
		says          string
	}{
		"no domain":                  {nil, shopsSite, support.Healthy, support.Skipped, "DomainName is not set"},
		"DNS has the old site":       {created, shopsSite, support.Healthy, support.Warning, "DomainTarget"},
		"DNS has another stack":      {created, otherStack, support.Healthy, support.Failing, "another hanbeon stack"},
		"DNS is ready":               {created, proxyTo, support.Healthy, support.Warning, "/console/callback at the console's provider. Then deploy with PublicUrl=http"},
		"the domain is in use":       {inUse, proxyTo, support.Healthy, support.Skipped, "serves its hosted pages"},
		"it is used too early":       {inUse, shopsSite, support.Failing, support.Skipped, "PublicUrl set to the ApiUrl output"},
		"the other stack's address":  {proxied, otherStack, support.Failing, support.Skipped, "another hanbeon stack"},
		"a proxy with no checkout":   {proxied, allBut("/checkout"), support.Failing, support.Skipped, "/checkout/doctor/doctor gets HTTP 404"},
		"a proxy with no return":     {proxied, allBut("/return"), support.Failing, support.Skipped, "must pass every path"},
		"a proxy with no membership": {proxied, allBut("/subscriptions"), support.Failing, support.Skipped, "/manage gets HTTP 404"},
		"a proxy with no console":    {proxied, allBut("/console"), support.Failing, support.Skipped, "/console gets HTTP 404"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, env := httptest.NewUnstartedServer(nil), map[string]string{}
			for _, setting := range tt.settings {
				env[setting] = "http://" + server.Listener.Addr().String() + "/"
			}
			o := newOperator(t, env)
			answer := tt.answers(o)
			server.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				assert.Empty(t, r.Header.Get("Authorization"), "the API key went to an address that may be a stranger's")
				answer.ServeHTTP(w, r)
			})
			server.Start()
			defer server.Close()
			_, err := o.Reconcile()
			require.NoError(t, err)

			exit := 0
			if tt.pages == support.Failing || tt.domain == support.Failing {
				exit = exitFailed
			}
			var checks []support.Check
			require.NoError(t, json.Unmarshal([]byte(o.types(exit, "doctor", "--json")), &checks))
			i := slices.IndexFunc(checks, func(c support.Check) bool { return c.Name == "pages" })
			pages, domain := checks[i], checks[i+1]
			require.Equal(t, []support.Health{tt.pages, tt.domain}, []support.Health{pages.Health, domain.Health})
			require.Contains(t, pages.Detail+pages.Fix+domain.Detail+domain.Fix, tt.says)
		})
	}
}

func TestDoctor_TellsAMissingRecordFromAWrongCertificate(t *testing.T) {
	t.Parallel()
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	noRecord := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		return nil, &net.OpError{Op: "dial", Err: &net.DNSError{Err: "no such host", IsNotFound: true}}
	}}
	domain, proxy := support.Stack{DomainURL: untrusted.URL, PublicURL: untrusted.URL}, support.Stack{PublicURL: untrusted.URL}
	for fix, checker := range map[string]addressChecker{
		"certificate in CertificateArn":          {stack: domain},
		"A new record can take":                  {stack: domain, api: client.Client{Transport: noRecord}},
		"Give that host a valid certificate":     {stack: proxy},
		"also set DomainName and CertificateArn": {stack: proxy, api: client.Client{Transport: noRecord}},
	} {
		check := checker.checkPages(t.Context())
		require.Equal(t, support.Failing, check.Health)
		require.Contains(t, check.Fix, fix)
	}
}
