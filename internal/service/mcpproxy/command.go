package mcpproxy

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/rungraph/rungraph/internal/kernel/child"
)

// process is a server that speaks on its standard input and output.
type process struct {
	input *os.File
	turn  sync.Mutex
	// close ends it and all that it has started.
	end func()
}

// Command returns the way to a server that is started for each session. stderr may be nil.
func Command(args, env []string, stderr io.Writer) Dial {
	return func(s *Session) (server, error) {
		theirInput, input, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		defer closeAll(theirInput)
		output, theirOutput, err := os.Pipe()
		if err != nil {
			closeAll(input)
			return nil, err
		}
		defer closeAll(theirOutput)
		command := exec.Command(args[0], args[1:]...)
		command.Stdin, command.Stdout, command.Stderr, command.Env = theirInput, theirOutput, stderr, append([]string{}, env...)
		group, err := child.Start(command)
		if err != nil {
			closeAll(input, output)
			return nil, err
		}
		var status int
		p := &process{input: input, end: sync.OnceFunc(func() {
			closeAll(input)
			select { // the end of its input is a server's sign to leave
			case <-group.Exited:
			case <-time.After(time.Second):
			}
			closeAll(output)
			status = group.End()
		})}
		go func() {
			if err := eachLine(output, func(line []byte) error { return s.receive(line, "", 0) }); err != nil {
				s.fail(err)
			}
			p.end()
			s.fail(fmt.Sprint("it ended with status ", status))
		}()
		go func() { // a child of the server may keep its output open
			<-group.Exited
			_ = output.SetReadDeadline(time.Now().Add(time.Second))
		}()
		return p, nil
	}
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close() // nothing is lost with a pipe
	}
}

func (p *process) send(ctx context.Context, m *Message, _ http.Header) error {
	p.turn.Lock()
	defer p.turn.Unlock()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	_ = p.input.SetWriteDeadline(time.Now().Add(answerTime)) // where pipes have none, the session's end frees the write
	_, err := p.input.Write(append(encode(m), '\n'))
	if err != nil { // how it ended says more than a broken pipe
		sleep(ctx, 3*time.Second)
	}
	return cmp.Or(context.Cause(ctx), err)
}

func (p *process) close() { p.end() }
