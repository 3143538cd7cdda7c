package bench_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rungraph/rungraph/gateway"
)

// can puts a recorder before each subgraph, which asks it once for each distinct request and then
// repeats the answer. So any gateway's own fetches get true answers, at almost no cost.
func can(b *testing.B, origins []gateway.Subgraph, fetches *atomic.Int64) (canned []gateway.Subgraph) {
	for _, origin := range origins {
		var answers sync.Map
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			fetches.Add(1)
			body, err := io.ReadAll(r.Body)
			answer, known := answers.Load(string(body))
			if !known && err == nil {
				if answer, err = post(origin.URL, r.Header.Get("Authorization"), body); err == nil {
					answers.Store(string(body), answer)
				}
			}
			if err != nil {
				http.Error(w, err.Error(), http.StatusBadGateway)
				return
			}
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Content-Length", strconv.Itoa(len(answer.([]byte))))
			_, _ = w.Write(answer.([]byte)) // the gateway's answer shows a failure
		}))
		b.Cleanup(server.Close)
		canned = append(canned, gateway.Subgraph{Name: origin.Name, URL: server.URL + "/graphql", SDL: origin.SDL})
	}
	return canned
}

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections, DisableCompression: true}}

func post(url, authorization string, body []byte) ([]byte, error) {
	var answer bytes.Buffer
	err := postInto(&answer, url, authorization, body)
	return answer.Bytes(), err
}

func postInto(answer *bytes.Buffer, url, authorization string, body []byte) error {
	request, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", authorization)
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	answer.Reset()
	_, err = answer.ReadFrom(response.Body)
	return err
}
