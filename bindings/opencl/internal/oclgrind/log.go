package oclgrind

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"
)

const (
	// endMark is a line that Oclgrind never writes. It goes through the pipe behind all that Oclgrind has written.
	endMark = "\x00\n"
	// maxLog is how much of one launch's log is kept, which is far more than the reports that are shown.
	maxLog = 1 << 20
)

// Log collects Oclgrind's standard error through a pipe, which a full disk cannot silence.
type Log struct {
	input *os.File
	spoke chan struct{}
	texts chan string
}

// NewLog makes a log, which must be closed.
func NewLog() (*Log, error) {
	output, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	l := &Log{input: input, spoke: make(chan struct{}, 1), texts: make(chan string)}
	go l.collect(output)
	return l, nil
}

// File is the standard error for Oclgrind's process.
func (l *Log) File() *os.File { return l.input }

// Spoke gives a value when Oclgrind has written something since the last Take.
func (l *Log) Spoke() <-chan struct{} { return l.spoke }

// Take returns all that Oclgrind has written since the last Take.
func (l *Log) Take() (string, error) {
	if _, err := l.input.WriteString(endMark); err != nil {
		return "", fmt.Errorf("the log of Oclgrind cannot be read: %w", err)
	}
	text, open := <-l.texts
	if !open {
		return "", errors.New("the log of Oclgrind has ended")
	}
	select {
	case <-l.spoke:
	default:
	}
	return text, nil
}

// Close ends the log, once Oclgrind's process has ended too.
func (l *Log) Close() error { return l.input.Close() }

func (l *Log) collect(output *os.File) {
	defer output.Close()
	defer close(l.texts)
	var text strings.Builder
	lines := bufio.NewReader(output)
	for {
		line, err := lines.ReadString('\n')
		if err != nil {
			return
		}
		line, isEnd := strings.CutSuffix(line, endMark)
		if text.Len() < maxLog {
			text.WriteString(line)
		}
		if isEnd {
			l.texts <- text.String()
			text.Reset()
			continue
		}
		select {
		case l.spoke <- struct{}{}:
		default:
		}
	}
}
