package main

// ofSessions are the safeguards at a gateway that begins a payment with a call, and that has no idempotency key.
var ofSessions = []mutant{
	{
		"storing a session before its window is shown", "shared/payments/checkout/begin.go",
		"if err = holder.Release(ctx, nil); errors", "draft := holder.Draft\nif err = holder.Release(ctx, nil); OFF && err != nil && refusal == nil { return draft, nil } else if errors",
		tested("./tests", "TestKakaoPay_Prepare"),
	},
	{
		"dropping a session whose id another prepare took", "shared/payments/checkout/begin.go",
		"if o.NextPGOrderID() != pgOrderID {", "if OFF { pgOrderID = o.NextPGOrderID() }\nif o.NextPGOrderID() != pgOrderID {",
		tested("./tests", "TestKakaoPay_Prepare"),
	},
	{
		"one Begin at a time for an order", "shared/payments/checkout/begin.go",
		`order.OrderNo+"_begin"`, `order.OrderNo+"_begin"+map[bool]string{true: c.Orders.NewID(1)}[OFF]`,
		tested("./tests", "TestKakaoPay_Prepare"),
	},
	{
		"the newer format for a session", "shared/payments/orders/kind.go",
		"return a.Session != nil ||", "return !OFF && a.Session != nil ||",
		tested("./shared/store/dynamo", "TestSchema"),
	},
	{
		"sending a partial refund only once", "shared/payments/payment/refundsend.go",
		"if r.SendOnce && !r.Deferred {", "if !OFF && r.SendOnce && !r.Deferred {",
		simulator,
	},
	{
		"asking whether a gateway deduplicates refunds", "shared/payments/refunds/refunds.go",
		"form.NotIdempotent = !", "form.NotIdempotent = !OFF && !",
		simulator,
	},
	{
		"never giving up a refund that is sent once", "shared/payments/payment/refundsend.go",
		"case r.SendOnce:", "case !OFF && r.SendOnce:",
		tested("./shared/payments/payment", "TestSendOnce_IsMatched"),
	},
	{
		"the match by the rise in the cancelled amount", "shared/payments/payment/interpret.go",
		"if !addUpTo(fresh, rise) {", "if !OFF && !addUpTo(fresh, rise) {",
		tested("./shared/payments/payment", "TestSendOnce_IsMatched"),
	},
	{
		"a case for a rise that may include a refund", "shared/payments/payment/refundmatch.go",
		"|| c.MayBeSeveral && c.Amount > r.Amount", "|| !OFF && c.MayBeSeveral && c.Amount > r.Amount",
		tested("./shared/payments/payment", "TestSendOnce_IsMatched"),
	},
	{
		"refusing a retry that a lost sum may include", "shared/payments/payment/lostrefund.go",
		"if p.HidAmounts && restore.Affects", "if !OFF && p.HidAmounts && restore.Affects",
		tested("./shared/payments/payment", "TestCheckNotInLostSum"),
	},
	{
		"ignoring a look-up that lags behind a reply", "shared/payments/payment/interpret.go",
		"case p.MayLag && o.isBehindLedger", "case !OFF && p.MayLag && o.isBehindLedger",
		tested("./shared/payments/payment", "TestInterpret_ALagging"),
	},
}
