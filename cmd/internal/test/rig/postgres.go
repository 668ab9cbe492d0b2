package rig

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// Postgres is a real PostgreSQL server in a scratch folder, on loopback, with
// a password and the default durability.
type Postgres struct {
	t                  testing.TB
	bin, dir, password string
	port               string
	uid, gid           int // who runs it, if we are root
	process            *Process
}

// StartPostgres makes a cluster and starts it. It fails the test if PostgreSQL
// is not installed. As root, it runs the server as the user "postgres".
func StartPostgres(t testing.TB) *Postgres {
	t.Helper()
	// Unlike t.TempDir, this folder has no parent that shuts other users out.
	dir := Must(os.MkdirTemp("", "askhook-postgres"))(t)
	t.Cleanup(func() { os.RemoveAll(dir) })
	p := &Postgres{t: t, bin: postgresPrograms(t), dir: dir, password: rand.Text(), port: FreePort(t)}
	Check(t, os.WriteFile(filepath.Join(dir, "password"), []byte(p.password), 0o644))
	if os.Geteuid() == 0 {
		owner := Must(user.Lookup("postgres"))(t)
		p.uid, p.gid = Must(strconv.Atoi(owner.Uid))(t), Must(strconv.Atoi(owner.Gid))(t)
		Check(t, os.Chown(dir, p.uid, p.gid))
	}
	p.start("initdb", "--pgdata=data", "--username=askhook", "--pwfile=password", "--auth=scram-sha-256",
		"--encoding=UTF8", "--locale=C", "--no-sync").Wait().OK()
	p.Start()
	return p
}

// NewDatabase makes an empty database and returns its URL, password included.
func (p *Postgres) NewDatabase() string {
	p.t.Helper()
	name := "test_" + strings.ToLower(rand.Text())
	p.start("createdb", name).Wait().OK()
	return fmt.Sprintf("postgres://askhook:%s@127.0.0.1:%s/%s?sslmode=disable", p.password, p.port, name)
}

// Start starts a stopped server on the same port, and waits until it is ready.
func (p *Postgres) Start() {
	p.t.Helper()
	process := p.start("postgres", "-D", "data", "-h", "127.0.0.1", "-p", p.port, "-c", "unix_socket_directories=", "-c", "max_connections=300")
	p.process = process
	p.t.Cleanup(func() { // SIGKILL would leave its children and its shared memory behind
		process.Signal(syscall.SIGQUIT)
		process.Wait()
	})
	Eventually(p.t, "PostgreSQL to be ready", func() bool {
		if process.Exited() {
			p.t.Fatal("PostgreSQL exited")
		}
		return strings.Contains(process.Stderr(), "ready to accept connections")
	})
}

// PID returns the id of the process that the server's others are children of.
func (p *Postgres) PID() int { return p.process.PID() }

// Stop ends every session and shuts down cleanly.
func (p *Postgres) Stop() {
	p.t.Helper()
	p.process.Signal(syscall.SIGINT)
	p.process.Wait().OK()
}

// Crash ends the server at once, so that the next Start must recover.
func (p *Postgres) Crash() {
	p.t.Helper()
	p.process.Signal(syscall.SIGQUIT)
	p.process.Wait()
}

// Restart is Stop and Start.
func (p *Postgres) Restart() {
	p.t.Helper()
	p.Stop()
	p.Start()
}

func (p *Postgres) start(program string, args ...string) *Process {
	p.t.Helper()
	cmd := exec.Command(filepath.Join(p.bin, program), args...)
	cmd.Dir = p.dir
	cmd.Env = []string{"LC_ALL=C", "PGHOST=127.0.0.1", "PGPORT=" + p.port, "PGUSER=askhook", "PGPASSWORD=" + p.password}
	if p.uid != 0 {
		runAs(cmd, p.uid, p.gid)
	}
	return Start(p.t, cmd)
}

// postgresPrograms finds the server's folder, which Debian keeps off PATH.
func postgresPrograms(t testing.TB) string {
	t.Helper()
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1])
	}
	initdb, err := exec.LookPath("initdb")
	if err != nil {
		t.Fatal("PostgreSQL's initdb was not found. Install the package postgresql.")
	}
	return filepath.Dir(initdb)
}

// FreePort returns a loopback port that was free a moment ago, for a program
// that cannot pick its own.
func FreePort(t testing.TB) string {
	t.Helper()
	listener := Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}
