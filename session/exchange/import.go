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

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"turnview/session"
	"turnview/session/internal/adapter/past"
	"turnview/session/internal/registry"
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
	if err := into.CheckWritable(); err != nil {
		return Report{}, err
	}
	in, skipped, err := read(ctx, into, path, progress)
	if bad, ok := errors.AsType[*fs.PathError](err); ok {
		return Report{}, bad.Err // the caller names the file
	} else if err != nil {
		return Report{Skipped: skipped}, err
	}
	defer in.close()
	report := Report{Turns: in.Source.Len(), Skipped: skipped}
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
	// close frees what has been set aside.
	close func()
}

// read sets a large file aside in the folder of the store that it is meant for.
func read(ctx context.Context, into *store.Store, path string, progress func(float64)) (source, []string, error) {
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
	spoolFolder := into.ScratchFolder()
	for name, importer := range registry.Importers() {
		if !importer.Recognises(first) {
			continue
		}
		s := past.New(spoolFolder)
		err := cmp.Or(importer.ReadSession(text, s), s.Err())
		if err == nil && s.Len() == 0 {
			err = ErrNoPrompt
		}
		if err != nil {
			s.Close()
			return source{}, s.Skipped, err
		}
		return withBranches(name, s), s.Skipped, nil
	}
	return readExport(text, spoolFolder, bytes.Contains(start, []byte(`"turnview_export"`)))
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
