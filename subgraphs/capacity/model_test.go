package capacity_test

import (
	"cmp"
	"maps"
	"slices"
)

// model is the service's rules in their plainest form. It shares no code with the service, keeps no
// sums, and looks at every lease for every question. Times are seconds since a midnight.
type model struct {
	now       int
	lastToken int
	pools     map[string]modelPool
	// quotas has the tenant's under "".
	quotas map[string]modelQuota
	leases []modelLease
}

const (
	modelOvertakes    = 2
	modelReserveAfter = 240
	modelSettings     = "{max_overtakes: 2, reserve_after: 4m}"
	secondsPerDay     = 86400
	nodeCPU           = 8
	nodeMemory        = 32
	noLimit           = -1
)

type modelPool struct {
	size     int
	draining bool
}

type modelQuota struct{ runs, sandboxes, cpu, memory, minutes int }

type modelLease struct {
	id, state, project, pool string
	// run and attempt are 0 for none.
	run, attempt     int
	sandbox          bool
	cpu, memory, ttl int

	since, deadline, overtaken int
	// token is 0 until the grant. From then on, the lease counts as held from start until end.
	token, start, end int
}

func (m *model) clone() *model {
	return &model{m.now, m.lastToken, maps.Clone(m.pools), maps.Clone(m.quotas), slices.Clone(m.leases)}
}

func over(amount, limit int) bool { return limit != noLimit && amount > limit }

// demand is what a scope would hold if it held the lease. A count that the lease does not add to is 0.
func (m *model) demand(scope string, l modelLease) (total modelQuota) {
	total = modelQuota{sandboxes: 1, cpu: l.cpu, memory: l.memory}
	runs := map[int]bool{}
	for i, other := range m.leases {
		if other.state != "GRANTED" || other.id == l.id || (scope != "" && other.project != scope) {
			continue
		}
		runs[cmp.Or(other.run, -1-i)] = true
		if other.sandbox {
			total.sandboxes++
		}
		if l.attempt != 0 && other.attempt == l.attempt {
			total.cpu, total.memory = total.cpu+other.cpu, total.memory+other.memory
		}
	}
	if !runs[l.run] {
		total.runs = len(runs) + 1
	}
	if !l.sandbox {
		total.sandboxes = 0
	}
	return total
}

func (m *model) overQuota(l modelLease) bool {
	for _, scope := range []string{"", l.project} {
		quota, limited := m.quotas[scope]
		d := m.demand(scope, l)
		if limited && (over(d.runs, quota.runs) || over(d.sandboxes, quota.sandboxes) || over(d.cpu, quota.cpu) || over(d.memory, quota.memory)) {
			return true
		}
	}
	return m.overMinutes(l.project, m.now, m.now+l.ttl)
}

func (m *model) reserves(l modelLease) bool {
	return l.overtaken >= modelOvertakes || m.now-l.since >= modelReserveAfter
}

// takesSavedPlace reports whether the lease would take the last place of a quota from the oldest
// lease that needs no more than room in another pool.
func (m *model) takesSavedPlace(l modelLease) bool {
	for _, scope := range []string{"", l.project} {
		quota, limited := m.quotas[scope]
		at := slices.IndexFunc(m.leases, func(other modelLease) bool {
			pool := m.pools[other.pool]
			return other.state == "PENDING" && (scope == "" || other.project == scope) && !pool.draining && pool.size > 0 && !m.overQuota(other)
		})
		if !limited || at < 0 || m.leases[at].pool == l.pool || !m.reserves(m.leases[at]) {
			continue
		}
		ours, theirs := m.demand(scope, l), m.demand(scope, m.leases[at])
		last := func(ours, theirs, limit int) bool { return limit > 0 && ours == limit && theirs == limit }
		if last(ours.runs, theirs.runs, quota.runs) || last(ours.sandboxes, theirs.sandboxes, quota.sandboxes) {
			return true
		}
	}
	return false
}

func secondsOn(day, start, end int) int {
	return max(0, min(end, (day+1)*secondsPerDay)-max(start, day*secondsPerDay))
}

func (m *model) secondsTaken(scope string, day int) (seconds int) {
	for _, l := range m.leases {
		if l.token != 0 && (scope == "" || l.project == scope) {
			seconds += secondsOn(day, l.start, l.end)
		}
	}
	return seconds
}

func (m *model) overMinutes(project string, start, end int) bool {
	for _, scope := range []string{"", project} {
		quota, limited := m.quotas[scope]
		for day := start / secondsPerDay; limited && quota.minutes != noLimit && day <= end/secondsPerDay; day++ {
			if added := secondsOn(day, start, end); added > 0 && m.secondsTaken(scope, day)+added > quota.minutes*60 {
				return true
			}
		}
	}
	return false
}

func (m *model) overPool(l modelLease) bool {
	cpu, memory := l.cpu, l.memory
	for _, other := range m.leases {
		if other.state == "GRANTED" && other.pool == l.pool && other.id != l.id {
			cpu, memory = cpu+other.cpu, memory+other.memory
		}
	}
	return cpu > m.pools[l.pool].size*nodeCPU || memory > m.pools[l.pool].size*nodeMemory
}

func (m *model) neverFits(l modelLease) bool {
	for _, scope := range []string{"", l.project} {
		if quota, limited := m.quotas[scope]; limited && (over(l.cpu, quota.cpu) || over(l.memory, quota.memory)) {
			return true
		}
	}
	return l.cpu > nodeCPU || l.memory > nodeMemory
}

// grantOne grants the oldest lease that may go, and reports whether there was one.
func (m *model) grantOne() bool {
	fronts := map[string]*modelLease{}
	for i := range m.leases {
		l := &m.leases[i]
		if l.state != "PENDING" || m.pools[l.pool].draining || m.overQuota(*l) || m.takesSavedPlace(*l) {
			continue
		}
		front := fronts[l.pool]
		switch {
		case m.overPool(*l):
			if front == nil {
				fronts[l.pool] = l
			}
			continue
		case front == nil:
		case m.reserves(*front):
			continue
		default:
			front.overtaken++
		}
		m.lastToken++
		l.state, l.token, l.start, l.end = "GRANTED", m.lastToken, m.now, m.now+l.ttl
		return true
	}
	return false
}

// settle ends what is over or hopeless, and grants what fits.
func (m *model) settle() {
	for i := range m.leases {
		switch l := &m.leases[i]; {
		case l.state == "GRANTED" && l.end <= m.now:
			l.state = "EXPIRED"
		case l.state == "PENDING" && l.deadline <= m.now:
			l.state = "CANCELLED"
		case l.state == "PENDING" && m.neverFits(*l):
			l.state = "DENIED"
		}
	}
	for m.grantOne() {
	}
}

func (m *model) renew(l *modelLease, ttl int) bool {
	if l.state != "GRANTED" || m.overMinutes(l.project, l.end, m.now+ttl) {
		return false
	}
	l.end = m.now + ttl
	return true
}

func (m *model) release(l *modelLease) bool {
	switch l.state {
	case "GRANTED":
		l.state, l.end = "RELEASED", m.now
	case "PENDING":
		l.state = "CANCELLED"
	}
	return l.state == "RELEASED" || l.state == "CANCELLED"
}
