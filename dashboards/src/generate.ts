import { mkdirSync, writeFileSync } from "node:fs";

import { build } from "./board.js";
import { fleet } from "./fleet.js";
import { mesh } from "./mesh.js";
import { node } from "./node.js";

const folder = new URL("../json/", import.meta.url);
mkdirSync(folder, { recursive: true });
for (const board of [fleet, node, mesh]) {
  writeFileSync(new URL(`${board.name.toLowerCase()}.json`, folder), `${JSON.stringify(build(board), null, 2)}\n`);
}
