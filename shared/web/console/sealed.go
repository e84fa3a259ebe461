package console

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
)

// A search text can be a buyer's name or phone number. A URL ends up in the browser's history and in proxies' logs, so
// the text goes into it encrypted, under a key that is derived from the session. Back and reload then work as on any page.

func (req *request) sealer() cipher.AEAD {
	block, _ := aes.NewCipher(req.sessionSecret("seal")) // the secret has the size of a key
	aead, _ := cipher.NewGCMWithRandomNonce(block)       // it takes any AES cipher
	return aead
}

func (req *request) seal(text string) string {
	return base64.RawURLEncoding.EncodeToString(req.sealer().Seal(nil, nil, []byte(text), nil)) // this AEAD draws its own nonce, and must be given none
}

// sealed returns the text in that query parameter. It returns "" if the link is from another sign-in.
func (req *request) sealed(name string) string {
	box, _ := base64.RawURLEncoding.DecodeString(req.query(name)) // damaged text fails to open
	text, _ := req.sealer().Open(nil, nil, box, nil)
	return string(text)
}

// searchText is what a page of results searches for. Links to ids, which are no secret, give it in plain text.
func (req *request) searchText() string {
	if req.query("s") != "" {
		return req.sealed("s")
	}
	return req.query("q")
}

func (l language) staleLink() *notice {
	return &notice{Tone: bad, Text: l.t("검색 링크는 검색한 사람이 로그인해 있는 동안만 열립니다. 다시 검색하세요.",
		"A link to a search works only for the sign-in that made it. Search again.")}
}
