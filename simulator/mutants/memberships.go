package main

func billingRule(test string) judge    { return tested("./shared/billing", test) }
func billingUseCase(test string) judge { return tested("./shared/billing/autopay", test) }

// ofMemberships are the safeguards of changes of plan, products, joins, rises, pauses, retries and entitled.
var ofMemberships = []mutant{
	{
		"checking a quote again before its charge", "shared/billing/renewal.go",
		"if !s.quoteIsValid(at.Now) {", "if !OFF && !s.quoteIsValid(at.Now) {",
		tested("./shared/billing", "TestPurchase_AQuoteIsVoid"),
	},
	{
		"a credit for whole days, rounded up", "shared/billing/credit.go",
		"(value*unused+days-1)/days", "(value*unused+map[bool]money.Won{false: days - 1}[OFF])/days",
		subscribers,
	},
	{
		"a credit less the refunds", "shared/billing/credit.go",
		"\tperiod := s.PeriodAt(now)\n\tif p.Credit = creditFor(phase.Price, refunded,", "period := s.PeriodAt(now)\nif p.Credit = creditFor(phase.Price, map[bool]Price{false: refunded}[OFF],",
		subscribers,
	},
	{
		"no refund of what was credited", "shared/payments/payment/credit.go",
		"if c := o.Credit; c != nil {", "if c := o.Credit; !OFF && c != nil {",
		subscribers,
	},
	{
		"no refund while a credit is reserved", "shared/payments/payment/refundstart.go",
		"case o.Credit != nil && o.Credit.Pending:", "case !OFF && o.Credit != nil && o.Credit.Pending:",
		billingUseCase("TestChangePlan_AnUnknownCharge"),
	},
	{
		"reserving a credit with its charge", "shared/billing/autopay/link.go",
		"if err == nil && first {", "if !OFF && err == nil && first {",
		subscribers,
	},
	{
		"no credit after a refund that the quote missed", "shared/payments/payment/credit.go",
		"total != refunded || o.UnsettledRefund() != nil {", "!OFF && (total != refunded || o.UnsettledRefund() != nil) {",
		tested("./shared/payments/payment", "TestReserveCredit"),
	},
	{
		"no quote on a clock that is behind the paid period", "shared/billing/purchase.go",
		`case s.OrderOf(s.Unpaid-1) != "" &&`, `case !OFF && s.OrderOf(s.Unpaid-1) != "" &&`,
		billingRule("TestQuote_Waits"),
	},
	{
		"a new plan only if its charge is paid", "shared/billing/purchase.go",
		"if !paid {", "if !OFF && !paid {",
		subscribers,
	},
	{
		"a fresh consent to a change of plan now", "shared/billing/purchase.go",
		"case consentedAt.Before(now.Add(-consentNowValidFor)):", "case !OFF && consentedAt.Before(now.Add(-consentNowValidFor)):",
		subscribers,
	},
	{
		"remembering a change at the period's end", "shared/billing/plan.go",
		"s.remember(req.Request(), at.Now)", "if !OFF { s.remember(req.Request(), at.Now) }",
		subscribers,
	},
	{
		"recognising a retry that was charged", "shared/billing/retry.go",
		"return known != nil ||", "return !OFF && known != nil ||",
		subscribers,
	},
	{
		"no try used up by a manual retry", "shared/billing/decline.go",
		"d.manual && !d.permanent {", "!OFF && d.manual && !d.permanent {",
		subscribers,
	},
	{
		"the claim on a customer's product", "shared/billing/autopay/subscribe.go",
		"write.Linked = append(write.Linked, claim.Linked())", "if !OFF { write.Linked = append(write.Linked, claim.Linked()) }",
		subscribers,
	},
	{
		"no charge of a join after its deadline", "shared/billing/renewal.go",
		"&& !clock.Reached(s.joinDeadline(), now)", "&& (OFF || !clock.Reached(s.joinDeadline(), now))",
		billingRule("TestJoin_"),
	},
	{
		"the end of a join after its deadline", "shared/billing/schedule.go",
		"return clock.Earliest(s.Renewal.GiveUpAt, s.joinDeadline())", "if OFF { return s.Renewal.GiveUpAt }\nreturn clock.Earliest(s.Renewal.GiveUpAt, s.joinDeadline())",
		billingRule("TestJoin_"),
	},
	{
		"the end of a join that the last release stored", "shared/billing/autopay/renew.go",
		"case s.JoinHasLapsed(", "case !OFF && s.JoinHasLapsed(",
		billingUseCase("TestRenewNow_EndsAJoin"),
	},
	{
		"moving a rise whose notice is late", "shared/billing/rise.go",
		"; noticedAt.Add(noticeAhead).After(", "; !OFF && noticedAt.Add(noticeAhead).After(",
		subscribers,
	},
	{
		"waiting out a rise's seven days", "shared/billing/rise.go",
		"rise != nil && !rise.NoticedAt.IsZero() {", "!OFF && rise != nil && !rise.NoticedAt.IsZero() {",
		subscribers,
	},
	{
		"dropping a rise whose consent has run out", "shared/billing/rise.go",
		"; start.After(rise.ConsentedAt", "; !OFF && start.After(rise.ConsentedAt",
		subscribers,
	},
	{
		"a case for an undelivered notice", "shared/billing/notice.go",
		"case s.Outbox.Find(n.Sequence) == nil:", "case OFF || s.Outbox.Find(n.Sequence) == nil:",
		billingRule("TestNotice_"),
	},
	{
		"no charge in a pause", "shared/billing/pause.go",
		"s.moveUnpaid(PhasePaused, since, cmp.Or(until, noDate), at.Now)", "s.moveUnpaid(PhasePaused, since, cmp.Or(until, noDate), at.Now)\nif OFF { s.Renewal.TryAt = since }",
		subscribers,
	},
	{
		"no pause of a period that is owed", "shared/billing/pause.go",
		"case s.Status() == Pending ||", "case OFF && s.Status() != Pending:\ncase s.Status() == Pending ||",
		subscribers,
	},
	{
		"no service in a pause", "shared/billing/entitlement.go",
		"&& status != Paused &&", "&& (OFF || status != Paused) &&",
		subscribers,
	},
	{
		"the end of entitled after seven days of hold-up", "shared/billing/entitlement.go",
		"&& s.Renewal.Delay != DelaySuspended", "&& (OFF || s.Renewal.Delay != DelaySuspended)",
		subscribers,
	},
	{
		"an event for each change of status or entitled", "shared/billing/subscription.go",
		"&& !s.lastEventIsCurrent() {", "&& !OFF && !s.lastEventIsCurrent() {",
		billingRule("TestSubscription_Check"),
	},
	{
		"the dates of a period that has an order", "shared/billing/subscription.go",
		"case s.movesAPeriodOf(before):", "case !OFF && s.movesAPeriodOf(before):",
		billingRule("TestSubscription_Check"),
	},
	{
		"a new format for a subscription that uses a new feature", "shared/billing/format1.go",
		"\t\treturn SubscriptionFormat\n", "if !OFF { return SubscriptionFormat }\n",
		billingRule("TestPhases_|TestPause_"),
	},
	{
		"the released format for any other subscription", "shared/billing/format1.go",
		"\treturn formatOneCalendar\n", "if OFF { return SubscriptionFormat }\nreturn formatOneCalendar\n",
		billingRule("TestPhases_|TestPause_"),
	},
	{
		"a new format for a credited order", "shared/payments/orders/kind.go",
		"if o.Credit != nil ||", "if !OFF && o.Credit != nil ||",
		tested("./shared/store/dynamo", "TestSchema"),
	},
}
