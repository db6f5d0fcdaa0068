// One station, live.

import { chart, swayPlot } from "./charts.js";
import { eventItems } from "./events.js";
import { drawTile } from "./tile.js";
import { tuning } from "./tuning.js";
import { api, card, choice, clock, every, field, form, h, show, toast } from "./ui.js";

const SHOWN = 900; // statuses: 90 s while scoring
export const MODES = {
  adapt: "Adapt the ride", alert: "Alert only", observe: "Observe only", fixed: "Fixed slowdown", on_off: "On/off threshold",
};

/** Hands on each status, and null while the socket is down or silent. */
export function listen(id, signal, take) {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/v1/stations/${id}/live`);
  let watchdog = setTimeout(lost, 3000);
  function end() {
    clearTimeout(watchdog);
    signal.removeEventListener("abort", end);
    socket.onmessage = socket.onclose = null;
    if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
    else socket.close();
  }
  function lost() {
    end();
    take(null);
    setTimeout(() => signal.aborted || listen(id, signal, take), 1000);
  }
  socket.onclose = lost;
  socket.onmessage = ({ data }) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(lost, 3000);
    const message = JSON.parse(data);
    if (message.type === "status") take(message);
  };
  signal.addEventListener("abort", end);
}

function entries(path) {
  const entry = (label, attributes, verb, send, done) => form("row", async ({ value }, element) => {
    await send(value);
    element.reset();
    toast(done);
  }, field(label, h("input", { name: "value", required: true, autocomplete: "off", ...attributes })), h("button", {}, verb));
  return h("div.stack", {},
    entry("Participant", { maxlength: 100 }, "Name", (participant) => api(`${path}/participant`, "PUT", { participant }), "Participant named."),
    entry("Rating, 0 to 20", { type: "number", min: 0, max: 20 }, "Rate", (fms) => api(`${path}/reports`, "POST", { fms: Number(fms) }), "Rating noted."),
    entry("Mark", { maxlength: 500 }, "Add", (text) => api(`${path}/marks`, "POST", { text }), "Mark added."));
}

export async function station({ id, signal }) {
  const path = `/stations/${id}`;
  let [status, settings, presets] = await Promise.all([api(path), api(`${path}/settings`), api("/sensitivities")]);
  const series = { station_time_s: [], score: [], threshold: [], loss: [], speed: [] };
  const label = (time) => (time > -1 ? "now" : `−${clock(-time)}`);
  const charts = [[["score", "threshold"], 170, 1.2], [["loss"], 95, 0], [["speed"], 95, 1.05]]
    .map(([names, height, top]) => chart(names, { height, top, signal, label }));
  const [tile, log, sway] = [h("section"), h("ol.log", { tabindex: 0, "aria-label": "Events" }), swayPlot()];
  const cancel = h("button", { onclick: () => api(`${path}/calibration`, "DELETE") }, "Cancel calibration");
  const mode = choice({ onchange: () => api(`${path}/settings`, "PATCH", { mode: mode.value }).finally(refresh) }, MODES);
  const speeds = Object.fromEntries([1, 0.8, 0.6, 0.4, 0.2].map((speed) => [speed.toFixed(1), `Hold at ${100 * speed}%`]));
  const override = choice({ onchange: () => api(`${path}/override`, "PUT", { speed: Number(override.value) || null }) }, { "": "Automatic", ...speeds });
  const refresh = async () => (mode.value = (settings = await api(`${path}/settings`)).mode);
  mode.value = settings.mode;

  listen(id, signal, (next) => {
    status = next;
    if (performance.now() / 1000 - series.station_time_s.at(-1) < 0.07) return; // a burst would push the rest out
    const values = { ...next, speed: next?.comfort.speed, station_time_s: performance.now() / 1000 };
    for (const [name, list] of Object.entries(series)) if (list.push(values[name] ?? null) > SHOWN) list.shift();
  });
  every(150, signal, async () => {
    drawTile(tile, id, status, { detailed: true });
    cancel.disabled = status?.state !== "calibrating";
    const now = performance.now() / 1000;
    for (const each of charts) each.draw({ ...series, station_time_s: series.station_time_s.map((time) => time - now) });
  });
  every(200, signal, async () => {
    const trace = status && (await api(`${path}/trace`));
    const live = status?.signals[status.steering]?.ok;
    sway.draw({ ...trace, sway_mm: live ? trace.sway_mm : [] });
    if (!trace) return;
    show(log, eventItems(trace.events));
    if (document.activeElement !== override) override.value = trace.override?.toFixed(1) ?? "";
  });

  return [
    h("div.row", {}, h("h1", {}, h("a", { href: "#/" }, "Stations"), ` / ${id}`),
      h("button", { onclick: () => api(`${path}/calibration`, "POST") }, "Calibrate"), cancel,
      h("button.primary", { onclick: () => api(`${path}/wearer`, "POST", {}) }, "New wearer")),
    tile,
    h("div.split", {},
      card("Sway", sway.element, h("p.soft", {}, "The last 8 s. The dashed ellipse held 95% of the baseline.")),
      card("Evidence and command", ...charts.map((each) => each.element))),
    h("div.columns", {},
      card("Threshold", tuning({ path, signal, threshold: settings.threshold, presets, live: () => status })),
      card("Wearer", entries(path), h("p"), h("div.row", {}, field("Mode", mode), field("Speed", override))),
      card("Events", log)),
  ];
}
