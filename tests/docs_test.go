package tests

import (
	"html"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	lispBlock = regexp.MustCompile("(?ms)^```racket\n(.*?)^```$")
	// A result may go on in further comment lines that start with "; ".
	statedResult = regexp.MustCompile(`(?m); => (.*(?:\n *;    .*)*)$`)
	continuation = regexp.MustCompile(`\n *;    `)
)

// The Lisp blocks of each page run in order, and each "; => result" must be true.
func TestDocs(t *testing.T) {
	for _, path := range append(glob(t, "docs/*.md"), filepath.Join(root, "README.md")) {
		t.Run(filepath.Base(path), func(t *testing.T) { runSnippets(t, path) })
	}
}

func runSnippets(t *testing.T, path string) {
	t.Chdir(t.TempDir())
	in := newInterp(t, io.Discard)
	for _, block := range lispBlock.FindAllStringSubmatch(readFile(t, path), -1) {
		for rest := block[1]; rest != ""; {
			code, want := rest, ""
			if at := statedResult.FindStringSubmatchIndex(rest); at != nil {
				code, want, rest = rest[:at[0]], continuation.ReplaceAllString(rest[at[2]:at[3]], "\n"), rest[at[1]:]
			} else {
				rest = ""
			}
			if got, err := evalPrinted(t.Context(), in, code); err != nil {
				t.Fatalf("%s\n%v", code, err)
			} else if want != "" && got != strings.TrimSpace(want) {
				t.Errorf("%s\n got %s\nwant %s", code, got, want)
			}
		}
	}
}

var (
	codeInPage   = regexp.MustCompile("(?ms)^```.*?^```$|``.*?``|`[^`\n]*`")
	link         = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	headingLine  = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchors = regexp.MustCompile(`[^\pL\pN _-]`)
	ownAnchor    = regexp.MustCompile(`<a id="([^"]*)">`)
)

// anchors are the names that GitHub gives to the headings of a page, and those that the page gives itself.
func anchors(page string) (names []string) {
	for _, match := range ownAnchor.FindAllStringSubmatch(page, -1) {
		names = append(names, html.UnescapeString(match[1]))
	}
	for _, match := range headingLine.FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

// Each link within the project leads to a file and a heading that exist, and each page has a link to it.
func TestDocLinks(t *testing.T) {
	pages, linked := slices.Concat(glob(t, "docs/*.md"), glob(t, "docs/*/*.md")), map[string]bool{}
	anchorsIn := map[string][]string{} // The reference is large, so each page is searched once.
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		for _, match := range link.FindAllStringSubmatch(codeInPage.ReplaceAllString(readFile(t, page), ""), -1) {
			if strings.Contains(match[1], "://") {
				continue
			}
			file, anchor, _ := strings.Cut(match[1], "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
				linked[target] = true
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s: %v", page, match[1], err)
				continue
			}
			if anchor != "" && anchorsIn[target] == nil {
				anchorsIn[target] = anchors(readFile(t, target))
			}
			if anchor != "" && !slices.Contains(anchorsIn[target], anchor) {
				t.Errorf("%s links to %s, which has no such heading", page, match[1])
			}
		}
	}
	for _, page := range pages {
		if !linked[page] {
			t.Errorf("nothing links to %s", page)
		}
	}
}
