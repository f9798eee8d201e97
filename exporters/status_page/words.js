// Numbers and names as people read them.

const threeDigits = (value) => String(Number(value.toPrecision(3)));

function scaled(value, units) {
  let step = 0;
  for (; value >= 999.5 && step < units.length - 1; step++) value /= 1000;
  return `${threeDigits(value)} ${units[step]}`;
}

export const bitRate = (bits) => scaled(bits, ["b/s", "kb/s", "Mb/s", "Gb/s", "Tb/s"]);
export const packetRate = (packets) => scaled(packets, ["pkt/s", "kpkt/s", "Mpkt/s", "Gpkt/s"]);
export const roundTrip = (seconds) => scaled(seconds * 1e6, ["µs", "ms", "s"]);

export function duration(seconds) {
  const [size, unit] = [[86400, "d"], [3600, "h"], [60, "min"]].find(([size]) => seconds >= 2 * size) ?? [1, "s"];
  return `${Math.max(0, Math.floor(seconds / size))} ${unit}`;
}

// By the daemon's clock alone: the browser's may differ.
export const age = (status, since) => duration((Date.parse(status.time) - Date.parse(since)) / 1000);

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const portName = ({ device, port }) => (port === undefined ? device : `${device}/${port}`);

export const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;
