// Package gramindex tells which of some thousand texts may have a phrase in them. Such an index is a shard. A shard is
// written once, as groups of bytes, and a query reads only a few of the groups. Texts and queries must be in lower case.
package gramindex

import (
	"encoding/binary"
	"errors"
	"slices"
)

const (
	// A text's slot is its number in the shard.
	slotBits = 12
	// MaxTexts is how many texts a shard can hold.
	MaxTexts = 1 << slotBits

	// GroupBits are the high bits of a term, which choose its group.
	GroupBits = 10
	// The other bits of a term tell it from the rest of its group.
	lowBits = termBits - GroupBits
)

// ErrDamaged reports a group that no [Builder] has written.
var ErrDamaged = errors.New("the search index cannot be read")

// A posting says that a text has a term: the term is in the high bits, and the slot in the low ones.
type posting uint32

// A Builder makes one shard at a time. It takes a few megabytes, which it keeps for the next.
type Builder struct {
	// seenIn has, for each term, one more than the last slot that had it.
	seenIn   [1 << termBits]uint16
	texts    uint16
	postings []posting
	spare    []posting
}

// Add gives a text the next slot. It must not be called more than [MaxTexts] times for a shard.
func (b *Builder) Add(text string) {
	b.texts++
	var last window
	for _, r := range text {
		last = last.push(r)
		b.note(last.gram(1))
		b.note(last.gram(2))
		b.note(last.gram(3))
	}
	eachSeam(text, b.note)
}

func (b *Builder) note(t term) {
	if b.seenIn[t] != b.texts {
		b.seenIn[t] = b.texts
		b.postings = append(b.postings, posting(t)<<slotBits|posting(b.texts-1))
	}
}

// Finish returns the shard's groups, and begins another shard. A group has its postings in
// order, without the bits that number the group, each as a varint of its distance from the last.
func (b *Builder) Finish() [][]byte {
	// The slots are in order already, and sorting by the two halves of the term keeps them so.
	b.sortBy(slotBits, lowBits)
	b.sortBy(slotBits+lowBits, GroupBits)
	groups := make([][]byte, 1<<GroupBits)
	var previous posting
	for _, p := range b.postings {
		number := p >> (slotBits + lowBits)
		previous = max(previous, number<<(slotBits+lowBits))
		groups[number] = binary.AppendUvarint(groups[number], uint64(p-previous))
		previous = p
	}
	clear(b.seenIn[:])
	b.texts, b.postings = 0, b.postings[:0]
	return groups
}

// sortBy is a counting sort by some bits of each posting. Comparing would take longer than all the rest of indexing.
func (b *Builder) sortBy(shift, bits int) {
	mask := posting(1<<bits - 1)
	next := make([]int, mask+2)
	for _, p := range b.postings {
		next[p>>shift&mask+1]++
	}
	for key := range mask {
		next[key+1] += next[key]
	}
	sorted := slices.Grow(b.spare[:0], len(b.postings))[:len(b.postings)]
	for _, p := range b.postings {
		key := p >> shift & mask
		sorted[next[key]] = p
		next[key]++
	}
	b.postings, b.spare = sorted, b.postings
}

// A Query looks for one phrase in one shard after another.
type Query struct{ terms []term }

// NewQuery needs a phrase that is not empty.
func NewQuery(phrase string) *Query { return &Query{termsOfQuery(phrase)} }

// Slots returns the slots whose texts may have the phrase, in order. It asks read for each group that it needs.
func (q *Query) Slots(read func(group int) ([]byte, error)) (slots []int, err error) {
	for i, t := range q.terms {
		group, err := read(int(t >> lowBits))
		if err != nil {
			return nil, err
		}
		having, err := slotsWith(t, group)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			slots = having
		}
		slots = slices.DeleteFunc(slices.Clone(slots), func(slot int) bool {
			_, has := slices.BinarySearch(having, slot)
			return !has
		})
		if len(slots) == 0 {
			// The term that has ruled this shard out is the likeliest to rule out the next.
			copy(q.terms[1:], q.terms[:i])
			q.terms[0] = t
			break
		}
	}
	return slots, nil
}

func slotsWith(t term, group []byte) (slots []int, err error) {
	wanted := uint64(t) & (1<<lowBits - 1)
	var p uint64
	for len(group) > 0 && p>>slotBits <= wanted {
		distance, size := binary.Uvarint(group)
		if size <= 0 {
			return nil, ErrDamaged
		}
		p, group = p+distance, group[size:]
		if p>>slotBits == wanted {
			slots = append(slots, int(p%MaxTexts))
		}
	}
	return slots, nil
}
