package capacity_test

import (
	"testing"
	"time"
)

func TestAQuotaStoresItsLimitsAndReplacesThemAll(t *testing.T) {
	_, acme := start(t, "")
	const read = `{ tenantQuota { id } project(id: "shop") { quota {
		project { id } concurrentRuns concurrentSandboxes cpuPerAttempt memoryGbPerAttempt executionMinutesPerDay source } } }`
	acme.setQuota(vars{
		"projectId": "shop", "concurrentRuns": 3, "concurrentSandboxes": 0, "cpuPerAttempt": "9999.99", "memoryGbPerAttempt": 0,
		"executionMinutesPerDay": 90, "source": "Plan",
	}).OK()
	acme.Do(read, nil).Want("tenantQuota", `null`).Want("project.quota", `{"project": {"id": "shop"}, "concurrentRuns": 3, "concurrentSandboxes": 0,
		"cpuPerAttempt": "9999.99", "memoryGbPerAttempt": "0", "executionMinutesPerDay": 90, "source": "Plan"}`)
	id := acme.setQuota(vars{"projectId": "shop"}).OK().Text("m.quota.id")
	acme.Do(read, nil).Want("project.quota", `{"project": {"id": "shop"}, "concurrentRuns": null, "concurrentSandboxes": null,
		"cpuPerAttempt": null, "memoryGbPerAttempt": null, "executionMinutesPerDay": null, "source": "Override"}`)
	acme.deleteQuota(id).OK()
	acme.Do(read, nil).Want("project.quota", `null`)
	acme.deleteQuota(id).Refused("NOT_FOUND", "id")
}

func TestMinutesAreReservedRefundedAndCountedByUTCDay(t *testing.T) {
	g, acme := start(t, "")
	acme.setQuota(vars{"projectId": "shop", "executionMinutesPerDay": 30}).OK()
	wantToday := func(minutes string) {
		t.Helper()
		acme.Do(`{ project(id: "shop") { quota { usage { executionMinutesToday } } } }`, nil).Want("project.quota.usage.executionMinutesToday", `"`+minutes+`"`)
	}
	id := acme.lease("GRANTED", vars{"ttlSeconds": 20 * 60})
	wantToday("20")
	g.Clock.Advance(10 * time.Minute)
	if message := acme.renew(id, 20*60+1).Refused("NOT_ALLOWED", "ttlSeconds"); message != "the project's limit on minutes for 2026-03-02 is 30, with 20 in use and 10.02 requested" {
		t.Errorf("the refusal says %q", message)
	}
	acme.renew(id, 20*60).OK()
	wantToday("30")
	g.Clock.Advance(15 * time.Minute)
	acme.release(id)
	wantToday("25")

	// It fits once no more than the five minutes that are left fall before midnight.
	waiting := acme.lease("PENDING", vars{"ttlSeconds": 20 * 60, "maxWaitSeconds": 24 * 3600})
	g.Clock.Advance(14*time.Hour + 29*time.Minute)
	sweep(t, g)
	acme.wantState("PENDING", waiting)
	g.Clock.Advance(time.Minute)
	sweep(t, g)
	acme.read(waiting, `grantedAt`).Want("lease.grantedAt", `"2026-03-02T23:55:00Z"`)
	wantToday("30")
	g.Clock.Advance(time.Hour)
	wantToday("15")
	sweep(t, g)
	wantToday("15")
}

func TestUsageByRunProjectAndDay(t *testing.T) {
	g, acme := start(t, "")
	g.Clock.Advance(14*time.Hour + 30*time.Minute)
	overnight := acme.lease("GRANTED", vars{"runId": guid(1), "attemptId": guid(11), "cpu": 2, "ttlSeconds": 7200})
	acme.lease("GRANTED", vars{"runId": guid(2), "projectId": "blog", "cpu": "0.5", "ttlSeconds": 600})
	acme.lease("DENIED", vars{"runId": guid(1), "cpu": 9})
	g.Clock.Advance(45 * time.Minute)
	acme.release(overnight)
	acme.lease("GRANTED", vars{"runId": guid(1), "attemptId": guid(12), "cpu": 4, "holderKind": "SANDBOX"})
	g.Clock.Advance(5 * time.Minute)

	acme.Do(`query($run: ID!, $attempt: ID!) {
		run(id: $run) { capacityUsage { ...used } }
		attempt(id: $attempt) { capacityUsage { ...used } }
		capacityReport(during: {from: "2026-03-01T12:00:00Z"}) { total { ...used } days { day usage { ...used } } projects { project { id } total { cpuMinutes } } }
		project(id: "shop") {
			quotaUsage { leases runs sandboxes cpu memoryGb executionMinutesToday }
			capacityReport(during: {from: "2026-03-02T00:00:00Z", to: "2026-03-03T00:00:00Z"}) { days { usage { cpuMinutes } } } }
		} fragment used on CapacityUsage { leases executionMinutes cpuMinutes }`, vars{"run": guid(1), "attempt": guid(11)}).OK().Want("", `{
		"run": {"capacityUsage": {"leases": 2, "executionMinutes": "50", "cpuMinutes": "110"}},
		"attempt": {"capacityUsage": {"leases": 1, "executionMinutes": "45", "cpuMinutes": "90"}},
		"capacityReport": {
			"total": {"leases": 3, "executionMinutes": "60", "cpuMinutes": "115"},
			"days": [
				{"day": "2026-03-01T00:00:00Z", "usage": {"leases": 0, "executionMinutes": "0", "cpuMinutes": "0"}},
				{"day": "2026-03-02T00:00:00Z", "usage": {"leases": 2, "executionMinutes": "40", "cpuMinutes": "65"}},
				{"day": "2026-03-03T00:00:00Z", "usage": {"leases": 1, "executionMinutes": "20", "cpuMinutes": "50"}}],
			"projects": [{"project": {"id": "blog"}, "total": {"cpuMinutes": "5"}}, {"project": {"id": "shop"}, "total": {"cpuMinutes": "110"}}]},
		"project": {
			"quotaUsage": {"leases": 1, "runs": 1, "sandboxes": 1, "cpu": "4", "memoryGb": "1", "executionMinutesToday": "25"},
			"capacityReport": {"days": [{"usage": {"cpuMinutes": "60"}}]}}}`)
	acme.Do(`{ capacityReport(during: {from: "2020-01-01T00:00:00Z"}) { total { leases } } }`, nil).Failed("BAD_USER_INPUT")
}
