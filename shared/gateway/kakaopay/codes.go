package kakaopay

// codes is the only place that says what a Kakao Pay error code means. meaning.go defines its columns and values.
//
// Kakao Pay's own list could not be read. So only the errors of its API gateway, which come before any payment is
// touched, count as refusals.
//
// An empty column, an empty row and a missing row all mean "unknown", and hanbeon then looks the payment up.
var codes = map[string]row{
	// A bad request. On the ready call it can also mean that the return URL's domain is not registered.
	"-400": {ready: refusedForSetup, approve: refused, cancel: refused, isVague: true},

	"-401":     badSetup, // a wrong secret key
	"-403":     badSetup, // the application does not use the payment API
	"-404":     badSetup, // a wrong URL
	quotaSpent: badSetup, // the daily quota is spent, so a retry cannot help before midnight
	"-731":     badSetup, // a wrong cid

	"-500": {}, // an internal error
	"-503": {}, // maintenance
	"-702": {}, // the tid is already paid
	"-780": {}, // the approval failed, but also: the bank's result is unknown, or another transaction is under way
	"-781": {}, // the cancel failed
	"-785": {}, // a duplicate approval or cancel
}

const quotaSpent = "-429"
