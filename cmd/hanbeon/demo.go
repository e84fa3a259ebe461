package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/alecthomas/kong"

	"hanbeon/cmd/hanbeon/demo"
	"hanbeon/shared/gateway/gateways"
)

type demoCmd struct {
	Gateway string `default:"${defaultGateway}" enum:"${gateways}" help:"The simulated gateway to pay at: one of ${gateways}."`
}

// gatewayVars lets a flag's tags name the registered gateways.
func gatewayVars() kong.Vars {
	var names []string
	for _, name := range gateways.All.Names() {
		names = append(names, string(name))
	}
	return kong.Vars{"gateways": strings.Join(names, ","), "defaultGateway": names[0]}
}

func (cmd demoCmd) Run(ctx context.Context, c *terminal) error {
	agreed := true
	err := demo.Play(ctx, cmd.Gateway, func(scene demo.Scene) {
		verdict := "yes"
		if !scene.Agrees() {
			verdict, agreed = "NO", false
		}
		fmt.Fprintln(c.out, scene.Title)
		var rows [][]string
		for i, saw := range scene.BuyerSaw {
			label := ""
			if i == 0 {
				label = "  buyer saw"
			}
			rows = append(rows, []string{label, saw})
		}
		table(c.out, append(rows,
			[]string{"  our record", fmt.Sprintf("%s: %s won", scene.Record, grouped(scene.Recorded))},
			[]string{"  gateway's ledger", fmt.Sprintf("%s: %s won", scene.Ledger, grouped(scene.Held))},
			[]string{"  they agree", verdict}, nil)...)
	})
	if err == nil && !agreed {
		return errFound
	}
	return err
}
