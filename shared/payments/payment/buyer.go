package payment

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"strings"
	"unicode"

	"hanbeon/shared/base/text"
	"hanbeon/shared/base/typed"
)

// Contact is a buyer's details in plain text. It is never stored or logged. Any text is accepted, because an
// odd phone number must not stop a sale.
type Contact struct{ Name, Phone, Email string }

// Buyer is what is stored of a [Contact]. It never changes.
type Buyer struct {
	Masked  MaskedContact `store:"masked"`
	Digests Digests       `store:"digests"`
}

// MaskedContact is enough for staff to tell two buyers apart, as in 홍*동 and 010-****-1234.
type MaskedContact struct {
	Name  string `store:"name,omitempty"`
	Phone string `store:"phone,omitempty"`
	Email string `store:"email,omitempty"`
}

// String lists the parts that are set.
func (m MaskedContact) String() string {
	return strings.Join(slices.DeleteFunc([]string{m.Name, m.Phone, m.Email}, func(part string) bool { return part == "" }), " · ")
}

// Short is for a row of a list. It has the e-mail address only if there is no phone number.
func (m MaskedContact) Short() string {
	if m.Phone != "" {
		m.Email = ""
	}
	return m.String()
}

// Digests are the keyed hashes that a search matches. A plain hash would not do, since anybody can try every phone number.
type Digests struct {
	// KeyID tells whether two sets of digests were made with the same key.
	KeyID string `store:"key,omitempty"`
	Name  string `store:"name,omitempty"`
	Phone string `store:"phone,omitempty"`
	Email string `store:"email,omitempty"`
}

// BuyerKey is the stack's secret for [Digests].
type BuyerKey string

// Conceal returns the form to store, or nil if the contact holds nothing. With an empty key it has no digests.
func (c Contact) Conceal(key BuyerKey) *Buyer {
	name, phone, email := nameLetters(c.Name), phoneDigits(c.Phone), emailAddress(c.Email)
	if name+phone+email == "" {
		return nil
	}
	return &Buyer{Masked: MaskedContact{maskName(name), maskPhone(phone), maskEmail(email)}, Digests: c.Digests(key)}
}

// Digests hashes each part in its canonical form. Changing those forms would make stored buyers impossible to find.
func (c Contact) Digests(key BuyerKey) Digests {
	digest := func(field, value string) string {
		if value == "" || key == "" {
			return ""
		}
		mac := hmac.New(sha256.New, []byte(key))
		mac.Write([]byte(field + ":" + value))
		return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:12])
	}
	return Digests{
		KeyID: digest("key", "id"), Name: digest("name", strings.ToLower(nameLetters(c.Name))),
		Phone: digest("phone", phoneDigits(c.Phone)), Email: digest("email", emailAddress(c.Email)),
	}
}

// contradicts reports whether two buyers are known to be different people. What only one of them has proves nothing,
// because a rollback can drop an order's buyer. Neither do digests that were made with different keys.
func (b *Buyer) contradicts(other *Buyer) bool {
	if b == nil || other == nil || b.Digests.KeyID != other.Digests.KeyID {
		return false
	}
	differ := func(x, y string) bool { return x != "" && y != "" && x != y }
	x, y := b.Digests, other.Digests
	return differ(x.Name, y.Name) || differ(x.Phone, y.Phone) || differ(x.Email, y.Email)
}

func keepRunes(keep func(rune) bool, input string) string {
	return strings.Map(func(r rune) rune {
		if keep(r) {
			return r
		}
		return -1
	}, typed.Plain(input))
}

// nameLetters drops spaces and punctuation, so that "Gil-dong Hong" and "Gildong Hong" are the same name.
func nameLetters(name string) string {
	return keepRunes(func(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) }, name)
}

// phoneDigits returns a Korean number as it is dialled in Korea. Any other number loses its leading zeros, so that
// +44 and 0044 are the same.
func phoneDigits(phone string) string {
	digits := keepRunes(func(r rune) bool { return r >= '0' && r <= '9' }, phone)
	if korean, ok := typed.Phone(digits); ok {
		return korean
	}
	return strings.TrimLeft(digits, "0")
}

// emailAddress also reads "Name <address>" and a mailto: link.
func emailAddress(email string) string {
	folded := typed.Fold(email)
	return strings.TrimPrefix(folded[strings.LastIndex(folded, "<")+1:], "mailto:")
}

func maskName(name string) string {
	const mostStars = 8
	switch letters := []rune(name); len(letters) {
	case 0, 1:
		return strings.Repeat("*", len(letters))
	case 2:
		return string(letters[0]) + "*"
	default:
		return string(letters[0]) + strings.Repeat("*", min(len(letters)-2, mostStars)) + string(letters[len(letters)-1])
	}
}

func maskPhone(digits string) string {
	const shown, shortest = 4, 8
	switch hidden := len(digits) - shown; {
	case len(digits) < shortest:
		return strings.Repeat("*", len(digits))
	case strings.HasPrefix(digits, "02"): // only a Korean number keeps its 0
		return "02-" + strings.Repeat("*", hidden-2) + "-" + digits[hidden:]
	case strings.HasPrefix(digits, "0"):
		return digits[:3] + "-" + strings.Repeat("*", hidden-3) + "-" + digits[hidden:]
	default:
		return "****-" + digits[hidden:]
	}
}

func maskEmail(address string) string {
	const mostDomainBytes = 40
	if address == "" {
		return ""
	}
	at := strings.LastIndex(address, "@")
	if at < 0 {
		return "***"
	}
	local := []rune(address[:at])
	return string(local[:min(len(local)/2, 2)]) + "***" + text.TruncateBytes(address[at:], mostDomainBytes)
}
