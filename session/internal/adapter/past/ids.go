package past

import "hash/maphash"

// IDs finds a session's entries by their ids. It keeps only a hash of each, since there may be millions.
type IDs map[uint64]int32

var seed = maphash.MakeSeed()

// Add gives an id the index of its entry.
func (ids IDs) Add(id string, index int) { ids[maphash.String(seed, id)] = int32(index) }

// Find returns the index that an id was given last.
func (ids IDs) Find(id string) (index int, known bool) {
	found, known := ids[maphash.String(seed, id)]
	return int(found), known
}
