// Finding and making elements, and calling the demo. Text always goes in as text nodes, never as markup.

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 */
export function find(selector, kind) {
  const found = document.querySelector(selector);
  if (found instanceof kind) return found;
  throw new Error(`The page has no ${selector}.`);
}

/**
 * @param {string} selector
 * @param {(Node | string)[]} children
 */
export function fill(selector, ...children) {
  find(selector, HTMLElement).replaceChildren(...children);
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElement}
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** The demo gives a connection 30 seconds, so only an upload can rightly take long. */
const PATIENCE_MS = { answer: 10_000, upload: 35_000 };

/**
 * Gives the demo's answer, or throws an error with a sentence for the user.
 * @param {string} url
 * @param {File} [file] To upload.
 */
export async function call(url, file) {
  const noAnswer = () => {
    throw new Error(`No answer. Is the demo still running${file ? ", and is that a readable file" : ""}?`);
  };
  const signal = AbortSignal.timeout(file ? PATIENCE_MS.upload : PATIENCE_MS.answer);
  const response = await fetch(url, { method: file ? "PUT" : "GET", body: file, signal }).catch(noAnswer);
  if (response.ok) return response.json().catch(noAnswer);
  if ([414, 431].includes(response.status)) throw new Error("The name or the label is far too long.");
  const reason = await response.text().catch(noAnswer);
  throw new Error(reason.trim() || `The demo answered with status ${response.status}.`);
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
