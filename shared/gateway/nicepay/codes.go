package nicepay

// success is the only result code that is not an error.
const success = "0000"

// codes is the only place that says what any other NICEPAY result code means. meaning.go defines its columns
// and values.
//
// It follows the manual's code list (https://github.com/nicepayments/nicepay-manual, common/code.md). It leaves
// out the codes of what our server does not call: billing keys, escrow, capture, deposit
// processing, webhook registration, checkout sessions, the payment window and the older modules.
//
// NICEPAY does not say which codes guarantee that no money moved. A code is marked as a refusal only if its
// published meaning leaves no doubt. An empty column, an empty row and a missing row all mean "unknown", and
// hanbeon then looks the payment up.
var codes = map[string]row{
	// The card was declined, or cannot be used at this shop.
	"3011": {approve: refused}, // wrong card number
	"3021": {approve: refused}, // wrong expiry date
	"3022": {approve: refused}, // instalment months not valid
	"3023": {approve: refused}, // too many instalment months
	"3024": {approve: refused}, // amount too small for instalments
	"3031": {approve: refused}, // card has no interest-free instalments
	"3032": {approve: refused}, // not interest-free for that many months
	"3033": {approve: refused}, // shop has no interest-free instalments
	"3034": {approve: refused}, // interest-free type not set
	"3041": {approve: refused}, // under the card minimum of 1,000 won
	"3051": {approve: refused}, // shop takes no foreign cards
	"3052": {approve: refused}, // wrong currency code
	"3053": {approve: refused}, // foreign card not recognised
	"3054": {approve: refused}, // currency conversion failed
	"3055": {approve: refused}, // no dollar approval with this authentication
	"3056": {approve: refused}, // no dollar approval on a Korean card
	"3057": {approve: refused}, // card cannot be authenticated
	"3061": {approve: refused}, // shop must use KB's own authentication
	"3091": {approve: refused}, // shop takes no co-branded cards
	"3095": {approve: refused}, // the issuer declined
	"A121": {approve: refused}, // card company code not defined
	"A222": {approve: refused}, // card company code differs
	"A241": {approve: refused}, // card cannot use 3-D Secure

	// The bank transfer was declined.
	"4002": {approve: refused}, // shop cannot use this bank
	"4008": {approve: refused}, // bank's service is suspended

	// No virtual account was issued.
	"4101": {approve: refused}, // amount over the maximum
	"4102": {approve: refused}, // wrong due date
	"4103": {approve: refused}, // wrong due time
	"4104": {approve: refused}, // wrong account details
	"4105": {approve: refused}, // shop has no bulk accounts
	"4106": {approve: refused}, // bulk account cannot be used
	"4107": {approve: refused}, // account number missing
	"4109": {approve: refused}, // account is waiting for another deposit
	"4112": {approve: refused}, // too many cart items for a bulk account
	"4113": {approve: refused}, // cart order number in a wrong format
	"4114": {approve: refused}, // cart order number in a wrong format
	"4115": {approve: refused}, // account number was used too recently
	"4116": {approve: refused}, // too many tries to allocate a number
	"4117": {approve: refused}, // issuing failed
	"4118": {approve: refused}, // account number is suspended
	"4141": {approve: refused}, // amount too small
	"A107": {approve: refused}, // due date has passed
	"A108": {approve: refused}, // due date is before today

	// The phone payment was declined.
	"A001": {approve: refused}, // payment failed
	"A002": {approve: refused}, // transaction key missing
	"A003": {approve: refused}, // carrier missing
	"A004": {approve: refused}, // SMS code missing
	"A005": {approve: refused}, // provider's tid missing
	"A006": {approve: refused}, // phone number missing
	"A041": {approve: refused}, // wrong amount
	"A250": {approve: refused}, // phone number differs from the authenticated number

	// The amount, the currency or the payment method is not allowed.
	"A113": {approve: refused}, // under the minimum amount
	"A123": {approve: refused}, // amount differs from the authenticated amount
	"A145": {approve: refused}, // foreign currency needs a named method
	"A146": {approve: refused}, // method takes no foreign currency
	"A247": {approve: refused}, // currency not defined
	"A248": {approve: refused}, // currency not in the contract
	"A242": {approve: refused}, // method not defined
	"U110": {approve: refused}, // method not supported
	"U119": {approve: refused}, // method not supported
	"V005": {approve: refused}, // method not supported

	// There is no authentication to approve.
	"A210": {approve: refused}, // no such authentication
	"U121": {approve: refused}, // no such authentication
	"A245": {approve: refused}, // authentication expired
	"U311": {approve: refused}, // authentication was cancelled or failed

	// The request failed validation.
	"U100": notAllowed, // required field missing
	"A117": notAllowed, // required field missing
	"9000": notAllowed, // required field missing
	"U105": notAllowed, // field too long
	"A147": notAllowed, // field too long
	"U124": notAllowed, // wrong field length
	"9001": notAllowed, // wrong field length
	"U125": notAllowed, // bad request
	"U130": notAllowed, // wrong date format
	"A106": notAllowed, // wrong date format
	"U131": notAllowed, // wrong data format
	"A212": notAllowed, // wrong data format
	"A102": notAllowed, // parameter of an unknown type
	"U132": notAllowed, // option not allowed
	"A115": notAllowed, // tid not valid
	"U120": notAllowed, // tid not valid
	"A116": notAllowed, // amount not valid
	"U127": notAllowed, // amount not valid
	"U321": notAllowed, // tax-free part over the amount
	"1615": notAllowed, // parts do not add up to the amount

	// NICEPAY has no such payment. Only the two codes for an empty search result are trusted to mean an empty
	// list: if an error passed for an empty list, the audit would report every payment of that day as missing.
	"U111": {lookUp: notFound, cancel: refused, list: notFound},   // empty search result
	"A118": {lookUp: notFound, cancel: refused, list: notFound},   // empty search result
	"U107": {lookUp: notFound, cancel: refused, receipt: refused}, // no such transaction
	"A251": {lookUp: notFound, cancel: refused, receipt: refused}, // no such transaction
	"U126": {lookUp: notFound, cancel: refused},                   // no such order id
	"A243": {lookUp: notFound, cancel: refused},                   // no such order

	// There is nothing to cancel.
	"2012": {cancel: refused, receipt: refused}, // no such transaction (on other calls: order number missing)
	"U122": {cancel: refused, receipt: refused}, // no such transaction
	"A214": {cancel: refused},                   // no such card payment
	"A215": {cancel: refused},                   // no such phone payment
	"A216": {cancel: refused},                   // no such transfer
	"A217": {cancel: refused},                   // no such virtual account
	"A218": {cancel: refused},                   // no such gift certificate payment

	// The cancel's amount is wrong.
	"2010": {cancel: refused, receipt: refused}, // zero or less
	"2011": {cancel: refused},                   // amount differs (on other calls: CINO missing)
	"U318": {cancel: refused},                   // amount differs
	"2026": {cancel: refused},                   // more than was deposited
	"2032": {cancel: refused, receipt: refused}, // over the balance (on other calls: order number's length is wrong)
	"U123": {cancel: refused, receipt: refused}, // over the balance
	"U319": {cancel: refused, receipt: refused}, // tax-free part over the tax-free balance
	"V801": {cancel: refused},                   // amount missing

	// The payment cannot be cancelled in this form.
	"1534": {cancel: refused},                   // no partial cancel of this payment
	"2028": {cancel: refused, receipt: refused}, // no partial cancel for this shop
	"2029": {cancel: refused},                   // no partial cancel for this method
	"2030": {cancel: refused},                   // no partial cancel for this method
	"2033": {cancel: refused, receipt: refused}, // this amount needs a full cancel
	"2052": {cancel: refused},                   // no partial cancel in escrow
	"U128": {cancel: refused, receipt: refused}, // no partial cancel in the sandbox
	"2031": {cancel: refused, receipt: refused}, // no full cancel
	"U106": {cancel: refused},                   // a cash receipt has its own cancel API

	// The cancel is too late, or is not allowed.
	"2014": {cancel: refused},                   // payment cannot be cancelled
	"2016": {cancel: refused, receipt: refused}, // past the cancel deadline
	"2020": {cancel: refused},                   // past the net-cancel's hour
	"2017": {cancel: refused},                   // shop may not cancel
	"2018": {cancel: refused},                   // shop may not cancel after capture
	"2019": {cancel: refused},                   // another shop's payment
	"2023": {cancel: refused},                   // over the shop's cancel limit
	"2024": {cancel: refused},                   // wrong cancel password
	"2025": {cancel: refused},                   // cancel password missing
	"V803": {cancel: refused},                   // cancel password missing
	"V802": {cancel: refused},                   // reason missing
	"2027": {cancel: refused},                   // escrow waits for the buyer's decision

	// About a cash receipt.
	"7002": {receipt: refused},   // wrong type
	"7013": {receipt: refused},   // wrong type
	"7004": {receipt: refused},   // cancel not valid
	"7005": {receipt: refused},   // wrong VAT
	"7006": {receipt: refused},   // too many receipts
	"7007": {receipt: refused},   // wrong number of receipts
	"7008": {receipt: refused},   // sub-merchant not registered
	"7009": {receipt: refused},   // method takes no receipt
	"7011": {receipt: refused},   // the request is for no receipt
	"7012": {receipt: refused},   // wrong phone number or business number
	"7014": {receipt: refused},   // sub-merchant's field missing
	"7015": {receipt: refused},   // original receipt missing
	"7041": {receipt: refused},   // zero or less
	"7042": {receipt: refused},   // over the maximum
	"7003": {receipt: duplicate}, // already issued
	"7001": {},                   // the network's own success code
	"7010": {},                   // the network did not answer

	// NICEPAY refuses our keys, our IP address or our contract.
	"U101": badSetup, // credentials are not base64
	"U102": badSetup, // credentials missing
	"U103": badSetup, // wrong type of credentials
	"U104": badSetup, // authentication failed
	"U116": badSetup, // no such user
	"U117": badSetup, // wrong secret key
	"U118": badSetup, // user is disabled
	"U304": badSetup, // Basic authentication failed
	"U305": badSetup, // Bearer authentication failed
	"U108": badSetup, // request not authorised
	"U109": badSetup, // request not allowed
	"U315": badSetup, // IP address not allowed
	"A224": badSetup, // IP address not allowed
	"U312": badSetup, // wrong signData
	"A101": badSetup, // wrong signData
	"U313": badSetup, // merchant id not valid
	"A114": badSetup, // merchant id not valid
	"A109": badSetup, // merchant id has no settings
	"U316": badSetup, // merchant settings not valid. It comes with HTTP 404, like "no such payment"
	"2151": badSetup, // merchant suspended
	"2152": badSetup, // merchant not registered

	// These can be faults of the set-up too, but they raise no alarm, because a buyer can cause them: with a tid
	// of another shop or key, a tid that changes the URL's path, or a card or a method that the contract lacks.
	"A122": notAllowed, // another shop's transaction
	"P025": notAllowed, // wrong transaction type for this key
	"U308": notAllowed, // HTTP method not allowed
	"U320": notAllowed, // no such path
	"A302": notAllowed, // required merchant setting missing
	"A303": notAllowed, // provider id not set
	"A305": notAllowed, // merchant number not set
	"2154": notAllowed, // partner's status not confirmed
	"3012": notAllowed, // card merchant not found
	"3013": notAllowed, // card merchant not opened yet
	"3014": notAllowed, // card merchant's details are wrong
	"4108": notAllowed, // no pool of virtual accounts
	"4111": notAllowed, // pool's account type is wrong
	"4125": notAllowed, // deposit deadline setting is wrong
	"4126": notAllowed, // virtual account provider id is wrong
	"4127": notAllowed, // virtual account provider id not set
	"A564": notAllowed, // phone payment id is wrong
	"A565": notAllowed, // phone payment id not set
	"A566": notAllowed, // phone payment provider is wrong
	"A567": notAllowed, // product type is wrong
	"A568": notAllowed, // service type is wrong

	// We are calling too often. That proves nothing about a call that moves money.
	"A246": {lookUp: throttled, list: throttled}, // too many connections

	// The buyer left the payment window. Any other code from the window is a failed authentication.
	"I002": {buyerCanceled: true}, // buyer cancelled
	"P091": {buyerCanceled: true}, // payment request cancelled

	// Unknown: the money has probably moved already, and a look-up must verify that.
	"U112": {cancel: duplicate, receipt: duplicate}, // order id already used. A failed cancel uses up its id too
	"A127": {cancel: duplicate, receipt: duplicate}, // duplicate order number
	"U114": {},                                      // tid already used
	"A225": {},                                      // duplicate tid
	"2156": {},                                      // duplicate request
	"2201": {},                                      // already approved
	"2013": {},                                      // already cancelled
	"2015": {},                                      // cancel already requested
	"2021": {},                                      // cancelled before capture
	"2022": {},                                      // cancelled after capture

	// Unknown: success codes of the networks behind NICEPAY. It should translate them to 0000, and only that
	// code comes with a payment that we can verify.
	"3001": {}, // card paid
	"4000": {}, // transfer paid
	"4100": {}, // virtual account issued
	"4110": {}, // deposit received
	"A000": {}, // phone payment paid
	"2001": {}, // cancelled
	"2211": {}, // refunded

	// Unknown: a fault between NICEPAY and the card company, the bank or the carrier, possibly after the money moved.
	"2003": {}, // cancel failed, with no reason
	"2159": {}, // fault at the bank
	"3062": {}, // wrong card approval number
	"3081": {}, // wrong card balance
	"4001": {}, // error from the clearing house
	"4003": {}, // withdrawal date differs
	"4004": {}, // withdrawal amount differs
	"4005": {}, // tid differs
	"4006": {}, // bank's reply differs
	"4007": {}, // wrong transfer approval number
	"A110": {}, // partner's error, passed on
	"A111": {}, // phone payment provider unreachable
	"A226": {}, // communication failed
	"A254": {}, // partner's reply not valid
	"A400": {}, // message to the partner could not be built
	"A401": {}, // communication failed
	"A403": {}, // partner's reply not valid
	"U501": {}, // communication failed
	"U502": {}, // amount not valid, at a stage that the manual does not name
	"U508": {}, // connection failed
	"X001": {}, // wrong server name
	"X002": {}, // connection failed
	"X003": {}, // receiving failed
	"X004": {}, // sending failed
	"P026": {}, // request to the approval server failed
	"P027": {}, // remote call failed
	"U503": {}, // NICEPAY asked for a net-cancel
	"U504": {}, // payment failed and is being net-cancelled
	"P035": {}, // net-cancel request failed

	// Unknown: a fault inside NICEPAY, possibly after the money moved.
	"A299": {}, // processing is delayed
	"U303": {}, // processing is delayed
	"2000": {}, // database error
	"A304": {}, // database insert failed
	"U506": {}, // database insert failed
	"A306": {}, // database update failed
	"U507": {}, // database update failed
	"A402": {}, // database transaction failed
	"P101": {}, // database transaction failed
	"P044": {}, // approval status not saved
	"P102": {}, // authentication history not saved
	"P103": {}, // trace not saved
	"A244": {}, // order not updated
	"A249": {}, // order not saved
	"A257": {}, // order not saved
	"U301": {}, // order data too long
	"U302": {}, // reply too long
	"A144": {}, // notifying the shop failed
	"A201": {}, // internal id missing
	"A202": {}, // result code missing
	"A203": {}, // result message missing
	"A204": {}, // decryption failed
	"A205": {}, // encryption failed
	"U314": {}, // encryption failed
	"A211": {}, // hash check failed
	"U306": {}, // signature or encryption check failed
	"U307": {}, // checking the authentication failed
	"U317": {}, // checking the authentication failed
	"A252": {}, // signature could not be made
	"U310": {}, // signData could not be made
	"A213": {}, // API did not start
	"A219": {}, // exchange rate setting is wrong
	"A220": {}, // exchange rate not set
	"A227": {}, // duplicate field name
	"A300": {}, // reading the merchant settings failed
	"A301": {}, // reading the merchant key failed
	"A307": {}, // merchant settings are ambiguous
	"U509": {}, // merchant settings are ambiguous
	"S001": {}, // request template missing
	"S002": {}, // reply template missing
	"T001": {}, // encoding failed
	"T002": {}, // malformed message
	"T003": {}, // parsing failed
	"T004": {}, // message header could not be built
	"T005": {}, // message body could not be built
	"9002": {}, // unhandled exception
	"S999": {}, // other error
	"9999": {}, // other error

	// Unknown: the published meaning is too vague to rely on.
	"A112": {}, // access by an abnormal route
	"2157": {}, // input method not allowed
	"2158": {}, // duplicate input method

	// A list's query is wrong. The list fails, as it does with any code that is neither notFound nor throttled.
	"U129": {}, // period not valid
}
