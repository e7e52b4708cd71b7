package suite

import "syscall"

// childAttributes end a program with the test binary, even when that times out.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
