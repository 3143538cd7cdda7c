package domain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

const (
	defaultTimeoutSeconds = 300
	daySeconds            = 24 * 60 * 60
	maxTimeoutSeconds     = 7 * daySeconds
	maxTries              = 100
	maxRateLimits         = 5
	maxRateCalls          = 100_000
	nameLength            = 128
)

// ToolAuthorization is the shape of AuthorizationJson. An empty list admits everyone.
type ToolAuthorization struct {
	Subjects       []string `json:"subjects,omitempty"`
	ProjectIDs     []string `json:"projectIds,omitempty"`
	EnvironmentIDs []string `json:"environmentIds,omitempty"`
	CallerKinds    []string `json:"callerKinds,omitempty"`
}

// ToolRetryPolicy is the shape of RetryPolicyJson.
type ToolRetryPolicy struct {
	MaxTries          int      `json:"maxTries"`
	BackoffSeconds    int      `json:"backoffSeconds"`
	MaxBackoffSeconds int      `json:"maxBackoffSeconds"`
	RetryOn           []string `json:"retryOn,omitempty"`
}

// ToolRateLimit is the shape of each item of RateLimitsJson.
type ToolRateLimit struct {
	Calls      int                `json:"calls"`
	PerSeconds int                `json:"perSeconds"`
	Scope      ToolRateLimitScope `json:"scope"`
}

// Window is how long a call counts against the limit.
func (l *ToolRateLimit) Window() time.Duration { return seconds(l.PerSeconds) }

// ToolAuditRequirements is the shape of AuditRequirementsJson.
type ToolAuditRequirements struct {
	ReceiptRequired bool     `json:"receiptRequired,omitempty"`
	RedactArguments []string `json:"redactArguments,omitempty"`
}

// The inputs have the shapes that are stored.
type (
	ToolAuthorizationInput     = ToolAuthorization
	ToolRetryPolicyInput       = ToolRetryPolicy
	ToolRateLimitInput         = ToolRateLimit
	ToolAuditRequirementsInput = ToolAuditRequirements
)

// ToolPolicyInput is the rules for a tool's calls.
type ToolPolicyInput struct {
	RiskClass          *RiskClass
	TimeoutSeconds     *int
	SandboxKind        *SandboxKind
	Authorization      *ToolAuthorization
	SecretDependencies []string
	RetryPolicy        *ToolRetryPolicy
	RateLimits         []*ToolRateLimit
	AuditRequirements  *ToolAuditRequirements
}

// decodeRules is graph.DecodeJSON, for which any way of writing nothing means no rules.
func decodeRules[T any](text graph.JSON) *T {
	if slices.Contains([]string{"", "{}", "[]", "null"}, strings.Join(strings.Fields(string(text)), "")) {
		return new(T)
	}
	return graph.DecodeJSON[T](text)
}

// Authorization is nil if the column has another shape.
func (t *Tool) Authorization() *ToolAuthorization {
	return decodeRules[ToolAuthorization](t.AuthorizationJSON)
}

// AuditRequirements is nil if the column has another shape.
func (t *Tool) AuditRequirements() *ToolAuditRequirements {
	return decodeRules[ToolAuditRequirements](t.AuditRequirementsJSON)
}

// SecretDependencies is nil if the column has another shape.
func (t *Tool) SecretDependencies() []string {
	if names := decodeRules[[]string](t.SecretDependenciesJSON); names != nil {
		return append([]string{}, *names...)
	}
	return nil
}

// RetryPolicy is nil if the column has another shape.
func (t *Tool) RetryPolicy() *ToolRetryPolicy {
	var check rule.Check
	policy := graph.DecodeJSON[ToolRetryPolicy](t.RetryPolicyJSON)
	if policy.check(&check, ""); check.Err() != nil {
		return nil
	}
	return policy
}

// RateLimits is nil if the column has another shape.
func (t *Tool) RateLimits() []*ToolRateLimit {
	limits := decodeRules[[]*ToolRateLimit](t.RateLimitsJSON)
	if limits == nil || slices.Contains(*limits, nil) {
		return nil
	}
	var check rule.Check
	if checkRateLimits(&check, "", *limits); check.Err() != nil {
		return nil
	}
	return append([]*ToolRateLimit{}, *limits...)
}

// secretNames lists the arguments that the tool wants redacted.
func (t *Tool) secretNames() []string {
	return slices.Concat(t.SecretDependencies(), cmp.Or(t.AuditRequirements(), &ToolAuditRequirements{}).RedactArguments)
}

// template checks the rules and returns a tool that has them. Its risk is empty if none is given.
func (in *ToolPolicyInput) template(check *rule.Check) Tool {
	const at = "input.policy."
	in = cmp.Or(in, &ToolPolicyInput{})
	who := cmp.Or(in.Authorization, &ToolAuthorization{})
	retry := cmp.Or(in.RetryPolicy, &ToolRetryPolicy{MaxTries: 3, BackoffSeconds: 1, MaxBackoffSeconds: 3600})
	audit := cmp.Or(in.AuditRequirements, &ToolAuditRequirements{})
	checkNames(check, at+"authorization.subjects", who.Subjects, subjectLength)
	checkNames(check, at+"authorization.projectIds", who.ProjectIDs, scopeLength)
	checkNames(check, at+"authorization.environmentIds", who.EnvironmentIDs, scopeLength)
	checkNames(check, at+"authorization.callerKinds", who.CallerKinds, wordLength)
	checkNames(check, at+"secretDependencies", in.SecretDependencies, nameLength)
	checkNames(check, at+"auditRequirements.redactArguments", audit.RedactArguments, nameLength)
	retry.check(check, at+"retryPolicy")
	checkRateLimits(check, at+"rateLimits", in.RateLimits)

	column := func(field string, value any, limit int) graph.JSON {
		text := graph.EncodeJSON(value)
		length := rule.Length(string(text))
		check.That(length <= limit, at+field, "must fit in %d characters of JSON, not %d", limit, length)
		return text
	}
	tool := Tool{
		TimeoutSeconds:         *cmp.Or(in.TimeoutSeconds, new(defaultTimeoutSeconds)),
		SandboxKind:            *cmp.Or(in.SandboxKind, new(NoSandbox)),
		AuthorizationJSON:      column("authorization", who, 2000),
		SecretDependenciesJSON: column("secretDependencies", append([]string{}, in.SecretDependencies...), 2000),
		RetryPolicyJSON:        column("retryPolicy", retry, 512),
		RateLimitsJSON:         column("rateLimits", append([]*ToolRateLimit{}, in.RateLimits...), 512),
		AuditRequirementsJSON:  column("auditRequirements", audit, 1024),
		Healthy:                true,
		Active:                 true,
	}
	check.Int(at+"timeoutSeconds", tool.TimeoutSeconds, 1, maxTimeoutSeconds)
	check.Enum(at+"sandboxKind", tool.SandboxKind)
	if in.RiskClass != nil && check.Enum(at+"riskClass", *in.RiskClass) {
		tool.RiskClass = *in.RiskClass
	}
	return tool
}

func (p *ToolRetryPolicy) check(check *rule.Check, field string) {
	if p == nil {
		return
	}
	check.Int(field+".maxTries", p.MaxTries, 1, maxTries)
	if check.Int(field+".backoffSeconds", p.BackoffSeconds, 0, daySeconds) {
		check.Int(field+".maxBackoffSeconds", p.MaxBackoffSeconds, p.BackoffSeconds, daySeconds)
	}
	checkNames(check, field+".retryOn", p.RetryOn, wordLength)
}

func checkRateLimits(check *rule.Check, field string, limits []*ToolRateLimit) {
	check.That(len(limits) <= maxRateLimits, field, "must have at most %d limits", maxRateLimits)
	for i, limit := range limits {
		at := fmt.Sprintf("%s.%d.", field, i)
		check.Int(at+"calls", limit.Calls, 1, maxRateCalls)
		check.Int(at+"perSeconds", limit.PerSeconds, 1, daySeconds)
		check.Enum(at+"scope", limit.Scope)
	}
}

func checkNames(check *rule.Check, field string, names []string, limit int) {
	for i, name := range names {
		check.Name(fmt.Sprintf("%s.%d", field, i), name, limit)
	}
}
