// One recording: its timeline, its exports, and corrections to whose it is.

import { chart } from "./charts.js";
import { eventItems } from "./events.js";
import { remarks } from "./history.js";
import { tuning } from "./tuning.js";
import { api, card, clock, every, field, figures, form, h, percent, show, sure, toast, when } from "./ui.js";

function alertSpans({ events, duration_s }) {
  const changes = events.filter((event) => event.kind === "alert");
  return changes.flatMap((event, index) =>
    event.value ? [{ start_s: event.station_time_s, end_s: changes[index + 1]?.station_time_s ?? duration_s }] : []);
}

const summary = (whole) => [
  h("h2", {}, `${when(whole.started_utc)} · ${whole.station}`),
  figures([
    ["Length", clock(whole.duration_s)], ["Scored", clock(whole.scored_s)], ["Slowed", clock(whole.slowed_s)],
    ["Highest rating", whole.peak_fms ?? "–"], ["Alerts", whole.alerts], ["Lowest speed", percent(whole.lowest_speed)],
  ]),
  h("div.chips", {}, remarks(whole)),
  !whole.ending && h("p", {}, "This is still being recorded. ", h("a", { href: `#/station/${whole.station}` }, "Go to the station")),
  whole.ending === "cut_off" && h("p", {}, "The service stopped during this recording, so its end may be missing."),
];

function assumedPart({ assumed_from_s, participant }, path, refresh) {
  const settle = async (same, name) => {
    const part = `the part from ${clock(assumed_from_s)}`;
    if (!same && !(await sure(`Make ${part} a recording of its own? They cannot be joined again.`, "Yes, split"))) return;
    await api(`${path}/identity`, "POST", { same, participant: name });
    toast(same ? "Confirmed." : `History now has ${part} as its own recording.`);
    await refresh();
  };
  return h("div.stack", {},
    h("p", {}, `From ${clock(assumed_from_s)}, the wearer was only assumed to be ${participant ?? "the same person"}. Until you say, that part counts for nobody.`),
    form("row", ({ other }) => settle(false, other), h("button", { type: "button", onclick: () => settle(true) }, "Same person"),
      field("Or someone else, named", h("input", { name: "other", maxlength: 100, autocomplete: "off" })), h("button", {}, "Split off")));
}

export async function recording({ id, signal, reload }) {
  const path = `/sessions/${id}`;
  let [whole, zoomed] = [await api(path), false];
  const threshold = await tuning({ path, signal });
  const rated = !whole.ending || whole.series.estimate_fms.some((value) => value != null);
  const plot = ({ series }) => charts.forEach((each) => each.draw(series, alertSpans(whole)));
  const zoom = async (from_s, to_s) => plot((zoomed = await api(`${path}?${new URLSearchParams({ from_s, to_s })}`)));
  const charts = [[["score", "threshold"], 200, 1.2], [["loss"], 100, 0], [["speed"], 100, 1.05], ...(rated ? [[["estimate_fms"], 100, 20]] : [])]
    .map(([names, height, top]) => chart(names, { height, top, signal, onZoom: zoom }));
  const [title, facts, assumed, log] = [h("span"), h("section.card.stack"), h("div"), h("ol.log", { tabindex: 0, "aria-label": "Events" })];
  const name = h("input", { name: "participant", value: whole.participant, maxlength: 100, autocomplete: "off", placeholder: "Nobody" });

  function draw() {
    show(title, ` / ${whole.participant ?? "Unnamed"}`);
    show(facts, summary(whole));
    show(assumed, whole.assumed_from_s != null && assumedPart(whole, path, refresh));
    show(log, eventItems(whole.events));
    plot(zoomed || whole);
  }

  async function refresh() {
    const next = await api(path).catch((error) => (error.status === 404 && !signal.aborted ? reload() : Promise.reject(error)));
    if (signal.aborted || JSON.stringify(next) === JSON.stringify(whole)) return;
    if (next.participant !== whole.participant) name.value = next.participant ?? "";
    whole = next;
    draw();
    await threshold.preview();
  }

  const rename = async ({ participant }) => {
    const corrected = await api(path, "PATCH", { participant });
    toast(`This is now ${corrected.participant ?? "nobody"}'s recording.`);
    await refresh();
  };
  const erase = async () => {
    if (!(await sure("Erase this recording? This cannot be undone.", "Yes, erase"))) return;
    await api(path, "DELETE");
    location.hash = "#/history";
  };
  // Asking first keeps the dashboard, and its alarms, on the screen if the recording has gone.
  const download = (tag, file, label) => h(tag, { href: `/v1${path}/${file}`, onclick: async (event) => {
    event.preventDefault();
    await api(path);
    location.assign(event.target.href);
  } }, label);
  const seconds = (key, value) => h("input", { name: key, type: "number", step: "any", value, required: true });

  draw();
  threshold.follow(whole.series.threshold.at(-1) ?? 1);
  every(4000, signal, refresh);
  return [
    h("div.row", {}, h("h1", {}, h("a", { href: "#/history" }, "History"), title),
      h("button.danger", { onclick: erase }, "Erase"), download("a.button", "sway.csv", "Sway CSV"), download("a.button.primary", "export.zip", "Export all")),
    h("div.columns", {}, facts, card("Whose it is", form("row", rename, field("Participant", name), h("button", {}, "Correct")), assumed)),
    card("Timeline", h("p.soft", {}, "Alerts are shaded. Drag across a chart to zoom in."), ...charts.map((each) => each.element),
      form("row", ({ from_s, to_s }) => zoom(from_s, to_s), field("From, s", seconds("from_s", 0)), field("To, s", seconds("to_s", Math.ceil(whole.duration_s))),
        h("button", {}, "Zoom"), h("button", { type: "button", onclick: () => draw((zoomed = false)) }, "Show all"))),
    h("div.columns", {}, card("Try another threshold", threshold.element), card("Events", log)),
  ];
}
