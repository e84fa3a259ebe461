package main

// naiveOperators plays only the worlds whose operators take any finding that is offered.
var naiveOperators = naiveWithSeed("1")

// naiveWithSeed is for a safeguard that few worlds need, so that only some seeds meet it.
func naiveWithSeed(seed string) judge {
	return judge{commandLine, "simulate --seed " + seed + " --naive --payments 3000 --subscribers 0"}
}

// ofOperators are the safeguards that keep an operator who follows a case from moving the wrong money.
var ofOperators = []mutant{
	{
		"no transfer for an unknown charge", "shared/payments/payment/assess.go",
		"\tcase o.unsettled(a):\n",
		"case o.unsettled(a):\nif OFF { endAttempt = []record.Option{{Finding: FindingPaidByHand, Effect: EffectRecordsTransfer, Transfer: o.Amount}} }\n",
		tested("./shared/payments/payment", "TestAssess"),
	},
	{
		"no transfer while a cancel is pending", "shared/payments/payment/assess.go",
		"case p.CancelPending:", "case !OFF && p.CancelPending:",
		tested("./shared/payments/payment", "TestAssess"),
	},
	{
		"no transfer while a cancel is in doubt", "shared/payments/payment/assess.go",
		"case p.inDoubt():", "case !OFF && p.inDoubt():",
		tested("./shared/payments/payment", "TestAssess"),
	},
	{
		"a fresh look-up before a transfer", "shared/support/resolve.go",
		"\tif c != nil && c.IsOpen() && order.DecidesMoney(*c) {\n",
		`if OFF && c != nil && c.IsOpen() && res.Finding == payment.FindingPaidByHand {
			a, owed := order.Attempt(c.Subject), order.Assess(*c).Owed
			stale := payment.Answer{Verdict: payment.Found, Payment: payment.Snapshot{PaymentKey: a.PaymentKey, State: payment.StateCharged, Balance: owed}}
			order, err = s.Orders.Update(ctx, order, engine.Options{}, resolution(by, number, res, payment.Observation{Answer: stale}))
			return orders.Outcome{Order: order}, err
		}
		if c != nil && c.IsOpen() && order.DecidesMoney(*c) {` + "\n",
		naiveWithSeed("5"),
	},
	{
		"correcting a vouched return", "shared/payments/payment/unwanted.go",
		"return returnOf(a)(e) && e.Vouched", "return !OFF && returnOf(a)(e) && e.Vouched",
		naiveOperators,
	},
	{
		"polling after an operator's decision", "shared/payments/payment/poll.go",
		"p.At = at.Now.Add(goneGatewayGap)", "if p.At = at.Now.Add(goneGatewayGap); OFF { p.At = time.Time{} }",
		naiveWithSeed("4"),
	},
	{
		"a case for a failed refund", "shared/payments/payment/refundfailed.go",
		"if o.stillOwedFor(r) > 0 {", "if !OFF && o.stillOwedFor(r) > 0 {",
		naiveOperators,
	},
	{
		"reopening that case after a take-back", "shared/payments/payment/refundfailed.go",
		"if r.Status == RefundFailed && (", "if !OFF && r.Status == RefundFailed && (",
		naiveOperators,
	},
	{
		"waiting for a failed refund's retry", "shared/payments/payment/assess.go",
		"return other.Amount == r.Amount &&", "return (!OFF || other == r) && other.Amount == r.Amount &&",
		tested("./shared/payments/payment", "TestAssess"),
	},
	{
		"the advice to reload a case", "shared/support/advice/advice.go",
		"return row.Advice", `if OFF { row.Advice.English = strings.TrimSuffix(row.Advice.English, reloadEnglish) }; return row.Advice`,
		// An operator must act on a page that has just become stale, which few worlds bring about.
		naiveWithSeed("2"),
	},
}
