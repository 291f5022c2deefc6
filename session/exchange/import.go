package exchange

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"turnview/session"
	"turnview/session/agent"
	"turnview/session/internal/picture"
	"turnview/session/store"
)

// sniffed is how much of a file is looked at to tell its kind.
const sniffed = 1 << 20

// A Report is what became of one file.
type Report struct {
	ID     string
	Effect store.Effect
	Turns  int
	// Skipped says what of the file was left out.
	Skipped []string
}

// ErrNoPrompt reports a session with nothing in it to keep.
var ErrNoPrompt = errors.New("the session has no prompt")

// Import brings in an agent's session file or a JSON export, and only reads the
// file. It calls progress with the share of the file that it has read.
func Import(ctx context.Context, into *store.Store, path string, progress func(share float64)) (Report, error) {
	report, err := ImportUnindexed(ctx, into, path, progress)
	if err == nil {
		_ = into.Index(ctx) // it only makes search quicker
	}
	return report, err
}

// ImportUnindexed returns as soon as the conversation can be opened. Search reads all of it until [store.Store.Index] has run.
func ImportUnindexed(ctx context.Context, into *store.Store, path string, progress func(share float64)) (Report, error) {
	in, skipped, err := read(ctx, path, progress)
	if bad, ok := errors.AsType[*fs.PathError](err); ok {
		return Report{}, bad.Err // the caller names the file
	} else if err != nil {
		return Report{Skipped: skipped}, err
	}
	report := Report{Turns: len(in.Turns), Skipped: skipped}
	if report.ID, report.Effect, err = into.Import(ctx, in.Import); err != nil {
		return Report{}, err
	}
	imported := []string{report.ID}
	for _, branch := range in.branches {
		branch.Besides = imported
		id, _, err := into.Import(ctx, branch)
		imported = append(imported, id)
		if err == nil && id != report.ID {
			err = into.JoinTree(report.ID, id)
		}
		if err != nil {
			return report, err
		}
	}
	return report, nil
}

// A source is a conversation, with any other branches that its file has.
type source struct {
	store.Import
	branches []store.Import
}

func read(ctx context.Context, path string, progress func(float64)) (source, []string, error) {
	file, err := os.Open(path)
	if err != nil {
		return source{}, nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return source{}, nil, err
	}
	counted := &meter{ctx: ctx, from: file, size: info.Size(), report: progress}
	text := bufio.NewReaderSize(transform.NewReader(counted, unicode.BOMOverride(transform.Nop)), sniffed)
	start, err := text.Peek(sniffed)
	if err != nil && !errors.Is(err, io.EOF) {
		return source{}, nil, err
	}
	first, _, _ := bytes.Cut(bytes.TrimSpace(start), []byte{'\n'})
	for name, importer := range session.Importers() {
		if importer.Recognises(first) {
			past, err := importer.Import(text)
			if err == nil && len(past.Turns) == 0 {
				err = ErrNoPrompt
			}
			if err != nil {
				return source{}, past.Skipped, err
			}
			return withBranches(name, past), past.Skipped, nil
		}
	}
	in, skipped, err := readExport(text, bytes.Contains(start, []byte(`"turnview_export"`)))
	return source{Import: in}, skipped, err
}

// withBranches makes the current branch the most recently used, so that the list goes to that one.
func withBranches(agentName string, past agent.Past) source {
	found := source{Import: fromPast(agentName, past)}
	for _, other := range past.Branches {
		other.ID, other.Project = past.ID, past.Project
		branch := fromPast(agentName, other)
		c := &branch.Conversation
		c.Name = found.Conversation.Name
		c.Native = agent.Native{}
		if latest := found.Conversation.Updated.Add(-time.Millisecond); c.Updated.After(latest) {
			c.Updated = latest
		}
		found.branches = append(found.branches, branch)
	}
	return found
}

type meter struct {
	ctx        context.Context
	from       io.Reader
	done, size int64
	report     func(float64)
}

func (m *meter) Read(p []byte) (int, error) {
	if m.ctx.Err() != nil {
		return 0, context.Cause(m.ctx)
	}
	n, err := m.from.Read(p)
	if m.done += int64(n); m.size > 0 {
		m.report(min(float64(m.done)/float64(m.size), 1))
	}
	return n, err
}

func origin(agentName, sessionID string) string { return agentName + ":" + sessionID }

func fromPast(agentName string, past agent.Past) store.Import {
	if folder, err := session.CanonicalFolder(past.Project); err == nil && past.Project != "" {
		past.Project = folder
	}
	in := store.Import{Origin: origin(agentName, past.ID), Record: past.Record, Reader: reader, Conversation: store.Conversation{
		Name:    cmp.Or(fitName(past.Name), nameOfRequest(past.Turns)),
		Choices: store.Choices{Agent: agentName, Project: past.Project, Access: string(agent.Ask)},
		Created: past.Turns[0].Started, Updated: past.Turns[len(past.Turns)-1].Ended, Native: agent.Native{ID: past.ID},
	}}
	for _, t := range past.Turns {
		in.Attachments = append(in.Attachments, picture.UnpackAll(&t)...)
		turn := session.Stored(t)
		turn.Mark.Lines = t.Before
		in.Turns = append(in.Turns, turn)
	}
	return in
}

// nameOfRequest passes over prompts that say nothing of the work, such as “/model” or “ls”, unless there are no others.
func nameOfRequest(turns []agent.PastTurn) string {
	for _, turn := range turns {
		name := firstParagraph(cmp.Or(turn.Request, turn.Prompt))
		isCommand := strings.HasPrefix(name, "/") || strings.HasPrefix(name, "!")
		if !isCommand && (strings.Contains(name, " ") || len(name) > longestBareWord) {
			return name
		}
	}
	return firstParagraph(cmp.Or(turns[0].Request, turns[0].Prompt))
}

// firstParagraph makes a name of more than the first line, which may end in the middle of a sentence.
func firstParagraph(request string) string {
	paragraph, _, _ := strings.Cut(strings.TrimSpace(request), "\n\n")
	return store.NameFrom(strings.ReplaceAll(paragraph, "\n", " "))
}

// longestBareWord is in bytes. A longer text with no space is taken to be in a script that has none.
const longestBareWord = 14

// A Project is the sessions that agents have held in one folder.
type Project struct {
	Folder string
	Files  []string
	// New counts those that have not been imported.
	New int
}

// Discover finds the person's own sessions, by project. What it could find is returned with any error.
func Discover(in *store.Store) (projects []Project, err error) {
	origins, err := in.Origins()
	slices.Sort(origins)
	byFolder := map[string]int{}
	for name, importer := range session.Importers() {
		sessions, problem := importer.Sessions()
		err = errors.Join(err, problem)
		for _, found := range sessions {
			index, known := byFolder[found.Project]
			if !known {
				index, projects = len(projects), append(projects, Project{Folder: found.Project})
				byFolder[found.Project] = index
			}
			projects[index].Files = append(projects[index].Files, found.Path)
			if _, imported := slices.BinarySearch(origins, origin(name, found.ID)); !imported {
				projects[index].New++
			}
		}
	}
	slices.SortFunc(projects, func(a, b Project) int { return cmp.Compare(a.Folder, b.Folder) })
	return projects, err
}
