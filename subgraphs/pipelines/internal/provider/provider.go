// Package provider reads GitHub's and Azure DevOps's payloads into the domain's facts.
package provider

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
)

// Message is an authentic delivery.
type Message struct {
	System domain.DevOpsSystem
	// Event and ExternalID are GitHub's headers. Azure DevOps has both in the payload.
	Event, ExternalID string
	Payload           []byte
	// ReceivedAt stands in for a time that the payload lacks.
	ReceivedAt time.Time
}

// Delivery returns the message's row, with no outcome yet.
func (m Message) Delivery(id, endpoint uuid.UUID) domain.WebhookDelivery {
	digest := domain.Digest(endpoint.String(), m.Event, m.ExternalID, string(m.Payload))
	return domain.WebhookDelivery{ID: id, EndpointID: endpoint, Digest: digest, TimesReceived: 1, ReceivedAt: m.ReceivedAt}
}

// Unwrap returns the JSON in a request's body, which GitHub may send as a form's field.
func Unwrap(body []byte) []byte {
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		return body
	}
	if form, err := url.ParseQuery(string(body)); err == nil && form.Has("payload") {
		return []byte(form.Get("payload"))
	}
	return body
}

// Read gives the same reading for the same message, whatever came before it.
func Read(m Message) *domain.Reading {
	r := &reader{Message: m, reading: domain.Reading{Event: m.Event, ExternalID: m.ExternalID}}
	r.Payload = asUTF8(m.Payload)
	read := r.gitHub
	if m.System == domain.AzureDevOps {
		read = r.azure
	}
	if err := read(); err != nil {
		r.reading.Facts, r.reading.Run, r.reading.Malformed = nil, nil, err
	}
	return &r.reading
}

// asUTF8 gives each stray byte a private-use character of its own. The JSON decoder would turn them
// all into one, and so two names into one.
func asUTF8(payload []byte) []byte {
	const privateUse = 0xF0000
	if utf8.Valid(payload) {
		return payload
	}
	valid := make([]byte, 0, len(payload))
	for len(payload) > 0 {
		char, size := utf8.DecodeRune(payload)
		if char == utf8.RuneError && size == 1 {
			char = privateUse + rune(payload[0])
		}
		valid, payload = utf8.AppendRune(valid, char), payload[size:]
	}
	return valid
}

type reader struct {
	Message
	reading domain.Reading
}

func (r *reader) named(repository domain.Repository) domain.Repository {
	r.reading.Repositories = append(r.reading.Repositories, repository)
	return repository
}

func (r *reader) ignore(why string) error {
	r.reading.Ignored = why
	return nil
}

const unusedEvent = "the event is not one that is used"

// decode says what is wrong in terms of the payload, not of Go's types.
func (r *reader) decode(into any) error {
	err := json.Unmarshal(r.Payload, into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("the payload is not valid JSON: %w, at byte %d", syntax, syntax.Offset)
	}
	if !bytes.HasPrefix(bytes.TrimSpace(r.Payload), []byte("{")) {
		return errors.New("the payload must be a JSON object")
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("the payload's field %s cannot be a JSON %s", mismatch.Field, mismatch.Value)
	}
	if err != nil {
		return fmt.Errorf("the payload has a malformed value: %w", err)
	}
	return nil
}

// field is a part of a payload that an event cannot do without.
type field struct {
	path    string
	present bool
}

func require(fields ...field) error {
	for _, f := range fields {
		if !f.present {
			return fmt.Errorf("the payload has no %s", f.path)
		}
	}
	return nil
}

func login(name string) string { return domain.Fit(name, domain.LabelLength) }

func ref(name string) string { return domain.Fit(name, domain.RefLength) }

// endOf returns when something in that state ended: the first of the times that is known.
func endOf(state domain.PipelineRunState, times ...time.Time) time.Time {
	for _, t := range times {
		if state.Final() && !t.IsZero() {
			return t
		}
	}
	return time.Time{}
}

// impliedBy returns what a stage's state says of its run's.
func impliedBy(stage domain.PipelineRunState) domain.PipelineRunState {
	if stage == domain.Queued {
		return domain.Queued
	}
	return domain.Running
}

// addPush adds the fact of a push, unless it only deletes a branch or starts one at an old commit.
func (r *reader) addPush(push *domain.Fact, fullRef string) {
	switch {
	case !isBranch(fullRef):
		r.reading.Ignored = "the push is not to a branch"
	case push.Head == "":
		r.reading.Ignored = "the push deletes its branch"
	case push.Before == "" && len(push.Commits) == 0:
		r.reading.Ignored = "the push starts a branch with no commit of its own"
	default:
		r.reading.Facts = append(r.reading.Facts, push)
	}
}

func isBranch(fullRef string) bool { return strings.HasPrefix(fullRef, domain.BranchPrefix) }
