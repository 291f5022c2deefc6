// Package exchange takes conversations out of the store and brings them in.
package exchange

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"time"

	"turnview/session/store"
)

// formatVersion goes up only for a change that an older reader would misread.
const formatVersion = 1

type document struct {
	Version    int       `json:"turnview_export"`
	ID         string    `json:"id"`
	Name       string    `json:"name"`
	Agent      string    `json:"agent"`
	Model      string    `json:"model"`
	Effort     string    `json:"effort"`
	Project    string    `json:"project"`
	Access     string    `json:"access"`
	Mode       string    `json:"mode,omitempty"` // not imported, since an agent may ask less in it
	NativeID   string    `json:"native_id"`
	Created    time.Time `json:"created"`
	Updated    time.Time `json:"updated"`
	Archived   bool      `json:"archived"`
	Parent     string    `json:"parent,omitempty"`
	ParentTurn int       `json:"parent_turn,omitempty"`
	Turns      []turn    `json:"turns"`
	// Attachments holds the files that items name.
	Attachments map[string][]byte `json:"attachments,omitempty"`
}

// The values of begun_by.
const (
	byPerson = "person"
	byAgent  = "agent"
)

type turn struct {
	BegunBy      string         `json:"begun_by"`
	Prompt       string         `json:"prompt"`
	Answer       string         `json:"answer"`
	Status       store.Status   `json:"status"`
	Cause        string         `json:"cause,omitempty"`
	Delivery     store.Delivery `json:"delivery"`
	Undone       bool           `json:"undone"`
	UndoneInPart bool           `json:"undone_in_part,omitempty"`
	Fresh        bool           `json:"fresh,omitempty"`
	Model        string         `json:"model,omitempty"`
	Started      time.Time      `json:"started"`
	Milliseconds int64          `json:"duration_ms"`
	Items        []store.Item   `json:"items"`
}

// ExportJSON writes a conversation in a form that imports again without loss.
func ExportJSON(from *store.Store, id string, out io.Writer) error {
	c, err := from.Get(id)
	if err != nil {
		return err
	}
	d := document{
		Version: formatVersion, ID: c.ID, Name: c.Name, Agent: c.Agent, Model: c.Model, Effort: c.Effort, Project: c.Project, Access: c.Access, Mode: c.Mode,
		NativeID: c.Native.ID, Created: c.Created.UTC(), Updated: c.Updated.UTC(), Archived: c.Archived, Turns: []turn{}, Attachments: map[string][]byte{},
		Parent: c.Parent, ParentTurn: c.ParentTurn,
	}
	for number := 1; number <= c.Turns; number++ {
		t, err := from.Turn(id, number)
		if err != nil {
			return err
		}
		attachments, err := from.AttachmentsOf(id, t)
		if err != nil {
			return err
		}
		for _, a := range attachments {
			d.Attachments[a.Name] = a.Data
		}
		begunBy := byPerson
		if t.ByAgent {
			begunBy = byAgent
		}
		d.Turns = append(d.Turns, turn{
			BegunBy: begunBy, Prompt: t.Prompt, Answer: t.Answer(), Status: t.Status, Cause: t.Cause, Delivery: t.Delivery, Fresh: t.Fresh, Model: t.Model,
			Started: t.Started.UTC(), Milliseconds: t.Duration.Milliseconds(), Items: append([]store.Item{}, t.Items...),
			Undone: t.Undone == store.Wholly, UndoneInPart: t.Undone == store.Partly,
		})
	}
	return WriteJSON(out, d)
}

// unescapedControl is what JSON allows in a string, and a terminal would act on.
var unescapedControl = regexp.MustCompile(`[\x{7F}-\x{9F}]`)

// WriteJSON writes a value, indented, with no control character left bare.
func WriteJSON(out io.Writer, value any) error {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := out.Write(unescapedControl.ReplaceAllFunc(data.Bytes(), func(control []byte) []byte {
		return fmt.Appendf(nil, `\u%04x`, bytes.Runes(control)[0])
	}))
	return err
}

func (t turn) stored() (stored store.Turn, unknown []store.Kind, err error) {
	stored = store.Turn{
		Prompt: t.Prompt, Status: t.Status, Cause: t.Cause, Delivery: cmp.Or(t.Delivery, store.Received), Fresh: t.Fresh, Model: t.Model,
		Started: cmp.Or(t.Started, time.UnixMilli(0)).UTC(), Duration: time.Duration(t.Milliseconds) * time.Millisecond, ByAgent: t.BegunBy == byAgent,
	}
	if t.Undone {
		stored.Undone = store.Wholly
	} else if t.UndoneInPart {
		stored.Undone = store.Partly
	}
	if !slices.Contains([]store.Status{store.Running, store.Completed, store.Cancelled, store.Failed, store.Interrupted}, t.Status) {
		return stored, nil, fmt.Errorf("the status %.40q is not running, completed, cancelled, failed or interrupted", t.Status)
	}
	if !slices.Contains([]store.Delivery{store.Unsent, store.Handed, store.Received}, stored.Delivery) {
		return stored, nil, fmt.Errorf("the delivery %.40q is not unsent, handed or received", t.Delivery)
	}
	if t.Items == nil {
		t.Items = []store.Item{{Kind: store.Answer, Text: t.Answer}}
	}
	for _, item := range t.Items {
		if slices.Contains([]store.Kind{store.Thinking, store.Answer, store.Tool, store.Notice, store.Steer, store.Image, store.Plan, store.Changes}, item.Kind) {
			stored.Items = append(stored.Items, item)
		} else {
			unknown = append(unknown, item.Kind)
		}
	}
	// By way of events, what could not have been stored live is put right.
	stored.Items = store.ItemsOf(stored.Events())
	return stored, unknown, nil
}

// fitName keeps a name that we would take, and makes one of any other.
func fitName(name string) string {
	if checked, err := store.CheckName(name); err == nil {
		return checked
	}
	return store.NameFrom(name)
}
