// The types of the settings. Their defaults and their checks are in the policy.

import type { Key } from "./keys.js";

/**
 * The policy's settings, under the names that the proxy's routes use. An unknown key is an error.
 * The build takes the keys from the policy, so one that is not described here can still be set.
 */
export interface Settings extends Partial<Record<Key, unknown>> {
  /** `observe` only annotates, and `rewrite` is for origins that you trust. The default is `guard`. */
  mode?: "guard" | "observe" | "rewrite";
  /** Whose sniffing `Sniffed-Type` and `rewrite` follow, such as `whatwg` or `chromium`. */
  profile?: string;
  /** How many decoded bytes count. */
  window?: number;
  /** How long a head may be held back, such as `"500ms"`. */
  wait?: string;
  /** Whether to send `Sniffed-Type` and `Sniff-Status`. */
  annotate?: boolean;
  /** Whether `observe` and `rewrite` report the file's format too. */
  find_format?: boolean;
  /** What becomes of HTML and XML. */
  active?: "download" | "sandbox" | "text";
  /** More types to serve inline and **without a sandbox**. */
  trust_as_passive?: readonly string[];
  /** Passive types to serve as sandboxed downloads instead. */
  remove_passive?: readonly string[];
  /** The directives to send as `Content-Security-Policy`. The guard adds the sandbox itself. */
  security_policy?: string;
  /** Whether a file's extension counts, beside its label and its bytes. */
  names?: boolean;
  /** The charset of plain text and CSV that show none. */
  default_charset?: "utf-8" | "none";
  /** With `false`, every read loses its conditions, as a navigation always does. */
  revalidate?: boolean;
  /** Whether to ask the origin again for the start of a file, when a range or a HEAD does not show it. */
  probe?: boolean;
}
