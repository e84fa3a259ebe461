package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"

	"hanbeon/probe"
	"hanbeon/sandbox/fakepg"
)

func probeVerdict(reports []probe.Report) error {
	var stopped error
	for _, report := range reports {
		if report.Count(probe.Broken) > 0 || len(report.Unreturned) > 0 {
			return errFound
		}
		if report.Stopped != "" {
			stopped = fmt.Errorf("the probe of %s did not finish: %s", report.Gateway, report.Stopped)
		} else if report.Charged == 0 && (!report.Cash || report.Count(probe.Held) == 0) {
			stopped = fmt.Errorf("the probe of %s tried nothing, since no payment was made", report.Gateway)
		}
	}
	return stopped
}

func saveProbe(path string, reports []probe.Report) error {
	type saved struct {
		probe.Report
		Exchanges []probe.Exchange `json:"exchanges"`
	}
	all := []saved{}
	for _, report := range reports {
		all = append(all, saved{report, report.Exchanges})
	}
	var text bytes.Buffer
	return cmp.Or(printJSON(&text, all), os.WriteFile(path, text.Bytes(), 0o600))
}

func printProbe(w io.Writer, target probeTarget, report probe.Report) {
	title := string(report.Gateway)
	if report.Billing {
		title += " billing"
	} else if report.Cash {
		title += " cash receipts and escrow"
	}
	if target.simulated {
		fmt.Fprintf(w, "\n%s, SIMULATED. This says nothing about the real gateway; set its test keys for that.\n\n", title)
	} else {
		fmt.Fprintf(w, "\n%s at %s\n\n", title, target.url)
	}
	labels := map[probe.Result]string{probe.Held: "held", probe.Broken: "BROKEN", probe.Noted: "noted", probe.NotTried: "not tried"}
	var rows [][]string
	for _, f := range report.Findings {
		rows = append(rows, []string{labels[f.Result], f.Claim}, []string{"", "  " + f.Observed})
		if f.Meaning != "" {
			rows = append(rows, []string{"", "  → " + f.Meaning})
		}
	}
	table(w, rows...)

	fmt.Fprintf(w, "\n%d held, %d broken, %d noted, %d not tried.\n",
		report.Count(probe.Held), report.Count(probe.Broken), report.Count(probe.Noted), report.Count(probe.NotTried))
	if report.Stopped != "" {
		fmt.Fprintf(w, "The probe stopped early: %s.\n", printable(report.Stopped))
	}
	if len(report.Unreturned) == 0 {
		fmt.Fprintf(w, "It charged %s won of test money, and none is left at the gateway.\n", grouped(report.Charged))
	}
	for _, left := range report.Unreturned {
		fmt.Fprintf(w, "NOT RETURNED: cancel order %s in the gateway's console (%s).\n", left.OrderID, printable(left.Why))
	}
	for _, left := range report.LeftReceipts {
		fmt.Fprintf(w, "The test cash receipt of order %s may still stand (%s).\n", left.OrderID, printable(left.Why))
	}
	if quirks := report.Quirks(); len(quirks) > 0 {
		fmt.Fprintf(w, "To make a sandbox answer like this: curl -X PUT %s/sandbox/%s/quirks -d '%s'\n", sandboxURL, report.Gateway, fakepg.JSON(0, quirks).Body)
	}
}
