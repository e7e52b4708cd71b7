//go:build !linux

package suite

import "syscall"

func childAttributes() *syscall.SysProcAttr { return nil }
