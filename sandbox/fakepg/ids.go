package fakepg

import "fmt"

// IDWriter is a [Protocol] whose ids have a form of their own. The serial number is unique in the book.
type IDWriter interface {
	PaymentID(serial int, random uint64) string
	EntryID(serial int, random uint64) string
}

// idKind is the method of an [IDWriter] that writes one kind of id.
type idKind func(w IDWriter, serial int, random uint64) string

var paymentID, entryID idKind = IDWriter.PaymentID, IDWriter.EntryID

// longIDs writes ids of 30 characters.
type longIDs struct{}

func (longIDs) PaymentID(serial int, random uint64) string {
	return fmt.Sprintf("sim%011d%016x", serial, random)
}

func (ids longIDs) EntryID(serial int, random uint64) string { return ids.PaymentID(serial, random) }

// newID must be called with the lock held.
func (b *Book) newID(kind idKind) string {
	return kind(b.ids, len(b.payments)+len(b.entries), b.random())
}

// newToken must be called with the lock held.
func (b *Book) newToken() string {
	b.tokens++
	return fmt.Sprintf("%04x%016x", uint16(b.tokens), b.random())
}
