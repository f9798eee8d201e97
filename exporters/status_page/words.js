// Numbers and names as people read them.

export const threeDigits = (value) => String(Number(value.toPrecision(3)));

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

// In the browser's zone, and with the day unless that is the day of `now`.
export function clock(time, now = time) {
  const [date, today] = [new Date(time), new Date(now).toDateString()];
  const day = date.toDateString() === today ? {} : { month: "short", day: "numeric" };
  return date.toLocaleString("en", { ...day, hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" });
}

export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

export const jobNames = (jobs) => jobs?.map(({ scheduler, id, name }) => `${scheduler} ${name ?? id}`).join(", ");

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

// Of a keyword: "service_level" is "Service level".
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1).replaceAll("_", " ");

export const portName = ({ device, port }) => (port === undefined ? device : `${device}/${port}`);

export const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;
