package main

var cashWorlds = judge{commandLine, "simulate --seed 1 --cash 12"}

func ofBook(test string) judge { return tested("./shared/payments/cashreceipt", test) }

// ofReceipts are the safeguards of cash receipts, escrow and deliveries.
var ofReceipts = []mutant{
	{
		"adopting the receipts that a restore lost", "shared/support/restore/receipts.go",
		"err == nil && a.Gateway == name", "!OFF && err == nil && a.Gateway == name",
		tested("./tests", "TestRestore_AdoptsTheReceipts"),
	},
	{
		"a person before a receipt that a restore may have lost", "shared/payments/cashreceipt/next.go",
		"if !f.Gateway.Lists && b.MayLackSlips(f) {", "if !OFF && !f.Gateway.Lists && b.MayLackSlips(f) {",
		tested("./tests", "TestRestore_AsksAPersonBeforeAReceipt"),
	},
	{
		"the intent before a receipt's call", "shared/payments/receipts/run.go",
		"if err := w.write(ctx, w.session.Save); err != nil {", "if err := func() error { if OFF { return nil }; return w.write(ctx, w.session.Save) }(); err != nil {",
		cashWorlds,
	},
	{
		"a receipt following each change of the cash", "shared/payments/payment/ownreceipt.go",
		"cash != a.OwnReceipt.Followed {", "!OFF && cash != a.OwnReceipt.Followed {",
		cashWorlds,
	},
	{
		"a receipt giving way to the gateway's", "shared/payments/payment/ownreceipt.go",
		"if o.HasGatewayReceipt(a) {", "if !OFF && o.HasGatewayReceipt(a) {",
		cashWorlds,
	},
	{
		"a look-up of the payment before an issue", "shared/payments/cashreceipt/next.go",
		"!b.needsSlip(f) || !f.PaymentSeen", "!b.needsSlip(f) || !OFF && !f.PaymentSeen",
		ofBook("TestIssue_WaitsFor"),
	},
	{
		"no new slip while an issue is unknown", "shared/payments/cashreceipt/book.go",
		"return s.Status == SlipSent || s.standing() > 0", "return !OFF && s.Status == SlipSent || s.standing() > 0",
		ofBook("TestIssue_ThatCannot"),
	},
	{
		"no resend of a receipt under another key", "shared/payments/cashreceipt/next.go",
		"c.Secret == f.Gateway.Secret", "(OFF || c.Secret == f.Gateway.Secret)",
		ofBook("TestResend_"),
	},
	{
		"no resend of a receipt after a day", "shared/payments/cashreceipt/next.go",
		"at.Now.Sub(c.FirstSentAt) < resendWithin", "(OFF || at.Now.Sub(c.FirstSentAt) < resendWithin)",
		ofBook("TestResend_"),
	},
	{
		"a list before a receipt's cancel is resent", "shared/payments/cashreceipt/next.go",
		"&& lookedBeforeResend(s, f):", "&& (OFF || lookedBeforeResend(s, f)):",
		ofBook("TestCancel_IsResentOnly"),
	},
	{
		"a new receipt for a mixed-tax refund", "shared/payments/cashreceipt/next.go",
		"f.Cash < s.standing() && s.mixedTax()", "!OFF && f.Cash < s.standing() && s.mixedTax()",
		ofBook("TestCancel_OfMixedTax"),
	},
	{
		"a new receipt when the cash grows", "shared/payments/cashreceipt/next.go",
		"s.Retired = f.Cash > s.standing()", "s.Retired = !OFF && f.Cash > s.standing()",
		ofBook("TestReceipt_IsIssuedAgain"),
	},
	{
		"a person after three failed cancels", "shared/payments/cashreceipt/next.go",
		"s.Cancels.Failures < maxFailures", "(OFF || s.Cancels.Failures < maxFailures)",
		ofBook("TestCancel_ThatKeepsFailing"),
	},
	{
		"no person for a cancel refused too early", "shared/payments/cashreceipt/reply.go",
		"case !forNow && s.Status == SlipAccepted", "case !OFF && !forNow && s.Status == SlipAccepted",
		ofBook("TestCancel_ThatIsRefusedBefore"),
	},
	{
		"a resend's refusal proving nothing", "shared/payments/cashreceipt/reply.go",
		"payment.Refused && c.Sends == 1:", "payment.Refused && (OFF || c.Sends == 1):",
		ofBook("TestResend_"),
	},
	{
		"the watch before an issue is given up", "shared/payments/cashreceipt/observe.go",
		"seen.AskedAt.Before(c.LastSentAt.Add(at.WatchFor))", "!OFF && seen.AskedAt.Before(c.LastSentAt.Add(at.WatchFor))",
		ofBook("TestIssue_IsGivenUp"),
	},
	{
		"never giving up an issue that has arrived", "shared/payments/cashreceipt/observe.go",
		"&& !c.Arrived:", "&& (OFF || !c.Arrived):",
		ofBook("TestIssue_ThatTheGatewayHasSeen"),
	},
	{
		"a rejected cancel standing again", "shared/payments/cashreceipt/observe.go",
		"if failed > c.Failed {", "if !OFF && failed > c.Failed {",
		ofBook("TestCancel_ThatKeepsFailing"),
	},
	{
		"a cancel that the balance does not show", "shared/payments/cashreceipt/observe.go",
		"if seen.Balance != nil && accepted <", "if !OFF && seen.Balance != nil && accepted <",
		ofBook("TestCancel_ThatTheBalance"),
	},
	{
		"leaving a console's cancel of a receipt", "shared/payments/cashreceipt/observe.go",
		"if elsewhere > c.Vouched", "if !OFF && elsewhere > c.Vouched",
		ofBook("TestCancel_InTheGatewaysConsole"),
	},
	{
		"a case for a receipt that fails late", "shared/payments/cashreceipt/review.go",
		"case r.FailedLate &&", "case !OFF && r.FailedLate &&",
		ofBook("TestIssue_ARefusal"),
	},
	{
		"a case for a receipt that is too small", "shared/payments/cashreceipt/review.go",
		"case r.active() && cannotIssue", "case !OFF && r.active() && cannotIssue",
		ofBook("TestCancel_InTheGatewaysConsole"),
	},
	{
		"a case for a silent tax office", "shared/payments/cashreceipt/review.go",
		"case overdue && s.Status == SlipAccepted:", "case !OFF && overdue && s.Status == SlipAccepted:",
		ofBook("TestIssue_WithNoAnswer"),
	},
	{
		"erasing the buyer's number", "shared/payments/cashreceipt/review.go",
		"if !numberUntil.After(at.Now) {", "if !OFF && !numberUntil.After(at.Now) {",
		ofBook("TestIssue_IsPolled"),
	},
	{
		"one slip in use", "shared/payments/cashreceipt/book.go",
		"if inUse > 1 {", "if !OFF && inUse > 1 {",
		ofBook("TestCheck_Refuses"),
	},
	{
		"the same terms under a receiptId", "shared/payments/cashreceipt/request.go",
		"if r.Receipt.Type != t.Type || r.Receipt.MaskedNumber != t.masked ||", "if r.Receipt.Type != t.Type || !OFF && r.Receipt.MaskedNumber != t.masked || !OFF &&",
		ofBook("TestCheckRepeat"),
	},
	{
		"a business number's check digit", "shared/payments/cashreceipt/number.go",
		"return sum%10 == 0", "return OFF || sum%10 == 0",
		ofBook("TestNewTerms_Names"),
	},
	{
		"no number in a gateway's message", "shared/payments/payment/gatewayreceipt.go",
		"why.Message = text.MaskLongNumbers(why.Message)", "if !OFF { why.Message = text.MaskLongNumbers(why.Message) }",
		ofBook("TestIssue_ARefusal"),
	},
	{
		"no receipt for a card or a wallet", "shared/payments/payment/cashreceipt.go",
		"case !o.ActiveAttempt().PaidInCash():", "case !OFF && !o.ActiveAttempt().PaidInCash():",
		accepted("TestCashReceipt_IsOnlyForCash"),
	},
	{
		"no request stored without a look-up", "shared/payments/receipts/run.go",
		"if w.unusable == nil && !w.known.PaymentSeen {", "if !OFF && w.unusable == nil && !w.known.PaymentSeen {",
		accepted("TestCashReceipt_IsOnlyForCash"),
	},
	{
		"no receipt's call during a restore's hold", "shared/payments/receipts/run.go",
		"err != nil && why == forCaller {", "err != nil && !OFF && why == forCaller {",
		accepted("TestCashReceipt_IsNotIssuedTwice"),
	},
	{
		"a second look for the gateway's receipt", "shared/payments/payment/gatewayreceipt.go",
		"case exists || !a.PaidInCash()", "case OFF || exists || !a.PaidInCash()",
		accepted("TestCashReceipt_GivesWay"),
	},
	{
		"a case for a gateway's receipt too large", "shared/payments/payment/gatewayreceipt.go",
		"o.keepCase(standing > cash,", "o.keepCase(!OFF && standing > cash,",
		accepted("TestCashReceipt_ThatTheGatewayKeeps"),
	},
	{
		"no partial refund in escrow", "shared/payments/payment/escrow.go",
		"if req.Manual || !o.FollowsEscrow(a)", "if OFF || req.Manual || !o.FollowsEscrow(a)",
		accepted("TestEscrow_IsDeliveredOnce"),
	},
	{
		"polling an escrow", "shared/payments/payment/escrow.go",
		"case !o.FollowsEscrow(a):", "case OFF || !o.FollowsEscrow(a):",
		accepted("TestEscrow_WithNoDelivery"),
	},
	{
		"a case for a request to cancel an escrow", "shared/payments/payment/escrow.go",
		"o.keepCase(status == EscrowCancelRequested,", "o.keepCase(!OFF && status == EscrowCancelRequested,",
		accepted("TestEscrow_ABuyersRequest"),
	},
	{
		"a case for an escrow with no delivery", "shared/payments/payment/escrow.go",
		"o.keepCase(late,", "o.keepCase(!OFF && late,",
		accepted("TestEscrow_WithNoDelivery"),
	},
	{
		"the escrow of unwanted money", "shared/payments/payment/escrow.go",
		"if p.Escrow != nil && a.Escrow == nil", "if !OFF && p.Escrow != nil && a.Escrow == nil",
		accepted("TestEscrow_ThatIsNetCancelled"),
	},
	{
		"one delivery for each product", "shared/payments/deliveries/deliveries.go",
		"escrow.Products[min(len(escrow.Deliveries), len(escrow.Products)):]", "escrow.Products[min(len(escrow.Deliveries), map[bool]int{false: len(escrow.Products)}[OFF]):]",
		accepted("TestEscrow_AParcelThatCannot"),
	},
	{
		"the same key while a delivery may be running", "shared/payments/payment/delivery.go",
		"&& now.Sub(e.Sends.UnansweredAt) > deliveryInFlightFor {", "&& (OFF || now.Sub(e.Sends.UnansweredAt) > deliveryInFlightFor) {",
		accepted("TestEscrow_ARetryDoesNotRepeat"),
	},
	{
		"a delivery after a refused correction", "shared/payments/deliveries/deliveries.go",
		"if err != nil && apperr.CodeOf(err) != apperr.CodeDeliveryRefused {", "if err != nil && (OFF || apperr.CodeOf(err) != apperr.CodeDeliveryRefused) {",
		accepted("TestEscrow_AParcelThatCannot"),
	},
	{
		"a look at the escrow before a delivery", "shared/payments/deliveries/deliveries.go",
		"err := session.Draft.CheckTakesDelivery(); err != nil {", "err := session.Draft.CheckTakesDelivery(); !OFF && err != nil {",
		accepted("TestEscrow_ABuyersRequest"),
	},
}
