// What the dashboards share: variables, links to each other, and layout.
import type { Builder } from "@grafana/grafana-foundation-sdk/cog";
import {
  type Dashboard,
  DashboardBuilder,
  DashboardCursorSync,
  DashboardLinkBuilder,
  DashboardLinkType,
  DatasourceVariableBuilder,
  type Panel,
  QueryVariableBuilder,
  RowBuilder,
  VariableRefresh,
  VariableSort,
} from "@grafana/grafana-foundation-sdk/dashboard";

export const DATASOURCE = { type: "prometheus", uid: "${datasource}" };
export const SELECTED = 'job=~"$job", instance=~"$instance"';

export interface PanelBuilder extends Builder<Panel> {
  id(id: number): this;
}

export interface Board {
  name: string;
  question: string;
  // False where a panel has a line for each port: "All" would then draw the whole fleet's.
  startsWithAllNodes: boolean;
  variables?: QueryVariableBuilder[];
  rows: Record<string, PanelBuilder[]>;
}

export function labelVariable(label: string, series: string, startsWithAll = true): QueryVariableBuilder {
  const variable = new QueryVariableBuilder(label)
    .label(label)
    .datasource(DATASOURCE)
    .query(`label_values(${series}, ${label})`)
    .refresh(VariableRefresh.OnTimeRangeChanged)
    .sort(VariableSort.AlphabeticalAsc)
    .multi(true)
    .allValue(".+");
  return startsWithAll ? variable.includeAll(true).current({ text: "All", value: "$__all" }) : variable;
}

export function build(board: Board): Dashboard {
  const dashboard = new DashboardBuilder(`RDMA / ${board.name}`)
    .uid(`rdmawatch-${board.name.toLowerCase()}`)
    .description(board.question)
    .tags(["rdmawatch"])
    .readonly()
    .refresh("30s")
    .time({ from: "now-1h", to: "now" })
    .tooltip(DashboardCursorSync.Crosshair)
    .link(
      new DashboardLinkBuilder("RDMA")
        .type(DashboardLinkType.Dashboards)
        .tags(["rdmawatch"])
        .includeVars(true)
        .keepTime(true),
    )
    .variables([
      new DatasourceVariableBuilder("datasource").label("Data source").type("prometheus"),
      labelVariable("job", "rdmawatch_node_info"),
      labelVariable("instance", 'rdmawatch_node_info{job=~"$job"}', board.startsWithAllNodes),
      ...(board.variables ?? []),
    ]);
  let id = 0;
  for (const [title, panels] of Object.entries(board.rows)) {
    dashboard.withRow(new RowBuilder(title).id(++id));
    for (const panel of panels) dashboard.withPanel(panel.id(++id));
  }
  const built = dashboard.build();
  // The builder's default would hide the links in a menu.
  for (const link of built.links ?? []) delete link.placement;
  return built;
}
