package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/shared/base/text"
	"hanbeon/shared/base/version"
	"hanbeon/shared/support"
)

type doctorCmd struct {
	Origin []string `help:"An origin of your shop's pages, such as https://shop.example, to check CORS for."`
	Live   bool     `help:"Fail unless the gateways' keys are live ones."`
	remote
}

func (cmd doctorCmd) Run(ctx context.Context, c *terminal) error {
	api, err := cmd.connect(c)
	if err != nil {
		return err
	}
	for _, origin := range cmd.Origin {
		if !text.IsWebURL(origin) || strings.Count(strings.TrimRight(origin, "/"), "/") != 2 {
			return usageError{fmt.Errorf("--origin must be a scheme and a host, such as https://shop.example, not %q", origin)}
		}
	}
	checks := cmd.examine(ctx, api)
	if cmd.JSON {
		err = printJSON(c.out, checks)
	} else {
		var rows [][]string
		for _, check := range checks {
			rows = append(rows, []string{string(check.Health), check.Name, check.Detail})
			if check.Fix != "" {
				rows = append(rows, []string{"", "", "→ " + check.Fix})
			}
		}
		table(c.out, rows...)
	}
	if err == nil && slices.ContainsFunc(checks, func(check support.Check) bool { return check.Health == support.Failing }) {
		return errFound
	}
	return err
}

func failed(name, detail, fix string) support.Check {
	return support.Check{Name: name, Health: support.Failing, Detail: detail, Fix: fix}
}

func (cmd doctorCmd) examine(ctx context.Context, api client.Client) []support.Check {
	var inside struct {
		Checks []support.Check
		Stack  support.Stack
	}
	api.Patience = 0 // do not retry: doctor reports the current state
	resp, err := api.Do(ctx, http.MethodPost, "/doctor", nil, &inside)
	switch {
	case resp.Status == http.StatusUnauthorized:
		return []support.Check{failed("api key", "the stack refuses this API key", "Choose the stack again with scripts/use-stack.sh, or set HANBEON_API_KEY to the value of the secret in its ApiKeySecretArn output.")}
	case errors.Is(err, client.ErrNoOutcome) && resp.Status != 0:
		return []support.Check{failed("stack", err.Error(), "Read the functions' log: a bad setting stops start-up with its name, and an unreadable secret is logged.")}
	case err != nil:
		return []support.Check{failed("url", err.Error(), "Choose a stack with scripts/use-stack.sh, which sets HANBEON_URL to its ApiUrl output, or start hanbeon sandbox.")}
	}

	checks := append([]support.Check{{Name: "api key", Health: support.Healthy, Detail: "accepted by " + api.URL}}, inside.Checks...)
	for i, check := range checks {
		if check.Name == "version" && check.Detail != version.String() {
			checks[i].Detail += "; this command is " + version.Build()
		}
		if cmd.Live && check.Name == "mode" && check.Livemode != nil && !*check.Livemode {
			checks[i] = failed("mode", check.Detail, "Put the live keys in the gateway secret.")
		}
	}
	// A stack of an earlier release does not describe itself.
	if inside.Stack.ID != "" {
		hasConsole := !slices.ContainsFunc(checks, func(check support.Check) bool { return check.Name == "console" && check.Health == support.Skipped })
		addresses := addressChecker{api: api, stack: inside.Stack, hasConsole: hasConsole}
		checks = append(checks, addresses.checkPages(ctx), addresses.checkDomain(ctx))
	}
	for _, origin := range cmd.Origin {
		checks = append(checks, checkCORS(ctx, api, strings.TrimRight(origin, "/")))
	}
	if len(cmd.Origin) == 0 {
		checks = append(checks, support.Check{Name: "cors", Health: support.Skipped, Detail: "pass --origin to check the origin of your pages"})
	}
	return checks
}

// checkCORS sends the preflight request that a browser sends before prepare.
func checkCORS(ctx context.Context, api client.Client, origin string) support.Check {
	api.Credential, api.Header = "", http.Header{
		"Origin": {origin}, "Access-Control-Request-Method": {"POST"}, "Access-Control-Request-Headers": {"authorization,content-type,idempotency-key"},
	}
	resp, err := api.Once(ctx, http.MethodOptions, "/payments/prepare", nil)
	if allowed := resp.Header.Get("Access-Control-Allow-Origin"); err != nil || allowed != origin && allowed != "*" {
		return failed("cors", "pages on "+origin+" may not call the stack", fmt.Sprintf("Add %s to the AllowedOrigins parameter and deploy.", origin))
	}
	return support.Check{Name: "cors", Health: support.Healthy, Detail: "pages on " + origin + " may call the stack"}
}
