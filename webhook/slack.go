package webhook

import "strings"

type slackMessage struct {
	Text        string       `json:"text"` // for notifications
	Markdown    bool         `json:"mrkdwn"`
	UnfurlLinks bool         `json:"unfurl_links"`
	UnfurlMedia bool         `json:"unfurl_media"`
	Blocks      []slackBlock `json:"blocks"`
}

type slackBlock struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

type slackText struct {
	Type  string `json:"type"`
	Text  string `json:"text"`
	Emoji *bool  `json:"emoji,omitempty"` // only plain text may have it
}

// slackBody puts an agent's words in plain-text blocks, where Slack formats
// nothing and finds no mention.
func slackBody(m message) ([]byte, error) {
	header, section := limit{max: 150, escape: escapeSlack}, limit{max: 3000, escape: escapeSlack}
	body := slackMessage{
		Text:   section.fit(strings.TrimSpace(m.title + "\n" + m.text)),
		Blocks: []slackBlock{{"header", slackText{"plain_text", header.fit(m.title), new(false)}}},
	}
	for _, text := range []string{m.text, m.detail, m.options} {
		if text != "" {
			body.Blocks = append(body.Blocks, slackBlock{"section", slackText{"plain_text", section.fit(text), new(false)}})
		}
	}
	if m.link != "" {
		link := "*<" + section.fit(m.link) + "|" + m.linkLabel() + ">*"
		body.Blocks = append(body.Blocks, slackBlock{"section", slackText{Type: "mrkdwn", Text: link}})
	}
	return marshal(body)
}

func escapeSlack(character string) string {
	switch character {
	case "&":
		return "&amp;"
	case "<":
		return "&lt;"
	case ">":
		return "&gt;"
	}
	return character
}
