package main

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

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
		if told := must(chromedp.Run(page.ctx, chromedp.Evaluate[string]("told"))); strings.Contains(told, "from 99") {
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
