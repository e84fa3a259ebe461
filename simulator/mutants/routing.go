package main

var (
	routingRules = tested("./shared/support", "TestRouting")
	lookUpRules  = tested("./shared/finance/books", "TestLookUps")
)

// ofRouting are the safeguards of the choice of a gateway, and of a gateway that has no list.
var ofRouting = []mutant{
	{
		"a paused gateway is avoided", "shared/payments/checkout/route.go",
		"case pause.Active():", "case !OFF && pause.Active():",
		routingRules,
	},
	{
		"one order's failures count once", "shared/gateway/health.go",
		"|| ok && orderA == orderB", "|| !OFF && ok && orderA == orderB",
		routingRules,
	},
	{
		"a wrong authorization is no outage", "shared/payments/settle/session.go",
		"case approving && s.answered &&", "case !OFF && approving && s.answered &&",
		routingRules,
	},
	{
		"a final month has been looked up", "shared/finance/books/overview.go",
		"&& !o.AwaitsLookUps", "&& (OFF || !o.AwaitsLookUps)",
		lookUpRules,
	},
	{
		"a round waits for the books to have a cancel", "shared/finance/books/lookups.go",
		"} else if count(", "} else if OFF || count(",
		lookUpRules,
	},
	{
		"look-ups stop at a spent quota", "shared/finance/audit/lookups.go",
		"case f.Seen.Cause == payment.CauseSetup ||", "case !OFF && f.Seen.Cause == payment.CauseSetup ||",
		lookUpRules,
	},
	{
		"summaries of the previous release are made again", "shared/finance/books/rules.go",
		"if r.index.Rules.Version == rulesVersion {", "if OFF || r.index.Rules.Version == rulesVersion {",
		lookUpRules,
	},
}
