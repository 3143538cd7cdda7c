package domain

// Sizing works out a pool's desired size, by granting its waits as if it had no bounds.
type Sizing struct {
	snapshot *Snapshot
	site     *Site
}

// Sizing returns nil for a pool whose nodes' shape is not known.
func (s *Holdings) Sizing(poolID string) *Sizing {
	snapshot := s.Snapshot(Policy{})
	if site := snapshot.Sites[poolID]; site != nil && site.Shape != nil {
		return &Sizing{snapshot, site}
	}
	return nil
}

// Projects returns those whose waits could still raise the size.
func (z *Sizing) Projects() (projects []string) {
	if !z.site.grants() || z.Size() == z.site.Pool.MaxSize {
		return nil
	}
	for _, opening := range z.snapshot.poolOpenings(z.site.Pool.ID, largest.Resources, nil) {
		projects = append(projects, opening.Lane.ProjectID)
	}
	return projects
}

// Consider takes the pool's waits, oldest first.
func (z *Sizing) Consider(wait *LeaseWait) {
	if room, open := z.snapshot.quotaRoom(wait.Party); !open || !wait.Within(room) {
		return
	}
	lease := CapacityLease{PoolID: wait.PoolID, ProjectID: wait.ProjectID, RunID: wait.RunID, AttemptID: wait.AttemptID, Resources: wait.Resources}
	if wait.Sandbox {
		lease.HolderKind = SandboxHolder
	}
	z.snapshot.Enter(lease.Grant(z.snapshot.Now, wait.TTLSeconds))
}

// Size returns the nodes that the held leases and the considered waits need.
func (z *Sizing) Size() int { return z.site.neededSize() }
