package main

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"time"
)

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
