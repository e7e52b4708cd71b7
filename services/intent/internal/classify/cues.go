package classify

import "strings"

// cues are pieces of the words that ask for a diagnosis or tell of a fault. Only
// the last five bytes of each count, and _ stands for any gap between words.
var cues = newCueSet(`_why_ _log_ _logs diagn debug blesh vesti _caus wrong _fix_ ealth trace crash _fail broke stuck _slow
	_oomk descr _figu 為什 为什 為何 为何 為啥 为啥 原因 根因 回事 日誌 日志 診斷 诊断 排查 除錯 调试 定位 調查 调查
	健康 異常 异常 故障 報錯 报错 失敗 失败 崩潰 崩溃`)

const cueBytes = 5

// A cueSet finds any of its cues at about a nanosecond a byte, by a table in which
// no two of them share a slot.
type cueSet struct {
	slots  [1 << 10]uint64
	factor uint64
}

// foldedByte puts ASCII letters in lower case, and makes a gap of all other ASCII.
var foldedByte = func() (table [256]byte) {
	for i := range table {
		switch b := byte(i); {
		case b >= 0x80:
			table[i] = b
		case b|0x20 >= 'a' && b|0x20 <= 'z':
			table[i] = b | 0x20
		default:
			table[i] = '_'
		}
	}
	return table
}()

// slide moves the window on by a byte.
func slide(window uint64, b byte) uint64 {
	return (window<<8 | uint64(foldedByte[b])) & (1<<(8*cueBytes) - 1)
}

func (s *cueSet) slot(window uint64) *uint64 { return &s.slots[window*s.factor>>54] }

func newCueSet(list string) *cueSet {
	for factor := uint64(0x9E3779B97F4A7C15); ; factor *= 0xD6E8FEB86659FD93 {
		s, clash := &cueSet{factor: factor}, false
		for cue := range strings.FieldsSeq(list) {
			var window uint64
			for _, b := range []byte(cue) {
				window = slide(window, b)
			}
			slot := s.slot(window)
			clash = clash || *slot != 0 && *slot != window
			*slot = window
		}
		if !clash {
			return s
		}
	}
}

// find returns the index of the last byte of the first cue, or -1.
func (s *cueSet) find(text string) int {
	window := uint64('_')
	for i := range len(text) {
		if window = slide(window, text[i]); *s.slot(window) == window {
			return i
		}
	}
	if window = slide(window, ' '); *s.slot(window) == window {
		return len(text) - 1
	}
	return -1
}
