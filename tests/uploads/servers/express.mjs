// `express.mjs LIBRARY PORT`: keeps every file that the library gives it. See `Application` in programs.py.

import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import express from "express";
import formidable from "formidable";
import multer from "multer";

const [library, port] = process.argv.slice(2);
const application = express();
process.chdir(mkdtempSync(`${tmpdir()}/uploads-`));

const record = (field, name, label, path) => ({ field, name, label, body: readFileSync(path, "latin1") });

function serveForms(parse) {
  const stored = [];
  let latest;
  application.get("/stored", (_, response) => response.json(stored.splice(0)));
  application.all("/upload", async (request, response) => {
    latest = response;
    stored.push(...(await parse(request, response)));
    response.end();
  });
  // On some forms, formidable throws where nobody can catch it.
  process.on("uncaughtException", () => latest.status(500).end());
}

async function parseWithMulter(request, response) {
  const parse = multer({ dest: "." }).any();
  await new Promise((resolve, reject) =>
    parse(request, response, (error) => (error ? reject(error) : resolve())),
  );
  return request.files.map((file) => record(file.fieldname, file.originalname, file.mimetype, file.path));
}

async function parseWithFormidable(request) {
  // formidable saves every labelled part. Of those without a name, an application uses only the ones in
  // its file fields, which the recipe lists.
  const filter = (part) => part.originalFilename !== null || ["file", "cv"].includes(part.name);
  const [, form] = await formidable({ uploadDir: ".", allowEmptyFiles: true, minFileSize: 0, filter }).parse(
    request,
  );
  return Object.entries(form).flatMap(([field, files]) =>
    files.map((file) => record(field, file.originalFilename, file.mimetype, file.filepath)),
  );
}

async function serveTus(version) {
  const { Server } = await import(`tus-server-${version}`);
  const { FileStore } = await import(`tus-store-${version}`);
  const tus = new Server({ path: "/upload", datastore: new FileStore({ directory: "." }) });
  application.use("/upload", (request, response) => {
    request.url = request.originalUrl;
    return tus.handle(request, response);
  });
  application.get("/stored", (_, response) => {
    const notes = readdirSync(".").filter((name) => name.endsWith(".json"));
    const stored = notes.flatMap((note) => {
      const { id, size, metadata } = JSON.parse(readFileSync(note));
      const file = record(null, metadata?.filename, metadata?.filetype, id);
      rmSync(note);
      // An upload that was created, and then got none of its bytes, is no file.
      return file.body === "" && size !== 0 ? [] : [file];
    });
    response.json(stored);
  });
}

const libraries = {
  multer: () => serveForms(parseWithMulter),
  formidable: () => serveForms(parseWithFormidable),
  tus1: () => serveTus(1),
  tus2: () => serveTus(2),
};
await libraries[library]();
application.listen(Number(port), "127.0.0.1");
