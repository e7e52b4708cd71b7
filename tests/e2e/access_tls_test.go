package e2e_test

import (
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// accessTLSEnv has a program serve and trust the standard library's test certificate for 127.0.0.1.
func accessTLSEnv(t *testing.T) []string {
	donor := httptest.NewTLSServer(nil)
	defer donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	certFile := suite.WriteFile(t, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw})))
	keyFile := suite.WriteFile(t, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	return []string{"SIGNALBOX_TLS_CERT=" + certFile, "SIGNALBOX_TLS_KEY=" + keyFile, "SSL_CERT_FILE=" + certFile}
}

func TestTLSCoversBothPortsAndEveryHop(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("programs take their authorities from SSL_CERT_FILE only on Linux")
	}
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		sys := accessStart(t, topology, "", append(accessTLSEnv(t), accessAdminEnv)...)
		accessExpect(t, sys.Client, "auto", http.StatusOK, "")
		sys.AwaitUsage(len(accessDoors) + 1)
		sys.Post("/v1/classify", `{"text": "restart checkout"}`).Want(http.StatusOK)
		if out := sys.CLI("ask", accessQuery).Want(0).Stdout; !strings.Contains(out, fake.DefaultText) {
			t.Errorf("signalbox ask printed %q", out)
		}

		plain := sys.As(sys.Key)
		plain.URL = strings.Replace(sys.URL, "https:", "http:", 1)
		plain.Get("/healthz").Want(http.StatusBadRequest)
		if code := accessCall(t, plain.Conn(), routerv1.RouterService_Route_FullMethodName); code != codes.Unavailable {
			t.Errorf("gRPC without TLS: %v", code)
		}
	})
}
