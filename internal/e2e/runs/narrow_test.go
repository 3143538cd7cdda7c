package runs_test

import (
	"fmt"
	"testing"
)

func TestANarrowTokenHearsOnlyItsOwnAsItHappens(t *testing.T) {
	s := serve(t)
	head := s.Do(`{ runsFeed { cursor } }`, nil).OK().Text("runsFeed.cursor")
	stream := s.forProjects("reader-1", "web").Subscribe(fmt.Sprintf(`subscription { it: runsFeed(after: %q) { projectId } }`, head), nil)
	for range 3 { // after the first, the stream is at the feed's end
		s.start("")
		s.send(`runStart(input: {projectId: "web"})`, "").OK()
		stream.Next().Want("it.projectId", `"web"`)
	}
}

// Channels, gates and evidence tell of every project.
func TestANarrowTokenSeesNoChannelGateOrEvidence(t *testing.T) {
	s := serve(t)
	channel := s.send(`notificationChannelCreate(input: {name: "c", kind: WEBHOOK, url: "http://127.0.0.1:0/", topics: [RUN_STOPPED]})`, "channel { id }").OK().Text("it.channel.id")
	rollout := s.plan("shop", s.change("", 1).commits...)
	s.finish(rollout)
	narrow := s.forProjects("reader-1", "web")
	narrow.Do(`{ notificationChannels { id } notificationsAttention { count } }`, nil).OK().Want("notificationChannels", "null").Want("notificationsAttention", "null")
	narrow.get("notificationChannel", channel, "id").OK().Want("it", "null")
	narrow.get("rollout", rollout, "state gates { kind } evidence { signedAt }").OK().Want("it", `{"state": "COMPLETED", "gates": null, "evidence": null}`)
}
