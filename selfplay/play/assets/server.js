// Requests to the server. One that does not get through is sent again until it does.

const RETRY = 1000; // milliseconds

export const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

// `whileAway` is called after each failure.
export async function ask(path, body, whileAway = () => {}) {
  for (;;) {
    const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    const response = await fetch(path, options).catch(() => null);
    const answer = await response?.json().catch(() => null);
    if (answer?.error) throw Object.assign(new Error(answer.error), { isGone: response.status === 404 });
    if (answer) return answer;
    whileAway();
    await pause(RETRY);
  }
}
