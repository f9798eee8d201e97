// The kinds of panel in use. Widths are in Grafana's 24 columns.
import {
  BigValueColorMode,
  BigValueGraphMode,
  LegendDisplayMode,
  LegendPlacement,
  ReduceDataOptionsBuilder,
  SortOrder,
  TableCellDisplayMode,
  TooltipDisplayMode,
  VisibilityMode,
  VizLegendOptionsBuilder,
  VizTooltipOptionsBuilder,
} from "@grafana/grafana-foundation-sdk/common";
import {
  DashboardLinkBuilder,
  FieldColorBuilder,
  FieldColorModeId,
  MappingType,
  ThresholdsConfigBuilder,
  ThresholdsMode,
  type ValueMapping,
} from "@grafana/grafana-foundation-sdk/dashboard";
import { DataqueryBuilder, PromQueryFormat } from "@grafana/grafana-foundation-sdk/prometheus";
import { PanelBuilder as Stat } from "@grafana/grafana-foundation-sdk/stat";
import { PanelBuilder as StateTimeline } from "@grafana/grafana-foundation-sdk/statetimeline";
import { PanelBuilder as Table } from "@grafana/grafana-foundation-sdk/table";
import { PanelBuilder as TimeSeries } from "@grafana/grafana-foundation-sdk/timeseries";

import { DATASOURCE } from "./board.js";

interface Heading {
  title: string;
  description: string;
  unit?: string;
  width?: number;
}

// Each query under its legend.
export type Queries = Record<string, string>;
// What a value is shown as: a word and a colour, so that colour never stands alone.
export type Words = Record<string, [text: string, color: string]>;

function headed<P extends Stat | StateTimeline | Table | TimeSeries>(panel: P, heading: Heading, width: number): P {
  panel.title(heading.title).description(heading.description).datasource(DATASOURCE);
  panel.unit(heading.unit ?? "short").span(heading.width ?? width);
  return panel;
}

function query(expression: string, index = 0): DataqueryBuilder {
  return new DataqueryBuilder().datasource(DATASOURCE).refId(String.fromCharCode(65 + index)).expr(expression);
}

function overTime(queries: Queries): DataqueryBuilder[] {
  return Object.entries(queries).map(([legend, expression], index) =>
    query(expression, index).legendFormat(legend).range(),
  );
}

function mapping(words: Words): ValueMapping[] {
  const entries = Object.entries(words).map(([value, [text, color]], index) => [value, { text, color, index }] as const);
  return [{ type: MappingType.ValueToText, options: Object.fromEntries(entries) }];
}

function nodeUrl(instance: string): string {
  return `/d/rdmawatch-node?\${datasource:queryparam}&\${job:queryparam}&var-instance=${instance}&\${__url_time_range}`;
}

// `alarm` is the colour of any value above zero.
export function stat(heading: Heading, expression: string, alarm?: string): Stat {
  const steps = alarm ? [{ value: null, color: "green" }, { value: 1, color: alarm }] : [{ value: null, color: "text" }];
  return headed(new Stat(), heading, 4)
    .height(4)
    .withTarget(query(expression).instant())
    .reduceOptions(new ReduceDataOptionsBuilder().calcs(["lastNotNull"]))
    .colorMode(BigValueColorMode.Value)
    .graphMode(BigValueGraphMode.None)
    .thresholds(new ThresholdsConfigBuilder().mode(ThresholdsMode.Absolute).steps(steps));
}

export function graph(heading: Heading, queries: Queries): TimeSeries {
  return headed(new TimeSeries(), heading, 12)
    .height(8)
    .min(0)
    .targets(overTime(queries))
    .legend(
      new VizLegendOptionsBuilder().showLegend(true).displayMode(LegendDisplayMode.List).placement(LegendPlacement.Bottom),
    )
    .tooltip(new VizTooltipOptionsBuilder().mode(TooltipDisplayMode.Multi).sort(SortOrder.Descending));
}

// The ten nodes with the highest value, each a link to its own dashboard.
export function worstNodes(heading: Heading, expression: string): TimeSeries {
  return graph(heading, { "{{instance}}": `topk(10, ${expression} > 0)` })
    .noValue("None")
    .dataLinks([new DashboardLinkBuilder("Open this node").url(nodeUrl("${__field.labels.instance}"))]);
}

export function timeline(heading: Heading, queries: Queries, words: Words = {}): StateTimeline {
  return headed(new StateTimeline(), heading, 12)
    .height(8)
    .targets(overTime(queries))
    .mergeValues(true)
    .showValue(VisibilityMode.Auto)
    .colorScheme(new FieldColorBuilder().mode(FieldColorModeId.PaletteClassic))
    .mappings(mapping(words));
}

function instantTable(heading: Heading, expression: string): Table {
  return headed(new Table(), heading, 24)
    .height(8)
    .withTarget(query(expression).instant().format(PromQueryFormat.Table));
}

const COLOURED_CELLS = { type: TableCellDisplayMode.ColorText } as const;
const SEVERITIES: Words = { critical: ["critical", "red"], warning: ["warning", "orange"], info: ["info", "blue"] };

// `columns` are labels, in order. With `valueTitle`, the value is the last column.
export function table(heading: Heading, expression: string, columns: string[], valueTitle?: string): Table {
  const shown = valueTitle ? [...columns, "Value"] : columns;
  return instantTable({ unit: "none", ...heading }, expression)
    .filterable(true)
    .withTransformation({ id: "filterFieldsByName", options: { include: { names: shown } } })
    .withTransformation({
      id: "organize",
      options: {
        indexByName: Object.fromEntries(shown.map((name, index) => [name, index])),
        renameByName: valueTitle ? { Value: valueTitle } : {},
      },
    })
    .overrideByName("instance", [
      { id: "links", value: [{ title: "Open this node", url: nodeUrl("${__data.fields.instance}") }] },
    ])
    .overrideByName("severity", [
      { id: "mappings", value: mapping(SEVERITIES) },
      { id: "custom.cellOptions", value: COLOURED_CELLS },
    ]);
}

export function matrix(heading: Heading, expression: string, row: string, column: string, words: Words): Table {
  return instantTable(heading, expression)
    .height(12)
    .minWidth(70)
    .withTransformation({
      id: "groupingToMatrix",
      options: { rowField: row, columnField: column, valueField: "Value" },
    })
    .colorScheme(new FieldColorBuilder().mode(FieldColorModeId.Fixed).fixedColor("text"))
    .cellOptions(COLOURED_CELLS)
    .mappings(mapping(words));
}
