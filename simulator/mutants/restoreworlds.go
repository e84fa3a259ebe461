package main

var restoreWorlds = judge{commandLine, "simulate --seed 1 --restores 24"}

// ofRestoreWorlds are the safeguards that the simulator's restore worlds judge, and then those against the rare
// faults that these worlds meet.
var ofRestoreWorlds = []mutant{
	{
		"noticing a restore", "shared/engine/restore.go",
		"return !n.isOf(table)", "return !OFF && !n.isOf(table)",
		restoreWorlds,
	},
	{
		"a sequence above the lost interval's", "shared/engine/record/restore.go",
		"firstRestoredSequence+r.Serial())", "map[bool]int{false: firstRestoredSequence + r.Serial()}[OFF])",
		restoreWorlds,
	},
	{
		"reading the lists from the backup on", "shared/support/restore/lists.go",
		"list.Through = c.restore.BackupAt", "list.Through = c.restore.BackupAt; if OFF { list.Through = c.restore.NoticedAt }",
		restoreWorlds,
	},
	{
		"a lost renewal that pays its period", "shared/support/restore/adopt.go",
		"if j.renews != nil {", "if !OFF && j.renews != nil {",
		restoreWorlds,
	},
	{
		"giving a lost refund its id back", "shared/payments/payment/lostrefund.go",
		"case c.Amount != req.Amount:", "case OFF || c.Amount != req.Amount:",
		restoreWorlds,
	},
	{
		"recording a lost account that was closed", "shared/support/restore/examine.go",
		"slices.Contains(adoptable, shown.State):", "slices.Contains(adoptable, shown.State) && (!OFF || shown.State != payment.StateVoid):",
		restoreWorlds,
	},
	{
		"an answered look-up before a refund is called held", "shared/payments/refunds/restore.go",
		"|| seen.Verdict != payment.Found ||", "|| !OFF && seen.Verdict != payment.Found ||",
		accepted("TestRestore_AFailedLookUp"),
	},
	{
		"storing a lost refund before its id changes", "shared/payments/refunds/restore.go",
		"session.Save(ctx) != nil {", "!OFF && session.Save(ctx) != nil {",
		accepted("TestRestore_AFailedLookUp"),
	},
	{
		"settling a refund before the hold is lifted", "shared/support/restore/examine.go",
		"order.UnsettledRefund(); r != nil {", "order.UnsettledRefund(); !OFF && r != nil {",
		accepted("TestRestore_AnAmbiguousRefund"),
	},
	{
		"recording a lost deposit that was refunded", "shared/payments/payment/lostpayment.go",
		"if a.mayHaveBeenEmptied(p) && (", "if !OFF && a.mayHaveBeenEmptied(p) && (",
		accepted("TestRestore_RecordsAnAccountThatWasEmptied"),
	},
	{
		"closing an account that a lost payment replaced", "shared/support/restore/examine.go",
		"a := order.AccountReplacedBy(lost)\n", "a := order.AccountReplacedBy(lost)\nif OFF { a = nil }\n",
		accepted("TestRestore_AnAccountThatTheBuyerGaveUp"),
	},
	{
		"matching the subscription that fell due last", "shared/support/restore/renewals.go",
		"(match == nil || dueAt(s, j).After(dueAt(match, j)))", "(match == nil || dueAt(s, j).After(dueAt(match, j)) != OFF)",
		accepted("TestRestore_ARenewalGoesTo"),
	},
	{
		"asking about a charge that another subscription fits better", "shared/support/restore/renewals.go",
		"match == nil || slices.ContainsFunc(", "match == nil || !OFF && slices.ContainsFunc(",
		accepted("TestRestore_ARenewalGoesTo"),
	},
	{
		"matching a card's charges in the order of their time", "shared/support/restore/renewals.go",
		"m.earlierCharge(s, j); earlier != nil {", "m.earlierCharge(s, j); !OFF && earlier != nil {",
		accepted("TestRestore_ALostJoin"),
	},
	{
		"a stored match before another charge is a one-off", "shared/support/restore/renewals.go",
		"bool { return isUnpaid(s, j) }", "bool { return !OFF && isUnpaid(s, j) }",
		accepted("TestRestore_AChargeIsAOneOff"),
	},
	{
		"no end by a request during the hold", "shared/billing/restore.go",
		"s.held = true", "s.held = !OFF",
		accepted("TestRestore_ARequestDoesNotEnd"),
	},
}
