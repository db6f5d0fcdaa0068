// Trying a threshold on the scores so far, before applying it.

import { chart } from "./charts.js";
import { api, clock, every, field, form, h, toast } from "./ui.js";

export function tuning({ path, signal, threshold, presets, live }) {
  const value = h("input", { name: "threshold", type: "number", min: 0.01, step: "any", value: threshold, required: true, oninput: preview });
  const verdict = h("p", { "aria-live": "polite" });
  const scores = chart(["score", "threshold"], { height: 110, top: 1.2, signal });

  async function preview() {
    const tried = Number(value.value);
    if (!(tried > 0) || !live()) return;
    const { alerts, series } = await api(`${path}/preview?threshold=${tried}`);
    if (tried !== Number(value.value)) return;
    scores.draw({ ...series, threshold: series.score.map(() => tried) }, alerts);
    const times = alerts.slice(0, 6).map((alert) => clock(alert.start_s)).join(", ");
    const count = `${alerts.length || "no"} alert${alerts.length > 1 ? "s" : ""}${times && `, at ${times}`}`;
    const text = series.score.length ? `So far, a threshold of ${tried} would have raised ${count}.` : "Once a wearer is monitored, this shows what a value would have done.";
    if (verdict.textContent !== text) verdict.textContent = text;
  }

  const apply = async (fields) => {
    await api(`${path}/settings`, "PATCH", { threshold: Number(fields.threshold) });
    toast(`The threshold is now ${fields.threshold}.`);
  };
  const preset = ([name, number]) =>
    h("button", { type: "button", title: `${name} sensitivity`, onclick: () => preview((value.value = number)) }, name);
  every(2000, signal, preview);
  return form("stack", apply,
    h("div.row", {}, field("Threshold", value), Object.entries(presets).map(preset)),
    h("div", {}, scores.element, verdict), h("button.primary", {}, "Apply"));
}
