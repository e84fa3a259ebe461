package main

// ofFinding are the safeguards of buyers' details, of the lists of refunds and failures, and of exports.
var ofFinding = []mutant{
	{
		"a key in a buyer's digests", "shared/payments/payment/buyer.go",
		"hmac.New(sha256.New, []byte(key))", "hmac.New(sha256.New, map[bool][]byte{false: []byte(key)}[OFF])",
		tested("./shared/payments/payment", "TestDigests"),
	},
	{
		"replaying a create after the buyer key was rotated", "shared/payments/payment/buyer.go",
		"|| b.Digests.KeyID !=", "|| !OFF && b.Digests.KeyID !=",
		tested("./shared/payments/payment", "TestCheckSameTerms_RefusesOnly"),
	},
	{
		"failing a search whose buyer key cannot be read", "shared/support/find.go",
		"if buyerErr != nil &&", "if !OFF && buyerErr != nil &&",
		accepted("TestBuyer_KeyIsReadOnlyForABuyer"),
	},
	{
		"leaving a card's running total out of its text message", "shared/base/typed/cardtext.go",
		`otherSumPattern().ReplaceAllString(text, " ")`, `map[bool]string{false: otherSumPattern().ReplaceAllString(text, " "), true: text}[OFF]`,
		tested("./shared/base/typed", "TestReadCardText"),
	},
	{
		"not counting a refund that was taken back", "shared/payments/payment/sales.go",
		"&& o.Entries.classOf(i+1) == ClassRefund {", "&& (OFF && e.Kind == EntryRefund || o.Entries.classOf(i+1) == ClassRefund) {",
		accepted("TestConsoleRefunds_AddUpToHome"),
	},
	{
		"applying the range after another condition's index", "shared/support/lists.go",
		"return !f.isInRange(o, span) ||", "return !OFF && !f.isInRange(o, span) ||",
		accepted("TestListOrders_ByRefundedAtAndNoFilterIsIgnored"),
	},
	{
		"sending a file directly only if it is the whole list", "shared/web/console/export.go",
		"	if whole {", "	if OFF || whole {",
		accepted("TestConsoleExport_ALongList"),
	},
}
