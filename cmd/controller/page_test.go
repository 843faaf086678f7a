package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.org/saccade/internal/dashboard"
)

// TestPage drives the real program's dashboard in one browser.
func TestPage(t *testing.T) {
	browser := startBrowser(t)
	for name, test := range map[string]func(*testing.T, tab){
		"synthetic": explainsThePaper, "sim": steersTheRig, "token": asksForTheToken, "crowd": stopsInACrowd, "other site": keepsOtherSitesOut,
	} {
		t.Run(name, func(t *testing.T) { test(t, tab{t, browser.ctx}.newTab()) })
	}
}

func explainsThePaper(t *testing.T, page tab) {
	rig := startLinked(t, "--synthetic", "--eccentricity", "30")
	rig.expect(http.StatusOK, "POST /api/pause", "")
	page.run(chromedp.Navigate(rig.url))
	page.shows("state", "paused")
	page.press("n")
	page.shows("story", "So the eye moves")
	page.painted("stage", "fovea", "retina", "where", "gain")
	page.shows("belief", "elsewhere")
	page.fits("synthetic-first")
	page.press(".")
	page.shows("story", "After 1 saccade")
	page.fits("synthetic")

	page.run(chromedp.Focus(chromedp.ID("contrast")))
	page.press(kb.ArrowLeft, kb.Tab, kb.Home)
	rig.until("the sliders", func(s linkedStatus) bool { return s.Display.Contrast == 0.65 && s.Display.Eccentricity == -1 })
	page.shows("eccentricity-value", "varied")
	page.click("pause")
	page.shows("story", "So it answers")
}

func steersTheRig(t *testing.T, page tab) {
	rig := startLinked(t, "--sim", "--follow", "1h")
	page.run(chromedp.Navigate(rig.url))
	page.shows("state", "following")
	page.painted("stage", "fovea", "retina", "where", "gain", "head")
	page.shows("answers", "%")
	page.shows("timings", "Retina")
	page.fits("sim")

	page.press("s")
	page.shows("stopped", "servos are released")
	page.shows("head-text", "released")
	page.press("p", "l", kb.Enter)
	page.shows("trouble", "The rig is stopped; resume it first")
	page.click("pause")
	rig.obeys("resume", 1)

	page.click("stage")
	rig.obeys("look", 1)
	page.press("l", kb.ArrowLeft, kb.Enter, "h", "f", kb.ArrowDown)
	rig.obeys("look", 2)
	rig.obeys("home", 1)
	rig.until("a label to find", func(s linkedStatus) bool { return s.Find == "0" })

	_ = rig.end(os.Interrupt)
	page.shows("trouble", "does not answer")
}

func asksForTheToken(t *testing.T, page tab) {
	rig := startAs(t, "controller", "--synthetic", "--listen", "0.0.0.0:0")
	token := strings.TrimSpace(string(must(os.ReadFile(filepath.Join(rig.settings, "token")))))
	page.run(chromedp.Navigate(rig.url))
	page.shows("login", "needs its token")
	page.run(chromedp.SendKeys(chromedp.ID("token"), token+kb.Enter))
	page.painted("stage")

	page.run(chromedp.Navigate(strings.Replace(rig.url, "127.0.0.1", "localhost", 1) + "/#token=" + token))
	page.painted("stage")
	page.until("location.hash === ''")
}

func stopsInACrowd(t *testing.T, page tab) {
	rig := startLinked(t, "--synthetic")
	rig.expect(http.StatusOK, "POST /api/pause", "")
	page.run(chromedp.Navigate(rig.url))
	// More streams, and more copies of the page, than the browser has connections.
	page.run(chromedp.Evaluate[chromedp.Void](`window.streams = [];
		for (let i = 0; i < 7; i++) streams.push(new EventSource('api/events?' + i), import('./main.js?' + i))`))
	eventually(t, "a busy browser", func() bool { return rig.metrics()["viewers"] >= 6 })
	page.click("stop")
	rig.reaches("stopped")

	rig.expect(http.StatusOK, "POST /api/resume", "")
	page.run(chromedp.Navigate("about:blank"))
	rig.fill()
	page.run(chromedp.Navigate(rig.url))
	page.shows("trouble", "The controls still work")
	page.click("stop")
	page.shows("state", "stopped")
}

// fill takes all places for viewers, until the test ends.
func (l *linked) fill() {
	taken := 0
	eventually(l.t, "all places", func() bool {
		if l.open("GET /api/events", "").StatusCode == http.StatusOK {
			taken++
		}
		return taken == dashboard.MaxViewers
	})
}

func keepsOtherSitesOut(t *testing.T, page tab) {
	rig := startLinked(t, "--synthetic")
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><script>
			const loads = path => new Promise(done => Object.assign(new Image(), {onload: () => done(true), onerror: () => done(false), src: %[1]q + path}));
			const sends = (path, options) => fetch(%[1]q + path, options).then(() => true, () => false);
			Promise.all([loads('/picture.jpg'), loads('/stream.mjpeg'), sends('/api/status'), sends('/api/stop', {method: 'POST', mode: 'no-cors'})])
				.then(results => document.title = results.join());
		</script>`, rig.url)
	}))
	defer other.Close()
	page.run(chromedp.Navigate(other.URL))
	page.until("document.title === 'false,false,false,false'")
	if state, encoded := rig.status().State, rig.metrics()["pictures_encoded_total"]; state == "stopped" || encoded > 0 {
		t.Errorf("another site left the rig %s, with %v pictures encoded", state, encoded)
	}
}
