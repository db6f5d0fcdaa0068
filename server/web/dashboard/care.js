// Actions that can take a sick wearer's easing away, or put their data under another name.

import { api, h, percent, sure, toast } from "./ui.js";

export const isEased = (status) => status.comfort.speed < 0.995 || status.override != null || status.concern === "unwell";
export const who = (status) => status.participant ?? "The wearer";

/** Whether to go on. `question` gives the words to ask about a status, or nothing if there is no need. */
export async function agreed(id, verb, question) {
  const status = await api(`/stations/${id}`);
  const words = question(status);
  if (!words) return true;
  if (!(await sure(words, verb))) return false;
  if ((await api(`/stations/${id}`)).stay !== status.stay) throw new Error("The wearer has changed meanwhile, so nothing was done.");
  return true;
}

/** A question for `agreed`, which is asked only about an eased wearer. */
export const ifEased = (consequence) => (status) =>
  isEased(status) && `${who(status)} ${status.concern === "unwell" ? "is unwell, and " : ""}rides at ${percent(status.comfort.speed)}. ${consequence}`;
export const ENDS_EASING = ifEased("A new wearer starts at full speed. Is it really someone else?");

/** For a wearer who is away or assumed. */
export function identityButtons({ id }) {
  const say = async (same) => {
    if (!same && !(await agreed(id, "Yes, someone new", ENDS_EASING))) return;
    await api(`/stations/${id}/identity`, "POST", { same });
    toast(same ? `The stay at ${id} goes on.` : `${id} starts afresh.`);
  };
  return h("div.row", {}, h("button", { onclick: () => say(true) }, "Same person"), h("button", { onclick: () => say(false) }, "Someone new"));
}
