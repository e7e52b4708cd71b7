//go:build !linux

package database

import "syscall"

func noticeSilence(string, string, syscall.RawConn) error { return nil }
