// Which runtime this is, as its entry point tells.

export const runtime = {
  /** workerd sends a decoded body in its `Content-Encoding` again. The others send the bytes that they read. */
  isWorkerd: false,
};
