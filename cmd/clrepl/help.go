package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/clrepl/clrepl/interp"
)

// A subcommand is a first argument that names no script.
type subcommand struct {
	name, takes, does string
	count             int // of arguments, unless takes ends with dots
	run               func(*app, context.Context) error
}

// anyCount is the count of a subcommand that checks its own arguments.
const anyCount = -1

func subcommands() []subcommand {
	return []subcommand{
		{"test", "PATH...", "run the tests in files and folders", 0, (*app).test},
		{"bench", "PATH...", "run files, and save or compare their benches", 0, (*app).bench},
		{"devices", "[--json]", "list the devices, numbered", 0, (*app).devices},
		{"doctor", "", "examine the installation and say how to mend it", 0, (*app).doctor},
		{"doc", "NAME", "show a signature, description and example", 1, (*app).doc},
		{"jupyter", "install", "register the Jupyter kernel", anyCount, (*app).jupyter},
		{"completion", "bash|zsh|fish", "print a script that completes this command", 1, (*app).completion},
	}
}

func findSubcommand(name string) *subcommand {
	for _, sub := range subcommands() {
		if sub.name == name {
			return &sub
		}
	}
	return nil
}

func subcommandNames() (names []string) {
	for _, sub := range subcommands() {
		names = append(names, sub.name)
	}
	return names
}

func (s *subcommand) usage() string { return strings.TrimSpace("clrepl " + s.name + " " + s.takes) }

func didYouMean(name string, names []string, spell func(string) string) string {
	if near := interp.Suggest(name, names); near != "" {
		return "; did you mean " + spell(near) + "?"
	}
	return ""
}

// A flagHelp describes one flag.
type flagHelp struct{ name, takes, does string }

func flagHelps() (all []flagHelp) {
	new(options).flags().VisitAll(func(f *flag.Flag) {
		takes, does := flag.UnquoteUsage(f)
		all = append(all, flagHelp{f.Name, takes, does})
	})
	return all
}

func writeHelp(out io.Writer) {
	fmt.Fprint(out, `clrepl is a prompt and a script runner for OpenCL devices.

clrepl [flags]                   the prompt; or evaluate piped input
clrepl [flags] FILE [ARG...]     run a .clscript, .rkt or .go file
clrepl [flags] -e EXPR           evaluate and print
`)
	for _, sub := range subcommands() {
		fmt.Fprintf(out, "%-31s  %s\n", sub.usage(), sub.does)
	}
	fmt.Fprintln(out)
	for _, f := range flagHelps() {
		usage := strings.TrimSpace(spell(f.name) + " " + f.takes)
		if len(usage) > 18 {
			usage += "\n" + strings.Repeat(" ", 18)
		}
		fmt.Fprintf(out, "%-18s  %s\n", usage, f.does)
	}
	fmt.Fprint(out, "\nStatus: 0; 1 error; 2 bad usage; 130 Ctrl-C; 143 SIGTERM; or (exit n).\n")
}

// stamped is set by scripts/release.
var stamped string

// version is the release that the binary was built from, or else the one that is being worked on.
func version() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") && !strings.ContainsAny(info.Main.Version, "-+") {
		return info.Main.Version[1:]
	}
	return "0.1.0"
}
