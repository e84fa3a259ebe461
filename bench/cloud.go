package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"hanbeon/sandbox"
	"hanbeon/shared/gateway/gateways"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit/fakeaws"
)

// systemRoots is the bundle of root certificates on Debian and Ubuntu.
const systemRoots = "/etc/ssl/certs/ca-certificates.crt"

// cloud is what a deployed function finds around it: DynamoDB, Secrets Manager and the gateways, each on its own
// address and behind TLS, with the keys in Secrets Manager. The tables and the gateways are a rig's.
type cloud struct {
	// dir holds the certificates and the binaries.
	dir string
	// env is the environment that all functions share.
	env               map[string]string
	dynamoDB, secrets *tlsProxy
	gateways          map[payment.GatewayName]*tlsProxy
}

// newCloud sets up only the named gateways.
func newCloud(ctx context.Context, r *rig, names ...payment.GatewayName) *cloud {
	root, chain := newCertificates()
	c := &cloud{
		dir:      must(os.MkdirTemp("", "bench")),
		env:      fakeaws.Template().Environment(map[string]string{"AttemptsTable": r.store.Attempts, "LocksTable": r.store.Locks}),
		dynamoDB: newTLSProxy(sandbox.EmulatorURL(), chain), secrets: newTLSProxy(sandbox.EmulatorURL(), chain),
		gateways: map[payment.GatewayName]*tlsProxy{},
	}
	gatewayKeys := map[string]*string{}
	for _, driver := range gateways.All {
		if config := r.Settings.Gateways[driver.Name()]; slices.Contains(names, driver.Name()) {
			urlSetting, keys := driver.Settings(&config)
			c.gateways[driver.Name()] = newTLSProxy(config.URL, chain)
			c.env[urlSetting] = c.gateways[driver.Name()].URL
			maps.Copy(gatewayKeys, keys)
		}
	}
	write := func(name string, content []byte) string {
		try(os.WriteFile(filepath.Join(c.dir, name), content, 0o600))
		return filepath.Join(c.dir, name)
	}
	maps.Copy(c.env, map[string]string{
		"SSL_CERT_FILE":       write("bundle.pem", append(must(os.ReadFile(systemRoots)), root...)),
		"NODE_EXTRA_CA_CERTS": write("root.pem", root),

		"AWS_ENDPOINT_URL_DYNAMODB":        c.dynamoDB.URL,
		"AWS_ENDPOINT_URL_SECRETS_MANAGER": c.secrets.URL,
		"STATEMENTS_BUCKET":                r.Settings.StatementsBucket,

		"GATEWAY_SECRET_ID":   newSecret(ctx, string(must(json.Marshal(gatewayKeys)))),
		"API_KEY_SECRET_ID":   newSecret(ctx, sandbox.APIKey),
		"BUYER_KEY_SECRET_ID": newSecret(ctx, sandbox.BuyerKey),
		"EVENTS_SECRET_ID":    newSecret(ctx, sandbox.EventsSecret),
	})
	return c
}

func (c *cloud) close() {
	c.dynamoDB.Close()
	c.secrets.Close()
	for _, gateway := range c.gateways {
		gateway.Close()
	}
	try(os.RemoveAll(c.dir))
}

// program is a function's command line, and the variables that it has beside those that all functions share.
type program struct {
	command []string
	env     map[string]string
}

// build compiles one of the template's functions, and reads its own variables, such as GOGC, from the template.
func (c *cloud) build(ctx context.Context, function string) program {
	var properties struct {
		Environment struct{ Variables map[string]string }
	}
	logicalID := strings.ToUpper(function[:1]) + function[1:] + "Function"
	try(json.Unmarshal(fakeaws.Template().Resources[logicalID].Properties, &properties))
	return program{[]string{must(fakeaws.BuildBootstrap(ctx, ".", function, c.dir))}, properties.Environment.Variables}
}

// start runs a program as a function. Its log goes to a pipe, as on Lambda.
func (c *cloud) start(ctx context.Context, p program) *fakeaws.Process {
	env := maps.Clone(c.env)
	maps.Copy(env, p.env)
	return must(fakeaws.StartProcess(ctx, sandbox.EmulatorURL(), env, errorsOnly{}, p.command...))
}

func (c *cloud) startFunction(ctx context.Context, function string) *fakeaws.Process {
	return c.start(ctx, c.build(ctx, function))
}

// streamEvent is the event with which the table's stream reports a write of one item.
func streamEvent(pk, sk string) []byte {
	return fmt.Appendf(nil, `{"Records":[{"dynamodb":{"Keys":{"pk":{"S":%q},"sk":{"S":%q}}}}]}`, pk, sk)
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
