package domain

import (
	"slices"
	"strings"
)

// RepositoryName says that a provider has shown a repository's id under a name.
type RepositoryName struct {
	TenantID      string `bun:"TenantId"`
	RepositoryKey string `bun:"RepositoryKey"`
	Path          string `bun:"Path"`
	NameKey       string `bun:"NameKey"`
}

// TableName implements store.Row.
func (RepositoryName) TableName() string { return "RepositoryNames" }

// Name returns the row for a repository. Its RepositoryKey is empty if the id is not known.
func (r Repository) Name() *RepositoryName {
	name := &RepositoryName{Path: r.Path, NameKey: Digest(string(r.Host), r.keyPath())}
	if r.ID != "" {
		name.RepositoryKey = Digest(string(r.Host), r.ID)
	}
	return name
}

// Names is all the names that some repositories have had. By it they are followed through renames and transfers.
type Names []*RepositoryName

// keys returns the ids that a repository may have: its own, or those that have had its name.
func (n Names) keys(r Repository) (keys []string) {
	if r.ID != "" {
		return []string{r.Name().RepositoryKey}
	}
	if len(n) == 0 {
		return nil
	}
	nameKey := r.Name().NameKey
	for _, name := range n {
		if name.NameKey == nameKey && r.Matches(Repository{Host: r.Host, Path: name.Path}) && !slices.Contains(keys, name.RepositoryKey) {
			keys = append(keys, name.RepositoryKey)
		}
	}
	return keys
}

// Same reports whether two references can mean one repository: by their ids where those are known, and otherwise by name.
func (n Names) Same(a, b Repository) bool {
	if (a.ID == "" || b.ID == "") && a.Matches(b) {
		return true
	}
	theirs := n.keys(b)
	return slices.ContainsFunc(n.keys(a), func(key string) bool { return slices.Contains(theirs, key) })
}

// Of returns a repository under each of its names, the given one first.
func (n Names) Of(r Repository) []Repository {
	all, keys := []Repository{r}, n.keys(r)
	for _, name := range n {
		if slices.Contains(keys, name.RepositoryKey) && !slices.ContainsFunc(all, func(known Repository) bool { return known.Path == name.Path }) {
			all = append(all, Repository{r.Host, name.Path, r.ID})
		}
	}
	return all
}

// Keys returns a branch's key under each of its repository's names.
func (n Names) Keys(b Branch) (keys []string) {
	for _, r := range n.Of(b.Repository) {
		if key := (Branch{r, b.Name}).Key(); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// Target returns the repository and the number of the proposal's pull request, or 0.
func (p *ChangeProposal) Target() (Repository, int) {
	ref := Value(p.PullRequestRef)
	path, _, ours := strings.Cut(ref, "#")
	if !ours {
		return p.Source().Repository, numberIn(ref)
	}
	return Repository{Host: p.Source().Repository.Host, Path: path}, numberIn(ref)
}
