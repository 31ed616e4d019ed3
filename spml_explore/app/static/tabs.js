import { h, icon, isDark, isVoila, tabList } from "./dom.js";

const LOGO = `<svg viewBox="0 0 24 24"><path d="M5 17 11 6l8 8z" fill="none" stroke="#8a919c" stroke-width="1.5"/>
<circle cx="5" cy="17" r="3.2" fill="#2b7bd1"/><circle cx="11" cy="6" r="3.2" fill="#e69f00"/>
<circle cx="19" cy="14" r="3.2" fill="#009e73"/></svg>`;

function setDark(dark) {
  document.body.dataset.jpThemeLight = String(!dark);
}

function render({ model, el }) {
  const tabs = tabList("Questions", model.get("tabs"), (name) => {
    model.set("active", name);
    model.save_changes();
  });
  const showActive = () => tabs.select(model.get("active"));
  model.on("change:active", showActive);
  showActive();

  const logo = h("span.spml-logo", { "aria-hidden": "true" });
  logo.innerHTML = LOGO;
  const bar = h("nav.spml.spml-tabs", {}, h("span.spml-brand", {}, logo, "spml-explore"), tabs.element);
  // In JupyterLab the theme is JupyterLab's to set.
  if (isVoila()) {
    document.title = "spml-explore";
    const isChosen = new URLSearchParams(location.search).has("theme");
    if (!isChosen && matchMedia("(prefers-color-scheme: dark)").matches) setDark(true);
    const label = "Switch between light and dark";
    bar.append(h("button.spml-round", { "aria-label": label, title: label, onclick: () => setDark(!isDark()) }, icon("theme")));
  }
  el.append(bar);
}

export default { render };
