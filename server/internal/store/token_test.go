package store_test

import (
	"testing"
	"time"

	"github.com/askhook/askhook/server/internal/store"
)

func TestARevokedTokenIsRememberedButNotListed(t *testing.T) {
	r := newRig(t)
	var token store.Token
	r.write(func(tx *store.Tx) { token = tx.AddToken(store.Token{Hash: store.HashOf("secret"), Name: "ci"}) })
	r.want("the token", must(r.Tokens(t.Context())).ByHash[token.Hash], token)
	r.want("listed", len(must(r.TokenPage(t.Context(), all)).Items), 1)

	r.write(func(tx *store.Tx) { tx.RevokeToken(token.ID) })
	r.want("revoked", must(r.Tokens(t.Context())).ByID[token.ID].Revoked, true)
	r.want("listed", len(must(r.TokenPage(t.Context(), all)).Items), 0)
}

func TestACredentialIsTakenOnceAndOnlyBeforeItExpires(t *testing.T) {
	r := newRig(t)
	hash := store.HashOf("link")
	r.write(func(tx *store.Tx) {
		tx.AddCredential(store.Credential{Hash: hash, TokenID: "tok_1", ExpiresAt: tx.Now.Add(time.Hour)})
	})
	take := func(later time.Duration) (result []any) {
		r.writeLater(later, func(tx *store.Tx) {
			credential, err := tx.TakeCredential(hash)
			result = []any{credential.TokenID, err}
		})
		return result
	}
	r.want("too late", take(2*time.Hour), []any{"", store.ErrNotFound})
	r.want("in time", take(0), []any{"tok_1", nil})
	r.want("again", take(0), []any{"", store.ErrNotFound})
}

func TestASecretIsMadeOnce(t *testing.T) {
	r := newRig(t)
	secret := func(name string) (value string) {
		r.write(func(tx *store.Tx) { value = string(must(tx.Secret(name))) })
		return value
	}
	first := secret("a")
	r.reopen()
	if len(first) != 32 || secret("a") != first || secret("b") == first {
		t.Errorf("a was %x and is %x; b is %x", first, secret("a"), secret("b"))
	}
}
