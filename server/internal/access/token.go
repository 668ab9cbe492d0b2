// Package access makes and checks tokens, sign-in links and browsers' cookies.
package access

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/server/internal/problem"
	"github.com/askhook/askhook/server/internal/store"
)

// ErrRevoked means that a token cannot be adopted because it was revoked.
var ErrRevoked = errors.New("the token was revoked")

// A Manager holds the credentials of one store.
type Manager struct {
	store *store.Store
	// homeFiles names the file in the home folder that holds a token. It is fixed once the service serves.
	homeFiles map[store.Hash]string
}

// New returns a manager.
func New(s *store.Store) *Manager { return &Manager{store: s, homeFiles: map[store.Hash]string{}} }

// SetHomeFile records that the named file in the home folder holds a secret. Call it before serving.
func (m *Manager) SetHomeFile(name, secret string) { m.homeFiles[store.HashOf(secret)] = name }

// HomeFile returns the name of the file in the home folder that holds a token, or "" if none does.
func (m *Manager) HomeFile(token store.Token) string { return m.homeFiles[token.Hash] }

// NewSecret returns the text of a new token.
func NewSecret() string { return "ask_" + strings.ToLower(rand.Text()+rand.Text()[:14]) }

// Create stores a token, and returns it with its secret.
func (m *Manager) Create(ctx context.Context, request openapi.NewToken) (token store.Token, secret string, err error) {
	secret = NewSecret()
	err = m.store.Apply(ctx, func(tx *store.Tx) {
		token = tx.AddToken(store.Token{Hash: store.HashOf(secret), Name: strings.TrimSpace(request.Name), Role: request.Role, Plugin: request.Plugin})
	})
	return token, secret, err
}

// Adopt stores a secret as a token of a role, unless it is stored already. A
// stored token keeps its own role, which Adopt returns.
func (m *Manager) Adopt(ctx context.Context, secret string, role openapi.Role) (stored openapi.Role, err error) {
	err = m.store.Write(ctx, func(tx *store.Tx) error {
		tokens, err := tx.Tokens()
		if err != nil {
			return err
		}
		switch token, known := tokens.ByHash[store.HashOf(secret)]; {
		case token.Revoked:
			return ErrRevoked
		case known:
			stored = token.Role
		default:
			stored = tx.AddToken(store.Token{Hash: store.HashOf(secret), Name: string(role), Role: role}).Role
		}
		return nil
	})
	return stored, err
}

// Revoke ends a token, unless that would leave no admin.
func (m *Manager) Revoke(ctx context.Context, id string) error {
	return m.store.Write(ctx, func(tx *store.Tx) error {
		tokens, err := tx.Tokens()
		if err != nil {
			return err
		}
		if token, known := tokens.ByID[id]; !known || token.Revoked {
			return problem.NotFound("token", id)
		}
		for _, other := range tokens.ByID {
			if other.ID != id && other.Role == openapi.RoleAdmin && !other.Revoked {
				tx.RevokeToken(id)
				return nil
			}
		}
		return problem.Conflict("last_admin", "This is the last admin token. Make another before you revoke it.")
	})
}

// Identify returns the token that has this secret.
func (m *Manager) Identify(ctx context.Context, secret string) (store.Token, error) {
	hash := store.HashOf(secret)
	return m.find(ctx, func(tokens store.Tokens) store.Token { return tokens.ByHash[hash] })
}

// Prove shows a client that this service knows the token that tag names. A revoked token gets its
// proof too, so that its holder goes on to hear that it was revoked.
func (m *Manager) Prove(ctx context.Context, challenge, tag string) (string, error) {
	token, err := m.lookUp(ctx, func(tokens store.Tokens) store.Token {
		for hash, token := range tokens.ByHash {
			if want, _ := openapi.ProofOf(hash, challenge); hmac.Equal([]byte(tag), []byte(want)) {
				return token
			}
		}
		return store.Token{}
	})
	if err != nil {
		return "", err
	}
	_, proof := openapi.ProofOf(token.Hash, challenge)
	return proof, nil
}

// find returns the token that pick selects, unless it is revoked.
func (m *Manager) find(ctx context.Context, pick func(store.Tokens) store.Token) (store.Token, error) {
	token, err := m.lookUp(ctx, pick)
	if token.Revoked {
		return store.Token{}, m.revoked(token)
	}
	return token, err
}

// lookUp returns the token that pick selects. If there is none, it refreshes the cache and looks
// again, since another node may have just made it.
func (m *Manager) lookUp(ctx context.Context, pick func(store.Tokens) store.Token) (store.Token, error) {
	tokens, err := m.store.Tokens(ctx)
	if err == nil && pick(tokens).ID == "" {
		err = m.store.Refresh(ctx)
		if err == nil {
			tokens, err = m.store.Tokens(ctx)
		}
	}
	if err != nil {
		return store.Token{}, err
	}
	token := pick(tokens)
	if token.ID == "" {
		return store.Token{}, Unauthorized("The token is unknown. Use the one in ~/.askhook/token, or make one with `askhook token create`.")
	}
	return token, nil
}

// revoked is the refusal of a token that was revoked.
func (m *Manager) revoked(token store.Token) error {
	if file := m.HomeFile(token); file != "" {
		return Unauthorized("The token in ~/.askhook/" + file + " was revoked. Restart the service, which then writes a new one there.")
	}
	return Unauthorized("The token was revoked. An admin can make another with `askhook token create`.")
}

// Unauthorized is the refusal of a caller who has not shown who they are.
func Unauthorized(detail string) error {
	return problem.New(http.StatusUnauthorized, "unauthorized", "%s", detail)
}

// UntilRevoked returns a context that ends when a token is revoked, with a 401 problem as its
// cause. The caller must call stop.
func (m *Manager) UntilRevoked(ctx context.Context, tokenID string) (live context.Context, stop func()) {
	live, cancel := context.WithCancelCause(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for live.Err() == nil {
			_, changed := m.store.Watch(store.TokensTopic)
			var again <-chan time.Time
			if tokens, err := m.store.Tokens(live); err != nil {
				again = time.After(time.Second)
			} else if tokens.ByID[tokenID].Revoked {
				cancel(m.revoked(tokens.ByID[tokenID]))
			}
			select {
			case <-changed:
			case <-again:
			case <-live.Done():
			}
		}
	}()
	return live, func() {
		cancel(nil)
		<-done
	}
}
