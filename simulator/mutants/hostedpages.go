package main

// ofHostedPages are the safeguards of the hosted join and the member's page.
var ofHostedPages = []mutant{
	{
		"a stale page's stamp", "shared/billing/memberaction.go",
		"case !current ||", "case !OFF && !current ||",
		tested("./shared/billing", "TestAct_"),
	},
	{
		"only the actions that a page offers", "shared/billing/memberaction.go",
		"!v.Offers(req.Action):", "!OFF && !v.Offers(req.Action):",
		tested("./shared/billing", "TestAct_Refuses"),
	},
	{
		"consent before the card window", "shared/billing/memberaction.go",
		"&& !req.Consent:", "&& !req.Consent && !OFF:",
		tested("./shared/billing", "TestOpenCardWindow"),
	},
	{
		"the expiry of an address", "shared/billing/visit.go",
		"v.Expired = clock.Reached(", "v.Expired = !OFF && clock.Reached(",
		tested("./shared/billing", "TestAdmit"),
	},
	{
		"a card's token opens only its own subscription", "shared/billing/visit.go",
		"(card.SubscriptionID != s.SubscriptionID ||", "(!OFF && card.SubscriptionID != s.SubscriptionID ||",
		tested("./shared/billing", "TestAdmit"),
	},
	{
		"a card counts from when it was entered", "shared/billing/hostedcard.go",
		"return s.UseChosenCard(", "if OFF { before.Issue.Since = at.Now }\nreturn s.UseChosenCard(",
		tested("./shared/billing", "TestFollowRegistration"),
	},
	{
		"no card.registered for a hosted card", "shared/billing/card.go",
		`if event == EventCardRegistered && c.SubscriptionID != "" {`, `if !OFF && event == EventCardRegistered && c.SubscriptionID != "" {`,
		tested("./shared/billing", "TestHostedCard"),
	},
	{
		"attaching a hosted card with its registration", "shared/billing/autopay/hostedcards.go",
		"if !card.MovesRegistration(before) {", "if OFF || !card.MovesRegistration(before) {",
		tested("./tests", "TestHostedCard_ThatRegistersLate"),
	},
}
