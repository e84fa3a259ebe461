package main

var (
	simulator   = simulated("5000", "0")
	subscribers = simulated("0", "400")
	renewal     = tested("./shared/billing", "TestRenewal")
	contract    = tested("./shared/store", "TestStoreContract/dynamodb")
)

func accepted(test string) judge { return tested("./tests", test) }

var mutants = []mutant{
	// What a short simulation finds. It runs on the memory store.
	{
		"version condition", "shared/store/memory/memory.go",
		"case !current:", "case !OFF && !current:",
		simulator,
	},
	{
		"lock owner check", "shared/store/memory/memory.go",
		"engine.LockRelease) && !ours:", "engine.LockRelease) && !ours && !OFF:",
		simulator,
	},
	{
		"payment-key claim", "shared/store/memory/memory.go",
		"case c != nil && s.claims", `case (!OFF || c == nil || c.Key.Kind != "KEY") && c != nil && s.claims`,
		simulator,
	},
	{
		"proof of payment", "shared/payment/answer.go",
		"return p.PGOrderID == a.PGOrderID &&", `return OFF && p.PaymentKey != "" || p.PGOrderID == a.PGOrderID &&`,
		simulator,
	},
	{
		"asking whose payment it is", "shared/settle/steps.go",
		`case shownID != "" &&`, `case !OFF && shownID != "" &&`,
		simulator,
	},
	{
		"the watch", "shared/payment/poll.go",
		"askedAt.Before(p.WatchUntil)", "!OFF && askedAt.Before(p.WatchUntil)",
		simulator,
	},
	{
		"the intent before a cancel", "shared/settle/steps.go",
		"!s.Stored.WantsCancel(", "!OFF && !s.Stored.WantsCancel(",
		simulator,
	},
	{
		"the intent before a second refund", "shared/refunds/refunds.go",
		"if err := session.Save(ctx); err != nil {", "if OFF && len(session.Stored.Refunds) > 0 { _ = session.Run(ctx, payment.FirstRefund) }\nif err := session.Save(ctx); err != nil {",
		simulator,
	},
	{
		"the refund reservation", "shared/payment/refundstart.go",
		"case o.UnsettledRefund() != nil ||", "case !OFF && o.UnsettledRefund() != nil ||",
		simulator,
	},
	{
		"a stable refund key", "shared/settle/steps.go",
		"\tanswer := s.call(ctx, step, s.orders.Timing.GatewayTimeout,", "if OFF && !onlySend { refund.Deferrals += 1 + int(s.orders.Host.Random()%999) }\nanswer := s.call(ctx, step, s.orders.Timing.GatewayTimeout,",
		simulator,
	},
	{
		"the full form only for the whole sum", "shared/gateway/nicepay/cancel.go",
		"req.Amount == order.Amount", "OFF || req.Amount == order.Amount",
		simulator,
	},
	{
		"entering unwanted money that goes back", "shared/payment/unwanted.go",
		"if charged && (", "if !OFF && charged && (",
		simulator,
	},

	// Those of saved cards and subscriptions.
	{
		"no charge after a cancel", "shared/billing/renewal.go",
		`case s.Cancel != "" || s.CardID`, `case !OFF && s.Cancel != "" || s.CardID`,
		renewal,
	},
	{
		"no resend after a change of card", "shared/billing/renewal.go",
		"s.CardID != a.Charge.CardID:", "!OFF && s.CardID != a.Charge.CardID:",
		accepted("TestSubscription_AChargeThatWasLost"),
	},
	{
		"no charge after a deletion", "shared/billing/card.go",
		"case err != nil || slices.Contains(", "case OFF && err != nil && c.BillingKey != \"\":\ncase err != nil || slices.Contains(",
		accepted("TestCharge_IsNotResentAfter"),
	},
	{
		"one open charge for a subscription", "shared/billing/renewal.go",
		`return s.Renewal.OpenCharge == "" && timing`, `return (OFF || s.Renewal.OpenCharge == "") && timing`,
		renewal,
	},
	{
		"one order for a period", "shared/billing/renewal.go",
		"o.Previous != want.Previous", "!OFF && o.Previous != want.Previous",
		renewal,
	},
	{
		"the versions of a charge's card and subscription", "shared/store/memory/memory.go",
		"if !follows {", "if !OFF && !follows {",
		subscribers,
	},
	{
		"the intent before a resend", "shared/settle/steps.go",
		"if s.run.Occasion != payment.FirstCharge {", "if !OFF && s.run.Occasion != payment.FirstCharge {",
		subscribers,
	},
	{
		"a resend under the same order id", "shared/gateway/toss/billing.go",
		"\tanswer := read(classifyCharge,", "if OFF && order.Attempt(pgOrderID).Charge.Resends > 0 { pgOrderID += \"x\" }\nanswer := read(classifyCharge,",
		subscribers,
	},
	{
		"half an hour before a charge fails", "shared/payment/charge.go",
		"seen.AskedAt.Before(lostAt) {", "!OFF && seen.AskedAt.Before(lostAt) {",
		subscribers,
	},
	{
		"the watch on a charge that failed", "shared/payment/charge.go",
		"\ta.watchFor(at.WatchFor, at)", "if OFF { a.Poll = nil; return }\na.watchFor(at.WatchFor, at)",
		accepted("TestCharge_ThatLandsAfter"),
	},
	{
		"counting only a first charge's refusal", "shared/payment/charge.go",
		"answer.Verdict == Refused && run.Occasion == FirstCharge", "answer.Verdict == Refused && (OFF || run.Occasion == FirstCharge)",
		accepted("TestCharge_AResendsRefusal"),
	},
	{
		"one attempt for a charge id", "shared/charges/charges.go",
		"case o.Charged(chargeID) != nil:", "case !OFF && o.Charged(chargeID) != nil:",
		accepted("TestCharge_ATwin"),
	},
	{
		"a card's own customer", "shared/billing/card.go",
		"case customerID != c.CustomerID:", "case !OFF && customerID != c.CustomerID:",
		accepted("TestCharge_PaysOnly"),
	},
	{
		"a card's merchant account", "shared/charges/charges.go",
		"; same || err != nil {", "; OFF || same || err != nil {",
		accepted("TestBillingAccount_ACardIsNeither"),
	},
	{
		"periods from the anchor", "shared/billing/calendar.go",
		"min(anchor.Day(), lastDay)", "min(anchor.Day(), map[bool]int{true: 31, false: lastDay}[OFF])",
		subscribers,
	},
	{
		"a case for missed periods", "shared/billing/renewal.go",
		"if period > s.Unpaid {", "if !OFF && period > s.Unpaid {",
		subscribers,
	},
	{
		"no try used up by a fault of ours", "shared/billing/renewal.go",
		`case a.Charge.Decline != "":`, `case OFF || a.Charge.Decline != "":`,
		subscribers,
	},
	{
		"a week's notice of a higher price", "shared/billing/price.go",
		"if price.Amount > s.Amount {", "if !OFF && price.Amount > s.Amount {",
		accepted("TestSubscription_AHigherPrice"),
	},
	{
		"keeping to a price that was announced", "shared/billing/price.go",
		"if told.Amount < after", "if !OFF && told.Amount < after",
		accepted("TestSubscription_ALowerPrice"),
	},
	{
		"taking no webhook's word for a deletion", "shared/billing/deletion.go",
		"\t\tc.DeletionReportedAt = at.Now", "if OFF { c.Delete(at); c.erase() }\nc.DeletionReportedAt = at.Now",
		accepted("TestBillingDeleted"),
	},
	{
		"keeping a billing key out of the gateway's words", "shared/gateway/toss/billing.go",
		"\thide := strings", "if OFF { return answer }\nhide := strings",
		accepted("TestBillingKey"),
	},
	{
		"pacing the charges", "shared/billing/pace.go",
		"p.FreeAt = start.Add(length)", "if !OFF { p.FreeAt = start.Add(length) }",
		accepted("TestCharge_WaitsItsTurn"),
	},

	// What is too rare for a short simulation, and has a test that goes straight to it.
	{
		"leaving undone deposits out of the audit", "shared/finance/audit/compare.go",
		"if !movement.Undone {", "if OFF || !movement.Undone {",
		tested("./shared/finance/audit", "TestRun_AnUndone"),
	},
	{
		"the stored form of a refund", "shared/gateway/nicepay/cancel.go",
		"if !refund.Full {", "if !refund.Full || OFF && refund.Errors > 0 {",
		tested("./shared/refunds", "TestRefund_IsResentInTheForm"),
	},
	{
		"a full refund outliving a console refund", "shared/payment/refundsend.go",
		"left < r.Amount && !r.Full:", "left < r.Amount && (OFF || !r.Full):",
		accepted("TestFullRefund"),
	},
	{
		"the expected balance on a Toss refund", "shared/gateway/toss/toss.go",
		"\tif a := refund.Account;", "if OFF { request.Balance = 0 }\nif a := refund.Account;",
		tested("./shared/refunds", "TestRefund_AResend"),
	},
	{
		"counting only a first send's refusal", "shared/payment/refundsend.go",
		"answer.Verdict == Refused && onlySend:", "answer.Verdict == Refused && (OFF || onlySend):",
		tested("./shared/refunds", "TestRefund_AResend"),
	},
	{
		"the watch on a refund that was given up", "shared/payment/refundsend.go",
		"\to.failRefund(r, why, at)\n\ta.watchFor", "o.failRefund(r, why, at)\nif OFF { a.Poll.WatchUntil = time.Time{}; return }\na.watchFor",
		tested("./shared/refunds", "TestRefund_ThatWasGivenUp"),
	},
	{
		"one case for one sum of money", "shared/payment/case.go",
		"if opened &&", "if !OFF && opened &&",
		accepted("TestDeposit_OnANetCancelledAttemptIsOneCase"),
	},
	{
		"a new attempt's own time", "shared/payment/deposit.go",
		"why == CloseAbandoned && o.ExpiresAt", "!OFF && why == CloseAbandoned && o.ExpiresAt",
		accepted("TestAbandonDeposit"),
	},
	{
		"watching a deposit for three days", "shared/payment/poll.go",
		"askedAt.Before(undoableUntil)", "!OFF && askedAt.Before(undoableUntil)",
		accepted("TestDeposit_IsWatchedForThreeDays"),
	},
	{
		"a look-up before refunding a deposit", "shared/payment/refundstart.go",
		"(a.Account != nil || seen", "(!OFF && a.Account != nil || seen",
		accepted("TestDeposit_ThatWasUndone"),
	},
	{
		"telling a closed account from a refund", "shared/payment/refundsend.go",
		"a.Account != nil && p.closedEmpty", "!OFF && a.Account != nil && p.closedEmpty",
		accepted("TestDeposit_ThatWasUndone"),
	},
	{
		"entering a deposit that was made again", "shared/payment/deposit.go",
		"|| madeAgain)", "|| !OFF && madeAgain)",
		accepted("TestAudit_CountsOnly"),
	},
	{
		"the watch after a match with no tag", "shared/payment/refundmatch.go",
		`if found[0].Ref == "" {`, `if !OFF && found[0].Ref == "" {`,
		accepted("TestNicePay_ARefundThatLandsAfter"),
	},
	{
		"entering a deposit that a late refund emptied", "shared/payment/deposit.go",
		"|| o.emptiedByEndedRefund(", "|| !OFF && o.emptiedByEndedRefund(",
		accepted("TestDeposit_MadeAgainAndEmptied"),
	},
	{
		"a vouched refund leaving later cancels alone", "shared/payment/refundstart.go",
		"o.Refunds[i].Vouched = false", "o.Refunds[i].Vouched = OFF && o.Refunds[i].Vouched",
		tested("./shared/refunds", "TestRefund_ThatWasVouchedFor"),
	},
	{
		"refusing a given-up refund's retry", "shared/payment/refundstart.go",
		"return r.PGOrderID == a.PGOrderID && r.Amount", "return !OFF && r.PGOrderID == a.PGOrderID && r.Amount",
		accepted("TestRefund_ThatWasGivenUpBlocks"),
	},
	{
		"what is still owed in the case", "shared/payment/unwanted.go",
		"c != nil && o.owed(a) != owed", "!OFF && c != nil && o.owed(a) != owed",
		tested("./shared/support", "TestResolve_Pays"),
	},
	{
		"a case for a contradiction", "shared/payment/observe.go",
		"if !o.reportContradiction", "if !OFF && !o.reportContradiction",
		accepted("TestDeposit_OfAnotherSum"),
	},
	{
		"an attempt's merchant account", "shared/payment/keys.go",
		`return a.Merchant != ""`, `return !OFF && a.Merchant != ""`,
		accepted("TestMerchant_Anothers"),
	},
	{
		"no resend under another secret key", "shared/payment/keys.go",
		`return sentUnder == ""`, `return OFF || sentUnder == ""`,
		tested("./shared/refunds", "TestRefund_IsNotResent"),
	},
	{
		"a refund decided on before another was made", "shared/payment/refundstart.go",
		"if req.After != nil &&", "if !OFF && req.After != nil &&",
		accepted("TestConsoleRefund_YieldsToOneMadeAtTheGateway"),
	},
	{
		"listing an entry that came with no event", "shared/store/dynamo/commit.go",
		"if order.NewEntries > 0 &&", "if !OFF && order.NewEntries > 0 &&",
		accepted("TestStatement_HasMoneyThatCameWithNoEvent"),
	},
	{
		"following a settlement row's payment key", "shared/finance/books/rows.go",
		"if followKeys &&", "if !OFF && followKeys &&",
		accepted("TestSettlements_FindTheOrder"),
	},
	{
		"one mode for a stack", "shared/gateway/set.go",
		"if !driver.Livemode(config) {", "if !OFF && !driver.Livemode(config) {",
		accepted("TestMerchant_TestKeys"),
	},
	{
		"the shop's limit on an account", "shared/payment/deposit.go",
		"issuedBy.Add(o.DepositWithin)", "issuedBy.Add(map[bool]time.Duration{true: MaxDepositWithin, false: o.DepositWithin}[OFF])",
		accepted("TestDepositWithinSeconds"),
	},
	{
		"requiring an ambiguous tax-free part", "shared/payment/refundstart.go",
		"case taxable > 0 &&", "case !OFF && taxable > 0 &&",
		accepted("TestRefund_NeedsItsTaxFreePart"),
	},
	{
		"no new case after an operator's decision", "shared/payment/poll.go",
		"case p.StopAt.IsZero() &&", "case (OFF || p.StopAt.IsZero()) &&",
		accepted("TestMerchant_AnAccountWhoseKeys"),
	},
	{
		"answering resolve from what is stored", "shared/support/support.go",
		"session.Stored.CheckResolves(c.Number, res); err != nil", "session.Stored.CheckResolves(c.Number, res); !OFF && err != nil",
		accepted("TestResolve_ThatStalls"),
	},
	{
		"a lock holder's own write id", "shared/engine/table.go",
		"|| head.LockWrites[", "|| !OFF && head.LockWrites[",
		accepted("TestStoreFaults_APhase1"),
	},
	{
		"importing in batches", "shared/payment/refundmatch.go",
		"|| len(o.NewEvents) >= maxNewEvents ||", "|| !OFF && len(o.NewEvents) >= maxNewEvents ||",
		accepted("TestConsoleRefunds"),
	},
	{
		"a queue for each kind of work", "shared/engine/timers.go",
		"t.Host.Each(len(names), len(names),", "atOnce := len(names)\nif OFF { slices.Reverse(names); atOnce = 1 }\nt.Host.Each(len(names), atOnce,",
		accepted("TestOutage_AHangingGateway"),
	},
	{
		"a released attempt's own lock", "shared/payment/attempt.go",
		"a != nil && a.released() {", "!OFF && a != nil && a.released() {",
		tested("./shared/recovery", "TestReconcile_AnAbandoned"),
	},
	{
		"a claim for each gateway", "shared/orders/claims.go",
		"attempt.Gateway == gateway {\n\t\t\treturn order, attempt, err", "OFF || attempt.Gateway == gateway {\nreturn order, attempt, err",
		accepted("TestClaims"),
	},
	{
		"a case for a lasting audit difference", "shared/finance/audit/followup.go",
		"else if lasting != nil", "else if !OFF && lasting != nil",
		tested("./shared/finance/audit", "TestRun_ADifferenceThatNo"),
	},
	{
		"checking invariants before a write", "shared/engine/table.go",
		"next.Check(r); err != nil", "next.Check(r); !OFF && err != nil",
		tested("./shared/engine", "TestUpdate_Refuses"),
	},

	// The conditions of the DynamoDB store, which its contract suite judges.
	{
		"DynamoDB: the version", "shared/store/dynamo/commit.go",
		`"version = :read"`, `map[bool]string{true: "version >= :read", false: "version = :read"}[OFF]`,
		contract,
	},
	{
		"DynamoDB: a new order number", "shared/store/dynamo/commit.go",
		`"attribute_not_exists(pk)"`, `map[bool]string{true: "", false: "attribute_not_exists(pk)"}[OFF]`,
		contract,
	},
	{
		"DynamoDB: a free claim", "shared/store/dynamo/commit.go",
		`"attribute_not_exists(pk) OR target = :from"`, `map[bool]string{true: "attribute_not_exists(pk) OR target <> :from OR target = :from", false: "attribute_not_exists(pk) OR target = :from"}[OFF]`,
		contract,
	},
	{
		"DynamoDB: the most shards", "shared/store/dynamo/shards.go",
		`"attribute_not_exists(pk) OR shardCount <= :ours"`, `map[bool]string{true: "attribute_not_exists(pk) OR shardCount <= :ours OR shardCount > :ours", false: "attribute_not_exists(pk) OR shardCount <= :ours"}[OFF]`,
		tested("./shared/store/dynamo", "TestShards"),
	},
	{
		"DynamoDB: the lock's owner", "shared/store/dynamo/commit.go",
		`"holder = :us"`, `map[bool]string{true: "holder = :us OR holder <> :us", false: "holder = :us"}[OFF]`,
		contract,
	},
	{
		"DynamoDB: a free or lapsed lock", "shared/store/dynamo/commit.go",
		`"attribute_not_exists(pk) OR leaseEnd <= :now OR holder = :us"`, `map[bool]string{true: "attribute_not_exists(pk) OR leaseEnd <= :now OR leaseEnd > :now OR holder = :us", false: "attribute_not_exists(pk) OR leaseEnd <= :now OR holder = :us"}[OFF]`,
		contract,
	},
}
