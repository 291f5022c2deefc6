package workspace

import (
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"turnview/session/agent"
	"turnview/session/internal/diff"
	"turnview/session/internal/files"
	"turnview/session/internal/snapshot"
	"turnview/session/store"
)

// reportDelay is how long before we hear of a call it may have begun. Codex tells of a quick command only once that has ended.
const reportDelay = 500 * time.Millisecond

// A span is a time in which a call could write.
type span struct {
	from, to time.Time
	// sure is when it was last known to run. That is before to only for a call whose end nobody saw.
	sure time.Time
	// subject is the call's command, or whatever else it was given.
	subject string
	// doubtful is set for an edit that has failed or never ended. It has most likely written nothing.
	doubtful bool
}

func (s span) has(moment time.Time) bool      { return !moment.Before(s.from) && !moment.After(s.sure) }
func (s span) overlaps(w snapshot.Write) bool { return !s.from.After(w.To) && !s.to.Before(w.From) }

func isSeparator(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`'"<>|&;()=,`, r) }

// words returns those of the subject, each as a clean path.
func (s span) words() []string {
	words := strings.FieldsFunc(s.subject, isSeparator)
	for i, word := range words {
		words[i] = filepath.ToSlash(filepath.Clean(word))
	}
	return words
}

// names reports whether the subject has a word that is a file's name, or the path of a folder above it.
func (s span) names(file diff.Path) bool {
	name := filepath.Base(string(file))
	if strings.ContainsFunc(name, isSeparator) && strings.Contains(s.subject, name) {
		return true
	}
	return slices.ContainsFunc(s.words(), func(word string) bool { return filepath.Base(word) == name || file.IsIn(diff.Path(word)) })
}

// An edit is a call that has said what it did to one file.
type edit struct {
	span
	diff.Report
}

// An activity is what one conversation's calls could have done to a folder.
type activity struct {
	// commands are the calls that could write any file.
	commands []span
	edits    map[diff.Path][]edit
}

// activityOf reads the calls of a conversation that works in one folder, for the files of another.
// Calls that never ended are known to have stopped by agentEnded, unless that is zero.
func activityOf(calls []store.Call, worksIn, folder string, agentEnded time.Time) activity {
	a := activity{edits: map[diff.Path][]edit{}}
	for _, call := range calls {
		s := spanOf(call, agentEnded)
		switch {
		case call.Cause == agent.Denied || !canWrite(call, calls):
		case call.Result != store.Diff:
			a.commands = append(a.commands, s)
		default:
			for _, report := range diff.Reports(call.Subject, call.Text) {
				for _, name := range slices.Compact([]string{report.From, report.To}) {
					if path, inside := pathIn(folder, worksIn, name); inside {
						a.edits[path] = append(a.edits[path], edit{s, report})
					}
				}
			}
		}
	}
	return a
}

func spanOf(call store.Call, agentEnded time.Time) span {
	s := span{from: call.Began.Add(-reportDelay), to: call.Ended, subject: call.Subject}
	s.doubtful = call.Action == agent.Editing && (call.Result == "" || call.Result == store.Error)
	switch {
	case !call.Ended.IsZero():
	case call.TurnEnded.IsZero():
		s.to = time.Now()
	case agentEnded.IsZero():
		s.to = call.TurnEnded
	case agentEnded.After(s.from):
		s.to = agentEnded
	default: // its keeper died too
		s.sure, s.to = call.TurnEnded.Add(time.Second), time.Now()
		return s
	}
	s.sure = s.to
	return s
}

// canWrite is false for a sub-agent whose own calls are known.
func canWrite(call store.Call, all []store.Call) bool {
	switch call.Action {
	case agent.Reading, agent.Searching, agent.Browsing:
		return false
	case agent.Delegating:
		return !slices.ContainsFunc(all, func(c store.Call) bool { return c.Turn == call.Turn && c.Parent == call.Position })
	default:
		return true
	}
}

// pathIn finds a name that a tool has given in a folder.
func pathIn(folder, worksIn, name string) (path diff.Path, inside bool) {
	if name == "" {
		return "", false
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(worksIn, name)
	}
	relative, err := filepath.Rel(folder, files.WithoutLinks(name))
	return diff.Path(filepath.ToSlash(relative)), err == nil && filepath.IsLocal(relative)
}

// A claim is how much speaks for a write being a conversation's. A stronger one is greater.
type claim int

const (
	none claim = iota
	// possible: a command of its could have made the change, or a part of it.
	possible
	// timed: a command of its was running. With named, that command also names the file.
	timed
	named
	reported
)

func (a activity) claimOn(path diff.Path, w snapshot.Write) claim {
	for _, e := range a.edits[path] {
		if e.has(w.To) || !w.Exact && e.overlaps(w) {
			return reported
		}
	}
	return a.claimOfCommands(path, w)
}

func (a activity) claimOfCommands(path diff.Path, w snapshot.Write) (strongest claim) {
	for _, s := range a.commands {
		if s.overlaps(w) {
			strongest = max(strongest, s.claimOn(path, w))
		}
	}
	return strongest
}

func (s span) claimOn(path diff.Path, w snapshot.Write) claim {
	switch isNamed := s.names(path); {
	case s.doubtful && isNamed:
		return possible
	case s.doubtful:
		return none
	case isNamed && (s.has(w.To) || !w.Exact):
		return named
	case s.has(w.To):
		return timed
	case isNamed || !w.Exact || !w.To.After(s.to):
		return possible
	default:
		return none
	}
}

// couldWrite reports whether any call that could write a file ran while that changed.
func (a activity) couldWrite(path diff.Path, w snapshot.Write) bool {
	return a.ranCommand(w) || slices.ContainsFunc(a.edits[path], func(e edit) bool { return e.overlaps(w) })
}

func (a activity) ranCommand(w snapshot.Write) bool {
	return slices.ContainsFunc(a.commands, func(s span) bool { return s.overlaps(w) })
}
