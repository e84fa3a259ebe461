package main

import "slices"

var (
	simulator   = simulated("5000", "0")
	subscribers = simulated("0", "60")
	renewal     = tested("./shared/billing", "TestRenewal")
	contract    = tested("./shared/store", "TestStoreContract/dynamodb")
)

func accepted(test string) judge { return tested("./tests", test) }

// mutants lists every safeguard. A short simulation judges those that it meets often
// enough. Each of the others is judged by a test that goes straight to it.
var mutants = slices.Concat(ofOrders, ofBilling, ofMemberships, ofGateways, ofFinance, ofStorage, ofUseCases, ofCommandLine, ofImport, ofOperators,
	ofAccounts, ofCards, ofHostedPages, ofCheckoutPage, ofWallets, ofRouting, ofBursts, ofLists, ofAccess, ofConsole, ofUpgrades, ofRepeats, ofRestores, ofRestoreWorlds,
	ofSessions, ofReceipts, ofFinding, ofApprovals)
