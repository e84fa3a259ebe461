// Package cashreceipt is the pure model of the cash receipts (현금영수증) that hanbeon issues after a payment.
//
// A gateway does not link such a receipt to the payment, so a refund leaves the receipt as it is. hanbeon therefore
// compares the receipt with the cash that the shop still holds, and cancels the difference.
//
//	book.go     the record: the requests for one payment, and their slips
//	number.go   the buyer's number, as people type it
//	request.go  a request to issue or to cancel, and its answer
//	next.go     which call to send next
//	reply.go    what the reply to a call proves
//	observe.go  what a look-up proves
//	review.go   the summary, the cases and the timer that the order keeps
//	restore.go  what a restore has lost
//	question.go what a case asks a person to check
//	findings.go what that person's answer changes
//
// Package receipts makes the calls.
package cashreceipt
