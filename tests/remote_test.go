//go:build remote

package tests

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// freePort finds a port on loopback that is free, as are the two after it, which pocld takes too.
func freePort(t *testing.T) int {
	for range 100 {
		var held []net.Listener
		for port := 0; len(held) < 3; port++ {
			l, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
			if err != nil {
				break
			}
			held, port = append(held, l), l.Addr().(*net.TCPAddr).Port
		}
		for _, l := range held {
			l.Close()
		}
		if len(held) == 3 {
			return held[0].Addr().(*net.TCPAddr).Port
		}
	}
	t.Fatal("found no three free ports")
	return 0
}

type server struct {
	address string
	pid     int
}

// startServers runs two of pocld, and has clrepl load the PoCL that they came with.
func startServers(t *testing.T) (servers [2]server, flag string) {
	prefix := os.Getenv("CLREPL_POCL_REMOTE")
	if prefix == "" {
		t.Fatal("run these tests with scripts/test-remote")
	}
	t.Setenv("CLREPL_DEVICE", "")
	t.Setenv("OCL_ICD_VENDORS", filepath.Join(prefix, "etc/OpenCL/vendors"))
	for i := range servers {
		port := fmt.Sprint(freePort(t))
		// PoCL 6's client notes the time in a request after sending it, and corrupts its stack if the answer has come
		// by then. scripts/test-remote keeps the client and the servers on one core, where a server of the idle class
		// does not run while the sender can. That rules the race out, so a crash in these tests is ours.
		pocld := filepath.Join(prefix, "bin/pocld")
		cmd := exec.CommandContext(t.Context(), "chrt", "--idle", "0", pocld, "-a", "127.0.0.1", "-p", port)
		cmd.Env = append(os.Environ(), "POCL_DEVICES=cpu")
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = cmd.Wait() }) // it is killed
		servers[i] = server{"127.0.0.1:" + port, cmd.Process.Pid}
		for start := time.Now(); ; time.Sleep(50 * time.Millisecond) {
			if conn, err := net.Dial("tcp", servers[i].address); err == nil {
				conn.Close()
				break
			} else if time.Since(start) > time.Minute {
				t.Fatal(err)
			}
		}
	}
	return servers, "--remote=" + servers[0].address + "," + servers[1].address
}

// clreplRemote runs clrepl under a --timeout, so that a wait for ever ends with a message of its own.
func clreplRemote(t *testing.T, args ...string) outcome {
	return clrepl(t, ".", "", append([]string{"--timeout=120s"}, args...)...)
}

func TestRemoteDevicesShareWork(t *testing.T) {
	_, flag := startServers(t)
	if got := clreplRemote(t, flag, sharingScript); got != shared {
		t.Errorf("%+v", got)
	}
}

func failsNaming(t *testing.T, what string, args ...string) {
	t.Helper()
	if got := clreplRemote(t, args...); got.status != 1 || !strings.Contains(got.stderr, what) {
		t.Errorf("want an error with %q, got %+v", what, got)
	}
}

func TestRemoteServerIsUnreachable(t *testing.T) {
	servers, _ := startServers(t)
	closed := fmt.Sprint("127.0.0.1:", freePort(t))
	failsNaming(t, closed+" cannot be reached", "--remote="+servers[0].address+","+closed, "-e", "(devices)")

	silent, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", freePort(t)))
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	failsNaming(t, silent.Addr().String(), "--remote="+silent.Addr().String(), "-e", "(devices)")
}

func TestRemoteServerDies(t *testing.T) {
	servers, flag := startServers(t)
	failsNaming(t, servers[1].address+" cannot be reached", flag, "-e",
		fmt.Sprintf(`(use-device! 1) (define x (array-range 'int 9)) (system "kill -9 %d") (array->list x)`, servers[1].pid))
}
