package webhook

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const (
	secretPrefix             = "whsec_"
	minKeyBytes, maxKeyBytes = 24, 64
	hidden                   = "[hidden]"
)

// Secret is an endpoint's signing key: "whsec_" and 24 to 64 bytes in base64.
// It prints and logs as "[hidden]". Convert it to a string to read it.
type Secret string

// NewSecret returns a random secret.
func NewSecret() Secret {
	key := make([]byte, 32)
	rand.Read(key)
	return Secret(secretPrefix + base64.StdEncoding.EncodeToString(key))
}

// ParseSecret checks a secret, and drops the white space around it. Its errors
// never quote the secret.
func ParseSecret(text string) (Secret, error) {
	text = strings.TrimSpace(text)
	encoded, prefixed := strings.CutPrefix(text, secretPrefix)
	key, err := base64.StdEncoding.DecodeString(encoded)
	if !prefixed || err != nil || strings.ContainsAny(encoded, "\r\n") {
		return "", errors.New("a secret must be whsec_ followed by base64")
	}
	if len(key) < minKeyBytes || len(key) > maxKeyBytes {
		return "", fmt.Errorf("a secret must hold %d to %d bytes, and this one holds %d", minKeyBytes, maxKeyBytes, len(key))
	}
	return Secret(text), nil
}

// String hides the secret from fmt.
func (Secret) String() string { return hidden }

// GoString hides the secret from the %#v verb.
func (Secret) GoString() string { return hidden }

// LogValue hides the secret from slog.
func (Secret) LogValue() slog.Value { return slog.StringValue(hidden) }

// Verify returns nil if body was signed with secret, at a time within five
// minutes of now. Give it the body as it arrived, before any parsing.
func Verify(secret string, header http.Header, body []byte) error {
	parsed, err := ParseSecret(secret)
	if err != nil {
		return fmt.Errorf("verify webhook: %w", err)
	}
	key, err := standardwebhooks.NewWebhook(string(parsed))
	if err != nil {
		return fmt.Errorf("verify webhook: %w", err)
	}
	return key.Verify(body, header)
}

// sign returns the value of webhook-signature: one signature for each secret.
// The library that verifies them would copy the body twice to make one.
func sign(secrets []Secret, id string, at time.Time, body []byte) (string, error) {
	if len(secrets) == 0 {
		return "", errors.New("there is no secret to sign with")
	}
	signatures := make([]string, 0, 2)
	for _, secret := range secrets {
		key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(string(secret), secretPrefix))
		if err != nil || len(key) == 0 {
			return "", errors.New("the secret is damaged; rotate it")
		}
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(id + "." + strconv.FormatInt(at.Unix(), 10) + "."))
		mac.Write(body)
		signatures = append(signatures, "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	}
	return strings.Join(signatures, " "), nil
}
