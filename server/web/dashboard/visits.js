// The guided visit. The service holds where it has got to, so a reload or a restart loses nothing.

import { listen } from "./socket.js";
import { drawTile, MODES } from "./tile.js";
import { api, card, choice, empty, every, field, figures, form, h, table, when } from "./ui.js";

const STEPS = {
  ssq_before: "SSQ before", sway_before: "Sway before", exposure: "VR", sway_after: "Sway after", ssq_after: "SSQ after", done: "Done",
};
const ENDINGS = { completed: "Completed", sickness: "Stopped: sickness", withdrew: "Withdrew", technical: "Technical fault", other: "Other" };

export async function visits() {
  const [all, stations] = await Promise.all([api("/visits"), api("/stations")]);
  const start = async (fields) => (location.hash = `#/visits/${(await api("/visits", "POST", fields)).id}`);
  const rows = all.map((each) => [
    h("a", { href: `#/visits/${each.id}` }, when(each.started_utc)), each.participant, MODES[each.condition],
    each.step === "done" ? ENDINGS[each.ending] : `Next: ${STEPS[each.step]}`, each.ssq_change?.toFixed(1) ?? "–",
  ]);
  return [
    h("h1", {}, "Visits"),
    card("Start a visit", form("row", start,
      field("Participant", h("input", { name: "participant", required: true, maxlength: 100, autocomplete: "off" })),
      field("Station", choice({ name: "station" }, Object.fromEntries(stations.map(({ id }) => [id, id])))),
      field("Condition", choice({ name: "condition" }, MODES)),
      field("Intake notes", h("input", { name: "notes", maxlength: 2000, autocomplete: "off" })),
      h("button.primary", {}, "Start"))),
    rows.length ? table(["Started", "Participant", "Condition", "State", "SSQ change"], rows)
      : empty("No visits yet", "A visit takes a questionnaire and a quiet stance before and after VR. Then ", h("code", {}, "sealegs study"), " writes the report."),
  ];
}

async function questionnaire(send) {
  const { items, answers } = await api("/questionnaires/ssq");
  const item = (name, index) => h("div.item", { role: "radiogroup", "aria-label": name }, h("span", {}, name),
    answers.map((answer, value) => h("label", {}, h("input", { type: "radio", name: `item${index}`, value, required: true }), answer)));
  return form("stack", (fields) => send("ssq", { answers: Object.values(fields) }),
    h("p", {}, "How much is each symptom affecting you right now?"), h("div", {}, items.map(item)), h("button.primary", {}, "Save answers"));
}

function stance(current, path, send, { signal, reload }) {
  const bar = h("progress", { value: 0, "aria-label": "Stance" });
  if (current.stance_progress != null) {
    every(300, signal, async () => {
      const now = await api(path);
      if (now.stance_progress == null && !signal.aborted) reload();
      bar.value = now.stance_progress ?? 1;
    });
  }
  return h("div.stack", {},
    h("p", {}, "Headset off. Stand still on the board, arms at the sides, and look at a fixed point on the wall for 51.2 s."),
    current.stance_problem && h("p.danger", { role: "alert" }, `✕ ${current.stance_problem}`),
    current.stance_progress != null && bar,
    h("button.primary", { onclick: () => send("stance") }, current.stance_progress == null ? "Record the stance" : "Start again"));
}

function exposure(current, send, { signal }) {
  if (!current.exposure_started_utc) {
    return h("div.stack", {}, h("p", {}, `The station will run in "${MODES[current.condition]}", with its settings locked.`),
      h("button.primary", { onclick: () => send("exposure") }, "Start VR"));
  }
  const tile = h("section");
  listen(current.station, signal, (status) => drawTile(tile, current.station, status, { detailed: true }));
  return h("div.stack", {}, tile, form("row", (fields) => send("exposure/end", fields),
    field("Reason for ending", choice({ name: "ending" }, ENDINGS)), h("button.primary", {}, "End VR")));
}

function outcome({ ending, ssq_before, ssq_after, ssq_change, delay_s, stance_notes, predicted }) {
  const shown = (value) => value?.toFixed(1) ?? "–";
  return h("div.stack", {}, figures([
    ["Ending", ENDINGS[ending]], ["SSQ before", shown(ssq_before?.total)], ["SSQ after", shown(ssq_after?.total)],
    ["SSQ change", shown(ssq_change)], ["VR to stance, s", shown(delay_s)],
    predicted && ["Predicted change", `${shown(predicted.ssq_change)} ± ${shown(predicted.error)}`],
  ]), [...stance_notes, ...(predicted?.cautions ?? [])].map((note) => h("p.soft", {}, note)));
}

export async function visit(context) {
  const path = `/visits/${context.id}`;
  const current = await api(path);
  const send = async (action, body) => {
    await api(`${path}/${action}`, "POST", body);
    await context.reload();
    scrollTo(0, 0);
  };
  const { step } = current;
  const body = step.startsWith("ssq") ? await questionnaire(send) : step.startsWith("sway") ? stance(current, path, send, context)
    : step === "exposure" ? exposure(current, send, context) : outcome(current);
  const { completed, ...early } = ENDINGS;
  return [h("div.narrow.stack", {},
    h("h1", {}, h("a", { href: "#/visits" }, "Visits"), ` / ${current.participant}`),
    current.notes && h("p.soft", {}, current.notes),
    h("ol.steps", {}, Object.entries(STEPS).map(([name, label]) => h("li.chip", { "aria-current": name === step && "step" }, label))),
    card(STEPS[step], body),
    step !== "done" && h("details.card", {}, h("summary", {}, "Leave the visit unfinished"),
      form("row", (fields) => send("end", fields), field("Reason", choice({ name: "ending" }, early)), h("button.danger", {}, "End the visit"))))];
}
