package server

import "runtime/debug"

// A Program is one of the five servers.
type Program struct {
	// Name is also the service's name in telemetry.
	Name, Summary string
	// HTTP and GRPC are the default addresses.
	HTTP, GRPC string
	// Inner programs are called by routers, not by users.
	Inner bool
	// Keyed programs check API keys, and so must call [Server.UseKeys].
	Keyed bool
}

// The programs.
var (
	AllInOne = Program{
		Name: "signalbox", Summary: "Run all four services in one process",
		HTTP: "127.0.0.1:8470", GRPC: "127.0.0.1:8471", Keyed: true,
	}
	Router = Program{
		Name: "signalbox-router", Summary: "Run the router, which answers callers",
		HTTP: AllInOne.HTTP, GRPC: AllInOne.GRPC, Keyed: true,
	}
	Intent = Program{
		Name: "signalbox-intent", Summary: "Run the service that works out what a request asks for",
		HTTP: "127.0.0.1:8472", GRPC: "127.0.0.1:8473", Inner: true,
	}
	Scorer = Program{
		Name: "signalbox-scorer", Summary: "Run the service that rates a request's complexity",
		HTTP: "127.0.0.1:8474", GRPC: "127.0.0.1:8475", Inner: true,
	}
	Tokens = Program{
		Name: "signalbox-tokens", Summary: "Run the service that keeps the ledger, budgets and API keys",
		HTTP: "127.0.0.1:8476", GRPC: "127.0.0.1:8477", Inner: true, Keyed: true,
	}
)

// release is set by the linker, in "make dist" and in the image.
var release string

// Version is that of the release, or else what the go command stamped into the program.
func Version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
