package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"time"

	"hanbeon/sandbox"
	"hanbeon/shared/payment"
)

type sandboxCmd struct {
	Listen         string        `default:"127.0.0.1:8080" help:"The loopback address to serve on."`
	ReconcileEvery time.Duration `default:"1s" help:"How often reconcile runs. 0 turns it off."`
	NoStream       bool          `help:"Turn dispatch off, leaving all background work to reconcile."`
	NoWebhooks     bool          `help:"Lose every webhook of the simulated gateways."`
	Verbose        bool          `help:"Also log idle reconcile runs and successful reads."`
}

// routine matches the log lines that a quiet sandbox would print every second.
var routine = regexp.MustCompile(`"msg":"(unknown outcomes"|reconciled","due":0,|request","route":"GET [^"]*","status":200)`)

// withoutRoutine drops those lines. The logger writes one line at a time.
type withoutRoutine struct{ io.Writer }

func (w withoutRoutine) Write(line []byte) (int, error) {
	if routine.Match(line) {
		return len(line), nil
	}
	return w.Writer.Write(line)
}

func (cmd sandboxCmd) Run(ctx context.Context, c *console) error {
	if cmd.ReconcileEvery < 0 {
		return usageError{errors.New("--reconcile-every must not be negative")}
	}
	log := c.out
	if !cmd.Verbose {
		log = withoutRoutine{log}
	}
	s, err := sandbox.Start(ctx, sandbox.Options{
		Listen: cmd.Listen, ReconcileEvery: cmd.ReconcileEvery, NoStream: cmd.NoStream, NoWebhooks: cmd.NoWebhooks, Getenv: c.getenv, Log: log,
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
