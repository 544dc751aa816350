// Names a file's format from its first bytes.

import * as policy from "./policy.js";

/** A file format. */
export interface Format {
  /** The type to serve it under, such as `image/png`. */
  type: string;
  /** What to call it in a message, such as `PNG image`. */
  name: string;
  /** Its usual extension, without the dot. */
  extension: string;
  /** What it is for, such as `image`, `archive` or `program`. */
  family: string;
}

/**
 * The format that a file's bytes prove or suggest. Text, HTML included, has none.
 *
 * @param bytes The file, or at least its first 8 KiB.
 * @param fileName Tells formats apart that share a container, such as DOCX and ZIP. It never overrules the bytes.
 */
export function identify(bytes: ArrayBuffer | ArrayBufferView, fileName?: string): Format | undefined {
  const found = policy.identify(view(bytes).subarray(0, policy.identifyWindow()), fileName);
  if (found === undefined) return undefined;
  const [type, name, extension, family] = found.split("\n");
  return { type, name, extension, family };
}

function view(bytes: ArrayBuffer | ArrayBufferView): Uint8Array {
  if (ArrayBuffer.isView(bytes)) return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (bytes instanceof ArrayBuffer) return new Uint8Array(bytes);
  throw new TypeError("identify takes a file's bytes, as an ArrayBuffer or a view of one");
}
