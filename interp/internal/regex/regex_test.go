package regex

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var errSpent = errors.New("the budget is spent")

type budget struct{ steps, bytes int }

func (b *budget) Spend(n int) error {
	if b.steps -= n; b.steps < 0 {
		return errSpent
	}
	return nil
}

func (b *budget) Reserve(count, size int) error {
	if count*size > b.bytes {
		return errSpent
	}
	return nil
}

func find(t *testing.T, source, text string, b budget) ([]int, error) {
	t.Helper()
	re, err := Compile(Pattern{Source: source, Perl: true})
	if err != nil {
		t.Fatal(err)
	}
	return re.Matcher(text, &b).Find(0)
}

func TestEveryLongMatchMeetsItsBudget(t *testing.T) {
	text := strings.Repeat("a", 1<<20)
	for _, source := range []string{`(a+)+b`, `(a|aa)*b`, `(?=(a*)*b)`, `a*a*b`, `(?:){2000000000}`, `(a*)\1*b`, `(?<=b.{0,100000})`} {
		if _, err := find(t, source, text, budget{1e6, 1 << 40}); !errors.Is(err, errSpent) {
			t.Errorf("%s ends with %v", source, err)
		}
	}
	if _, err := find(t, `(a|b)*`, text, budget{1 << 40, 1 << 20}); !errors.Is(err, errSpent) {
		t.Errorf("a match that needs much memory ends with %v", err)
	}
}

func TestLongTextsNeedNoDeepStack(t *testing.T) {
	text := strings.Repeat("aé", 100_000)
	for source, memory := range map[string]int{`^.*$`: 0, `^(?:a|é)*$`: 1 << 30, `^.*?$`: 1 << 30} {
		if match, err := find(t, source, text, budget{1 << 40, memory}); !slices.Equal(match, []int{0, len(text)}) {
			t.Errorf("%s gives %v, %v", source, match, err)
		}
	}
}

func TestHugePatternsAreRefused(t *testing.T) {
	for _, source := range []string{strings.Repeat("(", 100_000), strings.Repeat("(?(?=", 100_000), strings.Repeat("a", maxSource+1)} {
		if _, err := Compile(Pattern{Source: source}); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%.10s... gives %v", source, err)
		}
	}
}

// No pattern may panic, and where the notation is Go's too, the match must be.
func FuzzMatch(f *testing.F) {
	for _, seed := range []string{`(a|ab)(c|bcd)+?$`, `[^a-c]*.\b`, `(?<=a{1,2})(?i:É)\1(x)`, `(?(?!a)\p{Lu}|[[:alpha:]\d])`, `(?>a*)(?m:^)`} {
		f.Add(seed, "abcd é\xff", true, false)
		f.Add(seed, "abcbcd", false, true)
	}
	shared, emptyLoop := regexp.MustCompile(`^[a-d.|()*+?^$]*$`), regexp.MustCompile(`\(\?|[)^$][*+]`)
	f.Fuzz(func(t *testing.T, source, text string, perl, bytes bool) {
		re, err := Compile(Pattern{source, perl, bytes})
		if err != nil {
			return
		}
		got, err := re.Matcher(text, &budget{1e5, 1 << 24}).Find(0)
		peer, peerErr := regexp.Compile("(?s)" + source)
		isASCII := !strings.ContainsFunc(text, func(r rune) bool { return r > 127 })
		if err == nil && peerErr == nil && isASCII && shared.MatchString(source) && !emptyLoop.MatchString(source) {
			if want := peer.FindStringSubmatchIndex(text); !slices.Equal(got, want) {
				t.Errorf("%s in %q gives %v, want %v", source, text, got, want)
			}
		}
	})
}
