package snapshot

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"strings"
)

// A fileTable has files by their paths. It encodes itself, since gob takes longer over it than listing the files does.
type fileTable map[string]file

// The bits for a file's flags.
const (
	isTracked = 1 << iota
	isBorrowed
	isFresh
)

func (s stamp) appendTo(data []byte) []byte {
	for _, number := range [...]uint64{uint64(s.Size), uint64(s.Mode), uint64(s.Modified), uint64(s.Changed), s.Inode} {
		data = binary.LittleEndian.AppendUint64(data, number)
	}
	return data
}

const stampBytes = 5 * 8

// GobEncode writes how many files there are. Each then has its stamp, its flags, and three texts that each end in a NUL.
func (t fileTable) GobEncode() ([]byte, error) {
	const usualBytes = 140
	data := binary.LittleEndian.AppendUint32(make([]byte, 0, len(t)*usualBytes), uint32(len(t)))
	for name, f := range t {
		var flags byte
		if f.Tracked {
			flags |= isTracked
		}
		if f.Borrowed {
			flags |= isBorrowed
		}
		if f.Stamp.Fresh {
			flags |= isFresh
		}
		data = append(f.Stamp.appendTo(data), flags)
		for _, text := range [...]string{name, f.Hash, f.Blob} {
			data = append(append(data, text...), 0)
		}
	}
	return data, nil
}

var errTorn = errors.New("the list of files is cut short")

// GobDecode implements [gob.GobDecoder].
func (t *fileTable) GobDecode(data []byte) error {
	if len(data) < 4 {
		return errTorn
	}
	count := int(binary.LittleEndian.Uint32(data))
	rest := string(data[4:]) // all the texts share this one copy
	*t = make(fileTable, min(count, len(rest)/stampBytes))
	for range count {
		if len(rest) <= stampBytes {
			return errTorn
		}
		fixed := data[len(data)-len(rest):]
		number := func(index int) uint64 { return binary.LittleEndian.Uint64(fixed[8*index:]) }
		flags := fixed[stampBytes]
		rest = rest[stampBytes+1:]
		var texts [3]string
		for i := range texts {
			var ended bool
			if texts[i], rest, ended = strings.Cut(rest, "\x00"); !ended {
				return errTorn
			}
		}
		(*t)[texts[0]] = file{
			Stamp: stamp{Size: int64(number(0)), Mode: fs.FileMode(number(1)), Modified: int64(number(2)), Changed: int64(number(3)), Inode: number(4), Fresh: flags&isFresh != 0},
			Hash:  texts[1], Blob: texts[2], Tracked: flags&isTracked != 0, Borrowed: flags&isBorrowed != 0,
		}
	}
	return nil
}
