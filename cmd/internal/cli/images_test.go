//go:build unix

package cli

import (
	"encoding/base64"
	"os"
	"slices"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/control"
	"turnview/session/store"
)

func TestAnImageReachesTheModel(t *testing.T) {
	onEach(t, slices.Concat([]subject{overACP}, native, builtInACP), func(t *testing.T, s subject) {
		u, model := s.install(t, byPrompt)
		id := s.inProject(u, "--trust")
		pictures := []string{testkit.PNG(30, 20), testkit.PNG(20, 30)}
		first, second := u.home.Write("screen shot é.png", pictures[0]), u.home.Write("misnamed.jpg", pictures[1])
		look := []string{"send", id, "--operation-id", "K", "--image", first, "--image", second, "look"}
		u.does(look...)
		for _, picture := range pictures {
			wantIn(t, lastRequest(model).Body, "image/png", base64.StdEncoding.EncodeToString([]byte(picture)))
		}
		if u.does(look...); len(model.Requests()) != 1 {
			t.Errorf("the repeat made a request")
		}
		u.fails(2, "has been used for other content", "send", id, "--operation-id", "K", "--image", first, "look")

		c := u.watches(id)
		c.send(string(control.Command{Type: control.Prompt, Text: "again", Images: []string{first}}.Line()))
		c.ends(control.Completed)
		c.wantText("again\nImage: screen shot é.png\n", "echo of again")

		// The turn has a copy of its own, which an export carries.
		testkit.Check(t, os.Remove(second))
		elsewhere := user{t, testkit.NewHome(t)}
		elsewhere.does("import", elsewhere.home.Write("export.json", u.does("export", id, "--format", "json")))
		name := elsewhere.export(id).Turns[0].Items[1].Subject
		if kept, err := elsewhere.store().Attachment(id, name); err != nil || string(kept.Data) != pictures[1] || !strings.HasSuffix(name, "/misnamed.png") {
			t.Errorf("%s: %v", name, err)
		}
	})
}

func TestAnImageThatAToolReturnsIsKept(t *testing.T) {
	onEach(t, native, func(t *testing.T, s subject) {
		u, _ := s.install(t, byOrder)
		picture := testkit.PNG(30, 20)
		file := u.home.Write("project/chart.png", picture)
		id := s.inProject(u, "--access", "read")
		u.does("send", id, map[string]string{"pi": "read: chart.png", "claude": "read: chart.png", "codex": `call: view_image|{"path":"` + file + `"}`}[s.agent])
		wantImage := func(u user, id string) {
			turn, err := u.store().Turn(id, 1)
			testkit.Check(t, err)
			i := slices.IndexFunc(turn.Items, func(it store.Item) bool { return it.Kind == store.Image })
			if i < 0 || turn.Items[i].Parent == 0 || len(turn.Images()) > 0 {
				t.Fatalf("the items are %.100v", turn.Items)
			}
			if kept, err := u.store().Attachment(id, turn.Items[i].Subject); err != nil || string(kept.Data) != picture {
				t.Errorf("the image is not kept: %v", err)
			}
		}
		wantImage(u, id)

		stored, err := u.store().Get(id)
		testkit.Check(t, err)
		elsewhere := user{t, testkit.NewHome(t)}
		wantImage(elsewhere, elsewhere.does("import", stored.Native.Record))
	})
}

func TestImagesThatCannotGoAreRefusedBeforeSending(t *testing.T) {
	t.Parallel()
	u, model := newest[0].install(t, byPrompt)
	u.home.Write("pi/models.json", strings.Replace(u.home.Read("pi/models.json"), `,"image"`, "", 1))
	id, picture := u.does("new", "--agent", "pi"), testkit.PNG(30, 20)
	good := u.home.Write("good.png", picture)
	for file, cause := range map[string]string{
		good:                              "the model mock/m1 takes no images",
		u.home.Dir + "/none.png":          "no such file",
		u.home.Dir:                        "is not a file",
		u.home.Write("text.png", "hello"): "is not a PNG, JPEG, GIF or WebP file",
		u.home.Write("cut.png", picture[:len(picture)/2]):                 "cannot be decoded",
		u.home.Write("wide.png", testkit.PNG(8001, 1)):                    "has 8001×1 pixels",
		u.home.Write("large.png", picture+strings.Repeat("\x00", 10<<20)): "past the limit of 10 MiB",
	} {
		u.fails(2, cause, "send", id, "--image", file, "look")
	}
	u.fails(2, "9 images", append(strings.Fields(strings.Repeat("--image x ", 9)), "send", id, "look")...)
	u.fails(2, "Demo takes no images", "send", u.does("new"), "--image", good, "look")
	c := u.watches(id)
	c.send(string(control.Command{Type: control.Prompt, Text: "look", Images: []string{good}}.Line()))
	wantIn(t, c.next(control.Refused).Text, "takes no images")
	if len(u.export(id).Turns)+len(model.Requests()) > 0 {
		t.Error("a prompt was stored or sent")
	}
	c.completes("words alone")
}
