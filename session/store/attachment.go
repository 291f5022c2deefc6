package store

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"turnview/session/internal/files"
)

// An Attachment is a file that belongs to a turn or a Form: an image, or the record of a turn's changes.
type Attachment struct {
	// Name is a hash of the Data, a slash and a file name.
	Name string
	Data []byte
}

var (
	// unportable is what some system does not allow in a file name.
	unportable     = regexp.MustCompile(`[\pC<>:"/\\|?*]|^[. ]`)
	attachmentName = regexp.MustCompile(`^[0-9a-f]{32}/[^\pC<>:"/\\|?*. ][^\pC<>:"/\\|?*]*$`)
)

const maxStemBytes = 100

// NewAttachment keeps as much of a file's name as every system allows. The extension starts with its dot.
func NewAttachment(stem, extension string, data []byte) Attachment {
	stem = unportable.ReplaceAllString(strings.ToValidUTF8(stem[:min(len(stem), maxStemBytes)], ""), "_")
	if stem == "" || !filepath.IsLocal(stem+extension) {
		stem = "_" + stem
	}
	sum := sha256.Sum256(data)
	return Attachment{fmt.Sprintf("%x/%s%s", sum[:16], stem, extension), data}
}

// Check refuses an Attachment from elsewhere whose Name is not one for its Data.
func (a Attachment) Check() error {
	if !attachmentName.MatchString(a.Name) || path.Dir(a.Name) != path.Dir(NewAttachment("", "", a.Data).Name) {
		return refuse("the attachment %.80q is damaged", a.Name)
	}
	return nil
}

// AttachmentPath returns where a conversation keeps one. It is empty in memory, and for a name that none can have.
func (s *Store) AttachmentPath(conversation, name string) string {
	if s.dir == "" || !attachmentName.MatchString(name) {
		return ""
	}
	return filepath.Join(s.folder(conversation), "attachments", name)
}

// Attach comes before whatever names the Attachments is committed, so that no crash leaves that without them.
func (s *Store) Attach(conversation string, attachments ...Attachment) error {
	for _, a := range attachments {
		file := s.AttachmentPath(conversation, a.Name)
		if file == "" {
			return refuse("a conversation that is not stored takes no images")
		} else if err := s.CheckWritable(); err != nil {
			return err
		} else if info, err := os.Stat(file); err == nil && info.Size() == int64(len(a.Data)) {
			continue
		} else if err := files.Replace(file, a.Data); err != nil {
			return err
		}
	}
	return nil
}

// Attachment reads one.
func (s *Store) Attachment(conversation, name string) (Attachment, error) {
	data, err := os.ReadFile(s.AttachmentPath(conversation, name))
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s is no longer in the conversation's folder: %w", path.Base(name), fs.ErrNotExist)
	}
	return Attachment{name, data}, err
}

// AttachmentsOf reads those of some turns, and leaves out any that are gone.
func (s *Store) AttachmentsOf(conversation string, turns ...Turn) (found []Attachment, err error) {
	for _, turn := range turns {
		for _, item := range turn.Items {
			if item.Kind != Image && item.Kind != Changes {
				continue
			} else if a, err := s.Attachment(conversation, item.Subject); err == nil {
				found = append(found, a)
			} else if !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
	}
	return found, nil
}

// Detach removes an image that has been taken out of the Form, unless a turn or a queued prompt has it.
func (s *Store) Detach(conversation, name string) error {
	var used bool
	err := s.db.QueryRow(`SELECT EXISTS (SELECT 1 FROM turns JOIN items ON turn = turns.id WHERE conversation = ?1 AND subject = ?2)
		OR EXISTS (SELECT 1 FROM queue WHERE conversation = ?1 AND instr(images, ?2))`, conversation, name).Scan(&used)
	if file := s.AttachmentPath(conversation, name); err == nil && !used {
		_, _ = os.Remove(file), os.Remove(filepath.Dir(file)) // what stays goes with the conversation
	}
	return s.explain(err)
}
