package app

import (
	"hanbeon/shared/billing"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

// CaseUrgency says which alarms each kind of case rings. A case is urgent if the gateway and our record may disagree
// about money, or a buyer may have paid for nothing. It can wait if the record is right and a night changes nothing.
var CaseUrgency = map[record.CaseKind]record.Urgency{
	payment.CaseOverdue:           record.Urgent,
	payment.CaseStrayMoney:        record.Urgent,
	payment.CaseMerchantChanged:   record.Urgent,
	payment.CaseAmbiguousRefund:   record.Urgent,
	payment.CaseLateRefund:        record.Urgent,
	payment.CaseBalanceMismatch:   record.Urgent,
	payment.CaseAuditDifference:   record.Urgent,
	payment.CaseUnrecordedPayment: record.Urgent,

	// The buyer is owed a known sum, and somebody must first ask them for an account, or fix another cause.
	payment.CaseRefundFailed:  record.CanWait,
	payment.CaseRefundBounced: record.CanWait,

	// The money is right, and only the books or the buyer's papers need work.
	payment.CaseShortRefund:     record.CanWait,
	payment.CaseTaxFreeMismatch: record.CanWait,
	payment.CaseReceiptUnknown:  record.CanWait,
	payment.CaseReceiptFailed:   record.CanWait,
	payment.CaseReceiptTooLarge: record.CanWait,
	payment.CaseReceiptTooSmall: record.CanWait,

	// The gateway keeps the money safe until the shop acts.
	payment.CaseEscrowCancelRequested: record.CanWait,
	payment.CaseEscrowUndelivered:     record.CanWait,

	// No money has moved. A buyer can cause a foreign_payment at will, so it must wake nobody.
	payment.CaseForeignPayment:   record.CanWait,
	payment.CaseCardAccount:      record.CanWait,
	payment.CaseKeyNotDeleted:    record.CanWait,
	payment.CaseMissedPeriods:    record.CanWait,
	billing.CaseImportKeyRefused: record.CanWait,
	billing.CaseRiseLapsed:       record.CanWait,

	// UndeliveredEventsAlarm rang hours before these open.
	billing.CaseNoticeUndelivered: record.CanWait,
	record.CaseUndeliveredEvent:   record.CanWait,
}
