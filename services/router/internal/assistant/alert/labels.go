package alert

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
)

// The labels that exporters and rule sets use by custom, the most telling first.
var (
	severityLabels  = []string{"severity", "Severity", "priority", "level"}
	namespaceLabels = []string{"exported_namespace", "namespace", "kubernetes_namespace", "k8s_namespace_name"}
	clusterLabels   = []string{"cluster", "cluster_name", "kubernetes_cluster", "k8s_cluster_name"}
	// Workloads come before "service" and "job", which often name the exporter that was scraped.
	serviceLabels = []string{
		"deployment", "statefulset", "daemonset", "workload", "service_name", "app", "app_kubernetes_io_name", "application",
		"exported_service", "service", "container", "job",
	}
	statefulLabels = []string{"statefulset", "persistentvolumeclaim", "persistentvolume"}
	databaseLabels = []string{"datname", "database", "db"}

	telling = slices.Concat([]string{"alertname", "summary", "description", "message", "runbook_url"},
		severityLabels, namespaceLabels, clusterLabels, serviceLabels, statefulLabels, databaseLabels)

	exporter     = regexp.MustCompile(`^(kubelet|cadvisor|kubernetes-\w+|.*(kube-state-metrics|node[-_]exporter|blackbox).*)$`)
	statefulName = regexp.MustCompile(`(?i)statefulset|persistentvolume`)
	databaseName = regexp.MustCompile(`(?i)postgres|mysql|mariadb|mongo|redis|cassandra|clickhouse|cockroach|elasticsearch|etcd|database`)
)

func byTelling(a, b string) int {
	place := func(name string) uint { return uint(slices.Index(telling, name)) } // the rest come last
	return cmp.Or(cmp.Compare(place(a), place(b)), strings.Compare(a, b))
}

func label(in *instance, names []string) string {
	for _, name := range names {
		if value := in.GetLabels()[name]; value != "" {
			return value
		}
	}
	return ""
}

// The urgencies. An alert without a known severity may matter more than one marked as information.
const (
	informational = iota
	unmarked
	warning
	high
	critical
)

// severityOf spells all that teams write for the worst as CRITICAL, which is the word that the policy knows.
func severityOf(in *instance) string {
	word := strings.ToUpper(oneLine(label(in, severityLabels), 20))
	switch word {
	case "CRIT", "FATAL", "EMERGENCY", "DISASTER", "PAGE", "P0", "P1", "SEV0", "SEV1":
		return "CRITICAL"
	}
	return word
}

func urgencyOf(severity string) int {
	switch severity {
	case "CRITICAL":
		return critical
	case "HIGH", "MAJOR", "ERROR", "P2", "SEV2":
		return high
	case "WARNING", "WARN", "MEDIUM", "P3", "SEV3":
		return warning
	case "INFO", "LOW", "NONE", "P4", "P5", "SEV4":
		return informational
	}
	return unmarked
}

func nameOf(in *instance) string {
	return cmp.Or(oneLine(in.GetLabels()["alertname"], 100), "An alert")
}

func oneLine(text string, runes int) string {
	line := []rune(strings.Join(strings.Fields(text), " "))
	return string(line[:min(len(line), runes)])
}

func serviceOf(in *instance) string {
	for _, name := range serviceLabels {
		if value := in.GetLabels()[name]; value != "" && !exporter.MatchString(value) {
			return value
		}
	}
	return ""
}

const mostServices = 50

// contextOf sets only what the labels show, and leaves the rest for the scorer to read from the text.
func contextOf(severity string, instances []*instance) *scorerv1.Context {
	c := &scorerv1.Context{}
	if severity != "" {
		c.Severity = &severity
	}
	c.CrossNamespace, c.CrossCluster = differ(instances, namespaceLabels), differ(instances, clusterLabels)
	// A storm's instances mostly have the same names, which are slow to match.
	type names struct{ alert, service, kind string }
	matched := make(map[names]bool)
	for _, in := range instances {
		service, labels := serviceOf(in), in.GetLabels()
		if service != "" && len(c.AffectedServices) < mostServices && !slices.Contains(c.AffectedServices, service) {
			c.AffectedServices = append(c.AffectedServices, service)
		}
		n := names{labels["alertname"], service, labels["kind"] + " " + labels["workload_type"]}
		isNew := !matched[n]
		matched[n] = true
		if label(in, databaseLabels) != "" || isNew && databaseName.MatchString(n.alert+" "+service) {
			c.DatabaseOperation, c.StatefulResource = new(true), new(true)
		}
		if label(in, statefulLabels) != "" || isNew && statefulName.MatchString(n.alert+" "+n.kind) {
			c.StatefulResource = new(true)
		}
		if in.GetAnnotations()["runbook_url"] != "" {
			c.HasPlaybook = new(true)
		}
	}
	return c
}

// differ is nil when no instance has one of the labels.
func differ(instances []*instance, names []string) *bool {
	var first string
	for _, in := range instances {
		value := label(in, names)
		if first = cmp.Or(first, value); value != "" && value != first {
			return new(true)
		}
	}
	if first == "" {
		return nil
	}
	return new(false)
}
