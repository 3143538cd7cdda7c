// Package send writes a channel's messages in its receiver's format, and posts them.
package send

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"code.dny.dev/ssrf"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/notifications/internal/domain"
)

const timeout = 10 * time.Second

var errAddress = errors.New("the address is loopback, private or link-local; an operator can permit it in services.notifications.allow_networks")

// Guard returns the check of an address, as HOST:PORT, that is made at the moment of connecting.
func Guard(allowed []netip.Prefix) func(network, address string, _ syscall.RawConn) error {
	public := ssrf.New(ssrf.WithAnyPort())
	return func(network, address string, conn syscall.RawConn) error {
		at, err := netip.ParseAddrPort(address)
		if err == nil && slices.ContainsFunc(allowed, func(p netip.Prefix) bool { return p.Contains(at.Addr().Unmap()) }) {
			return nil
		}
		if public.Safe(network, address, conn) != nil {
			return errAddress
		}
		return nil
	}
}

// Sender posts messages. It follows no redirect and uses no proxy, since either would get around the guard.
type Sender struct {
	client *http.Client
	site   func() string
}

// New returns a sender whose links begin with what site returns.
func New(allowed []netip.Prefix, site func() string) *Sender {
	dialer := &net.Dialer{Control: Guard(allowed)}
	return &Sender{&http.Client{
		Timeout:       timeout,
		Transport:     &http.Transport{DialContext: dialer.DialContext, ForceAttemptHTTP2: true, IdleConnTimeout: 30 * time.Second, MaxResponseHeaderBytes: 64 << 10},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, site}
}

// Send makes one attempt at the message that stands for the deliveries.
func (s *Sender) Send(ctx context.Context, kind domain.NotificationChannelKind, target domain.Target, deliveries []*domain.NotificationDelivery) domain.Outcome {
	request, err := s.request(ctx, kind, target, deliveries)
	if err != nil {
		return domain.Outcome{Answer: "the URL or the secret cannot be used; set it again"}
	}
	response, err := s.client.Do(request)
	if err != nil {
		return domain.Outcome{Answer: unreachable(err)}
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(io.LimitReader(response.Body, 8<<10)) // the status decides
	outcome := domain.Outcome{OK: response.StatusCode/100 == 2, Answer: fmt.Sprint(response.StatusCode, " ", http.StatusText(response.StatusCode))}
	if text := withoutSecrets(string(body), target, request.URL); text != "" {
		outcome.Answer += fmt.Sprintf(": %.300s", text)
	}
	if after := response.Header.Get("Retry-After"); !outcome.OK {
		if seconds, err := strconv.ParseInt(after, 10, 32); err == nil {
			outcome.Wait = time.Duration(seconds) * time.Second
		} else if at, err := http.ParseTime(after); err == nil {
			outcome.Wait = time.Until(at)
		}
	}
	return outcome
}

func (s *Sender) request(ctx context.Context, kind domain.NotificationChannelKind, target domain.Target, deliveries []*domain.NotificationDelivery) (*http.Request, error) {
	first, header := deliveries[0], http.Header{"Content-Type": {"application/json"}, "User-Agent": {"rungraph"}}
	var body graph.JSON
	switch kind {
	case domain.Slack:
		body = graph.EncodeJSON(cardOf(deliveries, s.site()).slack())
	case domain.Teams:
		body = graph.EncodeJSON(cardOf(deliveries, s.site()).teams())
	case domain.PagerDuty:
		body = graph.EncodeJSON(pagerDuty(first, target.RoutingKey, s.site()))
	default:
		signer, err := standardwebhooks.NewWebhook(target.Secret)
		if err != nil {
			return nil, err
		}
		now := time.Now()
		body = graph.EncodeJSON(cloudEvent(first, s.site()))
		signature, err := signer.Sign(first.ID.String(), now, []byte(body))
		if err != nil {
			return nil, err
		}
		header.Set("Content-Type", "application/cloudevents+json")
		header.Set(standardwebhooks.HeaderWebhookID, first.ID.String())
		header.Set(standardwebhooks.HeaderWebhookTimestamp, fmt.Sprint(now.Unix()))
		header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.URL, strings.NewReader(string(body)))
	if err == nil {
		request.Header = header
	}
	return request, err
}

// unreachable says why in words of our own, since the error names the URL.
func unreachable(err error) string {
	_, unknown := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	failure, _ := errors.AsType[*url.Error](err)
	switch {
	case errors.Is(err, errAddress):
		return errAddress.Error()
	case unknown:
		return "the host's name could not be resolved"
	case untrusted:
		return "the receiver's certificate could not be verified"
	case failure != nil && failure.Timeout():
		return fmt.Sprint("there was no answer within ", timeout)
	case errors.Is(err, syscall.ECONNREFUSED):
		return "the connection was refused"
	}
	return "the connection failed"
}

// withoutSecrets returns an answer as one line, without the parts of the target that a receiver may repeat.
func withoutSecrets(answer string, target domain.Target, address *url.URL) string {
	const shortest = 6
	parts := append([]string{target.URL, address.RequestURI(), target.RoutingKey}, strings.FieldsFunc(target.URL+"/"+address.Path, func(r rune) bool { return strings.ContainsRune("/?&=@:", r) })...)
	for _, values := range address.Query() {
		parts = append(parts, values...)
	}
	for _, part := range parts {
		if len(part) >= shortest {
			answer = strings.ReplaceAll(answer, part, "…")
		}
	}
	return strings.Join(strings.Fields(strings.ReplaceAll(strings.ToValidUTF8(answer, ""), "\x00", "")), " ")
}
