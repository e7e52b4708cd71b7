package deploy_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/internal/porttest"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// A cluster is a real API server. It has no nodes, so no pod ever runs.
type cluster struct{ kubeconfig string }

func startCluster(t *testing.T) cluster {
	t.Helper()
	etcd, peer := "http://"+porttest.Reserve(t), "http://"+porttest.Reserve(t)
	suite.StartDaemon(t, "etcd", "--data-dir", t.TempDir(), "--listen-client-urls", etcd, "--advertise-client-urls", etcd,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)

	addr, token, certs := porttest.Reserve(t), rand.Text(), t.TempDir()
	_, port, _ := net.SplitHostPort(addr)
	key := x509.MarshalPKCS1PrivateKey(must(rsa.GenerateKey(rand.Reader, 2048))(t))
	keyFile := suite.WriteFile(t, "accounts.key", string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: key})))
	suite.StartDaemon(t, "kube-apiserver", "--etcd-servers", etcd, "--bind-address", "127.0.0.1", "--advertise-address", "127.0.0.1",
		"--secure-port", port, "--endpoint-reconciler-type", "none", "--service-cluster-ip-range", "10.0.0.0/24", "--cert-dir", certs,
		"--token-auth-file", suite.WriteFile(t, "tokens.csv", token+",admin,1,system:masters\n"),
		"--service-account-key-file", keyFile, "--service-account-signing-key-file", keyFile, "--service-account-issuer", "https://"+addr)

	c := cluster{suite.WriteFile(t, "kubeconfig", fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: test,
  clusters: [{name: test, cluster: {server: "https://%s", certificate-authority: %q}}], users: [{name: test, user: {token: %q}}],
  contexts: [{name: test, context: {cluster: test, user: test, namespace: ops}}]}`, addr, certs+"/apiserver.crt", token))}
	suite.Eventually(t, "the API server", func() bool { return c.run(t, "", "kubectl", "get", "--raw", "/readyz").Code == 0 })
	c.run(t, "", "kubectl", "create", "namespace", "ops").Want(0)
	c.run(t, "", "kubectl", "label", "namespace", "ops", "pod-security.kubernetes.io/warn=restricted").Want(0)
	return c
}

func (c cluster) run(t *testing.T, stdin, program string, args ...string) *suite.Result {
	t.Helper()
	cmd := tool(t, program, append(args, "--kubeconfig", c.kubeconfig)...)
	cmd.Stdin = stdin
	return cmd.Run(t)
}

func (c cluster) dryRun(t *testing.T, manifests string) *suite.Result {
	t.Helper()
	return c.run(t, manifests, "kubectl", "apply", "--server-side", "--dry-run=server", "--warnings-as-errors", "--filename", "-")
}

func TestKubernetesAcceptsTheChart(t *testing.T) {
	tool(t, "helm", "lint", "--strict", source(t, chart)).Run(t).Want(0)
	c := startCluster(t)
	manifests := template(t).Want(0).Stdout
	c.dryRun(t, manifests).Want(0)
	c.dryRun(t, template(t, "--values", suite.WriteFile(t, "values.yaml", narrowed)).Want(0).Stdout).Want(0)

	// These show that the dry run has teeth.
	for right, wrong := range map[string]string{"readinessProbe:": "readyProbe:", "runAsNonRoot: true": "runAsNonRoot: false", "maxReplicas: 6": "maxReplicas: 1"} {
		if c.dryRun(t, strings.ReplaceAll(manifests, right, wrong)).Code == 0 {
			t.Errorf("the server accepts %q", wrong)
		}
	}

	// An upgrade fails if it touches a field that cannot change, and an install if two releases share a name.
	long := strings.Repeat("long", 13)
	for _, name := range []string{"signalbox", "1.0", long + "a", long + "b"} {
		c.run(t, "", "helm", "install", name, source(t, chart)).Want(0)
	}
	next := t.TempDir()
	tool(t, "helm", "package", source(t, chart), "--version", "9.0.0", "--app-version", "v9", "--destination", next).Run(t).Want(0)
	c.run(t, "", "helm", "upgrade", "signalbox", next+"/signalbox-9.0.0.tgz").Want(0)
	if image := c.run(t, "", "kubectl", "get", "statefulset", "signalbox-router", "--output", "json").Want(0).Get("spec.template.spec.containers.0.image").Str; image != "signalbox:v9" {
		t.Errorf("after the upgrade, the router's image is %s", image)
	}
}
