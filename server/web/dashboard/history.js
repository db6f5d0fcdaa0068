// Finding recordings. The filters live in the address, so that a search can be linked to and survives a reload.

import { api, choice, clock, empty, every, field, form, h, percent, show, sure, table, toast, when } from "./ui.js";

const PAGE = 50;
const FILTERS = ["search", "participant", "station", "since", "until", "utc_offset_min", "label"];
const link = (filters) => `#/history?${new URLSearchParams(filters)}`;

/** What is unusual about a recording. */
export const remarks = (session) => [
  !session.ending && "● live", session.ending === "cut_off" && "✕ cut off", session.assumed_from_s != null && "? assumed part", session.simulated && "simulated",
].filter(Boolean).map((text) => h("span.chip", {}, text));

const row = (session) => [
  h("a", { href: `#/history/${session.id}` }, when(session.started_utc)),
  session.participant ? h("a.clip", { href: link({ participant: session.participant }), title: session.participant }, session.participant) : "–",
  h("span", {}, remarks(session)), h("span.clip", {}, session.station), session.steering, clock(session.duration_s),
  session.peak_fms ?? "–", session.alerts ? `▲ ${session.alerts}` : "0", percent(session.lowest_speed),
];

function filterForm(query, stations) {
  const ids = new Set([...stations.map(({ id }) => id), ...query.getAll("station")]);
  const station = choice({ name: "station" }, { "": "All", ...Object.fromEntries([...ids].map((id) => [id, id])) });
  station.value = query.get("station") ?? "";
  const box = (label, name, attributes) => field(label, h("input", { name, value: query.get(name), ...attributes }));
  const label = (value) => box("Label", "label", { value, placeholder: "scene=cave", pattern: ".*=.*", title: "A key, =, and a value" });
  const exact = query.get("participant");
  // Days that are picked here are the browser's own. A link that names no offset means UTC, as Insights does.
  const inUtc = (query.has("since") || query.has("until")) && !query.has("utc_offset_min") && new Date().getTimezoneOffset() !== 0;
  const day = (text, name) => box(inUtc ? `${text} (UTC)` : text, name, { type: "date", max: "9999-12-31" });
  const find = (_, element) => {
    const given = [...new FormData(element)].map(([name, value]) => [name === "search" && value === exact ? "participant" : name, value.trim()]);
    const picked = element.since.value || element.until.value;
    const offset = picked && !inUtc && -new Date(`${picked}T12:00`).getTimezoneOffset();
    location.hash = link([...given, ["utc_offset_min", offset]].filter(([, value]) => value));
  };
  return form("card.row.filters", find,
    box("Participant", "search", { type: "search", value: exact ?? query.get("search") }), field("Station", station),
    day("From", "since"), day("To", "until"),
    [...query.getAll("label"), ""].map(label), h("button.primary", {}, "Find"), query.size > 0 && h("a.button", { href: "#/history" }, "Clear"));
}

export async function history({ query, signal, reload }) {
  const filters = [...query].filter(([name, value]) => FILTERS.includes(name) && value);
  const offset = Math.max(0, parseInt(query.get("offset")) || 0);
  const page = (label, start) => h("a.button", { href: link([...filters, ["offset", start]]) }, label);
  const list = h("div.stack.unbroken");

  function eraser(sessions) {
    // Someone with visits and no recording can only be found by their exact name.
    const names = new Set(query.get("search") ? sessions.map((session) => session.participant) : []);
    const name = query.get("participant") || (names.size < 2 && ([...names][0] ?? query.get("search")));
    const erase = async () => {
      if (!(await sure(`Erase every recording and visit of ${name}, whatever the filters show? This cannot be undone.`, "Yes, erase"))) return;
      await api(`/participants?${new URLSearchParams({ name })}`, "DELETE");
      toast("Erased.");
      await reload();
    };
    return name && h("button.danger", { value: name, onclick: erase }, "Erase participant");
  }

  async function draw() {
    const sessions = await api(`/sessions?${new URLSearchParams([...filters, ["limit", PAGE + 1], ["offset", offset]])}`);
    show(list,
      sessions.length ? table(["Started", "Participant", "", "Station", "Signal", "Length", "Highest rating", "Alerts", "Lowest speed"], sessions.slice(0, PAGE).map(row))
        : empty("No recordings", filters.length ? "Nothing fits these filters." : "Each wearer's recording appears here once samples arrive at a station."),
      h("div.row", {}, offset > 0 && page("Newer", Math.max(0, offset - PAGE)), sessions.length > PAGE && page("Older", offset + PAGE), eraser(sessions)));
  }

  const [stations] = await Promise.all([api("/stations"), draw()]);
  every(3000, signal, draw);
  return [
    h("div.row", {}, h("h1", {}, "History"), h("a.button", { href: "/v1/backup.zip" }, "Download a backup")),
    filterForm(query, stations),
    list,
  ];
}
