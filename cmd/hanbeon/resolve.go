package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/shared/base/money"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

type resolveCmd struct {
	Record   string `arg:"" help:"The order, card or subscription that has the case, from hanbeon cases."`
	Case     int    `arg:"" help:"The case's number, from hanbeon cases."`
	Finding  string `help:"What you found. Leave it out to list the findings that are safe for this case, and what each does."`
	Operator string `help:"Who decided. Required with --finding."`
	Reason   string `help:"Why. Required with --finding."`
	ByID     bool   `help:"Take the argument only as an order number, or as the id of a card or a subscription."`
	confirmation
	remote
}

// withCases is the part that an order, a card and a subscription have in common.
type withCases struct {
	Cases []wire.Case `json:"cases"`
}

func (r withCases) find(number int) (_ wire.Case, found bool) {
	if i := slices.IndexFunc(r.Cases, func(c wire.Case) bool { return c.Number == number }); i >= 0 {
		return r.Cases[i], true
	}
	return wire.Case{}, false
}

func (cmd resolveCmd) Run(ctx context.Context, c *terminal) error {
	api, err := cmd.connect(c)
	if err != nil {
		return err
	}
	id, err := cmd.recordID(ctx, c, api)
	if err != nil {
		return err
	}
	before, err := cmd.readCase(ctx, api, id)
	if err != nil {
		return err
	}
	shown, err := cmd.confirm(ctx, c, before)
	if err != nil {
		return err
	}

	var body json.RawMessage
	resp, err := api.Do(ctx, http.MethodPost, fmt.Sprintf("%s/cases/%d/resolve", recordPath(id), cmd.Case), cmd.resolution(), &body)
	if resp.Status == http.StatusBadRequest {
		// The stack looks the payment up before it accepts a finding, and that can change which findings are safe.
		if fresh, err := cmd.readCase(ctx, api, id); err == nil {
			printOpenCases(c.err, []wire.Case{fresh})
		}
	}
	if err != nil && shown.Transfer != 0 {
		return fmt.Errorf("%w. Transfer nothing until this command says so", err)
	}
	if err != nil {
		return err
	}
	var after withCases
	if err := json.Unmarshal(body, &after); err != nil {
		return err
	}
	resolved, _ := after.find(cmd.Case)
	replayed := resp.Replayed() || !before.IsOpen()
	if cmd.JSON {
		printTransfer(c.err, resolved.Transfer, shown.Transfer, replayed)
		return printJSON(c.out, body)
	}
	if replayed {
		fmt.Fprintln(c.out, "The case was already resolved in this way; nothing more was recorded.")
	} else {
		fmt.Fprintf(c.out, "Case %d of %s is resolved as %s.\n", cmd.Case, id, cmd.Finding)
	}
	printTransfer(c.out, resolved.Transfer, shown.Transfer, replayed)
	printOpenCases(c.out, after.Cases)
	return nil
}

func (cmd resolveCmd) resolution() wire.Resolution {
	return wire.Resolution{Finding: record.Finding(cmd.Finding), Operator: cmd.Operator, Reason: cmd.Reason}
}

// recordID returns the id of the one order, card or subscription that the argument names.
func (cmd resolveCmd) recordID(ctx context.Context, c *terminal, api client.Client) (string, error) {
	if cmd.ByID {
		if id := strings.TrimSpace(cmd.Record); payment.ValidOrderNo(id) || billing.IsCardID(id) || billing.IsSubscriptionID(id) {
			return id, nil
		}
		return "", notAnID(cmd.Record)
	}
	found, err := search(ctx, api, url.Values{"q": {cmd.Record}})
	if err != nil {
		return "", err
	}
	all, err := billingCandidates(ctx, api, cmd.Record)
	if err != nil {
		return "", err
	}
	all = append(all, orderCandidates(found, cmd.Record)...)
	if len(all) == 0 {
		return "", fmt.Errorf("no order, card or subscription has the id %q; hanbeon cases lists those with a case", cmd.Record)
	}
	return c.chooseToChange(cmd.Record, all)
}

func (cmd resolveCmd) readCase(ctx context.Context, api client.Client, id string) (wire.Case, error) {
	var owner withCases
	if _, err := api.Do(ctx, http.MethodGet, recordPath(id), nil, &owner); err != nil {
		return wire.Case{}, err
	}
	c, found := owner.find(cmd.Case)
	if !found {
		return c, fmt.Errorf("%s has no case %d; hanbeon cases lists the open ones", id, cmd.Case)
	}
	return c, nil
}

// confirm shows an open case and what the finding would do, and asks. It returns the option that the operator
// agreed to. A closed case needs no question, because the stack then only replays or refuses.
func (cmd resolveCmd) confirm(ctx context.Context, c *terminal, found wire.Case) (wire.Option, error) {
	open, options := found.IsOpen(), assessmentOf(found).Options
	chosen := slices.IndexFunc(options, func(o wire.Option) bool { return string(o.Finding) == cmd.Finding })
	if open && chosen < 0 {
		printCase(c.err, found)
		printFindings(c.err, found)
	}
	switch {
	case !open && cmd.Finding == "":
		return wire.Option{}, fmt.Errorf("case %d is already closed: %s", cmd.Case, howClosed(found))
	case open && len(options) == 0:
		return wire.Option{}, errors.New("no finding is safe for this case now, so nothing was resolved; follow the advice")
	case cmd.Finding == "":
		return wire.Option{}, usageError{errors.New("nothing was resolved; give one of the findings above as --finding")}
	case open && chosen < 0:
		return wire.Option{}, usageError{fmt.Errorf("%q is not a safe finding for this case, so nothing was resolved; give one of the findings above", cmd.Finding)}
	case strings.TrimSpace(cmd.Operator) == "" || strings.TrimSpace(cmd.Reason) == "":
		return wire.Option{}, usageError{errors.New("--operator and --reason are required with --finding")}
	case !open:
		return wire.Option{}, nil
	}
	if !cmd.Yes {
		printCase(c.err, found)
		printField(c.err, "Finding", cmd.Finding+": "+options[chosen].Description)
	}
	return options[chosen], cmd.ask(ctx, c, "nothing was resolved", "Resolve the case as "+cmd.Finding+"?")
}

// printTransfer is the only place where resolve asks the operator to send money. The sum comes from the
// stack's answer, because the gateway may have returned a part of the money since the case was shown. It is
// printed on a replay too, because the first answer may have been lost.
func printTransfer(w io.Writer, transfer, shownBefore money.Won, replayed bool) {
	switch {
	case transfer == 0 && shownBefore != 0:
		fmt.Fprintln(w, "Transfer nothing: no money is owed any more.")
	case transfer == 0:
	case replayed:
		fmt.Fprintf(w, "The buyer must get one transfer of %s won for this case. Check whether it was made before you make it.\n", grouped(transfer))
	case transfer != shownBefore:
		fmt.Fprintf(w, "The sum has changed since the case was read. Transfer exactly %s won to the buyer, once. hanbeon has sent no money.\n", grouped(transfer))
	default:
		fmt.Fprintf(w, "Transfer exactly %s won to the buyer, once. hanbeon has sent no money.\n", grouped(transfer))
	}
}
