package sensitive

// ScanField is Scan for the string value of a JSON member.
func (s *Scanner) ScanField(_, value []byte, want Category) (Finding, bool) {
	return s.Scan(value, want)
}
