// Hanbeon is the command line: it runs the sandbox, the demo, the simulator and the probe,
// and operates a stack over its HTTP API.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/shared/base/version"
)

// Exit codes.
const (
	exitFailed    = 1
	exitUsage     = 2
	exitNoOutcome = 3
)

const description = `A payment backend that moves money exactly once.

Exit codes: 0 done; 1 refused, or a check found a fault; 2 wrong usage; 3 no final answer, so run the same command again.`

type commands struct {
	Version kong.VersionFlag `help:"Print the version and the stored format."`

	Sandbox  sandboxCmd  `cmd:"" group:"Try" help:"Run the whole stack locally, with simulated gateways and a demo shop."`
	Demo     demoCmd     `cmd:"" group:"Try" help:"Play five payments that go wrong, and compare our record with the gateway's ledger."`
	Simulate simulateCmd `cmd:"" group:"Try" help:"Check the guarantees under injected faults."`
	Probe    probeCmd    `cmd:"" group:"Try" help:"Check hanbeon's assumptions against a gateway, with test keys and test money."`

	Search       searchCmd       `cmd:"" group:"Operate" help:"Find orders by any id, a customer id, a card's approval number or an amount."`
	Show         showCmd         `cmd:"" group:"Operate" help:"Show an order with its whole timeline."`
	List         listCmd         `cmd:"" group:"Operate" help:"List orders, newest first."`
	Sync         syncCmd         `cmd:"" group:"Operate" help:"Ask the gateway about an order now."`
	Cancel       cancelCmd       `cmd:"" group:"Operate" help:"Close an unpaid order. It asks first."`
	Refund       refundCmd       `cmd:"" group:"Operate" help:"Refund a paid order. It asks first, and is safe to repeat."`
	TakeBack     takeBackCmd     `cmd:"" group:"Operate" help:"Correct a refund that is recorded as paid but never was. It asks first, and moves no money."`
	Receipt      receiptCmd      `cmd:"" group:"Operate" aliases:"receipts" help:"Issue or cancel a cash receipt, or list the cash sales that lack one."`
	Delivery     deliveryCmd     `cmd:"" group:"Operate" help:"Register or correct the delivery of an order in escrow. It asks first, and is safe to repeat."`
	Resend       resendCmd       `cmd:"" group:"Operate" help:"Post an order's events to the shop again."`
	Customer     customerCmd     `cmd:"" group:"Operate" help:"Show a customer's saved cards and subscriptions, with their open cases."`
	Subscription subscriptionCmd `cmd:"" group:"Operate" aliases:"subscriptions" help:"List and show subscriptions; cancel, resume, pause, extend or retry one; make a member's link."`
	Card         cardCmd         `cmd:"" group:"Operate" help:"Delete a saved card."`
	Import       importCmd       `cmd:"" group:"Operate" help:"Bring members over from another system. It checks the whole file, asks first, and is safe to repeat."`
	Cases        casesCmd        `cmd:"" group:"Operate" help:"List everything that needs a person, with advice."`
	Resolve      resolveCmd      `cmd:"" group:"Operate" help:"Close a case, recording who and why. It says what the finding will do, and asks first."`
	Accounts     accountsCmd     `cmd:"" group:"Operate" help:"Show which gateway keys belong to one merchant account, or take a same_account back."`
	Gateway      gatewayCmd      `cmd:"" group:"Operate" aliases:"gateways" help:"List the gateways, or pause or resume one."`
	Audit        auditCmd        `cmd:"" group:"Operate" help:"Compare a day with the gateways' transaction lists."`
	Statement    statementCmd    `cmd:"" group:"Operate" help:"Show a month's totals, and save its workbook with VAT, fees and payouts."`
	Staff        staffCmd        `cmd:"" group:"Operate" help:"Manage who may use the console."`
	Restore      restoreCmd      `cmd:"" group:"Operate" help:"After a table is restored: record the lost payments, and show what is left. --finish lifts the hold."`
	Doctor       doctorCmd       `cmd:"" group:"Operate" help:"Check a stack, and say how to fix what fails."`
}

// terminal is a command's standard streams and environment variables.
type terminal struct {
	in       io.Reader
	out, err io.Writer
	getenv   func(string) string
	// answers buffers in. It is kept between questions, because it may hold the next answer.
	answers *bufio.Reader
}

// errFound makes a command exit with a failure after it has already printed the problem.
var errFound = errors.New("a check found a fault")

// usageError is a mistake in how a command was called.
type usageError struct{ error }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := run(ctx, os.Args[1:], &terminal{in: os.Stdin, out: os.Stdout, err: os.Stderr, getenv: os.Getenv})
	stop()
	os.Exit(code)
}

func run(ctx context.Context, args []string, c *terminal) int {
	helped := false
	parser := kong.Must(&commands{}, kong.Name("hanbeon"), kong.Description(description), kong.Writers(c.out, c.err),
		kong.Exit(func(int) { helped = true }), kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(c), kong.Vars{"version": version.String()}, gatewayVars())
	if len(args) == 0 {
		args = []string{"--help"}
	} else if args[0] == "help" {
		args = append(args[1:], "--help")
	}
	if args[0] == "version" {
		args[0] = "--version"
	}
	command, err := parser.Parse(args)
	switch {
	case helped:
		return 0
	case err != nil:
		err = usageError{err}
	default:
		err = command.Run()
	}

	return c.report(err)
}

// asFlags replaces the API's field names in an error message with the names of the flags.
var asFlags = strings.NewReplacer("refundAccount.bank", "--bank", "refundAccount.accountNumber", "--account", "refundAccount.holderName", "--holder",
	"refundAccount", "an account (--bank, --account and --holder)", "refundId", "--id", "taxFreeAmount", "--tax-free", "customerId", "--customer", "approvalNumber", "--approval",
	"receiptId", "--id", "trackingNumber", "--tracking")

// report prints a command's error, and returns its exit code.
func (c *terminal) report(err error) int {
	if err == nil {
		return 0
	}
	code, advice := exitFailed, ""
	switch refusal, _ := errors.AsType[client.Refusal](err); {
	case errors.Is(err, errFound):
		return exitFailed
	case refusal.Status == http.StatusUnauthorized:
		err = errors.New("the stack refuses this API key; check HANBEON_API_KEY")
	case refusal.Status == http.StatusBadRequest:
		code = exitUsage
	case errors.As(err, new(usageError)):
		code, advice = exitUsage, "See hanbeon --help.\n"
	case errors.Is(err, client.ErrNoOutcome):
		code, advice = exitNoOutcome, "The same command is safe to run again.\n"
	}
	fmt.Fprintf(c.err, "hanbeon: %s\n%s", printable(asFlags.Replace(err.Error())), advice)
	return code
}
