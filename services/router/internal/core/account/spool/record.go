package spool

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
)

// A record on disk is, in little-endian order:
//
//	magic (2) | CRC-32C of the rest (4) | size of row (2) | kind (1) | ticket (8) | row
const (
	headerSize = 17
	// MaxRow is the size of the largest row.
	MaxRow    = 1<<16 - 1
	maxRecord = headerSize + MaxRow
)

// magic lets a reader find the next record after damage. It is not valid UTF-8,
// so no text in a row can pass for a record.
var magic = []byte{0xf5, 0xb0}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

type kind byte

const (
	// A finished row, which settles its ticket if it has one.
	kindRow kind = iota
	// The row to use if its ticket is never settled.
	kindReservation
	// Settles a ticket with no row.
	kindCancellation
)

type record struct {
	kind   kind
	ticket Ticket
	row    []byte
}

func (r record) appendTo(buf []byte) []byte {
	start := len(buf)
	buf = append(append(buf, magic...), 0, 0, 0, 0)
	buf = binary.LittleEndian.AppendUint16(buf, uint16(len(r.row)))
	buf = binary.LittleEndian.AppendUint64(append(buf, byte(r.kind)), uint64(r.ticket))
	buf = append(buf, r.row...)
	binary.LittleEndian.PutUint32(buf[start+2:], crc32.Checksum(buf[start+6:], castagnoli))
	return buf
}

// parse reads the record at the start of data. Its size is 0 if there is none.
func parse(data []byte) (r record, size int) {
	if len(data) < headerSize || !bytes.HasPrefix(data, magic) {
		return record{}, 0
	}
	size = headerSize + int(binary.LittleEndian.Uint16(data[6:]))
	if size > len(data) || crc32.Checksum(data[6:size], castagnoli) != binary.LittleEndian.Uint32(data[2:]) {
		return record{}, 0
	}
	return record{kind(data[8]), Ticket(binary.LittleEndian.Uint64(data[9:])), data[headerSize:size]}, size
}

// scan visits each intact record that starts before limit, with the offset of its
// end. It returns where it stopped, and how many bytes were part of no record.
func scan(data []byte, limit int, visit func(r record, end int)) (offset, damaged int) {
	for offset < min(limit, len(data)) {
		r, size := parse(data[offset:])
		if size == 0 {
			offset++
			damaged++
			continue
		}
		offset += size
		visit(r, offset)
	}
	return offset, damaged
}
