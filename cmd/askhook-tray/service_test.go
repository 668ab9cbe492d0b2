package main

import (
	"testing"

	"github.com/askhook/askhook/cmd/internal/home"
)

func scratchHome(t *testing.T) home.Dir {
	t.Setenv("ASKHOOK_URL", "")
	t.Setenv("ASKHOOK_TOKEN", "")
	return home.Dir(t.TempDir())
}

func TestTheTrayOfThisHomesServiceIsNamedByTheHomeAlone(t *testing.T) {
	dir := scratchHome(t)
	if local, id := identify(dir, ""); !local || id != string(dir) {
		t.Errorf("local is %t, and the id is %q", local, id)
	}
}
