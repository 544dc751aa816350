// Makes one function of a real WebAssembly module trap, as a panic in it would.

const [IMPORTS, EXPORTS, CODE] = [2, 7, 10];
const [UNREACHABLE, END] = [0x00, 0x0b];

/** A copy of `original` in which the exported function `name` traps at once. */
export function withTrap(original, name) {
  const bytes = Buffer.from(original);
  let at = 8;
  const number = () => {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      value += (bytes[at] & 0x7f) * 2 ** shift;
      if (bytes[at++] < 0x80) return value;
    }
  };
  const take = () => {
    const length = number();
    at += length;
    return bytes.subarray(at - length, at);
  };

  // Functions are numbered with the imported ones first. Our modules import nothing else.
  let imported = 0;
  let index;
  while (at < bytes.length) {
    const section = number();
    const end = number() + at;
    const count = number();
    if (section === IMPORTS) imported = count;
    for (let item = 0; item < count && section === EXPORTS; item++) {
      const [exported, _kind, exportedIndex] = [take().toString(), number(), number()];
      if (exported === name) index = exportedIndex;
    }
    for (let item = 0; item < count && section === CODE; item++) {
      const body = take();
      if (imported + item !== index) continue;
      // The first zero says that there are no locals.
      body.fill(UNREACHABLE).fill(END, body.length - 1);
      return bytes;
    }
    at = end;
  }
  throw new Error(`the module exports no ${name}`);
}
