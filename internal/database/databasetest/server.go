package databasetest

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/porttest"
)

// A Server is a PostgreSQL on a loopback port.
type Server struct {
	// Password is in every URL of the server.
	Password string

	bin, dir string
	port     int
	// Closing the leash, as the end of the test binary does, makes the keeper clean up.
	keeper *exec.Cmd
	leash  io.Closer
	// holder keeps the port while the server is down.
	holder io.Closer
}

// NewServer runs a server for one test, which may stop it.
func NewServer(t testing.TB) *Server {
	t.Helper()
	need(t)
	s, err := newServer()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		s.leash.Close()
		_ = s.keeper.Wait()
		s.holder.Close()
	})
	return s
}

func need(t testing.TB) {
	t.Helper()
	if _, err := exec.LookPath("pg_ctl"); err == nil {
		return
	}
	if os.Getenv("SIGNALBOX_TEST_NO_SKIP") != "" {
		t.Fatal("this test needs PostgreSQL on PATH, and SIGNALBOX_TEST_NO_SKIP is set")
	}
	t.Skip("this test needs PostgreSQL on PATH")
}

func newServer() (*Server, error) {
	s := &Server{Password: rand.Text()}
	for _, step := range []func() error{s.findPrograms, s.makeFolder, s.initialize, s.pickPort, s.start} {
		if err := step(); err != nil {
			return nil, fmt.Errorf("start PostgreSQL: %w", err)
		}
	}
	return s, nil
}

// findPrograms follows a link, so that all the programs are of one version.
func (s *Server) findPrograms() error {
	path, err := exec.LookPath("pg_ctl")
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	s.bin = filepath.Dir(path)
	return err
}

// Program returns the path of one of the server's programs, such as pg_dump.
func (s *Server) Program(name string) string { return filepath.Join(s.bin, name) }

const nobody = 65534

func (s *Server) makeFolder() (err error) {
	if s.dir, err = os.MkdirTemp("", "signalbox-postgres"); err != nil {
		return err
	}
	if os.Geteuid() == 0 {
		if err := os.Chown(s.dir, nobody, nobody); err != nil {
			return err
		}
	}
	s.keeper = s.command("/bin/sh", "-c", `read _; "$0" stop -D data -m immediate; rm -rf "$1"`, s.Program("pg_ctl"), s.dir)
	if s.leash, err = s.keeper.StdinPipe(); err != nil {
		return err
	}
	return s.keeper.Start()
}

// command is out of the reach of Ctrl-C, and never root, which PostgreSQL refuses.
func (s *Server) command(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Dir, cmd.Env = s.dir, []string{"PATH=/usr/bin:/bin", "LC_ALL=C"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd
}

func (s *Server) run(program string, args ...string) error {
	if out, err := s.command(s.Program(program), args...).CombinedOutput(); err != nil {
		log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
		return fmt.Errorf("%s: %w\n%s%s", program, err, out, log[max(0, len(log)-2000):])
	}
	return nil
}

// initialize picks a locale that does not sort by bytes, as most servers have.
func (s *Server) initialize() error {
	if err := os.WriteFile(filepath.Join(s.dir, "password"), []byte(s.Password), 0o644); err != nil {
		return err
	}
	return s.run("initdb", "-D", "data", "-U", "admin", "--pwfile", "password", "--auth", "scram-sha-256",
		"--encoding", "UTF8", "--locale-provider", "icu", "--icu-locale", "en-US", "--no-sync")
}

func (s *Server) pickPort() error {
	addr, holder, err := porttest.Hold()
	s.port, s.holder = int(addr.Port()), holder
	return err
}

// Without fsync a commit still outlives the server's processes, which is all that tests end.
func (s *Server) start() error {
	return s.run("pg_ctl", "start", "-D", "data", "-l", "log", "-o",
		fmt.Sprintf("-h 127.0.0.1 -p %d -k '' -F -c shared_buffers=16MB -c max_connections=200", s.port))
}

// Start starts the server again after [Server.Crash], and waits until it is ready.
func (s *Server) Start(t testing.TB) {
	t.Helper()
	if err := s.start(); err != nil {
		t.Fatal(err)
	}
}

// Crash ends the server at once, so that its next start has to recover.
func (s *Server) Crash(t testing.TB) {
	t.Helper()
	if err := s.run("pg_ctl", "stop", "-D", "data", "-m", "immediate"); err != nil {
		t.Fatal(err)
	}
}

// NewDatabase returns an empty database, whose owner has no other rights.
func (s *Server) NewDatabase(t testing.TB) config.Storage {
	t.Helper()
	storage, _ := s.create(t)
	return storage
}

func (s *Server) create(t testing.TB) (_ config.Storage, name string) {
	t.Helper()
	name = "test_" + strings.ToLower(rand.Text()[:10])
	Exec(t, s.storage("admin", "postgres"), `CREATE ROLE `+name+` LOGIN PASSWORD '`+s.Password+`'`, `CREATE DATABASE `+name+` OWNER `+name)
	return s.storage(name, name), name
}

func (s *Server) storage(user, database string) config.Storage {
	return config.Storage{URL: config.Secret(fmt.Sprintf("postgres://%s:%s@127.0.0.1:%d/%s?sslmode=disable", user, s.Password, s.port, database))}
}

// Exec runs statements in PostgreSQL, behind the stores' backs.
func Exec(t testing.TB, storage config.Storage, statements ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), time.Minute) // it also runs in cleanups
	defer cancel()
	conn, err := pgconn.Connect(ctx, string(storage.URL))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx)
	for _, statement := range statements {
		if err := conn.Exec(ctx, statement).Close(); err != nil {
			t.Fatal(err)
		}
	}
}
