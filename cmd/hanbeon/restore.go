package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/gateway/gateways"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support/restore"
	"hanbeon/shared/web/wire"
)

type restoreCmd struct {
	Renewal       map[string]string     `mapsep:"," placeholder:"PGORDERID=SUBSCRIPTION" help:"Say which subscription a lost charge renewed. Until --finish, this also corrects an earlier answer."`
	OneOff        []string              `placeholder:"PGORDERID" help:"Say that a lost charge renewed no subscription that the backup has."`
	Payments      []string              `sep:"none" placeholder:"GATEWAY=KEYS" help:"Record payments of the lost interval at a gateway that has no list. KEYS are payment keys from its own console, separated by commas, spaces or lines."`
	Finish        bool                  `help:"Lift the hold. It asks first."`
	CheckedByHand []payment.GatewayName `placeholder:"GATEWAY" help:"With --finish: go on without a gateway that will not answer, because you have compared its payments by hand."`
	Operator      string                `help:"With --finish: who lifts the hold. Defaults to your user name."`
	confirmation
	remote
}

// restorePatience allows for a gateway's list, which can outlast the API's timeout several times.
const restorePatience = 5 * time.Minute

func (cmd restoreCmd) Run(ctx context.Context, c *terminal) error {
	api, err := cmd.connect(c)
	if err != nil {
		return err
	}
	if len(cmd.CheckedByHand) > 0 && !cmd.Finish {
		return usageError{errors.New("--checked-by-hand needs --finish")}
	}
	api.Patience = cmd.patience(restorePatience)
	status, err := cmd.check(ctx, c, api)
	if err != nil {
		return err
	}
	if !cmd.JSON {
		printRestore(c.out, status)
	}
	if cmd.Finish && status.Status == wire.RestoreHolding && (status.Blocker == "" || len(cmd.CheckedByHand) > 0) {
		if status, err = cmd.finish(ctx, c, api, status); err != nil {
			return err
		}
	}
	if cmd.JSON {
		err = printJSON(c.out, status)
	} else {
		printNextStep(c.out, status)
	}
	if err == nil && status.Status == wire.RestoreHolding {
		return errFound
	}
	return err
}

// check repeats the stack's check for as long as that gets further. Recording one charge can settle the doubt
// about another, so it also repeats a check that left fewer payments than the check before.
func (cmd restoreCmd) check(ctx context.Context, c *terminal, api client.Client) (wire.Restore, error) {
	spinner := c.progress(-1, "reading the gateways' lists")
	defer func() { _ = spinner.Finish() }()
	named, err := cmd.namedPayments()
	if err != nil {
		return wire.Restore{}, err
	}
	for batch := range slices.Chunk(named, restore.MaxNamedPayments) {
		if _, err := api.Do(ctx, http.MethodPost, "/restore/check", wire.CheckRestore{Payments: batch}, new(wire.Restore)); err != nil {
			return wire.Restore{}, err
		}
	}
	body := wire.CheckRestore{Renewals: cmd.Renewal, OneOff: cmd.OneOff}
	for left := -1; ; {
		var status wire.Restore
		if _, err := api.Do(ctx, http.MethodPost, "/restore/check", body, &status); err != nil {
			return status, err
		}
		if !status.Working && (status.Unrecorded.Count == 0 || status.Unrecorded.Count == left) {
			return status, nil
		}
		left = status.Unrecorded.Count
		spinner.Describe(fmt.Sprintf("%s lost payments recorded, %s to go", grouped(status.Adopted), grouped(left)))
		_ = spinner.Add(1)
	}
}

// namedPayments parses --payments. Its keys are often a column that was pasted from a spreadsheet.
func (cmd restoreCmd) namedPayments() (named []wire.NamedPayment, _ error) {
	for _, arg := range cmd.Payments {
		name, keys, _ := strings.Cut(arg, "=")
		driver, before := gateways.All.FindTyped(name), len(named)
		for key := range strings.FieldsSeq(strings.ReplaceAll(typed.Plain(keys), ",", " ")) {
			if key = typed.ID(key); driver != nil && key != "" {
				named = append(named, wire.NamedPayment{Gateway: driver.Name(), PaymentKey: key})
			}
		}
		if len(named) == before {
			return nil, usageError{fmt.Errorf("--payments must be one of %v, an equals sign and payment keys, not %.80q", gateways.All.Names(), arg)}
		}
	}
	return named, nil
}

func (cmd restoreCmd) finish(ctx context.Context, c *terminal, api client.Client, status wire.Restore) (after wire.Restore, _ error) {
	question := "Have you compared the cash receipts, and entered all of those again?"
	if n := status.LostRefunds.Count; n > 0 {
		question = fmt.Sprintf("%s of the lost refunds still have no id. A retry of such a refund would pay it again. %s", grouped(n), question)
	}
	for _, list := range status.Lists {
		if list.NoList {
			question = fmt.Sprintf("A lost payment at %s that you have not given with --payments stays unrecorded. %s", list.Gateway, question)
		}
	}
	if err := cmd.ask(ctx, c, "the hold stays", "", "Lifting the hold expires the earlier open orders, and lets renewals, refunds and returns go out.", question); err != nil {
		return status, err
	}
	body := wire.FinishRestore{Operator: cmp.Or(cmd.Operator, c.userName()), Reentered: true, CheckedByHand: cmd.CheckedByHand}
	_, err := api.Do(ctx, http.MethodPost, "/restore/finish", body, &after)
	return after, err
}
