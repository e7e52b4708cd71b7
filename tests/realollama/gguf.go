package realollama

import "encoding/binary"

// A ggufFile builds a GGUF version 3 file of 32-bit float tensors. Every tensor
// here is a multiple of the 32-byte alignment, so only the header needs padding.
type ggufFile struct {
	keys        uint64
	metadata    []byte
	tensorInfos []byte
	tensors     [][]float32
	dataSize    uint64
}

// GGUF's type numbers.
const (
	ggufUint32  uint32 = 4
	ggufInt32   uint32 = 5
	ggufFloat32 uint32 = 6
	ggufString  uint32 = 8
	ggufArray   uint32 = 9
	tensorF32   uint32 = 0
)

// put appends strings and fixed-size values as GGUF writes them.
func put(buf []byte, values ...any) []byte {
	for _, value := range values {
		if text, ok := value.(string); ok {
			buf = append(put(buf, uint64(len(text))), text...)
		} else {
			buf, _ = binary.Append(buf, binary.LittleEndian, value) // fails only for a type with no fixed size
		}
	}
	return buf
}

func (f *ggufFile) set(key string, value any) {
	f.keys++
	f.metadata = put(f.metadata, key)
	switch v := value.(type) {
	case uint32:
		f.metadata = put(f.metadata, ggufUint32, v)
	case float32:
		f.metadata = put(f.metadata, ggufFloat32, v)
	case string:
		f.metadata = put(f.metadata, ggufString, v)
	case []int32:
		f.metadata = put(f.metadata, ggufArray, ggufInt32, uint64(len(v)), v)
	case []float32:
		f.metadata = put(f.metadata, ggufArray, ggufFloat32, uint64(len(v)), v)
	case []string:
		f.metadata = put(f.metadata, ggufArray, ggufString, uint64(len(v)))
		for _, text := range v {
			f.metadata = put(f.metadata, text)
		}
	}
}

// tensor adds a tensor of zeros, and returns it to be filled in.
func (f *ggufFile) tensor(name string, dims ...int) []float32 {
	size := 1
	f.tensorInfos = put(f.tensorInfos, name+".weight", uint32(len(dims)))
	for _, dim := range dims {
		size *= dim
		f.tensorInfos = put(f.tensorInfos, uint64(dim))
	}
	f.tensorInfos = put(f.tensorInfos, tensorF32, f.dataSize)
	f.dataSize += uint64(size) * 4
	data := make([]float32, size)
	f.tensors = append(f.tensors, data)
	return data
}

func (f *ggufFile) bytes() []byte {
	const version, alignment = uint32(3), 32
	file := put([]byte("GGUF"), version, uint64(len(f.tensors)), f.keys, f.metadata, f.tensorInfos)
	for len(file)%alignment != 0 {
		file = append(file, 0)
	}
	for _, data := range f.tensors {
		file = put(file, data)
	}
	return file
}
