// The files to choose from: the samples, and this tab's uploads, which it remembers across a reload.

import { call, element, fill, find, messageOf } from "./dom.js";

/**
 * An upload has no `path` until it has arrived, and a `problem` if it never will.
 * @typedef {{ name: string, label: string, path?: string, lesson?: string, problem?: string }} Entry
 * @typedef {{ limits: Record<"file" | "total" | "count", number>, uploadLabel: string, samples: Entry[] }} Setup
 */

/** The demo does not list uploads, since their paths are their only secret. */
const STORAGE_KEY = "uploads";

export class Files {
  /** @type {Setup} */
  #setup;
  /** @type {Entry[]} */
  #uploads;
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
    this.#uploads = [];
    fill("#samples", ...setup.samples.map((sample) => this.#button(sample)));
    for (const entry of remembered()) this.#add(entry);
  }

  /**
   * The file that an address names. One from another tab joins this tab's list.
   * @param {string | null} path
   * @param {string | null} name
   */
  at(path, name) {
    const known = [...this.#setup.samples, ...this.#uploads].find((entry) => entry.path === path);
    if (known || !path || !/^\/files\/[\w.-]+$/.test(path)) return known ?? this.#setup.samples[0];
    return this.#add({ name: name ?? "file", label: this.#setup.uploadLabel, path });
  }

  /** @param {Entry} chosen */
  mark(chosen) {
    for (const [entry, button] of this.#buttons)
      button.setAttribute("aria-pressed", String(entry === chosen));
  }

  /**
   * Lists `file` at once, and calls `onEnd` when it has arrived or failed.
   * @param {File} file
   * @param {(entry: Entry) => void} onEnd
   */
  upload(file, onEnd) {
    const entry = this.#add({ name: file.name, label: this.#setup.uploadLabel });
    this.#lastUpload = this.#lastUpload.then(async () => {
      try {
        const limit = this.#setup.limits.file;
        if (file.size > limit * 2 ** 20) throw new Error(`${file.name} is over ${limit} MiB.`);
        entry.path = (await call("/api/upload", { method: "PUT", body: file })).file;
      } catch (error) {
        entry.problem = messageOf(error);
      }
      this.#describe(entry);
      this.#remember();
      onEnd(entry);
    });
    return entry;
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
    const state = entry.problem ?? entry.lesson ?? (entry.path ? "Uploaded" : "Uploading…");
    const button = this.#buttons.get(entry);
    button?.setAttribute("value", entry.path ?? "");
    button?.replaceChildren(
      element("strong", {}, element("bdi", {}, entry.name)),
      element("small", { className: entry.problem ? "problem" : "" }, state),
    );
  }

  #remember() {
    const kept = this.#uploads.filter((entry) => entry.path).slice(-this.#setup.limits.count);
    try {
      sessionStorage.setItem(STORAGE_KEY, JSON.stringify(kept));
    } catch {
      // Where storage is blocked, the address still holds the chosen file.
    }
  }
}

/** @returns {Entry[]} */
function remembered() {
  try {
    return JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "[]");
  } catch {
    return [];
  }
}
