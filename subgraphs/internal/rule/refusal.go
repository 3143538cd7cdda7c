// Package rule is what the services' pure rules share: refusing a command, checking its input,
// and telling which commands an object would accept.
package rule

import (
	"fmt"
	"strconv"
	"strings"
)

// UserErrorCode is the kind of a UserError.
type UserErrorCode string

// The kinds of user error.
const (
	Invalid    UserErrorCode = "INVALID"
	NotFound   UserErrorCode = "NOT_FOUND"
	Conflict   UserErrorCode = "CONFLICT"
	WrongState UserErrorCode = "WRONG_STATE"
	NotAllowed UserErrorCode = "NOT_ALLOWED"
)

// UserError is one reason why a command was refused.
type UserError struct {
	Code    UserErrorCode
	Field   []string
	Message string
}

// Refusal is the error of a command that changes nothing and answers with userErrors.
type Refusal []*UserError

func (r Refusal) Error() string {
	messages := make([]string, len(r))
	for i, problem := range r {
		messages[i] = problem.Message
	}
	return strings.Join(messages, "; ")
}

// Refuse returns a Refusal. The field is a dotted path from the mutation's arguments, such as
// "input.waves.0.bakeMinutes", or empty.
func Refuse(code UserErrorCode, field, format string, args ...any) error {
	return Refusal{userError(code, field, fmt.Sprintf(format, args...))}
}

// Missing refuses a command whose object does not exist, or is another tenant's.
func Missing(field, noun string, id any) error {
	return Refuse(NotFound, field, "there is no %s %s", noun, Quote(fmt.Sprint(id)))
}

func userError(code UserErrorCode, field, message string) *UserError {
	problem := &UserError{Code: code, Message: message}
	if field != "" {
		problem.Field = strings.Split(field, ".")
	}
	return problem
}

// Quote returns a client's value as a message may repeat it.
func Quote(value string) string {
	return strconv.Quote(Shorten(value, 80))
}
