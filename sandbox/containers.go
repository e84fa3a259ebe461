package sandbox

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"strconv"
	"time"
)

// desktopHost is how containers reach this machine's loopback under Docker Desktop.
const desktopHost = "host.docker.internal"

// DefaultHostAddress is where a container finds this machine. Docker Engine on
// Linux has no name for that and cannot reach loopback, so there it is the
// address of Docker's bridge.
func DefaultHostAddress() string {
	bridge, err := net.InterfaceByName("docker0")
	if err != nil {
		return desktopHost
	}
	addresses, _ := bridge.Addrs() // a bridge with none is of no use
	for _, address := range addresses {
		if prefix, err := netip.ParsePrefix(address.String()); err == nil && prefix.Addr().Is4() {
			return prefix.Addr().String()
		}
	}
	return desktopHost
}

// serveContainers offers the tables and the simulated gateways' APIs to
// containers, and returns their base URL. It may be off loopback, so it serves
// nothing else, and only under a path that cannot be guessed.
func (s *Sandbox) serveContainers(hostAddress string) (string, error) {
	bind := "127.0.0.1"
	if ip, err := netip.ParseAddr(hostAddress); err == nil {
		if !ip.IsLoopback() && !ip.IsPrivate() {
			return "", fmt.Errorf("cannot listen on %s: containers reach this machine on a private address, such as Docker's 172.17.0.1", ip)
		}
		bind = hostAddress
	}
	target, err := url.Parse(s.dynamoDB)
	if err != nil {
		return "", err
	}
	listener, err := new(net.ListenConfig).Listen(s.ctx, "tcp", net.JoinHostPort(bind, "0"))
	if err != nil {
		return "", err
	}

	base, mux := "/"+rand.Text(), http.NewServeMux()
	mux.Handle("POST "+base+"/dynamodb/{$}", &httputil.ReverseProxy{Transport: s.transport, Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL, r.Out.Host = target, ""
	}})
	for name, g := range s.Gateways {
		s.routeGatewayAPI(mux, base+"/"+name, g)
	}
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }()
	context.AfterFunc(s.ctx, func() { _ = server.Close() })
	return "http://" + net.JoinHostPort(hostAddress, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)) + base, nil
}
