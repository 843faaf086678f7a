package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.org/saccade/internal/process/must"
)

var shots = flag.String("shots", "", "a folder in which to save the dashboard's screenshots")

// tab is a page in headless Chromium.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// startBrowser leaves the sandbox on, unless it runs as root: chromedp sees to that.
func startBrowser(t *testing.T) tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.StartTimeout(time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	ctx, quit := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(quit)
	return tab{t, ctx}.newTab()
}

// newTab fails the test if a page throws, or breaks its content security policy.
func (b tab) newTab() tab {
	ctx, closeTab := chromedp.NewContext(b.ctx)
	var faults transcript
	b.t.Cleanup(func() {
		if closeTab(); faults.String() != "" {
			b.t.Errorf("the page has faults:\n%s", &faults)
		}
	})
	console := chromedp.Console(ctx)
	go func() {
		for m, err := range console {
			if err == nil && (m.IsException() || m.Source == "security") {
				fmt.Fprintln(&faults, m)
			}
		}
	}()
	page := tab{b.t, ctx}
	page.run(chromedp.EmulateViewport(1440, 900))
	return page
}

func (b tab) run(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.t.Fatal(err)
	}
}

// part runs a subtest in the same tab.
func (b tab) part(name string, test func(tab)) {
	b.t.Run(name, func(t *testing.T) { test(tab{t, b.ctx}) })
}

func (b tab) evaluate(script string) {
	b.t.Helper()
	b.run(chromedp.Evaluate[chromedp.Void](script))
}

// until waits for a JavaScript condition, in which $ finds an element by its id.
func (b tab) until(condition string) {
	b.t.Helper()
	eventually(b.t, condition, func() bool {
		return must.Get(chromedp.Run(b.ctx, chromedp.Evaluate[bool]("{ const $ = id => document.getElementById(id); Boolean("+condition+") }")))
	})
}

func (b tab) untilf(format string, args ...any) {
	b.t.Helper()
	b.until(fmt.Sprintf(format, args...))
}

func (b tab) shows(id, text string) {
	b.t.Helper()
	b.untilf("$(%q)?.checkVisibility() && $(%[1]q).innerText.includes(%q)", id, text)
}

func (b tab) press(keys ...string) { b.run(chromedp.KeyEvent(strings.Join(keys, ""))) }

func (b tab) click(id string) { b.run(chromedp.Click(chromedp.ID(id))) }

// painted waits until canvases show more than a few colours.
func (b tab) painted(ids ...string) {
	b.t.Helper()
	for _, id := range ids {
		b.untilf("new Set(new Uint32Array($(%q).getContext('2d').getImageData(0, 0, 600, 600).data.buffer)).size > 8", id)
	}
}

// screens shows the page on a small phone and then on a laptop, and checks it on each.
func (b tab) screens(check func(screen string)) {
	b.t.Helper()
	for _, screen := range []struct {
		name          string
		width, height int64
		scale         float64
	}{{"phone", 360, 640, 2}, {"laptop", 1440, 900, 1}} {
		b.run(chromedp.EmulateViewport(screen.width, screen.height, chromedp.EmulateScale(screen.scale)))
		b.untilf("innerWidth === %d", screen.width)
		check(screen.name)
	}
}

// onTop is a JavaScript function that reports whether all of an element can be seen.
const onTop = `(e => (r => [r.top + 2, r.bottom - 2].every(y => e.contains(document.elementFromPoint((r.left + r.right) / 2, y))))(e.getBoundingClientRect()))`

// fits checks that nothing sticks out sideways, and that Stop is in reach.
func (b tab) fits(name string) {
	b.t.Helper()
	b.screens(func(string) {
		b.until("document.documentElement.scrollWidth <= innerWidth && " + onTop + "($('stop'))")
	})
	b.shoot(name)
}

// shoot saves screenshots, if they are asked for.
func (b tab) shoot(name string) {
	if *shots == "" {
		return
	}
	b.screens(func(screen string) {
		b.run(chromedp.Sleep(700 * time.Millisecond))
		file := must.Get(chromedp.Run(b.ctx, chromedp.CaptureScreenshot()))
		must.Get(0, os.WriteFile(filepath.Join(*shots, name+"-"+screen+".png"), file, 0o666))
	})
}

// keepsTheFocusInView tabs through the controls, forwards and back.
func (b tab) keepsTheFocusInView() {
	b.t.Helper()
	b.screens(func(string) {
		for _, shift := range []chromedp.Modifier{chromedp.ModifierNone, chromedp.ModifierShift} {
			for range 10 {
				b.run(chromedp.KeyEvent(kb.Tab, chromedp.KeyModifiers(shift)))
				b.until("!document.activeElement.matches('button, input, select') || " + onTop + "(document.activeElement)")
			}
		}
	})
}

// namesItsControls checks what a screen reader is told.
func (b tab) namesItsControls() {
	b.t.Helper()
	for _, node := range must.Get(chromedp.Call(b.ctx, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{})).Nodes {
		if node.Ignored {
			continue
		}
		role := decoded[string](string(node.Role.Value))
		if slices.Contains([]string{"slider", "button", "combobox", "textbox"}, role) && decoded[string](string(node.Name.Value)) == "" {
			b.t.Errorf("a %s has no name", role)
		}
	}
}
