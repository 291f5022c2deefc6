package picture

import (
	"bytes"
	"encoding/base64"
	"errors"
	"image"
	"image/color/palette"
	"image/gif"
	"image/jpeg"
	"net/http"
	"path"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/store"
)

// FuzzNew wants a refusal, or else the same bytes under a name that the store takes and that tells their real format.
func FuzzNew(f *testing.F) {
	small := image.NewPaletted(image.Rect(0, 0, 3, 2), palette.Plan9[:2])
	var asJPEG, asGIF bytes.Buffer
	testkit.Check(f, jpeg.Encode(&asJPEG, small, nil))
	testkit.Check(f, gif.Encode(&asGIF, small, nil))
	asWebP, err := base64.StdEncoding.DecodeString("UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==")
	testkit.Check(f, err)
	f.Add("a.jpg", []byte(testkit.PNG(3, 2)))
	f.Add("../a\n:b", asJPEG.Bytes())
	f.Add("", asGIF.Bytes())
	f.Add(".\xff語", asWebP)
	f.Add("cut.png", []byte(testkit.PNG(3, 2)[:40]))
	f.Fuzz(func(t *testing.T, name string, data []byte) {
		attachment, err := New(name, data)
		if err != nil {
			if _, isRefusal := errors.AsType[store.Refusal](err); !isRefusal {
				t.Errorf("the error is %#v", err)
			}
			return
		}
		testkit.Check(t, attachment.Check())
		// The sniffer knows fewer forms of some formats than the decoders do.
		sniffed := http.DetectContentType(data)
		isOtherFormat := sniffed != MediaTypes[path.Ext(attachment.Name)] && sniffed != "application/octet-stream"
		if isOtherFormat || !bytes.Equal(attachment.Data, data) {
			t.Errorf("%s has become %q", sniffed, attachment.Name)
		}
	})
}
