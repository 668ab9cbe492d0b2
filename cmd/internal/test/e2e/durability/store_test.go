package durability

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/webhook"
)

func TestAStoreThatCannotBeUsedIsRefusedByNameAndLeftUntouched(t *testing.T) {
	t.Parallel()
	rewrite := func(change func([]byte) []byte) func(*testing.T, string) {
		return func(t *testing.T, file string) {
			rig.Check(t, os.WriteFile(file, change(rig.Must(os.ReadFile(file))(t)), 0o600))
		}
	}
	for name, c := range map[string]struct {
		spoil func(t *testing.T, file string)
		cause string
	}{
		"not a database": {rewrite(func([]byte) []byte { return bytes.Repeat([]byte("notes\n"), 1000) }), "damaged"},
		"cut short":      {rewrite(func(db []byte) []byte { return db[:len(db)/2] }), "damaged"},
		"bad schema":     {rewrite(func(db []byte) []byte { copy(db[100:], bytes.Repeat([]byte{0xAA}, 3000)); return db }), "damaged"},
		"bad tables": {rewrite(func(db []byte) []byte {
			copy(db[len(db)/4:], bytes.Repeat([]byte{0xAA}, len(db)/2))
			return db
		}), "damaged"},
		"newer": {func(t *testing.T, file string) {
			db := rig.Must(sql.Open("sqlite", file))(t)
			defer db.Close()
			rig.Must(db.Exec(`INSERT INTO askhook_migrations (version_id, is_applied) VALUES (9999, 1)`))(t)
		}, "newer"},
	} {
		t.Run(strings.ReplaceAll(name, "newer", "later release"), func(t *testing.T) { // the folder is named after the test
			service := rig.Serve(t)
			service.Ask(openapi.NewQuestion{Question: "Go on?"})
			service.Stop()
			file := service.Path("askhook.db")
			c.spoil(t, file)
			before := rig.Must(os.ReadFile(file))(t)

			refused := service.Run("serve", "--listen", "127.0.0.1:0")
			if refused.Code != 1 || !strings.Contains(refused.Stderr, file) || !strings.Contains(refused.Stderr, c.cause) {
				t.Errorf("exit code %d, want 1 with the file's name and %q", refused.Code, c.cause)
			}
			if log, _ := os.ReadFile(file + "-wal"); len(log) > 0 || !bytes.Equal(before, rig.Must(os.ReadFile(file))(t)) {
				t.Error("the store was written to")
			}
		})
	}
}

func TestASecondServiceIsRefusedAndDisturbsNothing(t *testing.T) {
	t.Parallel()
	first := rig.Serve(t)
	question := first.Ask(openapi.NewQuestion{Question: "Go on?"})
	files := func() []string {
		return []string{first.Read("service.json"), first.Read("token"), first.Read("agent-token"), first.Read("askhook.db"), first.Read("askhook.db-wal")}
	}
	before := files()

	second := first.Run("serve", "--listen", "127.0.0.1:0")
	if second.Code != 1 || !strings.Contains(second.Stderr, first.Path("askhook.db")) {
		t.Errorf("exit code %d, want 1 with the store's name", second.Code)
	}
	if !slices.Equal(before, files()) {
		t.Error("the second service changed the first one's files")
	}
	first.Run("answer", question.ID, "Yes").OK()
}

func TestABackupMadeUnderLoadRestoresAllThatCameBefore(t *testing.T) {
	service, receiver := rig.Serve(t), rig.NewReceiver(t, nil)
	endpoint := service.Subscribe(openapi.EndpointSettings{URL: receiver.URL, Events: []string{"restore.done"}})
	pending := service.Ask(openapi.NewQuestion{Question: "Still there?"})
	l := startLoad(t, service)
	l.awaitProgress(t)
	l.mu.Lock()
	earlier := slices.Clone(l.events)
	l.mu.Unlock()

	file := filepath.Join(t.TempDir(), "my backup's.db")
	service.Run("backup", file).OK()
	l.awaitProgress(t)
	l.stop()
	if mode := rig.Must(os.Stat(file))(t).Mode().Perm(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the backup holds secrets, and has mode %v", mode)
	}

	home := rig.NewHome(t)
	home.Write("askhook.db", string(rig.Must(os.ReadFile(file))(t)))
	restored := home.Serve()
	for _, id := range earlier {
		rig.Must(restored.Admin.GetEventWithResponse(t.Context(), id))(t)
	}
	restored.Answer(pending.ID, openapi.NewAnswer{Text: "Yes"})
	restored.Publish("restore.done", "{}")
	request := receiver.Next()
	rig.Check(t, webhook.Verify(endpoint.Secret, request.Header, request.Body))
}

func TestADeletedStoreIsNeitherReadyNorAcknowledgesAndItsAdviceWorks(t *testing.T) {
	t.Parallel()
	service := rig.Serve(t)
	question := service.Ask(openapi.NewQuestion{Question: "Go on?"})
	rig.Check(t, os.Remove(service.Path("askhook.db")))

	_, askErr := service.Agent.AskWithResponse(t.Context(), nil, openapi.NewQuestion{Question: "And now?"})
	_, readyErr := service.Admin.GetReadinessWithResponse(t.Context())
	rescued := rig.Must(filepath.Glob(service.Path("askhook-rescued-*.db")))(t)
	for _, err := range []error{askErr, readyErr} {
		if len(rescued) != 1 || err == nil || !strings.Contains(err.Error(), filepath.Base(rescued[0])) {
			t.Fatalf("got %v, want a refusal that names the copy %v", err, rescued)
		}
	}
	service.Kill()
	rig.Check(t, os.Rename(rescued[0], service.Path("askhook.db")))
	service.Restart()
	service.Answer(question.ID, openapi.NewAnswer{Text: "Yes"})
}
