package dynamo_test

import (
	"time"

	"hanbeon/shared/base/money"
	"hanbeon/shared/billing"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support/staff"
)

// sinceRelease declares each difference between today's schema and [releasedSchema]. Empty it at a release.
// Where a reason names a function, that is a scenario of TestRollback, which runs the released code.
var sinceRelease = map[string]change{
	// Fields that the release drops when it writes the record.
	"ORDER attempts.issuedAt": {safe: "The next look-up of an open account sets it again. Without it, a deposit that was made " +
		"within WATCH_FOR and refunded in full can miss its two entries, and no money is missing."},
	"ORDER attempts.poll.doubtTo": {safe: "Zero means unknown, so no transfer is offered, and the next look-up starts the doubt " +
		"again. See rollForwardCancelInFlight and rollForwardUndoableDeposit."},
	"ORDER attempts.poll.pending": {safe: "It is dropped together with doubtTo, so no transfer is offered. Resolving a case " +
		"starts with a look-up, which sets it again."},
	"ORDER attempts.poll.silent": {safe: "It is dropped together with doubtTo, so no transfer is offered. The next look-up sets it again."},
	"ORDER methods": {safe: "It only limits the buttons of the hosted checkout, which the release does not serve. After rolling " +
		"forward, the checkout shows all of the shop's methods, and a repeat of the create is refused as a mismatch that names the order."},
	"ORDER buyer": {safe: "It is only shown and compared. A repeat of the create is replayed if the order has lost its buyer. " +
		"The search reads index items of their own, which the release leaves alone."},
	"ORDER attempts.chosen":     {safe: "It only labels the attempt in lists. Without it, the method is shown as unknown."},
	"ORDER/REFUND":              {safe: "An index item with no value, as ORDER/FAILURE is. The release reads neither, and the backfill adds those that it did not write."},
	"actor.ActionKind = export": {safe: "The release's staff log shows the kind untranslated."},
	"BACKFILL":                  {safe: "The release never reads it. After rolling forward, the backfill goes on from it."},
	"payment.Method":            {safe: "Only an order's methods and an attempt's chosen method store it."},
	"AUDIT gateways.byLookUp":   {safe: "It only explains a result, and the release never rewrites a result."},
	"ORDER attempts.gatewayReceipt": {safe: "No money depends on it, and the next look-up sets it again. Until then, a receipt that " +
		"the details name counts as issued, and hanbeon looks the payment up before it issues a receipt of its own."},
	"ORDER/EVENT receiptId": {safe: "The release delivers the event without it. Events are never rewritten."},
	"PACE taken": {safe: "The release paces by freeAt, which is still stored. While both run, charges can exceed the rate, " +
		"and a charge that the gateway throttles is settled as any unknown one."},
	"MEMBER signedOutAt": {safe: "Without it, a sign-in is checked as the release checks it, until the member's next sign-out. " +
		"Ended sessions stay ended."},
	"MEMBER needsAuthAge":              {safe: "It is dropped together with signedOutAt, and the member's next sign-in sets it again."},
	"CARD heldSince":                   {safe: "The release never fails a card for its account. After rolling forward, the 14 days start again."},
	"CARD keyRefusedSince":             {safe: "Without it, a card whose key stays refused remains ACTIVE after its subscription has ended."},
	"CARD syncAt":                      {safe: "Without it, a subscription learns that its card is gone at its next notice or charge."},
	"CARD resyncAt":                    {safe: "It is dropped together with syncAt."},
	"ORDER attempts.charge.keyRefused": {safe: "The stored decline alone decides the renewal. Without the flag, the card only stays as it is."},
	"CARD unknownAt":                   {safe: "Without it, the card is charged once more on the operator's word, which the gateway refuses again."},

	"SUBSCRIPTION phases": {safe: "In format 1 they follow from the anchor and the interval, and are derived again. " +
		"Any other calendar has format 2."},
	"SUBSCRIPTION priceChange.name":     {safe: "In format 1 it is the subscription's own name."},
	"SUBSCRIPTION priceChange.interval": {safe: "In format 1 it is the subscription's own interval."},
	"SUBSCRIPTION priceChange.noticedAt": {safe: "A rise is announced only if its notice is in time, and the wait for that " +
		"notice is in tryAt. So without it, an announced rise counts as noticed."},
	"SUBSCRIPTION requests":                       {safe: "Format 1 has no change of plan. A repeat of any other request charges only what is owed."},
	"SUBSCRIPTION cardChosenAt":                   {safe: "Without it, the card that registers last is used."},
	"SUBSCRIPTION links":                          {safe: "The release serves no member's page. After rolling forward, the shop makes a new link."},
	"SUBSCRIPTION window":                         {safe: "Without it, a repeated request for a card window creates another card, which expires."},
	"SUBSCRIPTION choice":                         {safe: "It only tells the pages that a card is being registered. The card itself is attached without it."},
	"CARD subscription":                           {safe: "A hosted card has format 2 until its registration is over, and is an ordinary card after that."},
	"CARD link":                                   {safe: "It is dropped together with subscription, and the card's page then opens no more."},
	"SUBSCRIPTION/BILLINGEVENT card.subscription": {safe: "A hosted card emits no card.registered, so no shop acts on its absence."},
	"SUBSCRIPTION cardLost":                       {safe: "Without it, the next charge finds that the card cannot be used."},
	"SUBSCRIPTION notice":                         {safe: "Without it, an undelivered notice opens its case after three days, as any event does."},
	"SUBSCRIPTION renewal.delay": {safe: "The release does not know of entitled. After rolling forward, the hold-up is reported " +
		"again from heldUpSince."},
	"SUBSCRIPTION renewal.suspendedAt":                 {safe: "It is dropped together with delay."},
	"SUBSCRIPTION renewal.openSince":                   {safe: "Without it, a hold-up is counted from when the charge was due."},
	"SUBSCRIPTION renewal.retryId":                     {safe: "A manual retry that has not begun is lost, and the scheduled tries go on."},
	"SUBSCRIPTION renewal.retryAskedAt":                {safe: "It is dropped together with retryId."},
	"SUBSCRIPTION renewal.retries":                     {safe: "Without it, five more manual retries are allowed."},
	"SUBSCRIPTION/BILLINGEVENT subscription.entitled":  {safe: "The release delivers the event without it. Events are never rewritten."},
	"SUBSCRIPTION/BILLINGEVENT subscription.current":   {safe: "As entitled."},
	"SUBSCRIPTION/BILLINGEVENT subscription.lastTryAt": {safe: "As entitled."},
	"SUBSCRIPTION/BILLINGEVENT subscription.pausesAt":  {safe: "As entitled."},
	"SUBSCRIPTION/BILLINGEVENT subscription.resumesAt": {safe: "As entitled."},
	"SUBSCRIPTION/BILLINGEVENT subscription.product":   {safe: "As entitled."},

	// The split of a wallet's payment, which the release drops too.
	"ORDER attempts.details.byCard":                   {safe: "It is only shown. The parts are dropped together, and no decision about money reads them."},
	"ORDER attempts.details.byWallet":                 {safe: "As byCard."},
	"ORDER attempts.details.byPoints":                 {safe: "As byCard."},
	"CARD details.byCard":                             {safe: "A saved card has no split."},
	"CARD details.byWallet":                           {safe: "A saved card has no split."},
	"CARD details.byPoints":                           {safe: "A saved card has no split."},
	"SUBSCRIPTION/BILLINGEVENT card.details.byCard":   {safe: "A saved card has no split."},
	"SUBSCRIPTION/BILLINGEVENT card.details.byWallet": {safe: "A saved card has no split."},
	"SUBSCRIPTION/BILLINGEVENT card.details.byPoints": {safe: "A saved card has no split."},

	// What only statements and the daily sales read.
	"ORDER entries.ex":       {safe: "No decision about money reads it. Without it, a statement shows VAT on that part, as the release's does."},
	"ORDER entries.pts":      {safe: "It is dropped together with the split of the wallet's payment."},
	"ORDER/EVENT booked":     {safe: "Events are never rewritten. The release works the daily sales out from the event's other fields."},
	"ORDER/EVENT sales":      {safe: "As booked."},
	"ORDER/EVENT count":      {safe: "Events are never rewritten. An event that lacks it makes the counts of attempts start afresh."},
	"ORDER/EVENT answeredBy": {safe: "Events are never rewritten. Without it, a gateway's last answer is shown as older than it is."},
	"SALES attempts":         {safe: "It is only shown. Without it, the counts start afresh, and Home says since when."},
	"SALES answers":          {safe: "Without it, no gateway is shown as answering until its next payment."},
	"HEALTH/LAST":            {safe: "The release never reads the item, which is only shown to staff."},
	"payment.Channel":        {safe: "Only the counts of attempts store it."},
	"gateway.FailureKind":    {safe: "Only a gateway's last failed call stores it."},
	"orders.SalesChange":     {safe: "It is the value of an ENTRY item, of which the release reads only the index entry."},

	// Fields and values that need a format which the release refuses.
	"CARD unproven":                             {item: "CARD", format: (&billing.Card{Unproven: true, BillingKey: "key"}).Format()},
	"ORDER credit":                              {item: "ORDER", format: orders.Kind.FormatOf(&payment.Order{Credit: new(payment.Credit)})},
	"ORDER attempts.session":                    attemptWith(payment.Attempt{Session: new(payment.Session)}),
	"payment.GatewayName = kakaopay":            {safe: "Every attempt at that gateway has a session, and so format 3. The release ignores the gateway's health record."},
	"ORDER refunds.sendOnce":                    {item: "ORDER", format: orders.Kind.FormatOf(&payment.Order{Refunds: []payment.Refund{{SendOnce: true}}})},
	"ORDER attempts.ownReceipt":                 ofOwnReceipt,
	"record.Queue = /receipts":                  ofOwnReceipt,
	"payment.CashReceiptType = unidentified":    ofOwnReceipt,
	"record.CaseKind = receipt_unknown":         ofOwnReceipt,
	"record.CaseKind = receipt_too_small":       ofOwnReceipt,
	"record.Finding = done":                     ofOwnReceipt,
	"record.Finding = not_done":                 ofOwnReceipt,
	"ORDER attempts.escrow":                     ofEscrow,
	"payment.EscrowStatus":                      ofEscrow,
	"record.CaseKind = escrow_cancel_requested": ofEscrow,
	"record.CaseKind = escrow_undelivered":      ofEscrow,
	"SUBSCRIPTION product":                      subscriptionWith(func(s *billing.Subscription) { s.Product = "club" }),
	"SUBSCRIPTION join":                         subscriptionWith(func(s *billing.Subscription) { s.Join = new(billing.Join) }),
	"SUBSCRIPTION purchase":                     subscriptionWith(func(s *billing.Subscription) { s.Purchase = new(billing.Purchase) }),
	"SUBSCRIPTION pause":                        subscriptionWith(pause),
	"billing.PauseState":                        subscriptionWith(pause),
	"billing.Status = PAUSED":                   subscriptionWith(pause),

	// Values that the release has no code for.
	"billing.PhaseKind":                                {safe: "Only the phases store it."},
	"billing.Delay":                                    {safe: "Only renewal.delay stores it."},
	"billing.EndReason = never_started":                {safe: "The release shows an unknown reason by its stored name."},
	"payment.EventType = subscription.payment_delayed": {safe: "The release stores, lists and delivers an event of any type."},
	"record.CaseKind = notice_undelivered":             {safe: "The release lists no case of a subscription, and keeps the case for rolling forward."},
	"record.CaseKind = price_rise_lapsed":              {safe: "As notice_undelivered."},
	"actor.ActionKind = resume_subscription":           {safe: "The release's console shows an unknown action by its stored name."},
	"actor.ActionKind = pause_subscription":            {safe: "As resume_subscription."},
	"actor.ActionKind = extend_subscription":           {safe: "As resume_subscription."},
	"actor.ActionKind = retry_subscription":            {safe: "As resume_subscription."},
	"actor.ActionKind = pause_gateway":                 {safe: "As resume_subscription."},
	"actor.ActionKind = resume_gateway":                {safe: "As resume_subscription."},
	"actor.ActionKind = reveal_payment_link":           {safe: "As resume_subscription."},
	"actor.ActionKind = create_link":                   {safe: "As resume_subscription."},
	"payment.Decline = key_unknown":                    {safe: "It is never stored. The card's judgement replaces it with a value that the release knows."},
	"payment.Decline = key_mismatch":                   {safe: "It is never stored, like key_unknown."},
	"record.CaseKind = import_key_refused":             {safe: "It is open only on a card of format 2, and the release lists no case of a card."},
	"payment.EventType = card.deletion_reported":       {safe: "The release stores, lists and delivers an event of any type."},
	"record.CaseKind = key_not_deleted": {safe: "The release lists no case of a card, and gives the deletion up after a week as it always " +
		"did. The card is never charged."},
	"payment.EventType = card.restored":         {safe: "The release stores, lists and delivers an event of any type."},
	"actor.ActionKind = take_back_same_account": {safe: "The release's console shows an unknown action by its stored name."},
	"record.CaseKind = refund_failed": {safe: "The release lists the case, rings the alarm and offers `noted`. It does not " +
		"close the case when the refund is made again. See rollBackTakenBackRefund."},
	"payment.EventType = refund.bounced": {safe: "The release stores, lists and delivers an event of any type."},
	"payment.EventType = refund.taken_back": {safe: "The release delivers it; see rollBackUndeliveredEvents. Only the console's " +
		"chart of sales goes on counting the refund."},
	"payment.ReceiptStatus":                       {safe: "Only fields that the release drops or refuses store it."},
	"record.CaseKind = receipt_failed":            {safe: "The release lists the case, rings the alarm and offers `noted`."},
	"record.CaseKind = receipt_too_large":         {safe: "As receipt_failed."},
	"payment.EventType = cash_receipt.issued":     {safe: "The release stores, lists and delivers an event of any type."},
	"payment.EventType = cash_receipt.failed":     {safe: "As cash_receipt.issued."},
	"payment.EventType = escrow.confirmed":        {safe: "As cash_receipt.issued."},
	"payment.EventType = escrow.cancel_requested": {safe: "As cash_receipt.issued."},
	"actor.ActionKind = issue_receipt":            {safe: "As resume_subscription."},
	"actor.ActionKind = cancel_receipt":           {safe: "As resume_subscription."},
	"actor.ActionKind = register_delivery":        {safe: "As resume_subscription."},
	"actor.ActionKind = delete_card":              {safe: "The release's console shows an unknown action by its stored name."},
	"actor.ActionKind = take_back_refund":         {safe: "The release's console shows an unknown action by its stored name."},

	// Roles, refund limits and approvals.
	"actor.Role = accountant":             {safe: "The release gives a role that it does not know no rights at all. See rollBackStaff."},
	"MEMBER refundLimit":                  {item: "MEMBER", format: staff.Kind.FormatOf(&staff.Member{RefundLimit: new(money.Won)})},
	"ORDER refunds.to":                    {safe: "It is only shown. Without it, a refund's bank and last digits are unknown."},
	"ORDER/ACTION requestedBy":            {safe: "The release shows only the approver. Actions are never rewritten."},
	"ORDER/ACTION refundLimit":            {safe: "The release shows only the role. Actions are never rewritten."},
	"actor.ActionKind = request_approval": {safe: "As resume_subscription."},
	"actor.ActionKind = reject_request":   {safe: "As resume_subscription."},
	"actor.ActionKind = withdraw_request": {safe: "As resume_subscription."},
	"APPROVAL": {safe: "The release never reads it, so it approves nothing. If it refunds the order, the request can no longer be approved " +
		"after rolling forward. See rollBackStaff."},
	"approval.Status":   {safe: "Only an APPROVAL item stores it."},
	"approval.Obstacle": {safe: "Only an APPROVAL item stores it."},

	// Items that the release never reads. They are in none of its lists.
	"merchants.pairItem": {safe: "It is the released MERCHANT item. Once withdrawn it has format 2, so the release stops those keys' records under an alarm."},
	"MERCHANTS": {safe: "The release reads only the pair items, which a proof writes and a disproof or a take-back withdraws. " +
		"See rollBackProvenRotation and rollBackWrongSameAccount."},
	"payment.Standing":       {safe: "Only the registry of merchant accounts stores it."},
	"RECEIPT":                {safe: "It changes only together with its order, which has format 3."},
	"cashreceipt.SlipStatus": {safe: "Only a RECEIPT item stores it."},
	"POOL":                   {safe: "A pool only starts work sooner. Every record in it is also in the Due index."},
	"PAUSE":                  {safe: "The release neither reads nor changes it, so its `auto` ignores a pause, and the pause holds again after rolling forward."},
	"CARDREPORT":             {safe: "The report is only a hint, which the next charge confirms or disproves. It stays due until rolling forward."},
	"TABLE": {safe: "The release neither reads nor changes it, so a hold is still there after rolling forward. The release " +
		"ignores a hold, so docs/upgrading.md keeps an upgrade and a restore in separate updates."},
	"restore": {safe: "The worksheet of a restore is read only by `hanbeon restore`. The money is recorded on the orders."},
}

var (
	ofOwnReceipt = attemptWith(payment.Attempt{OwnReceipt: new(payment.OwnReceipt)})
	ofEscrow     = attemptWith(payment.Attempt{Escrow: new(payment.Escrow)})
)

// attemptWith declares a field by the format of an order that has such an attempt.
func attemptWith(a payment.Attempt) change {
	return change{item: "ORDER", format: orders.Kind.FormatOf(&payment.Order{Attempts: []payment.Attempt{a}})}
}

// subscriptionWith declares a field by the format of a paid subscription that uses it.
func subscriptionWith(use func(*billing.Subscription)) change {
	s := &billing.Subscription{Plan: billing.Plan{Interval: billing.Monthly}, StartsAt: start.Now, CreatedAt: start.Now, Unpaid: 2, PaidThrough: start.Now}
	s.Upgrade()
	use(s)
	return change{item: "SUBSCRIPTION", format: autopay.SubscriptionKind.FormatOf(s)}
}

func pause(s *billing.Subscription) { _ = s.PlanPause(time.Time{}, start) }
