package jupyter

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
)

// A Connection is what Jupyter's connection file says.
type Connection struct {
	Transport string `json:"transport"`
	// IP is the start of the sockets' paths if the Transport is "ipc".
	IP            string `json:"ip"`
	ShellPort     int    `json:"shell_port"`
	ControlPort   int    `json:"control_port"`
	StdinPort     int    `json:"stdin_port"`
	IOPubPort     int    `json:"iopub_port"`
	HeartbeatPort int    `json:"hb_port"`
	Scheme        string `json:"signature_scheme"`
	Key           string `json:"key"`
}

// ReadConnection reads a connection file.
func ReadConnection(path string) (Connection, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Connection{}, err
	}
	c := Connection{Transport: "tcp", Scheme: "hmac-sha256"}
	err = json.Unmarshal(data, &c)
	if err == nil {
		err = c.validate()
	}
	if err != nil {
		return Connection{}, fmt.Errorf("the connection file %s: %w", path, err)
	}
	return c, nil
}

func (c Connection) validate() error {
	switch {
	case c.Transport != "tcp" && c.Transport != "ipc":
		return fmt.Errorf("the transport %q is neither tcp nor ipc", c.Transport)
	case c.IP == "": // The system would take that for every address.
		return errors.New("it has no ip")
	case min(c.ShellPort, c.ControlPort, c.StdinPort, c.IOPubPort, c.HeartbeatPort) <= 0:
		return errors.New("it lacks one of the five ports")
	case c.Scheme != "hmac-sha256":
		return fmt.Errorf("the signature scheme %q is not hmac-sha256", c.Scheme)
	case c.Key == "":
		return errors.New("it has no key, so anyone who can connect could run code")
	}
	return nil
}

// address is that of one of the ports, for net.Listen.
func (c Connection) address(port int) (network, address string) {
	if c.Transport == "ipc" {
		return "unix", fmt.Sprintf("%s-%d", c.IP, port)
	}
	host := c.IP
	if host == "*" { // That is how ZeroMQ spells every IPv4 address.
		host = net.IPv4zero.String()
	}
	network = "tcp"
	if net.ParseIP(host).To4() != nil {
		network = "tcp4" // Otherwise 0.0.0.0 would stand for every IPv6 address too.
	}
	return network, net.JoinHostPort(host, strconv.Itoa(port))
}
