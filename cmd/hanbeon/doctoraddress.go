package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/shared/support"
	"hanbeon/shared/web/httpapi"
)

// pageTimeout leaves time for a function's cold start.
const pageTimeout = 10 * time.Second

var errOtherStack = errors.New("another hanbeon stack answers there")

// addressChecker opens a stack's hosted pages from the outside, as a buyer does.
type addressChecker struct {
	api        client.Client
	stack      support.Stack
	hasConsole bool
}

// checkPages checks the address that buyers are sent to.
func (a addressChecker) checkPages(ctx context.Context) support.Check {
	const name = "pages"
	address := cmp.Or(a.stack.PublicURL, a.api.URL)
	err := a.openPages(ctx, address)
	if err == nil {
		return support.Check{Name: name, Health: support.Healthy, Detail: "this stack serves its hosted pages at " + address}
	}
	detail := "buyers are sent to " + address + ", but " + err.Error()
	if a.stack.PublicURL == "" {
		return failed(name, detail, "Read the functions' log. Behind a proxy, pass every path on, and set the PublicUrl parameter.")
	}
	return failed(name, detail, a.advice(address, err)+" Payments cannot finish meanwhile, so if this takes time, deploy with PublicUrl set to the ApiUrl output.")
}

// checkDomain follows a custom domain through its steps: created, in DNS, and in use.
func (a addressChecker) checkDomain(ctx context.Context) support.Check {
	check, domain := support.Check{Name: "domain", Health: support.Warning}, a.stack.DomainURL
	switch {
	case domain == "":
		check.Health, check.Detail = support.Skipped, "DomainName is not set"
		return check
	case strings.EqualFold(domain, a.stack.PublicURL):
		check.Health, check.Detail = support.Skipped, domain+" is the PublicUrl, so the pages check covers it"
		return check
	}
	switch err := a.openPages(ctx, domain); {
	case errors.Is(err, errOtherStack):
		return failed(check.Name, domain+" is this stack's domain, but "+err.Error(), a.advice(domain, err))
	case err != nil:
		check.Detail, check.Fix = domain+" is not ready, and no buyer is sent there: "+err.Error(), a.advice(domain, err)
	default:
		check.Detail = domain + " reaches this stack, but no buyer is sent there yet"
		check.Fix = "Clear any warning about it from a gateway's check. "
		if a.hasConsole {
			check.Fix += "Allow " + domain + "/console/callback at the console's provider. "
		}
		check.Fix += "Then deploy with PublicUrl=" + domain + "."
	}
	return check
}

// openPages opens one page of each function that serves pages, since a proxy may pass on only some paths. The ids are
// made up, so a page may say that its link is wrong. No credential is sent, because the address may be a stranger's.
func (a addressChecker) openPages(ctx context.Context, address string) error {
	paths := []string{"/checkout/doctor/doctor", "/return/doctor/doctor/doctor", "/subscriptions/doctor/manage"}
	if a.hasConsole {
		paths = append(paths, "/console")
	}
	for _, path := range paths {
		if err := a.openPage(ctx, address, path); err != nil {
			return err
		}
	}
	return nil
}

func (a addressChecker) openPage(ctx context.Context, address, path string) error {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	resp, err := client.Client{URL: address, Transport: a.api.Transport}.Once(ctx, http.MethodGet, path, nil)
	switch id := resp.Header.Get(httpapi.StackHeader); {
	case err != nil:
		return fmt.Errorf("it cannot be reached: %w", err)
	case id == "":
		return fmt.Errorf("%s gets HTTP %d from something other than this stack's function", path, resp.Status)
	case id != a.stack.ID:
		return errOtherStack
	}
	return nil
}

// advice says how to mend an address whose pages did not open.
func (a addressChecker) advice(address string, err error) string {
	const pointDNS = "Point the domain's CNAME or alias record at this stack's DomainTarget output"
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, notInDNS := errors.AsType[*net.DNSError](err)
	switch isDomain := strings.EqualFold(address, a.stack.DomainURL); {
	case isDomain && badCertificate:
		return pointDNS + ", and not at the host of ApiUrl. If it points there, check that the certificate in CertificateArn covers the domain and has not expired."
	case isDomain && notInDNS:
		return pointDNS + ". A new record can take some minutes to be seen."
	case isDomain:
		return pointDNS + ". A changed record is seen only after its TTL."
	case badCertificate:
		return "Give that host a valid certificate, or correct the PublicUrl parameter."
	case notInDNS || errors.Is(err, errOtherStack):
		return "Correct the PublicUrl parameter, or point its host at this stack. For a custom domain, also set DomainName and CertificateArn."
	}
	return "Correct the PublicUrl parameter. A proxy must pass every path on to the ApiUrl output, and return the " + httpapi.StackHeader + " header."
}
