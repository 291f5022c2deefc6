package exchange

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"turnview/session/agent"
	"turnview/session/internal/spool"
	"turnview/session/store"
)

var errUnknownFormat = errors.New("it is neither a session of an agent that Turnview can import nor a JSON export of Turnview's")

// An export is a JSON export that is being read. Its turns and attachments are set aside as they come.
type export struct {
	// document has the other fields.
	document
	spooled     spool.File
	turns       []spool.Span
	hasTurns    bool
	attachments map[string]spool.Span
	// named holds the attachments that an item names, which are the only ones that a conversation can have.
	named   map[string]bool
	skipped []string
	// misfit is the first value of a wrong type, and badTurn the first turn that cannot be stored.
	// Reading goes on after them, since the rest tells whether the file is ours at all.
	misfit  *json.UnmarshalTypeError
	badTurn error
}

// readExport takes ours as a sign that a file which cannot be read was meant to be an export.
func readExport(file io.Reader, spoolFolder string, ours bool) (source, []string, error) {
	e := &export{spooled: spool.File{Folder: spoolFolder}, attachments: map[string]spool.Span{}, named: map[string]bool{}}
	if err := e.read(json.NewDecoder(file), ours); err != nil {
		e.spooled.Close()
		return source{}, nil, err
	}
	in := store.Import{Origin: "turnview:" + e.ID, Source: e, Conversation: store.Conversation{
		ID: e.ID, Name: fitName(e.Name), Archived: e.Archived, Native: agent.Native{ID: e.NativeID}, Parent: e.Parent, ParentTurn: e.ParentTurn,
		Choices: store.Choices{Agent: cmp.Or(e.Agent, "demo"), Model: e.Model, Effort: e.Effort, Project: e.Project, Access: e.Access},
		Created: cmp.Or(e.Created, time.Now()), Updated: cmp.Or(e.Updated, time.Now()),
	}}
	var skipped []string
	// Only the person can choose these, and the file may be anybody's.
	if access := agent.Access(e.Access); access == agent.Edit || access == agent.Full {
		in.Conversation.Access = string(agent.Ask)
		skipped = append(skipped, fmt.Sprintf("the access level %q; it has \"ask\" until you choose another", e.Access))
	}
	for _, name := range slices.Sorted(maps.Keys(e.attachments)) {
		if !e.named[name] {
			e.skipped = append(e.skipped, fmt.Sprintf("the attachment %.80q, which no turn has", name))
		}
	}
	return source{Import: in, close: e.spooled.Close}, append(skipped, e.skipped...), nil
}

func (e *export) read(decoder *json.Decoder, ours bool) error {
	start, err := decoder.Token()
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("it is empty")
	case err == nil && start != json.Delim('{'):
		return errUnknownFormat
	case err == nil:
		err = eachMember(decoder, func(name string) error { return e.readField(decoder, name) })
	}
	switch {
	case e.Version > formatVersion:
		return fmt.Errorf("it is an export of version %d, from a newer Turnview", e.Version)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("its JSON is cut short")
	case err != nil && ours:
		return fmt.Errorf("the export is damaged: %w", err)
	case err != nil:
		return fmt.Errorf("%w (%w)", errUnknownFormat, err)
	case e.misfit != nil && (ours || e.ID != ""):
		return fmt.Errorf("the field %q cannot be a JSON %s", e.misfit.Field, e.misfit.Value)
	case e.ID == "" || !e.hasTurns:
		return errUnknownFormat
	case decoder.More():
		return errors.New("more follows the export; give each its own file")
	}
	return cmp.Or(e.badTurn, e.spooled.Err())
}

// eachMember reads the rest of an object. Its function must read the value.
func eachMember(decoder *json.Decoder, read func(name string) error) error {
	return eachValue(decoder, func() error {
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		name, _ := token.(string) // the decoder takes no other key
		return read(name)
	})
}

// eachValue reads the rest of an array.
func eachValue(decoder *json.Decoder, read func() error) error {
	for decoder.More() {
		if err := read(); err != nil {
			return err
		}
	}
	_, err := decoder.Token()
	return err
}

func (e *export) readField(decoder *json.Decoder, name string) error {
	switch strings.ToLower(name) {
	case "turns":
		if opened, err := e.open(decoder, "turns", '['); !opened {
			return err
		}
		e.hasTurns = true
		return eachValue(decoder, func() error { return e.readTurn(decoder) })
	case "attachments":
		if opened, err := e.open(decoder, "attachments", '{'); !opened {
			return err
		}
		return eachMember(decoder, func(name string) error { return e.readAttachment(decoder, name) })
	}
	var value json.RawMessage
	if err := decoder.Decode(&value); err != nil {
		return err
	}
	alone, _ := json.Marshal(map[string]json.RawMessage{name: value}) // it has been read as JSON already
	return e.noteMisfit("", json.Unmarshal(alone, &e.document))
}

// open reads the bracket that a field must begin with, or else passes over its value.
func (e *export) open(decoder *json.Decoder, field string, bracket json.Delim) (opened bool, err error) {
	token, err := decoder.Token()
	if err != nil || token == nil || token == bracket {
		return token == bracket, err
	}
	skip := func() error { return decoder.Decode(new(json.RawMessage)) }
	misfit := &json.UnmarshalTypeError{Value: "number"}
	switch token := token.(type) {
	case string:
		misfit.Value = "string"
	case bool:
		misfit.Value = "bool"
	case json.Delim:
		if token == '[' {
			misfit.Value, err = "array", eachValue(decoder, skip)
		} else {
			misfit.Value, err = "object", eachMember(decoder, func(string) error { return skip() })
		}
	}
	return false, cmp.Or(err, e.noteMisfit(field, misfit))
}

// noteMisfit returns any other error.
func (e *export) noteMisfit(within string, err error) error {
	misfit, isMisfit := errors.AsType[*json.UnmarshalTypeError](err)
	if !isMisfit {
		return err
	}
	misfit.Field = strings.Trim(within+"."+misfit.Field, ".")
	e.misfit = cmp.Or(e.misfit, misfit)
	return nil
}

func (e *export) readTurn(decoder *json.Decoder) error {
	var t turn
	if err := e.noteMisfit("turns", decoder.Decode(&t)); err != nil {
		return err
	}
	number := len(e.turns) + 1
	stored, left, err := t.stored()
	if err != nil {
		e.badTurn = cmp.Or(e.badTurn, fmt.Errorf("turn %d: %w", number, err))
	}
	for _, kind := range left {
		e.skipped = append(e.skipped, fmt.Sprintf("turn %d: an item of an unknown kind, %.40q", number, kind))
	}
	for _, item := range stored.Items {
		if item.Kind == store.Image || item.Kind == store.Changes {
			e.named[item.Subject] = true
		}
	}
	e.turns = append(e.turns, e.spooled.Put(stored))
	return nil
}

func (e *export) readAttachment(decoder *json.Decoder, name string) error {
	a := store.Attachment{Name: name}
	if err := e.noteMisfit("attachments", decoder.Decode(&a.Data)); err != nil {
		return err
	}
	if err := a.Check(); err != nil {
		e.skipped = append(e.skipped, err.Error())
	} else {
		e.attachments[name] = e.spooled.Add(a.Data)
	}
	return nil
}

func (e *export) Len() int        { return len(e.turns) }
func (*export) Record() io.Reader { return nil }

func (e *export) Turn(index int) (t store.Turn, attachments []store.Attachment, err error) {
	e.spooled.Get(e.turns[index], &t)
	for _, item := range t.Items {
		if span, isAttached := e.attachments[item.Subject]; isAttached && e.named[item.Subject] {
			attachments = append(attachments, store.Attachment{Name: item.Subject, Data: e.spooled.Bytes(span)})
		}
	}
	return t, attachments, e.spooled.Err()
}
