// What a tab keeps across a reload. Where storage is blocked, the address still holds the chosen file and its edits.

import { find } from "./dom.js";

/**
 * @param {string} key
 * @param {unknown} value
 */
export function remember(key, value) {
  try {
    sessionStorage.setItem(key, JSON.stringify(value));
  } catch {
    // Blocked, or full.
  }
}

/**
 * @param {string} key
 * @returns {any} Null if there is nothing.
 */
export function recall(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/**
 * Goes back to where the reader was at this address, and notes that place whenever the page may be unloaded.
 * Call it once the report is there. The browser tries earlier, when the page is still too short.
 */
export function keepPlace() {
  const folds = ["#origin", "#guard"].map((card) => find(`${card} details`, HTMLDetailsElement));
  const place = recall("place");
  if (place?.address === location.search) {
    for (const [index, fold] of folds.entries()) fold.open = place.open[index];
    scrollTo(0, place.top);
  }
  const note = () =>
    remember("place", { address: location.search, top: scrollY, open: folds.map((fold) => fold.open) });
  addEventListener("pagehide", note);
  // A phone discards a tab in the background with no further event.
  document.addEventListener("visibilitychange", note);
}
