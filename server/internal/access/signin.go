package access

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/askhook/askhook/server/internal/store"
)

// How long a sign-in link and a cookie last.
const (
	LinkLifetime   = 15 * time.Minute
	CookieLifetime = 30 * 24 * time.Hour
)

// The prefixes keep a link from working as a cookie, and the reverse.
// They are part of the stored hashes, so they never change.
func linkHash(code string) store.Hash     { return store.HashOf("link " + code) }
func cookieHash(cookie string) store.Hash { return store.HashOf("session " + cookie) }

// NewLink returns the code of a link that signs a browser in once, as the
// holder of a token, and then opens the page next.
func (m *Manager) NewLink(ctx context.Context, tokenID, next string) (code string, err error) {
	code = rand.Text()
	return code, m.store.Apply(ctx, func(tx *store.Tx) {
		tx.AddCredential(store.Credential{Hash: linkHash(code), TokenID: tokenID, Next: next, ExpiresAt: tx.Now.Add(LinkLifetime)})
	})
}

// Redeem trades a link's code for a cookie. A code that is unknown, used or
// old gives store.ErrNotFound.
func (m *Manager) Redeem(ctx context.Context, code string) (cookie, next string, err error) {
	err = m.store.Write(ctx, func(tx *store.Tx) error {
		link, err := tx.TakeCredential(linkHash(code))
		if err == nil {
			cookie, next = addCookie(tx, link.TokenID), link.Next
		}
		return err
	})
	return cookie, next, err
}

// SignIn makes a cookie for the holder of a token.
func (m *Manager) SignIn(ctx context.Context, tokenID string) (cookie string, err error) {
	err = m.store.Apply(ctx, func(tx *store.Tx) { cookie = addCookie(tx, tokenID) })
	return cookie, err
}

func addCookie(tx *store.Tx, tokenID string) (cookie string) {
	cookie = rand.Text()
	tx.AddCredential(store.Credential{Hash: cookieHash(cookie), TokenID: tokenID, ExpiresAt: tx.Now.Add(CookieLifetime)})
	return cookie
}

// SignOut makes a cookie stop working, if it still does.
func (m *Manager) SignOut(ctx context.Context, cookie string) error {
	return m.store.Write(ctx, func(tx *store.Tx) error {
		_, err := tx.TakeCredential(cookieHash(cookie))
		if errors.Is(err, store.ErrNotFound) {
			return nil
		}
		return err
	})
}

// IdentifyCookie returns the token that a cookie stands for.
func (m *Manager) IdentifyCookie(ctx context.Context, cookie string) (store.Token, error) {
	credential, err := m.store.Credential(ctx, cookieHash(cookie))
	if errors.Is(err, store.ErrNotFound) {
		return store.Token{}, Unauthorized("The browser's session has ended. Run `askhook open` to sign in again.")
	} else if err != nil {
		return store.Token{}, err
	}
	return m.find(ctx, func(tokens store.Tokens) store.Token { return tokens.ByID[credential.TokenID] })
}
