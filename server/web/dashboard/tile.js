// A station at a glance. Each state has its own word, sign and look, so that colour is never the only signal.

import { figures, h, percent, show } from "./ui.js";

const WORDS = {
  idle: "○ Idle", calibrating: "◔ Calibrating", paused: "‖ Paused", fault: "✕ Fault",
  normal: "✓ Steady", elevated: "△ Elevated", alert: "▲ Alert",
};
const VITALS = { ecg: "Heart rate", heart_rate: "Heart rate", eda: "Skin conductance", eeg: "EEG amplitude" };

function chips(status) {
  const signals = Object.entries(status.signals).map(([name, { ok, rate_hz, battery, dropped, reason }]) => {
    const facts = [rate_hz && `${Math.round(rate_hz)} Hz`, battery != null && `battery ${percent(battery)}`, dropped && `${dropped} dropped`, ok && reason];
    return ok ? h("span.chip", {}, [`✓ ${name}`, ...facts.filter(Boolean)].join(" · ")) : h("span.chip.bad", { title: reason }, `✕ ${name}: no signal`);
  });
  return h("div.chips", {}, signals,
    status.suggest_break && h("span.chip.bad", {}, "Suggest a break"),
    status.recording_error ? h("span.chip.bad", {}, status.recording_error) : status.session && h("span.chip", {}, "● recording"),
    status.simulated && h("span.chip", {}, "simulated wearer"));
}

function details({ comfort, estimate, physiology }) {
  const change = (pct) => (pct == null ? "" : ` (${pct < 0 ? "−" : "+"}${Math.abs(pct).toFixed(0)}%)`);
  return [
    ["Turn rate", percent(comfort.turn)],
    ["Vignette", percent(comfort.vignette)],
    estimate && ["Estimated sickness, of 20 (80% interval)", `${estimate.fms.toFixed(0)} (${estimate.low.toFixed(0)}–${estimate.high.toFixed(0)})`],
    ...Object.entries(physiology).map(([name, vital]) => [VITALS[name], `${vital.value.toPrecision(3)}${change(vital.change_pct)}`]),
  ];
}

/** Fills `element`. With no status, nothing that was known before is left standing. */
export function drawTile(element, id, status, { detailed = false } = {}) {
  const look = !status ? "fault" : status.state === "paused" && status.alerting ? "alert" : status.level ?? status.state;
  element.className = `card tile ${look}`;
  show(element,
    h("div.name", {}, id, h("span.soft", {}, status?.participant)),
    h("div.word", {}, status ? WORDS[look] : "✕ No connection"),
    h("div.reason", {}, status ? status.reason ?? status.why : "The service cannot be reached."),
    status?.progress != null && h("progress", { value: status.progress.toFixed(2), "aria-label": "Calibration" }),
    status && figures([
      ["Speed", percent(status.comfort.speed)],
      ["Score / threshold", `${status.score?.toFixed(2) ?? "–"} / ${status.threshold}`],
      ...(detailed ? details(status) : []),
    ]),
    status && chips(status));
}
