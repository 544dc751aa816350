// Runs in Firefox's own window. Opens a URL in the first tab and answers with [outcome, type].
// biome-ignore lint/complexity/noArguments: Marionette runs this file as the body of a function.
const [url, timeout, done] = arguments;
const { Downloads } = ChromeUtils.importESModule("resource://gre/modules/Downloads.sys.mjs");
const { STATE_IS_NETWORK, STATE_START, STATE_STOP } = Ci.nsIWebProgressListener;
const browser = gBrowser.tabs[0].linkedBrowser;
const currentPage = () => browser.browsingContext.currentWindowGlobal;

let started = false;
let stoppedAt = 0;
let undecodable = false;
const listener = {
  onStateChange(source, progress, _request, flags, status) {
    if (source !== browser || !progress.isTopLevel || !(flags & STATE_IS_NETWORK)) return;
    if (flags & STATE_START) [started, stoppedAt] = [true, 0];
    if (flags & STATE_STOP && started) stoppedAt = Date.now();
    undecodable ||= status === Cr.NS_ERROR_INVALID_CONTENT_ENCODING; // An error page is on its way.
  },
};

async function navigate() {
  for (const tab of gBrowser.tabs.slice(1)) gBrowser.removeTab(tab); // A saved PDF opens a tab.
  const downloads = await Downloads.getList(Downloads.ALL);
  const before = currentPage()?.innerWindowId;
  const deadline = Date.now() + timeout;
  browser.loadURI(Services.io.newURI(url), {
    triggeringPrincipal: Services.scriptSecurityManager.getSystemPrincipal(),
  });
  for (;;) {
    const saved = (await downloads.getAll()).find((download) => download.source.url === url);
    if (saved) {
      await downloads.remove(saved);
      return ["saved", saved.contentType || null];
    }
    const page = currentPage();
    const shown = page && page.innerWindowId !== before ? page.documentURI.spec : "";
    const late = Date.now() > deadline;
    if ((stoppedAt || late) && /^about:.*error/.test(shown)) return ["error", null];
    if ((stoppedAt || late) && shown === url && !undecodable) return ["shown", browser.documentContentType];
    if (late || (stoppedAt && Date.now() > stoppedAt + 3000)) return ["error", null];
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
}

gBrowser.addTabsProgressListener(listener);
navigate()
  .finally(() => gBrowser.removeTabsProgressListener(listener))
  .then(done, (problem) => done(String(problem)));
