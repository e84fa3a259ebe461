package payment

// maxNewEvents keeps a write within the 100 items of a DynamoDB transaction. A refund's event comes with an
// index item.
const maxNewEvents = 40

// These limits keep the largest possible order within DynamoDB's item size of 400 KB, so that an outcome can
// always be stored. Limits on a caller's text count characters, not bytes.
const (
	MaxAttempts = 20
	// MaxRefunds limits the refunds that the shop requests. Refunds imported from the gateway do not count.
	MaxRefunds = 50
	// MaxObservedEntries is the ledger length at which we stop recording console refunds and undone deposits.
	MaxObservedEntries = 120

	// MaxReasonBytes caps the reason of a refund that was imported from a gateway.
	MaxReasonBytes = 120

	// MaxSessionBytes caps a [Session]. It takes the room of the receipt's URL, which such an attempt does not store.
	MaxSessionBytes = 900

	maxID          = 64
	maxName        = 100
	maxReference   = 128
	maxText        = 200
	maxPaymentKey  = 200
	maxURL         = 1000
	maxMetadata    = 20
	maxMetadataKey = 40
	maxMetadataVal = 500
)
