package store

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"errors"
	"time"
)

const idempotencyWindow = 24 * time.Hour

// ErrKeyReused means that an idempotency key came again with another request.
var ErrKeyReused = errors.New("the idempotency key was used for another request")

// An IdempotencyKey makes a request safe to repeat. Its zero value means that the caller sent no
// key.
type IdempotencyKey struct {
	hash, fingerprint []byte
}

// NewIdempotencyKey binds a caller's key to the request that it came with.
func NewIdempotencyKey(key string, request []byte) IdempotencyKey {
	hash, fingerprint := sha256.Sum256([]byte(key)), sha256.Sum256(request)
	return IdempotencyKey{hash[:], fingerprint[:]}
}

// Idempotent calls create and returns the id of what that stored. If the key has been
// seen in the last 24 hours, it returns the first id instead.
func (tx *Tx) Idempotent(key IdempotencyKey, create func() (id string, err error)) (string, error) {
	if key.hash == nil {
		return create()
	}
	type use struct {
		fingerprint []byte
		id          string
	}
	scan := func(rows *sql.Rows) (u use, err error) {
		err = rows.Scan(&u.fingerprint, &u.id)
		return u, err
	}
	first, err := one(tx.ctx, tx.direct, scan,
		"SELECT fingerprint, result_id FROM idempotency_keys WHERE hash = ? AND expires_at > ?", key.hash, tx.Now.UnixMicro())
	switch {
	case err == nil && !bytes.Equal(first.fingerprint, key.fingerprint):
		return "", ErrKeyReused
	case !errors.Is(err, ErrNotFound):
		return first.id, err
	}

	id, err := create()
	if err != nil {
		return "", err
	}
	tx.execWithoutFlush(`INSERT INTO idempotency_keys (hash, fingerprint, result_id, expires_at) VALUES (?, ?, ?, ?)
		ON CONFLICT (hash) DO UPDATE SET fingerprint = excluded.fingerprint, result_id = excluded.result_id, expires_at = excluded.expires_at`,
		key.hash, key.fingerprint, id, tx.Now.Add(idempotencyWindow).UnixMicro())
	return id, nil
}
