package config

import (
	"errors"
	"strings"
)

// Storage says where the stores are. It comes from flags, not from the policy.
type Storage struct {
	// Dir holds the SQLite files, unless there is a URL.
	Dir string
	// URL names a PostgreSQL database.
	URL Secret
}

// Check finds the faults in a URL that a driver would quote a password for.
func (s Storage) Check() error {
	if s.URL == "" {
		return nil
	}
	scheme, rest, _ := strings.Cut(string(s.URL), "://")
	if scheme != "postgres" && scheme != "postgresql" {
		return errors.New("--database takes a URL such as postgres://USER:PASSWORD@HOST/DATABASE; " +
			"without it, SQLite in the data folder is used")
	}
	// Such a password would be read as a host or a database, which errors do name.
	if at := strings.LastIndexByte(rest, '@'); at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return errors.New("--database: in a user or password, write @ / ? # as %40 %2F %3F %23, or use PGPASSWORD")
	}
	return nil
}
