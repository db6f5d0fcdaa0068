// Building the page, and talking to the service.

/** An element. Strings become text nodes, so users' text can never become markup. */
export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), guarded(value));
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export const card = (title, ...children) => h("section.card", {}, h("h2", {}, title), ...children);
export const field = (label, control) => h("label", {}, label, control);
export const empty = (title, ...advice) => h("div.card.empty", {}, h("h1", {}, title), h("p.soft", {}, ...advice));
export const choice = (attributes, options) =>
  h("select", attributes, Object.entries(options).map(([value, label]) => h("option", { value }, label)));
export const figures = (entries) =>
  h("dl.figures", {}, entries.filter(Boolean).map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))));
export const table = (headings, rows) =>
  h("div.card.scroll", {}, h("table", {},
    h("thead", {}, h("tr", {}, headings.map((heading) => h("th", {}, heading)))),
    h("tbody", {}, rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell)))))));

/** A form that hands its fields to `submit`. */
export function form(layout, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    return submit(Object.fromEntries(new FormData(event.target, event.submitter)), event.target);
  };
  return h(`form.${layout}`, { onsubmit }, ...children);
}

/** Replaces an element's children only if they differ, which keeps focus, scrolling and selection. */
export function show(element, ...children) {
  const next = h("div", {}, ...children);
  if (next.innerHTML !== element.innerHTML) element.replaceChildren(...next.childNodes);
}

export const percent = (share) => `${Math.round(100 * share)}%`;
export const clock = (seconds) => {
  const whole = Math.max(0, Math.floor(seconds));
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
};
export const when = (utc) => new Date(utc).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

let toastTimer;
export function toast(text) {
  const element = Object.assign(document.getElementById("toast"), { textContent: text, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.hidden = true), 5000);
}

export const guarded = (action) => async (event) => {
  try {
    await action(event);
  } catch (error) {
    toast(error.message);
  }
};

export async function api(path, method = "GET", body = undefined, patienceMs = 120_000) {
  const options = { method, body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(`/v1${path}`, { ...options, signal: AbortSignal.timeout(patienceMs) });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.detail), { status: response.status });
  return answer;
}

/** Runs `action` again and again until the page is left. Failures are the connection banner's to show. */
export async function every(ms, signal, action) {
  while (!signal.aborted) {
    await action().catch(() => {});
    await new Promise((resolve) => setTimeout(resolve, ms));
  }
}
