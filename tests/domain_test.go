package tests

import (
	"maps"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/shared/web/memberpage"
	"hanbeon/tests/testkit/short"
)

const domainURL = "https://pay.shop.example"

func TestTranslated_ADomainIsOnlyASecondAddress(t *testing.T) {
	short.Skip(t, "runs Python")
	t.Parallel()
	parameters := maps.Clone(onlyRequired)
	parameters["DomainName"], parameters["CertificateArn"] = "pay.shop.example", certificate
	without, with := translate(t, onlyRequired), translate(t, parameters)
	require.Empty(t, with.BrokenRules())

	require.JSONEq(t, `{"DomainName": "pay.shop.example", "DomainNameConfigurations":
		[{"EndpointType": "REGIONAL", "SecurityPolicy": "TLS_1_2", "CertificateArn": "`+certificate+`"}]}`, string(with.resources["ApiDomain"].Properties))
	require.JSONEq(t, `{"DomainName": "ApiDomain", "ApiId": "Api", "Stage": "ApiApiGatewayDefaultStage"}`, string(with.resources["ApiDomainMapping"].Properties))
	require.Len(t, with.resources, len(without.resources)+2)

	// Adding the domain changes one variable, which only the doctor reads. So no buyer is sent to the domain before
	// its DNS record exists, and API Gateway's own address and its CORS stay as they are.
	for id, before := range without.resources {
		want := strings.Replace(string(before.Properties), `"DOMAIN_URL":""`, `"DOMAIN_URL":"`+domainURL+`"`, 1)
		require.Equal(t, want, string(with.resources[id].Properties), id)
	}
	outputs := without.Outputs()
	maps.Copy(outputs, map[string]any{
		"DomainUrl": domainURL, "DomainTarget": "ApiDomain.RegionalDomainName", "DomainTargetZoneId": "ApiDomain.RegionalHostedZoneId",
	})
	require.Equal(t, outputs, with.Outputs())

	pattern := regexp.MustCompile(with.Template["Parameters"].(map[string]any)["DomainName"].(map[string]any)["AllowedPattern"].(string))
	for typed, accepted := range map[string]bool{
		"": true, "pay.shop.co.kr": true, "pay.xn--3e0b707e": true, "1-pay.shop.example": true,
		domainURL: false, "pay.shop.example/": false, "Pay.shop.example": false, "*.shop.example": false, "pay.shop.example.": false, "결제.한국": false, "pay": false,
	} {
		require.Equal(t, accepted, pattern.MatchString(typed), typed)
	}
}

// Nothing here connects to the domain: the test takes each address apart, and calls the sandbox.
func TestDomain_LinksMoveOnlyWithPublicURLAndEarlierLinksStillWork(t *testing.T) {
	t.Parallel()
	created := start(t, "toss", env("DOMAIN_URL", domainURL))
	sale, joiner := created.order(), created.joiner()
	member := created.member().visit()
	for _, link := range []string{sale.CheckoutURL, joiner.address, member.address} {
		require.True(t, strings.HasPrefix(link, created.URL+"/"), link)
	}
	require.NotContains(t, string(created.order().tapOn("card").is(http.StatusOK).Body), domainURL)

	inUse := created.redeployed(env("DOMAIN_URL", domainURL), env("PUBLIC_URL", domainURL))
	for _, link := range []string{inUse.order().CheckoutURL, inUse.joiner(object{"product": "box"}).address} {
		require.True(t, strings.HasPrefix(link, domainURL+"/"), link)
	}

	// The earlier links open at API Gateway's own address, and the gateway then returns the buyer to the domain.
	sale.world, joiner.world, member.world = inUse, inUse, inUse
	inUse.callAs(client.Client{}, get, strings.TrimPrefix(sale.CheckoutURL, created.URL), nil).is(http.StatusOK)
	require.Contains(t, string(sale.tapOn("card").is(http.StatusOK).Body), domainURL+"/return/toss/")
	member.request(get, nil).is(http.StatusOK)
	card, returned := joiner.enterCard()
	require.True(t, strings.HasPrefix(returned.address, domainURL+"/"), returned.address)
	card.confirm().is(http.StatusOK)
	returned.sees(memberpage.StateJoined)

	// A bookmark of the console leads to the domain before the sign-in starts, so that its cookie is set on the host
	// that the provider returns to.
	signIn, err := client.Client{URL: inUse.URL}.Once(t.Context(), get, "/console/sign-in", nil)
	require.NoError(t, err)
	require.Contains(t, string(signIn.Body), `href="`+domainURL+"/console/sign-in/start")
}
