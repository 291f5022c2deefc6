package transcript

import (
	"fmt"
	"strings"
	"unicode"

	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/internal/item"
)

// verbs name a call before it has happened, while it runs, and afterwards.
type verbs struct{ wanted, running, done string }

var actionVerbs = map[agent.Action]verbs{
	agent.Reading:    {"Read", "Reading", "Read"},
	agent.Searching:  {"Search", "Searching", "Searched"},
	agent.Editing:    {"Edit", "Editing", "Edited"},
	agent.Commanding: {"Run", "Running", "Ran"},
	agent.Browsing:   {"Look up", "Looking up", "Looked up"},
	agent.Delegating: {"Ask the sub-agent", "Asking the sub-agent", "Asked the sub-agent"},
}

// toolVerbs are for the tools whose names say more than their actions.
var toolVerbs = map[string]verbs{
	"ls":                          {"List", "Listing", "Listed"},
	"write":                       {"Write", "Writing", "Wrote"},
	"view image":                  {"View", "Viewing", "Viewed"},
	"make image":                  {"Make an image of", "Making an image of", "Made an image of"},
	"type into":                   {"Type into", "Typing into", "Typed into"},
	"make worktree":               {"Make a worktree for", "Making a worktree for", "Made a worktree for"},
	"ask you":                     {"Ask you", "Asking you", "Asked you"},
	"wait for":                    {"Wait for", "Waiting for", "Waited for"},
	"shell, from an earlier turn": {"From an earlier turn:", "From an earlier turn:", "From an earlier turn:"},
}

// storedActions are for the calls in format 1 of the store, which has only the names of their tools.
var storedActions = map[string]agent.Action{
	"read": agent.Reading, "grep": agent.Searching, "find": agent.Searching, "ls": agent.Searching, "search": agent.Searching,
	"edit": agent.Editing, "write": agent.Editing, "bash": agent.Commanding, "shell": agent.Commanding, "execute": agent.Commanding,
	"web search": agent.Browsing, "fetch": agent.Browsing,
}

func verbsOf(call item.Item) verbs {
	if named, ok := toolVerbs[call.Tool]; ok {
		return named
	}
	if known, ok := actionVerbs[call.Action]; ok && call.Subject != "" {
		return known
	}
	tool := strings.Join(strings.Fields(call.Tool), " ")
	return verbs{"Use " + tool, "Using " + tool, "Used " + tool}
}

// A fate is how a call stands.
type fate int

const (
	// succeeded is also the fate of a call that is running.
	succeeded fate = iota
	failed
	denied
	cancelled
	unfinished
	fates
)

var fateWords = [fates]string{failed: "failed", denied: "denied", cancelled: "cancelled", unfinished: "not finished"}

func fateOf(call item.Item) fate {
	switch {
	case call.Result != item.Error:
		return succeeded
	case call.Cause == agent.Denied:
		return denied
	case call.Cause == agent.Cancelled:
		return cancelled
	default:
		return failed
	}
}

// A deed is what a summary counts of a call.
type deed struct {
	action agent.Action
	// files are those that it reads or edits.
	files []string
	fate  fate
}

func deedOf(call item.Item) deed {
	d := deed{action: call.Action}
	switch call.Action {
	case agent.Commanding:
		d.action, d.files = whatCommandDoes(call.Subject)
	case agent.Reading:
		d.files = []string{call.Subject}
	case agent.Editing:
		d.files = strings.Split(call.Subject, ", ")
	}
	return d
}

func (d deed) onlyLooks() bool { return d.action == agent.Reading || d.action == agent.Searching }

// A tally counts deeds. The zero tally is empty.
type tally struct {
	// calls and files count what has happened, by action. Each file has the number of calls that name it.
	calls map[agent.Action]int
	files map[agent.Action]map[string]int
	fates [fates]int
}

// count adds a deed, or with sign -1 takes it out.
func (t *tally) count(d deed, sign int) {
	if t.calls == nil {
		t.calls = map[agent.Action]int{}
		t.files = map[agent.Action]map[string]int{agent.Reading: {}, agent.Editing: {}}
	}
	t.fates[d.fate] += sign
	// A command that fails has run all the same, but an edit that fails has edited nothing.
	if d.fate > failed || d.fate == failed && len(d.files) > 0 {
		return
	}
	t.calls[d.action] += sign
	named := t.files[d.action]
	for _, file := range d.files {
		named[file] += sign
		if named[file] == 0 {
			delete(named, file)
		}
	}
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprint(n, " ", noun, "s")
}

func times(n int) string {
	switch n {
	case 1:
		return "once"
	case 2:
		return "twice"
	default:
		return fmt.Sprint(n, " times")
	}
}

func capitalise(text string) string { return string(unicode.ToUpper(rune(text[0]))) + text[1:] }

// heading sums the deeds up, as in “Read 6 files, ran 3 commands (1 failed)”.
func (t *tally) heading() control.Phrase {
	var parts []string
	say := func(n int, words string) {
		if n > 0 {
			parts = append(parts, words)
		}
	}
	read, edited := len(t.files[agent.Reading]), len(t.files[agent.Editing])
	say(read, "read "+plural(read, "file"))
	say(t.calls[agent.Searching], "searched "+times(t.calls[agent.Searching]))
	say(t.calls[agent.Browsing], "used the web "+times(t.calls[agent.Browsing]))
	say(edited, "edited "+plural(edited, "file"))
	say(t.calls[agent.Commanding], "ran "+plural(t.calls[agent.Commanding], "command"))
	say(t.calls[agent.Delegating], "asked "+plural(t.calls[agent.Delegating], "sub-agent"))
	if len(parts) > 0 {
		say(t.calls[""], "made "+plural(t.calls[""], "other call"))
	} else {
		say(t.calls[""], "made "+plural(t.calls[""], "call"))
	}
	var tried int
	for _, n := range t.fates {
		tried += n
	}
	if len(parts) == 0 {
		parts = []string{"thought"}
		if tried > 0 {
			parts[0] = "tried " + plural(tried, "call")
		}
	}
	phrase := control.Phrase{{Text: capitalise(strings.Join(parts, ", "))}}
	for f := failed; f < fates; f++ {
		if t.fates[f] > 0 {
			phrase = append(phrase, control.Words{Text: fmt.Sprintf(" (%d %s)", t.fates[f], fateWords[f]), Tone: f.tone()})
		}
	}
	return phrase
}

// tone is neutral for what the person has brought about.
func (f fate) tone() control.Tone {
	if f == failed {
		return control.Bad
	}
	return ""
}
