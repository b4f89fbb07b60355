package testreport

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/clrepl/clrepl/internal/testlog"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Skipped int         `xml:"skipped,attr"`
	Time    string      `xml:"time,attr"`
	Cases   []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
}

type junitProblem struct {
	Summary string `xml:"message,attr"`
	Details string `xml:",chardata"`
}

// wholeFile names the test case that stands for what happened to a file outside its tests.
const wholeFile = "(the file)"

// WriteJUnit writes the outcomes as JUnit XML, with a suite for each file.
func WriteJUnit(w io.Writer, files []File) error {
	var report junitReport
	for _, f := range files {
		suite := suiteOf(f)
		report.Suites = append(report.Suites, suite)
		report.Tests += suite.Tests
		report.Failures += suite.Failures
		report.Errors += suite.Errors
	}
	text, err := xml.MarshalIndent(report, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

func suiteOf(f File) junitSuite {
	suite := junitSuite{Name: f.Path, Time: junitTime(f.Seconds)}
	uses := map[string]int{}
	for _, test := range f.Tests {
		c := junitCase{Name: test.Name, Class: f.Path, Time: junitTime(test.Seconds)}
		// CI servers take cases of one name for one, and could then hide a failure.
		uses[test.Name]++
		if n := uses[test.Name]; n > 1 {
			c.Name += fmt.Sprintf(" (%d)", n)
		}
		switch test.Status {
		case testlog.Failed:
			c.Failure = &junitProblem{"a check failed" + at(test.Location), test.Message}
			suite.Failures++
		case testlog.Error:
			c.Error = &junitProblem{"an error was raised" + at(test.Location), test.Message}
			suite.Errors++
		}
		suite.Cases = append(suite.Cases, c)
	}
	whole := junitCase{Name: wholeFile, Class: f.Path, Time: junitTime(0)}
	switch f.Status {
	case Error, TimedOut:
		summary, _, _ := strings.Cut(f.Message, "\n")
		whole.Error = &junitProblem{summary, f.Message}
		suite.Cases = append(suite.Cases, whole)
		suite.Errors++
	case Skipped:
		whole.Skipped = &junitProblem{Summary: "the run was stopped"}
		suite.Cases = append(suite.Cases, whole)
		suite.Skipped++
	}
	suite.Tests = len(suite.Cases)
	return suite
}

func at(location string) string {
	if location == "" {
		return ""
	}
	return " at " + location
}

// junitTime is a decimal, since the format allows no exponent.
func junitTime(seconds float64) string { return fmt.Sprintf("%.3f", seconds) }
