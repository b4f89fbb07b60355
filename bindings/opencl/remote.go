package opencl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl/internal/worker"
)

// remoteTimeout is how long PoCL gets to connect to all servers, which it would otherwise try for ever.
const remoteTimeout = 5 * time.Second

// remoteEnvironment returns the variables that make PoCL use servers.
func remoteEnvironment(servers []string) ([]string, error) {
	env := []string{"POCL_DEVICES=" + strings.TrimSpace(strings.Repeat("remote ", len(servers)))}
	for i, server := range servers {
		address, device, chosen := strings.Cut(server, "/")
		if !chosen {
			device = "0"
		}
		host, port, err := net.SplitHostPort(address)
		_, badPort := strconv.ParseUint(port, 10, 16)
		_, badDevice := strconv.ParseUint(device, 10, 16)
		if errors.Join(err, badPort, badDevice) != nil || host == "" || strings.ContainsAny(host, " #\x00") {
			return nil, fmt.Errorf("the server %q is not of the form HOST:PORT or HOST:PORT/DEVICE", server)
		}
		env = append(env, fmt.Sprintf("POCL_REMOTE%d_PARAMETERS=%s/%s", i, address, device))
	}
	return env, nil
}

// discoverRemote is discover, with a time limit and an error that names the server at fault.
func (c *call) discoverRemote() {
	rt, w := c.rt, c.rt.worker.Load()
	timer := time.AfterFunc(remoteTimeout, func() { w.Kill(errStopped) })
	c.discover()
	inTime := timer.Stop()
	connected := slices.ContainsFunc(rt.platforms, func(p *Platform) bool {
		return p.isPoCL() && len(p.devices) >= len(rt.options.Remote) && p.devices[0].generation == rt.generation
	})
	if connected {
		for _, server := range rt.options.Remote {
			go watchServer(w, server)
		}
		return
	} else if errors.Is(c.err, ErrNoDriver) && inTime && len(Diagnose().Faults) > 0 {
		return
	}
	c.err = nil
	if problems := unreachable(rt.options.Remote); problems != nil {
		c.failWith(DEVICE_NOT_AVAILABLE, problems, "%v", problems)
	} else if !inTime {
		c.fail(DEVICE_NOT_AVAILABLE, "%s did not answer as PoCL-Remote within %v; client and server need the same version of PoCL",
			strings.Join(rt.options.Remote, " or "), remoteTimeout)
	}
	c.fail(DEVICE_NOT_FOUND, "PoCL gave no devices for %s; that takes PoCL 5 or later with its remote driver, and a pocld of the same version",
		strings.Join(rt.options.Remote, ", "))
}

// serverFault finds out whether a refusal means that a server has gone, which PoCL may notice before watchServer does.
func (c *call) serverFault(status Status) error {
	if len(c.rt.options.Remote) == 0 || status != DEVICE_NOT_AVAILABLE && status != EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST {
		return nil
	}
	time.Sleep(200 * time.Millisecond) // a server that is dying may break its connections before it stops listening
	if err := unreachable(c.rt.options.Remote); err != nil {
		return fmt.Errorf("%w, so %w", err, errStopped)
	}
	return nil
}

func unreachable(servers []string) error {
	problems := make([]error, len(servers))
	var all sync.WaitGroup
	for i, server := range servers {
		all.Go(func() {
			var conn net.Conn
			if conn, problems[i] = dialServer(context.Background(), server); conn != nil {
				conn.Close()
			}
		})
	}
	all.Wait()
	return errors.Join(problems...)
}

func dialServer(ctx context.Context, server string) (net.Conn, error) {
	address, _, _ := strings.Cut(server, "/")
	dialer := net.Dialer{Timeout: 2 * time.Second,
		KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 3 * time.Second, Interval: time.Second, Count: 5}}
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("the server %s cannot be reached: %w", address, err)
	}
	return conn, nil
}

// watchServer ends the worker if a server goes away, as PoCL would wait for it for ever.
// It holds a connection on which nothing is said, and which breaks when the server or its host does.
func watchServer(w *worker.Driver, server string) {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		<-w.Gone()
		cancel()
	}()
	for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		conn, err := dialServer(ctx, server)
		if err != nil {
			w.Kill(fmt.Errorf("%w, so %w", err, errStopped))
			return
		}
		stop := context.AfterFunc(ctx, func() { conn.Close() })
		_, _ = io.Copy(io.Discard, conn)
		stop()
		conn.Close()
	}
}
