// The script of the site's page: each way in which a page can use a URL. `window.use` tries one.

const add = (tag, properties, parent = document.body) =>
  parent.appendChild(Object.assign(document.createElement(tag), properties));

const next = (target, name = "load") =>
  new Promise((resolve, reject) => {
    target.addEventListener(name, resolve);
    target.addEventListener("error", (event) => {
      event.preventDefault();
      reject(`refused before ${name}`);
    });
  });

function need(isRight, problem) {
  if (!isRight) throw problem;
}

// The ids of the hostile uploads that ran.
const ran = new Set();
const note = (event) => ran.add(event.data);
addEventListener("message", note);

const work = (url) => next(Object.assign(new Worker(url), { onmessage: note }), "message");

async function seek(tag, src) {
  const player = add(tag, { muted: true, preload: "auto", src });
  await next(player, "loadedmetadata");
  const target = player.duration * 0.75;
  player.currentTime = target;
  await next(player, "seeked");
  need(player.currentTime > target * 0.6, `a seek to ${target} landed at ${player.currentTime}`);
}

async function picture(properties) {
  const image = add("img", properties);
  await next(image);
  need(image.naturalWidth > 0, "no width");
}

const ways = {
  img: (src) => picture({ src }),
  cors_img: (src) => picture({ crossOrigin: "anonymous", src }),
  audio: (src) => seek("audio", src),
  video: (src) => seek("video", src),
  font: (url) => new FontFace("upload", `url(${url})`).load(),
  async stylesheet(href) {
    await next(add("link", { rel: "stylesheet", href }));
    need(getComputedStyle(document.getElementById("probe")).width === "123px", "not applied");
  },
  async track(src) {
    const element = add("track", { src, default: true }, add("video", { crossOrigin: "anonymous" }));
    element.track.mode = "hidden";
    await next(element);
    need(element.track.cues[0]?.text === "Grüße", "wrong cue");
  },
  async json_module(url) {
    need((await import(url, { with: { type: "json" } })).default.name === "Zoë", "wrong value");
  },
  fetch_json: async (url) => need((await (await fetch(url)).json()).name === "Zoë", "wrong value"),
  fetch_wasm: async (url) =>
    need(WebAssembly.validate(await (await fetch(url)).arrayBuffer()), "wrong bytes"),
  manifest: (href) => add("link", { rel: "manifest", href }, document.head),

  script: (src) => next(add("script", { src })),
  module: (url) => import(url),
  worker: (url) => work(url),
  importScripts: (url) => work(`/importer.js?${encodeURIComponent(url)}`),
  async service_worker(url, id) {
    const registration = await navigator.serviceWorker.register(url);
    ran.add(id);
    await registration.unregister();
  },
  async wasm_module(url, id) {
    if ((await import(url)).answer() === 42) ran.add(id);
  },
  async wasm_streaming(url, id) {
    const { instance } = await WebAssembly.instantiateStreaming(fetch(url));
    if (instance.exports.answer() === 42) ran.add(id);
  },
  iframe: (src) => add("iframe", { src, width: 600, height: 400 }),
  post(action, id) {
    add("iframe", { name: `frame-${id}` });
    add("form", { action, method: "post", target: `frame-${id}` }).submit();
  },
  embed: (src, _id, type) => add("embed", { type, src, width: 20, height: 20 }),
  object: (data, _id, type) => add("object", { type, data, width: 20, height: 20 }),
};

// Gives "ok", or the reason that it did not work.
window.use = async (way, ...details) => {
  try {
    const late = new Promise((_, reject) => setTimeout(reject, 10000, "not in time"));
    await Promise.race([ways[way](...details), late]);
    return "ok";
  } catch (problem) {
    return String(problem).slice(0, 200);
  }
};
window.whatRan = () => [...ran];
