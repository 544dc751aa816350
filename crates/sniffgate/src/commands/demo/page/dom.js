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

/**
 * @param {string} url
 * @param {RequestInit} [options]
 */
export async function call(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error(
      `No answer. Is the demo still running${options?.body ? ", and is that a readable file" : ""}?`,
    );
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
