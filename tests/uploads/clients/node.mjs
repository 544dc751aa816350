// Node's clients. Each line of input is `[client, upload]` in JSON, and is answered with a status.

import { createInterface } from "node:readline";
import { Upload } from "tus-js-client";
import { submit } from "./submit.mjs";

function tus({ url, file, options }) {
  return new Promise((resolve, reject) => {
    new Upload(Buffer.from(file.body, "base64"), {
      endpoint: url,
      metadata: { filename: file.name, filetype: file.label },
      retryDelays: [],
      onSuccess: () => resolve(200),
      onError: (error) =>
        error.originalResponse ? resolve(error.originalResponse.getStatus()) : reject(error),
      ...options,
    }).start();
  });
}

for await (const line of createInterface({ input: process.stdin })) {
  const [client, upload] = JSON.parse(line);
  console.log(await { submit, tus }[client](upload).catch((error) => `${error} (${error.cause})`));
}
