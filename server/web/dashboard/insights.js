// What many recordings show together. The service draws the report; this page chooses what goes into it.

import { api, choice, empty, field, form, h } from "./ui.js";

const FILTERS = ["since", "until", "station", "participant", "label", "simulated"];
const styled = (href) => new Promise((onload) => document.head.append(h("link", { rel: "stylesheet", href, onload, onerror: onload })));
let styles;

export async function insights({ query }) {
  const only = (names) => new URLSearchParams([...query].filter(([name]) => names.includes(name)));
  const example = query.has("example");
  const report = await api(`/insights?${query}`).catch((error) => (error.status === 422 ? { refusal: error.message } : Promise.reject(error)));
  await (styles ??= Promise.all(["/v1/insights/style.css", "/static/insights.css"].map(styled)));
  if (!report.refusal && !report.recordings && !query.size) {
    return [empty("No recordings yet", "After a few playtests, this page shows where ratings rise, and for whom. ",
      h("a", { href: "#/insights?example=true" }, "See it on simulated playtests."))];
  }
  // The service has escaped every label, and the page's policy would run no script from it.
  const body = report.refusal ? h("p.card", { role: "alert" }, report.refusal)
    : new DOMParser().parseFromString(report.html, "text/html").body.firstElementChild;
  return [
    h("div.row", {}, h("h1", {}, example ? "Insights: an example" : "Insights"),
      example ? h("a.button", { href: "#/insights" }, "Leave the example") : h("a.button", { href: `/v1/insights/tables.zip?${only(FILTERS)}` }, "Export tables"),
      h("a.button.primary", { href: `/v1/insights/report.html?${query}` }, "Save report")),
    controls(query, report),
    body,
  ];
}

function controls(query, { by = query.get("by") ?? "scene", keys = [], versions, left_out }) {
  const input = (name, value, more) => h("input", { name, value, ...more });
  const select = (name, options, value) => Object.assign(choice({ name }, options), { value });
  const show = (_, element) => {
    const fields = [...new FormData(element)].filter(([, value]) => value);
    location.hash = `#/insights?${new URLSearchParams([...fields, ...(query.has("example") ? [["example", true]] : [])])}`;
  };
  const grouping = select("by", Object.fromEntries([...keys, by].map((key) => [key, key])), by);
  grouping.onchange = () => grouping.form.requestSubmit();
  const wanted = query.getAll("versions");
  const filters = h("details", { open: [...FILTERS, "versions"].some((name) => query.has(name)) }, h("summary", {}, "Filters"),
    h("div.row", {},
      field("From", input("since", query.get("since"), { type: "date" })),
      field("To", input("until", query.get("until"), { type: "date" })),
      field("Station", input("station", query.get("station"))),
      field("Participant", input("participant", query.get("participant"))),
      [...query.getAll("label"), ""].map((value) => field("Label", input("label", value, { placeholder: "version=1.2", pattern: ".+=.*" }))),
      (versions || wanted.length > 0) && [["Older version", versions?.before], ["Newer version", versions?.after]]
        .map(([name, placeholder], place) => field(name, input("versions", wanted[place], { placeholder }))),
      (left_out > 0 || query.has("simulated")) && field("Recordings", select("simulated", { "": "Real", true: "Simulated" }, query.get("simulated") === "true" ? "true" : "")),
      h("button", {}, "Apply")));
  return form("card.choosing", show, field("Group by", grouping), filters);
}
