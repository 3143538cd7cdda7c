package transport

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// accept is what a request's Accept header allows.
type accept struct {
	// json is set when either JSON media type will do, and modern when
	// application/graphql-response+json is the one preferred.
	json, modern bool
	// stream is how events may be sent, or nil.
	stream *framing
	// parts is how an answer with deferred fragments may be sent, or nil, and format how they are written.
	parts  *framing
	format wire.Parts
}

// single is how one response is sent to a client that takes no JSON.
func (a accept) single() *framing { return cmp.Or(a.stream, a.parts) }

func parseAccept(header http.Header) accept {
	var plain, modern, wildcard, stream, parts float64
	var result accept
	stated := false
	for _, line := range header["Accept"] {
		for entry := range strings.SplitSeq(line, ",") {
			mediaType, parameters := splitEntry(entry)
			stated = stated || mediaType != ""
			weight := weightOf(parameters)
			// Among equals the first counts, but multipart before an event stream.
			if framing, format := partsOf(mediaType, parameters); framing != nil && (weight > parts || weight == parts && result.parts == eventStream) {
				parts, result.parts, result.format = weight, framing, format
			}
			switch mediaType {
			case "application/json":
				plain = weight
			case "application/graphql-response+json":
				modern = weight
			case "*/*", "application/*":
				wildcard = weight
			case "text/event-stream":
				if weight > stream {
					stream, result.stream = weight, eventStream
				}
			case "multipart/mixed":
				if weight > stream && parameter(parameters, "subscriptionSpec") != "" {
					stream, result.stream = weight, multipart
				}
			}
		}
	}
	result.json = !stated || max(plain, modern, wildcard) > 0
	result.modern = modern > 0 && modern >= plain
	return result
}

// partsOf returns how an entry of Accept takes parts, if it does.
func partsOf(mediaType, parameters string) (*framing, wire.Parts) {
	if mediaType != "multipart/mixed" && mediaType != "text/event-stream" || parameter(parameters, "subscriptionSpec") != "" {
		return nil, wire.Whole
	}
	format, known := formatOf(parameter(parameters, "incrementalSpec"))
	switch since := parameter(parameters, "deferSpec"); {
	case !known || since != "" && since != "20220824":
		return nil, wire.Whole
	case mediaType == "text/event-stream":
		return eventStream, format
	case format == wire.PartsV02:
		return multipartV02, format
	}
	return multipart2022, format
}

func formatOf(incrementalSpec string) (_ wire.Parts, known bool) {
	if incrementalSpec == "v0.2" {
		return wire.PartsV02, true
	}
	return wire.Parts2022, incrementalSpec == ""
}

func acceptsGzip(header http.Header) bool {
	for _, line := range header["Accept-Encoding"] {
		for entry := range strings.SplitSeq(line, ",") {
			if coding, parameters := splitEntry(entry); coding == "gzip" {
				return weightOf(parameters) > 0
			}
		}
	}
	return false
}

// splitEntry splits "Name; a=b" into its name, in lower case, and its parameters.
func splitEntry(entry string) (name, parameters string) {
	name, parameters, _ = strings.Cut(entry, ";")
	return strings.ToLower(strings.TrimSpace(name)), parameters
}

func parameter(parameters, name string) string {
	for pair := range strings.SplitSeq(parameters, ";") {
		if key, value, _ := strings.Cut(pair, "="); strings.EqualFold(strings.TrimSpace(key), name) {
			return strings.Trim(value, `" `)
		}
	}
	return ""
}

func weightOf(parameters string) float64 {
	if q := parameter(parameters, "q"); q != "" {
		if weight, err := strconv.ParseFloat(q, 64); err == nil {
			return weight
		}
	}
	return 1
}
