package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"hanbeon/sandbox"
	"hanbeon/sandbox/faketoss"
	"hanbeon/tests/testkit"
)

// systemRoots is the bundle of root certificates on Debian and Ubuntu.
const systemRoots = "/etc/ssl/certs/ca-certificates.crt"

// cloud is what a deployed function finds around it: DynamoDB, Secrets Manager and the gateway, each on its own
// address and behind TLS, with the keys in Secrets Manager.
type cloud struct {
	// dir holds the certificates and the binaries.
	dir                        string
	env                        map[string]string
	dynamoDB, secrets, gateway *tlsProxy
}

func newCloud(ctx context.Context, r *rig) *cloud {
	c := &cloud{dir: must(os.MkdirTemp("", "bench")), env: r.environment()}
	root, chain := newCertificates()
	c.dynamoDB, c.secrets, c.gateway = newTLSProxy(sandbox.EmulatorURL(), chain), newTLSProxy(sandbox.EmulatorURL(), chain), newTLSProxy(c.env["TOSS_API_URL"], chain)
	write := func(name string, content []byte) string {
		try(os.WriteFile(filepath.Join(c.dir, name), content, 0o600))
		return filepath.Join(c.dir, name)
	}
	maps.Copy(c.env, map[string]string{
		"SSL_CERT_FILE":       write("bundle.pem", append(must(os.ReadFile(systemRoots)), root...)),
		"NODE_EXTRA_CA_CERTS": write("root.pem", root),

		"AWS_ENDPOINT_URL_DYNAMODB": c.dynamoDB.URL, "AWS_ENDPOINT_URL_SECRETS_MANAGER": c.secrets.URL, "TOSS_API_URL": c.gateway.URL,
		"STATEMENTS_BUCKET": r.Settings.StatementsBucket,

		"TOSS_CLIENT_KEY": "", "TOSS_SECRET_KEY": "",
		"GATEWAY_SECRET_ID":   newSecret(ctx, fmt.Sprintf(`{"TOSS_CLIENT_KEY":%q,"TOSS_SECRET_KEY":%q}`, faketoss.ClientKey, faketoss.SecretKey)),
		"API_KEY_SECRET_ID":   newSecret(ctx, sandbox.APIKey),
		"BUYER_KEY_SECRET_ID": newSecret(ctx, sandbox.BuyerKey),
		"EVENTS_SECRET_ID":    newSecret(ctx, sandbox.EventsSecret),
	})
	return c
}

func (c *cloud) close() {
	c.dynamoDB.Close()
	c.secrets.Close()
	c.gateway.Close()
	try(os.RemoveAll(c.dir))
}

func (c *cloud) build(ctx context.Context, function string) string {
	return must(testkit.BuildBootstrap(ctx, ".", function, c.dir))
}

// start runs a command as a function. Its log goes to a pipe, as on Lambda.
func (c *cloud) start(ctx context.Context, command ...string) *testkit.Process {
	return must(testkit.StartProcess(ctx, sandbox.EmulatorURL(), c.env, errorsOnly{}, command...))
}

// errorsOnly prints the parts of a function's log that contain an error.
type errorsOnly struct{}

func (errorsOnly) Write(lines []byte) (int, error) {
	if bytes.Contains(lines, []byte(`"level":"ERROR"`)) {
		return os.Stderr.Write(lines)
	}
	return len(lines), nil
}

func newSecret(ctx context.Context, value string) (id string) {
	id = rand.Text()
	secrets := secretsmanager.NewFromConfig(sandbox.AWSConfig(sandbox.EmulatorURL(), nil))
	must(secrets.CreateSecret(ctx, &secretsmanager.CreateSecretInput{Name: &id, SecretString: &value}))
	return id
}

// tlsProxy serves a plain HTTP server over TLS, and counts the calls.
type tlsProxy struct {
	*httptest.Server
	calls atomic.Int64
}

func newTLSProxy(target string, chain tls.Certificate) *tlsProxy {
	quiet := log.New(io.Discard, "", 0) // a process that is stopped may leave a handshake or a call unfinished
	p, proxy := new(tlsProxy), httputil.NewSingleHostReverseProxy(must(url.Parse(target)))
	proxy.Transport = &http.Transport{MaxIdleConnsPerHost: 256}
	proxy.ErrorLog = quiet
	p.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.calls.Add(1)
		// The server closes a request's body when the answer begins. If the proxy were still reading that body, it
		// would cut the answer short.
		body, _ := io.ReadAll(r.Body) // a caller that has gone needs no answer
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	}))
	p.TLS = &tls.Config{Certificates: []tls.Certificate{chain}, MinVersion: tls.VersionTLS12}
	p.Config.ErrorLog = quiet
	p.StartTLS()
	return p
}

// newCertificates returns a root in PEM, and a chain for loopback under it. As on the public internet, the chain
// has an intermediate, and the keys are RSA.
func newCertificates() (root []byte, chain tls.Certificate) {
	var issuer *x509.Certificate
	var issuerKey *rsa.PrivateKey
	for _, name := range []string{"root", "intermediate", "server"} {
		key := must(rsa.GenerateKey(rand.Reader, 2048))
		template := &x509.Certificate{
			Subject: pkix.Name{CommonName: "benchmark " + name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
			BasicConstraintsValid: true, IsCA: name != "server", IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		}
		if name == "root" {
			issuer, issuerKey = template, key
		}
		signed := must(x509.CreateCertificate(rand.Reader, template, issuer, key.Public(), issuerKey))
		if name == "root" {
			root = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
		} else {
			chain = tls.Certificate{Certificate: append([][]byte{signed}, chain.Certificate...), PrivateKey: key}
		}
		issuer, issuerKey = must(x509.ParseCertificate(signed)), key
	}
	return root, chain
}
