package e2e_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/tests/suite"
)

var commandsListed = regexp.MustCompile(`(?s)Available Commands:\n(.*?)\n\n`)

func TestEveryCommandHasExamplesAndJSON(t *testing.T) {
	t.Parallel()
	var visit func(path ...string) int
	visit = func(path ...string) (seen int) {
		help := suite.Command{Args: append(slices.Clone(path), "--help")}.Run(t).Want(0).Stdout
		printsText := len(path) > 0 && (path[0] == "completion" || path[0] == "help")
		if !strings.Contains(help, "Examples:") || !printsText && !strings.Contains(help, "      --json") {
			t.Errorf("%v lacks examples or --json:\n%s", path, help)
		}
		if listed := commandsListed.FindStringSubmatch(help); listed != nil {
			for line := range strings.Lines(listed[1]) {
				seen += visit(append(slices.Clone(path), strings.Fields(line)[0])...)
			}
		}
		return seen + 1
	}
	if seen := visit(); seen < 25 {
		t.Errorf("only %d commands were found", seen)
	}
	if out := (suite.Command{Args: []string{"--json", "version"}}).Run(t).Want(0); !out.Get("version").Exists() {
		t.Errorf("version printed %s", out.Stdout)
	}
}

func TestAMistakeExitsWithTwoAndSaysWhy(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"rout":                           "Did you mean",
		"help rout":                      "unknown command",
		"completion":                     "name a shell",
		"completion tcsh":                "unknown command",
		"replay":                         "replay CANDIDATE",
		"replay absent.json":             "absent.json",
		"usage --csv --json":             "--csv and --json cannot be used together",
		"usage --budgets --egress":       "cannot be used together",
		"usage --budgets --since 7d":     "cannot be used together",
		"check a.json --config b.json":   "name the file once",
		"check absent.json":              "absent.json",
		"route --body a.json hello":      "not both",
		"route --config absent.json hi":  "absent.json",
		"serve --config absent.json":     "absent.json",
		"serve --log-level loud":         "--log-level",
		"keys create ci --ttl fortnight": "30d",
		"handoffs force 2":               "3|4",
	} {
		if out := (suite.Command{Args: strings.Fields(line)}).Run(t); out.Code != 2 || out.Stdout != "" || !strings.Contains(out.Stderr, want) {
			t.Errorf("%s: exit code %d\n%s%s", line, out.Code, out.Stdout, out.Stderr)
		}
	}
}

func TestBashCompletes(t *testing.T) {
	t.Parallel()
	sys := suite.Start(t, suite.OneProcess, "", "SIGNALBOX_ADMIN_KEY=an-admin-key-for-completion")
	sys.NewKey(`{"name": "pipeline"}`)
	// The function stands in for the one of the bash-completion package, which splits the line.
	const script = `_init_completion() { words=("${COMP_WORDS[@]}"); cword=$COMP_CWORD; cur=${words[cword]}; prev=${words[cword-1]}; }
		source <(signalbox completion bash)
		COMP_WORDS=(signalbox "$@"); COMP_CWORD=$#; __start_signalbox 2>/dev/null; echo "${COMPREPLY[@]}"`
	for line, want := range map[string]string{
		"rep": "replay", "check --li": "--live", "keys revoke pi": "pipeline", "keys create x --role a": "admin",
		"usage --group-by day,int": "day,intent", "ask --model ll": "llama3.2:3b",
	} {
		command := sys.Command(append([]string{"-c", script, "bash"}, strings.Fields(line)...)...)
		command.Path = suite.Need(t, "bash")
		command.Env = append(command.Env, "PATH="+filepath.Dir(suite.Program(t, "signalbox")))
		if got := strings.NewReplacer("\n", "", `\`, "").Replace(command.Run(t).Want(0).Stdout); got != want {
			t.Errorf("%q completes to %q, want %q", line, got, want)
		}
	}
}

func TestTimesMayBeGivenAsLengths(t *testing.T) {
	t.Parallel()
	rig := newReplayRig(t)
	sys := rig.start(t, suite.OneProcess, rig.policy(""))
	replayAsk(sys.Client, "auto", "restart it", "", 1)
	for flag, want := range map[string]int64{"--since": 1, "--until": 0} {
		if out := sys.CLI("usage", "--json", flag, "1d").Want(0); out.Get("totals.requests").Int() != want {
			t.Errorf("%s 1d: %s", flag, out.Stdout)
		}
	}
	sys.CLI("usage", "--since", "20270101").Want(2)
	key := sys.CLI("keys", "create", "ci", "--json", "--ttl", "30d").Want(0)
	if hours := key.Get("expire_time").Time().Sub(key.Get("create_time").Time()).Hours(); hours < 719 || hours > 721 {
		t.Errorf("the key lasts %g hours", hours)
	}
}
