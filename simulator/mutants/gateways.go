package main

// ofGateways are the safeguards in the gateway adapters.
var ofGateways = []mutant{
	{
		"the full form only for the whole sum", "shared/gateway/nicepay/cancel.go",
		"req.Amount == order.Amount", "OFF || req.Amount == order.Amount",
		simulator,
	},
	{
		"a resend under the same order id", "shared/gateway/toss/billing.go",
		"\tanswer := g.readAnswer(onCharge,", "if OFF && order.Attempt(pgOrderID).Charge.Resends > 0 { pgOrderID += \"x\" }\nanswer := g.readAnswer(onCharge,",
		subscribers,
	},
	{
		"keeping a billing key out of the gateway's words", "shared/gateway/toss/billing.go",
		"\thide := strings", "if OFF { return answer }\nhide := strings",
		accepted("TestBillingKey"),
	},
	{
		"the stored form of a refund", "shared/gateway/nicepay/cancel.go",
		"if !refund.Full {", "if !refund.Full || OFF && refund.Errors > 0 {",
		tested("./shared/payments/refunds", "TestRefund_IsResentInTheForm"),
	},
	{
		"the expected balance on a Toss refund", "shared/gateway/toss/toss.go",
		"\tif a := refund.Account;", "if OFF { request.Balance = 0 }\nif a := refund.Account;",
		tested("./shared/payments/refunds", "TestRefund_AResend"),
	},
	{
		"a decline for a code that blames the card", "shared/gateway/toss/meaning.go",
		"return meaning(r.charge) }", "if OFF { r.charge.decline = \"\" }; return meaning(r.charge) }",
		accepted("TestSubscription_ARefusalThatBlamesTheCard"),
	},
	{
		"retrying a list that an error code throttles", "shared/gateway/gatewayhttp/gatewayhttp.go",
		"|| isThrottled(reply)", "|| !OFF && isThrottled(reply)",
		tested("./shared/gateway/gatewayhttp", "TestGetPage"),
	},
	{
		"the time of issue of a NICEPAY account", "shared/gateway/nicepay/reply.go",
		"if s.State == payment.StateWaiting {", "if !OFF && s.State == payment.StateWaiting {",
		accepted("TestDeposit_RefundedInTheConsole"),
	},
	{
		"one mode for a stack", "shared/gateway/set.go",
		"if !driver.Livemode(config) {", "if !OFF && !driver.Livemode(config) {",
		accepted("TestMerchant_TestKeys"),
	},
}
