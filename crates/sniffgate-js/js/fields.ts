// Header fields on their way to and from the policy. `src/fields.rs` is the other side.

const NOT_ASCII = /\P{ASCII}/u;

/** Fetch gives a header value one character for each byte, as the policy does. workerd reads it as UTF-8. */
const ARE_VALUES_UTF8 = (() => {
  try {
    return new Headers({ test: "\u0100" }).has("test");
  } catch {
    return false;
  }
})();

/** A line for each name and each value. */
export function writeFields(headers: Headers): string {
  let text = "";
  for (const [name, value] of headers) text += `${name}\n${value}\n`;
  if (!ARE_VALUES_UTF8 || !NOT_ASCII.test(text)) return text;
  return Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("");
}

/** Makes the policy's edits, each of which is three lines: a method, a name and a value. */
export function applyEdits(edits: string, headers: Headers): Headers {
  const lines = (ARE_VALUES_UTF8 && NOT_ASCII.test(edits) ? decodeUtf8(edits) : edits).split("\n");
  for (let at = 0; at + 2 < lines.length; at += 3) {
    const [method, name, value] = lines.slice(at, at + 3);
    if (method === "delete") headers.delete(name);
    else headers[method as "set" | "append"](name, value);
  }
  return headers;
}

function decodeUtf8(bytes: string): string {
  return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
}
