package main

// ofConsole are the safeguards of what staff do to subscriptions, cards, cash receipts and deliveries.
var ofConsole = []mutant{
	{
		"refusing a change of another revision", "shared/billing/autopay/revision.go",
		"if t.revision != nil &&", "if !OFF && t.revision != nil &&",
		accepted("TestConsoleChange_FreeTime"),
	},
	{
		"a new revision when the paid time runs out", "shared/billing/review.go",
		"if now.Before(s.ServedUntil()) {", "if OFF || now.Before(s.ServedUntil()) {",
		accepted("TestConsoleChange_AResumeThat"),
	},
	{
		"deleting a card only with the subscriptions that were named", "shared/web/console/card.go",
		`case req.PostFormValue("users")`, `case !OFF && req.PostFormValue("users")`,
		accepted("TestConsoleCard_"),
	},
	{
		"the revision of a cancel that comes with a refund", "shared/web/console/refund.go",
		`if d.Form.Cancel != "" &&`, `if !OFF && d.Form.Cancel != "" &&`,
		accepted("TestConsoleRefund_OfAPeriod"),
	},
	{
		"refusing an old form for a link", "shared/web/console/link.go",
		"if m.at.Now.Sub(", "if !OFF && m.at.Now.Sub(",
		accepted("TestConsoleLink_"),
	},
	{
		"the console's form token", "shared/web/console/sameorigin.go",
		"if req.Method == http.MethodPost &&", "if !OFF && req.Method == http.MethodPost &&",
		accepted("TestConsole_AScriptOf"),
	},
	{
		"serving console pages only to navigations", "shared/web/console/sameorigin.go",
		`return dest == "" ||`, `return OFF || dest == "" ||`,
		accepted("TestConsole_AScriptOf"),
	},
	{
		"reading a subscription again after the operator's answer", "cmd/hanbeon/subscriptionchange.go",
		"if err == nil && (now.Sequence", "if !OFF && err == nil && (now.Sequence",
		tested("./cmd/hanbeon", "TestSubscriptionPauseAndResume"),
	},
	{
		"refusing a receipt's form from before another request", "shared/web/console/receiptissue.go",
		"if d.isStale() && d.ownReceipt() == nil {", "if !OFF && d.isStale() && d.ownReceipt() == nil {",
		accepted("TestConsoleReceipt_AFormFrom"),
	},
	{
		"cancelling only the receipt that was shown", "shared/web/console/receiptcancel.go",
		"|| v.Receipt.ID != receiptID {", "|| !OFF && v.Receipt.ID != receiptID {",
		accepted("TestConsoleReceipt_IssuesOnce"),
	},
	{
		"correcting only the delivery that was shown", "shared/web/console/delivery.go",
		`case req.PostFormValue("shown")`, `case !OFF && req.PostFormValue("shown")`,
		accepted("TestConsoleDelivery_RegistersOnce"),
	},
	{
		"asking for --correct before a script replaces a delivery", "cmd/hanbeon/delivery.go",
		`case e.TrackingNumber != "" &&`, `case !OFF && e.TrackingNumber != "" &&`,
		tested("./cmd/hanbeon", "TestDelivery_"),
	},
	{
		"a gateway's last failure in its condition", "shared/gateway/condition.go",
		"case failed && failure.AnsweredAt", "case !OFF && failed && failure.AnsweredAt",
		accepted("TestGateways_ShowWhatWasLastSeen"),
	},
	{
		"the open cases in a gateway's condition", "shared/support/gatewayreports.go",
		"a != nil && c.Kind == payment.CaseOverdue", "!OFF && a != nil && c.Kind == payment.CaseOverdue",
		accepted("TestGateways_AreNeverAnsweringBeside"),
	},
	{
		"counting an abandoned attempt's failure once", "shared/payments/payment/count.go",
		"&& from != AttemptAbandoned:", "&& (OFF || from != AttemptAbandoned):",
		accepted("TestConsoleHome_EveryFigureIsTheSum"),
	},
	{
		"taking an undone deposit out of the successes", "shared/payments/payment/count.go",
		"case from == AttemptCompleted:", "case !OFF && from == AttemptCompleted:",
		accepted("TestConsoleHome_EveryFigureIsTheSum"),
	},
	{
		"listing a refund anew when a look-up moves it to another day", "shared/payments/orders/indexitems.go",
		"&& before.RecordedPaidAt(&before.Refunds[i]).Equal(at);", "&& (OFF && !before.RecordedPaidAt(&before.Refunds[i]).IsZero() || before.RecordedPaidAt(&before.Refunds[i]).Equal(at));",
		accepted("TestConsoleHome_EveryFigureIsTheSum"),
	},
}
