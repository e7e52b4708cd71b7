package config

import (
	"fmt"
	"net/url"
	"strings"
)

// Chat tunes conversations, and what is learned in them.
type Chat struct {
	// Retention is how long a conversation is kept after its last use.
	Retention Duration `yaml:"retention"`
	// BackgroundLearning has a local model take notes after each answer.
	BackgroundLearning bool `yaml:"background_learning"`
	// FetchAllowHosts may be fetched from though their addresses are private. Each may have a port.
	FetchAllowHosts []string `yaml:"fetch_allow_hosts"`
}

func (c *Chat) check(f *faults) {
	for i, host := range c.FetchAllowHosts {
		if u, err := url.Parse("//" + host); err != nil || u.Hostname() == "" || u.Host != host || strings.ContainsAny(host, "*,") {
			f.add(fmt.Sprintf("chat.fetch_allow_hosts[%d]", i), `%q is not one host; write it as in a URL, such as "wiki.corp" or "wiki.corp:8443"`, host)
		}
	}
}
