package main

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.org/saccade/camera/capture"
	"example.org/saccade/internal/process/must"
)

// TestPage drives the real program's dashboard in one browser.
func TestPage(t *testing.T) {
	t.Parallel()
	browser := startBrowser(t)
	for name, test := range map[string]func(*testing.T, tab){
		"synthetic": explainsThePaper, "sim": steersTheRig, "token": asksForTheToken, "crowd": stopsInACrowd, "other site": keepsOtherSitesOut,
		"teaching": teachesFromABox, "story": tellsTheTruth, "reference": showsThePapersNetworks, "stop": stopMeansStop,
		"failed release": warnsOfAFailedRelease, "stall": warnsOfAStalledCamera, "stuck": warnsOfAStuckLoop, "unsaved": warnsOfAnUnsavedStop,
	} {
		t.Run(name, func(t *testing.T) { test(t, tab{t, browser.ctx}.newTab()) })
	}
}

func explainsThePaper(t *testing.T, page tab) {
	rig := startServed(t, "--synthetic", "--eccentricity", "30")
	rig.expect(http.StatusOK, "POST /api/pause", "")
	page.run(chromedp.Navigate(rig.url))
	page.shows("state", "paused")
	page.press("n")
	rig.until("a new display", func(s servedStatus) bool { return s.Frame > 0 })
	page.shows("story", "So the eye moves")
	page.painted("stage", "fovea", "retina", "where", "gain")
	page.shows("belief", "elsewhere")
	page.fits("synthetic-first")
	page.press(".")
	page.shows("story", "After 1 saccade")
	page.fits("synthetic")

	page.run(chromedp.Focus(chromedp.ID("contrast")))
	page.press(kb.ArrowLeft, kb.Tab, kb.Home)
	rig.until("the sliders", func(s servedStatus) bool { return s.Display.Contrast == 0.65 && s.Display.Eccentricity == -1 })
	page.shows("eccentricity-value", "varied")
	page.click("pause")
	page.shows("story", "So it answers")
}

func steersTheRig(t *testing.T, page tab) {
	rig := startServed(t, "--sim", "--follow", "1h")
	page.run(chromedp.Navigate(rig.url))
	page.shows("state", "following")
	page.painted("stage", "fovea", "retina", "where", "gain", "head")
	page.shows("answers", "%")
	page.shows("timings", "Retina")
	page.fits("sim")

	page.press("s")
	page.shows("stopped", "servos are released")
	page.shows("head-text", "released")
	page.until("$('pause').disabled && $('home').disabled && $('hint').textContent === ''")
	page.click("resume")
	rig.obeys("resume", 1)
	page.shows("hint", "Click or tap")

	page.click("stage")
	rig.obeys("look", 1)
	page.press("l", kb.ArrowLeft, kb.Enter, "h", "f", kb.ArrowDown)
	rig.obeys("look", 2)
	rig.obeys("home", 1)
	rig.until("a label to find", func(s servedStatus) bool { return s.Find == "0" })

	_ = rig.end(os.Interrupt)
	page.shows("trouble", "does not answer")
}

func teachesFromABox(t *testing.T, page tab) {
	const label = `<img src=x onerror="throw 1"> & #+`
	// Other tests would starve a training of low priority.
	shims := t.TempDir()
	must.Get(0, os.WriteFile(filepath.Join(shims, "nice"), []byte("#!/bin/sh\nshift 2\nexec \"$@\"\n"), 0o777))
	rig := startAs(t, "env", "PATH="+shims, must.Get(exec.LookPath("controller")), "--listen", "0", "--synthetic", "--teach-effort", "0.01", "--find", "3")
	rig.expect(http.StatusOK, "POST /api/pause", "")
	page.run(chromedp.Navigate(rig.url))
	page.painted("stage")
	drawnOn := decoded[struct{ JPEG []byte }](rig.expect(http.StatusOK, "POST /api/hold", "")).JPEG

	page.press("t")
	page.shows("hint", "The picture is held")
	rig.expect(http.StatusOK, "POST /api/display", "") // the loop goes on to another picture
	page.run(chromedp.DragAndDropXY(200, 200, 300, 350))
	page.shows("hint", "The box is")
	page.fits("box")
	page.run(chromedp.Focus(chromedp.ID("stage")))
	page.press(kb.Enter, strings.Repeat(kb.ArrowRight, 6), strings.Repeat(kb.ArrowDown, 8), kb.Enter)
	page.shows("hint", "18 by 24 pixels")
	page.until("document.activeElement === $('lesson-label')")
	page.press(label, kb.Enter)
	page.shows("lesson-text", "Learning “"+label+"”")

	taught := rig.until("the lesson's end", func(s servedStatus) bool { return s.Lesson.State != "learning" }).Lesson
	page.shows("lesson-place", "--models "+taught.Pack)
	page.shows("find", label)
	page.shows("what", label)
	page.fits("taught")
	if !strings.HasPrefix(taught.Pack, rig.settings) || strings.ContainsAny(strings.TrimPrefix(taught.Pack, rig.settings), `<" #`) {
		t.Errorf("the pack is in %s", taught.Pack)
	}
	whole := must.Get(jpeg.Decode(bytes.NewReader(drawnOn))).(*image.Gray)
	cut := must.Get(capture.ReadPicture(must.Get(filepath.Glob(filepath.Join(taught.Pictures, "<*", "*.png")))[0]))
	for i, pixels := 0, cut.RGBA().Pix; i < 18*24; i++ {
		if miss := int(pixels[4*i]) - int(whole.GrayAt(64+i%18, 64+i/18).Y); max(miss, -miss) > 3 {
			t.Fatal("the target was cut from another picture than the one that was drawn on")
		}
	}
}

func asksForTheToken(t *testing.T, page tab) {
	rig := startAs(t, "controller", "--synthetic", "--listen", "0.0.0.0:0")
	token := rig.token()
	page.run(chromedp.Navigate(rig.url))
	page.shows("login", "needs its token")
	page.part("locked", func(page tab) {
		page.until("[...document.querySelectorAll('button, select, kbd')].filter(e => e.checkVisibility()).map(e => e.textContent).join() === 'Open'")
	})
	page.part("wrong", func(page tab) {
		page.run(chromedp.SendKeys(chromedp.ID("token"), "wrong"+kb.Enter))
		page.shows("login", "not this rig’s token")
		page.shoot("locked")
	})
	page.part("right", func(page tab) {
		page.run(chromedp.Navigate(rig.url))
		page.shows("login", "needs its token")
		page.evaluate(`window.said = ''; new MutationObserver(() => said += login.innerText + token.placeholder)
			.observe(login, {subtree: true, childList: true, attributes: true})`)
		page.run(chromedp.SendKeys(chromedp.ID("token"), token+kb.Enter))
		page.painted("stage")
		page.until("!said.includes('not')")
	})
	for name, link := range map[string]string{"fragment": "/#token=" + token, "query": "/?token=" + token} {
		page.part(name, func(page tab) {
			page.evaluate("localStorage.clear()")
			page.run(chromedp.Navigate(rig.url+"/icon.svg"), chromedp.Navigate(rig.url+link))
			page.painted("stage")
			page.until("location.hash + location.search === ''")
		})
	}
	page.part("a wrong link leaves the token that works", func(page tab) {
		page.run(chromedp.Navigate(rig.url+"/icon.svg"), chromedp.Navigate(rig.url+"/#token=wrong"))
		page.painted("stage")
	})
}

func stopsInACrowd(t *testing.T, page tab) {
	rig := startServed(t, "--synthetic")
	rig.expect(http.StatusOK, "POST /api/pause", "")
	page.run(chromedp.Navigate(rig.url))
	// More streams, and more copies of the page, than the browser has connections.
	page.evaluate(`window.streams = [];
		for (let i = 0; i < 7; i++) streams.push(new EventSource('api/events?' + i), import('./main.js?' + i))`)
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

func keepsOtherSitesOut(t *testing.T, page tab) {
	rig := startServed(t, "--synthetic")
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

// startPaused starts --synthetic, and holds it on its first display.
func startPaused(t *testing.T, args ...string) *served {
	rig := startServed(t, append([]string{"--synthetic"}, args...)...)
	rig.expect(http.StatusOK, "POST /api/pause", "")
	rig.healthy()
	return rig
}

// stepsToAnswers steps a paused search until there are so many answers.
func (l *served) stepsToAnswers(n int) {
	for s := l.status(); len(s.Answers) < n; {
		l.expect(http.StatusOK, "POST /api/step", "")
		s = l.until("the step", func(next servedStatus) bool { return next.Frame > s.Frame })
	}
}

func tellsTheTruth(t *testing.T, page tab) {
	for _, c := range []struct{ name, args, story, answers string }{
		{"doubt", "--contrast 0.1 --seed 11", `best guess is 5, with probability \d+%.*only \d+% sure.*reports no find, which is wrong: it missed 5\.$`, "no find (missed 5)"},
		{"all-wrong", "--contrast 0.3 --targets 3 --all", `answers 1, 0 and 8, which is wrong: the 8 is really 5\.$`, "8 (it is 5)"},
		{"all-missed", "--contrast 0.3 --targets 3 --all --seed 7", `answers 9 and 7, which is wrong: it missed \d\.$`, "9"},
		{"find-none", "--find 7", `it has found no 7\..*So it reports no 7, which is right\.$`, "no find"},
		{"find-astray", "--contrast 0.2 --targets 4 --find 1 --seed 17", `answers 1, which is wrong: no 1 is at that place\.$`, "1 (false find)"},
		{"exhausted", "--models digits --absent 1", `seen no likely target\. Nowhere is left to look\. So it reports no find, which is right\.$`, "no find"},
	} {
		page.part(c.name, func(page tab) {
			rig := startPaused(page.t, strings.Fields(c.args)...)
			rig.stepsToAnswers(1)
			page.run(chromedp.Navigate(rig.url))
			page.until("/" + c.story + "/.test($('story').textContent)")
			page.shows("answers", c.answers)
			page.shoot(c.name)
		})
	}
}

func showsThePapersNetworks(t *testing.T, page tab) {
	rig := startPaused(t, "--models", "reference")
	rig.stepsToAnswers(1)
	page.run(chromedp.Navigate(rig.url))
	page.shows("story", "So it answers 9, which is right")

	page.part("no belief", func(page tab) { page.until("$('belief').children.length === 0") })
	page.part("no find", func(page tab) { page.until("!$('find').checkVisibility()") })
	page.part("the path ends in the box", func(page tab) {
		// The picture is square and centred, and the last gaze is drawn in --path.
		gaze := decoded[struct {
			Picture struct{ Path []struct{ X, Y float64 } }
		}](rig.expect(http.StatusOK, "GET /api/view", "")).Picture.Path[1]
		page.untilf(`((c, zoom = Math.min(c.width, c.height) / 128) => c.getContext('2d')
			.getImageData(c.width / 2 + (%v - 64) * zoom, c.height / 2 + (%v - 64) * zoom, 1, 1).data.join())($('stage')) === '255,180,84,255'`, gaze.X, gaze.Y)
	})
	page.part("no rise between equal figures", func(page tab) {
		page.evaluate(`void import('./story.js').then(({tell}) => window.told = tell(
			{saccades: 0, guesses: [], answers: [], cost: 0.01, steps: [{now: 0.989, next: 0.9902, gain: 0.02}]}))`)
		page.until("window.told")
		if told := must.Get(chromedp.Run(page.ctx, chromedp.Evaluate[string]("told"))); strings.Contains(told, "from 99") {
			page.t.Error(told)
		}
	})
	page.part("names", tab.namesItsControls)
	page.part("focus", tab.keepsTheFocusInView)
	page.shoot("reference")
	page.part("no servos", func(page tab) {
		page.press("s")
		page.shows("stopped", "Stopped.")
		page.until("!$('stopped').textContent.includes('servos') && $('step').matches(':disabled')")
		page.keepsTheFocusInView()
		page.shoot("synthetic-stopped")
	})
}

func TestASummaryCountsAFindThatWasCommanded(t *testing.T) {
	t.Parallel()
	for _, labels := range [][]string{{"7"}, {"7", ""}} {
		rig := startPaused(t, "--eccentricity", "30")
		for i, label := range labels {
			before := rig.status().Frame
			rig.expect(http.StatusOK, "POST /api/find", `{"label": "`+label+`"}`)
			rig.until("the new search", func(s servedStatus) bool { return s.Frame > before })
			rig.stepsToAnswers(i + 1)
		}
		if err := rig.end(os.Interrupt); err != nil || !strings.Contains(rig.stdout.String(), "targets found and read") {
			t.Errorf("after finding %q it ended with %v:\n%s", labels, err, &rig.stdout)
		}
	}
}
