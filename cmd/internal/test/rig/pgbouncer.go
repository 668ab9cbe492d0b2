package rig

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Pooled starts PgBouncer in front of the server with a pool_mode, and returns the URL that reaches
// a database through it. It fails the test if PgBouncer is not installed.
func (p *Postgres) Pooled(database, mode string) string {
	p.t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer") // Debian keeps it off a user's PATH.
	}
	if err != nil {
		p.t.Fatal("PgBouncer was not found. Install the package pgbouncer.")
	}
	port := FreePort(p.t)
	users, settings := filepath.Join(p.dir, "users-"+port), filepath.Join(p.dir, "pgbouncer-"+port+".ini")
	Check(p.t, os.WriteFile(users, fmt.Appendf(nil, "%q %q\n", "askhook", p.password), 0o644))
	Check(p.t, os.WriteFile(settings, fmt.Appendf(nil, `[databases]
* = host=127.0.0.1 port=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = scram-sha-256
auth_file = %s
pool_mode = %s
`, p.port, port, users, mode), 0o644))

	cmd := exec.Command(program, settings)
	if p.uid != 0 {
		runAs(cmd, p.uid, p.gid)
	}
	process := Start(p.t, cmd)
	Eventually(p.t, "PgBouncer to be ready", func() bool {
		if process.Exited() {
			p.t.Fatal("PgBouncer exited")
		}
		return strings.Contains(process.Stderr(), "process up")
	})
	address := Must(url.Parse(database))(p.t)
	address.Host = "127.0.0.1:" + port
	return address.String()
}
