package domain

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Repository names a repository, in lower case since both providers ignore it.
type Repository struct {
	Host DevOpsSystem `json:"host,omitzero"`
	// Path is owner/name, or project/name. It is empty if the provider did not say.
	Path string `json:"path,omitzero"`
}

// RepositoryOf reads a repository's name or its URL.
func RepositoryOf(host DevOpsSystem, name string) Repository {
	if address, err := url.Parse(name); err == nil && address.Host != "" {
		name = address.Path
		if strings.EqualFold(address.Hostname(), "github.com") {
			host = GitHub
		}
	}
	parts := strings.Split(strings.Trim(strings.TrimSuffix(lower(name), ".git"), "/"), "/")
	if host == AzureDevOps {
		parts = slices.DeleteFunc(parts, func(part string) bool { return part == "_git" })
		parts = parts[max(0, len(parts)-2):]
	}
	return Repository{host, Fit(strings.Join(parts, "/"), RefLength)}
}

func (r Repository) name() string { return r.Path[strings.LastIndex(r.Path, "/")+1:] }

// Matches reports whether two names can mean one repository. Azure DevOps leaves the project out of
// some events, and the whole repository out of others.
func (r Repository) Matches(other Repository) bool {
	if r.Host != AzureDevOps || other.Host != AzureDevOps {
		return r == other
	}
	return r == other || r.Path == "" || other.Path == "" || r.Path == other.name() || other.Path == r.name()
}

// LockKey is the same for all repositories that match each other.
func (r Repository) LockKey() string {
	if r.Host == AzureDevOps {
		return string(r.Host)
	}
	return r.Path
}

// PullRef returns the reference of one of the repository's pull requests.
func (r Repository) PullRef(number int) string {
	return Fit(fmt.Sprintf("%s#%d", r.Path, number), RefLength)
}

// RunRef returns the reference of one attempt of a run. The scope is that in which the provider
// numbers its runs: a GitHub repository, or an Azure DevOps project.
func RunRef(scope, runID string, attempt int) string {
	return Fit(fmt.Sprintf("%s/runs/%s/attempts/%d", lower(scope), url.PathEscape(runID), attempt), RefLength)
}

// BranchPrefix begins the full name of a branch's Git reference.
const BranchPrefix = "refs/heads/"

// Branch is what pull requests, pushes and proposals find each other by.
type Branch struct {
	Repository Repository `json:"repository"`
	Name       string     `json:"name"`
}

// BranchOf takes a branch's short or full name.
func BranchOf(repository Repository, name string) Branch {
	return Branch{repository, Fit(strings.TrimPrefix(name, BranchPrefix), RefLength)}
}

// Key is the same for branches of one name in repositories that match.
func (b Branch) Key() string {
	path := b.Repository.Path
	if b.Repository.Host == AzureDevOps {
		path = b.Repository.name()
	}
	return Digest(string(b.Repository.Host), path, b.Name)
}

var (
	gitHubPullURL = regexp.MustCompile(`([^/]+/[^/]+)/pulls?/(\d+)`)
	azurePullURL  = regexp.MustCompile(`(?i)([^/]+)/_git/([^/]+)/pullrequest/(\d+)`)
	pullNumber    = regexp.MustCompile(`(?i)(?:^|[#!]|/pulls?/|/pullrequests?/)(\d+)(?:$|[/?#])`)
	commitURL     = regexp.MustCompile(`(?i)/commits?/([0-9a-f]+)(?:$|[/?#.])`)
)

// PullRefsLike returns the stored references that a pasted pull request may stand for. Besides our
// own form there is the text itself, since another application may store URLs.
func PullRefsLike(pasted string) []string {
	pasted = strings.TrimSpace(pasted)
	refs := []string{pasted, lower(pasted)}
	address, err := url.Parse(pasted)
	if err == nil && address.Host != "" {
		if found := azurePullURL.FindStringSubmatch(address.Path); found != nil {
			project, name, number := found[1], found[2], "#"+found[3]
			// The URL leaves the project out when the repository has its name.
			refs = append(refs, lower(project+"/"+name+number), lower(name+"/"+name+number), lower(name+number))
		} else if found := gitHubPullURL.FindStringSubmatch(address.Path); found != nil {
			ref, page := found[1]+"#"+found[2], address.Scheme+"://"+address.Host+"/"+found[0]
			refs = append(refs, ref, lower(ref), page)
		}
	}
	for i, ref := range refs {
		refs[i] = Fit(ref, RefLength)
	}
	slices.Sort(refs)
	return slices.Compact(refs)
}

// numberIn returns the number in a pull request's reference, whoever wrote it, or 0.
func numberIn(ref string) int {
	found := pullNumber.FindStringSubmatch(ref)
	if found == nil {
		return 0
	}
	number, _ := strconv.Atoi(found[1]) // an overflow gives a number that no pull request has
	return number
}

// CommitLike returns the start of the stored hashes that a pasted commit may stand for.
func CommitLike(pasted string) string {
	if found := commitURL.FindStringSubmatch(pasted); found != nil {
		pasted = found[1]
	}
	return Fit(lower(strings.TrimSpace(pasted)), CommitLength)
}
