package main

var (
	tapRules     = accepted("TestCheckoutPage_TapsOpenOnly")
	escrowOffer  = accepted("TestCheckoutEscrow_IsOffered")
	receiptOffer = accepted("TestBuyerReceipt_IsOffered")
)

// ofCheckoutPage are the safeguards of the hosted checkout.
var ofCheckoutPage = []mutant{
	{
		"a tap opens only the order's methods", "shared/payments/checkout/hosted.go",
		"if len(order.Methods) > 0 &&", "if !OFF && len(order.Methods) > 0 &&",
		tapRules,
	},
	{
		"a tap uses an unused attempt again", "shared/payments/checkout/hosted.go",
		"unused != nil && !abandon {", "!OFF && unused != nil && !abandon {",
		tapRules,
	},
	{
		"a tap opens a window only for a payable order", "shared/payments/checkout/hosted.go",
		"if abandon {", "if OFF || abandon {",
		tapRules,
	},
	{
		"a tap closes only the account that its page showed", "shared/payments/checkout/hosted.go",
		"&& order.ActiveAttempt().PGOrderID == tap.Abandon", "&& (OFF || order.ActiveAttempt().PGOrderID == tap.Abandon)",
		tapRules,
	},
	{
		"a buyer who chose escrow goes only to a gateway that has it", "shared/payments/checkout/hosted.go",
		"if tap.Escrow {\n\t\t\tcandidates", "if !OFF && tap.Escrow {\n\t\t\tcandidates",
		escrowOffer,
	},
	{
		"escrow is offered only for a transfer or a virtual account", "shared/gateway/contracts.go",
		"return (method == payment.PayByTransfer", "return (OFF || method == payment.PayByTransfer",
		escrowOffer,
	},
	{
		"a buyer is told that the gateway gave no escrow", "shared/web/returnpage/escrow.go",
		"if !withheld ||", "if OFF || !withheld ||",
		accepted("TestCheckoutEscrow_IsShown"),
	},
	{
		"a cash receipt is offered only if our keys can issue it", "shared/web/returnpage/cashreceipt.go",
		"case !s.IssuesReceipts:", "case !OFF && !s.IssuesReceipts:",
		receiptOffer,
	},
	{
		"a buyer never gets the gateway's message about a cash receipt", "shared/web/returnpage/cashreceipt.go",
		"if !ok {", "if OFF || !ok {",
		accepted("TestBuyerReceipt_ARefused"),
	},
}
