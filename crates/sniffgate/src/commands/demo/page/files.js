// The files to choose from: the samples, and this tab's uploads. The tab remembers both, with their edits.

import { call, element, fill, find, messageOf } from "./dom.js";
import { recall, remember } from "./memory.js";

/**
 * An upload has no `path` until it has arrived, and a `problem` if it never will or is gone.
 * @typedef {{ name: string, label: string, path?: string, lesson?: string, problem?: string }} Entry
 * @typedef {{ limits: Record<"file" | "total" | "count", number>, uploadLabel: string, samples: Entry[] }} Setup
 */

const GONE = "Gone. Old uploads make way for new ones, and none outlives the demo.";
const INTERRUPTED = "The page was closed before this had arrived.";

export class Files {
  /** @type {Setup} */
  #setup;
  /** @type {Entry[]} */
  #uploads = [];
  /** @type {Map<Entry, HTMLElement>} */
  #buttons = new Map();
  /** @type {(entry: Entry) => void} */
  #onPick;
  /** Uploads go one by one, so that together they do not outgrow the demo's memory. */
  #lastUpload = Promise.resolve();

  /**
   * @param {Setup} setup
   * @param {(entry: Entry) => void} onPick
   */
  constructor(setup, onPick) {
    this.#setup = setup;
    this.#onPick = onPick;
    fill("#samples", ...setup.samples.map((sample) => this.#button(sample)));
    // The demo does not list uploads, since their paths are their only secret.
    for (const entry of recall("uploads") ?? [])
      this.#add(entry.path ? entry : { problem: INTERRUPTED, ...entry });
  }

  /**
   * The file that an address names. One from another tab joins this tab's list.
   * @param {string | null} path
   * @param {string | null} name
   */
  at(path, name) {
    const known = [...this.#setup.samples, ...this.#uploads].find((entry) => entry.path === path);
    if (known || !path || !/^\/files\/\w[\w.-]{0,63}$/.test(path)) return known ?? this.#setup.samples[0];
    return this.#add({ name: name ?? "file", label: this.#setup.uploadLabel, path });
  }

  /** @param {string} name */
  lastUploadNamed(name) {
    return this.#uploads.filter((entry) => entry.name === name).at(-1);
  }

  /** @param {Entry} chosen */
  mark(chosen) {
    for (const [entry, button] of this.#buttons)
      button.setAttribute("aria-pressed", String(entry === chosen));
    // A long list scrolls by itself. `scrollIntoView` would move the page too.
    const list = find("#uploads", HTMLElement);
    const button = this.#buttons.get(chosen);
    if (button?.parentElement !== list) return;
    const { offsetTop: top, offsetHeight: height } = button;
    list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + height - list.clientHeight));
  }

  /**
   * Lists `file` at once, and calls `onEnd` when it has arrived or failed.
   * @param {File} file
   * @param {(entry: Entry) => Promise<void>} onEnd
   */
  upload(file, onEnd) {
    const entry = this.#add({ name: file.name, label: this.#setup.uploadLabel });
    this.#lastUpload = this.#lastUpload.then(async () => {
      try {
        const limit = this.#setup.limits.file;
        if (file.size > limit * 2 ** 20) throw new Error(`${file.name} is over ${limit} MiB.`);
        entry.path = (await call("/api/upload", file)).path;
      } catch (error) {
        entry.problem = messageOf(error);
      }
      this.#describe(entry);
      this.#remember();
      await onEnd(entry);
    });
    return entry;
  }

  /**
   * Asks the demo which uploads it has lost, and marks them.
   * @returns {Promise<string>} A word that is new at each start of the demo.
   */
  async check() {
    const kept = this.#uploads.filter((entry) => entry.path && !entry.problem);
    const query = new URLSearchParams(kept.map((entry) => ["file", entry.path ?? ""]));
    const { run, gone } = await call(`/api/state?${query}`);
    for (const entry of kept.filter((entry) => gone.includes(entry.path))) {
      entry.problem = GONE;
      this.#describe(entry);
      this.#remember();
    }
    return run;
  }

  /** @param {Entry} entry */
  #add(entry) {
    this.#uploads.push(entry);
    find("#uploads", HTMLElement).append(this.#button(entry));
    this.#remember();
    return entry;
  }

  /** @param {Entry} entry */
  #button(entry) {
    const button = element("button", { type: "button", onclick: () => this.#onPick(entry) });
    this.#buttons.set(entry, button);
    this.#describe(entry);
    return button;
  }

  /** @param {Entry} entry */
  #describe(entry) {
    const progress = entry.path ? "Uploaded" : "Uploading…";
    const trouble = entry.path ? "Gone" : "Not uploaded";
    const button = this.#buttons.get(entry);
    button?.setAttribute("value", entry.path ?? "");
    button?.replaceChildren(
      element("strong", { title: entry.name }, element("bdi", {}, entry.name)),
      entry.problem
        ? element("small", { className: "problem" }, trouble)
        : element("small", {}, entry.lesson ?? progress),
    );
  }

  #remember() {
    remember("uploads", this.#uploads);
  }
}
