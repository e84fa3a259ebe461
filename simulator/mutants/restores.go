package main

var restoredOrder = tested("./shared/payments/payment", "TestNext_AfterARestore|TestShouldExpireAfter|TestAdopt|TestReenterRefund")

// ofRestores are the safeguards of a restored table.
var ofRestores = []mutant{
	{
		"no end of a subscription on hold, by a charge's outcome", "shared/billing/autopay/subscriptions.go",
		"case restore.Holds(s.CreatedAt):", "case !OFF && restore.Holds(s.CreatedAt):",
		tested("./tests", "TestRestore_AFailedChargeDoesNotEnd"),
	},
	{
		"the hold of an adopted table with no name", "shared/engine/restore.go",
		"return table.Adopted", "return !OFF && table.Adopted",
		tested("./shared/engine", "TestRestore"),
	},
	{
		"the jump of an earlier record's sequence", "shared/engine/restore.go",
		"if t.Kind.CreatedAt == nil {", "if OFF || t.Kind.CreatedAt == nil {",
		tested("./shared/engine", "TestRestore"),
	},
	{
		"barring the calls of an earlier order", "shared/payments/payment/next.go",
		"|| o.barredByRestore(", "|| !OFF && o.barredByRestore(",
		restoredOrder,
	},
	{
		"keeping an order on hold from expiring", "shared/payments/payment/restore.go",
		"return !restore.Holding() && o.Status() == OrderOpen", "return (OFF || !restore.Holding()) && o.Status() == OrderOpen",
		restoredOrder,
	},
	{
		"completing a confirm that the backup caught", "shared/payments/payment/restore.go",
		"		return PolicyComplete\n", "		if !OFF {\nreturn PolicyComplete\n}\n",
		accepted("TestRestore_RecordsThePaymentsOfTheLostInterval/toss"),
	},
	{
		"a refund id that the gateway has not seen", "shared/payments/payment/restore.go",
		"if o.SequenceJumped() {", "if !OFF && o.SequenceJumped() {",
		accepted("TestRestore_ARefundIsNeverSentUnderAnIDThatWasLost"),
	},
	{
		"a new order for a period after a restore", "shared/payments/payment/attempt.go",
		`return o.Closed != "" ||`, `return !OFF && o.Closed != "" ||`,
		accepted("TestRestore_ARetryThatWasLostIsNotSentUnderItsOldID"),
	},
	{
		"holding an earlier subscription's renewals", "shared/billing/autopay/renew.go",
		"svc.Orders.CheckNotHeld(ctx, clock.Earliest(s.CreatedAt, card.CreatedAt))",
		"map[bool]error{false: svc.Orders.CheckNotHeld(ctx, clock.Earliest(s.CreatedAt, card.CreatedAt))}[OFF]",
		accepted("TestRestore_HoldsTheChargesOfAnEarlierCard"),
	},
	{
		"holding an earlier subscription's end", "shared/billing/autopay/schedule.go",
		"err != nil || restore.Holds(s.CreatedAt) {", "err != nil || !OFF && restore.Holds(s.CreatedAt) {",
		accepted("TestRestore_APeriodAdoptsItsLostRenewal"),
	},
	{
		"a decision about a charge that may be a renewal", "shared/support/restore/renewals.go",
		"j); len(candidates) > 0 {", "j); !OFF && len(candidates) > 0 {",
		accepted("TestRestore_APeriodAdoptsItsLostRenewal"),
	},
	{
		"recording every payment before the hold is lifted", "shared/support/restore/worksheet.go",
		"case unrecorded > 0:", "case !OFF && unrecorded > 0:",
		accepted("TestRestore_AGatewayThatDoesNotAnswerKeepsTheHold"),
	},
}
