//go:build e2e

package browser

import (
	"fmt"

	"github.com/chromedp/chromedp"
)

// A leg is a part of the page's traffic that a bad network can hold up. The service is still the real one.
type leg string

const (
	requests leg = "requests" // that change something, on their way to the service
	replies  leg = "replies"  // to those, on their way back
	reads    leg = "reads"
)

// network wraps the page's fetch, once for each page.
const network = `window.network ??= (() => {
	const real = fetch, state = { held: {}, writes: 0 };
	window.fetch = async (path, options) => {
		const writes = options.method !== 'GET';
		if (writes) Object.assign(state, { writes: state.writes + 1, lastBody: options.body });
		await state.held[writes ? 'requests' : 'reads'];
		const reply = await real(path, options);
		if (writes) await state.held.replies;
		return reply;
	};
	return state;
})();`

// delay holds up a leg until release or drop.
func (b *tab) delay(part leg) {
	b.t.Helper()
	evaluate[chromedp.Void](b, network+fmt.Sprintf(`
		void (network.held[%q] = new Promise((release, drop) => Object.assign(network, { release, drop }))).catch(() => {})`, part))
}

func (b *tab) release() {
	b.t.Helper()
	evaluate[chromedp.Void](b, `network.held = {}; network.release()`)
}

// drop fails what was held up, as a broken connection does.
func (b *tab) drop() {
	b.t.Helper()
	evaluate[chromedp.Void](b, `network.held = {}; network.drop(new TypeError('Failed to fetch'))`)
}

// countWrites returns a function that checks how many changes the page has asked for since.
func (b *tab) countWrites() (check func(want int)) {
	b.t.Helper()
	before := evaluate[int](b, network+"network.writes")
	return func(want int) {
		b.t.Helper()
		if got := evaluate[int](b, "network.writes") - before; got != want {
			b.t.Fatalf("the page sent %d requests that change something, want %d", got, want)
		}
	}
}
