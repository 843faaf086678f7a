package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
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

// until waits for a JavaScript condition, in which $ finds an element by its id.
func (b tab) until(condition string) {
	b.t.Helper()
	eventually(b.t, condition, func() bool {
		return must(chromedp.Run(b.ctx, chromedp.Evaluate[bool]("{ const $ = id => document.getElementById(id); Boolean("+condition+") }")))
	})
}

func (b tab) shows(id, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("$(%q).checkVisibility() && $(%[1]q).textContent.includes(%q)", id, text))
}

func (b tab) press(keys ...string) { b.run(chromedp.KeyEvent(strings.Join(keys, ""))) }

func (b tab) click(id string) { b.run(chromedp.Click(chromedp.ID(id))) }

// painted waits until canvases show more than a few colours.
func (b tab) painted(ids ...string) {
	b.t.Helper()
	for _, id := range ids {
		b.until(fmt.Sprintf("new Set(new Uint32Array($(%q).getContext('2d').getImageData(0, 0, 600, 600).data.buffer)).size > 8", id))
	}
}

// fits checks that nothing sticks out sideways, and that Stop is in reach, on a phone and a laptop.
func (b tab) fits(name string) {
	b.t.Helper()
	for _, screen := range []struct {
		name          string
		width, height int64
		scale         float64
	}{{"phone", 360, 740, 2}, {"laptop", 1440, 900, 1}} {
		b.run(chromedp.EmulateViewport(screen.width, screen.height, chromedp.EmulateScale(screen.scale)))
		b.until(fmt.Sprintf("innerWidth === %d && document.documentElement.scrollWidth <= innerWidth && "+
			"(r => document.elementFromPoint(r.right - 4, r.bottom - 4))($('stop').getBoundingClientRect()) === $('stop')", screen.width))
		if *shots != "" {
			b.run(chromedp.Sleep(700 * time.Millisecond))
			file := must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100)))
			must(0, os.WriteFile(filepath.Join(*shots, name+"-"+screen.name+".png"), file, 0o666))
		}
	}
}
