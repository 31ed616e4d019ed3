import { h, uniqueId } from "./dom.js";

// Jupyter's websocket silently drops a message over 10 MiB.
const CHUNK_BYTES = 4_000_000;

function optionElements(options) {
  const groups = Map.groupBy(options, (option) => option.group);
  return [...groups].flatMap(([label, members]) => {
    const elements = members.map(({ value, label }) => h("option", { value }, label));
    return label ? h("optgroup", { label }, elements) : elements;
  });
}

// Setting an input while it is being typed in or dragged would fight the user.
function keepInStep(input, onChange) {
  let isEditing = false;
  input.addEventListener("input", () => (isEditing = true));
  input.addEventListener("blur", () => (isEditing = false));
  input.addEventListener("change", () => {
    isEditing = false;
    onChange();
  });
  return (value) => {
    if (!isEditing) input.value = value;
  };
}

function rangeControl({ id, set }, range, toValue, toPosition) {
  const input = h("input", { id, type: "range", ...range });
  const readout = h("span.spml-readout", { "aria-hidden": "true" });
  const follow = () => {
    readout.textContent = toValue(input.value);
    input.setAttribute("aria-valuetext", readout.textContent);
    input.style.setProperty("--filled", `${(100 * (input.value - range.min)) / (range.max - range.min)}%`);
  };
  input.addEventListener("input", follow);
  const move = keepInStep(input, () => set(toValue(input.value)));
  return { body: [readout, input], show: (value) => (move(toPosition(value)), follow()) };
}

function typedControl({ id, set }, attributes) {
  const input = h("input", { id, ...attributes });
  return { body: [input], show: keepInStep(input, () => set(input.value)) };
}

function searchBox({ id, name, send }, afterFinding = () => {}) {
  const list = h("datalist", { id: `${id}-list` });
  const input = h("input", { id, type: "text", list: list.id, placeholder: "Search…", autocomplete: "off" });
  input.addEventListener("input", () => send({ type: "search", name, query: input.value }));
  input.addEventListener("focus", () => input.select());
  const show = keepInStep(input, () => {
    send({ type: "find", name, query: input.value });
    afterFinding(input);
  });
  const offer = (options) => list.replaceChildren(...options.map(({ label }) => h("option", { value: label })));
  return { body: [input, list], show, offer };
}

async function sendFiles({ name, send, uploadLimit }, files) {
  const total = files.reduce((sum, file) => sum + file.size, 0);
  if (total > uploadLimit) {
    const sizes = `${Math.round(total / 1e6)} MB, over the limit of ${uploadLimit / 1e6} MB`;
    return send({ type: "error", message: `${files.map((f) => f.name).join(", ")}: ${sizes}. Try it gzipped.` });
  }
  const contents = await Promise.all(files.map((file) => file.arrayBuffer()));
  files.forEach(({ name: filename }, index) => {
    for (let start = 0; start === 0 || start < contents[index].byteLength; start += CHUNK_BYTES) {
      send({ type: "chunk", filename }, [contents[index].slice(start, start + CHUNK_BYTES)]);
    }
  });
  send({ type: "uploaded", name });
}

const BUILDERS = {
  slider: (c) => rangeControl(c, { min: c.min, max: c.max, step: c.step }, Number, Number),
  stops: (c) =>
    rangeControl(c, { min: 0, max: c.values.length - 1 }, (at) => c.values[at], (value) => c.values.indexOf(value)),
  number: (c) => typedControl(c, { type: "number", min: c.min, max: c.max, step: c.step }),
  text: (c) => typedControl(c, { type: "text", placeholder: c.hint, spellcheck: "false" }),
  search: searchBox,

  switch({ id, set }) {
    const input = h("input", { id, type: "checkbox", role: "switch", onchange: () => set(input.checked) });
    return { body: [input], show: (value) => (input.checked = value) };
  },

  choice({ id, set, options }) {
    const select = h("select", { id, onchange: () => set(select.value) }, optionElements(options));
    const note = h("p.spml-credit");
    const show = (value) => {
      select.value = value;
      if (select.selectedIndex < 0) select.selectedIndex = 0;
      note.title = note.textContent = options.find((option) => option.value === value)?.note ?? "";
    };
    return { body: [select, note], show, offer: (offered) => select.replaceChildren(...optionElements(offered)) };
  },

  search_many(control) {
    const { body, offer } = searchBox(control, (input) => (input.value = ""));
    const chips = h("div.spml-chips");
    const show = (picked) => {
      const without = (value) => picked.map((each) => each.value).filter((each) => each !== value);
      const chip = ({ value, label }) =>
        h("button.spml-chip", { "aria-label": `Remove ${label}`, onclick: () => control.set(without(value)) }, `${label} ×`);
      chips.replaceChildren(...picked.map(chip));
    };
    return { body: [...body, chips], show, offer };
  },

  form({ id, label, set }) {
    const rows = h("div.spml-questions", { id, role: "group", "aria-label": label });
    let fields = [];
    const submit = () => set(Object.fromEntries(fields.map(({ name, input }) => [name, input.value])));
    const offer = (questions) => {
      fields = questions.map(({ name, options, unanswered, note }) => {
        const choices = [{ value: "", label: unanswered }, ...options.map((value) => ({ value, label: value }))];
        const input = options.length
          ? h("select", { id: uniqueId() }, optionElements(choices))
          : h("input", { id: uniqueId(), type: "text", placeholder: unanswered });
        const row = h("div", {}, h("label", { for: input.id, title: name }, name), input, note && h("small", {}, note));
        return { name, input, row, show: keepInStep(input, submit) };
      });
      rows.replaceChildren(...fields.map(({ row }) => row));
    };
    const show = (answers) => fields.forEach(({ name, show }) => show(Object.hasOwn(answers, name) ? answers[name] : ""));
    return { body: [rows], show, offer };
  },

  upload(control) {
    // The invisible input covers the whole box, so that it takes dropped files by itself.
    const input = h("input", { id: control.id, type: "file", multiple: control.many });
    input.addEventListener("change", async () => {
      if (input.files.length) await sendFiles(control, [...input.files]);
      input.value = "";
    });
    const caption = h("span");
    const remove = h("button", { "aria-label": `Remove ${control.label}`, onclick: () => control.set([]) }, "×");
    const show = (names) => {
      caption.textContent = names.join(", ") || "Drop or choose a file";
      remove.hidden = !names.length;
    };
    return { body: [h("div.spml-drop", {}, input, caption, remove), h("p.spml-credit", {}, control.hint)], show };
  },
};

export function createControl(description, send, uploadLimit) {
  const { name, label, kind, help } = description;
  const id = uniqueId();
  const set = (value) => send({ type: "set", name, value });
  const { body, show, offer } = BUILDERS[kind]({ ...description, id, set, send, uploadLimit });
  const caption = kind === "form" ? null : h("label", { for: id }, label);
  const element = h(`div.spml-control.spml-${kind}`, { title: help, "data-setting": name, hidden: true }, caption, body);
  return { ...description, element, show, offer };
}
