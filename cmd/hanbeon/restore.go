package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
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

// printRestore prints what the lost interval held, and what only the operator can put back.
func printRestore(w io.Writer, s wire.Restore) {
	if s.Status == wire.NotRestored {
		return
	}
	fmt.Fprintf(w, "This table is a restored copy. It lost what happened from about %s to %s KST.\n\n", kst(s.BackupAt), kst(s.NoticedAt))
	for _, list := range s.Lists {
		if list.NoList {
			fmt.Fprintf(w, "%s has no list. Only the payment windows that the backup knows were looked up.\n", list.Gateway)
			continue
		}
		fmt.Fprintf(w, "Read the list of %s up to %s.\n", list.Gateway, kst(list.Through))
		printField(w, "error", list.Error)
	}
	fmt.Fprintf(w, "Lost payments that are recorded again: %s. Your shop gets an event for each.\n", grouped(s.Adopted))

	printListed(w, "Payments that are not recorded", s.Unrecorded, func(p wire.UnrecordedPayment) {
		fmt.Fprintln(w, printable(words(p.PGOrderID, "at", string(p.Gateway), "with the key", p.PaymentKey)))
		if p.Amount != 0 {
			printField(w, "paid", grouped(p.Amount)+" won at "+kst(p.ApprovedAt))
		}
		printField(w, "why", p.Detail)
		for _, c := range p.Candidates {
			printField(w, "was due", fmt.Sprintf("%s: %s won, customer %s, reference %s", c.SubscriptionID, grouped(c.Amount), c.CustomerID, c.Reference))
		}
		printField(w, "do", adviceFor(p))
	})
	printMoney := func(m wire.HeldMoney) {
		fmt.Fprintln(w, printable(words(m.OrderNo, kst(m.At), grouped(m.Amount), "won", m.Reason)))
	}
	printListed(w, "Refunds with no id, which your shop or the gateway's console made", s.LostRefunds, printMoney)
	printListed(w, "Unwanted money that goes back when the hold is lifted", s.Returns, printMoney)
	if s.Status == wire.RestoreHolding {
		printChecklist(w, s)
	}
}

func printChecklist(w io.Writer, s wire.Restore) {
	for _, list := range s.Lists {
		if list.NoList {
			fmt.Fprintf(w, "\nAt %[1]s, hanbeon cannot find a payment that was begun after %[2]s, or a refund that was made since then.\n"+
				"No audit will find such a payment either. In the console of %[1]s, list every approval and cancel from %[2]s to %[3]s,\n"+
				"and give their payment keys: hanbeon restore --payments %[1]s=KEY,KEY\n", list.Gateway, kst(s.BackupAt), kst(s.LostUntil))
		}
	}
	fmt.Fprintf(w, "\nThe earlier records are on hold. No gateway knows of the following. Enter again, from your own records, whatever happened since %s:\n", kst(s.BackupAt))
	for _, item := range []string{
		"each refund, with its own refundId, amount and reason; a refund that was paid answers 200, and no money moves",
		"each manual refund, and each case that was resolved by paying a buyer by hand",
		"each subscription that was canceled, paused, resumed, extended, repriced or moved to another card, also by its member, or that ended after a decline",
		"each card that was deleted, and each member of staff who was removed or signed out",
	} {
		fmt.Fprintln(w, "  -", item)
	}
	fmt.Fprintln(w, "Cash receipts are recorded from a gateway's list of them. If it has none, find in its console the receipts since then whose order id")
	fmt.Fprintln(w, "ends in _c and a number. No refund reduces such a receipt until you ask for it again, after the hold, and answer its case.")
	fmt.Fprintln(w, "Do not send a change of plan now again, which would charge again: its charge is a one-off order, which you can refund first.")
	fmt.Fprintln(w, "A card that was saved since then is gone, and its buyer must register again. A subscription that had moved to such a card is")
	fmt.Fprintln(w, "back on its old card, and one that was created since is gone. A gateway may not list a virtual account until it is funded, so if")
	fmt.Fprintln(w, "a later audit finds a payment with no order, run this command again.")
}

// printListed prints a section, unless it is empty.
func printListed[T any](w io.Writer, title string, list wire.Listed[T], printItem func(T)) {
	if list.Count == 0 {
		return
	}
	fmt.Fprintf(w, "\n%s: %s\n", title, grouped(list.Count))
	for _, item := range list.First {
		printItem(item)
	}
	if more := list.Count - len(list.First); more > 0 {
		fmt.Fprintf(w, "and %s more, which are shown once these are done\n", grouped(more))
	}
}

func adviceFor(p wire.UnrecordedPayment) string {
	switch p.State {
	case restore.NeedsDecision:
		return fmt.Sprintf("Find the order in your own records. If it renewed a subscription that the backup has, run hanbeon restore "+
			"--renewal %s=SUBSCRIPTION. Otherwise, as for a new member, run hanbeon restore --one-off %s. "+
			"If your records lack the order, cancel the payment in the gateway's console.", p.PGOrderID, p.PGOrderID)
	case restore.NeedsRefund:
		return "Cancel the payment in the gateway's console, and run hanbeon restore again."
	default:
		return "Run hanbeon restore again later."
	}
}

func printNextStep(w io.Writer, s wire.Restore) {
	switch {
	case s.Status == wire.NotRestored:
		fmt.Fprintln(w, "This table was not restored, and nothing is on hold.")
	case s.Status == wire.RestoreFinished:
		fmt.Fprintf(w, "Nothing is on hold: %s finished the restore at %s KST.\n", printable(s.Operator), kst(s.FinishedAt))
	case s.Blocker != "":
		fmt.Fprintf(w, "\nThe hold cannot be lifted yet: %s.\n", printable(s.Blocker))
	default:
		fmt.Fprintln(w, "\nOnce you have entered those, run hanbeon restore --finish.")
	}
}
