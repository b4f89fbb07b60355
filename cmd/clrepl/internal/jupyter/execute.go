package jupyter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/internal/lisptext"
	"github.com/clrepl/clrepl/interp/repl"
)

type executeRequest struct {
	Code         string `json:"code"`
	Silent       bool   `json:"silent"`
	StoreHistory bool   `json:"store_history"`
	AllowStdin   bool   `json:"allow_stdin"`
	StopOnError  bool   `json:"stop_on_error"`
}

type executeInput struct {
	Code  string `json:"code"`
	Count int    `json:"execution_count"`
}

type executeReply struct {
	outcome
	Count           int       `json:"execution_count"`
	Payloads        []payload `json:"payload"`
	UserExpressions struct{}  `json:"user_expressions"`
}

// A payload asks the client to show a page, or to leave.
type payload struct {
	Source     string `json:"source"`
	Data       bundle `json:"data,omitempty"`
	Start      int    `json:"start"`
	KeepKernel bool   `json:"keepkernel"`
}

// execute runs a cell. After an error it refuses the cells that were waiting, as the later ones of Run All are.
func (k *Kernel) execute(ctx context.Context, m *message) {
	idle := k.busyWith(m)
	request := executeRequest{StoreHistory: true, AllowStdin: true, StopOnError: true}
	reply := executeReply{outcome: ok, Payloads: []payload{}}
	if err := m.read(&request); err != nil {
		reply.outcome = failed(err)
	} else {
		k.runCell(ctx, m, request, &reply)
	}
	reply.Count = k.count

	// These are counted before the reply, so that a cell which is sent in answer to it does run.
	waiting := 0
	if reply.problem != nil && request.StopOnError && !request.Silent {
		waiting = len(k.requests)
	}
	k.reply(m, reply)
	idle()
	for range waiting {
		k.refuse(<-k.requests)
	}
}

// refuse answers a request that was waiting behind a cell that failed.
func (k *Kernel) refuse(m *message) {
	if m.kind != "execute_request" {
		k.answerQuery(m)
		return
	}
	defer k.busyWith(m)()
	k.reply(m, executeReply{outcome: outcome{Status: "aborted"}, Count: k.count, Payloads: []payload{}})
}

func (k *Kernel) runCell(ctx context.Context, m *message, request executeRequest, reply *executeReply) {
	source := "cell"
	if request.StoreHistory && !request.Silent {
		k.count++
		k.history = append(k.history, historyEntry{k.count, request.Code})
		source = fmt.Sprintf("In[%d]", k.count)
	}
	if !request.Silent {
		k.publish(m, "execute_input", executeInput{request.Code, k.count})
	}
	if page, isQuestion := k.pageFor(request.Code); isQuestion {
		reply.Payloads = append(reply.Payloads, page)
		return
	}
	k.output.begin(m, k.count, request.Silent)
	defer k.output.end()
	k.input.begin(m, request.AllowStdin)
	err := k.eval(ctx, repl.Entry{Text: request.Code, Source: source})
	if status, exited := console.ExitStatus(err); exited {
		err = k.exit(status, reply)
	}
	if err != nil {
		reply.outcome = failed(err)
	}
}

// exit ends only the cell, since a notebook that lost its kernel would lose every definition. A console leaves.
func (k *Kernel) exit(status int, reply *executeReply) error {
	if status == 0 {
		reply.Payloads = append(reply.Payloads, payload{Source: "ask_exit"})
		return nil
	}
	err := fmt.Errorf("the cell exited with status %d", status)
	k.output.show(repl.Failure{Err: err})
	return err
}

// pageFor answers a cell such as ?map, as IPython does, unless that is itself a name.
func (k *Kernel) pageFor(code string) (page payload, isQuestion bool) {
	code = strings.TrimSpace(code)
	name, isQuestion := strings.CutPrefix(code, "?")
	if !isQuestion || len(lisptext.Scan(code)) != 1 {
		return payload{}, false
	}
	_, isName := k.session.Inspect(code, 0)
	help, isKnown := k.session.Inspect(name, 0)
	return payload{Source: "page", Data: bundle{plainText: asText(help, withColours)}}, isKnown && !isName
}

// eval runs a cell. One that has ,go and then some code is Go by itself, so that cells can run in any order.
func (k *Kernel) eval(ctx context.Context, cell repl.Entry) error {
	return k.session.Do(ctx, func(ctx context.Context) error {
		before := k.session.Language()
		err := k.session.Eval(ctx, cell)
		isOnlyASwitch := !strings.Contains(strings.TrimSpace(cell.Text), "\n")
		if k.session.Language() != before && !isOnlyASwitch {
			_ = k.session.Eval(ctx, repl.Entry{Text: "," + before, Source: cell.Source}) // A switch cannot fail.
		}
		return err
	})
}

// An input is standard input for cells. It asks the client that ran the cell for each line.
type input struct {
	kernel  *Kernel
	cell    *message
	allowed bool
	unread  []byte
}

type inputRequest struct {
	Prompt   string `json:"prompt"`
	Password bool   `json:"password"`
}

var errNoInput = errors.New("this client of the notebook cannot ask for input")

func (in *input) begin(cell *message, allowed bool) { in.cell, in.allowed = cell, allowed }

func (in *input) Read(p []byte) (int, error) { return in.ReadContext(context.Background(), p) }

// ReadContext is how the interpreter reads, so that an interrupt ends the wait.
func (in *input) ReadContext(ctx context.Context, p []byte) (int, error) {
	if len(in.unread) == 0 {
		line, err := in.ask(ctx)
		if err != nil {
			return 0, err
		}
		in.unread = []byte(line + "\n")
	}
	n := copy(p, in.unread)
	in.unread = in.unread[n:]
	return n, nil
}

func (in *input) ask(ctx context.Context) (string, error) {
	const endOfFile = "\x04" // That is what a console sends for Ctrl-D.
	k := in.kernel
	for len(k.answers) > 0 { // These are late answers to a cell that was interrupted.
		<-k.answers
	}
	k.output.settle()
	request := k.codec.encode(in.cell.route, in.cell, "input_request", inputRequest{})
	if !in.allowed || !k.stdin.sendTo(in.cell.from.identity, request) {
		return "", errNoInput
	}
	var reply struct {
		Value string `json:"value"`
	}
	select {
	case m := <-k.answers:
		if err := m.read(&reply); err != nil {
			return "", err
		}
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if reply.Value == endOfFile {
		return "", io.EOF
	}
	return reply.Value, nil
}
