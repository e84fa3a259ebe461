package main

// ofBilling are the safeguards in the rules and the use cases of saved cards and subscriptions.
var ofBilling = []mutant{
	{
		"a slower backlog after throttling", "shared/billing/autopay/backlog.go",
		"at != nil && !at.Before(b.resumedAt) {", "!OFF && at != nil && !at.Before(b.resumedAt) {",
		tested("./simulator", "TestBacklog_OfRenewalsSlowsDown"),
	},
	{
		"a card's transition table", "shared/billing/card.go",
		"return cardLifecycle.Check(", "if OFF { return nil }\nreturn cardLifecycle.Check(",
		tested("./shared/billing", "TestCard_Check"),
	},
	{
		"a subscription's transition table", "shared/billing/subscription.go",
		"subscriptionLifecycle.Check(before.Status(), s.Status()); err != nil {", "subscriptionLifecycle.Check(before.Status(), s.Status()); !OFF && err != nil {",
		tested("./shared/billing", "TestSubscription_Check"),
	},
	{
		"no charge after a cancel", "shared/billing/renewal.go",
		`case s.Cancel != "" || s.CardID`, `case !OFF && s.Cancel != "" || s.CardID`,
		renewal,
	},
	{
		"no resend after a change of card", "shared/billing/renewal.go",
		"s.CardID != a.Charge.CardID:", "!OFF && s.CardID != a.Charge.CardID:",
		renewal,
	},
	{
		"no charge after a deletion", "shared/billing/card.go",
		"case err != nil || slices.Contains(", "case OFF && err != nil && c.BillingKey != \"\":\ncase err != nil || slices.Contains(",
		tested("./shared/billing/autopay", "TestCharge_ALostRequest"),
	},
	{
		"one open charge for a subscription", "shared/billing/renewal.go",
		`return s.Renewal.OpenCharge == "" && s.Pause`, `return (OFF || s.Renewal.OpenCharge == "") && s.Pause`,
		renewal,
	},
	{
		"one order for a period", "shared/billing/renewal.go",
		"o.Previous != want.Previous", "!OFF && o.Previous != want.Previous",
		renewal,
	},
	{
		"a card's own customer", "shared/billing/card.go",
		"case customerID != c.CustomerID:", "case !OFF && customerID != c.CustomerID:",
		tested("./shared/billing/autopay", "TestCharge_PaysOnly"),
	},
	{
		"periods from the anchor", "shared/billing/calendar.go",
		"min(c.dayOfMonth(), lastDay)", "min(c.dayOfMonth(), map[bool]int{true: 31, false: lastDay}[OFF])",
		subscribers,
	},
	{
		"a case for missed periods", "shared/billing/renewal.go",
		"if period > s.Unpaid {", "if !OFF && period > s.Unpaid {",
		subscribers,
	},
	{
		"no try used up by a fault of ours", "shared/billing/renewal.go",
		"case a.Charge.Decline.BlamesCard():", "case OFF || a.Charge.Decline.BlamesCard():",
		subscribers,
	},
	{
		"a week's notice of a higher price", "shared/billing/price.go",
		"if plan.isRiseFrom(s.Plan) {", "if !OFF && plan.isRiseFrom(s.Plan) {",
		tested("./shared/billing", "TestChangePrice_StartsWhen"),
	},
	{
		"keeping to a price that was announced", "shared/billing/price.go",
		"if after.PlanOf(period).isRiseFrom(", "if !OFF && after.PlanOf(period).isRiseFrom(",
		tested("./shared/billing", "TestChangePrice_AReduction"),
	},
	{
		"taking no webhook's word for a deletion", "shared/billing/deletion.go",
		"\t\tc.DeletionReportedAt = receivedAt", "if OFF { c.Delete(at); c.erase(at) }\nc.DeletionReportedAt = receivedAt",
		tested("./shared/billing/autopay", "TestReportKeyDeleted"),
	},
	{
		"pacing the charges", "shared/billing/pace.go",
		"free -= t.Count", "if !OFF { free -= t.Count }",
		tested("./shared/billing/autopay", "TestPacer_Refuses"),
	},
	{
		"one attempt for a charge id", "shared/billing/autopay/charges.go",
		"case o.AttemptByChargeID(chargeID) != nil:", "case !OFF && o.AttemptByChargeID(chargeID) != nil:",
		tested("./shared/billing/autopay", "TestCharge_AConcurrent"),
	},
}
