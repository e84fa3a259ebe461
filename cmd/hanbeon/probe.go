package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hanbeon/probe"
	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/twins"
	"hanbeon/shared/app"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gatewayhttp"
	"hanbeon/shared/gateway/gateways"
	"hanbeon/shared/payments/payment"
)

type probeCmd struct {
	Gateway string   `enum:",${gateways}" default:"" help:"Probe only one of ${gateways}. The default is each one that has keys, or else all the simulated ones."`
	Cash    bool     `xor:"what" help:"Probe cash receipts and escrow, in place of payments."`
	Billing bool     `xor:"what" help:"Probe saved cards, in place of payments. If the account for saved cards has keys of its own, both are probed anyway."`
	Save    string   `placeholder:"FILE" help:"Also write the findings and every exchange to this file, without keys or personal data."`
	Bank    string   `and:"account" help:"To try a deposit too: the bank to return it to."`
	Account string   `and:"account" help:"The account number there."`
	Holder  string   `and:"account" help:"The account holder's name."`
	Port    int      `help:"The port of the page that opens the window. The default is a free one, or a fixed one where the gateway needs the address registered."`
	Quirk   []string `help:"With no keys: give the simulated gateway a quirk, to see how it is reported."`
	JSON    bool     `help:"Print JSON, for scripts."`
}

// Help implements [kong.HelpProvider].
func (probeCmd) Help() string {
	var settings []string
	for _, driver := range gateways.All {
		var config gateway.Config
		_, keys := driver.Settings(&config)
		maps.DeleteFunc(keys, func(_ string, key *string) bool { return key != &config.ClientKey && key != &config.SecretKey })
		settings = append(settings, strings.Join(slices.Sorted(maps.Keys(keys)), " and "))
	}
	return "It reads test keys from " + strings.Join(settings, ", or ") + ", and refuses live ones. " +
		"You make a few test payments in a browser, and it returns them all. With no keys it runs by itself against the simulated gateways."
}

// probeAccount identifies a gateway's account for payments, or its account for saved cards.
type probeAccount struct {
	name    payment.GatewayName
	billing bool
}

// probeTarget is one account to probe.
type probeTarget struct {
	probeAccount
	driver    gateway.Driver
	config    gateway.Config
	url       string
	simulated bool
}

func (cmd probeCmd) Run(ctx context.Context, c *terminal) error {
	settings := app.Defaults()
	if err := cmp.Or(settings.Read(c.getenv), checkTestKeys(settings)); err != nil {
		return usageError{err}
	}
	accounts := cmd.accounts(settings)
	if len(accounts) == 0 {
		return usageError{fmt.Errorf("--cash: %s has neither cash receipts nor escrow", cmd.Gateway)}
	}
	box, err := cmd.simulateTheRest(ctx, &settings, accounts)
	if err != nil {
		return err
	}
	defer box.Close()

	var reports []probe.Report
	if cmd.Save != "" {
		// Check now that the file can be written. Failing after the probe would waste its payments.
		if err := saveProbe(cmd.Save, reports); err != nil {
			return usageError{err}
		}
	}
	for _, account := range accounts {
		target, err := targetOf(settings, account)
		if err != nil {
			return usageError{err}
		}
		report, err := cmd.probe(ctx, c, box, target, settings.OrderPrefix)
		if err != nil {
			return err
		}
		reports = append(reports, report)
		if !cmd.JSON {
			printProbe(c.out, target, report)
		}
	}
	if cmd.JSON {
		err = printJSON(c.out, reports)
	}
	if cmd.Save != "" {
		err = cmp.Or(err, saveProbe(cmd.Save, reports))
	}
	return cmp.Or(err, probeVerdict(reports))
}

func checkTestKeys(s app.Settings) error {
	for _, driver := range gateways.All {
		config := s.Gateways[driver.Name()]
		if biller, ok := driver.(gateway.BillingDriver); ok && config.Billing.SetUp() {
			account, err := biller.BillingAccount(config)
			if err != nil {
				return err
			} else if driver.CheckTestKeys(account) != nil {
				return errors.New("the billing keys must be test keys, since the probe charges and cancels at will")
			}
		}
		if !config.SetUp() {
			continue
		}
		if err := driver.Check(config); err != nil {
			return err
		}
		if err := driver.CheckTestKeys(config); err != nil {
			return fmt.Errorf("%w; the probe charges and cancels at will, so it takes only test keys", err)
		}
	}
	return nil
}

// accounts returns the accounts to probe: those on the command line, or else those configured in the
// environment, or else every gateway's account for payments.
func (cmd probeCmd) accounts(s app.Settings) []probeAccount {
	if cmd.Billing {
		return []probeAccount{{cmp.Or(payment.GatewayName(cmd.Gateway), gateways.All.BillingDriver().Name()), true}}
	}
	var all, given []probeAccount
	for _, name := range gateways.All.Names() {
		chosen := cmd.Gateway == "" || cmd.Gateway == string(name)
		takesCash := slices.Contains(gateways.All.Find(name).Methods(), payment.PayByTransfer)
		if !chosen || cmd.Cash && !takesCash {
			continue
		}
		config := s.Gateways[name]
		all = append(all, probeAccount{name, false})
		if config.SetUp() || config.URL != "" && !config.Billing.SetUp() {
			given = append(given, probeAccount{name, false})
		}
		if config.Billing.SetUp() && !cmd.Cash {
			given = append(given, probeAccount{name, true})
		}
	}
	if len(given) == 0 {
		return all
	}
	return given
}

// simulateTheRest starts a sandbox, and replaces each gateway that has no keys with a simulated gateway.
func (cmd probeCmd) simulateTheRest(ctx context.Context, s *app.Settings, accounts []probeAccount) (*sandbox.Sandbox, error) {
	box, err := sandbox.Start(ctx, sandbox.Options{NoWebhooks: true})
	if err != nil {
		return nil, err
	}
	for name, simulated := range box.Settings.Gateways {
		if given := s.Gateways[name]; !given.SetUp() && !given.Billing.SetUp() {
			simulated.URL = cmp.Or(given.URL, simulated.URL)
			s.Gateways[name] = simulated
		}
	}

	var known, quirks []fakepg.Quirk
	for _, quirk := range cmd.Quirk {
		quirks = append(quirks, fakepg.Quirk(quirk))
	}
	for _, account := range accounts {
		if g := box.Gateways[string(account.name)]; strings.HasPrefix(s.Gateways[account.name].URL, box.URL+"/") {
			own := g.Quirks().All()
			known = append(known, own...)
			g.SetQuirks(slices.DeleteFunc(slices.Clone(quirks), func(q fakepg.Quirk) bool { return !slices.Contains(own, q) })...)
		}
	}
	if slices.ContainsFunc(quirks, func(q fakepg.Quirk) bool { return !slices.Contains(known, q) }) {
		box.Close()
		slices.Sort(known)
		if len(known) > 0 {
			return nil, usageError{fmt.Errorf("--quirk must be one of %v", slices.Compact(known))}
		}
		return nil, usageError{errors.New("--quirk is for the built-in simulated gateways, so unset the gateway's keys and URL")}
	}
	return box, nil
}

func targetOf(s app.Settings, account probeAccount) (_ probeTarget, err error) {
	driver, config := gateways.All.Find(account.name), s.Gateways[account.name]
	if biller, ok := driver.(gateway.BillingDriver); account.billing && ok {
		config, err = biller.BillingAccount(config)
	} else if account.billing {
		err = fmt.Errorf("--billing: %s saves no cards", account.name)
	}
	return probeTarget{account, driver, config, driver.BaseURL(config), twins.All[account.name].Takes(config.SecretKey)}, err
}

func (cmd probeCmd) probe(ctx context.Context, c *terminal, box *sandbox.Sandbox, target probeTarget, prefix string) (probe.Report, error) {
	options := probe.Options{Driver: target.driver, Config: target.config, Transport: gatewayhttp.NewTransport(), Host: clock.Real{}, Prefix: prefix}
	if cmd.Account != "" {
		options.Account = payment.NewBankAccount(cmd.Bank, cmd.Account, cmd.Holder)
		// Validate the refund account first, so that the probe never asks for a deposit that it cannot
		// refund.
		req := payment.RefundRequest{RefundID: "probe", Amount: 1, Reason: "probe", Account: options.Account}
		_, err := target.driver.Connect(target.config, nil, options.Host).RefundForm(&payment.Order{}, &payment.Attempt{Account: &payment.Account{}}, req)
		if err := cmp.Or(req.Check(), options.Account.CheckBank(), err); err != nil {
			return probe.Report{}, usageError{err}
		}
	}
	run, asks := probe.Run, "a few test payments"
	if target.billing {
		run, asks = probe.RunBilling, "a test card"
	} else if cmd.Cash {
		run, asks = probe.RunCash, "two test transfers"
	}
	if target.simulated {
		buyer := probe.SimulatedBuyer{URL: target.url}
		if strings.HasPrefix(target.url, box.URL+"/") {
			// The sandbox is the probe's own, so waiting can take no time.
			buyer.Clock, options.Host = box.HurriedClock(), box.HurriedClock()
		}
		options.Buyer, options.Account = buyer, cmp.Or(options.Account, payment.NewBankAccount("우리", "1002000000000", "예금주"))
		return run(ctx, options), nil
	}
	buyer, err := probe.NewBrowserBuyer(ctx, target.driver, cmd.Port, c.err)
	if err != nil {
		return probe.Report{}, err
	}
	defer buyer.Close()
	fmt.Fprintf(c.err, "Probing %s at %s. Open this page, which asks for %s:\n\n  %s\n\nCtrl-C stops early, and still returns the money.\n",
		target.name, target.url, asks, buyer.URL)
	if buyer.Setup != "" {
		fmt.Fprintln(c.err, buyer.Setup)
	}
	options.Buyer = buyer
	return run(ctx, options), nil
}
