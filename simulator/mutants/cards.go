package main

var (
	cardRules = tested("./shared/billing", "TestCard")
	cardFlows = tested("./shared/billing/autopay", "TestImportCard|TestImportedKey|TestUnknownKey|TestCardSync")
)

// ofCards are the safeguards of imported keys, of key errors, and of the sync of a card's subscriptions.
var ofCards = []mutant{
	{
		"the claim on an imported billing key", "shared/billing/autopay/cardimport.go",
		"write.Linked = append(write.Linked, claim.Linked())", "if !OFF { write.Linked = append(write.Linked, claim.Linked()) }",
		cardFlows,
	},
	{
		"an import revives no card", "shared/billing/cardimport.go",
		`|| c.BillingKey == ""`, `|| !OFF && c.BillingKey == ""`,
		cardFlows,
	},
	{
		"a key error is a hold-up until an imported key has paid", "shared/billing/keyerror.go",
		"|| c.Unproven && !importHasPaid:", "|| !OFF && c.Unproven && !importHasPaid:",
		cardRules,
	},
	{
		"no try used up by another account's key error", "shared/billing/keyerror.go",
		"case !own ||", "case !OFF && !own ||",
		cardRules,
	},
	{
		"only an imported key proves an import", "shared/billing/autopay/cardoutcome.go",
		"= c.Unproven &&", "= (OFF || c.Unproven) &&",
		cardFlows,
	},
	{
		"a card outlives an unknown key until a renewal's last try", "shared/billing/autopay/cardoutcome.go",
		"if lastTry {", "if OFF || lastTry {",
		cardFlows,
	},
	{
		"a card outlives one bad hour at its last try", "shared/billing/keyerror.go",
		"&& a.StartedAt.Sub(c.KeyRefusedSince) >= keyRefusedFor {", "&& (OFF || a.StartedAt.Sub(c.KeyRefusedSince) >= keyRefusedFor) {",
		cardRules,
	},
	{
		`an assumed account's "no such key" confirms no deletion`, "shared/billing/account.go",
		"if a.Assumed &&", "if !OFF && a.Assumed &&",
		cardFlows,
	},
	{
		"a test card's key is not deleted with live keys", "shared/billing/autopay/carddelete.go",
		"&& card.CheckMode(keys) == nil &&", "&& (OFF || card.CheckMode(keys) == nil) &&",
		cardFlows,
	},
	{
		"an unlisted code ends as a decline", "shared/gateway/toss/meaning.go",
		`listed || code == ""`, `OFF || listed || code == ""`,
		tested("./shared/gateway/toss", "TestCharge"),
	},
	{
		"a second sync of a card's subscriptions", "shared/billing/cardsync.go",
		"case startedAt.Before(c.ResyncAt):", "case !OFF && startedAt.Before(c.ResyncAt):",
		cardFlows,
	},
}
