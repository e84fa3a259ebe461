package main

import (
	"fmt"
	"io"

	"hanbeon/shared/support/restore"
	"hanbeon/shared/web/wire"
)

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
		"each gateway that was paused or resumed",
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
