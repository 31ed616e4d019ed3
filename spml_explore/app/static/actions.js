import { h, isVoila } from "./dom.js";

function saveFile(filename, bytes) {
  const href = URL.createObjectURL(new Blob([bytes]));
  h("a", { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// How it works, Copy as Python, Share and Download. Each opens the one dialog.
export function createActions(outline, send) {
  const dialog = h("dialog.spml-dialog", { onclick: ({ target }) => target === dialog && dialog.close() });
  let parts = {};

  function open(title, ...body) {
    const close = h("button.spml-round", { "aria-label": "Close", onclick: () => dialog.close() }, "×");
    dialog.setAttribute("aria-label", title);
    dialog.replaceChildren(h("div", {}, h("header", {}, h("h2", {}, title), close), body));
    if (!dialog.open) dialog.showModal();
  }

  function openCopyable(title, remark, text) {
    const block = h("pre", { tabindex: 0 }, text);
    // Without a secure page there is no clipboard, so the text is selected as well.
    const copy = h("button.spml-solid", {
      onclick: async () => {
        getSelection().selectAllChildren(block);
        try {
          await navigator.clipboard.writeText(text);
          copy.textContent = "Copied";
        } catch {
          copy.textContent = "Selected: now copy it";
        }
      },
    }, "Copy");
    open(title, h("p", {}, remark), block, copy);
  }

  function explain() {
    const prose = h("div.spml-prose");
    prose.innerHTML = outline.howItWorks;
    open("How it works", prose);
  }

  function share() {
    const { query, binder, lacksData } = parts.link;
    const address = isVoila() && (binder ?? `${location.origin}${location.pathname}?${query}`);
    const what = address ? "This link opens" : "In a notebook, this opens";
    const caveat = lacksData ? " Your own data does not travel with it." : "";
    const code = `from spml_explore.app import Dashboard\n\nDashboard(link="?${query}")`;
    openCopyable("Share", `${what} the same tab with the same settings.${caveat}`, address || code);
  }

  function listDownloads() {
    const request = (filename) => () => (send({ type: "download", filename }), dialog.close());
    const files = parts.downloads.map((name) => h("button.spml-file", { onclick: request(name) }, name));
    open("Download", h("div.spml-files", {}, files));
  }

  const action = (label, onclick) => h("button.spml-quiet", { onclick }, label);
  const download = action("Download", listDownloads);
  const element = h("div.spml-actions", {},
    action("How it works", explain),
    action("Copy as Python", () => send({ type: "python" })),
    action("Share", share),
    download, dialog,
  );

  return {
    element,
    show(latest) {
      parts = latest;
      download.hidden = !parts.downloads?.length;
    },
    receive(message, buffers) {
      if (message.type === "download") saveFile(message.filename, buffers[0]);
      if (message.type === "python") openCopyable("Copy as Python", "These lines reproduce what is on screen.", message.code);
    },
  };
}
