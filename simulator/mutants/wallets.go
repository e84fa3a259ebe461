package main

// ofWallets are the safeguards of payments by wallet.
var ofWallets = []mutant{
	{
		"a split that adds up", "shared/payments/payment/details.go",
		"if !d.splitAddsUpTo(amount) {", "if !OFF && !d.splitAddsUpTo(amount) {",
		tested("./shared/payments/payment", "TestDetails_Sanitized"),
	},
	{
		"a wallet's balance is not a card", "shared/gateway/nicepay/details.go",
		`wallet := balances[code]; wallet != ""`, `wallet := balances[code]; !OFF && wallet != ""`,
		tested("./shared/gateway/nicepay", "TestDetails_"),
	},
	{
		"no wallet by name with a widget key", "shared/gateway/toss/browser.go",
		`== "gck" && payment.WalletName(`, `== "gck" && !OFF && payment.WalletName(`,
		tested("./shared/gateway/toss", "TestCheckMethod"),
	},
}
