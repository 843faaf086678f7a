package main

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.org/saccade/internal/process/must"
)

// tapCommands lists the page's commands in window.sent, and counts in window.underWay those
// not yet answered. While window.delay is a promise, the next command waits for it.
const tapCommands = `{
	const send = fetch;
	Object.assign(window, {sent: [], underWay: 0, delay: null});
	window.fetch = async (url, options) => {
		if (options.method !== 'POST') return send(url, options);
		sent.push({name: url.replace('api/', ''), ...JSON.parse(options.body ?? '{}')});
		underWay++;
		const wait = delay;
		delay = null;
		await wait;
		return send(url, options).finally(() => underWay--);
	};
}`

// open shows a rig that runs, with its commands tapped.
func (b tab) open(rig *served) {
	b.t.Helper()
	rig.on(b.t).expect(http.StatusOK, "POST /api/resume", "")
	b.run(chromedp.Navigate(rig.url))
	b.evaluate(tapCommands)
	b.painted("stage")
}

// sent returns the names of the page's commands, once all are answered.
func (b tab) sent() []string {
	b.t.Helper()
	b.until("underWay === 0")
	return must.Get(chromedp.Run(b.ctx, chromedp.Evaluate[[]string]("sent.map(command => command.name)")))
}

func (b tab) leavesStopped(rig *served) {
	b.t.Helper()
	if sent, state := b.sent(), rig.on(b.t).status().State; state != "stopped" {
		b.t.Fatalf("%v left the rig %s", sent, state)
	}
}

func stopMeansStop(t *testing.T, page tab) {
	rig := startServed(t, "--sim", "--follow", "1h")
	held := func(p *input.DispatchKeyEventParams) { p.AutoRepeat = new(true) }
	page.open(rig)
	for name, acts := range map[string][]chromedp.Action[chromedp.Void]{
		"S and a quick P": {chromedp.Evaluate[chromedp.Void](`for (const key of 'sp') document.body.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}))`)},
		"S and Space":     {chromedp.KeyEvent("s ")},
		"S and R":         {chromedp.KeyEvent("sr \r")},
		"a double click":  {chromedp.Click(chromedp.ID("stop")), chromedp.DoubleClick(chromedp.ID("stop"))},
		"a held key":      {chromedp.Focus(chromedp.ID("stop")), chromedp.KeyEvent("\r"), chromedp.KeyEvent("\r\r\r", held)},
	} {
		page.part("from a pause, "+name, func(page tab) {
			rig.on(page.t).expect(http.StatusOK, "POST /api/resume", "")
			page.until("!$('stopped').checkVisibility() && $('pause').textContent === 'Pause'")
			page.click("pause")
			page.shows("pause", "Resume")
			page.run(acts...)
			page.leavesStopped(rig)
			page.shows("stopped", "servos are released")
			page.press(" ", kb.Enter, "pr")
			page.leavesStopped(rig)
		})
	}

	page.part("a stop overtakes an unpause", func(page tab) {
		page.open(rig)
		page.press("p")
		page.shows("pause", "Resume")
		page.evaluate("delay = new Promise(resolve => window.letGo = resolve)")
		page.press("ps")
		rig.on(page.t).reaches("stopped")
		page.evaluate("letGo()")
		page.leavesStopped(rig)
	})

	page.part("a stop overtakes a resume", func(page tab) {
		page.open(rig)
		page.press("s")
		page.shows("resume", "Resume")
		page.shoot("stopped")
		page.evaluate("delay = new Promise(resolve => window.letGo = resolve)")
		page.press(kb.Tab, kb.Enter, "s")
		page.until("sent.length === 3 && underWay === 1")
		page.evaluate("letGo()")
		page.leavesStopped(rig)
		page.shows("refusal", "stopped again")
	})

	page.part("a stop that is lost is sent again", func(page tab) {
		page.open(rig)
		page.evaluate("delay = Promise.reject(new TypeError('lost')); delay.catch(() => {})")
		page.press("s")
		page.shows("stopped", "servos are released")
	})

	page.part("nothing follows a stop that is not confirmed", func(page tab) {
		page.open(rig)
		tryEverything := func() {
			page.evaluate("delay = new Promise(resolve => window.letGo = resolve); sent.length = 0")
			page.press("s")
			page.shows("stopped", "Stopping…")
			page.press("rphl", kb.Enter, "f", kb.ArrowDown)
			page.click("stage")
			page.evaluate("letGo()")
			if sent := page.sent(); !slices.Equal(sent, []string{"stop"}) {
				page.t.Errorf("the page sent %v", sent)
			}
		}
		tryEverything()
		page.click("resume")
		page.until("!$('pause').disabled")
		page.press("p")
		page.shows("pause", "Resume")
		tryEverything()
	})

	page.part("in mid-drag", func(page tab) {
		page.open(rig)
		page.press("t")
		page.shows("hint", "The picture is held")
		pressed := func(p *input.DispatchMouseEventParams) { p.Button, p.Buttons = "left", 1 }
		page.run(chromedp.MouseEvent(chromedp.MousePressed, 200, 300, pressed), chromedp.MouseEvent(chromedp.MouseMoved, 300, 400, pressed))
		page.press(kb.Escape, "hptf", kb.Enter, "s")
		page.run(chromedp.MouseEvent(chromedp.MouseReleased, 300, 400, chromedp.ButtonLeft))
		if sent := page.sent(); !slices.Equal(sent, []string{"hold", "stop"}) {
			page.t.Errorf("a drag sent %v", sent)
		}
		page.shows("hint", "The box is")
		page.press(kb.Escape)
		page.until("$('lesson-form').hidden")
	})

	page.part("in the name box", func(page tab) {
		page.open(rig)
		page.press("t")
		page.shows("hint", "The picture is held")
		page.run(chromedp.Focus(chromedp.ID("lesson-label")))
		page.press("Scissors")
		page.until("$('lesson-label').value === 'Scissors' && /^Ctrl S stop$/.test(document.querySelector('footer').innerText)")
		page.shoot("naming")
		page.run(chromedp.KeyEvent("s", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
		if sent := page.sent(); !slices.Equal(sent, []string{"hold", "stop"}) {
			page.t.Errorf("typing and Ctrl+S sent %v", sent)
		}
	})

	page.part("a click names its picture", func(page tab) {
		page.open(rig)
		// The page is kept on one picture, as by a slow network, while the rig goes on.
		page.evaluate(`{
			const send = fetch;
			window.fetch = async (url, options) => {
				if (!url.startsWith('api/view')) return send(url, options);
				if (window.last) return window.stuck = new Promise(() => {});
				const reply = await send(url, options);
				window.last = (await reply.clone().json()).picture;
				return reply;
			};
		}`)
		page.until("window.stuck")
		rig.on(page.t).runsOn(3)
		page.click("stage")
		page.until("sent[0]?.frame === last.frame")
		rig.on(page.t).obeys("look", 1)
	})

	page.part("a hung process", func(page tab) {
		page.open(rig)
		// Requests never time out, so that only the page's own watch can notice.
		page.evaluate("AbortSignal.timeout = () => { window.patient = true }")
		page.until("window.patient")
		must.Get(0, rig.cmd.Process.Signal(syscall.SIGSTOP))
		defer func() { _ = rig.cmd.Process.Signal(syscall.SIGCONT) }()
		page.press("s")
		page.shows("stopped", "Stopping… The rig has not confirmed it yet. If this lasts, cut")
		page.shows("trouble", "does not answer")
		page.dimmed(true)
		page.shoot("hung")
		must.Get(0, rig.cmd.Process.Signal(syscall.SIGCONT))
		page.shows("stopped", "servos are released")
		page.dimmed(false)
	})
}

func (b tab) dimmed(want bool) {
	b.t.Helper()
	b.untilf("getComputedStyle($('stage').closest('.stale') ?? $('stage')).opacity < 1 === %t", want)
}

// on returns the rig as a subtest is to use it.
func (l *served) on(t testing.TB) *served { return &served{&process{t: t}, l.url, l.settings} }

func warnsOfAFailedRelease(t *testing.T, page tab) {
	rig := startServed(t, "--sim", "--fault", "bus@0.5s+1h")
	rig.until("the fault", func(s servedStatus) bool { return s.Fault != nil })
	rig.expect(http.StatusInternalServerError, "POST /api/stop", "")
	// The page never saw that reply, so the warning cannot be one that fades.
	page.run(chromedp.Navigate(rig.url))
	page.shows("stopped", "could not be released. Cut their power")
	page.shows("head-text", "NOT released")
	page.evaluate(tapCommands)
	page.press("s")
	page.leavesStopped(rig)
	page.shows("resume", "Resume")
	page.until("document.body.innerText.includes('Cut their power') && !document.body.innerText.includes('servos are released')")
	page.shoot("unreleased")
}

func warnsOfAnUnsavedStop(t *testing.T, page tab) {
	rig := startServed(t, "--sim")
	link := filepath.Join(rig.settings, "stopped")
	must.Get(0, os.Symlink("missing/stopped", link))
	rig.expect(http.StatusInternalServerError, "POST /api/stop", "")
	page.run(chromedp.Navigate(rig.url))
	page.shows("stopped", "servos are released")
	if notice := must.Get(chromedp.Run(page.ctx, chromedp.Evaluate[string]("stopped.innerText"))); !strings.Contains(notice, link) || strings.Contains(notice, "until you resume") {
		t.Errorf("the notice says %q", notice)
	}
	page.fits("unsaved")
	must.Get(0, os.Remove(link))
	page.press("s")
	page.shows("stopped", "nothing moves until you resume")
}

func warnsOfAStalledCamera(t *testing.T, page tab) {
	rig := startServed(t, "--sim", "--fault", "stall@1s+1h")
	page.run(chromedp.Navigate(rig.url))
	page.shows("state", "no picture")
	page.part("paused", func(page tab) {
		page.press("p")
		page.shows("pause", "Resume")
		page.shoot("stalled-paused")
		page.press("p")
		page.shows("pause", "Pause")
	})
	page.part("stopped", func(page tab) {
		page.press("s")
		page.shows("stopped", "servos are released")
		page.shows("trouble", "The camera has stalled")
		page.dimmed(true)
		page.shoot("stalled-stopped")
	})
}

func warnsOfAStuckLoop(t *testing.T, page tab) {
	rig := startServed(t, "--sim", "--json", "--trace", "--absent", "1")
	page.run(chromedp.Navigate(rig.url))
	page.painted("stage")
	func() {
		// Nobody reads its output, so the loop waits on a full pipe.
		rig.stdout.mu.Lock()
		defer rig.stdout.mu.Unlock()
		page.shows("trouble", "The rig is stuck")
		page.dimmed(true)
		page.shoot("stuck")
	}()
	page.dimmed(false)
}
