// A network that the tests can make slow or lossy. Requests still go to the real server.

const realFetch = window.fetch;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

window.network = {
  /** Routes whose replies wait until they are taken off this list. */
  held: [],
  /** By route, how many more replies to drop. */
  drops: {},
  /** For every route: `{seed, longestDelayMs, lossRate}`. */
  weather: JSON.parse(sessionStorage.getItem("weather")),
};

/** Park and Miller's generator, so that a seed gives the same weather each time. */
function random() {
  network.weather.seed = (network.weather.seed * 48271) % 2147483647;
  return network.weather.seed / 2147483647;
}

function fateOf(route) {
  if (network.drops[route]-- > 0) return { losesReply: true };
  if (!network.weather) return {};
  const { longestDelayMs, lossRate } = network.weather;
  return {
    losesRequest: random() < lossRate / 3,
    losesReply: random() < lossRate,
    delayMs: random() ** 3 * longestDelayMs,
  };
}

window.fetch = async (url, options) => {
  const route = url.replace(/^api\/|\?.*/g, "");
  if (route === "live") return realFetch(url, options);
  const { losesRequest, losesReply, delayMs } = fateOf(route);
  if (losesRequest) throw new TypeError("The request was lost");
  const reply = await realFetch(url, options);
  if (delayMs) await pause(delayMs);
  while (network.held.includes(route)) await pause(10);
  if (losesReply) throw new TypeError("The reply was lost");
  return reply;
};
