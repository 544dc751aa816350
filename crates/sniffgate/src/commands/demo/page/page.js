// The demo's page. Everything from a file or the server goes in as text nodes, never as markup.

/**
 * @typedef {{ name: string, path: string, label: string, lesson?: string }} Subject
 * @typedef {{ unguarded: string, limits: Record<"file" | "total" | "count", number>, samples: Subject[] }} Setup
 * @typedef {{ name: string, outcome: string, type: string | null, runs_script: boolean }} Browser
 * @typedef {{ headers: string[], browsers: Browser[] }} Side
 * @typedef {{ name: string, reason: string, bytes: { start: number, end: number } | null }} Reading
 * @typedef {{ size: number, start: number[], action: string, origin: Side, guard: Side, readings: Reading[] }} Report
 */

/** @type {Record<string, string>} */
const NAMES = {
  chromium: "Chromium",
  firefox: "Firefox",
  webkit: "WebKit",
  whatwg: "The standard",
  guard: "The guard",
};
/** @type {Record<string, string>} */
const OUTCOMES = { shown: "shows it", saved: "saves it", error: "refuses it", script: "runs script" };
/** @type {Record<string, string>} */
const ACTIONS = {
  none: "The type stands, and no browser can read it as another.",
  relabel: "The guard repairs the label.",
  download: "The guard makes it a sandboxed download.",
};
/** How many bytes the dump shows, unless the deciding ones reach further. */
const DUMP_LENGTH = 64;

const label = find("#label", HTMLInputElement);
const nosniff = find("#nosniff", HTMLInputElement);
const chooser = find("#file", HTMLInputElement);

/** @type {Setup} */
let setup;
/** @type {Subject | undefined} */
let subject;
/** Whose deciding bytes are marked. */
let reader = "chromium";
/** Counts the user's choices, so that a late answer to an old one is dropped. */
let turn = 0;

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 */
function find(selector, kind) {
  const found = document.querySelector(selector);
  if (found instanceof kind) return found;
  throw new Error(`The page has no ${selector}.`);
}

/**
 * @param {string} selector
 * @param {(Node | string)[]} children
 */
function fill(selector, ...children) {
  find(selector, HTMLElement).replaceChildren(...children);
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElement}
 */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * @param {string} url
 * @param {RequestInit} [options]
 */
async function call(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error(
      `No answer. Is the demo still running${options?.body ? ", and is that a readable file" : ""}?`,
    );
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/**
 * Shows what `load` gives, or why it failed, unless the user has moved on by then.
 * @template T
 * @param {() => Promise<T>} load
 * @param {(loaded: T) => void} show
 */
async function attempt(load, show) {
  const mine = ++turn;
  try {
    const loaded = await load();
    if (mine !== turn) return;
    fill("#problem");
    show(loaded);
  } catch (error) {
    if (mine !== turn) return;
    fill("#problem", error instanceof Error ? error.message : String(error));
    find("#report", HTMLElement).hidden = true;
  }
}

/** @param {File | undefined} file */
function upload(file) {
  if (!file) return;
  const { name } = file;
  attempt(
    async () => {
      if (file.size > setup.limits.file * 2 ** 20)
        throw new Error(`${name} is over ${setup.limits.file} MiB.`);
      return call(`/api/upload?${new URLSearchParams({ name })}`, { method: "PUT", body: file });
    },
    ({ path }) => choose({ name, path, label: "binary/octet-stream" }),
  );
}

/** @param {Subject} chosen */
function choose(chosen) {
  subject = chosen;
  label.value = chosen.label;
  for (const button of document.querySelectorAll("button")) {
    button.setAttribute("aria-pressed", String(button.value === chosen.path));
  }
  refresh();
}

function refresh() {
  if (!subject) return;
  const { name, path } = subject;
  const target = `${path}?${new URLSearchParams({ label: label.value })}${nosniff.checked ? "&nosniff" : ""}`;
  attempt(
    () => call(`/api/report${target}`),
    (/** @type {Report} */ report) => {
      const { origin, guard } = report;
      fill("#name", name);
      fill("#size", `${report.size.toLocaleString("en")} ${report.size === 1 ? "byte" : "bytes"}`);
      showSide("#origin", origin, summary(origin.browsers), setup.unguarded + target);
      showSide("#guard", guard, ACTIONS[report.action] ?? report.action, target);
      showHeaders("#origin", origin.headers, guard.headers, "del");
      showHeaders("#guard", guard.headers, origin.headers, "ins");
      showReadings(report);
      find("#report", HTMLElement).hidden = false;
    },
  );
}

/** @param {Browser[]} browsers */
function summary(browsers) {
  const running = browsers.filter((browser) => browser.runs_script).length;
  if (running > 0) return `Any script in it runs in ${running} of ${browsers.length} browsers.`;
  const showing = browsers.filter((browser) => browser.outcome === "shown").length;
  return `It opens in ${showing} of ${browsers.length} browsers, with no script.`;
}

/**
 * @param {string} card
 * @param {Side} side
 * @param {string} sentence
 * @param {string} link
 */
function showSide(card, side, sentence, link) {
  const rows = side.browsers.map((browser) => {
    const outcome = browser.runs_script ? "script" : browser.outcome;
    return element(
      "tr",
      {},
      element("th", { scope: "row" }, NAMES[browser.name]),
      element("td", {}, browser.type ?? "no type"),
      element("td", {}, element("span", { className: `badge ${outcome}` }, OUTCOMES[outcome])),
    );
  });
  fill(`${card} tbody`, ...rows);
  fill(`${card} p`, sentence);
  find(`${card} a`, HTMLAnchorElement).href = link;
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

/** @param {Report} report */
function showReadings({ readings, start }) {
  const choices = readings.map((reading) => {
    const checked = reading.name === reader;
    const onchange = () => {
      reader = reading.name;
      showBytes(start, reading);
    };
    if (checked) showBytes(start, reading);
    const radio = element("input", { type: "radio", name: "reader", checked, onchange });
    return element("label", {}, radio, NAMES[reading.name]);
  });
  fill("#readers", ...choices);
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

/** @param {Setup} loaded */
function begin(loaded) {
  setup = loaded;
  const { file, total, count } = setup.limits;
  fill(
    "#limits",
    `Kept in memory only: ${file} MiB a file, ${total} MiB or ${count} files in all. The oldest go first.`,
  );
  const buttons = setup.samples.map((sample) =>
    element(
      "button",
      { type: "button", value: sample.path, onclick: () => choose(sample) },
      element("strong", {}, sample.name),
      element("small", {}, sample.lesson ?? ""),
    ),
  );
  fill("#samples", ...buttons);

  label.addEventListener("input", refresh);
  nosniff.addEventListener("change", refresh);
  chooser.addEventListener("change", () => {
    upload(chooser.files?.[0]);
    chooser.value = ""; // So that choosing the same file again counts as a change.
  });
  // The whole window takes a file: one dropped beside the target would be opened by the browser.
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type === "drop") upload(event.dataTransfer.files[0]);
    });
  }
  choose(setup.samples[0]);
}

attempt(() => call("/api/setup"), begin);
