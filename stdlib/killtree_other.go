//go:build !linux

package stdlib

import "os"

// killTree kills root alone, since only Linux's /proc tells of the programs under it.
func killTree(root *os.Process) error { return root.Kill() }
