//go:build e2e

package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

// A tab acts as a person would: it reads what is on screen, and uses the mouse and the keys.
// Any message in its console fails the test, unless the test expects it.
type tab struct {
	t        *testing.T
	ctx      context.Context
	expected []string
}

// newBrowser starts Chromium with an empty profile, and returns its first tab.
func newBrowser(t *testing.T) *tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(rig.Must(exec.LookPath("chromium"))(t)),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.WSURLReadTimeout(rig.WaitTimeout),
	)
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancel := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(cancel)
	return newTab(ctx, t)
}

func newTab(parent context.Context, t *testing.T) *tab {
	t.Helper()
	ctx, cancel := chromedp.NewContext(parent)
	b := &tab{t: t, ctx: ctx}
	var messages []string
	var reading sync.WaitGroup
	console := chromedp.Console(ctx)
	reading.Go(func() {
		for message, err := range console {
			if err == nil && message.Type != "debug" {
				messages = append(messages, message.Text+" at "+message.URL)
			}
		}
	})
	t.Cleanup(func() {
		cancel()
		reading.Wait()
		for _, message := range messages {
			if !slices.ContainsFunc(b.expected, func(part string) bool { return strings.Contains(message, part) }) {
				t.Errorf("in the console: %s", message)
			}
		}
	})
	b.desktop()
	return b
}

// signedIn starts a service, and a browser that has followed a sign-in link to page.
func signedIn(t *testing.T, page string) (*rig.Service, *tab) {
	t.Helper()
	service := rig.Serve(t)
	b := newBrowser(t)
	b.signIn(service, page)
	return service, b
}

func (b *tab) signIn(service *rig.Service, page string) {
	b.t.Helper()
	b.open(rig.Must(service.Admin.CreateSignInLinkWithResponse(b.t.Context(), openapi.NewSignInLink{Next: page}))(b.t).JSON201.URL)
	b.see("#connection", "Live")
}

// expectInConsole allows the messages that Chromium itself logs for a refused or failed request.
func (b *tab) expectInConsole(parts ...string) { b.expected = append(b.expected, parts...) }

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, rig.WaitTimeout)
	defer cancel()
	rig.Check(b.t, chromedp.Do(ctx, steps...))
}

func (b *tab) open(url string) { b.t.Helper(); b.do(chromedp.Navigate(url)) }
func (b *tab) desktop()        { b.t.Helper(); b.do(chromedp.EmulateViewport(1200, 800)) }

func (b *tab) phone() {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile, chromedp.EmulateTouch))
}

// theme sets the system's theme to "light" or "dark".
func (b *tab) theme(name string) {
	b.t.Helper()
	rig.Must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{
		{Name: "prefers-color-scheme", Value: name}, {Name: "prefers-reduced-motion", Value: "reduce"},
	}}))(b.t)
}

// press types keys. Unlike chromedp.KeyEvent, it puts a key's text on the key's
// own event, as a keyboard does, so that a shortcut can keep it from being typed.
func (b *tab) press(keys string) {
	b.t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := events[0], events[len(events)-1]
		if len(events) == 3 {
			down.Text = events[1].Text
		}
		rig.Must(chromedp.Call(b.ctx, input.DispatchKeyEvent, *down))(b.t)
		rig.Must(chromedp.Call(b.ctx, input.DispatchKeyEvent, *up))(b.t)
	}
}

func evaluate[T any](b *tab, script string) T {
	b.t.Helper()
	return rig.Must(chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise)))(b.t)
}

// until waits for a script to give something other than its zero value. It outlasts a navigation.
func until[T comparable](b *tab, what, script string) (value T) {
	b.t.Helper()
	var zero T
	defer func() {
		if value == zero {
			screen, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`location + "\n" + document.body.innerText`))
			b.t.Logf("on screen: %.3000s", screen)
		}
	}()
	rig.Eventually(b.t, what, func() bool {
		value, _ = chromedp.Run(b.ctx, chromedp.Evaluate[T](script))
		return value != zero
	})
	return value
}

// shown is a script for the first visible element that matches selector and shows text.
func shown(selector, text string) string {
	arguments, _ := json.Marshal([]string{selector, text})
	return fmt.Sprintf(`(([selector, text]) => [...document.querySelectorAll(selector)]
		.find((e) => e.checkVisibility() && (e.matches('input, textarea') ? e.value : e.innerText).includes(text)))(%s)`, arguments)
}

func (b *tab) see(selector, text string) {
	b.t.Helper()
	until[bool](b, fmt.Sprintf("%s to show %.80q", selector, text), "!!"+shown(selector, text))
}

func (b *tab) seeNo(selector, text string) {
	b.t.Helper()
	until[bool](b, fmt.Sprintf("%s with %.80q to go", selector, text), "!"+shown(selector, text))
}

func (b *tab) seeTitle(title string) {
	b.t.Helper()
	until[bool](b, "the title "+title, fmt.Sprintf("document.title === %q", title))
}

func (b *tab) text(selector string) string {
	b.t.Helper()
	return until[string](b, selector, shown(selector, "")+".innerText")
}

type point struct{ X, Y float64 }

// settle waits out the moment in which what has just moved takes no action.
func (b *tab) settle() {
	b.t.Helper()
	until[bool](b, "the page to come to rest", `!document.querySelector('.guarded')`)
}

// aim waits until the element can take a click, scrolls to it, and returns its middle.
func (b *tab) aim(selector, text string) point {
	b.t.Helper()
	return until[point](b, fmt.Sprintf("%s with %.80q to take a click", selector, text), `((e) => {
		if (document.querySelector('.guarded') || e.matches('button[aria-busy=true], input[type=password]:disabled')) return {};
		e.scrollIntoView({ block: 'center' });
		const box = e.getBoundingClientRect(), X = box.x + box.width / 2, Y = box.y + box.height / 2;
		return e.contains(document.elementFromPoint(X, Y)) ? { X, Y } : {};
	})(`+shown(selector, text)+")")
}

func (b *tab) clickAt(at point) { b.t.Helper(); b.do(chromedp.MouseClickXY(at.X, at.Y)) }

func (b *tab) click(selector, text string) { b.t.Helper(); b.clickAt(b.aim(selector, text)) }

// tap is click with a finger.
func (b *tab) tap(selector, text string) {
	b.t.Helper()
	at := b.aim(selector, text)
	for _, touch := range []input.DispatchTouchEventParams{
		{Type: input.DispatchTouchEventTypeTouchStart, TouchPoints: []*input.TouchPoint{{X: at.X, Y: at.Y}}},
		{Type: input.DispatchTouchEventTypeTouchEnd, TouchPoints: []*input.TouchPoint{}},
	} {
		rig.Must(chromedp.Call(b.ctx, input.DispatchTouchEvent, touch))(b.t)
	}
}

// clickAgain is the second click of a double click.
func (b *tab) clickAgain(at point) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(at.X, at.Y, chromedp.ClickCount(2)))
}

func (b *tab) pressCtrlEnter() {
	b.t.Helper()
	b.do(chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(kb.ModifierCtrl)))
}

// beforeEachPage runs a script in every page that the tab opens from here on.
func (b *tab) beforeEachPage(script string) {
	b.t.Helper()
	rig.Must(chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script}))(b.t)
}

// fill replaces what a field holds by typing.
func (b *tab) fill(selector, text string) {
	b.t.Helper()
	b.click(selector, "")
	evaluate[chromedp.Void](b, "document.activeElement.select()")
	b.press(text)
}

func (b *tab) checkFitsWidth(page string) {
	b.t.Helper()
	if over := evaluate[int](b, `Math.max(...[document.documentElement, ...document.querySelectorAll('dialog[open]')].map((e) => e.scrollWidth - e.clientWidth))`); over > 0 {
		b.t.Errorf("%s is %d px wider than the screen", page, over)
	}
}
