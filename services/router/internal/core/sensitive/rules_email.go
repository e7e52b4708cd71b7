package sensitive

import "bytes"

var (
	// roles are mailboxes of a team or a machine. A word of the list anywhere in the local part is enough.
	roles = words(`noreply reply donotreply admin admins administrator root postmaster hostmaster webmaster abuse security support help helpdesk
		info contact hello sales billing finance legal privacy office hr alert alerts alerting alertmanager oncall ops devops secops sre noc soc
		dba infra platform team eng engineering dev devs developers maintainer maintainers maint conduct bot ci cd build builds deploy release releases notifications
		notification notify monitoring monitor grafana jenkins service svc system git github gitlab actions mailer daemon bounce bounces
		list lists bugs feedback incidents incident pager pagerduty reports certs letsencrypt acme test user username you your yourname
		name email someone somebody foo bar me example`)
	// longTLDs are the common top-level domains of more than two letters.
	longTLDs = words(`com net org edu gov mil int info biz name pro app dev tech cloud xyz top site online email mail asia club shop store live
		work team group company vip wang ltd inc art blog example test`)
	fileEndings  = words(`js ts go py rb sh md rs cs gz so`)
	remoteLogins = words(`ssh scp sftp rsync mosh ssh-copy-id`)
)

func hasTLD(v []byte) bool {
	dot := bytes.LastIndexByte(v, '.')
	tld := v[dot+1:]
	return dot > 0 && (len(tld) == 2 && kinds(tld)&(digit|symbol) == 0 && is(tld[0], letter) && !fileEndings.has(tld) || longTLDs.has(tld))
}

// emails looks for a person's address around each at sign.
func (c *search) emails() {
	if c.want&Personal == 0 {
		return
	}
	text := c.text
	for at := 0; ; at++ {
		i := bytes.IndexByte(text[at:], '@')
		if at += i; i < 0 || at > c.limit() {
			return
		}
		for byteAt(text, at+1) == '@' || byteAt(text, at+2) == '@' {
			at++ // no domain is so short
		}
		if text[at] != '@' {
			continue
		}
		end := skipBack(text, skip(text, at+1, alnum|joiner), joiner)
		if end-at < len("@a.bc") || !hasTLD(text[at+1:end]) {
			continue
		}
		start := skipBack(text, at, alnum|joiner)
		if byteAt(text, start-1) == '+' && is(byteAt(text, start-2), alnum) {
			start = skipBack(text, start-1, alnum|joiner)
		}
		if start < at && isMailbox(text, start, at, end) && c.report(Personal, "email", start, end) {
			return
		}
	}
}

var publicMail = words(`gmail. googlemail. yahoo. outlook. hotmail. icloud. qq. 163. 126. foxmail. sina. proton`)

// isMailbox reports whether text[start:end] is a person's, rather than a role's or a login to a host.
func isMailbox(text []byte, start, at, end int) bool {
	local, domain := text[start:at], text[at+1:end]
	inURL := hasSuffix(text[:start], "//") || byteAt(text, start-1) == ':' && hasSuffix(text[:skipBack(text, start-1, alnum|joiner)], "//")
	if inURL || byteAt(text, end) == ':' && oneOf(byteAt(text, end+1), "/~") || accounts.has(local) || hasSuffix(domain, "gserviceaccount.com") ||
		hasSuffix(domain, "openssh.com") || hasSuffix(domain, "libssh.org") || hasPrefix(domain, "lists.") || hasSuffix(domain, "googlegroups.com") {
		return false
	}
	if publicMail.begins(domain) {
		return !placeholder(local) && !nonValues.has(local) && (len(local) > 5 || !roles.has(local))
	}
	for i := 0; i < len(local); i++ {
		wordEnd := skip(local, i, letter)
		if roles.has(local[i:wordEnd]) {
			return false
		}
		i = wordEnd
	}
	return !remoteLogins.precedes(text, start) && !hasPrefix(local, "on-call") && unfilled(local)
}
