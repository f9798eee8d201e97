import { type Board, SELECTED } from "./board.js";
import { graph, stat, table, worstNodes } from "./panels.js";

const findings = (matchers: string): string => `rdmawatch_finding{${SELECTED}, ${matchers}}`;
const count = (expression: string): string => `count(${expression}) or vector(0)`;
const nodesWith = (matchers: string): string => count(`count by (job, instance) (${findings(matchers)})`);
const recorded = (name: string): string => `instance:rdmawatch_${name}{${SELECTED}}`;
const unreachable = `up{${SELECTED}} == 0 and on (job) rdmawatch:daemon{job=~"$job"}`;

export const fleet: Board = {
  name: "Fleet",
  question: "What is broken now, and where?",
  startsWithAllNodes: true,
  rows: {
    Now: [
      stat(
        { title: "Nodes at fault", description: "Nodes with a critical finding of their own: the ones to drain." },
        nodesWith('severity="critical", scope="node"'),
        "red",
      ),
      stat(
        { title: "Nodes hit by the fabric", description: "Nodes with a critical finding whose cause is elsewhere." },
        nodesWith('severity="critical", scope="fabric"'),
        "red",
      ),
      stat(
        { title: "Nodes with warnings", description: "Without those that only see a peer's trouble." },
        nodesWith('severity="warning", scope!="peer"'),
        "orange",
      ),
      stat(
        { title: "Daemons down", description: "Targets that Prometheus cannot scrape." },
        count(unreachable),
        "orange",
      ),
      stat({ title: "Nodes", description: "Daemons that answer." }, count(`rdmawatch_node_info{${SELECTED}}`)),
      stat(
        { title: "Active ports", description: "Without auxiliary ports." },
        `sum(${recorded("active_ports:count")})`,
      ),
      table(
        { title: "Findings", description: "Warnings and worse. `rdmawatch status` on the node gives the evidence." },
        findings('severity!="info"'),
        ["severity", "code", "scope", "culprit", "instance", "device", "port", "peer"],
      ).noValue("None"),
      table(
        { title: "Culprits", description: "Nodes that findings blame, and how many nodes say so.", width: 12 },
        `sort_desc(count by (culprit) (count by (culprit, instance) (${findings('severity!="info", culprit!=""')})))`,
        ["culprit"],
        "Reported by",
      ).noValue("None"),
      table(
        { title: "Unreachable daemons", description: "Nothing is known about RDMA on these.", width: 12 },
        unreachable,
        ["instance", "job"],
      ).noValue("None"),
    ],
    "Over time": [
      graph(
        { title: "Findings by code", description: "Many of one code at once have a shared cause." },
        { "{{code}}": `count by (code) (${findings('severity!="info"')})` },
      ).noValue("None"),
      graph(
        { title: "Throughput", description: "Of all selected nodes together.", unit: "Bps" },
        {
          sent: `sum(${recorded("port_transmitted_bytes:rate2m")})`,
          received: `sum(${recorded("port_received_bytes:rate2m")})`,
        },
      ),
    ],
    "Worst nodes": [
      worstNodes(
        { title: "ACK timeouts", description: "Of jobs: the heartbeat's own are taken out.", unit: "cps", width: 8 },
        recorded("job_ack_timeouts:rate2m"),
      ),
      worstNodes(
        { title: "Damaged packets", description: "Usually a cable or a transceiver.", unit: "cps", width: 8 },
        recorded("port_receive_errors:rate2m"),
      ),
      worstNodes(
        { title: "Transmit waits", description: "Device ticks spent waiting to send.", unit: "cps", width: 8 },
        recorded("port_transmit_wait_ticks:rate2m"),
      ),
    ],
  },
};
