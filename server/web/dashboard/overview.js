// Every station, readable from across a room.

import { drawTile } from "./tile.js";
import { api, field, form, h } from "./ui.js";

export async function overview({ onStations }) {
  const tiles = new Map();
  const grid = h("div.tiles");
  const advice = h("p.card.soft", {},
    "Nothing is sending samples yet. Start a game that has the Sealegs component, serve a board with ",
    h("code", {}, "sealegs serve --source serial:COM3"), ", or try ", h("code", {}, "sealegs demo"), ".");

  function draw(stations) {
    const byId = new Map(stations?.map((status) => [status.id, status]));
    for (const id of byId.keys()) {
      if (!tiles.has(id)) tiles.set(id, grid.appendChild(h("a", { href: `#/station/${id}` })));
    }
    for (const [id, tile] of tiles) {
      tile.hidden = Boolean(stations) && !byId.has(id);
      drawTile(tile, id, byId.get(id));
    }
    advice.hidden = !stations?.every((status) => !Object.keys(status.signals).length);
  }

  const add = async ({ id }, element) => {
    await api(`/stations/${encodeURIComponent(id)}`, "PUT");
    element.reset();
  };
  draw(await api("/stations"));
  onStations(draw);
  const name = h("input", { name: "id", required: true, title: "Letters, digits, - and _" });
  return [h("div.row", {}, h("h1", {}, "Stations"), form("row", add, field("New station", name), h("button", {}, "Add"))), grid, advice];
}
