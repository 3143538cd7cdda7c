package transport

import (
	"net/http"
	"strconv"
	"strings"
)

// accept is what a request's Accept header allows.
type accept struct {
	// json is set when either JSON media type will do, and modern when
	// application/graphql-response+json is the one preferred.
	json, modern bool
	// stream is how events may be sent, or nil.
	stream *framing
}

func parseAccept(header http.Header) accept {
	var plain, modern, wildcard, stream float64
	var result accept
	stated := false
	for _, line := range header["Accept"] {
		for entry := range strings.SplitSeq(line, ",") {
			mediaType, parameters := splitEntry(entry)
			stated = stated || mediaType != ""
			weight := weightOf(parameters)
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
