//go:build e2e

package cluster

import (
	"strings"
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/rig"
)

func TestAPoolerThatSharesSessionsIsRefusedByName(t *testing.T) {
	t.Parallel()
	postgres := rig.StartPostgres(t)
	database := postgres.NewDatabase()
	transaction := postgres.Pooled(database, "transaction")
	var nodes []*rig.Process
	for _, pooled := range []string{transaction, transaction + "&default_query_exec_mode=exec", postgres.Pooled(database, "statement")} {
		nodes = append(nodes, rig.NewHome(t).Start("serve", "--listen", "127.0.0.1:0", "--database", pooled))
	}
	for _, node := range nodes {
		if refused := node.Wait(); refused.Code != 1 || !strings.Contains(refused.Stderr, "pool_mode = session") {
			t.Errorf("exit code %d with %q, want 1 with the cure", refused.Code, refused.Stderr)
		}
	}
	if tables := count(t, database, "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"); tables != 0 {
		t.Errorf("%d tables were made", tables)
	}
}

func TestBehindAPoolerInSessionModeNothingAcknowledgedIsLost(t *testing.T) {
	t.Parallel() // It may wait for River's rescue.
	postgres := rig.StartPostgres(t)
	nodes := startNodes(t, postgres.Pooled(postgres.NewDatabase(), "session"), 1)
	l := startLoad(t, nodes)
	l.flow(100, 0)
	postgres.Crash()
	postgres.Start()
	l.flow(20, 0)
	l.settle(nodes[0])
}

func TestACommitWaitsForTheDiskWhateverItsSessionSays(t *testing.T) {
	t.Parallel()
	postgres := rig.StartPostgres(t)
	database := postgres.NewDatabase()
	db := connect(t, database)
	rig.Must(db.Exec("ALTER ROLE askhook SET synchronous_commit = off"))(t)
	rig.Must(db.Exec("ALTER SYSTEM SET wal_writer_delay = '10s'"))(t) // So that nothing else writes the WAL in time.
	postgres.Restart()

	const events = 20
	node := startNodes(t, database, 1)[0]
	for range events {
		node.Publish("a.b", "{}")
	}
	postgres.Crash()
	postgres.Start()
	if stored := count(t, database, "SELECT count(*) FROM events"); stored != events {
		t.Errorf("%d of %d acknowledged events are stored", stored, events)
	}
}

func count(t *testing.T, database, query string) (n int) {
	t.Helper()
	db := connect(t, database)
	defer db.Close()
	rig.Check(t, db.QueryRow(query).Scan(&n))
	return n
}
