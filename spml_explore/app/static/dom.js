// Strings among the children become text nodes, so a user's text stays text.
export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value === true) element.setAttribute(key, "");
    else if (value !== false && value != null) element.setAttribute(key, value);
  }
  element.append(...children.flat().filter((child) => child != null && child !== false));
  return element;
}

const ICONS = {
  play: "M8 5v14l11-7z",
  pause: "M6 5h4v14H6zM14 5h4v14h-4z",
  step: "M6 6v12l9-6zM16 6h2.5v12H16z",
  reset: "M18 6v12l-9-6zM5.5 6H8v12H5.5z",
  theme: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zm0 2v14a7 7 0 0 1 0-14z",
};

export function icon(name) {
  const holder = h("span.spml-icon", { "aria-hidden": "true" });
  holder.innerHTML = `<svg viewBox="0 0 24 24"><path fill-rule="evenodd" d="${ICONS[name]}"/></svg>`;
  return holder;
}

export const uniqueId = () => `spml-${Math.random().toString(36).slice(2)}`;
export const isVoila = () => "voila" in document.body.dataset;
export const isDark = () => document.body.dataset.jpThemeLight === "false";

// A row of tabs that the arrow keys move along.
export function tabList(label, entries, choose) {
  const buttons = entries.map(([name, text], index) =>
    h("button", {
      role: "tab",
      onclick: () => choose(name),
      onkeydown: ({ key }) => {
        const next = buttons.at((index + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0)) % buttons.length);
        if (next !== buttons[index]) next.focus(), next.click();
      },
    }, text),
  );
  const element = h("div", { role: "tablist", "aria-label": label }, buttons);
  const select = (chosen) =>
    entries.forEach(([name], index) => {
      buttons[index].setAttribute("aria-selected", name === chosen);
      buttons[index].tabIndex = name === chosen ? 0 : -1;
    });
  return { element, select };
}
