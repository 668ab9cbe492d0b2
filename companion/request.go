package companion

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/askhook/askhook/openapi"
)

const (
	// A request is repeated for this long, which sees out a restart of the service.
	patience   = 5 * time.Second
	retryEvery = 200 * time.Millisecond
)

// errUnreachable marks a request that the service never replied to.
var errUnreachable = errors.New("no reply from the service")

func unreachable(err error) bool { return errors.Is(err, errUnreachable) }

// persist repeats a request until the service takes or refuses it, or patience ends.
func persist(ctx context.Context, request func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		err := request(ctx)
		if problem, ok := errors.AsType[*openapi.Problem](err); err == nil || (ok && problem.Status < http.StatusInternalServerError) {
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", errUnreachable, err)
		case <-time.After(retryEvery):
		}
	}
}
