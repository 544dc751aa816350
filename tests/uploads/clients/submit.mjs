/** Sends a form as a page does, in Node or a browser, and gives the status. `file.body` is in base64. */
export async function submit({ url, method, fields, file }) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.append(name, value);
  const bytes = Uint8Array.from(atob(file.body), (character) => character.charCodeAt(0));
  form.append("file", new File([bytes], file.name, { type: file.label }));
  const response = await fetch(url, { method, body: form });
  await response.arrayBuffer();
  return response.status;
}
