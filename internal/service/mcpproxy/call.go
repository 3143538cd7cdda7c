package mcpproxy

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	approvalPoll = 250 * time.Millisecond
	// pollsPerNote is how many polls pass between two notifications of progress.
	pollsPerNote = 8
	mostPaused   = 100
)

// canonical returns JSON that has no repeated key, so that all its readers agree. Numbers keep their digits.
func canonical(text json.RawMessage) json.RawMessage {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(text))
	if decoder.UseNumber(); decoder.Decode(&value) != nil || value == nil {
		return json.RawMessage("{}")
	}
	return encode(value)
}

// call has a call admitted, sends it to the server, and records how it ended.
func (s *Session) call(x *exchange) {
	params := objectOf(x.request.Params)
	params.only("name", "arguments")
	name, arguments := params.text("name"), canonical(params["arguments"])
	if name == "" {
		s.reply(x, failure(nil, codeInvalidParams, "the call names no tool"))
		return
	}
	if params["name"] = encode(name); params["arguments"] != nil {
		params["arguments"] = arguments
	}
	tool, err := s.tool(x, name)
	// A server that asks for input is called again with it, and that is still the same call.
	pausedAs := func(state json.RawMessage) string {
		return fmt.Sprintf("%x", sha256.Sum256(encode([]any{tool, arguments, keyOf(state)})))
	}
	var admitted invocation
	if params["inputResponses"] != nil || params["requestState"] != nil {
		admitted.ID = s.unpause(pausedAs(params["requestState"]))
	}
	if err == nil && admitted.ID != "" {
		admitted, err = s.read(x.ctx, admitted.ID)
	}
	if err == nil && admitted.State != "RUNNING" {
		admitted, err = s.admit(x, tool, arguments)
	}
	if err != nil {
		s.reply(x, refusal(x.request, "%v", err))
		return
	}

	ctx, cancel := s.within(x.ctx, time.Duration(tool.TimeoutSeconds)*time.Second)
	defer cancel()
	response, err := s.ask(ctx, x, &Message{JSONRPC: "2.0", ID: x.request.ID, Method: methodCall, Params: encode(params)})
	isRead, outcome := admitted.EffectiveClass == "READ", map[string]any{"outcome": "INDETERMINATE", "failureClass": "NoAnswer"}
	if err == nil {
		result := objectOf(response.Result)
		if result.text("resultType") == "input_required" && s.pause(pausedAs(result["requestState"]), admitted.ID) {
			s.reply(x, response)
			return
		}
		outcome = outcomeOf(response, result)
	} else if isRead {
		response = refusal(x.request, "%v.", err)
	} else {
		response = refusal(x.request, "%v. The call may or may not have taken effect. Do not repeat it before you have checked.", err)
	}
	if isRead { // whose record nobody waits for
		defer s.complete(admitted.ID, outcome)
	} else {
		s.complete(admitted.ID, outcome)
	}
	s.reply(x, response)
}

func outcomeOf(response *Message, result object) map[string]any {
	text := response.Result
	outcome := map[string]any{"outcome": "SUCCEEDED"}
	if response.Error != nil {
		text, outcome = response.Error, map[string]any{"outcome": "FAILED", "failureClass": "ProtocolError"}
	} else if string(result["isError"]) == "true" {
		outcome = map[string]any{"outcome": "FAILED", "failureClass": "ToolError"}
	}
	outcome["resultHash"], outcome["resultRef"] = fmt.Sprintf("sha256:%x", sha256.Sum256(text)), fmt.Sprint(len(text), " bytes, not stored")
	return outcome
}

func (s *Session) pause(key, id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.paused) >= mostPaused || s.paused[key] != "" {
		return false
	}
	s.paused[key] = id
	return true
}

func (s *Session) unpause(key string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer delete(s.paused, key)
	return s.paused[key]
}

// tool returns a tool that may be used. One that may not is looked at again, since an admin may have accepted it.
func (s *Session) tool(x *exchange, name string) (standing, error) {
	s.mu.Lock()
	tool := s.tools[name]
	s.mu.Unlock()
	if tool.Version != "" {
		return tool, nil
	}
	_, tools, err := s.list(x)
	switch tool = tools[name]; {
	case err != nil:
		return tool, fmt.Errorf("the call was not made: %w", err)
	case tool.Name == "":
		return tool, fmt.Errorf("the server %s has no tool %q", s.Server, name)
	case tool.Version == "":
		return tool, fmt.Errorf("the tool %q is held: %s. Use another tool, or ask a person to look at %s/tools/held", name, tool.Problem, s.URL)
	}
	return tool, nil
}

// admit returns a call that this proxy has started, or says why there is none.
func (s *Session) admit(x *exchange, tool standing, arguments json.RawMessage) (invocation, error) {
	// The answers to these two must not be lost to a cancellation, or a call would read as running that was never sent.
	key := rand.Text()
	call, err := s.request(s.life, key, tool, arguments)
	if err == nil && call.State == "RUNNING" {
		return call, nil
	}
	for polls := 0; err == nil; polls++ {
		if call, err = s.read(x.heard, call.ID); err != nil {
			break
		}
		link := s.URL + "/tools/calls/" + call.ID
		switch call.State {
		case "AUTHORIZED":
			if call, err = s.start(s.life, key, call.ID); err == nil {
				return call, nil
			}
		case "AWAITING_APPROVAL":
			if time.Since(x.since) >= s.Wait {
				return call, fmt.Errorf("the call has not run, and still waits for a person's approval at %s, because %s. "+
					"Tell the user. Make the same call again, with the same arguments, to go on waiting", link, call.PolicyDecision.Explanation)
			}
			if token := x.request.meta()["progressToken"]; token != nil && polls%pollsPerNote == 0 {
				// Progress must rise, so this stays below whatever the server will report.
				x.sink(notification(methodProgress, map[string]any{"progressToken": token, "progress": float64(polls) / 1e6, "message": "Waiting for approval at " + link}))
			}
			sleep(x.heard, approvalPoll)
		case "DENIED":
			why := call.PolicyDecision.Explanation
			if call.Approval.DecidedBy != "" {
				why = call.Approval.DecidedBy + " said no: " + cmp.Or(call.Approval.Reason, "no reason was given")
			}
			return call, fmt.Errorf("the call was denied, and has not run: %s. Do not try to get around that; tell the user. See %s", strings.TrimSuffix(why, "."), link)
		case "CANCELLED":
			return call, fmt.Errorf("the call was cancelled or lapsed before it ran; see %s", link)
		default:
			return call, fmt.Errorf("an equal request has taken up the approval, so this one has not run; see %s", link)
		}
	}
	if _, ok := errors.AsType[refused](err); ok {
		return call, fmt.Errorf("the call was refused, and has not run: %w", err)
	}
	return call, fmt.Errorf("the call has not run, since it could not be admitted: %w", err)
}
