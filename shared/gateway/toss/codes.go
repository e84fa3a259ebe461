package toss

// codes is the only place that says what a Toss error code means. meaning.go defines its columns and values.
//
// It holds Toss's general error list and the lists of the endpoints that we call
// (https://docs.tosspayments.com/reference/error-codes), and a few codes that integrators have seen. An
// endpoint can send codes that its own list leaves out, so a column is filled wherever the meaning applies.
//
// Toss does not say which codes guarantee that no money moved. A code is marked as a refusal only if its
// published meaning leaves no doubt. An empty column, an empty row and a missing row all mean "unknown", and
// hanbeon then looks the payment up. If a charge turns out not to have been made, an empty charge column holds
// its renewal up, and a missing row is a decline: see [unlisted].
var codes = map[string]row{
	// The card or the bank account can never be charged again.
	"INVALID_STOPPED_CARD":             {approve: refused, charge: cardForGood},
	"INVALID_CARD_LOST_OR_STOLEN":      {approve: refused, charge: cardForGood},
	"INVALID_CARD_EXPIRATION":          {approve: refused, charge: cardForGood},
	"INVALID_CARD_NUMBER":              {approve: refused, charge: cardForGood},
	"NOT_SUPPORTED_CARD_TYPE":          {approve: refused, charge: cardForGood},
	"INVALID_ACCOUNT_INFO_RE_REGISTER": {approve: refused, charge: cardForGood},
	// On a cancel, the next three are about the account that the refund goes to.
	"ALREADY_CLOSE_ACCOUNT":            {approve: refused, charge: cardForGood, cancel: refused},
	"INVALID_ACCOUNT_NUMBER":           {approve: refused, charge: cardForGood, cancel: refused},
	"INVALID_ACCOUNT_NOT_CORRECT_BANK": {approve: refused, charge: cardForGood, cancel: refused},

	// The buyer lacks the funds, or the amount is outside a limit of the card or the account.
	"REJECT_CARD_PAYMENT":                 {approve: refused, charge: cardForNow},
	"REJECT_ACCOUNT_PAYMENT":              {approve: refused, charge: cardForNow},
	"EXCEED_MAX_AMOUNT":                   {approve: refused, charge: cardForNow},
	"EXCEED_MAX_PAYMENT_AMOUNT":           {approve: refused, charge: cardForNow},
	"EXCEED_MAX_MONTHLY_PAYMENT_AMOUNT":   {approve: refused, charge: cardForNow},
	"EXCEED_MAX_DAILY_PAYMENT_COUNT":      {approve: refused, charge: cardForNow},
	"EXCEED_MAX_ONE_DAY_AMOUNT":           {approve: refused, charge: cardForNow},
	"EXCEED_MAX_ONE_DAY_WITHDRAW_AMOUNT":  {approve: refused, charge: cardForNow},
	"EXCEED_MAX_ONE_TIME_WITHDRAW_AMOUNT": {approve: refused, charge: cardForNow},
	"EXCEED_UNKNOWN_CASE":                 {approve: refused, charge: cardForNow}, // a limit that Toss does not name
	"EXCEEDS_TRANSFER_AMOUNT_MAXIMUM":     {approve: refused, charge: cardForNow},
	"BELOW_MINIMUM_AMOUNT":                {approve: refused, charge: cardForNow}, // an account's minimum is above a card's

	// The card or the account is at fault, and the code does not prove that the fault is permanent.
	"REJECT_CARD_COMPANY":                          {approve: refused, charge: cardForNow},
	"INVALID_REJECT_CARD":                          {approve: refused, charge: cardForNow},
	"INVALID_CARD":                                 {approve: refused, charge: cardForNow},
	"INVALID_CARD_COMPANY":                         {approve: refused, charge: cardForNow},
	"INVALID_CARD_IDENTITY":                        {approve: refused, charge: cardForNow},
	"INVALID_CARD_PASSWORD":                        {approve: refused, charge: cardForNow},
	"INVALID_PASSWORD":                             {approve: refused, charge: cardForNow},
	"INVALID_AUTHORIZE_AUTH":                       {approve: refused, charge: cardForNow},
	"INVALID_AUTHORIZE_AUTH_TYPE_GIFT_CERTIFICATE": {approve: refused, charge: cardForNow},
	"INVALID_EASY_PAY":                             {approve: refused, charge: cardForNow},
	"NOT_ALLOWED_POINT_USE":                        {approve: refused, charge: cardForNow},
	"NOT_SUPPORTED_CARRIER":                        {approve: refused, charge: cardForNow},
	"INVALID_BANK":                                 {approve: refused, charge: cardForNow, cancel: refused},
	"INVALID_ACCOUNT_NUMBER_OR_UNAVAILABLE":        {approve: refused, charge: cardForNow, cancel: refused},

	// The buyer must do something, or wait, before the card or the account works.
	"NOT_REGISTERED_CARD_COMPANY":    {approve: refused, charge: cardForNow}, // the card is not activated yet
	"REJECT_TOSSPAY_INVALID_ACCOUNT": {approve: refused, charge: cardForNow}, // not enrolled for direct debit
	"EXCEED_MAX_AUTH_COUNT":          {approve: refused, charge: cardForNow},
	"USER_ACCOUNT_ON_HOLD":           {approve: refused, charge: cardForNow},
	"RESTRICTED_TRANSFER_ACCOUNT":    {approve: refused, charge: cardForNow}, // an account's first 12 hours
	// Fraud screening. An approval stays unknown, because the buyer can still verify by text message and pay.
	"FDS_ERROR": {charge: cardForNow},

	// The billing key cannot be used.
	"ALREADY_REMOVED_BILLING_KEY": {charge: keyDeleted, deleteKey: notFound},
	"INVALID_BILL_KEY_REQUEST":    {charge: keyUnknown, deleteKey: notFound},
	"NOT_FOUND_BILLING":           {charge: keyUnknown, deleteKey: notFound},
	"BILLING_KEY_NOT_FOUND":       {charge: keyUnknown, deleteKey: notFound},
	"INVALID_BILLING_AUTH":        {charge: keyUnknown},
	"INVALID_CUSTOMER_KEY":        {charge: keyMismatch},
	"NOT_MATCHES_CUSTOMER_KEY":    {charge: keyMismatch},

	// The payment method is closed at this hour, or the shop's contract does not cover it.
	"MAINTAINED_METHOD":     {approve: refused, charge: ourFault},
	"NOT_AVAILABLE_PAYMENT": {approve: refused, charge: ourFault},
	"NOT_AVAILABLE_BANK":    {approve: refused, charge: ourFault, cancel: refusedForNow},
	"NOT_SUPPORTED_METHOD":  {approve: refused, charge: ourFault}, // on a charge: no contract for billing
	"NOT_FOUND_METHOD":      {approve: refused, charge: ourFault},
	"NOT_SUPPORTED_USD":     {approve: refused, charge: ourFault},

	// The instalment plan is not allowed. We never ask for instalments on a charge, so the card is not to blame.
	"EXCEED_MAX_CARD_INSTALLMENT_PLAN":                    {approve: refused, charge: ourFault},
	"EXCEED_MIN_CARD_INSTALLMENT_PLAN":                    {approve: refused, charge: ourFault},
	"INVALID_CARD_INSTALLMENT_PLAN":                       {approve: refused, charge: ourFault},
	"INVALID_CARD_INSTALLMENT_AMOUNT":                     {approve: refused, charge: ourFault},
	"INVALID_CARD_INSTALLMENT_PLANS_WITH_MAX_AND_SINGLE":  {approve: refused, charge: ourFault},
	"NOT_ALLOWED_INSTALLMENT_BELOW_AMOUNT":                {approve: refused, charge: ourFault},
	"NOT_SUPPORTED_INSTALLMENT_PLAN_CARD_OR_MERCHANT":     {approve: refused, charge: ourFault},
	"NOT_SUPPORTED_MONTHLY_INSTALLMENT_PLAN":              {approve: refused, charge: ourFault},
	"NOT_SUPPORTED_MONTHLY_INSTALLMENT_PLAN_BELOW_AMOUNT": {approve: refused, charge: ourFault},

	// The request failed validation.
	"INVALID_REQUEST":        {approve: refused, charge: ourFault, cancel: refused, receipt: refused},
	"INVALID_REQUIRED_PARAM": {approve: refused, charge: ourFault, cancel: refused, receipt: refused},
	"INVALID_PAYMENT_KEY":    {approve: refused, charge: ourFault, cancel: refused},
	"INVALID_CURRENCY":       {approve: refused, charge: ourFault, cancel: refused},
	"BELOW_ZERO_AMOUNT":      {approve: refused, charge: ourFault, cancel: refused, receipt: refused},
	"REQUIRED_AMOUNT":        {approve: refused, charge: ourFault, receipt: refused},
	"INVALID_ORDER_ID":       {approve: refused, charge: ourFault, receipt: refused},
	"EXCEED_MAX_DUE_DATE":    {approve: refused, charge: ourFault},
	"EXCEED_MAX_VALID_HOURS": {approve: refused, charge: ourFault},
	"INVALID_ORDER_NAME":     {charge: ourFault, receipt: refused},
	"INVALID_EMAIL":          {charge: ourFault},

	// There is nothing to approve. Only NOT_FOUND_PAYMENT proves that to a look-up: the other codes that come
	// with HTTP 404 can also mean a wrong path or a wrong kind of key.
	"NOT_FOUND_PAYMENT":         {approve: refused, charge: ourFault, cancel: refused, lookUp: notFound},
	"NOT_FOUND_PAYMENT_SESSION": {approve: refused, charge: ourFault},
	"PAY_PROCESS_ABORTED":       {approve: refused, charge: ourFault},
	"PAY_PROCESS_CANCELED":      {approve: refused, charge: ourFault, buyerCanceled: true},
	"USER_CANCEL":               {buyerCanceled: true}, // from the browser SDK

	// This payment, or this amount of it, cannot be cancelled.
	"NOT_CANCELABLE_PAYMENT":                     {cancel: refused, receipt: refused},
	"NOT_CANCELABLE_PAYMENT_FOR_DORMANT_USER":    {cancel: refused},
	"NOT_CANCELABLE_AMOUNT":                      {cancel: refused, receipt: refused},
	"NOT_MATCHES_REFUNDABLE_AMOUNT":              {cancel: refused},
	"INVALID_REFUND_AMOUNT":                      {cancel: refused},
	"EXCEED_CANCEL_AMOUNT_DISCOUNT_AMOUNT":       {cancel: refused},
	"EXCEED_MAX_REFUND_DUE":                      {cancel: refused},
	"NOT_ALLOWED_PARTIAL_REFUND":                 {cancel: refused},
	"NOT_ALLOWED_PARTIAL_REFUND_WAITING_DEPOSIT": {cancel: refused},
	"REFUND_REJECTED":                            {cancel: refused},

	// The shop has reached its refund limit, or may not refund at all. It must contact Toss first.
	"EXCEED_CANCEL_LIMIT":      {cancel: refused},
	"EXCEED_MAX_REFUND_AMOUNT": {cancel: refused},
	"NOT_SUPPORTED_REFUND":     {cancel: refused},

	// The account that the refund should go to is wrong.
	"INVALID_REFUND_ACCOUNT_INFO":   {cancel: refused},
	"INVALID_REFUND_ACCOUNT_NUMBER": {cancel: refused},
	"NOT_ALLOWED_REFUND_BANK":       {cancel: refused},
	"FORBIDDEN_BANK_REFUND_REQUEST": {cancel: refused},
	"ACCOUNT_OWNER_CHECK_FAILED":    {cancel: refused},
	"NOT_MATCH_PAYEE_NAME":          {cancel: refused},

	// About a cash receipt.
	"INVALID_CASH_RECEIPT_INFO":          {receipt: refused},
	"INVALID_BUSINESS_NUMBER":            {receipt: refused},
	"INVALID_IDENTIFICATION_TYPE":        {receipt: refused},
	"DUPLICATED_CASH_RECEIPT":            {receipt: duplicate},
	"NOT_FOUND_MERCHANT_BUSINESS_NUMBER": {receipt: refusedForSetup, list: unknownForSetup}, // seen with a test key that has no business behind it
	"NTS_ERROR":                          {},                                                // the tax office's rejection, which normally shows later in the list

	// Toss refuses our keys, our IP address or our contract.
	"UNAUTHORIZED_KEY":            badSetup,
	"INVALID_API_KEY":             badSetup,
	"INCORRECT_BASIC_AUTH_FORMAT": badSetup,
	"API_KEY_ACCESS_DENIED":       badSetup,
	"API_VERSION_UPDATE_NEEDED":   badSetup,
	"NOT_REGISTERED_BUSINESS":     badSetup,
	"INVALID_IDEMPOTENCY_KEY":     badSetup,

	// These can be faults of the set-up too, but they raise no alarm, because a buyer can cause them: with
	// another amount, another shop's payment key, or a payment method that the contract lacks.
	"FORBIDDEN_REQUEST":              notAllowed,
	"INVALID_CLIENT_KEY":             notAllowed,
	"NOT_FOUND_MERCHANT":             notAllowed,
	"NOT_FOUND_MERCHANT_INTEGRATION": notAllowed,
	"NOT_FOUND_TERMINAL_ID":          notAllowed,
	"INVALID_UNREGISTERED_SUBMALL":   notAllowed,
	"NOT_REGISTERED_SUBMALL":         notAllowed,

	// An earlier call is still running, or we are calling too often.
	"IDEMPOTENT_REQUEST_PROCESSING": stillRunning,
	"ALREADY_PROCESSING_REQUEST":    stillRunning,
	"ALREADY_REFUNDING_PAYMENT":     stillRunning,
	"DUPLICATED_REQUEST":            stillRunning,
	"FORBIDDEN_CONSECUTIVE_REQUEST": {cancel: refusedForNow, receipt: refusedForNow, lookUp: throttled, list: throttled},

	// Unknown: the money has probably moved already, and a look-up must verify that.
	"ALREADY_PROCESSED_PAYMENT": {},
	"ALREADY_COMPLETED_PAYMENT": {},
	"DUPLICATED_ORDER_ID":       {},
	"ALREADY_CANCELED_PAYMENT":  {},
	"ALREADY_REFUND_PAYMENT":    {},

	// Unknown: Toss relays an error of the card's issuer, possibly after the money moved. One card can get it every time.
	"CARD_PROCESSING_ERROR":        {charge: unclearDecline},
	"FAILED_CARD_COMPANY_RESPONSE": {charge: unclearDecline},

	// Unknown: Toss or the network behind it had a fault, possibly after the money moved.
	"PROVIDER_ERROR":                            {},
	"COMMON_ERROR":                              {},
	"UNKNOWN_ERROR":                             {},
	"UNKNOWN_PAYMENT_ERROR":                     {},
	"FAILED_INTERNAL_SYSTEM_PROCESSING":         {},
	"FAILED_PAYMENT_INTERNAL_SYSTEM_PROCESSING": {},
	"FAILED_DB_PROCESSING":                      {},
	"FAILED_HASH_DATA_CREATION":                 {},
	"FAILED_METHOD_HANDLING":                    {},
	"FAILED_METHOD_HANDLING_CANCEL":             {},
	"FAILED_REFUND_PROCESS":                     {},
	"FAILED_PARTIAL_REFUND":                     {},
	"FAILED_BILL_KEY_AUTH_CREATION":             {},
	"FAILED_BILLING_AUTO_CANCEL":                {},

	// Unknown: the published meaning is too vague to rely on.
	"UNAPPROVED_ORDER_ID":   {},
	"NOT_FOUND":             {},
	"NOT_FOUND_HTTP_METHOD": {},
	"NOT_SUPPORTED_PROCESS": {},

	// A list's query is wrong. The list fails, as it does with any code that is not throttled.
	"INVALID_DATE":            {},
	"INVALID_ISO_DATE_FORMAT": {},
	"INVALID_PAGING_KEY":      {},
	"INVALID_TRANSACTION_KEY": {},
	"EXCEED_MAX_QUERY_LIMIT":  {},

	// Unknown: these are about fields that our server never sends, or about APIs that it never calls (opening a
	// window, key-in cards, issuing accounts, BrandPay and payouts).
	"INCORRECT_FAIL_URL_FORMAT":                    {},
	"INCORRECT_SUCCESS_URL_FORMAT":                 {},
	"INVALID_SUCCESS_URL":                          {},
	"INVALID_URL":                                  {},
	"INVALID_URL_FORMAT":                           {},
	"INVALID_FLOW_MODE_PARAMETERS":                 {},
	"INVALID_TEST_CODE":                            {},
	"INVALID_BIRTH_DAY_FORMAT":                     {},
	"INVALID_VALID_HOURS_WITH_DUE_DATE_AND_SINGLE": {},
	"INVALID_VIRTUAL_ACCOUNT_TYPE":                 {},
	"REQUIRED_ACCOUNT_KEY":                         {},
	"NOT_ALLOWED_CHANGING_ACCOUNT":                 {},
	"NOT_FOUND_METHOD_IN_GROUP":                    {},
	"NOT_FOUND_METHOD_OWNERSHIP":                   {},
	"ALREADY_EXIST_SUBMALL":                        {},
	"INVALID_SUBMALL_ID":                           {},
	"NOT_FOUND_SUBMALL":                            {},
	"INVALID_PAYABLE_DATE":                         {},
	"NOT_ALLOWED_HOLIDAY":                          {},
	"NOT_ENOUGH_AMOUNT":                            {},
	"PAYOUT_NOT_FOUND":                             {},
}

// unlisted is the row of every other code. Issuers and banks have more reasons to refuse than Toss lists. If such a
// refusal only held a renewal up, the member would never be asked for another card.
var unlisted = row{charge: unclearDecline}
