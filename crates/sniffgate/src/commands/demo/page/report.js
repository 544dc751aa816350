// Shows the report on one file: what each browser does, the headers, and the deciding bytes.

import { element, fill, find } from "./dom.js";

/**
 * @typedef {{ name: string, type: string | null, outcome: string, appearance: string }} Browser
 * @typedef {{ link: string, headers: string[], browsers: Browser[] }} Side
 * @typedef {{ name: string, reason: string, bytes: { start: number, end: number } | null }} Reading
 * @typedef {{ run: string, size: number, start: number[], action: string, origin: Side, guard: Side, readings: Reading[] }} Report
 */

/** @type {Record<string, string>} */
const NAMES = {
  chromium: "Chromium",
  firefox: "Firefox",
  webkit: "WebKit",
  whatwg: "The standard",
  guard: "The guard",
};
/**
 * The words and the colour for each appearance. "Opens as" claims no more than first bytes can show.
 * @type {Record<string, [string, "script" | "shown" | "broken" | "unopened"]>}
 */
const APPEARANCES = {
  script: ["runs script", "script"],
  "xml-script": ["may run script", "script"],
  "xml-error": ["broken XML", "broken"],
  page: ["opens as a page", "shown"],
  text: ["opens as text", "shown"],
  picture: ["opens as an image", "shown"],
  "broken-picture": ["broken image", "broken"],
  player: ["opens a player", "shown"],
  "broken-player": ["cannot play it", "broken"],
  pdf: ["opens as PDF", "shown"],
  "broken-pdf": ["broken PDF", "broken"],
  saved: ["saves it", "unopened"],
  refused: ["refuses it", "unopened"],
};
/** @type {Record<string, string>} */
const ACTIONS = {
  none: "The guard keeps the type, and forbids script.",
  relabel: "The guard repairs the label.",
  download: "The guard makes it a sandboxed download.",
};
/** How many bytes the dump shows, unless the deciding ones reach further. */
const DUMP_LENGTH = 64;

/**
 * @param {Report} report
 * @param {string} reader Whose deciding bytes are marked.
 * @param {(reader: string) => void} onReader Called when the user picks another.
 */
export function showReport(report, reader, onReader) {
  const { origin, guard } = report;
  showSide("#origin", origin, summary(origin.browsers));
  showSide("#guard", guard, ACTIONS[report.action] ?? report.action);
  showHeaders("#origin", origin.headers, guard.headers, "del");
  showHeaders("#guard", guard.headers, origin.headers, "ins");
  showReadings(report, reader, onReader);
  find("#report", HTMLElement).ariaBusy = "false";
}

/** Says that what is shown is about to be replaced. Its links lead to the old settings, so they lead nowhere now. */
export function markStale() {
  find("#report", HTMLElement).ariaBusy = "true";
  for (const link of document.querySelectorAll(".side a")) link.removeAttribute("href");
}

/** @param {Browser[]} browsers */
function summary(browsers) {
  /** @param {string} colour */
  const having = (colour) => browsers.filter((browser) => APPEARANCES[browser.appearance][1] === colour);
  /** @param {Browser[]} some */
  const share = (some) => `${some.length} of ${browsers.length} browsers`;

  const running = having("script");
  if (running.length > 0) {
    const isXml = running.every((browser) => browser.appearance === "xml-script");
    return `${isXml ? "If it is well-formed XML, any" : "Any"} script in it runs in ${share(running)}.`;
  }
  const broken = having("broken");
  if (broken.length > 0) return `It fails to open in ${share(broken)}, with no script.`;
  const shown = having("shown");
  return shown.length > 0 ? `It opens in ${share(shown)}, with no script.` : "No browser opens it.";
}

/**
 * @param {string} card
 * @param {Side} side
 * @param {string} sentence
 */
function showSide(card, side, sentence) {
  const rows = side.browsers.map((browser) => {
    const [words, colour] = APPEARANCES[browser.appearance];
    return element(
      "tr",
      {},
      element("th", { scope: "row" }, NAMES[browser.name]),
      element("td", {}, browser.type ?? "no type"),
      element("td", {}, element("span", { className: `badge ${colour}` }, words)),
    );
  });
  fill(`${card} tbody`, ...rows);
  fill(`${card} p`, sentence);
  find(`${card} a`, HTMLAnchorElement).href = side.link;
}

/**
 * Lists `lines`, with `tag` around each that the other side lacks. Those come first.
 * @param {string} card
 * @param {string[]} lines
 * @param {string[]} others
 * @param {"ins" | "del"} tag
 */
function showHeaders(card, lines, others, tag) {
  const changed = lines.filter((line) => !others.includes(line)).map((line) => element(tag, {}, line));
  const kept = others.filter((line) => lines.includes(line)).sort();
  fill(`${card} ul`, ...[...changed, ...kept].map((line) => element("li", {}, line)));
}

/**
 * @param {Report} report
 * @param {string} reader
 * @param {(reader: string) => void} onReader
 */
function showReadings({ readings, start }, reader, onReader) {
  const chosen = readings.find((reading) => reading.name === reader) ?? readings[0];
  const choices = readings.map((reading) => {
    const onchange = () => {
      onReader(reading.name);
      showBytes(start, reading);
    };
    const radio = element("input", { type: "radio", name: "reader", checked: reading === chosen, onchange });
    return element("label", {}, radio, NAMES[reading.name]);
  });
  fill("#readers", ...choices);
  showBytes(start, chosen);
}

/**
 * @param {number[]} start
 * @param {Reading} reading
 */
function showBytes(start, { reason, bytes }) {
  const cells = start.slice(0, Math.max(DUMP_LENGTH, bytes?.end ?? 0)).map((byte, offset) => {
    const decides = bytes && bytes.start <= offset && offset < bytes.end;
    const glyph = byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte).replace(" ", "\u00a0") : "·";
    const hex = element("small", {}, byte.toString(16).padStart(2, "0"));
    return element(decides ? "mark" : "span", { title: `byte ${offset}` }, glyph, hex);
  });
  fill("#reason", reason);
  fill("#dump", ...cells);
}
