package jupyter

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/clrepl/clrepl/internal/lisptext"
	"github.com/clrepl/clrepl/interp/repl"
)

// An outcome starts every reply.
type outcome struct {
	Status string `json:"status"`
	*problem
}

// A problem is an error as the protocol has it.
type problem struct {
	Name      string   `json:"ename"`
	Value     string   `json:"evalue"`
	Traceback []string `json:"traceback"`
}

var ok = outcome{Status: "ok"}

func failed(err error) outcome { return outcome{"error", problemOf(err)} }

func problemOf(err error) *problem {
	report := strings.TrimSuffix(asText(repl.Failure{Err: err}, withColours), "\n")
	p := &problem{Name: "Error", Value: err.Error(), Traceback: strings.Split(report, "\n")}
	if errors.Is(err, repl.ErrInterrupted) {
		p.Name = "Interrupted"
	}
	return p
}

type shutdownRequest struct {
	Restart bool `json:"restart"`
}

type shutdownReply struct {
	outcome
	shutdownRequest
}

type commInfoReply struct {
	outcome
	Comms struct{} `json:"comms"`
}

type infoReply struct {
	outcome
	Protocol       string            `json:"protocol_version"`
	Implementation string            `json:"implementation"`
	Version        string            `json:"implementation_version"`
	Language       map[string]string `json:"language_info"`
	Banner         string            `json:"banner"`
}

func (k *Kernel) info(struct{}) infoReply {
	return infoReply{
		outcome: ok, Protocol: protocolVersion, Implementation: Name, Version: k.version,
		Language: map[string]string{
			"name": language, "version": k.version, "file_extension": ".clscript",
			"mimetype": "text/x-scheme", "codemirror_mode": "scheme", "pygments_lexer": "racket",
		},
		Banner: "clrepl " + k.version + ". Run ,help for help and ,devices for your devices.",
	}
}

// A codeAtCursor is the content of a request about a cell that is being written.
type codeAtCursor struct {
	Code string `json:"code"`
	// Cursor counts characters, and not bytes.
	Cursor int `json:"cursor_pos"`
}

func (c codeAtCursor) before() string {
	characters := []rune(c.Code)
	return string(characters[:min(max(c.Cursor, 0), len(characters))])
}

type completeReply struct {
	outcome
	Matches  []string `json:"matches"`
	Start    int      `json:"cursor_start"`
	End      int      `json:"cursor_end"`
	Metadata struct{} `json:"metadata"`
}

func (k *Kernel) complete(request codeAtCursor) completeReply {
	before := request.before()
	start, matches := k.session.Complete(before)
	return completeReply{
		outcome: ok, Matches: append([]string{}, matches...),
		Start: utf8.RuneCountInString(before[:start]), End: utf8.RuneCountInString(before),
	}
}

type inspectReply struct {
	outcome
	Found bool `json:"found"`
	display
}

func (k *Kernel) inspect(request codeAtCursor) inspectReply {
	reply := inspectReply{outcome: ok, display: newDisplay(bundle{})}
	if help, found := k.session.Inspect(request.Code, len(request.before())); found {
		reply.Found, reply.Data[plainText] = true, asText(help, withColours)
	}
	return reply
}

type isCompleteReply struct {
	Status string  `json:"status"`
	Indent *string `json:"indent,omitempty"`
}

func (k *Kernel) isComplete(request codeAtCursor) isCompleteReply {
	switch k.session.Check(request.Code) {
	case repl.Incomplete:
		return isCompleteReply{"incomplete", new(strings.Repeat(" ", lisptext.Indent(request.Code)))}
	case repl.Invalid:
		return isCompleteReply{Status: "invalid"}
	}
	return isCompleteReply{Status: "complete"}
}

// A historyEntry is a cell that has run since the kernel started.
type historyEntry struct {
	count int
	code  string
}

type historyRequest struct {
	Output  bool   `json:"output"`
	Access  string `json:"hist_access_type"`
	Session int    `json:"session"`
	Start   int    `json:"start"`
	Stop    int    `json:"stop"`
	Last    int    `json:"n"`
	Pattern string `json:"pattern"`
	Unique  bool   `json:"unique"`
}

type historyReply struct {
	outcome
	// Each entry is the session's number, the cell's, and its code. With Output the last is a pair of code and output.
	History [][3]any `json:"history"`
}

// thisSession numbers the only session that the history has. To a request, 0 means the same.
const thisSession = 1

func (k *Kernel) recall(request historyRequest) historyReply {
	wanted, seen := request.filter(), map[string]bool{}
	reply := historyReply{ok, [][3]any{}}
	for _, entry := range slices.Backward(k.history) {
		isEnough := request.Last > 0 && len(reply.History) == request.Last
		if isEnough || !wanted(entry) || request.Unique && seen[entry.code] {
			continue
		}
		seen[entry.code] = true
		row := [3]any{thisSession, entry.count, entry.code}
		if request.Output {
			row[2] = [2]*string{&entry.code, nil} // Outputs are not kept.
		}
		reply.History = append(reply.History, row)
	}
	slices.Reverse(reply.History)
	return reply
}

func (r historyRequest) filter() func(historyEntry) bool {
	switch r.Access {
	case "range":
		return func(e historyEntry) bool {
			isOurs := r.Session == 0 || r.Session == thisSession
			return isOurs && e.count >= r.Start && (r.Stop == 0 || e.count < r.Stop)
		}
	case "search": // The pattern has a shell's * and ?.
		wildcards := strings.NewReplacer(`\\`, `\\`, `\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(r.Pattern))
		pattern, err := regexp.Compile("(?s)^" + wildcards + "$")
		return func(e historyEntry) bool { return err == nil && pattern.MatchString(e.code) }
	}
	return func(historyEntry) bool { return true }
}
