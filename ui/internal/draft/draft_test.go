package draft

import (
	"flag"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"turnview/session/client"
)

func init() { _ = flag.Set("rapid.seed", "20261229") }

func image(name string) Document { return Of(&Chip{Kind: Image, Image: name}) }

func TestAStoredDraftComesBackTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var doc Document
		for _, text := range rapid.SliceOf(rapid.SampledFrom([]string{"a", "語 ", "\n", Mark, "@x"})).Draw(t, "texts") {
			doc = doc.Join(rapid.SampledFrom([]Document{Typing(text), Of(&Chip{Text: text}), Of(&Chip{Kind: File, Text: text}), image(text)}).Draw(t, "part"))
		}
		if back := FromStored(doc.Stored("")); back.Typed != doc.Typed || len(doc.Chips) > 0 && !reflect.DeepEqual(back.Chips, doc.Chips) {
			t.Fatalf("%+v comes back as %+v", doc, back)
		}
	})
}

func TestADraftOfTheReleaseIsSentAsItWouldHaveBeen(t *testing.T) {
	doc := FromStored(client.Draft{Form: client.Form{Typed: "Look" + Mark, Pastes: []string{"one", "two"}, Images: []string{"a.png"}}})
	if doc.Text() != "Look"+Mark+"\n\none\n\ntwo" || len(doc.Images()) != 1 {
		t.Errorf("it is %q, with %q", doc.Text(), doc.Images())
	}
}

func TestImagesAreNamedOnlyAmidText(t *testing.T) {
	for want, doc := range map[string]Document{
		"look ":                         image("a").Join(Typing("look ")).Join(image("b")),
		"is [image 1] like [image 2]":   Typing("is ").Join(image("a")).Join(Typing(" like ")).Join(image("b")),
		"[image 1] or [image 2] or not": image("a").Join(Typing(" or ")).Join(image("b")).Join(Typing(" or not")),
	} {
		if size, _ := doc.Size(client.Limits{}); doc.Text() != want || size != len(want) || FromPrompt(want, doc.Images()).Text() != want {
			t.Errorf("%q is sent as %q, of %d", want, doc.Text(), size)
		}
	}
}
