package main

import (
	"fmt"
	"path"
	"strings"

	"github.com/99designs/gqlgen/codegen"
)

const feedSDL = `
extend type Query {
  "What has changed in the %[1]s service, oldest first. Null in an attached database."
  %[1]sFeed(
    "A cursor of this feed. Without one, the page starts at the oldest entry that is kept."
    after: String
    "The most entries to give: 50 by default, and at most 1,000."
    first: Int
    "Gives only the entries whose ` + "`toState`" + ` is one of these."
    toStates: [String!]
  ): FeedPage
  "Where each tenant's feed ends. Only rungraph's own services may ask."
  %[1]sFeedHeads("Leaves out the feeds that have not grown for this long." seconds: Int): [FeedHead!]
}

extend type Subscription {
  "Each change in the %[1]s service, once and in order."
  %[1]sFeed("A cursor of this feed. Without one, the stream starts now." after: String): FeedEntry
}
`

// writeFeed defines the fields of a service's feed.
func writeFeed(out, service string) error {
	return write(path.Join(out, "feed.graphqls"), "# "+ownNotice+fmt.Sprintf(feedSDL, service))
}

// feedResolvers is a gqlgen plugin that gives the resolvers of those fields the same names in every
// service, so that package engine can hold them once.
type feedResolvers struct{ service string }

func (feedResolvers) Name() string { return "feedResolvers" }

func (p feedResolvers) GenerateCode(data *codegen.Data) error {
	for _, root := range []*codegen.Object{data.QueryRoot, data.SubscriptionRoot} {
		for _, field := range root.Fields {
			if rest, ok := strings.CutPrefix(field.Name, p.service+"Feed"); ok {
				field.GoFieldName = "Feed" + rest
			}
		}
	}
	return nil
}
