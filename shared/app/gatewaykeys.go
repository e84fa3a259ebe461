package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"hanbeon/shared/gateway"
)

// gatewayKeys finds the gateways' keys. It keeps the gateway secret in parsed form, because one request asks for the
// keys several times.
type gatewayKeys struct {
	settings   Settings
	readSecret func(context.Context) (string, error)

	mu      sync.Mutex
	secret  string
	entries map[string]string
}

// config returns a gateway's configuration. If the settings have no keys for the gateway, the keys are read from the
// gateway secret in Secrets Manager.
func (k *gatewayKeys) config(ctx context.Context, driver gateway.Driver) (gateway.Config, error) {
	config := k.settings.Gateways[driver.Name()]
	if config.SetUp() {
		return config, nil
	}
	entries, err := k.secretEntries(ctx)
	if err != nil {
		return config, err
	}
	_, keys := driver.Settings(&config)
	for name, key := range keys {
		*key = cmp.Or(*key, entries[name])
	}
	return config, nil
}

// secretEntries returns the gateway secret's entries that have a value. The caller must not change the map.
func (k *gatewayKeys) secretEntries(ctx context.Context) (map[string]string, error) {
	if k.settings.GatewaySecretID == "" {
		return map[string]string{}, nil
	}
	secret, err := k.readSecret(ctx)
	if err != nil {
		return nil, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.entries != nil && secret == k.secret {
		return k.entries, nil
	}
	// A JSON error can quote its input, which is secret here, so the error is not passed on.
	var stored map[string]string
	if json.Unmarshal([]byte(secret), &stored) != nil {
		return nil, errors.New("the gateway secret must be a JSON object of strings")
	}
	k.secret, k.entries = secret, map[string]string{}
	for name, value := range stored {
		if value = strings.TrimSpace(value); value != "" {
			k.entries[name] = value
		}
	}
	return k.entries, nil
}

// GatewaySecretNames returns the names of the gateway secret's entries that have a value. It returns none if the
// stack has no gateway secret.
func (c Core) GatewaySecretNames(ctx context.Context) ([]string, error) {
	entries, err := c.gatewayKeys.secretEntries(ctx)
	return slices.Sorted(maps.Keys(entries)), err
}
