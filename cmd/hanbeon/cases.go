package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"

	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

type casesCmd struct{ remote }

func (cmd casesCmd) Run(ctx context.Context, c *terminal) error {
	api, err := cmd.connect(c)
	if err != nil {
		return err
	}
	cases := []wire.Case{}
	err = eachPage(ctx, api, "/cases", url.Values{}, func(page wire.Cases) *string {
		cases = append(cases, page.Cases...)
		return page.NextCursor
	})
	switch {
	case err != nil:
		return err
	case cmd.JSON:
		return printJSON(c.out, cases)
	case len(cases) == 0:
		fmt.Fprintln(c.out, "Nothing needs a person.")
		return nil
	}
	fmt.Fprintf(c.out, "Open cases: %s. To close one: hanbeon resolve ID CASE --finding FINDING --operator NAME --reason WHY\n", grouped(len(cases)))
	printOpenCases(c.out, cases)
	return nil
}

// printOpenCases prints each open case with its findings, after an empty line.
func printOpenCases(w io.Writer, cases []wire.Case) {
	for _, each := range cases {
		if each.IsOpen() {
			fmt.Fprintln(w)
			printCase(w, each)
			printFindings(w, each)
		}
	}
}

var unknownWords = map[record.Unknown]string{
	payment.UnknownCharge:  "whether the buyer was charged",
	payment.UnknownDeposit: "whether the buyer has deposited",
	payment.UnknownReturn:  "whether the money has gone back, or still will",
	payment.UnknownRefund:  "whether the gateway has paid the refund, or still will",
}

// assessmentOf returns an open case's assessment. A stack of an older release sends none.
func assessmentOf(c wire.Case) wire.Assessment {
	return *cmp.Or(c.Assessment, &wire.Assessment{Advice: "The stack is older than this command, and gives no advice. Use the command of the stack's own release."})
}

// printCase prints what the stack knows about an open case, and the stack's advice.
func printCase(w io.Writer, c wire.Case) {
	a := assessmentOf(c)
	fmt.Fprintln(w, printable(fmt.Sprintf("%s case %d: %s, open since %s KST", c.RecordID(), c.Number, c.Kind, kst(c.OpenedAt))))
	printField(w, "Attempt", c.PGOrderID)
	printField(w, "Detail", c.Detail)
	if a.Held != 0 {
		printField(w, "Held", grouped(a.Held)+" won is at the gateway by our record")
	} else if c.PGOrderID != "" && c.Assessment != nil {
		printField(w, "Held", "no money is known to be at the gateway")
	}
	if a.Owed != 0 {
		printField(w, "Owed", grouped(a.Owed)+" won to the buyer, by the record")
	}
	printField(w, "Unknown", cmp.Or(unknownWords[a.Unknown], string(a.Unknown)))
	printField(w, "Advice", a.Advice)
}

// printFindings prints the findings that are safe for an open case, with what each would do.
func printFindings(w io.Writer, c wire.Case) {
	options := assessmentOf(c).Options
	if len(options) == 0 {
		printField(w, "Finding", "none is safe now, so the case must stay open")
	}
	for _, option := range options {
		printField(w, "Finding", string(option.Finding)+": "+option.Description)
	}
}

// howClosed says why a case was closed.
func howClosed(c wire.Case) string {
	r := c.Resolution
	if r == nil {
		return "its cause went away"
	}
	how := words(string(r.Finding)+":", r.Reason, byOperator(r.Operator))
	if c.Transfer != 0 {
		how += "; " + grouped(c.Transfer) + " won was recorded as their transfer"
	}
	return how
}
