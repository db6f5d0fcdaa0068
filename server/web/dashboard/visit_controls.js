// Controls that the pages of studies and visits share.

import { api, form, guarded, h } from "./ui.js";

/** A list of [value, label]. Unlike an object, it keeps its order when the values are numbers. */
export const picker = (attributes, options, chosen) =>
  h("select", attributes, options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)));
export const text = (name, value, maxlength, attributes) => h("input", { name, value, maxlength, autocomplete: "off", ...attributes });
export const number = (name, value, min, max, attributes) => h("input", { name, value, min, max, type: "number", step: "any", ...attributes });

/** A card that is closed at first. It is built when opened, so that a participant never meets what is in it. */
export function fold(title, build) {
  const element = h("details.card", {}, h("summary", {}, title));
  element.addEventListener("toggle", guarded(async () => element.append(h("div.stack", {}, await build()))), { once: true });
  return element;
}

/** The SSQ. What has been ticked is kept under `key`, in this tab, until `save` has taken it. */
export async function questionnaire(key, save, given = []) {
  const { items, answers } = await api("/questionnaires/ssq");
  const ticked = JSON.parse(sessionStorage.getItem(key) ?? JSON.stringify(given));
  const item = (name, index) => h("div.item", { role: "radiogroup", "aria-label": name }, h("span", {}, name),
    answers.map((answer, value) => h("label", {}, h("input", {
      type: "radio", name: `item${index}`, value, required: true, checked: ticked[index] === value,
      onchange() {
        ticked[index] = value;
        sessionStorage.setItem(key, JSON.stringify(ticked));
      },
    }), answer)));
  const submit = async () => {
    await save(ticked);
    sessionStorage.removeItem(key);
  };
  return form("stack", submit, h("div", {}, items.map(item)), h("button.primary", {}, "Save answers"));
}
