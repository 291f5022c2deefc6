package git

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// sha256Digits is the length of an id in a repository that uses that hash.
const sha256Digits = 64

// Scratch makes an empty repository that the caller has to remove. Its ids have the length of like, which may be empty.
func Scratch(like string) (repository string, err error) {
	repository, err = os.MkdirTemp("", "turnview-git-")
	if err != nil {
		return "", err
	}
	config := "[core]\nbare = true\n"
	if len(like) == sha256Digits {
		config += "repositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
	}
	// These are all that git needs, and writing them costs far less than running its init.
	return repository, errors.Join(
		os.MkdirAll(filepath.Join(repository, "objects", "pack"), 0o700),
		os.Mkdir(filepath.Join(repository, "refs"), 0o700),
		os.WriteFile(filepath.Join(repository, "HEAD"), []byte("ref: refs/heads/main\n"), 0o600),
		os.WriteFile(filepath.Join(repository, "config"), []byte(config), 0o600))
}

// BlobID returns the id that some content has in a repository whose ids have the length of like.
func BlobID(content []byte, like string) string {
	hash := sha1.New()
	if len(like) == sha256Digits {
		hash = sha256.New()
	}
	_, _ = fmt.Fprintf(hash, "blob %d\x00", len(content)) // a hash takes any write
	_, _ = hash.Write(content)
	return hex.EncodeToString(hash.Sum(nil))
}

// IsNull reports whether an id is that with which git marks a file that is not there.
func IsNull(id string) bool { return strings.Trim(id, "0") == "" }

// Blobs returns contents by their ids. It leaves out any that the repository lacks.
func (g Git) Blobs(ctx context.Context, ids []string) (map[string][]byte, error) {
	blobs := map[string][]byte{}
	if len(ids) == 0 {
		return blobs, nil
	}
	output, err := g.Feed(ctx, strings.Join(ids, "\n")+"\n", "cat-file", "--buffer", "--batch=%(objectsize)")
	for _, id := range ids {
		heading, rest, _ := strings.Cut(output, "\n")
		output = rest
		if size, missing := strconv.Atoi(heading); missing == nil && size < len(rest) {
			blobs[id] = []byte(rest[:size])
			output = rest[size+1:]
		}
	}
	return blobs, err
}

// Sizes returns the size of each blob, or -1 for one that the repository lacks.
func (g Git) Sizes(ctx context.Context, ids []string) ([]int64, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	output, err := g.Feed(ctx, strings.Join(ids, "\n")+"\n", "cat-file", "--buffer", "--batch-check=%(objectsize)")
	sizes := make([]int64, len(ids))
	for i := range sizes {
		var line string
		var missing error
		line, output, _ = strings.Cut(output, "\n")
		if sizes[i], missing = strconv.ParseInt(line, 10, 64); missing != nil {
			sizes[i] = -1
		}
	}
	return sizes, err
}

// A Difference is one line of git's raw format for a diff.
type Difference struct {
	Path string
	// From is the path before a rename.
	From             string
	OldMode, NewMode string
	OldID, NewID     string
	// Status is a letter, such as A for added.
	Status byte
}

// CutDifferences reads the output of --raw -z, and returns what follows it too.
func CutDifferences(output string) (found []Difference, rest string) {
	next := func() (field string) {
		field, output, _ = strings.Cut(output, "\x00")
		return field
	}
	for strings.HasPrefix(output, ":") {
		fields := strings.Fields(next()[1:])
		if len(fields) != 5 {
			break
		}
		d := Difference{OldMode: fields[0], NewMode: fields[1], OldID: fields[2], NewID: fields[3], Status: fields[4][0], Path: next()}
		if d.Status == 'R' {
			d.From, d.Path = d.Path, next()
		}
		found = append(found, d)
	}
	return found, strings.TrimPrefix(output, "\x00")
}

// Between lists the files under the folder that differ between two commits or trees. An empty one stands for no files.
func (g Git) Between(ctx context.Context, from, to string) ([]Difference, error) {
	if from == "" || to == "" {
		empty, err := g.Line(ctx, "hash-object", "-t", "tree", "--stdin")
		if err != nil {
			return nil, err
		}
		from, to = cmp.Or(from, empty), cmp.Or(to, empty)
	}
	output, err := g.Run(ctx, "diff-tree", "-r", "-z", "--relative", "--no-renames", "--no-abbrev", from, to)
	found, _ := CutDifferences(output)
	return found, err
}

// Unignored returns the files in a folder that git does not ignore, with slashes. It fails in a folder that has neither a repository nor a .gitignore.
func Unignored(ctx context.Context, folder string) ([]string, error) {
	list := []string{"ls-files", "-z", "--cached", "--others", "--exclude-standard"}
	files, err := Quiet(folder).List(ctx, list...)
	if _, missing := os.Stat(filepath.Join(folder, ".gitignore")); err == nil || missing != nil {
		return files, err
	}
	empty, err := Scratch("")
	defer func() { _ = os.RemoveAll(empty) }() // it holds nothing of the person's
	if err != nil {
		return nil, err
	}
	return Private(empty, folder).List(ctx, list...)
}
