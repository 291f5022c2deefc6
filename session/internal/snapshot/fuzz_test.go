package snapshot

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// FuzzIndexListing writes two entries as git's ls-files --stage --debug does, and wants both back. Any other listing must only come to an end.
func FuzzIndexListing(f *testing.F) {
	f.Add("a", uint32(1767000000), uint32(5), uint32(12))
	f.Add("  size: 7\tflags: 0\n\xff", uint32(0), uint32(999_999_999), uint32(0))
	f.Fuzz(func(t *testing.T, name string, seconds, rest, size uint32) {
		for listing := name; listing != ""; {
			_, _, left := cutEntry(listing)
			if len(left) >= len(listing) {
				t.Fatalf("the reading of %q does not move on", listing)
			}
			listing = left
		}
		if strings.Contains(name, "\x00") {
			return // no name has that
		}
		const format = "100644 abc 0\t%s\x00  ctime: %d:0\n  mtime: %d:%d\n  dev: 1\tino: 2\n  uid: 0\tgid: 0\n  size: %d\tflags: 0\n"
		one := fmt.Sprintf(format, name, seconds, seconds, rest, size)
		whole := int64(seconds) * int64(time.Second)
		got, e, left := cutEntry(one + one)
		if got != name || left != one || e.blob != "abc" || e.stamp.Changed != whole || e.stamp.Modified != whole+int64(rest) || e.stamp.Size != int64(size) {
			t.Errorf("%q is read as %q, %+v and %q", one, got, e, left)
		}
	})
}

// FuzzReflog has HEAD move from "start" once for each byte. No commit's subject or branch's name may change what kind of move that is taken for.
func FuzzReflog(f *testing.F) {
	f.Add([]byte{0, 1, 2, 3, 4}, "reset: moving to start")
	f.Add([]byte{3, 0}, "commit (merge)")
	f.Fuzz(func(t *testing.T, moves []byte, subject string) {
		reasons := []string{"commit: ", "commit (amend): ", "commit (merge): ", "checkout: moving from main to ", "reset: moving to "}
		log := []string{"start commit (initial): " + subject}
		var want []step
		head := "start"
		for i, move := range moves {
			kind, next := int(move)%len(reasons), fmt.Sprint("commit", i)
			log = slices.Insert(log, 0, next+" "+reasons[kind]+subject)
			if kind >= 2 {
				want = append(want, step{from: head, to: next, isReset: kind == 4})
			}
			head = next
		}
		if got, found := stepsSince("start", log); found != (len(moves) > 0) || !slices.Equal(got, want) {
			t.Errorf("%q is read as %v, want %v", log, got, want)
		}
		if got, found := stepsSince("elsewhere", log); found {
			t.Errorf("%q leads from a commit that it never had, by %v", log, got)
		}
	})
}
