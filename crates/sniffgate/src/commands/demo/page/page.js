// The demo's page: keeps the chosen file, its settings, the address and the report in step.

import { call, fill, find, messageOf } from "./dom.js";
import { Files } from "./files.js";
import { keepPlace, recall, remember } from "./memory.js";
import { markStale, showReport } from "./report.js";

/** @typedef {import("./files.js").Entry} Entry */

/** How often the page looks whether what it shows still holds. Another tab or a restart can change that. */
const CHECK_EVERY_MS = 2000;
/** A browser could not load a much longer address again. */
const MAX_ADDRESS = 8000;

const rename = find("#rename", HTMLInputElement);
const label = find("#label", HTMLInputElement);
const nosniff = find("#nosniff", HTMLInputElement);
const reset = find("#reset", HTMLButtonElement);
const chooser = find("#file", HTMLInputElement);
const report = find("#report", HTMLElement);
const problem = find("#problem", HTMLElement);
const progress = find("#progress", HTMLElement);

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
 * Which run of the demo gave the report that is shown, if one is. Its unguarded link is good for that run only.
 * @type {string | undefined}
 */
let reportedBy;
/** Whether a report is on its way. */
let isWaiting = false;
/**
 * Each file's edits, as a query. Once a file has a path, they are also remembered under that.
 * @type {Map<Entry, string>}
 */
const editsByFile = new Map();

/**
 * Shows a file with its own settings, but for those in the query `edits`.
 * @param {Entry} entry
 * @param {string} edits
 */
function showFile(entry, edits) {
  const given = new URLSearchParams(edits);
  chosen = entry;
  rename.value = given.get("name") ?? entry.name;
  label.value = given.get("label") ?? entry.label;
  nosniff.checked = given.has("nosniff");
  files.mark(entry);
  fill("#name", entry.name);
  fill("#size");
  return update();
}

/**
 * @param {Entry} entry
 * @returns {string}
 */
function editsOf(entry) {
  return editsByFile.get(entry) ?? (entry.path && recall(entry.path)) ?? "";
}

/** @param {Entry} entry */
function pick(entry) {
  isNewPick = true;
  showFile(entry, editsOf(entry));
}

function openAddress() {
  const given = new URLSearchParams(location.search);
  const entry = files.at(given.get("file"), given.get("name"));
  isNewPick = false;
  reader = given.get("reader") ?? "";
  return showFile(entry, given.get("file") === entry.path ? location.search : editsOf(entry));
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
  if (!chosen.path || address === location.search || address.length > MAX_ADDRESS) return;
  try {
    if (isNewPick) history.pushState(null, "", address);
    else history.replaceState(null, "", address);
  } catch {
    // Safari allows only so many changes a minute. The next check tries again.
  }
}

/** Takes in a change of the file or its settings. */
async function update() {
  const edits = settings();
  if (chosen.path) remember(chosen.path, `${edits}`);
  editsByFile.set(chosen, `${edits}`);
  reset.disabled = edits.size === 1 && rename.value === chosen.name;
  const reveals = isNewPick;
  writeAddress();
  if (chosen.path) isNewPick = false;
  fill("#problem");
  if ((await refresh()) && reveals) reveal();
}

/** Asks for the report, and shows it or what is in its way. Gives false if a newer request has taken over. */
async function refresh() {
  const mine = ++turn;
  isWaiting = false;
  progress.hidden = Boolean(chosen.path || chosen.problem);
  if (!chosen.path || chosen.problem) {
    showInstead(chosen.problem ?? "");
    return true;
  }
  isWaiting = true;
  markStale();
  try {
    /** @type {import("./report.js").Report} */
    const answer = await call(`/api/report${chosen.path}?${settings()}`);
    if (mine !== turn) return false;
    showReport(answer, reader, (picked) => {
      reader = picked;
      writeAddress();
    });
    fill("#size", `${answer.size.toLocaleString("en")} ${answer.size === 1 ? "byte" : "bytes"}`);
    fill("#problem");
    report.hidden = false;
    reportedBy = answer.run;
  } catch (error) {
    // The file may be gone, and then the list must say so too.
    await files.check().catch(() => {});
    if (mine !== turn) return false;
    showInstead(chosen.problem ?? messageOf(error));
  }
  isWaiting = false;
  return true;
}

/** @param {string} sentence Takes the report's place. */
function showInstead(sentence) {
  // A screen reader would read it out again.
  if (problem.textContent !== sentence) fill("#problem", sentence);
  fill("#size");
  report.hidden = true;
  reportedBy = undefined;
}

/** Renews what no longer holds: uploads go, the demo stops or starts anew, and a request that failed may now work. */
async function check() {
  const run = await files.check().catch(() => null);
  writeAddress();
  if (!isWaiting && (run !== reportedBy || chosen.problem)) refresh();
}

async function keepChecking() {
  if (!document.hidden) await check();
  setTimeout(keepChecking, CHECK_EVERY_MS);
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
    if (entry === chosen) update();
    else if (entry.path) remember(entry.path, editsOf(entry));
    // It may have pushed others out.
    return check();
  };
  const entries = Array.from(given ?? [], (file) => {
    // A file that is added again, perhaps with new bytes, keeps its edits.
    const earlier = files.lastUploadNamed(file.name);
    const entry = files.upload(file, onEnd);
    if (earlier) editsByFile.set(entry, editsOf(earlier));
    return entry;
  });
  if (entries.length > 0) pick(entries[0]);
}

function listen() {
  rename.addEventListener("input", update);
  label.addEventListener("input", update);
  nosniff.addEventListener("change", update);
  reset.addEventListener("click", () => showFile(chosen, ""));
  document.addEventListener("visibilitychange", check);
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
async function begin(setup) {
  const { file, total, count } = setup.limits;
  fill(
    "#limits",
    `Kept in memory only: ${file} MiB a file, ${total} MiB or ${count} files in all. The oldest go first.`,
  );
  files = new Files(setup, pick);
  listen();
  await openAddress();
  keepPlace();
  keepChecking();
}

function start() {
  call("/api/setup").then(begin, (error) => {
    showInstead(messageOf(error));
    setTimeout(start, CHECK_EVERY_MS);
  });
}

start();
