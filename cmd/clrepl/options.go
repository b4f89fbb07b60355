package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// options is the command line.
type options struct {
	subcommand *subcommand
	args       []string // after the flags and the subcommand

	expressions         []string
	interactive         bool
	timeout             time.Duration
	save, compare       string
	device, trace       string
	log, check          bool
	isolate             *bool // nil if the flag was not given
	remote              []string
	json, version, help bool

	junit       string
	timeoutEach time.Duration
	prefix      string
}

// A usageError is a mistake in the command line.
type usageError struct{ error }

func usageErrorf(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// flags declares each flag once, for parsing, help and completion. The argument's name is in back quotes.
func (o *options) flags() *flag.FlagSet {
	f := flag.NewFlagSet("clrepl", flag.ContinueOnError)
	f.SetOutput(io.Discard)
	f.Func("e", "evaluate `EXPR` and print its value; may be repeated", func(text string) error {
		o.expressions = append(o.expressions, text)
		return nil
	})
	f.BoolVar(&o.interactive, "i", false, "stay at the prompt afterwards")
	f.StringVar(&o.device, "device", "", "use one device; `SPEC` is gpu, cpu, a number or part of a name")
	f.Func("timeout", "stop after `DURATION`, such as 30s; at the prompt, each entry", durationInto(&o.timeout))
	f.Func("timeout-each", "with test: stop each file after `DURATION`, and go on", durationInto(&o.timeoutEach))
	f.StringVar(&o.junit, "junit", "", "with test: write JUnit XML to `FILE`")
	f.BoolVar(&o.log, "log", false, "log each OpenCL call to stderr")
	f.StringVar(&o.trace, "trace", "", "write a timeline for Perfetto to `FILE`")
	f.BoolFunc("isolate", "driver in a worker process; the default at a terminal prompt", func(text string) error {
		on, err := strconv.ParseBool(text)
		if o.isolate = &on; err != nil {
			return errors.New("it is true or false")
		}
		return nil
	})
	f.BoolVar(&o.check, "check", false, "find out-of-range access and races in kernels")
	f.Func("remote", "use the devices of the PoCL-Remote servers `HOST:PORT,...`", o.addRemote)
	f.BoolVar(&o.json, "json", false, "with devices or test: print JSON")
	f.StringVar(&o.save, "save", "", "store the timings of clrepl bench in `FILE`")
	f.StringVar(&o.compare, "compare", "", "compare the timings of clrepl bench with `FILE`")
	f.StringVar(&o.prefix, "prefix", "", "with jupyter install: register in the environment `DIR`")
	f.BoolVar(&o.version, "version", false, "print the version")
	f.BoolVar(&o.help, "help", false, "print this help")
	return f
}

// durationInto parses a flag's argument into d. A bare number is seconds.
func durationInto(d *time.Duration) func(string) error {
	return func(text string) error {
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			text += "s"
		}
		parsed, err := time.ParseDuration(text)
		if err != nil || parsed < 0 {
			return errors.New("a duration is written as 500ms, 30s or 2m")
		}
		*d = parsed
		return nil
	}
}

func (o *options) addRemote(list string) error {
	for server := range strings.SplitSeq(list, ",") {
		server = strings.TrimSpace(server)
		address, _, _ := strings.Cut(server, "/")
		host, port, err := net.SplitHostPort(address)
		if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil || host == "" {
			return errors.New("a server is written as HOST:PORT")
		}
		o.remote = append(o.remote, server)
	}
	return nil
}

// parseOptions takes flags up to a script's name, and anywhere among a subcommand's arguments.
func parseOptions(args []string) (*options, error) {
	o := &options{}
	f := o.flags()
	for len(args) > 0 {
		if err := f.Parse(args); errors.Is(err, flag.ErrHelp) {
			return &options{help: true}, nil
		} else if err != nil {
			return nil, explainFlagError(f, err)
		}
		rest := f.Args()
		literal := len(rest) < len(args) && args[len(args)-len(rest)-1] == "--"
		if len(rest) > 0 && o.subcommand == nil && !literal && o.expressions == nil && !isScriptNamedLikeSubcommand(rest) {
			if o.subcommand = findSubcommand(rest[0]); o.subcommand != nil {
				if args = rest[1:]; o.subcommand.name == "doc" && len(args) == 1 && args[0] != "--help" {
					o.args, args = args, nil // a name may look like a flag, as -> does
				}
				continue
			}
		}
		if len(rest) == 0 || o.subcommand == nil || literal {
			o.args = append(o.args, rest...)
			break
		}
		o.args, args = append(o.args, rest[0]), rest[1:]
	}
	return o, o.validate()
}

func (o *options) validate() error {
	sub := o.subcommand
	switch {
	case o.help || o.version:
	case o.json && !o.runs("devices") && !o.runs("test"):
		return usageErrorf("--json goes with clrepl devices and clrepl test")
	case o.junit != "" && !o.runs("test"):
		return usageErrorf("--junit goes with clrepl test")
	case o.timeoutEach != 0 && !o.runs("test"):
		return usageErrorf("--timeout-each goes with clrepl test")
	case o.save+o.compare != "" && !o.runs("bench"):
		return usageErrorf("--save and --compare go with clrepl bench")
	case o.prefix != "" && !o.runs("jupyter"):
		return usageErrorf("--prefix goes with clrepl jupyter install")
	case len(o.remote) > 0 && o.isolate != nil && !*o.isolate:
		return usageErrorf("--remote needs the worker process that --isolate=false turns off")
	case sub == nil:
	case o.interactive || o.expressions != nil:
		return usageErrorf("-e and -i do not go with clrepl %s", sub.name)
	case !strings.HasSuffix(sub.takes, "...") && sub.count != anyCount && len(o.args) != sub.count:
		return usageErrorf("usage: %s", sub.usage())
	}
	return nil
}

func (o *options) runs(subcommand string) bool {
	return o.subcommand != nil && o.subcommand.name == subcommand
}

// spell is a flag as people write it.
func spell(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

func explainFlagError(f *flag.FlagSet, err error) error {
	var names []string
	f.VisitAll(func(each *flag.Flag) { names = append(names, each.Name) })
	if name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -"); unknown {
		return usageErrorf("there is no flag %s%s", spell(name), didYouMean(name, names, spell))
	}
	words := strings.Split(err.Error(), " ")
	for i, word := range words {
		if name := strings.Trim(word, "-:"); strings.HasPrefix(word, "-") && slices.Contains(names, name) {
			words[i] = strings.Replace(word, "-"+name, spell(name), 1)
		}
	}
	return usageErrorf("%s", strings.Join(words, " "))
}

// isScriptNamedLikeSubcommand reports whether args start with a script that is named "bench" or "jupyter". The first
// release had neither subcommand, and ran such a file.
func isScriptNamedLikeSubcommand(args []string) bool {
	managesKernel := slices.Contains(args, "install") || slices.Contains(args, "serve")
	if args[0] != "bench" && (args[0] != "jupyter" || managesKernel) {
		return false
	}
	info, err := os.Stat(args[0])
	return err == nil && !info.IsDir()
}
