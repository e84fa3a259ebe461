package main

// ofUseCases are the safeguards in the use cases that call a gateway or write a record.
var ofUseCases = []mutant{
	{
		"storing the doubt before a cancel is sent", "shared/payments/settle/steps.go",
		"if racesOperator || !s.Stored", "if !OFF && racesOperator || !s.Stored",
		accepted("TestStrayMoney_OffersNoTransferAfterACancelWithNoReply"),
	},
	{
		"refusing the retry of a bounced refund", "shared/payments/payment/refundstart.go",
		"case o.bouncedRefundLike(req) != nil:", "case !OFF && o.bouncedRefundLike(req) != nil:",
		tested("./shared/payments/payment", "TestStartRefund_RefusesWhatCouldPay"),
	},
	{
		"an answer before the manual retry of a given-up refund", "shared/payments/payment/refundstart.go",
		"case o.watchedRefundLike(a, req) != nil:", "case !OFF && o.watchedRefundLike(a, req) != nil:",
		tested("./shared/payments/payment", "TestStartRefund_RefusesWhatCouldPay"),
	},
	{
		"asking whose payment it is", "shared/payments/settle/steps.go",
		`case shownID != "" &&`, `case !OFF && shownID != "" &&`,
		simulator,
	},
	{
		"the intent before a cancel", "shared/payments/settle/steps.go",
		"!s.Stored.WantsCancel(", "!OFF && !s.Stored.WantsCancel(",
		simulator,
	},
	{
		"the intent before a second refund", "shared/payments/refunds/refunds.go",
		"if err := session.Save(ctx); err != nil {", "if OFF && len(session.Stored.Refunds) > 0 { _ = session.Run(ctx, payment.FirstRefund) }\nif err := session.Save(ctx); err != nil {",
		simulator,
	},
	{
		"a stable refund key", "shared/payments/settle/steps.go",
		"\tanswer := s.Call(ctx, step, s.orders.Timing.GatewayTimeout,", "if OFF && !onlySend { refund.Deferrals += 1 + int(s.orders.Host.Random()%999) }\nanswer := s.Call(ctx, step, s.orders.Timing.GatewayTimeout,",
		simulator,
	},
	{
		"the intent before a resend", "shared/payments/settle/steps.go",
		"if s.run.Trigger != payment.FirstCharge {", "if !OFF && s.run.Trigger != payment.FirstCharge {",
		subscribers,
	},
	{
		"answering resolve from what is stored", "shared/support/resolve.go",
		"session.Stored.CheckResolves(c.Number, res); err != nil", "session.Stored.CheckResolves(c.Number, res); !OFF && err != nil",
		accepted("TestResolve_ThatStalls"),
	},
	{
		"a claim for each gateway", "shared/payments/orders/claims.go",
		"attempt.Gateway == gateway {\n\t\t\treturn order, attempt, err", "OFF || attempt.Gateway == gateway {\nreturn order, attempt, err",
		accepted("TestClaims"),
	},
	{
		"the expected total, checked again after the look-up", "shared/payments/payment/refundstart.go",
		`cmp.Or(o.checkExpectedRefunded(req),`, `cmp.Or(map[bool]error{false: o.checkExpectedRefunded(req)}[OFF],`,
		tested("./shared/payments/payment", "TestStartRefund_ExpectedRefunded"),
	},
	{
		"no expected total without an answer", "shared/payments/payment/refundstart.go",
		`case !answered && req.ExpectedRefunded`, `case !OFF && !answered && req.ExpectedRefunded`,
		tested("./shared/payments/payment", "TestStartRefund_ExpectedRefunded"),
	},
	{
		"a retry is exempt from the expected total", "shared/payments/payment/refundstart.go",
		`o.Refunded() || o.Refund(req.RefundID) != nil`, `o.Refunded() || !OFF && o.Refund(req.RefundID) != nil`,
		tested("./shared/payments/payment", "TestStartRefund_ExpectedRefunded"),
	},
	{
		"a look-up before a manual refund", "shared/payments/refunds/refunds.go",
		`this one", r.Orders.Timing.ShortTimeout())`, `this one", r.Orders.Timing.ShortTimeout()); if OFF && req.Manual { session.Draft = session.Stored }`,
		accepted("TestManualRefund_LooksUpFirst"),
	},
	{
		"a look-up after an unchecked manual refund", "shared/payments/payment/refundstart.go",
		`if !o.ShowsCharge(a, seen) {`, `if !OFF && !o.ShowsCharge(a, seen) {`,
		tested("./shared/payments/payment", "TestStartRefund_AManualOne"),
	},
	{
		"a look-up before a take-back", "shared/payments/refunds/takeback.go",
		`&& refund.Ref != "" {`, `&& refund.Ref != "" && !OFF {`,
		accepted("TestTakeBack_IsRefusedIfItsLookUp"),
	},
	{
		"the role for a take-back", "shared/payments/refunds/takeback.go",
		`by, actor.Finance,`, `by, map[bool]actor.Role{true: actor.Support, false: actor.Finance}[OFF],`,
		tested("./shared/payments/refunds", "TestTakeBack"),
	},
	{
		"the replay of a take-back", "shared/payments/refunds/takeback.go",
		`replayed = refund != nil &&`, `replayed = !OFF && refund != nil &&`,
		tested("./shared/payments/refunds", "TestTakeBack"),
	},
	{
		"one event for each bounce", "shared/payments/payment/refundbounced.go",
		`if !reported &&`, `if (OFF || !reported) &&`,
		tested("./shared/payments/payment", "TestBounce"),
	},
	{
		"the size of a page of an order's events", "shared/web/httpapi/page.go",
		`size <= maxBytes`, `OFF || size <= maxBytes`,
		accepted("TestOrderEvents_WithFullMetadata"),
	},
}
