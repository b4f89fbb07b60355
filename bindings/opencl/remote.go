package opencl

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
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
	if connected || errors.Is(c.err, ErrNoDriver) && inTime && len(Diagnose().Faults) > 0 {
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

func unreachable(servers []string) error {
	problems := make([]error, len(servers))
	var all sync.WaitGroup
	for i, server := range servers {
		all.Go(func() {
			address, _, _ := strings.Cut(server, "/")
			if conn, err := net.DialTimeout("tcp", address, 2*time.Second); err != nil {
				problems[i] = fmt.Errorf("the server %s cannot be reached: %w", address, err)
			} else {
				conn.Close()
			}
		})
	}
	all.Wait()
	return errors.Join(problems...)
}
