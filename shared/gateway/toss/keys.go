package toss

import (
	"fmt"
	"strings"

	"hanbeon/shared/gateway"
)

// keyKind returns the middle part of a key, such as the "sk" of "test_sk_…". Secret keys have sk and client
// keys have ck. Widget keys have gsk and gck.
func keyKind(key string) string {
	if parts := strings.SplitN(key, "_", 3); len(parts) == 3 {
		return parts[1]
	}
	return ""
}

func isLiveKey(key string) bool { return strings.HasPrefix(key, "live_") }

// extrasKey returns the secret key for the calls about cash receipts and escrow, or "" if the shop has none. A widget
// key may not make those calls. A second key of the wrong kind or mode counts as none, so that it cannot stop payments.
func extrasKey(c gateway.Config) string {
	switch {
	case keyKind(c.SecretKey) != "gsk":
		return c.SecretKey
	case keyKind(c.ExtrasKey) == "sk" && isLiveKey(c.ExtrasKey) == isLiveKey(c.SecretKey):
		return c.ExtrasKey
	default:
		return ""
	}
}

// checkPair rejects two keys that cannot work together. It also rejects a secret key that was entered as the
// client key, because the client key is sent to every browser. prefix is the start of the settings' names,
// for the error message.
func checkPair(prefix, clientKey, secretKey string) error {
	var fault string
	switch {
	case secretKey == "" || clientKey == "":
		fault = "%[1]s_SECRET_KEY and %[1]s_CLIENT_KEY must both be set"
	case strings.HasSuffix(keyKind(clientKey), "sk") || clientKey == secretKey:
		fault = "%s_CLIENT_KEY holds a secret key"
	case strings.HasSuffix(keyKind(secretKey), "ck"):
		fault = "%s_SECRET_KEY holds a client key"
	case isLiveKey(secretKey) != isLiveKey(clientKey):
		fault = "%[1]s_SECRET_KEY and %[1]s_CLIENT_KEY must both be test keys or both be live keys"
	case keyKind(secretKey) == "gsk" && keyKind(clientKey) == "ck", keyKind(secretKey) == "sk" && keyKind(clientKey) == "gck":
		fault = "%[1]s_SECRET_KEY and %[1]s_CLIENT_KEY must be one pair: gsk goes with gck, sk with ck"
	default:
		return nil
	}
	return fmt.Errorf(fault, prefix)
}
