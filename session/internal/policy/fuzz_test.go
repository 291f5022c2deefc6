package policy

import (
	"errors"
	"reflect"
	"testing"

	"turnview/session/store"
)

// FuzzRules wants typed rules refused with a reason, or else read back from their stored form as the same words.
func FuzzRules(f *testing.F) {
	for _, text := range []string{"go test", `git commit -m "it's done"; make 'a b' ''`, `python -m pytest`, "sudo", `a\ b 語`, "ls *", "a=b c"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rules, err := ParseRules(text)
		if err != nil {
			if _, isRefusal := errors.AsType[store.Refusal](err); !isRefusal {
				t.Errorf("the error is %#v", err)
			}
			return
		}
		for _, rule := range rules {
			if len(rule.String()) > maxRules {
				continue // quoting has made it longer than anybody may type
			}
			if again, err := ParseRules(rule.String()); err != nil || !reflect.DeepEqual(again, []Rule{rule}) {
				t.Errorf("%q is stored as %s, and read back as %q, %v", []string(rule), rule, again, err)
			}
		}
	})
}
