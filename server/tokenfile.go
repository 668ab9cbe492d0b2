package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/moby/sys/atomicwriter"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/server/internal/access"
)

const minTokenLength = 16

// adoptTokens makes sure that both token files hold tokens that the store accepts. To adopt a
// token is to add it to the store unless it is there already.
func (s *Server) adoptTokens(ctx context.Context) (err error) {
	firstAdmin := access.NewSecret()
	if shared := strings.TrimSpace(s.config.AdminToken); shared != "" {
		err := s.adopt(ctx, "ASKHOOK_ADMIN_TOKEN", shared, openapi.RoleAdmin)
		switch {
		case errors.Is(err, access.ErrRevoked):
			s.config.Logger.Warn("ASKHOOK_ADMIN_TOKEN was revoked, and stays so")
		case err != nil:
			return err
		default:
			firstAdmin = shared
		}
	}
	if s.adminToken, err = s.adoptFile(ctx, "token", openapi.RoleAdmin, firstAdmin); err != nil {
		return err
	}
	if s.agentToken, err = s.adoptFile(ctx, "agent-token", openapi.RoleAgent, access.NewSecret()); err != nil {
		return err
	}
	s.access.SetHomeFile("token", s.adminToken)
	s.access.SetHomeFile("agent-token", s.agentToken)
	return nil
}

// adoptFile adopts the token in a file and returns it. If the file has none, or a revoked one, it
// writes fresh to the file and adopts that.
func (s *Server) adoptFile(ctx context.Context, name string, role openapi.Role, fresh string) (string, error) {
	path := filepath.Join(s.config.Home, name)
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return "", fmt.Errorf("read the %s token: %w", role, err)
	}
	content, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), content) // adopt refuses what is not text.
	if secret := string(bytes.TrimSpace(content)); secret != "" {
		err := s.adopt(ctx, path, secret, role)
		if !errors.Is(err, access.ErrRevoked) {
			return secret, err
		}
		s.config.Logger.Warn("replaced a revoked token", "file", path)
	}
	_ = os.Remove(path) // It holds no usable token, and atomicwriter would refuse a symbolic link.
	if err := atomicwriter.WriteFile(path, []byte(fresh+"\n"), 0o600); err != nil {
		return "", fmt.Errorf("write %s: %w", path, err)
	}
	return fresh, s.adopt(ctx, path, fresh, role)
}

func checkToken(source, secret string) error {
	if len(secret) < minTokenLength || strings.ContainsFunc(secret, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return fmt.Errorf("%s must hold one token of at least %d ASCII characters and no spaces: correct it, or remove it to get a new one", source, minTokenLength)
	}
	return nil
}

func (s *Server) adopt(ctx context.Context, source, secret string, role openapi.Role) error {
	if err := checkToken(source, secret); err != nil {
		return err
	}
	stored, err := s.access.Adopt(ctx, secret, role)
	if err != nil {
		return fmt.Errorf("store the token from %s: %w", source, err)
	}
	if stored != role {
		return fmt.Errorf("%s holds a token with the role %s, where %s belongs: remove it to get a new one", source, stored, role)
	}
	return nil
}
