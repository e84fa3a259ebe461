package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"hanbeon/sandbox"
	"hanbeon/shared/payment"
)

type sandboxCmd struct {
	Listen         string        `default:"127.0.0.1:8080" help:"The loopback address to serve on."`
	ReconcileEvery time.Duration `default:"1s" help:"How often reconcile runs. 0 turns it off."`
	NoStream       bool          `help:"Turn dispatch off, leaving all background work to reconcile."`
	NoWebhooks     bool          `help:"Lose every webhook of the simulated gateways."`
}

func (cmd sandboxCmd) Run(ctx context.Context, c *console) error {
	if cmd.ReconcileEvery < 0 {
		return usageError{errors.New("--reconcile-every must not be negative")}
	}
	s, err := sandbox.Start(ctx, sandbox.Options{
		Listen: cmd.Listen, ReconcileEvery: cmd.ReconcileEvery, NoStream: cmd.NoStream, NoWebhooks: cmd.NoWebhooks, Getenv: c.getenv, Log: c.out,
	})
	if err != nil {
		return err
	}
	defer s.Close()

	shown := func(secret, fixed string) string {
		if secret == fixed {
			return secret
		}
		return "as you set it"
	}
	t := s.Settings.Timing
	rows := [][]string{{"Demo shop and API", s.URL}, {"API key", shown(s.Settings.APIKey, sandbox.APIKey)}}
	for i, where := range []string{s.Settings.Toss.URL, s.Settings.NicePay.BaseURL()} {
		name := string(payment.GatewayNames()[i])
		if s.Gateways[name] != nil {
			where = "simulated at " + where
		}
		rows = append(rows, []string{"Gateway " + name, where})
	}
	if s.Settings.EventsURL != "" {
		rows = append(rows, []string{"Events secret", shown(s.Settings.EventsSecret, sandbox.EventsSecret)})
	}
	table(c.err, append(rows, []string{"Recovery", fmt.Sprintf("%s after %s; gateway timeout %s", s.Settings.Policy, t.StuckAfter, t.GatewayTimeout)})...)
	fmt.Fprintln(c.err, "Ready. Ctrl-C stops the sandbox.")
	<-ctx.Done()
	return nil
}
