package main

var tapRules = accepted("TestCheckoutPage_TapsOpenOnly")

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
}
