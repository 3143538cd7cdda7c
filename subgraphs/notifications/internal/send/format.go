package send

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/notifications/internal/domain"
)

type object = map[string]any

// topics gives each its words, and its severity for PagerDuty. A digest lists them in this order.
var topics = []struct {
	topic           domain.NotificationTopic
	words, severity string
}{
	{domain.RolloutHalted, "Rollout halted", "critical"},
	{domain.CallIndeterminate, "Call with an unknown outcome", "error"},
	{domain.ToolChanged, "Tool held", "warning"},
	{domain.MergeFlagged, "Merge without passing checks", "warning"},
	{domain.RunStopped, "Run stopped", "warning"},
	{domain.RolloutAwaitingApproval, "Rollout awaiting approval", "warning"},
	{domain.CallAwaitingApproval, "Call awaiting approval", "warning"},
	{domain.LeaseWaiting, "Lease waiting", "warning"},
	{domain.RolloutFinished, "Rollout finished", "info"},
	{"", "Test", "info"},
}

func about(topic domain.NotificationTopic) (words, severity string) {
	for _, t := range topics {
		if t.topic == topic {
			words, severity = t.words, t.severity
		}
	}
	return words, severity
}

// card is a chat message. Its heading is our own text, and the rest may be a user's.
type card struct {
	heading, title, link string
	facts                []domain.Fact
}

func cardOf(deliveries []*domain.NotificationDelivery, site string) card {
	if len(deliveries) == 1 {
		e := deliveries[0].Event()
		heading, _ := about(e.Topic)
		return card{heading, e.Title, site + e.Path, e.Facts}
	}
	const shownOfEach = 3
	c := card{heading: fmt.Sprint(len(deliveries), " events"), title: "These came together, so they share one message.", link: site + "/"}
	for _, t := range topics {
		its := slices.DeleteFunc(slices.Clone(deliveries), func(d *domain.NotificationDelivery) bool {
			return *cmp.Or(d.Topic, new(domain.NotificationTopic)) != t.topic
		})
		var titles []string
		for _, d := range its[:min(len(its), shownOfEach)] {
			titles = append(titles, rule.Shorten(d.Title(), 120))
		}
		if len(its) > shownOfEach {
			titles = append(titles, fmt.Sprint("and ", len(its)-shownOfEach, " more"))
		}
		if len(its) > 0 {
			c.facts = append(c.facts, domain.Fact{Name: fmt.Sprintf("%s (%d)", t.words, len(its)), Value: strings.Join(titles, "; ")})
		}
	}
	return c
}

var slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// slack puts users' text only in plain_text objects. The top-level text is read as markup, so it has none.
// A fact has at most 500 characters, so escaped it is within a section's 3,000.
func (c card) slack() object {
	plain := func(text string) object {
		return object{"type": "plain_text", "text": slackEscapes.Replace(text), "emoji": false}
	}
	blocks := []object{{"type": "header", "text": plain(c.heading)}, {"type": "section", "text": plain(c.title)}}
	for _, fact := range c.facts {
		blocks = append(blocks, object{"type": "section", "text": plain(fact.Name + ": " + fact.Value)})
	}
	link := object{"type": "mrkdwn", "text": "<" + slackEscapes.Replace(c.link) + "|Open in rungraph>", "verbatim": true}
	return object{"text": "rungraph: " + c.heading, "blocks": append(blocks, object{"type": "section", "text": link}), "unfurl_links": false, "unfurl_media": false}
}

// teams puts users' text only in text runs, which have no Markdown. They do have {{DATE()}}, which a space between the braces undoes.
func (c card) teams() object {
	line := func(name, text string) object {
		for strings.Contains(text, "{{") {
			text = strings.ReplaceAll(text, "{{", "{ {")
		}
		runs := []object{{"type": "TextRun", "text": text}}
		if name != "" {
			runs = slices.Insert(runs, 0, object{"type": "TextRun", "text": name + ": ", "weight": "Bolder"})
		}
		return object{"type": "RichTextBlock", "inlines": runs}
	}
	body := []object{{"type": "TextBlock", "text": c.heading, "size": "Large", "weight": "Bolder", "wrap": true}, line("", c.title)}
	for _, fact := range c.facts {
		body = append(body, line(fact.Name, fact.Value))
	}
	return object{"type": "message", "attachments": []object{{"contentType": "application/vnd.microsoft.card.adaptive", "content": object{
		"$schema": "http://adaptivecards.io/schemas/adaptive-card.json", "type": "AdaptiveCard", "version": "1.4", "body": body,
		"actions": []object{{"type": "Action.OpenUrl", "title": "Open in rungraph", "url": c.link}},
	}}}}
}

func name(topic domain.NotificationTopic) string {
	return strings.ToLower(string(cmp.Or(topic, "test")))
}

func pagerDuty(d *domain.NotificationDelivery, routingKey, site string) object {
	e := d.Event()
	event := object{"routing_key": routingKey, "event_action": "resolve", "dedup_key": "rungraph/" + name(e.Topic) + "/" + e.SubjectID.String()}
	if e.Ends {
		return event
	}
	details := map[string]string{}
	for _, fact := range e.Facts {
		details[fact.Name] = fact.Value
	}
	_, severity := about(e.Topic)
	event["event_action"], event["client"], event["client_url"] = "trigger", "rungraph", site+e.Path
	event["links"] = []object{{"href": site + e.Path, "text": "Open in rungraph"}}
	event["payload"] = object{
		"summary": e.Title, "source": site, "severity": severity, "timestamp": e.At.Format(time.RFC3339), "class": name(e.Topic), "custom_details": details,
	}
	return event
}

func cloudEvent(d *domain.NotificationDelivery, site string) object {
	e := d.Event()
	return object{
		"specversion": "1.0", "id": d.ID, "source": "/tenants/" + d.TenantID, "type": "rungraph." + name(e.Topic), "subject": e.SubjectID,
		"time": e.At.Format(time.RFC3339Nano), "datacontenttype": "application/json",
		"data": struct {
			*domain.Event
			Topic *domain.NotificationTopic `json:"topic"`
			URL   string                    `json:"url"`
		}{e, d.Topic, site + e.Path},
	}
}
