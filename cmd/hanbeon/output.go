package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

func drivesTerminal(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }

// printable neutralises control characters, so that text from buyers and gateways cannot send escape
// sequences to the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if drivesTerminal(r) {
			return ' '
		}
		return r
	}, strings.ReplaceAll(text, "\n", "; "))
}

// table prints rows in aligned columns. A Korean character is two cells wide but is counted as one, so free
// text belongs in the last column.
func table(w io.Writer, rows ...[]string) {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = printable(cell)
		}
		fmt.Fprintln(out, strings.TrimRight(strings.Join(cells, "\t"), " "))
	}
	_ = out.Flush()
}

// printField prints a labelled paragraph, wrapped under its label. It prints nothing for an empty text.
func printField(w io.Writer, label, text string) {
	const width = 100
	var line string
	flush := func() {
		fmt.Fprintf(w, "  %-8s %s\n", label, line)
		label, line = "", ""
	}
	for word := range strings.FieldsSeq(printable(text)) {
		if line != "" && len(line)+1+len(word) > width {
			flush()
		}
		line = words(line, word)
	}
	if line != "" {
		flush()
	}
}

// printJSON prints indented JSON. It also escapes the control characters that JSON allows unescaped, which
// protects the terminal and still decodes to the same text.
func printJSON(w io.Writer, value any) error {
	encoded, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	var text strings.Builder
	for _, r := range string(encoded) {
		if r != '\n' && drivesTerminal(r) {
			fmt.Fprintf(&text, `\u%04x`, r)
		} else {
			text.WriteRune(r)
		}
	}
	_, err = fmt.Fprintln(w, text.String())
	return err
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// progress returns a progress bar on standard error, or a spinner if total is -1. If standard error is not a
// terminal, there is no spinner and the bar is updated rarely.
func (c *terminal) progress(total int, label string) *progressbar.ProgressBar {
	every := 100 * time.Millisecond
	if !isTerminal(c.err) {
		every = 10 * time.Second
	}
	return progressbar.NewOptions(total,
		progressbar.OptionSetWriter(c.err), progressbar.OptionSetVisibility(total > 0 || isTerminal(c.err)), progressbar.OptionThrottle(every),
		progressbar.OptionSetDescription(label), progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(), progressbar.OptionSetWidth(30))
}
