package access

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/askhook/askhook/server/internal/store"
)

// How long each kind of pass lasts.
const (
	LinkLife    = 15 * time.Minute
	SessionLife = 30 * 24 * time.Hour
)

// The prefixes keep a link from working as a cookie, and the reverse.
func linkHash(code string) store.Hash      { return store.HashOf("link " + code) }
func sessionHash(cookie string) store.Hash { return store.HashOf("session " + cookie) }

// NewLink returns the code of a link that signs a browser in once, as the
// holder of a token, and then opens the page next.
func (k *Keeper) NewLink(ctx context.Context, tokenID, next string) (code string, err error) {
	code = rand.Text()
	return code, k.store.Write(ctx, func(tx *store.Tx) error {
		tx.AddPass(store.Pass{Hash: linkHash(code), TokenID: tokenID, Next: next, ExpiresAt: tx.Now.Add(LinkLife)})
		return nil
	})
}

// Redeem trades a link's code for a session. A code that is unknown, used or
// old gives store.ErrNotFound.
func (k *Keeper) Redeem(ctx context.Context, code string) (cookie, next string, err error) {
	err = k.store.Write(ctx, func(tx *store.Tx) error {
		link, err := tx.TakePass(linkHash(code))
		if err == nil {
			cookie, next = addSession(tx, link.TokenID), link.Next
		}
		return err
	})
	return cookie, next, err
}

// SignIn starts a session for the holder of a token.
func (k *Keeper) SignIn(ctx context.Context, tokenID string) (cookie string, err error) {
	err = k.store.Write(ctx, func(tx *store.Tx) error {
		cookie = addSession(tx, tokenID)
		return nil
	})
	return cookie, err
}

func addSession(tx *store.Tx, tokenID string) (cookie string) {
	cookie = rand.Text()
	tx.AddPass(store.Pass{Hash: sessionHash(cookie), TokenID: tokenID, ExpiresAt: tx.Now.Add(SessionLife)})
	return cookie
}

// SignOut ends a session, if there is one.
func (k *Keeper) SignOut(ctx context.Context, cookie string) error {
	return k.store.Write(ctx, func(tx *store.Tx) error {
		if _, err := tx.TakePass(sessionHash(cookie)); !errors.Is(err, store.ErrNotFound) {
			return err
		}
		return nil
	})
}

// IdentifySession returns the token that a session stands for.
func (k *Keeper) IdentifySession(ctx context.Context, cookie string) (store.Token, error) {
	session, err := k.store.Pass(ctx, sessionHash(cookie))
	if errors.Is(err, store.ErrNotFound) {
		return store.Token{}, Unauthorized("The browser's session has ended. Run `askhook open` to sign in again.")
	} else if err != nil {
		return store.Token{}, err
	}
	return k.find(ctx, func(tokens store.Tokens) store.Token { return tokens.ByID[session.TokenID] })
}
