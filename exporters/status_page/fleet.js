// What is wrong anywhere: the fleet's causes, its map, and the nodes whose settings differ.
import { badge, facts, fold, html } from "./dom.js";
import { faultCard } from "./findings.js";
import { fleetMap } from "./fleet_map.js";
import { nodeLink } from "./links.js";
import { Panel } from "./panel.js";
import { capitalised, clock, counted } from "./words.js";

const [CAUSES_SHOWN, NAMES_SHOWN] = [3, 8];

const someNodes = (status, names) => [
  names.slice(0, NAMES_SHOWN).map((name, index) => [index > 0 && ", ", nodeLink(status, name)]),
  names.length > NAMES_SHOWN && ` and ${names.length - NAMES_SHOWN} more`,
];

const causeCard = (status, fleet, cause) =>
  faultCard(fleet, cause, `${cause.code} ${cause.culprit}`, [
    ["At fault", html("strong", {}, cause.culprit)],
    ["Affects", counted(cause.affected.length, "node")],
    ["Look at", someNodes(status, cause.culprits.length > 0 ? cause.culprits : cause.impaired)],
    ["Told by", !cause.culprits.includes(cause.told_by) && nodeLink(status, cause.told_by)],
  ]);

const oddFact = (status, odd) => [
  capitalised(odd.trait),
  [someNodes(status, odd.nodes),
    `: ${odd.value} on ${odd.ports.join(", ")}; ${odd.usual} on ${counted(odd.usual_nodes, "node")}`],
];

function fleetView(status, fleet) {
  const cards = fleet.causes.map((cause) => causeCard(status, fleet, cause));
  const rest = cards.slice(CAUSES_SHOWN);
  return [
    html("p", { class: "outcome" },
      badge(fleet.verdict, fleet.verdict === "ok" ? "OK" : capitalised(fleet.verdict)), capitalised(fleet.summary)),
    cards.slice(0, CAUSES_SHOWN),
    rest.length > 0 && fold("causes", "card more", counted(rest.length, "more cause"), rest),
    fleetMap(status, fleet),
    fleet.odd_ones.length > 0 &&
      fold("odd ones", "card more", `Odd ones out: ${counted(fleet.odd_ones.length, "setting")}`,
        facts(...fleet.odd_ones.map((odd) => oddFact(status, odd)))),
  ];
}

export const fleetPanel = new Panel({
  id: "fleet", title: "Fleet", path: "api/v1/fleet", everyMs: 5000,
  view: fleetView, remark: (fleet) => `As the nodes answered at ${clock(fleet.time)}`,
});
