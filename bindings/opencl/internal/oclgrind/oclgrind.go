// Package oclgrind knows the Oclgrind simulator: where it is, how to set it up, and how to read its reports.
//
// Oclgrind is an OpenCL driver that interprets kernels. Its calls succeed whatever it finds, and it reports faults as
// text on standard error. The binding runs it in a worker process, with [Library] as the driver, [Environment] as the
// settings and a [Log] as standard error. After a launch, [Launch.Findings] turns the log into sentences about the
// user's source and arguments.
//
// Silence is how Oclgrind says that a kernel is clean, so every other cause of silence must be ruled out. The log
// needs no disk, the user's own settings are overridden, text that is no known report is an error, and each new
// process must first find the faults of the [Canary].
package oclgrind

import (
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// ErrNotInstalled says how to get Oclgrind.
var ErrNotInstalled = errors.New("checking OpenCL C needs Oclgrind on the PATH: " +
	"apt install oclgrind, or conda install -c conda-forge oclgrind")

// Library finds the library that Oclgrind's command would preload.
func Library() (string, error) {
	command, err := exec.LookPath("oclgrind")
	if err == nil {
		command, err = filepath.EvalSymlinks(command)
	}
	if err != nil {
		return "", ErrNotInstalled
	}
	prefix := filepath.Dir(filepath.Dir(command))
	for _, folder := range []string{"lib*", "lib*/oclgrind", "lib*/*/oclgrind"} {
		if found, _ := filepath.Glob(filepath.Join(prefix, folder, "liboclgrind-rt.*")); found != nil {
			return found[0], nil
		}
	}
	return "", ErrNotInstalled
}

// Environment returns the environment for Oclgrind's process. Of the inherited settings of Oclgrind only the place
// of its headers stays, since others send the reports elsewhere or leave out work-groups.
func Environment(inherited []string) []string {
	kept := slices.DeleteFunc(slices.Clone(inherited), func(variable string) bool {
		return strings.HasPrefix(variable, "OCLGRIND_") && !strings.HasPrefix(variable, "OCLGRIND_PCH_DIR=")
	})
	return append(kept,
		"OCLGRIND_DATA_RACES=1",
		"OCLGRIND_NUM_THREADS=1", // The first work-item at fault is then reported first.
		"OCLGRIND_MAX_ERRORS=200",
		// The limits are the real device's to enforce.
		"OCLGRIND_MAX_WGSIZE=65536",
		"OCLGRIND_LOCAL_MEM_SIZE=1073741824",
		"OCLGRIND_CONSTANT_MEM_SIZE=1073741824",
		"OCLGRIND_GLOBAL_MEM_SIZE=4294967295",
	)
}

// Canary is a kernel that has a race and a write out of range, when two work-items run it on a buffer of one int.
// It also tests a variable that has no value.
const Canary = `kernel void canary(global int *x) {
  int unset;
  x[0] = get_global_id(0);
  x[get_global_id(0)] = 2;
  if (unset) x[0] = 3;
}
`

// CheckCanary fails unless log, from a launch of the [Canary], reports both of its faults.
func CheckCanary(log string) error {
	reports, _ := parseReports(log)
	found := func(kind reportKind) bool {
		return slices.ContainsFunc(reports, func(r report) bool { return r.kind == kind })
	}
	if !found(invalidAccess) || !found(race) {
		return errors.New("the installed Oclgrind misses the faults of a test kernel")
	}
	return nil
}
