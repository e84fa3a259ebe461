openapi: 3.0.3
info:
  title: hanbeon
  version: "1"
  description: |
    Amounts are whole won, times are RFC 3339, and text limits count characters. Answers may gain fields.

    **One rule for retries:** after no answer, 409, 429 or 5xx, send the same request again. Anything else is final.
security: [{apiKey: []}]
paths:
  /orders:
    post:
      operationId: createOrder
      summary: Create an order
      description: >-
        A repeat with the same reference and terms gives the same order. A reference is free again once its order is CANCELED or EXPIRED.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CreateOrder"}}}
      responses:
        "201":
          description: The order, with its checkoutToken
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/CreatedOrder"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "409": {$ref: "#/components/responses/Busy"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
    get:
      operationId: listOrders
      summary: Find or list orders, newest first
      description: >-
        Takes at most one of reference, paymentKey, pgOrderId, customerId, buyer, approvalNumber, accountNumber and cashReceipt. An order must also meet every other parameter. from and to select by the time that by names. A page can be short or empty while nextCursor is set.
      parameters:
        - {name: reference, in: query, description: "Every order that has had this reference", schema: {type: string}}
        - {name: paymentKey, in: query, description: "A payment key or tid that was confirmed with", schema: {type: string}}
        - {name: pgOrderId, in: query, description: "An attempt's id", schema: {type: string}}
        - {name: customerId, in: query, description: "A customer's orders, by creation time. The id must be exact", schema: {type: string}}
        - {name: buyer, in: query, description: "The orders of the buyer with this name, phone number or e-mail address, however it is typed", schema: {type: string}}
        - {name: accountNumber, in: query, description: "The orders that were given this virtual account", schema: {type: string}}
        - {name: approvalNumber, in: query, description: "Orders charged under a card's approval number, by the time of that charge, whether or not it was kept", schema: {type: string}}
        - {name: amount, in: query, description: "Orders of this amount that were created or charged between from and to. 15,000 and ₩15,000 are read too", schema: {type: string}}
        - {name: cashReceipt, in: query, description: "Cash sales of 100,000 won or more that have no valid receipt, by when they were paid", schema: {type: string, enum: [missing]}}
        - {name: status, in: query, description: "An order status. PROCESSING lists every unknown outcome, those of refunds included", schema: {type: string}}
        - name: by
          in: query
          description: >-
            createdAt is the default; with it, approvalNumber, amount and cashReceipt go by the times that they name. paidAt lists the orders that
            were paid, refunded ones too. refundedAt lists those with a paid refund in the range, and failedAt those with a failed attempt in it.
            Each order is listed once
          schema: {type: string}
        - {name: gateway, in: query, description: "With by=failedAt: only failures at this gateway", schema: {type: string}}
        - {name: method, in: query, description: "With by=failedAt: only failures with this chosenMethod, or unknown for none", schema: {type: string}}
        - {name: gatewayCode, in: query, description: "With by=failedAt: only failures whose failureReason has this code", schema: {type: string}}
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/To"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: A page
          content: {application/json: {schema: {$ref: "#/components/schemas/Orders"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /orders/{orderNo}:
    get:
      operationId: getOrder
      summary: Read an order
      parameters:
        - $ref: "#/components/parameters/OrderNo"
      responses:
        "200":
          description: The order
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /orders/{orderNo}/cancel:
    post:
      operationId: cancelOrder
      summary: Close an unpaid order
      description: >-
        Also closes its virtual account. A deposit that comes first wins, and the answer is 410 order_paid.
      parameters:
        - $ref: "#/components/parameters/OrderNo"
      responses:
        "200":
          description: The canceled order
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "504": {$ref: "#/components/responses/Unknown"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /orders/{orderNo}/refunds:
    post:
      operationId: refund
      summary: Refund in full or in part, once for each refundId
      description: >-
        After 422 refund_refused, another try needs a new refundId. That includes a refund that hanbeon gave up, after three errors or with the
        gatewayCode KEYS_CHANGED. The id is not used up by refund_exceeds_balance, refunded_meanwhile or needs_review. An order takes 50 refunds of
        your own, and records up to 120 entries. After 410 too_many_refunds, refund it in the gateway's console.
      parameters:
        - $ref: "#/components/parameters/OrderNo"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CreateRefund"}}}
      responses:
        "200":
          description: The completed refund
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Refund"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "504": {$ref: "#/components/responses/Unknown"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /orders/{orderNo}/refunds/take-back:
    post:
      operationId: takeBackRefund
      summary: Take back a refund that is recorded as paid, and was never paid
      description: >-
        Only for a manual refund, or one that is unconfirmed. No money moves. The refund becomes FAILED with the gatewayCode TAKEN_BACK, the ledger gets
        a correction, and refund.taken_back is emitted. A repeat of the original refund request then answers 422 refund_refused.
      parameters:
        - $ref: "#/components/parameters/OrderNo"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/TakeBack"}}}
      responses:
        "200":
          description: The order
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /orders/{orderNo}/cash-receipt:
    post:
      operationId: issueCashReceipt
      summary: Issue a cash receipt for a transfer or a deposit, once for each receiptId
      description: >-
        The receipt is for the cash that the shop still holds, and follows every later refund. 410 receipt_exists if the order has a receipt, and 422 not_cash
        if it was not paid in cash. A repeat of a request that the gateway has accepted answers 200 with the receipt as it is now.
        A payment takes ten requests. 410 needs_review means that a person must first resolve the receipt's case.
      parameters:
        - $ref: "#/components/parameters/OrderNo"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/IssueCashReceipt"}}}
      responses:
        "200":
          description: The gateway has accepted the receipt. It is PENDING until the tax office answers
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/OrderReceipt"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "504": {$ref: "#/components/responses/Unknown"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /orders/{orderNo}/cash-receipt/cancel:
    post:
      operationId: cancelCashReceipt
      summary: Cancel a cash receipt that hanbeon issued, so that another can be issued
      description: >-
        For a wrong number. A refund needs no such call. After a 504, hanbeon goes on trying by itself.
      parameters:
        - $ref: "#/components/parameters/OrderNo"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CancelCashReceipt"}}}
      responses:
        "200":
          description: The gateway has accepted the cancel
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/OrderReceipt"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "504": {$ref: "#/components/responses/Unknown"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /orders/{orderNo}/delivery:
    post:
      operationId: registerDelivery
      summary: Register the parcel of an order in escrow, or correct it
      description: >-
        422 register_at_gateway if the gateway takes a delivery only in its console.
        Every product of the order gets this parcel. If some products were registered in the gateway's console, register the others there too.
      parameters:
        - $ref: "#/components/parameters/OrderNo"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/RegisterDelivery"}}}
      responses:
        "200":
          description: The order
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "504": {$ref: "#/components/responses/Unknown"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /orders/{orderNo}/sync:
    post:
      operationId: syncOrder
      summary: Ask the gateway about the order now
      description: >-
        It never sends an approval.
      parameters:
        - $ref: "#/components/parameters/OrderNo"
      responses:
        "200":
          description: The order after the look-up
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "504": {$ref: "#/components/responses/Unknown"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /orders/{orderNo}/events:
    get:
      operationId: getOrderEvents
      summary: Read an order's events in sequence
      description: >-
        A page ends at limit events or at 2 MB, so it can be short while nextCursor is set. Every page has the whole of undelivered.
      parameters:
        - $ref: "#/components/parameters/OrderNo"
        - $ref: "#/components/parameters/Cursor"
        - {name: limit, in: query, description: 200 if left out, schema: {type: integer, minimum: 1, maximum: 200}}
      responses:
        "200":
          description: A page
          content: {application/json: {schema: {$ref: "#/components/schemas/Events"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /orders/{orderNo}/events/resend:
    post:
      operationId: resendEvents
      summary: Post an order's events to the shop again
      parameters:
        - $ref: "#/components/parameters/OrderNo"
      requestBody:
        required: false
        content: {application/json: {schema: {$ref: "#/components/schemas/Resend"}}}
      responses:
        "200":
          description: The events are queued
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /orders/{orderNo}/cases/{number}/resolve:
    post:
      operationId: resolveCase
      summary: Close an order's case, with who and why
      parameters:
        - $ref: "#/components/parameters/OrderNo"
        - {name: number, in: path, required: true, schema: {type: integer}}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Resolution"}}}
      responses:
        "200":
          description: The order
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /cards/{cardId}/cases/{number}/resolve:
    post:
      operationId: resolveCardCase
      summary: Close a card's case, with who and why
      parameters:
        - $ref: "#/components/parameters/CardId"
        - {name: number, in: path, required: true, schema: {type: integer}}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Resolution"}}}
      responses:
        "200":
          description: The card
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Card"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /subscriptions/{subscriptionId}/cases/{number}/resolve:
    post:
      operationId: resolveSubscriptionCase
      summary: Close a subscription's case, with who and why
      parameters:
        - $ref: "#/components/parameters/SubscriptionId"
        - {name: number, in: path, required: true, schema: {type: integer}}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Resolution"}}}
      responses:
        "200":
          description: The subscription
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Subscription"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /search:
    get:
      operationId: search
      summary: Find orders by whatever was pasted
      description: >-
        Searches every field that the text could be a value of, whatever quotes, spaces or invisible characters came with it. It gives up to 20 orders
        for each field. The text may also be a buyer's name, phone number or e-mail address, a virtual account, a subscription's reference, or a whole
        text message from a card company. from and to narrow only the searches by amount and by buyer.
      parameters:
        - {name: q, in: query, required: true, schema: {type: string, maxLength: 300}}
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/To"
      responses:
        "200":
          description: What was searched, and what was found
          content: {application/json: {schema: {$ref: "#/components/schemas/Found"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /gateways:
    get:
      operationId: listGateways
      summary: List the gateways, and whether new buyers are sent to each
      description: It calls no gateway.
      responses:
        "200":
          description: Every gateway, the default first
          content: {application/json: {schema: {$ref: "#/components/schemas/Gateways"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /gateways/{gateway}/pause:
    post:
      operationId: pauseGateway
      summary: Make auto and the hosted checkout avoid a gateway
      description: Confirms, refunds, renewals, recovery and a prepare that names the gateway go on. A repeat changes nothing.
      parameters:
        - $ref: "#/components/parameters/Gateway"
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/PauseGateway"}}}
      responses:
        "200":
          description: The gateway
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/GatewayState"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /gateways/{gateway}/resume:
    post:
      operationId: resumeGateway
      summary: End a pause
      description: A repeat changes nothing.
      parameters:
        - $ref: "#/components/parameters/Gateway"
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/PauseGateway"}}}
      responses:
        "200":
          description: The gateway
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/GatewayState"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /merchant-accounts:
    get:
      operationId: listMerchantAccounts
      summary: List the gateway keys in use, and what is known about each change of keys
      description: Keys appear only as hashes. A change is listed once a payment or a card of the old keys has needed it.
      responses:
        "200":
          description: The keys and their changes
          content: {application/json: {schema: {$ref: "#/components/schemas/MerchantAccounts"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /merchant-accounts/take-back:
    post:
      operationId: takeBackSameAccount
      summary: Take back a finding same_account
      description: No money moves. It answers 400 if a payment proves that the account is the same, and 404 if nobody declared it.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/TakeBackSameAccount"}}}
      responses:
        "200":
          description: The change of keys
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/KeyChange"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /staff:
    get:
      operationId: listStaff
      summary: List who may use the console
      responses:
        "200":
          description: All members
          content: {application/json: {schema: {$ref: "#/components/schemas/Members"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
    post:
      operationId: addMember
      summary: Add a member, or change their role or refund limit
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/AddMember"}}}
      responses:
        "200":
          description: The member
          content: {application/json: {schema: {$ref: "#/components/schemas/Member"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "409": {$ref: "#/components/responses/Busy"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /staff/remove:
    post:
      operationId: removeMember
      summary: Shut a member out, from their next request on
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NameMember"}}}
      responses:
        "200":
          description: The member
          content: {application/json: {schema: {$ref: "#/components/schemas/Member"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /staff/sign-out:
    post:
      operationId: signMemberOut
      summary: End all of a member's sign-ins
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NameMember"}}}
      responses:
        "200":
          description: The member
          content: {application/json: {schema: {$ref: "#/components/schemas/Member"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /cases:
    get:
      operationId: listCases
      summary: List everything that needs a person
      description: >-
        from and to select by the order's creation time.
      parameters:
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/To"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: A page
          content: {application/json: {schema: {$ref: "#/components/schemas/Cases"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /events:
    get:
      operationId: listEvents
      summary: List events by time, oldest first
      description: >-
        An event can appear up to a minute after its timestamp, so let successive ranges overlap.
      parameters:
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/To"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: A page
          content: {application/json: {schema: {$ref: "#/components/schemas/Events"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /audits/{day}:
    get:
      operationId: getAudit
      summary: Read a day's comparison with the gateways
      description: >-
        If the day has no result yet, this starts an audit. The answer is 409 while one runs.
      parameters:
        - {name: day, in: path, required: true, description: "A KST date, yyyy-mm-dd", schema: {type: string}}
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200":
          description: The result, with a page of its differences
          content: {application/json: {schema: {$ref: "#/components/schemas/Audit"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "409": {$ref: "#/components/responses/Busy"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
    post:
      operationId: requestAudit
      summary: Audit a day again
      parameters:
        - {name: day, in: path, required: true, description: "A KST date, yyyy-mm-dd", schema: {type: string}}
      responses:
        "202":
          description: The audit will run
          content: {application/json: {schema: {$ref: "#/components/schemas/AuditRequested"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /statements/{month}:
    get:
      operationId: getStatement
      summary: Read a month's totals, with links to its files
      description: >-
        If the month has no statement yet, this starts one. The answer is 409 while one is being made, and its detail tells how far that has come.
      parameters:
        - {name: month, in: path, required: true, description: "A KST month, yyyy-mm", schema: {type: string}}
      responses:
        "200":
          description: The latest revision
          content: {application/json: {schema: {$ref: "#/components/schemas/Statement"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "409": {$ref: "#/components/responses/Busy"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
    post:
      operationId: requestStatement
      summary: Make a month's statement again, from its orders and settlement lists as they are now
      parameters:
        - {name: month, in: path, required: true, description: "A KST month, yyyy-mm", schema: {type: string}}
      responses:
        "202":
          description: It will be made
          content: {application/json: {schema: {$ref: "#/components/schemas/StatementRequested"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /doctor:
    post:
      operationId: doctor
      summary: Check the stack from the inside
      description: >-
        Looks up a payment that does not exist at each gateway, or begins one that nobody can pay, and posts an event of type ping to the shop.
      responses:
        "200":
          description: The findings
          content: {application/json: {schema: {$ref: "#/components/schemas/Checks"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /restore:
    get:
      operationId: getRestore
      summary: Read whether the table is on hold after a restore
      responses:
        "200":
          description: What the restore still needs
          content: {application/json: {schema: {$ref: "#/components/schemas/Restore"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /restore/check:
    post:
      operationId: checkRestore
      summary: Record the payments of a restored table's lost interval
      description: >-
        Reads the gateways' lists, and gives each lost payment to its order or its subscription's period. No money moves.
        Each request does a part of the work, so repeat it while `working` is true. While the hold lasts, a decision
        also corrects a charge that is already recorded. A correction that cannot be made gets 404 or 410.
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/CheckRestore"}}}
      responses:
        "200":
          description: What the restore still needs
          content: {application/json: {schema: {$ref: "#/components/schemas/Restore"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /restore/finish:
    post:
      operationId: finishRestore
      summary: Lift the hold of a restored table
      description: >-
        Refused with 410 `needs_review` while there is a `blocker`. The earlier orders that are still open expire.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/FinishRestore"}}}
      responses:
        "200":
          description: What the restore still needs
          content: {application/json: {schema: {$ref: "#/components/schemas/Restore"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "410": {$ref: "#/components/responses/Gone"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /checkout/{orderNo}/{token}:
    get:
      operationId: showCheckoutPage
      summary: The hosted checkout, which is an order's checkoutUrl
      description: >-
        Serving it changes nothing. Its script prepares an attempt and opens the gateway's window.
      security: []
      parameters:
        - $ref: "#/components/parameters/OrderNo"
        - {name: token, in: path, required: true, description: The checkout token, schema: {type: string}}
      responses:
        "200":
          description: The page
          content: {text/html: {schema: {type: string}}}
        "401":
          description: A page that says the link is wrong
          content: {text/html: {schema: {type: string}}}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /checkout/{orderNo}:
    get:
      operationId: readCheckoutPage
      summary: What the hosted checkout shows
      description: Only for the hosted checkout's own script. Its shape can change in any release.
      security: [{checkoutToken: []}]
      parameters:
        - $ref: "#/components/parameters/OrderNo"
      responses:
        "200":
          description: The page's texts and buttons
          content: {application/json: {schema: {type: object, additionalProperties: true}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
    post:
      operationId: payOnCheckoutPage
      summary: Prepare the way to pay that a buyer has chosen on the hosted checkout
      description: Only for the hosted checkout's own script. Its shape can change in any release.
      security: [{checkoutToken: []}]
      parameters:
        - $ref: "#/components/parameters/OrderNo"
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, additionalProperties: true}}}
      responses:
        "200":
          description: The attempt, or the gateway that failed, or neither if no gateway is left for the method
          content: {application/json: {schema: {type: object, additionalProperties: true}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /payments/prepare:
    post:
      operationId: prepare
      summary: Open the next attempt
      description: >-
        No money moves. Any READY attempt can be confirmed, and the first to pay wins. An order has at most 20.
      security: [{apiKey: []}, {checkoutToken: []}]
      parameters:
        - {name: Idempotency-Key, in: header, description: A repeat with the same key gets the same attempt, schema: {type: string, maxLength: 128}}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Prepare"}}}
      responses:
        "200":
          description: The attempt
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Prepared"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "504": {$ref: "#/components/responses/Unknown"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /payments/cash-receipt:
    post:
      operationId: requestCashReceipt
      summary: Ask for the order's first cash receipt, as its buyer
      description: >-
        A buyer may ask if the order has had no receipt, or if its last one failed, three times in all. Only the shop can cancel a receipt.
        If the number or the order is refused, the problem's detail is in Korean, for the buyer. No answer has the number or the gateway's message.
      security: [{checkoutToken: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/BuyerReceiptRequest"}}}
      responses:
        "200":
          description: The gateway has accepted the receipt. The tax office answers later
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/BuyerReceipt"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "504": {$ref: "#/components/responses/Unknown"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /payments/confirm:
    post:
      operationId: confirm
      summary: Take the payment, once
      description: >-
        Once there is an outcome (200 or 402), a repeat gives the same status and body for ever. Read the present state with GET.
      security: [{apiKey: []}, {checkoutToken: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Confirm"}}}
      responses:
        "200":
          description: Paid, or a virtual account was issued
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Confirmed"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "402": {$ref: "#/components/responses/NotPaid"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "504": {$ref: "#/components/responses/Unknown"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /payments/{pgOrderId}:
    get:
      operationId: getPayment
      summary: Read an attempt's present state
      security: [{apiKey: []}, {checkoutToken: []}]
      parameters:
        - $ref: "#/components/parameters/PgOrderId"
      responses:
        "200":
          description: The attempt
          content: {application/json: {schema: {$ref: "#/components/schemas/Payment"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /payments/{pgOrderId}/notice:
    get:
      operationId: getNotice
      summary: Read what the buyer of an attempt is to be told, from the order's present state
      security: [{apiKey: []}, {checkoutToken: []}]
      parameters:
        - $ref: "#/components/parameters/PgOrderId"
        - {name: authenticated, in: query, description: The browser holds a payment that confirm has not refused, schema: {type: boolean}}
        - {name: code, in: query, description: "The payment window's own error, or confirm's refusal", schema: {type: string}}
      responses:
        "200":
          description: The notice
          content: {application/json: {schema: {$ref: "#/components/schemas/Notice"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /return/{gateway}/{pgOrderId}/{token}:
    get:
      operationId: returnByRedirect
      summary: The page that takes Toss's redirects
      description: >-
        Serving it changes nothing. Its script confirms, then goes to returnUrl with orderNo, reference, result (paid, waiting, failed or pending) and code.
      security: []
      parameters:
        - $ref: "#/components/parameters/Gateway"
        - $ref: "#/components/parameters/PgOrderId"
        - {name: token, in: path, required: true, description: The checkout token, schema: {type: string}}
      responses:
        "200":
          description: The page
          content: {text/html: {schema: {type: string}}}
        "401":
          description: A page that says the link is wrong
          content: {text/html: {schema: {type: string}}}
        "404":
          description: The same page
          content: {text/html: {schema: {type: string}}}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
    post:
      operationId: returnByForm
      summary: The same page, for NICEPAY's form post
      security: []
      parameters:
        - $ref: "#/components/parameters/Gateway"
        - $ref: "#/components/parameters/PgOrderId"
        - {name: token, in: path, required: true, description: The checkout token, schema: {type: string}}
      requestBody:
        content: {application/x-www-form-urlencoded: {schema: {type: object, additionalProperties: {type: string}}}}
      responses:
        "200":
          description: The page
          content: {text/html: {schema: {type: string}}}
        "401":
          description: A page that says the link is wrong
          content: {text/html: {schema: {type: string}}}
        "404":
          description: The same page
          content: {text/html: {schema: {type: string}}}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /cards:
    post:
      operationId: createCard
      summary: Make a card for Toss's window
      description: >-
        A repeat with the same reference gives the same card. A reference is free again once its card is FAILED or DELETED.
        The buyer has an hour for the window.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CreateCard"}}}
      responses:
        "201":
          description: The card, with its checkoutToken and window
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/CreatedCard"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "409": {$ref: "#/components/responses/Busy"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
    get:
      operationId: listCards
      summary: List a customer's cards, newest first
      parameters:
        - {name: customerId, in: query, required: true, schema: {type: string}}
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/To"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: A page
          content: {application/json: {schema: {$ref: "#/components/schemas/Cards"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /cards/import:
    post:
      operationId: importCard
      summary: Save a billing key that another system was issued
      description: >-
        It calls no gateway, so a wrong key shows only at its first charge. A repeat with the same reference gives the same card. A key can belong to one card.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ImportCard"}}}
      responses:
        "201":
          description: The card, which is ACTIVE
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Card"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /imports/check:
    post:
      operationId: checkImport
      summary: Find what would refuse the import of some members
      description: >-
        It imports nothing. Each member is compared with the stack's cards and subscriptions, and not with the other members. `hanbeon import` calls it before it writes.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CheckImport"}}}
      responses:
        "200":
          description: What importing each member would do
          content: {application/json: {schema: {$ref: "#/components/schemas/ImportCheck"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "409": {$ref: "#/components/responses/Busy"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /cards/{cardId}:
    get:
      operationId: getCard
      summary: Read a card
      parameters:
        - $ref: "#/components/parameters/CardId"
      responses:
        "200":
          description: The card
          content: {application/json: {schema: {$ref: "#/components/schemas/Card"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /cards/{cardId}/confirm:
    post:
      operationId: confirmCard
      summary: Have the billing key issued, once
      description: >-
        The hosted return page sends this. It answers 200 if the card was registered, with its present state.
      security: [{apiKey: []}, {checkoutToken: []}]
      parameters:
        - $ref: "#/components/parameters/CardId"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ConfirmCard"}}}
      responses:
        "200":
          description: The card
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Card"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "402": {$ref: "#/components/responses/NotPaid"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "504": {$ref: "#/components/responses/Unknown"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /cards/{cardId}/notice:
    get:
      operationId: getCardNotice
      summary: Read what a card's buyer is to be told
      security: [{apiKey: []}, {checkoutToken: []}]
      parameters:
        - $ref: "#/components/parameters/CardId"
        - {name: authenticated, in: query, description: The browser holds an authKey that confirm has not refused, schema: {type: boolean}}
        - {name: code, in: query, description: "The window's own error, or confirm's refusal", schema: {type: string}}
      responses:
        "200":
          description: The notice
          content: {application/json: {schema: {$ref: "#/components/schemas/Notice"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /cards/{cardId}/return/{token}:
    get:
      operationId: returnWithCard
      summary: The page that takes the redirects of Toss's window for saving a card
      description: >-
        Serving it changes nothing. Its script confirms, then goes to returnUrl with cardId, reference, result (registered, failed or pending) and code.
      security: []
      parameters:
        - $ref: "#/components/parameters/CardId"
        - {name: token, in: path, required: true, description: The checkout token, schema: {type: string}}
      responses:
        "200":
          description: The page
          content: {text/html: {schema: {type: string}}}
        "401":
          description: A page that says the link is wrong
          content: {text/html: {schema: {type: string}}}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /cards/{cardId}/delete:
    post:
      operationId: deleteCard
      summary: Delete a card, here and at Toss
      description: >-
        The first request ends its charges, whatever it answers. It answers 409 while a charge is open, and 504 until the card's own merchant account has confirmed.
      parameters:
        - $ref: "#/components/parameters/CardId"
      responses:
        "200":
          description: The deleted card
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Card"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "504": {$ref: "#/components/responses/Unknown"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /orders/{orderNo}/charge:
    post:
      operationId: charge
      summary: Pay an order from a saved card, once for each chargeId
      description: >-
        It answers as confirm does. The card must be that of the order's customerId. A declined chargeId replays, so another try takes a new one.
        Above BillingRate, the answer is 409 and nothing is sent.
      parameters:
        - $ref: "#/components/parameters/OrderNo"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Charge"}}}
      responses:
        "200":
          description: Paid
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Confirmed"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "402": {$ref: "#/components/responses/NotPaid"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "504": {$ref: "#/components/responses/Unknown"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /subscriptions:
    post:
      operationId: createSubscription
      summary: Start a subscription
      description: >-
        With no cardId this is a hosted join, so send the buyer to the answer's url. With a cardId it answers before the first charge, which follows
        within seconds of startsAt or paidThrough. A repeat with the same reference gives the same subscription, for ever. The answer is
        410 already_subscribed while the customer has another live subscription to the product.
        A new join replaces the customer's unfinished join of that product, if that join has no card yet or its card was declined.
      requestBody:
        required: true
        content: {application/json: {schema: {oneOf: [{$ref: "#/components/schemas/CreateJoin"}, {$ref: "#/components/schemas/CreateSubscription"}]}}}
      responses:
        "201":
          description: The subscription. That of a hosted join has its url
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Subscription"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
    get:
      operationId: listSubscriptions
      summary: List subscriptions, newest first
      description: >-
        A page can be short or empty while nextCursor is set.
      parameters:
        - {name: customerId, in: query, schema: {type: string}}
        - {name: reference, in: query, description: "The one that has this reference, exactly. from and to do not apply", schema: {type: string}}
        - {name: status, in: query, schema: {$ref: "#/components/schemas/SubscriptionStatus"}}
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/To"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: A page
          content: {application/json: {schema: {$ref: "#/components/schemas/Subscriptions"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /subscriptions/link:
    post:
      operationId: createProductLink
      summary: Make a link to the member's page of a customer's subscription to a product
      description: >-
        As createLink, for the customer's newest subscription to the product, which may have ended. The answer is 404 if there has never been one.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CreateProductLink"}}}
      responses:
        "200":
          description: The link
          content: {application/json: {schema: {$ref: "#/components/schemas/Link"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /subscriptions/{subscriptionId}:
    get:
      operationId: getSubscription
      summary: Read a subscription
      parameters:
        - $ref: "#/components/parameters/SubscriptionId"
      responses:
        "200":
          description: The subscription
          content: {application/json: {schema: {$ref: "#/components/schemas/Subscription"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /subscriptions/{subscriptionId}/cancel:
    post:
      operationId: cancelSubscription
      summary: End a subscription, now or at its period's end
      description: >-
        The first request stops all further charges. It answers 409 while a charge is open. It refunds nothing.
      parameters:
        - $ref: "#/components/parameters/SubscriptionId"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CancelSubscription"}}}
      responses:
        "200":
          description: The subscription
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Subscription"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /subscriptions/{subscriptionId}/resume:
    post:
      operationId: resumeSubscription
      summary: Take back a cancel at the period's end, and end a pause
      description: >-
        A pause that has not begun is taken back. After a pause that has begun, a new period starts now and is charged.
      parameters:
        - $ref: "#/components/parameters/SubscriptionId"
      responses:
        "200":
          description: The subscription
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Subscription"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /subscriptions/{subscriptionId}/card:
    post:
      operationId: changeCard
      summary: Charge another card of the same customer
      description: >-
        A renewal that is owed is tried on it at once.
      parameters:
        - $ref: "#/components/parameters/SubscriptionId"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ChangeCard"}}}
      responses:
        "200":
          description: The subscription
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Subscription"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /subscriptions/{subscriptionId}/price:
    post:
      operationId: changePrice
      summary: Set the price of later periods
      description: >-
        A rise starts at the first renewal that is at least 7 days off, which must be within 30 days of consentedAt. Otherwise the answer is 422, with the dates on which consent can be taken.
        Any other change starts with the next period that has no order yet. A lower price cannot be taken back in the 7 days before that renewal.
        While a change of name or interval is scheduled, use changePlan instead.
      parameters:
        - $ref: "#/components/parameters/SubscriptionId"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ChangePrice"}}}
      responses:
        "200":
          description: The subscription
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Subscription"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /subscriptions/{subscriptionId}/link:
    post:
      operationId: createLink
      summary: Make a short-lived link to the member's page
      description: >-
        Whoever has the url can manage this subscription, so make a link for each visit, and give it only to the member who is signed in.
      parameters:
        - $ref: "#/components/parameters/SubscriptionId"
      requestBody:
        required: false
        content: {application/json: {schema: {$ref: "#/components/schemas/CreateLink"}}}
      responses:
        "200":
          description: The link
          content: {application/json: {schema: {$ref: "#/components/schemas/Link"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /subscriptions/{subscriptionId}/product:
    post:
      operationId: setProduct
      summary: Give a product to a subscription that was created without one
      description: >-
        A product cannot be changed.
      parameters:
        - $ref: "#/components/parameters/SubscriptionId"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/SetProduct"}}}
      responses:
        "200":
          description: The subscription
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Subscription"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /subscriptions/{subscriptionId}/plan:
    post:
      operationId: changePlan
      summary: Change the plan now or at the period's end, once for each changeId
      description: >-
        A change now starts a new period, and charges the new price less a credit for the unused time. If that charge is declined, the answer is 402 and
        nothing changes. A change at the period's end follows the rules of changePrice.
        A change now is refused while the subscription is PAST_DUE or canceled, while a pause is planned, and after 10 such charges in 24 hours.
      parameters:
        - $ref: "#/components/parameters/SubscriptionId"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ChangePlan"}}}
      responses:
        "200":
          description: The subscription
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Subscription"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "402": {$ref: "#/components/responses/NotPaid"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "504": {$ref: "#/components/responses/Unknown"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /subscriptions/{subscriptionId}/plan/preview:
    post:
      operationId: previewPlan
      summary: Work out what a change of plan would cost
      description: >-
        It changes nothing, and refuses what the change itself would refuse.
        The credit is worked out from the period's full price, even if an earlier credit paid a part of it. Imported time is valued at the
        subscription's amount. The taxable and the tax-free part are worked out separately, and neither part of the charge may be negative.
      parameters:
        - $ref: "#/components/parameters/SubscriptionId"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/PreviewPlan"}}}
      responses:
        "200":
          description: The cost
          content: {application/json: {schema: {$ref: "#/components/schemas/PlanPreview"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /subscriptions/{subscriptionId}/pause:
    post:
      operationId: pauseSubscription
      summary: Pause a subscription when its paid period ends
      description: >-
        Another request moves the end of the pause. resumeSubscription ends the pause, or takes it back.
        The pause must last at least a day. It is refused while the subscription is PENDING or PAST_DUE.
      parameters:
        - $ref: "#/components/parameters/SubscriptionId"
      requestBody:
        required: false
        content: {application/json: {schema: {$ref: "#/components/schemas/PauseSubscription"}}}
      responses:
        "200":
          description: The subscription
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Subscription"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /subscriptions/{subscriptionId}/extend:
    post:
      operationId: extendSubscription
      summary: Give free time
      description: >-
        The next charge moves to the given time, and later periods are counted from there. A period that is owed is forgiven.
        It is refused if a pause is planned or has begun. A hosted trial cannot be extended past 30 days from its consent.
      parameters:
        - $ref: "#/components/parameters/SubscriptionId"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ExtendSubscription"}}}
      responses:
        "200":
          description: The subscription
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Subscription"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /subscriptions/{subscriptionId}/retry:
    post:
      operationId: retrySubscription
      summary: Charge the period that is owed now, once for each retryId
      description: >-
        It answers as charge does. A decline uses up no scheduled try. There can be 5 retries between two scheduled tries.
      parameters:
        - $ref: "#/components/parameters/SubscriptionId"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/RetrySubscription"}}}
      responses:
        "200":
          description: Paid
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Confirmed"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "402": {$ref: "#/components/responses/NotPaid"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Busy"}
        "410": {$ref: "#/components/responses/Gone"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "504": {$ref: "#/components/responses/Unknown"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /subscriptions/{subscriptionId}/events:
    get:
      operationId: getSubscriptionEvents
      summary: Read a subscription's events in sequence
      description: >-
        It pages as getOrderEvents does.
      parameters:
        - $ref: "#/components/parameters/SubscriptionId"
        - $ref: "#/components/parameters/Cursor"
        - {name: limit, in: query, description: 200 if left out, schema: {type: integer, minimum: 1, maximum: 200}}
      responses:
        "200":
          description: A page
          content: {application/json: {schema: {$ref: "#/components/schemas/Events"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /subscriptions/{subscriptionId}/events/resend:
    post:
      operationId: resendSubscriptionEvents
      summary: Post a subscription's events to the shop again
      parameters:
        - $ref: "#/components/parameters/SubscriptionId"
      requestBody:
        required: false
        content: {application/json: {schema: {$ref: "#/components/schemas/Resend"}}}
      responses:
        "200":
          description: The events are queued
          content: {application/json: {schema: {$ref: "#/components/schemas/Subscription"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /subscriptions/{subscriptionId}/join/{token}:
    get:
      operationId: showJoinPage
      summary: The hosted join, which is the url of a new subscription
      description: >-
        Serving it changes nothing. It goes to returnUrl with subscriptionId, reference, result (joined, failed or pending) and code.
      security: []
      parameters:
        - $ref: "#/components/parameters/SubscriptionId"
        - {name: token, in: path, required: true, description: The join's token, schema: {type: string}}
      responses:
        "200":
          description: The page
          content: {text/html: {schema: {type: string}}}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /subscriptions/{subscriptionId}/manage:
    get:
      operationId: showMemberPage
      summary: The member's page, which is the url of a link
      description: >-
        Serving it changes nothing. The link's token is in the address's fragment.
      security: []
      parameters:
        - $ref: "#/components/parameters/SubscriptionId"
      responses:
        "200":
          description: The page
          content: {text/html: {schema: {type: string}}}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /subscriptions/{subscriptionId}/cards/{cardId}/window/{token}:
    get:
      operationId: showCardWindow
      summary: The hosted page that opens the card window
      description: >-
        Serving it changes nothing.
      security: []
      parameters:
        - $ref: "#/components/parameters/SubscriptionId"
        - $ref: "#/components/parameters/CardId"
        - {name: token, in: path, required: true, description: The card's token, schema: {type: string}}
      responses:
        "200":
          description: The page
          content: {text/html: {schema: {type: string}}}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /subscriptions/{subscriptionId}/cards/{cardId}/return/{token}:
    get:
      operationId: returnWithHostedCard
      summary: The hosted page that the card window returns to
      description: >-
        Serving it changes nothing. Its script confirms the card, and waits for any charge.
      security: []
      parameters:
        - $ref: "#/components/parameters/SubscriptionId"
        - $ref: "#/components/parameters/CardId"
        - {name: token, in: path, required: true, description: The card's token, schema: {type: string}}
      responses:
        "200":
          description: The page
          content: {text/html: {schema: {type: string}}}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /subscriptions/{subscriptionId}/page:
    get:
      operationId: readHostedPage
      summary: What a hosted page shows
      description: Only for the hosted pages' own script. Its shape can change in any release.
      security: [{checkoutToken: []}]
      parameters:
        - $ref: "#/components/parameters/SubscriptionId"
      responses:
        "200":
          description: The page's texts and buttons
          content: {application/json: {schema: {type: object, additionalProperties: true}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
    post:
      operationId: actOnHostedPage
      summary: Carry out what a member has chosen on a hosted page
      description: Only for the hosted pages' own script. Its shape can change in any release.
      security: [{checkoutToken: []}]
      parameters:
        - $ref: "#/components/parameters/SubscriptionId"
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, additionalProperties: true}}}
      responses:
        "200":
          description: What the page shows next, or the address of the card window
          content: {application/json: {schema: {type: object, additionalProperties: true}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
  /webhooks/{gateway}:
    post:
      operationId: webhook
      summary: Take a gateway's notice
      description: >-
        A notice only marks its order for a look-up. Forged and unknown ones are acknowledged too.
      security: []
      parameters:
        - $ref: "#/components/parameters/Gateway"
      requestBody:
        content: {application/json: {schema: {type: object, additionalProperties: true}}}
      responses:
        "200":
          description: OK
          content: {text/html: {schema: {type: string, enum: [OK]}}}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TryAgain"}
        5XX: {$ref: "#/components/responses/TryAgain"}
components:
  securitySchemes:
    apiKey: {type: http, scheme: bearer, description: The shop's API key. Keep it on the backend}
    checkoutToken: {type: http, scheme: bearer, description: "One order's token, which opens only its /payments and /checkout routes, or one card's, which opens only its confirm and notice. The token of a join or a link opens only its hosted page"}
  headers:
    Replayed: {description: Set when an earlier request had decided this answer, schema: {type: string, enum: ["true"]}}
  parameters:
    OrderNo: {name: orderNo, in: path, required: true, schema: {type: string}}
    PgOrderId: {name: pgOrderId, in: path, required: true, schema: {type: string}}
    CardId: {name: cardId, in: path, required: true, schema: {type: string}}
    SubscriptionId: {name: subscriptionId, in: path, required: true, schema: {type: string}}
    Gateway: {name: gateway, in: path, required: true, schema: {$ref: "#/components/schemas/Gateway"}}
    From: {name: from, in: query, description: "A time, included, or a date or month in KST, such as 2026-12-31, 2026/12/31, 20261231, 2026-12, 2026-12-31 23:00 or today", schema: {type: string}}
    To: {name: to, in: query, description: "A time, excluded, or a date or month in KST, included", schema: {type: string}}
    Cursor: {name: cursor, in: query, description: The nextCursor of the page before, schema: {type: string}}
    Limit: {name: limit, in: query, description: A page also ends early when it grows large, schema: {type: integer, minimum: 1, maximum: 100, default: 50}}
  responses:
    Invalid:
      description: invalid_request. detail names the field
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Unauthorized:
      description: unauthorized, whether or not the order exists
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    NotPaid:
      description: payment_failed, payment_net_canceled or registration_failed. Another try takes a new attempt, chargeId, changeId, retryId or card
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    NotFound:
      description: not_found
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Busy:
      description: in_progress. Send the same request again
      headers: {Retry-After: {required: true, description: Seconds, schema: {type: integer}}}
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Gone:
      description: order_paid, order_refunded, order_canceled, order_expired, awaiting_deposit, too_many_attempts, too_many_refunds, needs_review, receipt_exists, too_many_receipts, card_unusable, subscription_order, subscription_ended, already_subscribed or nothing_owed
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    TooLarge:
      description: too_large. The body is over 64 KiB
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Refused:
      description: idempotency_mismatch, amount_mismatch, payment_key_used, bad_signature, refund_exceeds_balance, refund_refused, refunded_meanwhile, not_cash, receipt_refused, not_escrow, escrow_state, escrow_forbids_refund, register_at_gateway, delivery_refused, consent_out_of_window, subscription_state or credit_too_large
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Unknown:
      description: outcome_unknown. It settles by itself; send the same request again
      headers: {Retry-After: {required: true, description: Seconds, schema: {type: integer}}}
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    TryAgain:
      description: unavailable, or an answer of API Gateway's own. It says nothing about the money; send the same request again
      content:
        application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}
        application/json: {schema: {type: object, properties: {message: {type: string}}}}
  schemas:
    SearchField: {type: string, enum: [orderNo, reference, paymentKey, customerId, approvalNumber, amount, accountNumber, buyerName, buyerPhone, buyerEmail]}
    Found:
      type: object
      required: [text, searched, matches, more]
      properties:
        text: {type: string, description: The text without what was pasted around it}
        searched: {type: array, description: The fields that were searched. orderNo includes an attempt's id, items: {$ref: "#/components/schemas/SearchField"}}
        matches: {type: array, description: "Each order once, those that an id names exactly first", items: {$ref: "#/components/schemas/Match"}}
        more: {type: array, description: "The fields that have further orders, which GET /orders lists", items: {$ref: "#/components/schemas/SearchField"}}
        onlyAmountMatches: {type: boolean, description: "True if the text is a card's message and nothing was found at its time. The matches may be other people's orders"}
        subscriptions: {type: array, description: Those that have the text as their reference, items: {$ref: "#/components/schemas/Subscription"}}
        customerIds: {type: array, description: "The customers that the text names, whether they have an order, a card or a subscription", items: {type: string}}
    Match:
      type: object
      required: [field, exact, order]
      properties:
        field: {$ref: "#/components/schemas/SearchField"}
        exact: {type: boolean, description: False for a reference or a customer id that is spelt otherwise than the text}
        order: {$ref: "#/components/schemas/Order"}
    Role: {type: string, enum: [viewer, accountant, support, finance], description: viewer reads; accountant also reads statements; support reads and acts on orders and cases; finance does all}
    Member:
      type: object
      required: [email, addedAt]
      properties:
        email: {type: string}
        role: {$ref: "#/components/schemas/Role"}
        addedAt: {type: string, format: date-time}
        signedInAt: {type: string, format: date-time}
        refundLimit: {type: integer, description: "The most that the member may refund of one order without a second member. Absent if there is no limit"}
    Members:
      type: object
      required: [members]
      properties:
        members: {type: array, items: {$ref: "#/components/schemas/Member"}}
    AddMember:
      type: object
      required: [email, role]
      properties:
        email: {type: string, maxLength: 64}
        role: {$ref: "#/components/schemas/Role"}
        refundLimit: {type: integer, minimum: 0, maximum: 1000000000, description: "In won, for each order. With 0, every refund needs a second member. Left out, the limit stays as it is, and a new member has none"}
        noRefundLimit: {type: boolean, description: True lifts the member's limit}
        operator: {type: string, description: "Who is doing this, for the staff log"}
    NameMember:
      type: object
      required: [email]
      properties:
        email: {type: string}
        operator: {type: string, description: "Who is doing this, for the staff log"}
    Won: {type: integer, format: int64}
    Time: {type: string, format: date-time}
    Cursor: {type: string, nullable: true, description: Null on the last page}
    Gateway: {type: string, enum: [toss, nicepay, kakaopay]}
    OrderStatus: {type: string, enum: [OPEN, PROCESSING, WAITING_FOR_DEPOSIT, PAID, PARTIALLY_REFUNDED, REFUNDED, CANCELED, EXPIRED]}
    AttemptStatus: {type: string, enum: [READY, IN_PROGRESS, COMPLETED, FAILED, NET_CANCELING, NET_CANCELED, WAITING_FOR_DEPOSIT]}
    Finding: {type: string, enum: [returned, paid_by_hand, not_returned, same_account, done, not_done, noted]}
    Problem:
      type: object
      required: [status, code, title, detail]
      properties:
        status: {type: integer}
        code: {type: string, enum: [invalid_request, unauthorized, forbidden, payment_failed, payment_net_canceled, not_found, in_progress, order_paid, order_refunded, order_canceled, order_expired, awaiting_deposit, too_many_attempts, too_many_refunds, needs_review, too_large, idempotency_mismatch, amount_mismatch, payment_key_used, bad_signature, refund_exceeds_balance, refund_refused, refunded_meanwhile, registration_failed, card_unusable, subscription_order, subscription_ended, consent_out_of_window, already_subscribed, nothing_owed, subscription_state, credit_too_large, not_cash, receipt_exists, receipt_refused, too_many_receipts, not_escrow, escrow_state, escrow_forbids_refund, register_at_gateway, delivery_refused, outcome_unknown, unavailable]}
        title: {type: string}
        detail: {type: string}
        gatewayCode: {type: string}
        gatewayMessage: {type: string}
    CreateOrder:
      type: object
      additionalProperties: false
      required: [reference, amount, orderName]
      properties:
        reference: {type: string, maxLength: 128, description: The shop's own order id}
        amount: {type: integer, minimum: 1, maximum: 1000000000}
        orderName: {type: string, maxLength: 100}
        taxFreeAmount: {type: integer, minimum: 0}
        expiresInSeconds: {type: integer, minimum: 1, maximum: 2592000, description: "1800 if left out. A repeat may differ here; the first one stands"}
        depositWithinSeconds: {type: integer, minimum: 0, maximum: 7776000, description: "The longest that a virtual account stays open, from its issue. 7 days if left out, and 0 allows none"}
        returnUrl: {type: string, maxLength: 1000, description: "An http or https URL, or one with your app's own scheme"}
        customerId: {type: string, maxLength: 128, description: Your own id for the buyer}
        buyer:
          type: object
          additionalProperties: false
          description: >-
            Lets staff find the order when its buyer calls. Any text is accepted. Only a masked form and a keyed digest are stored. A repeat may
            type the same buyer differently, or leave a part out
          properties:
            name: {type: string, example: 홍길동}
            phone: {type: string, example: 010-1234-5678}
            email: {type: string, example: gildong@example.com}
        metadata: {type: object, maxProperties: 20, description: Keys of up to 40 characters, additionalProperties: {type: string, maxLength: 500}}
        methods:
          type: array
          description: >-
            The buttons of the hosted checkout, in this order. Left out or empty, all that PAYMENT_METHODS lists. A method that the stack
            cannot offer is not shown, and the order is refused if that leaves none
          items: {$ref: "#/components/schemas/PaymentMethod"}
    PaymentMethod:
      type: string
      description: A way to pay that a buyer can choose before the payment window opens
      enum: [card, kakaopay, naverpay, tosspay, payco, samsungpay, applepay, easy_pay, transfer, virtual_account, phone]
    Order:
      type: object
      required: [orderNo, reference, status, amount, taxFreeAmount, refundedAmount, orderName, createdAt, expiresAt, depositWithinSeconds, sequence, attempts, refunds, entries, cases]
      properties:
        orderNo: {type: string, example: SHOP-261231093000-1A2B}
        reference: {type: string}
        status: {$ref: "#/components/schemas/OrderStatus"}
        amount: {$ref: "#/components/schemas/Won"}
        taxFreeAmount: {$ref: "#/components/schemas/Won"}
        refundedAmount: {$ref: "#/components/schemas/Won"}
        orderName: {type: string}
        returnUrl: {type: string}
        metadata: {type: object, additionalProperties: {type: string}}
        createdAt: {$ref: "#/components/schemas/Time"}
        expiresAt: {$ref: "#/components/schemas/Time"}
        depositWithinSeconds: {type: integer}
        customerId: {type: string}
        buyer:
          type: object
          description: Masked
          properties:
            name: {type: string, example: 홍*동}
            phone: {type: string, example: 010-****-5678}
            email: {type: string, example: gi***@example.com}
        subscriptionId: {type: string, description: "Set on the order of a subscription's period, whose reference is subscriptionId/number. The order has the subscription's customerId and metadata"}
        credit:
          type: object
          description: The unused time that a change of plan took off another order. That much of this order cannot be refunded
          required: [orderNo, amount, taxFreeAmount]
          properties:
            orderNo: {type: string, description: The order whose price the credit lowered}
            amount: {$ref: "#/components/schemas/Won"}
            taxFreeAmount: {$ref: "#/components/schemas/Won"}
            pending: {type: boolean, description: "True until that order's charge is settled. The credit is dropped if the charge fails"}
        paidAt: {type: string, format: date-time, description: When the money that paid the order came in. A refund does not change it}
        cashReceipt: {$ref: "#/components/schemas/OrderReceipt"}
        cashReceiptDueBy: {type: string, format: date-time, description: "Set while a cash sale of 100,000 won or more has no valid receipt. The end of the fifth day after the payment"}
        escrow: {$ref: "#/components/schemas/Escrow"}
        sequence: {type: integer, description: That of the order's latest event}
        attempts: {type: array, items: {$ref: "#/components/schemas/Attempt"}}
        refunds: {type: array, items: {$ref: "#/components/schemas/Refund"}}
        entries: {type: array, description: "The ledger, in the order in which hanbeon learnt of each movement", items: {$ref: "#/components/schemas/Entry"}}
        cases: {type: array, items: {$ref: "#/components/schemas/Case"}}
        methods: {type: array, items: {$ref: "#/components/schemas/PaymentMethod"}}
        checkoutToken: {type: string, description: Only in the answer to POST /orders}
        checkoutUrl: {type: string, description: "The hosted checkout, to send the buyer to. It holds the token. Only in the answer to POST /orders"}
    CreatedOrder:
      allOf: [{$ref: "#/components/schemas/Order"}]
      required: [checkoutToken, checkoutUrl]
    Orders:
      type: object
      required: [orders, nextCursor]
      properties:
        from: {type: string, format: date-time, description: "The start of the request's range, as it was read"}
        to: {type: string, format: date-time, description: "The end of that range, which is not included"}
        orders: {type: array, items: {$ref: "#/components/schemas/Order"}}
        nextCursor: {$ref: "#/components/schemas/Cursor"}
    FailureReason:
      type: object
      description: Set with failedAt. The code is the gateway's or hanbeon's own, such as NO_ANSWER
      required: [code, message]
      properties:
        code: {type: string}
        message: {type: string}
    Attempt:
      type: object
      required: [pgOrderId, status, gateway, livemode]
      properties:
        pgOrderId: {type: string}
        status: {$ref: "#/components/schemas/AttemptStatus"}
        gateway: {$ref: "#/components/schemas/Gateway"}
        livemode: {type: boolean}
        paymentKey: {type: string}
        startedAt: {$ref: "#/components/schemas/Time"}
        method: {type: string}
        approvedAt: {$ref: "#/components/schemas/Time"}
        receiptUrl: {type: string}
        virtualAccount: {$ref: "#/components/schemas/VirtualAccount"}
        details: {$ref: "#/components/schemas/Details"}
        closing: {type: boolean, description: The virtual account is being closed}
        chosenMethod: {$ref: "#/components/schemas/PaymentMethod"}
        failedAt: {type: string, format: date-time, description: Set once the attempt has ended unpaid. It is when the attempt reached its gateway}
        failureReason: {$ref: "#/components/schemas/FailureReason"}
        gatewayCode: {type: string}
        gatewayMessage: {type: string}
        reversal: {$ref: "#/components/schemas/Reversal"}
        nextLookAt: {$ref: "#/components/schemas/Time"}
        waitingReason: {type: string, description: "Why the gateway will be asked again, as a sentence for staff. Its wording may change"}
        chargeId: {type: string, description: Set if the money comes from a saved card}
        cardId: {type: string}
        foreignOrderId: {type: string, description: "The other system's order id, if the payment key turned out to be one's"}
        refundBounced: {type: boolean, description: "True while a refund's bank transfer has not reached the buyer, until its case is resolved"}
    Payment:
      type: object
      description: An attempt, with as much of its order as the buyer may see
      required: [pgOrderId, status, gateway, livemode, orderNo, orderStatus, orderName, reference, amount]
      properties:
        pgOrderId: {type: string}
        status: {$ref: "#/components/schemas/AttemptStatus"}
        gateway: {$ref: "#/components/schemas/Gateway"}
        livemode: {type: boolean}
        paymentKey: {type: string}
        startedAt: {$ref: "#/components/schemas/Time"}
        method: {type: string}
        approvedAt: {$ref: "#/components/schemas/Time"}
        receiptUrl: {type: string}
        virtualAccount: {$ref: "#/components/schemas/VirtualAccount"}
        details: {$ref: "#/components/schemas/Details"}
        closing: {type: boolean, description: The virtual account is being closed}
        chosenMethod: {$ref: "#/components/schemas/PaymentMethod"}
        failedAt: {type: string, format: date-time, description: Set once the attempt has ended unpaid. It is when the attempt reached its gateway}
        failureReason: {$ref: "#/components/schemas/FailureReason"}
        gatewayCode: {type: string}
        gatewayMessage: {type: string}
        reversal: {$ref: "#/components/schemas/Reversal"}
        nextLookAt: {$ref: "#/components/schemas/Time"}
        waitingReason: {type: string, description: "Why the gateway will be asked again, as a sentence for staff. Its wording may change"}
        chargeId: {type: string}
        cardId: {type: string}
        refundBounced: {type: boolean, description: "True while a refund's bank transfer has not reached the buyer, until its case is resolved"}
        orderNo: {type: string}
        orderStatus: {$ref: "#/components/schemas/OrderStatus"}
        orderName: {type: string}
        reference: {type: string}
        amount: {$ref: "#/components/schemas/Won"}
        returnUrl: {type: string}
    Details:
      type: object
      description: What a receipt shows. Each field but kind is there only if the gateway gave it. Absent on attempts from the first release
      required: [kind]
      properties:
        kind: {type: string, enum: [card, easy_pay, transfer, virtual_account, phone, gift, other]}
        issuer: {type: string, description: "The Korean name of the card's company, or of a transfer's bank. A code that hanbeon does not know stands as it came"}
        cardNumber: {type: string, description: "Masked, in the gateway's own way"}
        approvalNumber: {type: string}
        installments: {type: integer, description: "Months, or 0 for a card that is paid at once"}
        easyPayProvider: {type: string, description: "The wallet's Korean name, the same at every gateway: 카카오페이, 네이버페이, 토스페이, 페이코, 삼성페이, 애플페이 and so on"}
        cardAmount: {type: integer, description: "What the card in a wallet paid. The three parts are there only if the gateway gave parts that add up to the amount, and a part of 0 is left out. Refunds do not lower them. They are never in confirm's answer"}
        walletAmount: {type: integer, description: "What the wallet's money or linked account paid. It includes Payco's points, and at NICEPAY any wallet's points"}
        pointAmount: {type: integer, description: "What the wallet's points or coupons paid. It is also counted in discountAmount"}
        discountAmount: {type: integer, description: The part of the amount that an issuer's or a wallet's promotion paid}
        partialRefundable: {type: boolean}
        cashReceipt: {$ref: "#/components/schemas/CashReceipt"}
        escrow: {type: boolean, description: "Only in an order. True if the payment is in escrow"}
    IssueCashReceipt:
      type: object
      additionalProperties: false
      required: [receiptId, type]
      properties:
        receiptId: {type: string, maxLength: 64, description: Your id for this request. Keep it for any later try}
        type: {$ref: "#/components/schemas/CashReceiptType"}
        number: {type: string, description: "A mobile number for personal, or a business number for business, as people type them. Leave it out for unidentified"}
    CancelCashReceipt:
      type: object
      additionalProperties: false
      required: [receiptId]
      properties:
        receiptId: {type: string, description: "That of the receipt, as the order's cashReceipt shows it"}
    CashReceiptType: {type: string, enum: [personal, business, unidentified], description: "소득공제, 지출증빙 or 자진발급"}
    OrderReceipt:
      type: object
      description: An order's cash receipt (현금영수증), whoever issued it
      required: [status, amount, issuedBy]
      properties:
        receiptId: {type: string, description: Set if hanbeon issued the receipt}
        status: {type: string, enum: [PENDING, ISSUED, FAILED, CANCELED], description: PENDING waits for the gateway or the tax office}
        amount: {type: integer, description: What the receipt stands for now}
        issuedBy: {type: string, enum: [hanbeon, gateway]}
        type: {$ref: "#/components/schemas/CashReceiptType"}
        maskedNumber: {type: string, example: 010-****-5678}
        issueNumber: {type: string}
        receiptUrl: {type: string}
        gatewayCode: {type: string, description: Why the receipt has failed}
        gatewayMessage: {type: string}
    RegisterDelivery:
      type: object
      additionalProperties: false
      required: [courier, trackingNumber]
      properties:
        courier: {type: string, description: The courier's Korean name or the gateway's code for it, example: CJ대한통운}
        trackingNumber: {type: string, description: Spaces and hyphens are dropped}
    Escrow:
      type: object
      required: [status]
      properties:
        status: {type: string, enum: [AWAITING_DEPOSIT, IN_PROGRESS, CANCEL_REQUESTED, CONFIRMED, CANCELED, UNTRACKED], description: UNTRACKED means that only the gateway's console shows the status}
        deliveryRegisteredAt: {type: string, format: date-time, description: When hanbeon first saw a delivery for every product}
        courier: {type: string, description: "The courier's code. Set, like the next two, if the delivery was registered through hanbeon"}
        courierName: {type: string}
        trackingNumber: {type: string}
        confirmedAt: {type: string, format: date-time, description: When hanbeon saw the confirmation}
    CashReceipt:
      type: object
      description: A cash receipt that the gateway issued for the payment. The order's cashReceipt has its status
      properties:
        type: {type: string, enum: [personal, business], description: 소득공제 or 지출증빙}
        issueNumber: {type: string}
        receiptUrl: {type: string}
    Notice:
      type: object
      description: The wording is Korean, and may change
      required: [result, title, message, facts, final, leave]
      properties:
        result: {type: string, enum: [paid, waiting, failed, pending, registered], description: Only a saved card is registered}
        code: {type: string}
        title: {type: string}
        message: {type: string}
        facts: {type: array, items: {type: object, required: [label, value], properties: {label: {type: string}, value: {type: string}}}}
        final: {type: boolean, description: False while an answer or a deposit is awaited that will change the notice}
        leave: {type: string, enum: [now, after_reading, never], description: When to go on to returnUrl with nothing pressed}
        payable: {type: boolean, description: "The order can still be paid, perhaps in another window, so even a final notice can change"}
        checkoutUrl: {type: string, description: "Only for an attempt of the hosted checkout, if the buyer can go on there. It then takes the place of returnUrl"}
        returnUrl: {type: string, description: "The shop's, with the result added"}
        receiptUrl: {type: string}
        cashReceiptOffer:
          type: object
          description: Set if the buyer can ask for a cash receipt, now or once the deposit has arrived
          required: [orderNo, when]
          properties:
            orderNo: {type: string}
            when: {type: string, enum: [now, after_deposit]}
    BuyerReceiptRequest:
      type: object
      required: [orderNo, receiptId, type, number]
      properties:
        orderNo: {type: string}
        receiptId: {type: string, maxLength: 58, description: The idempotency key. Make a random id for each submission of the form}
        type: {type: string, enum: [personal, business], description: "personal is 소득공제, and business is 지출증빙"}
        number: {type: string, description: "A mobile number or a business number, as the buyer typed it"}
    BuyerReceipt:
      type: object
      required: [status, amount]
      properties:
        status: {type: string, enum: [PENDING, ISSUED, FAILED, CANCELED]}
        amount: {type: integer}
    VirtualAccount:
      type: object
      required: [bank, bankCode, accountNumber]
      properties:
        bank: {type: string}
        bankCode: {type: string}
        accountNumber: {type: string}
        dueAt: {$ref: "#/components/schemas/Time"}
    Entry:
      type: object
      description: One movement of money. It never changes; a mistake is put right by a further entry
      required: [entryId, kind, amount, taxFreeAmount, at, via, sale, pgOrderId]
      properties:
        entryId: {type: string}
        kind: {type: string, enum: [charge, refund, return, deposit_reversal, correction]}
        amount: {type: integer, description: Negative for money going back}
        taxFreeAmount: {type: integer, description: "Signed like amount, and 0 where sale is false"}
        at: {$ref: "#/components/schemas/Time"}
        via: {type: string, enum: [gateway, manual]}
        sale: {type: boolean, description: "True for money that paid for the order, and for what gives that back"}
        reverses: {type: string, description: The entryId of the entry that this one undoes}
        pgOrderId: {type: string}
        refundId: {type: string}
        unconfirmed: {type: boolean, description: "Recorded on an operator's word that the gateway moved this money. Also set on a correction of such a refund"}
    Reversal:
      type: object
      description: Money found on an attempt that must not keep it
      required: [status, amount, owedAmount]
      properties:
        status: {type: string, enum: [PENDING, RETURNED, MANUAL]}
        amount: {type: integer, minimum: 0, description: What was charged}
        owedAmount: {type: integer, minimum: 0, description: What has yet to go back}
        chargedAt: {$ref: "#/components/schemas/Time"}
        returnedAt: {$ref: "#/components/schemas/Time"}
    Prepare:
      type: object
      additionalProperties: false
      required: [orderNo]
      properties:
        orderNo: {type: string}
        gateway: {type: string, enum: [toss, nicepay, kakaopay, auto], description: "With auto, the first that offers the method (a card, if none is given), is not paused, and has been answering lately. Left out, auto if there is a method, and otherwise the first for cards that is set up"}
        method: {$ref: "#/components/schemas/PaymentMethod"}
        abandonDeposit: {type: boolean, description: "Close the unfunded virtual account first. A later account keeps the first account's deadline, with at least 30 minutes to pay"}
    Prepared:
      description: Its gateway says which window it has
      oneOf:
        - $ref: "#/components/schemas/TossPrepared"
        - $ref: "#/components/schemas/NicePayPrepared"
        - $ref: "#/components/schemas/KakaoPayPrepared"
    TossPrepared:
      type: object
      required: [pgOrderId, attemptNumber, amount, orderName, gateway, window]
      properties:
        pgOrderId: {type: string}
        attemptNumber: {type: integer}
        amount: {$ref: "#/components/schemas/Won"}
        orderName: {type: string}
        gateway: {type: string, enum: [toss]}
        method: {$ref: "#/components/schemas/PaymentMethod"}
        window: {$ref: "#/components/schemas/TossWindow"}
    NicePayPrepared:
      type: object
      required: [pgOrderId, attemptNumber, amount, orderName, gateway, window]
      properties:
        pgOrderId: {type: string}
        attemptNumber: {type: integer}
        amount: {$ref: "#/components/schemas/Won"}
        orderName: {type: string}
        gateway: {type: string, enum: [nicepay]}
        method: {$ref: "#/components/schemas/PaymentMethod"}
        window: {$ref: "#/components/schemas/NicePayWindow"}
    KakaoPayPrepared:
      type: object
      required: [pgOrderId, attemptNumber, amount, orderName, gateway, window]
      properties:
        pgOrderId: {type: string}
        attemptNumber: {type: integer}
        amount: {$ref: "#/components/schemas/Won"}
        orderName: {type: string}
        gateway: {type: string, enum: [kakaopay]}
        method: {$ref: "#/components/schemas/PaymentMethod"}
        window: {$ref: "#/components/schemas/RedirectWindow"}
    RedirectWindow:
      type: object
      required: [redirect]
      properties:
        redirect:
          type: object
          description: Send the buyer to the address for their browser. It works once, for 15 minutes
          required: [desktop, mobile]
          properties:
            desktop: {type: string}
            mobile: {type: string}
            app: {type: string, description: For the web view of your own app}
    TossAmount:
      type: object
      required: [currency, value]
      properties:
        currency: {type: string, enum: [KRW]}
        value: {$ref: "#/components/schemas/Won"}
    TossWindow:
      type: object
      required: [clientKey, amount, request]
      properties:
        clientKey: {type: string}
        amount: {$ref: "#/components/schemas/TossAmount"}
        request: {$ref: "#/components/schemas/TossRequest"}
    TossRequest:
      type: object
      description: The argument of requestPayment. A widget key's has no amount, and the payment window also needs method
      required: [orderId, orderName, successUrl, failUrl]
      properties:
        orderId: {type: string}
        orderName: {type: string}
        successUrl: {type: string}
        failUrl: {type: string}
        taxFreeAmount: {$ref: "#/components/schemas/Won"}
        amount: {$ref: "#/components/schemas/TossAmount"}
    NicePayWindow:
      type: object
      required: [clientKey, amount, request]
      properties:
        clientKey: {type: string}
        amount: {$ref: "#/components/schemas/Won"}
        request: {$ref: "#/components/schemas/NicePayRequest"}
    NicePayRequest:
      type: object
      description: The argument of AUTHNICE.requestPay, which also needs method and fnError
      required: [clientId, orderId, amount, goodsName, returnUrl]
      properties:
        clientId: {type: string}
        orderId: {type: string}
        amount: {$ref: "#/components/schemas/Won"}
        goodsName: {type: string}
        returnUrl: {type: string}
        taxFreeAmt: {$ref: "#/components/schemas/Won"}
    Confirm:
      type: object
      description: What the gateway handed the browser. Other fields are ignored
      required: [orderId, amount]
      properties:
        orderId: {type: string, description: The pgOrderId}
        amount: {oneOf: [{type: integer}, {type: string, pattern: "^[0-9]+$"}]}
        paymentKey: {type: string, maxLength: 200, description: Toss}
        paymentType: {type: string, description: Toss. BRANDPAY is refused}
        tid: {type: string, description: NICEPAY}
        authResultCode: {type: string, description: NICEPAY}
        authToken: {type: string, description: NICEPAY}
        clientId: {type: string, description: NICEPAY}
        signature: {type: string, description: NICEPAY}
        pg_token: {type: string, maxLength: 200, description: Kakao Pay}
    Confirmed:
      type: object
      required: [orderNo, pgOrderId, status, amount, paymentKey, method]
      properties:
        orderNo: {type: string}
        pgOrderId: {type: string}
        status: {type: string, enum: [COMPLETED, WAITING_FOR_DEPOSIT]}
        amount: {$ref: "#/components/schemas/Won"}
        paymentKey: {type: string}
        method: {type: string, description: The gateway's own word}
        approvedAt: {$ref: "#/components/schemas/Time"}
        receiptUrl: {type: string}
        virtualAccount: {$ref: "#/components/schemas/VirtualAccount"}
        details: {$ref: "#/components/schemas/Details"}
    CreateRefund:
      type: object
      additionalProperties: false
      required: [refundId, amount, reason]
      properties:
        refundId: {type: string, maxLength: 64, description: "Unique in the order, and not starting with gateway:"}
        amount: {type: integer, minimum: 1, maximum: 1000000000}
        reason: {type: string, maxLength: 200}
        taxFreeAmount: {type: integer, minimum: 0, description: "Required while both taxable and tax-free money are left, unless the refund takes all of it"}
        operator: {type: string, maxLength: 64, description: Required with manual}
        refundAccount: {$ref: "#/components/schemas/RefundAccount"}
        manual: {type: boolean, description: Only record money that was returned outside the gateway}
        expectedRefundedAmount:
          type: integer
          minimum: 0
          description: >-
            The order's refundedAmount when you decided on this refund. If the total differs after a look-up at the gateway, the answer is 422 refunded_meanwhile.
            If the look-up gets no answer, the answer is 503, but a manual refund is checked against the stored total. A repeat of a stored refundId ignores this field
    TakeBack:
      type: object
      additionalProperties: false
      required: [refundId, operator, reason]
      properties:
        refundId: {type: string}
        operator: {type: string, maxLength: 64}
        reason: {type: string, maxLength: 200}
    RefundAccount:
      type: object
      description: Required to refund a deposit, and sent to NICEPAY for a transfer or a phone payment too. Never logged or returned, and erased once the refund has settled
      additionalProperties: false
      required: [bank, accountNumber, holderName]
      properties:
        bank: {type: string, description: "The bank's Korean name, or either gateway's code for it, such as 우리은행, 20 or 020"}
        accountNumber: {type: string, description: "Up to 20 digits, or 16 at NICEPAY. Hyphens and spaces are dropped"}
        holderName: {type: string, maxLength: 60, description: Up to 10 bytes of UTF-8 at NICEPAY}
    Refund:
      type: object
      required: [refundId, status, source, amount, taxFreeAmount, reason, requestedAt]
      properties:
        refundId: {type: string}
        status: {type: string, enum: [IN_PROGRESS, COMPLETED, FAILED]}
        source: {type: string, enum: [api, gateway, manual]}
        amount: {$ref: "#/components/schemas/Won"}
        requestedAmount: {type: integer, description: "Set if a full refund found that a console refund had taken part of the money. amount is then what moved"}
        taxFreeAmount: {$ref: "#/components/schemas/Won"}
        reason: {type: string}
        operator: {type: string}
        requestedAt: {$ref: "#/components/schemas/Time"}
        refundedAt: {$ref: "#/components/schemas/Time"}
        gatewayCode: {type: string}
        gatewayMessage: {type: string}
        unconfirmed: {type: boolean, description: "Only in an order. True while an operator says that the gateway paid this refund, and no look-up has shown that"}
        refundAccount:
          type: object
          description: Only in an order, for a refund that the gateway was asked to send to a bank account
          required: [bank, lastDigits]
          properties:
            bank: {type: string, description: The bank's Korean name}
            lastDigits: {type: string, maxLength: 4}
        bounced: {type: boolean, description: "Only in an order. True while a refund_bounced case is open, and this refund's transfer may be the one that failed. Its status stays COMPLETED"}
    Event:
      description: Its type says which it is. Also the body that is posted to EVENTS_URL
      oneOf:
        - $ref: "#/components/schemas/OrderEvent"
        - $ref: "#/components/schemas/CardEvent"
        - $ref: "#/components/schemas/SubscriptionEvent"
        - $ref: "#/components/schemas/PingEvent"
    OrderEvent:
      type: object
      required: [id, type, timestamp, data]
      properties:
        id: {type: string}
        type: {type: string, enum: [payment.completed, payment.failed, payment.abandoned, payment.net_canceled, payment.reversed, payment.waiting_for_deposit, payment.deposit_reversed, refund.completed, refund.failed, refund.taken_back, refund.bounced, cash_receipt.issued, cash_receipt.failed, escrow.confirmed, escrow.cancel_requested, order.canceled, order.expired]}
        timestamp: {$ref: "#/components/schemas/Time"}
        data: {$ref: "#/components/schemas/EventData"}
    CardEvent:
      type: object
      required: [id, type, timestamp, data]
      properties:
        id: {type: string}
        type: {type: string, enum: [card.registered, card.failed, card.restored, card.deletion_reported, card.deleted]}
        timestamp: {$ref: "#/components/schemas/Time"}
        data: {type: object, required: [card], properties: {card: {$ref: "#/components/schemas/Card"}}}
    SubscriptionEvent:
      type: object
      required: [id, type, timestamp, data]
      properties:
        id: {type: string}
        type: {type: string, enum: [subscription.upcoming, subscription.renewed, subscription.payment_failed, subscription.payment_delayed, subscription.updated, subscription.ended]}
        timestamp: {$ref: "#/components/schemas/Time"}
        data: {type: object, required: [subscription], properties: {subscription: {$ref: "#/components/schemas/Subscription"}}}
    PingEvent:
      type: object
      required: [id, type, timestamp, data]
      properties:
        id: {type: string}
        type: {type: string, enum: [ping]}
        timestamp: {$ref: "#/components/schemas/Time"}
        data: {type: object, description: "The doctor's test event is about nothing, so ignore this", additionalProperties: true}
    EventData:
      type: object
      required: [orderNo, reference, sequence, orderStatus, amount, refundedAmount, livemode, paid]
      properties:
        orderNo: {type: string}
        reference: {type: string}
        sequence: {type: integer}
        orderStatus: {$ref: "#/components/schemas/OrderStatus"}
        amount: {$ref: "#/components/schemas/Won"}
        refundedAmount: {$ref: "#/components/schemas/Won"}
        livemode: {type: boolean}
        pgOrderId: {type: string}
        refundId: {type: string}
        reversibleUntil: {type: string, format: date-time, description: Until when a bank may undo this deposit}
        paid: {type: boolean, description: "True while the shop holds money for the order: PAID or PARTIALLY_REFUNDED"}
        customerId: {type: string}
        metadata: {type: object, additionalProperties: {type: string}}
        subscriptionId: {type: string, description: Set on the order of a subscription's period}
        receiptId: {type: string, description: Set if the event is about a cash receipt that hanbeon issued}
        refundAmount: {type: integer, description: That of the refund that refundId names}
        gatewayCode: {type: string, description: "Why the attempt or the refund ended unpaid. hanbeon's own codes include DEPOSIT_NOT_ALLOWED, DEPOSIT_AMOUNT_MISMATCH, and DEPOSIT_RETURNED for a deposit that was refunded in the gateway's console before hanbeon saw it"}
        gatewayMessage: {type: string}
    Events:
      type: object
      required: [events, nextCursor]
      properties:
        events: {type: array, items: {$ref: "#/components/schemas/Event"}}
        nextCursor: {$ref: "#/components/schemas/Cursor"}
        undelivered: {type: array, items: {type: integer}, description: "For one order or subscription, the sequences that the shop has not accepted"}
    CheckRestore:
      type: object
      additionalProperties: false
      properties:
        renewals: {type: object, additionalProperties: {type: string}, description: "For the pgOrderId of a charge that needs a decision, the id of the subscription that it renewed"}
        oneOff: {type: array, items: {type: string}, description: The pgOrderIds of such charges that renewed no subscription in the backup}
        payments:
          type: array
          maxItems: 64
          description: Payments that were approved or canceled in the lost interval at a gateway that has no list, from that gateway's own console
          items:
            type: object
            additionalProperties: false
            required: [gateway, paymentKey]
            properties:
              gateway: {$ref: "#/components/schemas/Gateway"}
              paymentKey: {type: string}
    FinishRestore:
      type: object
      additionalProperties: false
      required: [operator, reentered]
      properties:
        operator: {type: string, maxLength: 64}
        reentered: {type: boolean, description: "Must be true. It says that the lost refund ids, cancels and deletions have been sent again, and that the cash receipts at a gateway with no list of them have been compared"}
        checkedByHand: {type: array, items: {$ref: "#/components/schemas/Gateway"}, description: "Gateways that will not answer, and whose payments you have compared by hand"}
    Restore:
      type: object
      required: [status, working, lists, adopted, unrecorded, lostRefunds, returns]
      properties:
        status: {type: string, enum: [NOT_RESTORED, HOLDING, FINISHED]}
        backupAt: {type: string, format: date-time, description: The start of the lost interval. It is the last run of reconcile before the backup}
        noticedAt: {type: string, format: date-time, description: When the stack first used this table. Records from before then are on hold}
        lostUntil: {type: string, format: date-time, description: "The end of the lost interval, before which the hold cannot be lifted"}
        finishedAt: {type: string, format: date-time}
        operator: {type: string}
        working: {type: boolean, description: Another check would get further}
        blocker: {type: string, description: Why the hold cannot be lifted yet}
        lists: {type: array, items: {$ref: "#/components/schemas/RestoreList"}}
        adopted: {type: integer, description: How many lost payments are recorded again}
        unrecorded:
          type: object
          description: The payments that keep the hold from being lifted
          required: [count, first]
          properties:
            count: {type: integer}
            first: {type: array, maxItems: 500, items: {$ref: "#/components/schemas/UnrecordedPayment"}}
        lostRefunds: {$ref: "#/components/schemas/HeldMoney"}
        returns: {$ref: "#/components/schemas/HeldMoney"}
    RestoreList:
      type: object
      description: How far a gateway's transaction list has been read
      required: [gateway, through]
      properties:
        gateway: {$ref: "#/components/schemas/Gateway"}
        through: {type: string, format: date-time}
        error: {type: string}
        noList: {type: boolean, description: "The gateway has no list. Only the windows that the backup knows were looked up, so name its other payments in a check"}
    UnrecordedPayment:
      type: object
      required: [gateway, pgOrderId, paymentKey, state]
      properties:
        gateway: {$ref: "#/components/schemas/Gateway"}
        pgOrderId: {type: string}
        paymentKey: {type: string}
        state: {type: string, enum: [unchecked, waiting, needs_decision, needs_refund]}
        detail: {type: string}
        amount: {type: integer, format: int64}
        approvedAt: {type: string, format: date-time}
        candidates:
          type: array
          description: Up to ten subscriptions that were due when the charge was made
          items:
            type: object
            required: [subscriptionId, customerId, reference, amount]
            properties:
              subscriptionId: {type: string}
              customerId: {type: string}
              reference: {type: string}
              amount: {type: integer, format: int64}
    HeldMoney:
      type: object
      description: As `lostRefunds`, the refunds of the lost interval that have no refundId. As `returns`, the unwanted money that goes back once the hold is lifted
      required: [count, first]
      properties:
        count: {type: integer}
        first:
          type: array
          maxItems: 500
          items:
            type: object
            required: [orderNo, amount, at]
            properties:
              orderNo: {type: string}
              amount: {type: integer, format: int64}
              at: {type: string, format: date-time}
              reason: {type: string}
    Resend:
      type: object
      additionalProperties: false
      properties:
        sequence: {type: integer, description: Defaults to all}
    Case:
      type: object
      description: Belongs to an order, a card or a subscription, so exactly one of orderNo, cardId and subscriptionId is set
      required: [number, kind, detail, openedAt]
      properties:
        orderNo: {type: string}
        cardId: {type: string}
        subscriptionId: {type: string}
        number: {type: integer}
        kind: {type: string, enum: [stray_money, foreign_payment, ambiguous_refund, late_refund, short_refund, refund_bounced, refund_failed, overdue, balance_mismatch, tax_free_mismatch, undelivered_event, merchant_changed, audit_difference, unrecorded_payment, receipt_unknown, receipt_failed, receipt_too_large, receipt_too_small, escrow_cancel_requested, escrow_undelivered, card_account, key_not_deleted, import_key_refused, missed_periods, notice_undelivered, price_rise_lapsed]}
        pgOrderId: {type: string}
        detail: {type: string}
        openedAt: {$ref: "#/components/schemas/Time"}
        findings: {type: array, description: "The findings of assessment.options. Present while the case is open, and empty if the case must wait", items: {$ref: "#/components/schemas/Finding"}}
        assessment: {$ref: "#/components/schemas/Assessment"}
        closedAt: {$ref: "#/components/schemas/Time"}
        resolution: {$ref: "#/components/schemas/Resolution"}
        transferAmount: {type: integer, minimum: 1, description: "Set if the case was resolved as paid_by_hand. The operator must send this sum to the buyer, once"}
    Assessment:
      type: object
      description: What is known about an open case's money, and what may safely be done about it. It is worked out on every read
      required: [situation, heldAmount, owedAmount, advice, options]
      properties:
        situation:
          type: string
          description: Selects the advice. A case whose advice never depends on the money has its kind as its situation
          enum: [charge_unknown, deposit_unknown, cancel_pending, return_unknown, return_in_doubt, return_refused, refund_unknown, refund_disproved, refund_may_land, refund_in_sum, refund_owed, overpaid, nothing_at_stake, balance_mismatch, audit_difference, unrecorded_payment, late_refund, short_refund, refund_bounced, foreign_payment, tax_free_mismatch, gateway_receipt_too_large, escrow_refunded_by_hand, receipt_unknown, receipt_failed, receipt_too_large, receipt_too_small, escrow_cancel_requested, escrow_undelivered, card_account, key_not_deleted, import_key_refused, missed_periods, notice_undelivered, price_rise_lapsed, undelivered_event, event_retried]
        heldAmount: {type: integer, description: What the gateway held for the case's payment when it last answered}
        owedAmount: {type: integer, description: What the buyer is known to be owed}
        unknown: {type: string, enum: [whether_charged, whether_deposited, whether_returned, whether_refunded], description: The question that the gateway has not answered}
        advice: {type: string, description: What to do. Its wording may change}
        options: {type: array, description: The findings that are safe now. Empty if the case must wait, items: {$ref: "#/components/schemas/Option"}}
    Option:
      type: object
      description: A finding, with what it would do
      required: [finding, effect, description]
      properties:
        finding: {$ref: "#/components/schemas/Finding"}
        effect: {type: string, enum: [closes_case, ends_attempt, records_return, records_transfer, completes_refund, fails_refund, takes_back_refund, drops_refund, records_receipt_call, retries_receipt_call, drops_events, links_accounts, forgets_key]}
        transferAmount: {type: integer, minimum: 1, description: Only with paid_by_hand. The sum that the operator must then send to the buyer}
        description: {type: string, description: Its wording may change}
    Cases:
      type: object
      required: [cases, nextCursor]
      properties:
        cases: {type: array, items: {$ref: "#/components/schemas/Case"}}
        nextCursor: {$ref: "#/components/schemas/Cursor"}
    Resolution:
      type: object
      additionalProperties: false
      required: [finding, operator, reason]
      properties:
        finding: {$ref: "#/components/schemas/Finding"}
        operator: {type: string, maxLength: 64}
        reason: {type: string, maxLength: 200}
    KeysHash: {type: string, pattern: "^[0-9a-f]{12}$", description: A hash of a client key and its secret key}
    PauseGateway:
      type: object
      additionalProperties: false
      properties:
        operator: {type: string, maxLength: 64}
        reason: {type: string, maxLength: 200}
    Gateways:
      type: object
      required: [gateways]
      properties:
        gateways: {type: array, items: {$ref: "#/components/schemas/GatewayState"}}
    GatewayState:
      type: object
      required: [gateway, title, setUp, usable, answering, condition, caseWaits, paused, methods, soleFor]
      properties:
        gateway: {$ref: "#/components/schemas/Gateway"}
        title: {type: string, description: Its name in Korean}
        setUp: {type: boolean, description: It has keys}
        usable: {type: boolean, description: "Its keys are well formed, and are not test keys on a live stack"}
        mode: {type: string, enum: [live, test]}
        answering: {type: boolean, description: "False while the condition is failing, or recent calls for several orders have failed. It is true for a gateway that was never called, so read condition"}
        condition:
          type: string
          enum: [answering, unsteady, failing, quiet, unseen]
          description: >-
            failing: a call failed, and no answer has been seen since. unsteady: it answers, but a call failed within the last hour, or caseWaits.
            answering: it answered within the last 30 minutes. quiet: its last answer is older. unseen: neither an answer nor a failure is on record.
        lastAnswerAt: {$ref: "#/components/schemas/Time"}
        lastFailure:
          type: object
          description: The latest call that got no usable answer. A declined payment is an answer
          required: [at, kind]
          properties:
            at: {$ref: "#/components/schemas/Time"}
            kind: {type: string, enum: [no_reply, keys_refused, throttled, error]}
            gatewayCode: {type: string}
        caseWaits: {type: boolean, description: A case is open because the gateway does not answer about an order}
        paused: {type: boolean}
        pausedBy: {type: string}
        pausedAt: {$ref: "#/components/schemas/Time"}
        pauseReason: {type: string}
        methods: {type: array, description: The hosted checkout's methods that it can open, items: {$ref: "#/components/schemas/PaymentMethod"}}
        soleFor: {type: array, description: Those of them that no other gateway takes over while it is paused, items: {$ref: "#/components/schemas/PaymentMethod"}}
    MerchantAccounts:
      type: object
      required: [accounts, changes]
      properties:
        accounts: {type: array, items: {$ref: "#/components/schemas/MerchantAccount"}}
        changes: {type: array, items: {$ref: "#/components/schemas/KeyChange"}}
    MerchantAccount:
      type: object
      required: [gateway, use, keys, livemode]
      properties:
        gateway: {$ref: "#/components/schemas/Gateway"}
        use: {type: string, enum: [payments, cards], description: Whether new payments or new saved cards use these keys}
        keys: {$ref: "#/components/schemas/KeysHash"}
        livemode: {type: boolean}
    KeyChange:
      type: object
      required: [gateway, oldKeys, newKeys, status, checkedAt]
      properties:
        gateway: {$ref: "#/components/schemas/Gateway"}
        oldKeys: {$ref: "#/components/schemas/KeysHash"}
        newKeys: {$ref: "#/components/schemas/KeysHash"}
        status:
          type: string
          enum: [proven, disproved, unknown, unproven, declared]
          description: >-
            Whether both belong to one merchant account. A look-up of a payment of the old keys gives proven or disproved, or unknown while
            it has no answer. With no such payment it is unproven, or declared after a finding same_account
        pgOrderId: {type: string, description: The payment that proved or disproved it}
        checkedAt: {type: string, format: date-time}
        declared: {$ref: "#/components/schemas/Decision"}
        takenBack: {$ref: "#/components/schemas/Decision"}
    Decision:
      type: object
      description: Empty for a finding that an earlier release stored
      properties:
        operator: {type: string}
        reason: {type: string}
        at: {type: string, format: date-time}
    TakeBackSameAccount:
      type: object
      additionalProperties: false
      required: [gateway, oldKeys, newKeys, operator, reason]
      properties:
        gateway: {$ref: "#/components/schemas/Gateway"}
        oldKeys: {$ref: "#/components/schemas/KeysHash"}
        newKeys: {$ref: "#/components/schemas/KeysHash"}
        operator: {type: string, maxLength: 64}
        reason: {type: string, maxLength: 200}
    CardStatus: {type: string, enum: [PENDING, ACTIVE, FAILED, DELETED]}
    CreateCard:
      type: object
      additionalProperties: false
      required: [reference, customerId]
      properties:
        reference: {type: string, maxLength: 128, description: The shop's own id for this registration}
        customerId: {type: string, maxLength: 128}
        returnUrl: {type: string, maxLength: 1000}
    ImportCard:
      type: object
      additionalProperties: false
      required: [reference, customerId, billingKey, customerKey]
      properties:
        reference: {type: string, maxLength: 128, description: The shop's own id for this card}
        customerId: {type: string, maxLength: 128}
        billingKey: {type: string, description: Never logged or returned}
        customerKey: {type: string, description: Exactly the one that the billing key was issued for}
        cardNumber: {type: string, description: Masked}
        issuer: {type: string}
        replaceKeys: {type: boolean, description: "Corrects the keys of the card that has this reference, if that card is ACTIVE and has never paid"}
    CheckImport:
      type: object
      additionalProperties: false
      required: [members]
      properties:
        replaceKeys: {type: boolean, description: "Take keys that differ from an earlier import's as a correction, and not as a problem"}
        members:
          type: array
          maxItems: 100
          items:
            type: object
            description: The fields of ImportCard and CreateSubscription that import one member
            additionalProperties: false
            required: [reference, customerId, billingKey, customerKey, amount, orderName, interval, paidThrough]
            properties:
              reference: {type: string}
              customerId: {type: string}
              billingKey: {type: string}
              customerKey: {type: string}
              amount: {type: integer}
              taxFreeAmount: {type: integer}
              orderName: {type: string}
              interval: {$ref: "#/components/schemas/Interval"}
              paidThrough: {type: string}
              billingDay: {type: integer}
              product: {type: string}
    ImportCheck:
      type: object
      required: [livemode, members]
      properties:
        livemode: {type: boolean, description: Whether the keys for saved cards are live}
        members:
          type: array
          description: In the order of the request. A member with no subscriptionId and no problems can be imported
          items:
            type: object
            properties:
              subscriptionId: {type: string, description: Set if the member is already imported}
              cardId: {type: string, description: Set if the billing key is already a card. Create the subscription on that card}
              replaceKeysOf: {type: string, description: "The reference of that card, if it must first be imported again with replaceKeys"}
              otherReferences: {type: array, items: {type: string}, description: The references of the customer's other live subscriptions}
              problems:
                type: array
                items:
                  type: object
                  required: [field, detail]
                  properties:
                    field: {type: string}
                    detail: {type: string}
    Card:
      type: object
      required: [cardId, reference, customerId, status, gateway, livemode, createdAt, sequence]
      properties:
        cardId: {type: string}
        reference: {type: string}
        customerId: {type: string}
        subscriptionId: {type: string, description: "Set if the member registered the card on a hosted page. hanbeon attaches such a card itself, and emits no card.registered"}
        status: {$ref: "#/components/schemas/CardStatus"}
        gateway: {$ref: "#/components/schemas/Gateway"}
        livemode: {type: boolean}
        returnUrl: {type: string}
        details: {$ref: "#/components/schemas/Details"}
        gatewayCode: {type: string, description: "Why the card is FAILED, or was found deleted at the gateway"}
        gatewayMessage: {type: string}
        createdAt: {$ref: "#/components/schemas/Time"}
        registeredAt: {$ref: "#/components/schemas/Time"}
        deletedAt: {$ref: "#/components/schemas/Time"}
        deletionReportedAt: {type: string, format: date-time, description: "When a webhook said that its key is deleted. Only a charge can prove that"}
        sequence: {type: integer, description: "That of the card's latest event"}
        cases: {type: array, items: {$ref: "#/components/schemas/Case"}, description: "Absent if there are none, and in events"}
    CreatedCard:
      type: object
      required: [cardId, reference, customerId, status, gateway, livemode, createdAt, sequence, checkoutToken, window]
      properties:
        cardId: {type: string}
        reference: {type: string}
        customerId: {type: string}
        status: {$ref: "#/components/schemas/CardStatus"}
        gateway: {$ref: "#/components/schemas/Gateway"}
        livemode: {type: boolean}
        returnUrl: {type: string}
        details: {$ref: "#/components/schemas/Details"}
        gatewayCode: {type: string}
        gatewayMessage: {type: string}
        createdAt: {$ref: "#/components/schemas/Time"}
        registeredAt: {$ref: "#/components/schemas/Time"}
        deletedAt: {$ref: "#/components/schemas/Time"}
        deletionReportedAt: {$ref: "#/components/schemas/Time"}
        sequence: {type: integer}
        checkoutToken: {type: string}
        window: {$ref: "#/components/schemas/CardWindow"}
    CardWindow:
      type: object
      required: [clientKey, customerKey, request]
      properties:
        clientKey: {type: string}
        customerKey: {type: string}
        request: {$ref: "#/components/schemas/CardRequest"}
    CardRequest:
      type: object
      description: The argument of Toss's requestBillingAuth
      required: [method, successUrl, failUrl]
      properties:
        method: {type: string, enum: [CARD]}
        successUrl: {type: string}
        failUrl: {type: string}
    Cards:
      type: object
      required: [cards, nextCursor]
      properties:
        cards: {type: array, items: {$ref: "#/components/schemas/Card"}}
        nextCursor: {$ref: "#/components/schemas/Cursor"}
    ConfirmCard:
      type: object
      description: What the window handed the browser. Other fields are ignored
      required: [authKey, customerKey]
      properties:
        authKey: {type: string, maxLength: 300}
        customerKey: {type: string}
    Charge:
      type: object
      additionalProperties: false
      required: [chargeId, cardId]
      properties:
        chargeId: {type: string, maxLength: 64, description: Unique in the order}
        cardId: {type: string}
    SubscriptionStatus: {type: string, enum: [PENDING, ACTIVE, PAST_DUE, PAUSED, ENDED], description: "PENDING has paid nothing yet. To decide on access, read entitled"}
    Interval: {type: string, enum: [week, month, year]}
    When: {type: string, enum: [period_end, now]}
    CreateJoin:
      type: object
      description: A hosted join. The buyer accepts the terms and registers a card on hanbeon's page
      additionalProperties: false
      required: [customerId, product, returnUrl, amount, orderName, interval]
      properties:
        reference:
          type: string
          maxLength: 128
          description: >-
            The shop's own id for this subscription. Left out, it is the subscriptionId, and a repeat gives the customer's unfinished join of the
            last hour if that has the same terms
        customerId: {type: string, maxLength: 128, description: Your own id for the member}
        product: {type: string, maxLength: 64, description: Your own name for what is subscribed to. A customer has at most one live subscription to a product}
        returnUrl: {type: string, maxLength: 1000, description: Where the buyer goes from the join's page}
        amount: {type: integer, minimum: 100, maximum: 1000000000, description: "If the member registers a bank account, Toss declines a charge under 200 won"}
        orderName: {type: string, maxLength: 100}
        interval: {$ref: "#/components/schemas/Interval"}
        trialDays: {type: integer, minimum: 0, maximum: 30, description: "Free days, from the card's registration to the first charge"}
        taxFreeAmount: {type: integer, minimum: 0}
        metadata: {type: object, maxProperties: 20, description: Keys of up to 40 characters, additionalProperties: {type: string, maxLength: 500}}
    CreateSubscription:
      type: object
      description: A subscription on a saved card
      additionalProperties: false
      required: [reference, cardId, amount, orderName, interval]
      properties:
        reference: {type: string, maxLength: 128, description: The shop's own id for this subscription}
        cardId: {type: string}
        amount: {type: integer, minimum: 100, maximum: 1000000000}
        orderName: {type: string, maxLength: 100}
        interval: {$ref: "#/components/schemas/Interval"}
        startsAt: {type: string, format: date-time, description: "The first charge, and the anchor of all later ones. Now if left out. Not in the past, and at most two years off"}
        product: {type: string, maxLength: 64, description: As in a hosted join}
        paidThrough:
          type: string
          description: >-
            For an import, in place of startsAt. The end of the time that was paid elsewhere, and the time of the first charge. It must be in the future.
            A bare date is the last paid day, so the charge is at 10:00 KST on the next day
        billingDay: {type: integer, minimum: 1, maximum: 31, description: "With paidThrough, the day of the month of later charges. A shorter month uses its last day"}
        taxFreeAmount: {type: integer, minimum: 0}
        metadata: {type: object, maxProperties: 20, description: Keys of up to 40 characters, additionalProperties: {type: string, maxLength: 500}}
    Subscription:
      type: object
      description: An event leaves out openCharge, priceChange and periods
      required: [subscriptionId, reference, customerId, cardId, status, entitled, livemode, amount, taxFreeAmount, orderName, interval, currentPlan, createdAt, startsAt, sequence]
      properties:
        subscriptionId: {type: string}
        reference: {type: string}
        customerId: {type: string}
        product: {type: string}
        cardId: {type: string, description: Empty until a hosted join has its card}
        status: {$ref: "#/components/schemas/SubscriptionStatus"}
        entitled: {type: boolean, description: Whether the member should have the service now. Every change of it emits an event}
        livemode: {type: boolean}
        amount: {type: integer, description: "The present price. In subscription.upcoming, that of the coming charge"}
        taxFreeAmount: {$ref: "#/components/schemas/Won"}
        orderName: {type: string}
        interval: {$ref: "#/components/schemas/Interval"}
        currentPlan:
          type: object
          description: The plan that the member has now. It differs from the four fields above only in subscription.upcoming, where those show the coming charge
          required: [amount, taxFreeAmount, orderName, interval]
          properties:
            amount: {$ref: "#/components/schemas/Won"}
            taxFreeAmount: {$ref: "#/components/schemas/Won"}
            orderName: {type: string}
            interval: {$ref: "#/components/schemas/Interval"}
        metadata: {type: object, additionalProperties: {type: string}}
        createdAt: {$ref: "#/components/schemas/Time"}
        startsAt: {$ref: "#/components/schemas/Time"}
        paidThrough: {type: string, format: date-time, description: "The end of the latest period that is paid"}
        nextChargeAt: {type: string, format: date-time, description: "Absent if no charge is planned"}
        nextAmount: {type: integer, description: The amount of the charge at nextChargeAt}
        lastTryAt: {type: string, format: date-time, description: "While PAST_DUE, the last scheduled try. The subscription ends if that is declined too"}
        pausesAt: {type: string, format: date-time, description: The start of a pause that is planned or has begun}
        resumesAt: {type: string, format: date-time, description: "The end of that pause, if it has a date"}
        cancel: {$ref: "#/components/schemas/When"}
        endsAt: {type: string, format: date-time, description: "When it will end unless it is resumed, or gets a new card"}
        endedAt: {$ref: "#/components/schemas/Time"}
        endReason: {type: string, enum: [canceled, payment_failed, never_started], description: "never_started is a join that was unpaid after 24 hours, or that a new join replaced"}
        orderNo: {type: string, description: "That of the latest period that has an order"}
        gatewayCode: {type: string, description: "Why the latest try at the unpaid period failed"}
        gatewayMessage: {type: string}
        sequence: {type: integer, description: "That of the subscription's latest event"}
        cases: {type: array, items: {$ref: "#/components/schemas/Case"}, description: "Absent if there are none, and in events"}
        openCharge: {type: string, description: "The pgOrderId of a charge whose outcome is unknown"}
        priceChange: {$ref: "#/components/schemas/PriceChange"}
        periods: {type: array, description: "The latest 120 that have an order, oldest first", items: {$ref: "#/components/schemas/Period"}}
        url: {type: string, description: "The page of a hosted join. Only in the answer to POST /subscriptions"}
    PriceChange:
      type: object
      description: A price or a plan that starts with a later period
      required: [amount, taxFreeAmount, orderName, interval, startsAt]
      properties:
        amount: {$ref: "#/components/schemas/Won"}
        taxFreeAmount: {$ref: "#/components/schemas/Won"}
        orderName: {type: string}
        interval: {$ref: "#/components/schemas/Interval"}
        startsAt: {type: string, format: date-time, description: "With a pause that has no end, this is the pause's start, and the change waits for the resume"}
        consentedAt: {$ref: "#/components/schemas/Time"}
    Period:
      type: object
      required: [number, startsAt, endsAt, orderNo, paid]
      properties:
        number: {type: integer, description: "From 1"}
        startsAt: {$ref: "#/components/schemas/Time"}
        endsAt: {$ref: "#/components/schemas/Time"}
        orderNo: {type: string}
        paid: {type: boolean, description: "A refund does not change it"}
    Subscriptions:
      type: object
      required: [subscriptions, nextCursor]
      properties:
        subscriptions: {type: array, items: {$ref: "#/components/schemas/Subscription"}}
        nextCursor: {$ref: "#/components/schemas/Cursor"}
    CancelSubscription:
      type: object
      additionalProperties: false
      required: [when]
      properties:
        when: {$ref: "#/components/schemas/When"}
    ChangeCard:
      type: object
      additionalProperties: false
      required: [cardId]
      properties:
        cardId: {type: string}
    ChangePrice:
      type: object
      additionalProperties: false
      required: [amount]
      properties:
        amount: {type: integer, minimum: 100, maximum: 1000000000}
        taxFreeAmount: {type: integer, minimum: 0, description: Required if only a part of the present price is tax-free}
        consentedAt: {type: string, format: date-time, description: "When the buyer agreed. Required for a rise"}
    ChangePlan:
      description: Its when says which it is
      oneOf:
        - $ref: "#/components/schemas/ChangePlanNow"
        - $ref: "#/components/schemas/ChangePlanAtPeriodEnd"
    ChangePlanNow:
      type: object
      additionalProperties: false
      required: [changeId, when, amount, consentedAt]
      properties:
        changeId: {type: string, maxLength: 64, description: "Unique in the subscription. A declined changeId replays, so another try takes a new one"}
        when: {type: string, enum: [now]}
        amount: {type: integer, minimum: 100, maximum: 1000000000, description: The new plan's full price}
        orderName: {type: string, maxLength: 100, description: The present name if left out}
        interval: {$ref: "#/components/schemas/Interval"}
        taxFreeAmount: {type: integer, minimum: 0, description: Required if only a part of the present price is tax-free}
        consentedAt: {type: string, format: date-time, description: "When the buyer agreed to the charge, within the last 24 hours"}
        expectedCharge: {type: integer, description: "The preview's charge. If the change would cost another sum, the answer is 422 amount_mismatch"}
    ChangePlanAtPeriodEnd:
      type: object
      additionalProperties: false
      required: [changeId, when, amount]
      properties:
        changeId: {type: string, maxLength: 64, description: Unique in the subscription}
        when: {type: string, enum: [period_end]}
        amount: {type: integer, minimum: 100, maximum: 1000000000, description: The new plan's full price}
        orderName: {type: string, maxLength: 100, description: The present name if left out}
        interval: {$ref: "#/components/schemas/Interval"}
        taxFreeAmount: {type: integer, minimum: 0, description: Required if only a part of the present price is tax-free}
        consentedAt: {type: string, format: date-time, description: "When the buyer agreed. Required if one charge, or the charges of a year, would be higher"}
        expectedCharge: {type: integer, minimum: 0, maximum: 0, description: Nothing is charged now}
    PreviewPlan:
      type: object
      description: The body of a change of plan, which needs no changeId and no consent yet
      additionalProperties: false
      required: [when, amount]
      properties:
        changeId: {type: string, description: Ignored}
        when: {$ref: "#/components/schemas/When"}
        amount: {type: integer, minimum: 100, maximum: 1000000000, description: The new plan's full price}
        orderName: {type: string, maxLength: 100, description: The present name if left out}
        interval: {$ref: "#/components/schemas/Interval"}
        taxFreeAmount: {type: integer, minimum: 0, description: Required if only a part of the present price is tax-free}
        consentedAt: {type: string, format: date-time, description: Now if left out}
        expectedCharge: {type: integer, description: Not compared}
    PlanPreview:
      type: object
      required: [charge, credit]
      properties:
        charge: {type: integer, description: "What is charged now: the new price less the credit. 0 for a change at the period's end"}
        credit: {type: integer, description: The value of the unused time}
        nextChargeAt: {type: string, format: date-time, description: The first charge of the new plan's full price. Absent if no charge is planned}
    SetProduct:
      type: object
      additionalProperties: false
      required: [product]
      properties:
        product: {type: string, maxLength: 64}
    PauseSubscription:
      type: object
      additionalProperties: false
      properties:
        until: {type: string, description: "A time, or a date for 10:00 KST on that day. From 7 days to two years off. Left out, the pause lasts until a resume"}
    ExtendSubscription:
      type: object
      additionalProperties: false
      required: [to]
      properties:
        to: {type: string, description: "The next charge: a time, or a date for 10:00 KST on that day. At most two years off"}
    RetrySubscription:
      type: object
      additionalProperties: false
      required: [retryId]
      properties:
        retryId: {type: string, maxLength: 64, description: "Unique in the subscription. A declined retryId replays, so another try takes a new one"}
    CreateLink:
      type: object
      additionalProperties: false
      properties:
        returnUrl: {type: string, maxLength: 1000, description: The shop's page that the member can go back to}
        allowPause: {type: boolean, description: Offer the member a pause}
    CreateProductLink:
      type: object
      additionalProperties: false
      required: [customerId, product]
      properties:
        customerId: {type: string}
        product: {type: string}
        returnUrl: {type: string, maxLength: 1000, description: The shop's page that the member can go back to}
        allowPause: {type: boolean, description: Offer the member a pause}
    Link:
      type: object
      required: [url, expiresAt]
      properties:
        url: {type: string}
        expiresAt: {$ref: "#/components/schemas/Time"}
    Audit:
      type: object
      required: [day, status, startedAt, gateways, differences, nextCursor]
      properties:
        day: {type: string}
        status: {type: string, enum: [clean, differences, incomplete]}
        startedAt: {$ref: "#/components/schemas/Time"}
        gateways: {type: array, items: {$ref: "#/components/schemas/AuditSummary"}}
        differences: {type: array, items: {$ref: "#/components/schemas/Difference"}}
        nextCursor: {$ref: "#/components/schemas/Cursor"}
    AuditSummary:
      type: object
      required: [gateway, here, atGateway, matched, differences, noMoneyRows, foreignRows]
      properties:
        gateway: {$ref: "#/components/schemas/Gateway"}
        error: {type: string, description: Why this gateway could not be compared}
        here: {$ref: "#/components/schemas/Totals"}
        atGateway: {$ref: "#/components/schemas/Totals"}
        matched: {type: integer}
        differences: {type: integer}
        noMoneyRows: {type: integer}
        foreignRows: {type: integer, description: Rows of other systems on the merchant account}
        byLookUp: {type: boolean, description: "The gateway has no list, so atGateway has only the payments whose orders changed on the day"}
    Totals:
      type: object
      required: [movements, charged, returned]
      properties:
        movements: {type: integer}
        charged: {$ref: "#/components/schemas/Won"}
        returned: {$ref: "#/components/schemas/Won"}
    Difference:
      type: object
      description: Amounts are negative for money returned, and zero on the side that lacks the movement
      required: [kind, gateway, at, pgOrderId, paymentKey, amountHere, amountAtGateway]
      properties:
        kind: {type: string, enum: [only_at_gateway, only_here, amount_differs]}
        gateway: {$ref: "#/components/schemas/Gateway"}
        at: {$ref: "#/components/schemas/Time"}
        pgOrderId: {type: string}
        paymentKey: {type: string}
        reference: {type: string}
        orderName: {type: string}
        amountHere: {$ref: "#/components/schemas/Won"}
        amountAtGateway: {$ref: "#/components/schemas/Won"}
    AuditRequested:
      type: object
      required: [day]
      properties:
        day: {type: string}
    StatedWon: {type: integer, nullable: true, description: "The sum of what the gateways stated, or null if that is unknown"}
    Statement:
      type: object
      required: [month, final, ended, revision, madeAt, livemode, totals, gateways, vat, receivable, byHand, entries, entriesWithoutRow, differences, files]
      properties:
        month: {type: string}
        final: {type: boolean, description: "The month has ended, entries and settlement rows all have their match, and no outcome or cash receipt is undecided"}
        unknownOutcomes: {type: array, items: {type: string}, description: "The month is not final, because these orders have a payment or a refund with no known outcome"}
        unmatchedRows: {type: integer, description: "The month is not final, because this many settlement rows have no entry"}
        undecidedReceipts: {type: integer, description: "The month is not final, because the cash receipt of this many entries is waiting for the tax office"}
        awaitsLookUps: {type: boolean, description: "The month is not final, because a payment at a gateway with no list has not been looked up since its end"}
        ended: {type: boolean}
        revision: {type: integer, description: "Counts the changes since the month ended, from 1. It is 0 while the month runs"}
        madeAt: {$ref: "#/components/schemas/Time"}
        livemode: {type: boolean}
        totals: {$ref: "#/components/schemas/StatementTotals"}
        gateways: {type: array, items: {$ref: "#/components/schemas/GatewayTotals"}}
        vat: {$ref: "#/components/schemas/VAT"}
        receivable: {$ref: "#/components/schemas/Receivable"}
        byHand: {type: integer, description: Paid to buyers outside the gateways}
        loss: {type: integer, description: "Refunded of deposits that the bank then undid. It is in neither the refunds nor the VAT"}
        evidence: {type: array, items: {$ref: "#/components/schemas/EvidenceTotals"}, description: "The rows of the VAT return. A statement of an earlier release lacks this and the next three until it is made again"}
        wallets: {type: array, items: {$ref: "#/components/schemas/WalletTotals"}}
        memberships: {$ref: "#/components/schemas/StatementSales"}
        oneOff: {$ref: "#/components/schemas/StatementSales"}
        entries: {type: integer}
        entriesWithoutRow: {type: integer}
        differences: {type: integer}
        files: {$ref: "#/components/schemas/StatementFiles"}
    StatementTotals:
      type: object
      description: Money that never was a sale is in neither charged nor refunded, and noSale is its net. fees and payout are those of the rows matched to the month's entries
      required: [charged, refunded, net, fees, payout]
      properties:
        charged: {$ref: "#/components/schemas/Won"}
        refunded: {$ref: "#/components/schemas/Won"}
        net: {$ref: "#/components/schemas/Won"}
        noSale: {$ref: "#/components/schemas/Won"}
        fees: {$ref: "#/components/schemas/StatedWon"}
        payout: {$ref: "#/components/schemas/StatedWon"}
        feesPartial: {type: boolean, description: "fees adds up only what was stated, and the whole is unknown"}
        payoutPartial: {type: boolean, description: "payout adds up only what was stated, and the whole is unknown"}
    GatewayTotals:
      type: object
      required: [gateway, charged, refunded, net, fees, payout, feeVat, entriesWithoutRow, otherSystemsRows]
      properties:
        gateway: {$ref: "#/components/schemas/Gateway"}
        charged: {$ref: "#/components/schemas/Won"}
        refunded: {$ref: "#/components/schemas/Won"}
        net: {$ref: "#/components/schemas/Won"}
        noSale: {$ref: "#/components/schemas/Won"}
        fees: {$ref: "#/components/schemas/StatedWon"}
        payout: {$ref: "#/components/schemas/StatedWon"}
        feesPartial: {type: boolean, description: "fees adds up only what was stated, and the whole is unknown"}
        payoutPartial: {type: boolean, description: "payout adds up only what was stated, and the whole is unknown"}
        feeVat: {$ref: "#/components/schemas/StatedWon"}
        entriesWithoutRow: {type: integer}
        otherSystemsRows: {type: integer}
        listError: {type: string, description: Why its settlement list cannot be read}
        noSettlementList: {type: boolean, description: "The gateway offers none, so its fees and payout are null for good"}
    VAT:
      type: object
      description: They add up to the net
      required: [supply, vat, taxFree]
      properties:
        supply: {$ref: "#/components/schemas/Won"}
        vat: {$ref: "#/components/schemas/Won"}
        taxFree: {$ref: "#/components/schemas/Won"}
        taxExempt: {type: integer, description: "Outside VAT altogether, such as cup deposits"}
    EvidenceTotals:
      type: object
      required: [evidence, net, supply, vat, taxFree]
      properties:
        evidence: {type: string, enum: [card, cash_receipt, other]}
        net: {$ref: "#/components/schemas/Won"}
        supply: {$ref: "#/components/schemas/Won"}
        vat: {$ref: "#/components/schemas/Won"}
        taxFree: {$ref: "#/components/schemas/Won"}
        taxExempt: {$ref: "#/components/schemas/Won"}
    WalletTotals:
      type: object
      description: The four parts are net of refunds, and add up to the net. A part of 0 is left out
      required: [easyPayProvider, charged, refunded, net]
      properties:
        easyPayProvider: {type: string, description: Empty if the gateway named no wallet}
        charged: {$ref: "#/components/schemas/Won"}
        refunded: {$ref: "#/components/schemas/Won"}
        net: {$ref: "#/components/schemas/Won"}
        cardAmount: {$ref: "#/components/schemas/Won"}
        walletAmount: {$ref: "#/components/schemas/Won"}
        pointAmount: {$ref: "#/components/schemas/Won"}
        unsplitAmount: {type: integer, description: "Payments that the gateway did not split, less manual refunds"}
    StatementSales:
      type: object
      required: [charged, refunded, net]
      properties:
        charged: {$ref: "#/components/schemas/Won"}
        refunded: {$ref: "#/components/schemas/Won"}
        net: {$ref: "#/components/schemas/Won"}
    Receivable:
      type: object
      description: opening + sales - refunds + noSale - fees - payout - other = closing. fees and payout are those that were due in the month
      required: [opening, sales, refunds, noSale, fees, payout, other, closing]
      properties:
        opening: {$ref: "#/components/schemas/Won"}
        sales: {$ref: "#/components/schemas/Won"}
        refunds: {$ref: "#/components/schemas/Won"}
        noSale: {$ref: "#/components/schemas/Won"}
        fees: {$ref: "#/components/schemas/Won"}
        payout: {$ref: "#/components/schemas/Won"}
        other: {$ref: "#/components/schemas/Won"}
        closing: {$ref: "#/components/schemas/Won"}
        unlisted: {type: integer, description: The part of other that is the net amount at gateways with no settlement list}
    StatementFiles:
      type: object
      description: Links that need no key, and last five minutes
      required: [xlsx, csv]
      properties:
        xlsx: {type: string}
        csv: {type: string}
    StatementRequested:
      type: object
      required: [month]
      properties:
        month: {type: string}
    Checks:
      type: object
      required: [checks]
      properties:
        checks: {type: array, items: {$ref: "#/components/schemas/Check"}}
        stack:
          type: object
          description: What `hanbeon doctor` needs to check the stack's addresses from the outside.
          required: [name, id]
          properties:
            name: {type: string}
            id: {type: string, description: The stack's hosted pages send the same value in the header `Hanbeon-Stack`.}
            publicUrl: {type: string, description: The `PublicUrl` parameter.}
            domainUrl: {type: string, description: The address of the custom domain.}
    Check:
      type: object
      required: [name, health, detail]
      properties:
        name: {type: string}
        health: {type: string, enum: [ok, skipped, warning, failed]}
        detail: {type: string}
        fix: {type: string}
        livemode: {type: boolean}
