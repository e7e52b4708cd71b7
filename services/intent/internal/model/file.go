package model

import (
	_ "embed"
	"encoding/binary"
	"errors"
	"math"
	"sync"
)

//go:generate go run ../cmd/train -corpus ../../corpus/train -out weights.bin

//go:embed weights.bin
var builtIn []byte

// BuiltIn returns the embedded model.
var BuiltIn = sync.OnceValues(func() (*Model, error) { return Decode(builtIn) })

// A file is the unit and then each row, little-endian and with no padding.
const (
	unitSize = 4
	keySize  = 4
	rowSize  = keySize + Classes
)

// Encode returns the same bytes for the same model.
func (m *Model) Encode() []byte {
	data := binary.LittleEndian.AppendUint32(nil, math.Float32bits(m.unit))
	for _, row := range m.Rows() {
		data = binary.LittleEndian.AppendUint32(data, row.Key)
		for _, w := range row.Weights {
			data = append(data, byte(w))
		}
	}
	return data
}

// Decode is the inverse of [Model.Encode].
func Decode(data []byte) (*Model, error) {
	if len(data)%rowSize != unitSize {
		return nil, errors.New("the intent model's file is damaged; run go generate in its folder")
	}
	rows := make([]Row, len(data)/rowSize)
	for i := range rows {
		row := data[unitSize+i*rowSize:]
		rows[i].Key = binary.LittleEndian.Uint32(row)
		for c := range Classes {
			rows[i].Weights[c] = int8(row[keySize+c])
		}
	}
	return New(rows, math.Float32frombits(binary.LittleEndian.Uint32(data))), nil
}
