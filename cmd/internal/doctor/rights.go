package doctor

import (
	"context"
	"errors"
	"slices"

	"github.com/askhook/askhook/cmd/internal/config"
	"github.com/askhook/askhook/cmd/internal/home"
	"github.com/askhook/askhook/openapi"
)

// answerElsewhere is the advice for a machine whose token cannot answer questions.
const answerElsewhere = "The token here cannot answer questions. Answer on another machine, or give `askhook login` a responder token too."

// rights says what the tokens here allow, so that no advice names a command that would be refused.
type rights struct{ ask, answer bool }

func rightsOf(ctx context.Context, dir home.Dir) rights {
	return rights{ask: mayActAs(ctx, dir, openapi.RoleAgent), answer: mayActAs(ctx, dir, openapi.RoleResponder)}
}

// mayActAs reports whether a command that needs the role has a token for it. It
// asks the service, since ASKHOOK_TOKEN may have any role. In doubt it reports true.
func mayActAs(ctx context.Context, dir home.Dir, role openapi.Role) bool {
	client, err := dir.Client(role, "", config.CertFile)
	if err != nil {
		return errors.Is(err, home.ErrNoService) // Starting one makes the tokens.
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	reply, err := client.WhoamiWithResponse(ctx)
	return err != nil || reply.JSON200 == nil || slices.Contains([]openapi.Role{role, openapi.RoleAdmin}, reply.JSON200.Role)
}
