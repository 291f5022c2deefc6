package gramindex

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func slotsOf(t *testing.T, groups [][]byte, phrase string) []int {
	slots, err := NewQuery(phrase).Slots(func(group int) ([]byte, error) { return groups[group], nil })
	if err != nil {
		t.Fatal(err)
	}
	return slots
}

func TestAFullShardTellsItsTextsApart(t *testing.T) {
	b := new(Builder)
	b.Add("of the shard before")
	b.Finish()
	for slot := range MaxTexts {
		b.Add(fmt.Sprintf("the ticket %04d is %c", slot, '一'+rune(slot)))
	}
	groups := b.Finish()
	for _, slot := range []int{0, 1, 1234, MaxTexts - 1} {
		for _, phrase := range []string{fmt.Sprintf("ticket %04d is", slot), string('一' + rune(slot))} {
			if got := slotsOf(t, groups, phrase); !slices.Contains(got, slot) || len(got) > 2 { // hashes may collide
				t.Errorf("%q may be in %v", phrase, got)
			}
		}
	}
	if got := slotsOf(t, groups, "ti"); len(got) != MaxTexts {
		t.Errorf("what all the texts have is in %d", len(got))
	}
	if got := slotsOf(t, groups, "before"); len(got) > 0 {
		t.Errorf("a word of another shard may be in %v", got)
	}
}

func FuzzEveryPartOfATextIsFound(f *testing.F) {
	f.Add("must not be modified, 東京都\x00", uint8(2), uint8(14), []byte{0x80})
	b := new(Builder)
	f.Fuzz(func(t *testing.T, text string, from, length uint8, damaged []byte) {
		characters := []rune(text)
		if !utf8.ValidString(text) || length == 0 || int(from)+int(length) > len(characters) {
			return
		}
		phrase := string(characters[from:][:length])
		b.Add(strings.Repeat("other ", int(from)))
		b.Add(text)
		if !slices.Contains(slotsOf(t, b.Finish(), phrase), 1) {
			t.Errorf("%q is not found", phrase)
		}
		slots, _ := NewQuery(phrase).Slots(func(int) ([]byte, error) { return damaged, nil })
		if slices.ContainsFunc(slots, func(slot int) bool { return slot < 0 || slot >= MaxTexts }) {
			t.Errorf("a damaged group gives the slots %v", slots)
		}
	})
}
