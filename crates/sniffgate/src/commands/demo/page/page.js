// The demo's page: keeps the chosen file, its settings, the address and the report in step.

import { call, fill, find, messageOf } from "./dom.js";
import { Files } from "./files.js";
import { showReport } from "./report.js";

/** @typedef {import("./files.js").Entry} Entry */

const rename = find("#rename", HTMLInputElement);
const label = find("#label", HTMLInputElement);
const nosniff = find("#nosniff", HTMLInputElement);
const chooser = find("#file", HTMLInputElement);
const report = find("#report", HTMLElement);

/** @type {Files} */
let files;
/** @type {Entry} */
let chosen;
/** Whose deciding bytes are marked. Empty for the first. */
let reader = "";
/** Whether the user has just picked the file. It then gets its own place in the history, and is scrolled to. */
let isNewPick = false;
/** Counts the requests for a report, so that a late answer to an old one is dropped. */
let turn = 0;

/**
 * Shows a file with its own settings, but for those that are `given`.
 * @param {Entry} entry
 * @param {URLSearchParams} given
 */
function showFile(entry, given) {
  chosen = entry;
  rename.value = given.get("name") ?? entry.name;
  label.value = given.get("label") ?? entry.label;
  nosniff.checked = given.has("nosniff");
  files.mark(entry);
  fill("#name", entry.name);
  fill("#size");
  refresh();
}

/** @param {Entry} entry */
function pick(entry) {
  isNewPick = true;
  showFile(entry, new URLSearchParams());
}

function openAddress() {
  const given = new URLSearchParams(location.search);
  isNewPick = false;
  reader = given.get("reader") ?? "";
  showFile(files.at(given.get("file"), given.get("name")), given);
}

/** The name, and what else differs from how the host would serve the file. */
function settings() {
  const query = new URLSearchParams({ name: rename.value });
  if (label.value !== chosen.label) query.set("label", label.value);
  if (nosniff.checked) query.set("nosniff", "1");
  return query;
}

function writeAddress() {
  const query = new URLSearchParams([["file", chosen.path ?? ""], ...settings()]);
  if (reader) query.set("reader", reader);
  const address = `?${query}`;
  if (isNewPick && address !== location.search) history.pushState(null, "", address);
  else history.replaceState(null, "", address);
}

async function refresh() {
  const mine = ++turn;
  const reveals = isNewPick;
  if (!chosen.path) {
    showInstead(chosen.problem, reveals);
    return;
  }
  writeAddress();
  isNewPick = false;
  report.setAttribute("aria-busy", "true");
  try {
    /** @type {import("./report.js").Report} */
    const answer = await call(`/api/report${chosen.path}?${settings()}`);
    if (mine !== turn) return;
    showReport(answer, reader, (picked) => {
      reader = picked;
      writeAddress();
    });
    fill("#size", `${answer.size.toLocaleString("en")} ${answer.size === 1 ? "byte" : "bytes"}`);
    fill("#problem");
    find("#progress", HTMLElement).hidden = true;
    report.hidden = false;
    report.setAttribute("aria-busy", "false");
    if (reveals) reveal();
  } catch (error) {
    if (mine === turn) showInstead(messageOf(error), reveals);
  }
}

/**
 * Puts a problem in the report's place or, if there is none, the sign of an upload.
 * @param {string | undefined} problem
 * @param {boolean} reveals
 */
function showInstead(problem, reveals) {
  fill("#problem", problem ?? "");
  find("#progress", HTMLElement).hidden = problem !== undefined;
  report.hidden = true;
  if (reveals) reveal();
}

/** On a narrow screen the results are below the list of files. On a wide one, a long list may scroll them away. */
function reveal() {
  const results = find(".results", HTMLElement);
  const { top } = results.getBoundingClientRect();
  if (top < 0 || top > innerHeight / 4) results.scrollIntoView();
}

/** @param {FileList | null} given */
function upload(given) {
  /** @param {Entry} entry */
  const onEnd = (entry) => {
    if (entry === chosen) refresh();
  };
  const entries = Array.from(given ?? [], (file) => files.upload(file, onEnd));
  if (entries.length > 0) pick(entries[0]);
}

function listen() {
  rename.addEventListener("input", refresh);
  label.addEventListener("input", refresh);
  nosniff.addEventListener("change", refresh);
  addEventListener("popstate", openAddress);
  chooser.addEventListener("change", () => {
    upload(chooser.files);
    chooser.value = ""; // So that choosing the same file again counts as a change.
  });
  // The whole window takes files: one dropped beside the target would be opened by the browser.
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type === "drop") upload(event.dataTransfer.files);
    });
  }
  // On a phone the headers would push the guard's verdict off the screen.
  const isNarrow = matchMedia("(width < 44rem)");
  const foldHeaders = () => {
    for (const details of document.querySelectorAll("details")) details.open = !isNarrow.matches;
  };
  isNarrow.addEventListener("change", foldHeaders);
  foldHeaders();
}

/** @param {import("./files.js").Setup} setup */
function begin(setup) {
  const { file, total, count } = setup.limits;
  fill(
    "#limits",
    `Kept in memory only: ${file} MiB a file, ${total} MiB or ${count} files in all. The oldest go first.`,
  );
  files = new Files(setup, pick);
  listen();
  openAddress();
}

call("/api/setup").then(begin, (error) => fill("#problem", messageOf(error)));
