// Package testlog carries the outcomes of rackunit's tests from an interpreter to the command that reports them.
package testlog

import (
	"slices"
	"sync"
)

// A Status is how a test ended.
type Status string

// The statuses.
const (
	Passed Status = "passed"
	Failed Status = "failed" // A check did not hold.
	Error  Status = "error"  // The test raised something else.
)

// A Test is a test case, or a check outside of one. Its JSON is part of the command's interface.
type Test struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Location is the file, line and column of the check, if there is one to blame or the test is only that check.
	Location string  `json:"location,omitempty"`
	Seconds  float64 `json:"seconds"`
	// Message is what rackunit printed about a test that did not pass.
	Message string `json:"message,omitempty"`
}

// A Log is the tests of one interpreter. It can be read while they run, since a file that hangs never ends.
type Log struct {
	// Detailed asks for a Test for each test. Otherwise they are only counted, which takes no memory.
	Detailed bool

	mutex          sync.Mutex
	passed, failed int
	tests          []Test
}

// Count notes that a test has ended.
func (l *Log) Count(passed bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if passed {
		l.passed++
	} else {
		l.failed++
	}
}

// Counts tells how many tests have passed so far, and how many have not.
func (l *Log) Counts() (passed, failed int) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.passed, l.failed
}

// Add keeps the details of a test.
func (l *Log) Add(test Test) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.tests = append(l.tests, test)
}

// Tests gives what has been added so far.
func (l *Log) Tests() []Test {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return slices.Clone(l.tests)
}
