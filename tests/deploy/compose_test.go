package deploy_test

import (
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/signalbox-router/signalbox/tests/suite"
)

// newProject copies the compose file away from any .env of the developer's.
func newProject(t *testing.T, dotEnv ...string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for _, name := range []string{"docker-compose.yaml", "deploy"} {
		copyInto(t, dir, name)
	}
	write(t, dir, ".env", strings.Join(dotEnv, "\n"))
	return dir
}

var required = []string{"SIGNALBOX_ADMIN_KEY=" + adminKey, "SIGNALBOX_SERVICE_SECRET=" + serviceSecret}

func composeConfig(t *testing.T, project string, env ...string) *suite.Result {
	t.Helper()
	cmd := tool(t, "docker-compose", "config", "--format", "json")
	cmd.Dir, cmd.Env = project, env
	return cmd.Run(t)
}

func composeServices(t *testing.T, project string, env ...string) map[string]gjson.Result {
	t.Helper()
	result := composeConfig(t, project, env...).Want(0)
	if result.Stderr != "" {
		t.Errorf("compose warns: %s", result.Stderr)
	}
	return result.Get("services").Map()
}

func texts(list gjson.Result) (all []string) {
	for _, item := range list.Array() {
		all = append(all, item.String())
	}
	return all
}

func TestComposeRequiresBothSecrets(t *testing.T) {
	for i, missing := range []string{"SIGNALBOX_ADMIN_KEY", "SIGNALBOX_SERVICE_SECRET"} {
		result := composeConfig(t, newProject(t, required[1-i]))
		if result.Code == 0 || !strings.Contains(result.Stderr, missing) || !strings.Contains(result.Stderr, "openssl rand") {
			t.Errorf("without %s: exit code %d, %s", missing, result.Code, result.Stderr)
		}
	}
}

func TestComposePublishesOnlyTheRouter(t *testing.T) {
	project := newProject(t, required...)
	for variables, want := range map[string]string{
		"":                               "router 127.0.0.1:8470, router 127.0.0.1:8471",
		"COMPOSE_PROFILES=observability": "grafana 127.0.0.1:3000, router 127.0.0.1:8470, router 127.0.0.1:8471",
		"SIGNALBOX_BIND=0.0.0.0 SIGNALBOX_HTTP_PORTS=8480-8489 SIGNALBOX_GRPC_PORTS=8490-8499": "router 0.0.0.0:8480-8489, router 0.0.0.0:8490-8499",
	} {
		var published []string
		for name, service := range composeServices(t, project, strings.Fields(variables)...) {
			for _, port := range service.Get("ports").Array() {
				published = append(published, name+" "+port.Get("host_ip").Str+":"+port.Get("published").Str)
			}
		}
		if slices.Sort(published); strings.Join(published, ", ") != want {
			t.Errorf("with %q it publishes %q", variables, published)
		}
	}
}

func TestComposeConfinesTheProgramsAndLetsThemDrain(t *testing.T) {
	all := composeServices(t, newProject(t, required...))
	for _, name := range services {
		service := all[name]
		if !service.Get("read_only").Bool() || service.Get("cap_drop.0").Str != "ALL" || service.Get("user").Exists() {
			t.Errorf("%s is not confined", name)
		}
		if service.Get("container_name").Exists() {
			t.Errorf("%s cannot be scaled", name)
		}
		if grace := must(time.ParseDuration(service.Get("stop_grace_period").Str))(t); grace < 20*time.Second+flushTime {
			t.Errorf("%s is killed after %v", name, grace)
		}
	}
	if !all["router"].Get("depends_on.tokens").Exists() || !all["tokens"].Get("depends_on.postgres").Exists() {
		t.Error("the ledger may stop before the routers have shipped their spools")
	}
	if got := all["postgres"].Get("environment.POSTGRES_PASSWORD").Str; got != serviceSecret {
		t.Errorf("with no POSTGRES_PASSWORD, the password is %q", got)
	}
}

func TestComposeMountsFilesThatAreValid(t *testing.T) {
	all := composeServices(t, newProject(t, required...), "COMPOSE_PROFILES=observability")
	mounted := map[string]string{}
	for _, service := range all {
		for _, bind := range service.Get(`volumes.#(type=="bind")#`).Array() {
			mounted[bind.Get("target").Str] = must(filepath.EvalSymlinks(bind.Get("source").Str))(t)
		}
	}
	router := container{mounts: mounted}
	suite.Command{Args: []string{"check", router.path(all["router"].Get("environment.SIGNALBOX_CONFIG").Str)}}.Run(t).Want(0)

	etc := t.TempDir()
	for target, from := range mounted {
		if name, ok := strings.CutPrefix(target, "/etc/prometheus/"); ok {
			write(t, etc, name, read(t, from))
		}
	}
	if out := tool(t, "promtool", "check", "config", filepath.Join(etc, "prometheus.yml")).Run(t).Want(0).Stdout; !strings.Contains(out, "1 rule files found") {
		t.Errorf("Prometheus does not load the rules: %s", out)
	}
	scrape := documents(t, read(t, filepath.Join(etc, "prometheus.yml")))[0].Get("scrape_configs.0.dns_sd_configs.0")
	if names := texts(scrape.Get("names")); !slices.Equal(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(services))) ||
		!slices.Contains(readImage(t).env, "SIGNALBOX_HTTP=:"+scrape.Get("port").Raw) {
		t.Errorf("Prometheus scrapes %s", scrape)
	}
	dashboards := documents(t, read(t, mounted["/etc/grafana/provisioning/dashboards/signalbox.yml"]))[0].Get("providers.0.options.path").Str
	if !gjson.Valid(read(t, filepath.Join(mounted[dashboards], "signalbox.json"))) {
		t.Error("Grafana has no dashboard")
	}
}

// composeContainer shares a volume that has a name among replicas, as Docker does.
func composeContainer(t *testing.T, name string, service gjson.Result, named map[string]string) *container {
	c := &container{service: name, argv: texts(service.Get("command")), env: readImage(t).env, mounts: map[string]string{}}
	variables := service.Get("environment").Map()
	for _, variable := range slices.Sorted(maps.Keys(variables)) {
		if value := variables[variable]; value.Type != gjson.Null {
			c.env = append(c.env, variable+"="+value.String())
		}
	}
	for _, volume := range service.Get("volumes").Array() {
		dir := volume.Get("source").Str
		if volume.Get("type").Str != "bind" {
			if dir == "" || named[dir] == "" {
				named[dir] = t.TempDir()
			}
			dir = named[dir]
		}
		c.mounts[volume.Get("target").Str] = dir
	}
	return c
}

func TestComposeRunsTwoOfEachService(t *testing.T) {
	p := newProviders(t)
	project := newProject(t, append(required, "POSTGRES_PASSWORD="+password, "ANTHROPIC_API_KEY="+cloudKey)...)
	write(t, project, "deploy/compose/policy/models.yaml", p.policy)
	all := composeServices(t, project)
	postgres := all["postgres"].Get("environment")
	s := &stage{servers: map[string]string{
		"ollama:11434":  p.ollamaAddr(),
		"postgres:5432": startPostgres(t, postgres.Get("POSTGRES_USER").Str, postgres.Get("POSTGRES_PASSWORD").Str, postgres.Get("POSTGRES_DB").Str),
	}}
	s.named = s.of
	volumes := map[string]string{}
	for _, name := range slices.Concat(services, services) {
		s.containers = append(s.containers, composeContainer(t, name, all[name], volumes))
	}
	s.start(t)
	port := all["router"].Get("ports.0.target").Raw
	for _, c := range s.containers {
		s.awaitHealth(t, c)
		c.client(t, port, "").Get("/metrics", "Host: 172.18.0.2:"+port).Want(http.StatusOK)
	}
	checkJob(t, s, port, p)
}
