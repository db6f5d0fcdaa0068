// Past sessions.

import { chart } from "./charts.js";
import { eventItems } from "./events.js";
import { api, card, clock, empty, field, figures, form, h, percent, table, toast, when } from "./ui.js";

const PAGE = 50;

export async function history({ query, reload }) {
  const [offset, participant] = [Number(query.get("offset")) || 0, query.get("participant")];
  const search = (fields) => new URLSearchParams({ ...(participant && { participant }), ...fields });
  const sessions = await api(`/sessions?${search({ limit: PAGE + 1, offset })}`);
  const page = (label, start) => h("a.button", { href: `#/history?${search({ offset: start })}` }, label);
  const filter = ({ name }) => (location.hash = `#/history?${name && new URLSearchParams({ participant: name })}`);
  const erase = async () => {
    if (!confirm(`Erase every recording and visit of ${participant}? This cannot be undone.`)) return;
    await api(`/participants?${new URLSearchParams({ name: participant })}`, "DELETE");
    toast("Erased.");
    reload();
  };
  const rows = sessions.slice(0, PAGE).map((session) => [
    h("a", { href: `#/history/${session.id}` }, when(session.started_utc)),
    session.participant ? h("a", { href: `#/history?${new URLSearchParams({ participant: session.participant })}` }, session.participant) : "–",
    session.station, session.simulated ? "simulated" : session.steering, clock(session.duration_s),
    session.alerts ? `▲ ${session.alerts}` : "0", percent(session.lowest_speed),
  ]);
  return [
    h("div.row", {}, h("h1", {}, "History"),
      form("row", filter, field("Participant", h("input", { name: "name", type: "search", value: participant })), h("button", {}, "Find")),
      participant && h("button.danger", { onclick: erase }, "Erase participant")),
    rows.length ? table(["Started", "Participant", "Station", "Signal", "Length", "Alerts", "Lowest speed"], rows)
      : empty("No recordings", participant ? "Nothing is recorded under that exact name." : "Each wearer's session appears here once samples arrive at a station."),
    h("div.row", {}, offset > 0 && page("Newer", Math.max(0, offset - PAGE)), sessions.length > PAGE && page("Older", offset + PAGE)),
  ];
}

function alertSpans({ events, duration_s }) {
  const changes = events.filter((event) => event.kind === "alert");
  return changes.flatMap((event, index) =>
    event.value ? [{ start_s: event.station_time_s, end_s: changes[index + 1]?.station_time_s ?? duration_s }] : []);
}

export async function recording({ id, signal }) {
  const path = `/sessions/${id}`;
  const whole = await api(path);
  const spans = alertSpans(whole);
  const draw = ({ series }) => charts.forEach((each) => each.draw(series, spans));
  const zoom = async (from_s, to_s) => draw(await api(`${path}?${new URLSearchParams({ from_s, to_s })}`));
  const rated = whole.series.estimate_fms.some((value) => value != null);
  const charts = [[["score", "threshold"], 200, 1.2], [["loss"], 100, 0], [["speed"], 100, 1.05], ...(rated ? [[["estimate_fms"], 100, 20]] : [])]
    .map(([names, height, top]) => chart(names, { height, top, signal, onZoom: zoom }));
  draw(whole);
  const seconds = (name, value) => h("input", { name, type: "number", step: "any", value, required: true });
  const erase = async () => {
    if (!confirm("Erase this recording? This cannot be undone.")) return;
    await api(path, "DELETE");
    location.hash = "#/history";
  };
  return [
    h("div.row", {}, h("h1", {}, h("a", { href: "#/history" }, "History"), ` / ${whole.participant ?? "Unnamed"}`),
      h("button.danger", { onclick: erase }, "Erase"), h("a.button", { href: `/v1${path}/sway.csv` }, "Sway CSV"),
      h("a.button.primary", { href: `/v1${path}/export.zip` }, "Export all")),
    card(`${when(whole.started_utc)} · ${whole.station}${whole.simulated ? " · simulated" : ""}`, figures([
      ["Length", clock(whole.duration_s)], ["Scored", clock(whole.scored_s)], ["Slowed", clock(whole.slowed_s)],
      ["Alerts", whole.alerts], ["Lowest speed", percent(whole.lowest_speed)],
    ])),
    card("Timeline", h("p.soft", {}, "Alerts are shaded. Drag across a chart to zoom in."), ...charts.map((each) => each.element),
      form("row", ({ from_s, to_s }) => zoom(from_s, to_s), field("From, s", seconds("from_s", 0)), field("To, s", seconds("to_s", Math.ceil(whole.duration_s))),
        h("button", {}, "Zoom"), h("button", { type: "button", onclick: () => draw(whole) }, "Show all"))),
    card("Events", h("ol.log", { tabindex: 0, "aria-label": "Events" }, eventItems(whole.events))),
  ];
}
