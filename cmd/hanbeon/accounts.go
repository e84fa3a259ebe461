package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

type accountsCmd struct {
	List     accountsListCmd     `cmd:"" default:"withargs" help:"List the keys in use and each change of keys, by their hashes."`
	TakeBack accountsTakeBackCmd `cmd:"" help:"Take back a finding same_account. It asks first, and moves no money."`
}

type accountsListCmd struct{ remote }

func (cmd accountsListCmd) Run(ctx context.Context, c *terminal) error {
	api, err := cmd.connect(c)
	if err != nil {
		return err
	}
	var all wire.MerchantAccounts
	switch _, err := api.Do(ctx, http.MethodGet, "/merchant-accounts", nil, &all); {
	case err != nil:
		return err
	case cmd.JSON:
		return printJSON(c.out, all)
	}
	rows := [][]string{{"GATEWAY", "USED FOR", "KEYS", "MODE"}}
	for _, a := range all.Accounts {
		rows = append(rows, []string{string(a.Gateway), a.Use, a.Keys, testOrLive(a.Livemode)})
	}
	table(c.out, rows...)
	if len(all.Changes) == 0 {
		fmt.Fprintln(c.out, "\nNo payment or card has met a change of keys.")
		return nil
	}
	rows = [][]string{{"GATEWAY", "OLD KEYS", "NEW KEYS", "SAME ACCOUNT", "CHECKED (KST)", "BASIS"}}
	for _, change := range all.Changes {
		rows = append(rows, []string{string(change.Gateway), change.OldKeys, change.NewKeys, string(change.Status), kst(change.CheckedAt), basisOf(change)})
	}
	fmt.Fprintln(c.out)
	table(c.out, rows...)
	return nil
}

func basisOf(change wire.KeyChange) string {
	switch {
	case change.PGOrderID != "":
		return "payment " + change.PGOrderID
	case change.TakenBack != nil:
		return "taken back by " + change.TakenBack.Operator + ": " + change.TakenBack.Reason
	case change.Status == payment.StandingUnproven:
		return "no payment of the old keys was found"
	case change.Status != payment.StandingDeclared:
		return "the gateway has not answered"
	case change.Declared.Operator == "":
		return "an operator, under an earlier release"
	default:
		return change.Declared.Operator + ": " + change.Declared.Reason
	}
}

type accountsTakeBackCmd struct {
	Gateway  string `arg:"" help:"The gateway's name."`
	OldKeys  string `arg:"" help:"The hash of the old keys, from hanbeon accounts or from the case."`
	NewKeys  string `arg:"" help:"The hash of the keys that were declared the same account."`
	Reason   string `required:"" help:"Why the finding was wrong."`
	Operator string `help:"Who decided. Defaults to your user name."`
	remote
	confirmation
}

func (cmd accountsTakeBackCmd) Run(ctx context.Context, c *terminal) error {
	api, err := cmd.connect(c)
	if err != nil {
		return err
	}
	err = cmd.ask(ctx, c, "nothing was taken back", "",
		"Cards of the old keys will not be charged with the new keys. Their cases open again.", "Take back the finding same_account?")
	if err != nil {
		return err
	}
	var after wire.KeyChange
	body := wire.TakeBackSameAccount{
		Gateway: payment.GatewayName(cmd.Gateway), OldKeys: cmd.OldKeys, NewKeys: cmd.NewKeys,
		Operator: cmp.Or(cmd.Operator, c.userName()), Reason: strings.TrimSpace(cmd.Reason),
	}
	switch _, err := api.Do(ctx, http.MethodPost, "/merchant-accounts/take-back", body, &after); {
	case err != nil:
		return err
	case cmd.JSON:
		return printJSON(c.out, after)
	}
	fmt.Fprintf(c.out, "Keys %s and %s no longer count as one account. Put the right keys back, and audit the days since the finding.\n", after.OldKeys, after.NewKeys)
	return nil
}
