package sensitive

import "strings"

// Pieces of patterns.
const (
	alnums  = `[A-Za-z0-9]`
	urlSafe = `[A-Za-z0-9_-]`
	b64     = `[A-Za-z0-9+/]`
	hexes   = `[a-f0-9]`
	quote   = "[\"'`]"
)

// prefixedTokens are a vendor's prefix and then at least twenty random characters. Lengths are left
// open, because vendors lengthen their tokens and people paste them cut short.
var prefixedTokens = []struct{ name, prefixes string }{
	{"1password-token", `ops_eyJ`},
	{"adobe-secret", `p8e-`},
	{"age-key", `AGE-SECRET-KEY-1`},
	{"artifactory-token", `AKCp cmVmdGtu`},
	{"atlassian-token", `ATATT3 ATCTT3 ATBB`},
	{"bedrock-key", `ABSKQmVk bedrock-api-key-`},
	{"buildkite-token", `bkua_ bkct_`},
	{"circleci-token", `CCIPAT_ CCIPRJ_`},
	{"clojars-token", `CLOJARS_`},
	{"digitalocean-token", `dop_v1_ doo_v1_ dor_v1_`},
	{"docker-token", `dckr_pat_ dckr_oat_ SWMTKN-1-`},
	{"doppler-token", `dp\.(?:pt|ct|sa|scim|audit|st(?:\.\w{2,9})?)\.`},
	{"dynatrace-token", `dt0[cs]\d\d\.[A-Z0-9]{8,24}\.`},
	{"figma-token", `figd_`},
	{"fly-token", `fo1_ fm1[ar]_ fm2_`},
	{"github-token", `gh[pousr]_ github_pat_`},
	{"gitlab-token", `gl(?:pat|ptt|rt|dt|ft|cbt|ffct|imt|agent|oas|soat)- GR1348941`},
	{"google-key", `AIza ya29\. GOCSPX- 1//0`},
	{"grafana-token", `glsa_ glc_ eyJrIjoi`},
	{"heroku-key", `HRKU-`},
	{"huggingface-token", `hf_ api_org_`},
	{"linear-key", `lin_api_ lin_oauth_`},
	{"mail-service-key", `xkeysib- xsmtpsib- SG\.` + urlSafe + `{16,32}\.`},
	{"meta-token", `EAA[A-M]`},
	{"model-api-key", `sk- gsk_ xai- pplx- nvapi- r8_ lsv2_ pcsk_ tvly- csk-`},
	{"netlify-token", `nfp_`},
	{"newrelic-key", `NR(?:AK|AA|II|IQ|RA)-`},
	{"notion-token", `ntn_`},
	{"npm-token", `npm_`},
	{"openshift-token", `sha256~`},
	{"payment-key", `[sr]k_(?:live|test|prod)_ whsec_ sq0(?:atp|csp)- FLWSECK[_-] shp(?:at|ca|pa|ss)_`},
	{"planetscale-token", `pscale_(?:tkn|pw|oauth)_`},
	{"postman-key", `PMAK-`},
	{"pulumi-token", `pul-`},
	{"pypi-token", `pypi-AgE`},
	{"rubygems-token", `rubygems_`},
	{"saas-token", `pnu_ rdme_ ico- fio-u- tk-us- EZ[AT]K shippo_(?:live|test)_ duffel_(?:live|test)_ sm_[aps]at_ s-s4t2(?:ud|af)- sgp_ rnd_ AVNS_ pat-(?:na|eu)1-`},
	{"sentry-token", `sntry[su]_`},
	{"slack-token", `xox[abeoprs]- xoxe\.xox[bp]- xapp-\d-`},
	{"sonar-token", `sq[uap]_`},
	{"supabase-key", `sbp_ sb_secret_`},
	{"tailscale-key", `tskey-`},
	{"vault-token", `hv[sbr]\.`},
}

// shapedTokens are credentials that some other shape gives away.
var shapedTokens = []struct{ name, expr string }{
	{"aws-access-key", `\b(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b`},
	{"alibaba-access-key", `\bLTAI` + alnums + `{12,24}\b`},
	{"tencent-secret-id", `\bAKID` + alnums + `{28,36}\b`},
	{"volcengine-access-key", `\bAKLT` + alnums + `{32,}`},
	{"1password-key", `\bA3-[A-Z0-9]{6}-[A-Z0-9-]{29,30}\b`},
	{"airtable-token", `\bpat` + alnums + `{14}\.` + hexes + `{64}`},
	{"azure-client-secret", `\dQ~[\w~.-]{31,}`},
	{"bitlocker-key", `\b\d{6}(?:-\d{6}){7}\b`},
	{"cloudflare-key", `\bv1\.0-` + hexes + `{24}-` + hexes + `{64,}`},
	{"databricks-token", `\bdapi` + hexes + `{32}`},
	{"harness-key", `\b[ps]at\.` + urlSafe + `{22}\.` + alnums + `{24}\.` + alnums + `{20}`},
	{"k3s-token", `\bK10` + hexes + `{64}::\w+:\w+`},
	{"mailgun-key", `\bkey-` + hexes + `{32}\b`},
	{"octopus-key", `\bAPI-[A-Z0-9]{26,32}\b`},
	{"rancher-token", `\btoken-[a-z0-9]{5}:[a-z0-9]{50,}`},
	{"telegram-token", `\b(?:bot)?(\d{8,10}:AA` + urlSafe + `{30,})`},
	{"terraform-token", `\.atlasv1\.(` + urlSafe + `{50,})`},
	{"twilio-key", `\bSK` + hexes + `{32}\b`},
	{"jwt", `\beyJ` + urlSafe + `{8,}\.ey` + urlSafe + `{8,}\.` + urlSafe + `{16,}`},
	{"slack-webhook", `\bhooks\.slack\.com/(?:services|workflows|triggers)/(?:[A-Z0-9]{8,20}/){1,3}(` + alnums + `{20,})`},
	{"chat-webhook", `\b(?:discord(?:app)?\.com/api/webhooks/\d+/|webhook\.office\.com/webhookb2/[\w@-]+/IncomingWebhook/|` +
		`open-apis/bot/v2/hook/|webhook/send\?key=|robot/send\?access_token=)(` + urlSafe + `{30,})`},
	{"private-key", `\b(?:MII` + b64 + `{3}IBA(?:AK[BC]|DANB)|MHcCAQEE|MIG[HE]AgEAMB|MC4CAQAwBQYDK2V)` + b64 + `{40,}`},
}

func tokenRules() []rule {
	var rules []rule
	for _, t := range prefixedTokens {
		expr := `\b(?:` + strings.ReplaceAll(t.prefixes, " ", "|") + `)` + urlSafe + `{20,}`
		rules = append(rules, rule{name: t.name, expr: expr, value: realToken})
	}
	for _, t := range shapedTokens {
		rules = append(rules, rule{name: t.name, expr: t.expr, value: filledIn})
	}
	return rules
}
