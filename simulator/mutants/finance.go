package main

// ofFinance are the safeguards in the audit, the books and the statements.
var ofFinance = []mutant{
	{
		"leaving undone deposits out of the audit", "shared/finance/audit/compare.go",
		"if !movement.Undone {", "if OFF || !movement.Undone {",
		tested("./shared/finance/audit", "TestRun_AnUndone"),
	},
	{
		"keeping no settlement row in the index", "shared/finance/books/rows.go",
		"account.Days[read.day] = new(read.listDay)", "if account.Days[read.day] = new(read.listDay); OFF { account.Days[read.day] = &read.listDay }",
		tested("./shared/finance/statement", "TestRun_HoldsAFewDays"),
	},
	{
		"following a settlement row's payment key", "shared/finance/books/rows.go",
		"if followKeys &&", "if !OFF && followKeys &&",
		accepted("TestSettlements_FindTheOrder"),
	},
	{
		"a case for a lasting audit difference", "shared/finance/audit/followup.go",
		"else if lasting != nil", "else if !OFF && lasting != nil",
		tested("./shared/finance/audit", "TestRun_ADifferenceThatNo"),
	},
	{
		"the newest deposit winning a tie for a row", "shared/finance/audit/compare.go",
		"slices.Reverse(ours)", "if !OFF { slices.Reverse(ours) }",
		tested("./shared/finance/audit", "TestComparison/a_row_with_only_a_date_is"),
	},
	{
		"leaving an empty column out of a statement's digest", "shared/finance/books/digest.go",
		`if column.value != "" {`, `if OFF || column.value != "" {`,
		tested("./shared/finance/books", "TestHash_AnAddedColumn"),
	},
	{
		"hashing an entry as the released books did", "shared/finance/books/digest.go",
		`"<nil>", "false",`, `"<nil>", strconv.FormatBool(OFF),`,
		tested("./shared/finance/statement", "TestUpgrade_Revises"),
	},
	{
		"counting an unconfirmed refund as the gateway's", "shared/payments/payment/booking.go",
		"e.ByHand && !unconfirmed,", "e.ByHand && (OFF || !unconfirmed),",
		tested("./shared/finance/books", "TestLinesOf_MoneyOnAPersonsWord"),
	},
	{
		"the refunded total on the console's confirmation", "shared/web/console/refund.go",
		`typed.Won(req.PostFormValue("refunded")); ok {`, `typed.Won(req.PostFormValue("refunded")); !OFF && ok {`,
		accepted("TestConsoleRefund_AllThatIsLeft"),
	},
	{
		"a new revision for a changed month", "shared/finance/statement/publish.go",
		"if s.Digest != latest.Digest {", "if latest.Digest == \"\" || !OFF && s.Digest != latest.Digest {",
		tested("./shared/finance/statement", "TestUpgrade_Revises"),
	},
	{
		"listing a changed booking for the books", "shared/payments/orders/changes.go",
		"case before.Version == 0 ||", "case OFF || before.Version == 0 ||",
		accepted("TestStatement_LearnsAPaymentKey"),
	},
	{
		"the daily sales of an entry with no event", "shared/payments/orders/changes.go",
		"item.Value = SalesChange{At: now, Sales: o.NewSales()}", "if !OFF { item.Value = SalesChange{At: now, Sales: o.NewSales()} }",
		accepted("TestConsoleHome_FollowsALedger"),
	},
	{
		"counting an event's sales once", "shared/payments/orders/changes.go",
		"if !e.Booked {", "if OFF || !e.Booked {",
		tested("./shared/payments/orders", "TestChanges_Have"),
	},
	{
		"no sale's refund after its deposit is undone", "shared/payments/payment/sales.go",
		"case l.saleUndone(", "case !OFF && l.saleUndone(",
		tested("./shared/payments/payment", "TestNewSales"),
	},
	{
		"card sales of only what the card paid", "shared/finance/books/evidence.go",
		"if b.Parts.Sum() == 0 &&", "if (OFF || b.Parts.Sum() == 0) &&",
		tested("./shared/finance/books", "TestShares_Follow"),
	},
	{
		"a manual refund leaving the card slip", "shared/finance/books/evidence.go",
		"&& !b.ByHand &&", "&& (OFF || !b.ByHand) &&",
		tested("./shared/finance/books", "TestShares_Follow"),
	},
	{
		"sharing again what a refund leaves of a tax-free part", "shared/finance/books/evidence.go",
		"case left <= e.order.Amount:", "case !OFF && left <= e.order.Amount:",
		tested("./shared/finance/books", "TestShares_Keep"),
	},
	{
		"no VAT on a tax-exempt part", "shared/finance/books/line.go",
		"taxable += b.Amount - b.TaxFree - b.TaxExempt", "if taxable += b.Amount - b.TaxFree; !OFF { taxable -= b.TaxExempt }",
		accepted("TestStatement_TakesNoVAT"),
	},
	{
		"no final month with an unknown outcome", "shared/finance/books/finality.go",
		"!since.IsZero() {", "!OFF && !since.IsZero() {",
		accepted("TestStatement_IsNotFinalWhileACharge"),
	},
	{
		"no final month with an open question", "shared/finance/books/overview.go",
		"o.complete && o.none()", "o.complete && (OFF || o.none())",
		accepted("TestStatement_IsNotFinalWhileARow"),
	},
	{
		"no final month with an undecided receipt", "shared/finance/books/summary.go",
		"if line.ReceiptUndecided {", "if !OFF && line.ReceiptUndecided {",
		accepted("TestStatement_CountsOnlyTheReceipts"),
	},
	{
		"no late row while the money is in escrow", "shared/finance/books/line.go",
		"if !b.EscrowPayoutFrom.IsZero() {", "if !OFF && !b.EscrowPayoutFrom.IsZero() {",
		accepted("TestStatement_MoneyInEscrow"),
	},
	{
		"no partial fee shown as a total", "shared/finance/statement/report.go",
		"if t.FeesPartial {", "if !OFF && t.FeesPartial {",
		tested("./cmd/hanbeon", "TestPrintStatement_Calls"),
	},
	{
		"reading the old list of an escrow's sale again", "shared/finance/books/settlements.go",
		"case inEscrow[day] > 0:", "case !OFF && inEscrow[day] > 0:",
		accepted("TestStatement_FindsAnEscrowsRow"),
	},
}
