package openapi

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
)

// ProofOf returns the two values of GET /v1/proof for a token's SHA-256: the tag
// that the client sends, and the proof that the service must reply with.
func ProofOf(tokenHash [sha256.Size]byte, challenge string) (tag, proof string) {
	sum := func(purpose string) string {
		mac := hmac.New(sha256.New, tokenHash[:])
		mac.Write([]byte(purpose + challenge))
		return hex.EncodeToString(mac.Sum(nil))
	}
	return sum("tag:"), sum("proof:")
}
