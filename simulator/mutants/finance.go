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
}
