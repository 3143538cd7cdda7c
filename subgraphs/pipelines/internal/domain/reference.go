package domain

import (
	"cmp"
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
	// ID is the provider's own, which outlasts renames and transfers. Only its events tell it.
	ID string `json:"id,omitzero"`
}

// RepositoryOf reads a repository's name or its URL.
func RepositoryOf(host DevOpsSystem, name string) Repository {
	var server string
	if address, err := url.Parse(scpAddress.ReplaceAllString(name, "ssh://$1$2/")); err == nil && address.Host != "" {
		if server, name = lower(address.Hostname()), address.Path; server == "github.com" {
			host = GitHub
		}
	}
	parts := strings.Split(strings.TrimSuffix(strings.Trim(lower(name), "/"), ".git"), "/")
	if host == AzureDevOps {
		parts = azureParts(server, parts)
	}
	return Repository{Host: host, Path: Fit(strings.Join(parts, "/"), RefLength)}
}

// azureParts returns the project and the name in a path. An address leaves the project out when the repository has its name.
func azureParts(server string, parts []string) []string {
	at := slices.Index(parts, "_git")
	if at < 0 || at == len(parts)-1 {
		return parts[max(0, len(parts)-2):]
	}
	before, name := parts[:at], parts[at+1]
	if (name == "_optimized" || name == "_full") && at+2 < len(parts) {
		name = parts[at+2]
	}
	if len(before) == 0 || (len(before) == 1 && (server == "dev.azure.com" || before[0] == "defaultcollection")) {
		return []string{name, name}
	}
	return []string{before[len(before)-1], name}
}

// scpAddress is how Git writes an SSH remote.
var scpAddress = regexp.MustCompile(`^(?:[\w.-]+@([\w.-]+):|(dev\.azure\.com|github\.com|[\w-]+\.visualstudio\.com)/)`)

// WithID returns the repository with its provider's id, which may be empty.
func (r Repository) WithID(id string) Repository {
	r.ID = Fit(lower(id), RefLength)
	return r
}

func (r Repository) name() string { return r.Path[strings.LastIndex(r.Path, "/")+1:] }

// Matches reports whether two names can mean one repository. Azure DevOps leaves the project out of
// some events, and the whole repository out of others.
func (r Repository) Matches(other Repository) bool {
	same := r.Host == other.Host && r.Path == other.Path
	if r.Host != AzureDevOps || other.Host != AzureDevOps {
		return same
	}
	return same || r.Path == "" || other.Path == "" || r.Path == other.name() || other.Path == r.name()
}

// keyPath is the same for all names that match each other.
func (r Repository) keyPath() string {
	if r.Host == AzureDevOps {
		return r.name()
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

// Key is the same for branches of one name in repositories whose names match.
func (b Branch) Key() string {
	return Digest(string(b.Repository.Host), b.Repository.keyPath(), b.Name)
}

var queueBranch = regexp.MustCompile(`^gh-readonly-queue/.+/pr-(\d{1,9})-[0-9a-f]+$`)

// QueuedPull returns the number of the pull request that GitHub's merge queue made a branch for, or 0.
func QueuedPull(branch string) int {
	found := queueBranch.FindStringSubmatch(branch)
	if found == nil {
		return 0
	}
	number, _ := strconv.Atoi(found[1]) // nine digits fit
	return number
}

var (
	gitHubPullURL = regexp.MustCompile(`([^/]+/[^/]+)/pulls?/(\d+)`)
	azurePullURL  = regexp.MustCompile(`(?i)([^/]+)/_git/([^/]+)/pullrequest/(\d+)`)
	gitHubRunURL  = regexp.MustCompile(`([^/]+/[^/]+)/actions/runs/(\d+)`)
	azureRunURL   = regexp.MustCompile(`([^/]+)/_build/`)
	pullNumber    = regexp.MustCompile(`(?i)(?:^|[#!]|/pulls?/|/pullrequests?/)(\d+)(?:$|[/?#])`)
	commitURL     = regexp.MustCompile(`(?i)/commits?/([0-9a-f]+)(?:$|[/?#.])`)
)

// addressIn reads a pasted address, which may lack its scheme or end a sentence. It is nil for other text.
func addressIn(pasted string) *url.URL {
	pasted = strings.TrimRight(strings.TrimSpace(pasted), ".,;)")
	if host, _, _ := strings.Cut(pasted, "/"); strings.Contains(host, ".") {
		pasted = "https://" + pasted
	}
	if address, err := url.Parse(pasted); err == nil && address.Host != "" {
		return address
	}
	return nil
}

// RunRefLike returns the start of the references of the attempts of the run whose page has this address, or nothing.
func RunRefLike(pasted string) string {
	address := cmp.Or(addressIn(pasted), &url.URL{})
	if found := gitHubRunURL.FindStringSubmatch(address.Path); found != nil {
		return strings.TrimSuffix(RunRef(found[1], found[2], 0), "0")
	}
	if found, id := azureRunURL.FindStringSubmatch(address.Path), address.Query().Get("buildId"); found != nil && id != "" {
		return strings.TrimSuffix(RunRef(found[1], id, 0), "0")
	}
	return ""
}

// PullRefsLike returns the stored references that a pasted pull request may stand for. Besides our
// own form there is the text itself, since another application may store URLs.
func PullRefsLike(pasted string) []string {
	pasted = strings.TrimSpace(pasted)
	refs := []string{pasted, lower(pasted)}
	if address := addressIn(pasted); address != nil {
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
