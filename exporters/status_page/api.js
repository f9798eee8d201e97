// Asks the daemon. Whatever goes wrong becomes an error whose message can be shown.

const PATIENCE_MS = 5000;
const NOT_READY = "rdmawatch has not finished its first reading.";

const FOREIGN_ANSWER = "the answer is not rdmawatch's; a proxy may have sent it";

// Relative, for a proxy's prefix; and without the address bar's credentials, which fetch() refuses.
const ownUrl = (path) => new URL(path, location.origin + location.pathname);

async function fetchText(path) {
  try {
    const answer = await fetch(ownUrl(path), { signal: AbortSignal.timeout(PATIENCE_MS) });
    return [answer, await answer.text()];
  } catch (error) {
    throw new Error(error.name === "TypeError" ? "the daemon cannot be reached" : "the request timed out");
  }
}

export async function ask(path) {
  const [answer, text] = await fetchText(path);
  if (!answer.ok) {
    throw Object.assign(new Error(`the answer was ${answer.status} ${answer.statusText}`.trim()), {
      starting: answer.status === 503 && text.trim() === NOT_READY,
      comesLater: answer.status === 503 && answer.headers.has("Retry-After"),
    });
  }
  return understood(() => {
    const document = JSON.parse(text);
    if (document.schema !== 1) throw new Error("no schema");
    return document;
  });
}

// Gives what `read` makes of an answer. One that it trips over is not the document that was asked for.
export function understood(read) {
  try {
    return read();
  } catch (cause) {
    console.debug(cause);
    throw new Error(FOREIGN_ANSWER);
  }
}
