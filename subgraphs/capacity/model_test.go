package capacity_test

import (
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
	modelReserveAfter = 600
	modelSettings     = "{max_overtakes: 2, reserve_after: 10m}"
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

// overQuota reports whether the lease, counted with the others, passes a limit of its quotas.
func (m *model) overQuota(l modelLease) bool {
	for _, scope := range []string{"", l.project} {
		quota, limited := m.quotas[scope]
		if !limited {
			continue
		}
		runs, sandboxes, cpu, memory, runHolds := map[int]bool{}, 1, l.cpu, l.memory, false
		for i, other := range m.leases {
			if other.state != "GRANTED" || other.id == l.id || (scope != "" && other.project != scope) {
				continue
			}
			if other.run == 0 {
				other.run = -1 - i
			}
			runs[other.run], runHolds = true, runHolds || other.run == l.run
			if other.sandbox {
				sandboxes++
			}
			if l.attempt != 0 && other.attempt == l.attempt {
				cpu, memory = cpu+other.cpu, memory+other.memory
			}
		}
		if (!runHolds && over(len(runs)+1, quota.runs)) || (l.sandbox && over(sandboxes, quota.sandboxes)) || over(cpu, quota.cpu) || over(memory, quota.memory) {
			return true
		}
	}
	return m.overMinutes(l.project, m.now, m.now+l.ttl)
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
		if l.state != "PENDING" || m.pools[l.pool].draining || m.overQuota(*l) {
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
		case front.overtaken >= modelOvertakes || m.now-front.since >= modelReserveAfter:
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
