package termview

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"pgregory.net/rapid"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/history"
	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/transcript"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/paint"
	"turnview/ui/internal/uitest"
)

func init() { _ = flag.Set("rapid.seed", "20261229") }

// A sheet is a View of a conversation as a page.
type sheet struct {
	*View
	tb    testing.TB
	turns int
	turn  *transcript.Turn
}

func newSheet(tb testing.TB, width int) *sheet {
	s := &sheet{View: New(history.New(1, 1, 1<<30)), tb: tb}
	s.SetLayout(Page)
	s.resize(width)
	s.begin()
	return s
}

func (s *sheet) resize(width int) {
	s.Resize(fyne.NewSize(float32(width), 600))
	s.draw(width, 600)
}

func (s *sheet) begin() {
	s.turns++
	var err error
	s.turn, err = transcript.Begin(conversation.SinkOf(s.history, s.turns), transcript.Start{Turn: s.turns, Prompt: "Go on", Time: time.Now()})
	testkit.Check(s.tb, err)
}

func (s *sheet) add(events ...agent.Event) *sheet {
	for _, event := range events {
		testkit.Check(s.tb, s.turn.Add(event))
	}
	testkit.Check(s.tb, s.turn.Flush())
	s.redraw()
	return s
}

func (s *sheet) says(text string) *sheet { return s.add(agent.Event{Kind: agent.Answer, Text: text}) }

func (s *sheet) calls(tool, subject, output string, failed bool) {
	s.add(agent.Event{Kind: agent.ToolStarted, Item: "c", Tool: tool, Text: subject}, agent.Event{Kind: agent.ToolEnded, Item: "c", Text: output, Failed: failed})
}

func (s *sheet) end() {
	testkit.Check(s.tb, s.turn.End(transcript.Ending{Outcome: control.Completed}))
	s.redraw()
}

// A letter is a cluster as it is drawn.
type letter struct {
	text        string
	area        image.Rectangle
	rightToLeft bool
	mark        history.Mark
	glyphs      string
}

// start and end are points just inside its logical ends.
func (l letter) start() fyne.PointEvent { return l.inside(l.rightToLeft) }
func (l letter) end() fyne.PointEvent   { return l.inside(!l.rightToLeft) }

func (l letter) inside(right bool) fyne.PointEvent {
	x := l.area.Min.X + 1
	if right {
		x = l.area.Max.X - 1
	}
	return fyne.PointEvent{Position: fyne.NewPos(float32(x), float32(l.area.Min.Y+l.area.Dy()/2))}
}

// letters returns those on view, in the order of the text. That of a cluster is its first grapheme.
func (s *sheet) letters() (letters []letter) {
	s.redraw()
	for _, row := range s.painter.drawnPage {
		for _, line := range slices.Concat(row.set().Lines, row.set().Labels) {
			for i := range line.Clusters {
				c := &line.Clusters[i]
				area := image.Rect(int(line.Left+c.X), line.Top, int(line.Left+c.X+c.Width+0.99), line.Top+line.Height).Add(image.Pt(0, row.Top))
				var glyphs []string
				for _, glyph := range c.Glyphs {
					glyphs = append(glyphs, fmt.Sprint(glyph.ID))
				}
				letters = append(letters, letter{c.Cells, area, c.RightToLeft(), markOf(c, row.Marks), strings.Join(glyphs, " ")})
			}
		}
	}
	return letters
}

func spell(letters []letter) (text string) {
	for _, l := range letters {
		text += l.text
	}
	return text
}

// find returns the letters of the first place on view that shows a text.
func (s *sheet) find(text string) []letter {
	s.tb.Helper()
	letters := s.letters()
	for from := range letters {
		for to := from + 1; to <= len(letters) && strings.HasPrefix(text, spell(letters[from:to])); to++ {
			if spell(letters[from:to]) == text {
				return letters[from:to]
			}
		}
	}
	s.tb.Fatalf("%q is not on view in %q", text, spell(letters))
	return nil
}

func (s *sheet) drag(from, to letter) string {
	s.pointer.clicks = paint.Clicks{}
	press(s.View, from.start())
	s.Dragged(&fyne.DragEvent{PointEvent: to.end()})
	s.DragEnd()
	return s.history.Selection()
}

func (s *sheet) click(l letter) { s.drag(l, letter{area: l.area, rightToLeft: !l.rightToLeft}) }

func (s *sheet) search(text string) {
	testkit.Check(s.tb, s.history.Find(history.Query{Text: text}))
	s.history.Count()
}

func TestProseIsProportionalAndCodeIsNot(t *testing.T) {
	uitest.NewApp(t)
	s := newSheet(t, 1400).says("# Mill\n\nWi and `Mi`")
	prose, heading := s.find("Wi"), s.find("Mill")
	if s.search("and Mi"); prose[0].area.Dx() < 2*prose[1].area.Dx() || heading[0].area.Dy() <= prose[0].area.Dy() || prose[0].area.Min.X < 300 {
		t.Errorf("the prose is at %v, and the heading at %v", prose, heading)
	}
	if code := s.find("and Mi")[4:]; code[0].area.Dx() != code[1].area.Dx() || code[0].mark != history.CurrentMatch {
		t.Errorf("the code is at %v", code)
	}
	s.SetLayout(MonospacePage)
	if prose := s.find("Wi"); prose[0].area.Dx() != prose[1].area.Dx() {
		t.Errorf("in monospace the prose is at %v", prose)
	}
}

func TestASelectionOfAPageIsExact(t *testing.T) {
	uitest.NewApp(t)
	words := []string{"office", "Wide", "illicit", "שלום", "עולם", "مرحبا", "12.5", "(x)", "東京。", "e\u0301", "👩‍💻", "a/long/path/to/some/file.go"}
	rapid.Check(t, func(r *rapid.T) {
		var source, shown string
		for _, word := range rapid.SliceOfN(rapid.SampledFrom(words), 1, 25).Draw(r, "words") {
			mark := rapid.SampledFrom([]string{"", "", "**", "`"}).Draw(r, "mark")
			source, shown = source+" "+mark+word+mark, shown+" "+word
		}
		form := rapid.SampledFrom([]string{"¶%s", "- ¶%s", "|a|b|\n|-|-|\n|c|¶%s|"}).Draw(r, "form")
		width := rapid.IntRange(330, 1200).Draw(r, "width")
		s := newSheet(t, width).says(fmt.Sprintf(form, source))
		letters := s.letters()
		letters = letters[slices.IndexFunc(letters, func(l letter) bool { return l.text == "¶" })+1:]
		letters = slices.DeleteFunc(letters, func(l letter) bool { return l.text == " " })
		if spell(letters) != strings.ReplaceAll(shown, " ", "") || slices.ContainsFunc(letters, func(l letter) bool { return l.area.Min.X < 0 || l.area.Max.X > width }) {
			r.Fatalf("%q is drawn as %v", shown, letters)
		}
		first := rapid.IntRange(0, len(letters)-1).Draw(r, "first")
		last := rapid.IntRange(first, len(letters)-1).Draw(r, "last")
		if letters[first].area.Dx() < 5 || letters[last].area.Dx() < 5 {
			return // a whole pixel cannot tell its halves apart
		}
		copied := s.drag(letters[first], letters[last])
		marked := slices.DeleteFunc(s.letters(), func(l letter) bool { return l.mark != history.Selected || l.text == " " })
		if want := spell(letters[first : last+1]); !strings.Contains(shown, copied) || strings.ReplaceAll(copied, " ", "") != want || spell(marked) != want {
			r.Fatalf("a drag over %q copies %q, and marks %q", want, copied, spell(marked))
		}
	})
}

func TestScriptsRunInTheirDirectionAndJoin(t *testing.T) {
	uitest.NewApp(t)
	s := newSheet(t, 900).says("see אב 12 גד here, in plain English\n\nببب ب\n\nक्षि க்ஷொ")
	var lefts []int
	for _, text := range []string{"see", "ד", "ג", "12 ", "ב", "א", "here"} {
		lefts = append(lefts, s.find(text)[0].area.Min.X)
	}
	if !slices.IsSorted(lefts) {
		t.Errorf("from left to right: %v", lefts)
	}
	arabic := s.find("ببب ب")
	forms := map[string]bool{arabic[0].glyphs: true, arabic[1].glyphs: true, arabic[2].glyphs: true, arabic[4].glyphs: true}
	if len(forms) != 4 || arabic[0].area.Min.X < 800 {
		t.Errorf("the letter is drawn as %v", arabic)
	}
	for _, l := range s.letters()[len(s.letters())-1:] {
		if l.glyphs == "" || l.area.Dx() < 20 {
			t.Errorf("the Tamil syllable is drawn as %v", l)
		}
	}
	if conjunct := s.find("क्षि")[0]; len(strings.Fields(conjunct.glyphs)) != 2 {
		t.Errorf("four Devanagari characters are drawn as %v", conjunct)
	}
}

func TestATableStaysATable(t *testing.T) {
	uitest.NewApp(t)
	long := strings.Repeat("some words ", 14)
	source := "| Left | Right |\n|-|-:|\n| " + long + "last | **=1** |"
	for _, width := range []int{300, 1400} {
		s := newSheet(t, width).says(source)
		first, last, right := s.find("some")[0], s.find("last")[3], s.find("=1")[1]
		if last.area.Min.Y <= first.area.Min.Y || right.area.Min.Y != first.area.Min.Y || right.area.Max.X > width || right.area.Min.X < last.area.Max.X {
			t.Errorf("at %d the cells are at %v, %v and %v", width, first, last, right)
		}
		if got := s.drag(first, right); got != long+"last\t=1" {
			t.Errorf("the copy is %q", got)
		}
		if markdown, cells := s.spot().TableText(); markdown != source || fmt.Sprint(cells) != "[[Left Right] ["+long+"last =1]]" {
			t.Errorf("the table is %q, with %q", markdown, cells)
		}
	}
}

func TestAMatchDeepInATallRowComesOnView(t *testing.T) {
	uitest.NewApp(t)
	s := newSheet(t, 300).says("|a|b|\n|-|-|\n|x|" + strings.Repeat("word ", 700) + "needle " + strings.Repeat("word ", 700) + "|")
	s.history.ScrollTo(0)
	s.search("needle")
	if at := s.find("needle")[0].area; !at.In(s.painter.Image.Rect) {
		t.Errorf("the match is at %v", at)
	}
}

func TestAPageHoldsStill(t *testing.T) {
	uitest.NewApp(t)
	s := newSheet(t, 900)
	for i := range 40 {
		s.says(fmt.Sprintf("Paragraph %d. %s\n\n", i, strings.Repeat("Some words to wrap. ", i%9)))
		s.calls("read", fmt.Sprint("file", i), "text", false)
	}
	s.history.Glide(-17.3)
	page := image.Rect(0, 0, s.painter.track().Min.X, 600)
	before := pixelsIn(s.redraw(), page)
	s.calls("read", "more", "text", false)
	s.says("The end.").end()
	if pixelsIn(s.redraw(), page) != before {
		t.Error("the page has moved under its reader")
	}
	word := s.find("Paragraph 33")
	selected, y := s.drag(word[0], word[len(word)-1]), word[0].area.Min.Y
	s.resize(420)
	if now := s.find("Paragraph 33")[0].area.Min.Y; now != y || s.history.Selection() != selected {
		t.Errorf("a resize has moved the selection from %d to %d", y, now)
	}
}

func TestAFinishedTurnOfTwentyCallsFitsInHalfAScreen(t *testing.T) {
	uitest.NewApp(t)
	s := newSheet(t, 800)
	for i := range 20 {
		s.calls([]string{"read", "bash"}[i%2], fmt.Sprint("thing", i), strings.Repeat("x", 20_000)+"needle\n", i == 7)
	}
	s.says("It is mended.\n\nThe tests pass.").end()
	if bottom := s.find("Completed")[0].area.Max.Y; bottom > 300 {
		t.Errorf("the turn ends at %d", bottom)
	}
	work := s.find("Read 10 files, ran 10 commands (1 failed)")[0]
	s.click(work)
	if s.find("Read 10")[0].area != work.area || s.find("Ran thing9")[0].area.Min.Y > 450 {
		t.Errorf("the open work is %q", spell(s.letters()))
	}
	s.search("needle")
	if match := s.find("needle")[0]; match.mark != history.CurrentMatch || s.history.Matches().Total != 20 {
		t.Errorf("the match in a long line is %v, of %v", match, s.history.Matches())
	}
}

func TestKeysSelectOnAPage(t *testing.T) {
	uitest.NewApp(t)
	s := newSheet(t, 300).says("|a|b|\n|-|-|\n|" + strings.Repeat("word ", 12) + "|z|\n\n```\nx\ty\x01\n```")
	s.click(s.find("word")[0])
	s.history.MoveSelection(history.Down)
	if got := s.history.Selection(); !strings.HasPrefix(got, "word word") || strings.Contains(got, "z") {
		t.Errorf("Down in a cell selects %q", got)
	}
	s.click(s.find("x y")[0])
	for range 4 {
		s.history.MoveSelection(history.Right)
	}
	if got := s.history.Selection(); got != "x\ty<U+0001>" {
		t.Errorf("Right four times selects %q", got)
	}
}

func TestAThumbnailShowsAndOpens(t *testing.T) {
	uitest.NewApp(t)
	s := newSheet(t, 800)
	var opened string
	s.OnAction = func(spot history.Spot) { opened = spot.Action }
	s.add(agent.Event{Kind: agent.Attached, Item: "hash/cat.png"}).says("A cat.")
	before := s.find("A cat")[0].area
	picture := image.NewRGBA(image.Rect(0, 0, 40, 40))
	paint.Picture{Image: picture}.Fill(picture.Rect, hex(0x123456))
	s.Thumbnail = func(string, image.Point) image.Image { return picture }
	caption := s.find("Image")[0]
	caption.area = caption.area.Sub(image.Pt(0, 30))
	s.click(caption)
	if pixels := colorsIn(s.redraw(), s.painter.Image.Rect)[hex(0x123456)]; pixels != 1600 || opened != "image:hash/cat.png" || s.find("A cat")[0].area != before {
		t.Errorf("%d pixels show, and a click opens %q", pixels, opened)
	}
}

func TestAPageThatIsPaintedPieceByPieceEqualsAFreshOne(t *testing.T) {
	uitest.NewApp(t)
	s := newSheet(t, 500)
	for piece := range slices.Chunk([]rune(strings.Repeat("## Head\n\n> a `b` **c**\n\n|a|b|\n|-|-|\n|1|2 3|\n\n```go\nx := 1\n```\n", 4)), 7) {
		streamed := bytes.Clone(s.says(string(piece)).painter.Image.Pix)
		s.painter = newPainter(s.glyphs, s.face, s.palette(), 1, s.painter.Image.Rect.Max, false)
		if !bytes.Equal(s.redraw().Pix, streamed) {
			t.Fatalf("the pictures differ after %q", s.history.Text())
		}
	}
}
