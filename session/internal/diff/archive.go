package diff

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

// The lists in an archive. Any other entry is a content.
const (
	filesList     = "files.json"
	meanwhileList = "meanwhile.json"
)

// maxArchive bounds what is unpacked. A turn's part of a file can make two more versions of it.
const maxArchive = 4 * MaxSet

// Encode returns a zip archive, which docs/storage.md describes.
func (s Set) Encode() []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	add := func(name string, content []byte) {
		entry, _ := archive.Create(name) // writing to memory cannot fail
		_, _ = entry.Write(content)
	}
	list, _ := json.Marshal(s.Files)
	add(filesList, list)
	if len(s.Meanwhile) > 0 {
		list, _ = json.Marshal(s.Meanwhile)
		add(meanwhileList, list)
	}
	for _, hash := range s.hashes() {
		add(hash, s.Contents[hash])
	}
	_ = archive.Close()
	return out.Bytes()
}

// Fits reports whether [Decode] would take all that Encode makes.
func (s Set) Fits() bool {
	size := 0
	for _, hash := range s.hashes() {
		size += len(s.Contents[hash])
	}
	return size < maxArchive-MaxSet
}

// hashes lists the contents that the files name, each once.
func (s Set) hashes() (hashes []string) {
	for _, f := range slices.Concat(s.Files, s.Meanwhile) {
		hashes = append(hashes, f.Before.Hash, f.After.Hash)
	}
	slices.Sort(hashes)
	return slices.DeleteFunc(slices.Compact(hashes), func(hash string) bool { return hash == "" })
}

// Decode trusts nothing, since a Set may have come with somebody's export.
func Decode(data []byte) (Set, error) {
	s, err := unpack(data)
	if err == nil {
		err = s.check()
	}
	if err != nil {
		return Set{}, fmt.Errorf("the record of the changes is damaged: %w", err)
	}
	return s, nil
}

func unpack(data []byte) (s Set, err error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return s, err
	}
	s.Contents = Contents{}
	room := int64(maxArchive)
	for _, entry := range archive.File {
		from, err := entry.Open()
		if err != nil {
			return s, err
		}
		content, err := io.ReadAll(io.LimitReader(from, room))
		room -= int64(len(content))
		switch {
		case err != nil:
		case room == 0:
			err = errors.New("it is too large")
		case entry.Name == filesList:
			err = json.Unmarshal(content, &s.Files)
		case entry.Name == meanwhileList:
			err = json.Unmarshal(content, &s.Meanwhile)
		default:
			s.Contents.Add(content)
		}
		if err != nil {
			return s, err
		}
	}
	return s, nil
}

func (s Set) check() error {
	for _, f := range slices.Concat(s.Files, s.Meanwhile) {
		if !IsProjectPath(string(f.Path)) {
			return fmt.Errorf("%q is no file of a project", f.Path)
		}
		for _, v := range []Version{f.Before, f.After} {
			if _, present := s.Contents[v.Hash]; v.Hash != "" && !present {
				return fmt.Errorf("the content of %q is missing", f.Path)
			}
		}
	}
	return nil
}
