package hooks_test

import (
	"context"
	"fmt"
	"slices"

	"github.com/askhook/askhook/agent/hooks"
)

type changelog struct{}

func (changelog) ID() string { return "changelog" }

func (changelog) Register(r *hooks.Registrar) error {
	r.PreVerify(func(_ context.Context, turn hooks.Verify) (hooks.Directive, error) {
		if slices.Contains(turn.ChangedPaths, "/shop/CHANGELOG.md") {
			return hooks.Directive{}, nil
		}
		return hooks.Directive{Message: "Add a line to the changelog."}, nil
	})
	return nil
}

func Example() {
	registry := hooks.New(hooks.Config{Plugins: []hooks.Plugin{changelog{}}})
	verdict := registry.PreVerify(context.Background(), hooks.Verify{ChangedPaths: []string{"/shop/price.go"}})
	fmt.Println(verdict.Message)
	// Output: Add a line to the changelog.
}
