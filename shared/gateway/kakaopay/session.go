package kakaopay

import (
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// tidLifetime is how long a buyer can pay a tid.
const tidLifetime = 15 * time.Minute

// The names in a session's data.
const (
	sessionCID     = "cid"
	sessionBegunAt = "begunAt"
	// sessionZone is "UTC" if Kakao Pay has written its time in UTC. Otherwise it is absent.
	sessionZone    = "zone"
	sessionDesktop = "desktop"
	sessionMobile  = "mobile"
	sessionApp     = "app"
)

// newSession describes a payment that has just begun. Kakao Pay's times have no offset, and it does not document
// their zone. Integrators read them as KST. To check that, createdAt is read in both KST and UTC, and the zone
// that puts it closer to our clock is used.
func (g *Gateway) newSession(tid, createdAt string) *payment.Session {
	now := g.client.Host.Now()
	data := map[string]string{sessionCID: g.cid(), sessionBegunAt: now.UTC().Format(time.RFC3339)}
	if now.Sub(parseTime(createdAt, time.UTC)).Abs() < now.Sub(parseTime(createdAt, clock.KST)).Abs() {
		data[sessionZone] = "UTC"
	}
	return &payment.Session{PaymentKey: tid, Data: data}
}

// sessionValue returns "" for a query with no session, such as that of a payment which a restore has lost.
func sessionValue(query gateway.Query, name string) string {
	if query.Session == nil {
		return ""
	}
	return query.Session.Data[name]
}

// zoneOf returns the zone of a reply's times. A payment that a restore has lost has no stored zone. Its times are in UTC
// if, read as KST, they put its approval before its order was made.
func zoneOf(query gateway.Query, p paymentObject) *time.Location {
	const maxClockSkew = time.Minute
	if sessionValue(query, sessionZone) == "UTC" {
		return time.UTC
	}
	if orderNo, ok := payment.OrderNoOf(string(p.OrderID)); ok && sessionValue(query, sessionBegunAt) == "" {
		if at := parseTime(p.ApprovedAt, clock.KST); !at.IsZero() && at.Add(maxClockSkew).Before(payment.TimeInOrderNo(orderNo)) {
			return time.UTC
		}
	}
	return clock.KST
}

// hasExpired reports whether the query's tid is known to be too old to be paid.
func (g *Gateway) hasExpired(query gateway.Query) bool {
	begunAt, err := time.Parse(time.RFC3339, sessionValue(query, sessionBegunAt))
	return err == nil && g.client.Host.Now().Sub(begunAt) >= tidLifetime
}

// parseTime returns zero for a time that cannot be read.
func parseTime(s string, zone *time.Location) time.Time {
	for _, layout := range []string{"2006-01-02T15:04:05", time.RFC3339} {
		if t, err := time.ParseInLocation(layout, s, zone); err == nil {
			return t.UTC()
		}
	}
	return time.Time{}
}
