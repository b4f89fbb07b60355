package stdlib

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// killTree kills root and the programs under it. A process group would do this too, but would cut them off from the
// terminal.
func killTree(root *os.Process) error {
	// Each process is stopped before its children are looked for, so that none can start another unseen.
	if err := root.Signal(syscall.SIGSTOP); err != nil {
		return err
	}
	tree := []int{root.Pid}
	for found := newChildren(tree); len(found) > 0; found = newChildren(tree) {
		for _, pid := range found {
			_ = syscall.Kill(pid, syscall.SIGSTOP) // It may have ended.
		}
		tree = append(tree, found...)
	}
	for _, pid := range tree[1:] {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	return root.Kill()
}

// newChildren lists the processes that are not in tree, but whose parents are.
func newChildren(tree []int) []int {
	var children []int
	files, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, file := range files {
		// The fields are the pid, the name in parentheses, the state and the parent. The process may have ended.
		text, _ := os.ReadFile(file)
		afterName := text[bytes.LastIndexByte(text, ')')+1:]
		var state string
		var pid, parent int
		_, _ = fmt.Sscan(string(text), &pid)
		_, err := fmt.Sscan(string(afterName), &state, &parent)
		if err == nil && slices.Contains(tree, parent) && !slices.Contains(tree, pid) {
			children = append(children, pid)
		}
	}
	return children
}
