// Routing, signing in, and what every page has: the connection banner, alarms and the theme.

import { raiseAlarms } from "./alarms.js";
import { history, recording } from "./history.js";
import { overview } from "./overview.js";
import { station } from "./station.js";
import { api, empty, every, field, form, h } from "./ui.js";
import { visit, visits } from "./visits.js";

const insights = async (context) => (await import("./insights.js")).insights(context);
const PAGES = { "": [overview], station: [overview, station], history: [history, recording], visits: [visits, visit], insights: [insights] };
const main = document.querySelector("main");
const news = new EventTarget();
let leave = new AbortController();

async function route() {
  leave.abort();
  const { signal } = (leave = new AbortController());
  const [path, query] = location.hash.split("?");
  const [, name = "", id] = path.split("/");
  const [list, one = list] = PAGES[name] ?? PAGES[""];
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#/${name === "station" ? "" : name}` ? "page" : null;
  }
  const onStations = (listener) => news.addEventListener("stations", (event) => listener(event.detail), { signal });
  const context = { id: id && encodeURIComponent(id), query: new URLSearchParams(query), signal, onStations, reload: route };
  const parts = await (id ? one : list)(context).catch((error) =>
    error.status === 401 ? [signIn()] : [empty("This page could not be opened", error.message)]);
  if (!signal.aborted) main.replaceChildren(...parts.filter(Boolean));
}

function signIn() {
  const submit = async ({ token }) => {
    const response = await fetch("/login", { headers: { Authorization: `Bearer ${token.trim()}` } });
    if (!response.ok) throw new Error("That is not this service's token.");
    location.reload();
  };
  return h("section.card.narrow.stack", {},
    h("h1", {}, "Sign in"),
    h("p", {}, "Open the link that the service printed, or run ", h("code", {}, "sealegs token"), " on its computer and paste the result."),
    form("row", submit, field("Token", h("input", { name: "token", type: "password", required: true })), h("button.primary", {}, "Sign in")));
}

const signedOut = new AbortController();
async function poll() {
  const stations = await api("/stations", "GET", undefined, 3000).catch((error) => {
    if (error.status === 401) signedOut.abort();
    return null;
  });
  if (signedOut.signal.aborted) return route();
  document.getElementById("offline").hidden = Boolean(stations);
  news.dispatchEvent(new CustomEvent("stations", { detail: stations }));
  raiseAlarms(stations);
}

const root = document.documentElement;
root.dataset.theme = localStorage.theme ?? "";
document.getElementById("theme").onclick = () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.theme = root.dataset.theme = dark ? "light" : "dark";
  route(); // charts are painted, so they must be drawn again
};

addEventListener("hashchange", () => route().then(() => main.focus({ preventScroll: true })));
route();
every(500, signedOut.signal, poll);
