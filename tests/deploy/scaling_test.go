package deploy_test

import (
	"slices"
	"strings"
	"testing"
	"time"
)

// flag returns the value of one of a service's arguments.
func (r release) flag(service, name string) string {
	return strings.TrimPrefix(r.pod(service).Get(`containers.0.args.#(%"`+name+`=*")`).Str, name+"=")
}

func TestChartScalesEachServiceApart(t *testing.T) {
	r := render(t, "--set", "scorer.autoscaling.enabled=false,scorer.replicas=5")
	for _, service := range services {
		workload := r.workload(service)
		budget := r.find("signalbox-"+service, "PodDisruptionBudget")
		if got := r.selected(budget.Get("spec.selector.matchLabels")); !slices.Equal(got, []string{service}) {
			t.Errorf("%s's disruption budget covers %v", service, got)
		}
		target := r.find("signalbox-"+service, "HorizontalPodAutoscaler").Get("spec.scaleTargetRef")
		switch replicas := workload.Get("spec.replicas"); {
		case service == "scorer":
			if target.Exists() || replicas.Int() != 5 {
				t.Errorf("scorer has %s replicas, and the autoscaler %s", replicas, target)
			}
		case replicas.Exists():
			t.Errorf("an upgrade would undo %s's autoscaling", service)
		case r.find(target.Get("name").Str, target.Get("kind").Str).Raw != workload.Raw || !r.pod(service).Get("containers.0.resources.requests.cpu").Exists():
			t.Errorf("%s cannot be scaled by %s", service, target)
		}
	}
}

func TestChartKeepsEachRoutersSpool(t *testing.T) {
	r := render(t)
	set := r.workload("router").Get("spec")
	mount := r.pod("router").Get(`containers.0.volumeMounts.#(mountPath=="` + r.flag("router", "--data") + `").name`).Str
	if mount == "" || set.Get("volumeClaimTemplates.0.metadata.name").Str != mount || slices.Contains(texts(set.Get("persistentVolumeClaimRetentionPolicy.@values")), "Delete") {
		t.Errorf("the data folder is on %q, which is not a lasting volume of each replica", mount)
	}
	if security := r.pod("router").Get("securityContext"); !security.Get("fsGroup").Exists() {
		t.Errorf("a new volume cannot be written with %s", security)
	}
}

func TestChartLeavesTimeToDrain(t *testing.T) {
	r := render(t, "--set", "dnsCacheSeconds=90,router.drainSeconds=300,tokens.drainSeconds=45")
	for _, service := range services {
		pod := r.pod(service)
		delay := time.Duration(pod.Get("containers.0.lifecycle.preStop.sleep.seconds").Int()) * time.Second
		if service == "router" {
			delay += must(time.ParseDuration(r.flag(service, "--drain-delay")))(t)
		} else if delay <= 90*time.Second {
			t.Errorf("%s stops after %v, when routers may not know its successor", service, delay)
		}
		needed := delay + must(time.ParseDuration(r.flag(service, "--drain-time")))(t) + flushTime
		if grace := time.Duration(pod.Get("terminationGracePeriodSeconds").Int()) * time.Second; grace < needed {
			t.Errorf("%s needs %v to stop, and is killed after %v", service, needed, grace)
		}
		if !pod.Get("containers.0.securityContext.readOnlyRootFilesystem").Bool() {
			t.Errorf("%s can write to its image", service)
		}
	}
}

func TestChartRejectsBadValues(t *testing.T) {
	for values, want := range map[string]string{
		"router.replica=3":                   "replica",
		"networkPolicy.egres.dns=x":          "egres",
		"tokens.memoryMiB=1Gi":               "memoryMiB",
		"intent.autoscaling.minReplicas=0":   "minReplicas",
		"ollama.service=ollama.example.com":  "service",
		"policy.providers.ollama.model=qwen": "policy",
	} {
		if result := template(t, "--set", values); result.Code == 0 || !strings.Contains(result.Stderr, want) {
			t.Errorf("%s: exit code %d, %s", values, result.Code, result.Stderr)
		}
	}
}
