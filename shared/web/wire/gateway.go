package wire

import (
	"time"

	"hanbeon/shared/payments/payment"
)

// PauseGateway is the body of POST /gateways/{gateway}/pause, and of /resume.
type PauseGateway struct {
	Operator string `json:"operator,omitempty"`
	Reason   string `json:"reason,omitempty"`
}

// Gateways is the response to GET /gateways.
type Gateways struct {
	Gateways []GatewayState `json:"gateways"`
}

// GatewayState says whether new buyers are sent to a gateway, and what was last seen of it.
type GatewayState struct {
	Gateway payment.GatewayName `json:"gateway"`
	Title   string              `json:"title"`
	SetUp   bool                `json:"setUp"`
	// Mode is "live" or "test". It is empty if the keys are missing or faulty.
	Mode        string           `json:"mode,omitempty"`
	Usable      bool             `json:"usable"`
	Answering   bool             `json:"answering"`
	Paused      bool             `json:"paused"`
	PausedBy    string           `json:"pausedBy,omitempty"`
	PausedAt    time.Time        `json:"pausedAt,omitzero"`
	PauseReason string           `json:"pauseReason,omitempty"`
	Methods     []payment.Method `json:"methods"`
	SoleFor     []payment.Method `json:"soleFor"`

	Condition    string      `json:"condition"`
	LastAnswerAt time.Time   `json:"lastAnswerAt,omitzero"`
	LastFailure  *FailedCall `json:"lastFailure,omitempty"`
	CaseWaits    bool        `json:"caseWaits"`
}

// FailedCall is a call to a gateway that got no usable answer.
type FailedCall struct {
	At          time.Time `json:"at"`
	Kind        string    `json:"kind"`
	GatewayCode string    `json:"gatewayCode,omitempty"`
}
