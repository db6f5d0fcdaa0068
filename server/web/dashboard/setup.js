// Adding stations, and letting headsets and tablets in.

import { api, card, entry, field, h, input, show, sure, toast } from "./ui.js";

export const stationAdder = () => entry("New station", input({ maxlength: 40 }), "Add", async (id) => {
  if (!/^[a-z0-9][\w-]*$/i.test(id)) throw new Error("A station's name has letters, digits, - and _, such as booth-1.");
  const known = (await api("/stations")).some((status) => status.id === id);
  await api(`/stations/${id}`, "PUT");
  return known ? `There is already a station ${id}.` : `Added ${id}.`;
});

export async function setup({ onStations }) {
  const url = h("input", { type: "url", placeholder: "Found automatically", autocomplete: "off" });
  const list = h("div");

  async function invite(path, title, advice) {
    const { text, qr, warning } = await api(path, "POST", { url: url.value || null });
    // In a dialog, so that a credential is not left on a screen that visitors can see.
    const dialog = h("dialog.card", { "aria-label": title, onclose: () => dialog.remove() }, h("h1", {}, title),
      warning ? h("p.danger", {}, `✕ ${warning}`) : h("p", {}, h("img.qr", { src: qr, alt: "QR code" })),
      h("p", {}, warning ? "Until then, this works on the service's own computer:" : advice), h("code.secret", {}, text),
      h("form.row", { method: "dialog" }, h("button", {}, "Done")));
    document.body.appendChild(dialog).showModal();
  }

  function row({ id }) {
    const path = `/stations/${id}`;
    const pair = () => invite(`${path}/pairings`, `Pair with ${id}`, "Give this to the game or the relay. It opens this station alone, and is shown only once.");
    const unpair = async () => {
      if (!(await sure(`Disconnect every headset and PC that is paired with ${id}?`, "Yes, unpair"))) return;
      toast(`Pairings withdrawn: ${(await api(`${path}/pairings`, "DELETE")).revoked}.`);
    };
    const remove = async () => {
      if (await sure(`Remove ${id}, with its settings and pairings? Its recordings are kept.`, "Yes, remove")) await api(path, "DELETE");
    };
    const button = (tag, onclick, label) => h(tag, { onclick, "aria-label": `${label} ${id}` }, label);
    return h("div.item", {}, h("a", { href: `#/station/${id}` }, id),
      button("button", pair, "Pair"), button("button", unpair, "Unpair"), button("button.danger", remove, "Remove"));
  }

  const draw = (stations) => stations && show(list, stations.map(row));
  draw(await api("/stations"));
  onStations(draw);
  const signIn = () => invite("/sign-in-links", "Sign in a tablet", "Scan this with the tablet's camera within 15 minutes. Whoever does can see and change everything.");
  return [h("div.narrow.stack", {},
    h("h1", {}, "Set up"),
    card("Another screen", h("p", {}, "A tablet or phone on this network can show the same dashboard."), h("button", { onclick: signIn }, "Sign in a tablet")),
    card("Stations", h("p", {}, "A station is one headset. Pair it with a game or a board that runs on another device."), stationAdder(), list),
    card("Address", h("p", {}, "If a code has the wrong address, as it may in a container, give the right one and make the code again."),
      field("The service as other devices reach it, such as http://192.168.1.20:8765", url)))];
}
