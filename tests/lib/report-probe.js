// SPDX-License-Identifier: GPL-2.0-or-later
// Runs in Chromium at the end of a report, and replaces it with what was laid
// out, as URL-encoded JSON.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const box = (element) => element.getBoundingClientRect();
const middle = (element) => box(element).left + box(element).width / 2;

// Reads a timeline's marks as a person would: against the labels on its axes.
function timeAxis(timeline) {
	const ticks = all("text.middle:not(.title)", timeline);
	const last = ticks[ticks.length - 1];

	return (x) => (x - middle(ticks[0])) * Number(last.textContent) /
		(middle(last) - middle(ticks[0]));
}

// When the top layer of the stack of causes is there, and which layers it has.
function causes(timeline) {
	const time = timeAxis(timeline), layers = all(".causes path", timeline);
	const edges = [...layers[0].getAttribute("d").matchAll(/H(\d+)/g)].map((step) =>
		time(new DOMPoint(Number(step[1]), 0).matrixTransform(layers[0].getScreenCTM()).x));

	return { edges, heights: layers.map((layer) => box(layer).height),
		names: all(".causes text", timeline).map((text) => text.textContent) };
}

function stalls(timeline) {
	const time = timeAxis(timeline);
	const path = timeline.querySelector("path.stall");

	return [...path.getAttribute("d").matchAll(/M(\d+) (\d+)h(\d+)/g)].map((run) => {
		const [column, guest, length] = run.slice(1).map(Number);
		const at = (x) => new DOMPoint(x, guest).matrixTransform(path.getScreenCTM());

		return { guest, from: time(at(column).x), to: time(at(column + length).x),
			pixels: at(column + length).x - at(column).x };
	});
}

function isClipped(text) {
	const inner = box(text), outer = box(text.ownerSVGElement);

	return inner.left < outer.left - 1 || inner.right > outer.right + 1 ||
		inner.top < outer.top - 1 || inner.bottom > outer.bottom + 1;
}

function isCovered(text) {
	const own = box(text);

	return all(".event text", text.ownerSVGElement).some((other) => other !== text &&
		box(other).left < own.right && own.left < box(other).right &&
		box(other).top < own.bottom - 1 && own.top < box(other).bottom - 1);
}

addEventListener("load", () => {
	all("details").forEach((details) => { details.open = true; });
	document.body.textContent = "PROBE " + encodeURIComponent(JSON.stringify({
		headings: all("h2").map((heading) => heading.textContent),
		contents: all("nav a").map((link) => document.querySelector(link.hash).textContent),
		firstScreen: [".outcome", "figure"].map((part) =>
			all(part).slice(0, 1).every((first) => box(first).bottom <= innerHeight)),
		colours: all("tr[class] > td:first-child").map((cell) => getComputedStyle(cell.parentNode).backgroundColor),
		text: document.body.innerText,
		labels: all("svg text").map((text) => text.textContent),
		clipped: all("svg text").filter(isClipped).map((text) => text.textContent),
		events: all(".overlay .event text").map((text) => text.textContent),
		covered: all(".event text").filter(isCovered).map((text) => text.textContent),
		overflows: document.documentElement.scrollWidth > innerWidth,
		foreign: all("script, img, link, iframe, [src], [href]:not([href^='#'])").length - 1,
		requests: performance.getEntriesByType("resource").length,
		dots: all("figure").map((figure) => all("circle", figure).length),
		curves: all("figure > svg > .line").map((line) => line.getTotalLength()),
		causes: all(".timeline:has(.causes)").map(causes),
		stalls: all(".timeline:has(.stall)").map(stalls),
	})) + " END";
});
