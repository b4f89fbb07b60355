package opencl

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl/internal/buildlog"
)

// Define is a macro. An empty Value defines it as 1.
type Define struct{ Name, Value string }

// BuildOptions are a compiler's options. Spaces and quotes in Defines and Includes are safe.
type BuildOptions struct {
	Devices  []*Device // to build for; all of the program's if empty
	Defines  []Define
	Includes []string // folders
	Standard string   // such as "CL2.0"

	NoWarnings, WarningsAsErrors bool

	// The -cl- switches of the same names.
	SinglePrecisionConstant, DenormsAreZero, OptDisable, StrictAliasing, MadEnable bool
	NoSignedZeros, UnsafeMathOptimizations, FiniteMathOnly, FastRelaxedMath        bool

	// Raw is passed on as it is, as the options of clBuildProgram.
	Raw string
}

// String returns the options as a compiler's command line.
func (o BuildOptions) String() string {
	var words []string
	for _, d := range o.Defines {
		words = append(words, "-D", quoted(d.String()))
	}
	for _, dir := range o.Includes {
		words = append(words, "-I", quoted(dir))
	}
	return strings.Join(append(words, o.switches()...), " ")
}

func (d Define) String() string {
	if d.Value == "" {
		return d.Name
	}
	return d.Name + "=" + d.Value
}

func (o BuildOptions) switches() []string {
	var words []string
	for _, s := range []struct {
		on   bool
		word string
	}{
		{o.Standard != "", "-cl-std=" + o.Standard}, {o.NoWarnings, "-w"}, {o.WarningsAsErrors, "-Werror"},
		{o.SinglePrecisionConstant, "-cl-single-precision-constant"}, {o.DenormsAreZero, "-cl-denorms-are-zero"},
		{o.OptDisable, "-cl-opt-disable"}, {o.StrictAliasing, "-cl-strict-aliasing"}, {o.MadEnable, "-cl-mad-enable"},
		{o.NoSignedZeros, "-cl-no-signed-zeros"}, {o.UnsafeMathOptimizations, "-cl-unsafe-math-optimizations"},
		{o.FiniteMathOnly, "-cl-finite-math-only"}, {o.FastRelaxedMath, "-cl-fast-relaxed-math"}, {o.Raw != "", o.Raw},
	} {
		if s.on {
			words = append(words, s.word)
		}
	}
	return words
}

const identifierChars = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

// plainWord reports whether every driver takes text as one word of a command line.
func plainWord(text string) bool { return strings.Trim(text, identifierChars+"+-./:=") == "" }

func quoted(text string) string {
	if plainWord(text) {
		return text
	}
	return strconv.Quote(text)
}

// prelude returns the defines that no quoting gets through every driver, as text to put before the source.
func (o BuildOptions) prelude() (string, error) {
	var text strings.Builder
	if !plainWord(o.Standard) || strings.ContainsRune(o.Raw, 0) {
		return "", fmt.Errorf("the options %q are not a command line", o.switches())
	}
	for _, d := range o.Defines {
		name, params, _ := strings.Cut(d.Name, "(")
		if name == "" || name[0] <= '9' || strings.Trim(name, identifierChars) != "" ||
			name != d.Name && strings.TrimLeft(params, identifierChars+", .") != ")" {
			return "", fmt.Errorf("%q is not the name of a macro", d.Name)
		}
		if strings.ContainsAny(d.Value, "\r\n\x00") || strings.HasSuffix(strings.TrimSpace(d.Value), `\`) {
			return "", fmt.Errorf("the value of %s must be one line", d.Name)
		}
		if !plainWord(d.String()) {
			if d.Value == "" {
				d.Value = "1"
			}
			fmt.Fprintf(&text, "#define %s %s\n", d.Name, d.Value)
		}
	}
	if text.Len() > 0 {
		fmt.Fprintf(&text, "#line 1 %q\n", buildlog.NameAfterPrelude)
	}
	return text.String(), nil
}

// commandLine is options as a driver gets them. Folders with awkward names are reached through links.
type commandLine struct {
	text    string
	linkDir string
	links   []string // pairs of a link and its folder
}

func (o BuildOptions) commandLine() commandLine {
	var line commandLine
	var words []string
	for _, d := range o.Defines {
		if plainWord(d.String()) {
			words = append(words, "-D", d.String())
		}
	}
	for _, dir := range o.Includes {
		words = append(words, "-I", line.reach(dir))
	}
	line.text = strings.Join(append(words, o.switches()...), " ")
	return line
}

func (l *commandLine) reach(dir string) string {
	if plainWord(dir) {
		return dir
	}
	if l.linkDir == "" {
		l.linkDir, _ = os.MkdirTemp("", "clrepl-include-") // on failure, quotes are the best that is left
	}
	link := filepath.Join(l.linkDir, strconv.Itoa(len(l.links)))
	if l.linkDir == "" || !plainWord(link) || os.Symlink(dir, link) != nil {
		return `"` + dir + `"`
	}
	l.links = append(l.links, link+"/", dir+"/")
	return link
}

func (l *commandLine) removeLinks() {
	if l.linkDir != "" {
		os.RemoveAll(l.linkDir)
	}
}
