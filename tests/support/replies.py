"""A page whose requests reach the server, but whose replies are lost or held back."""

from contextlib import contextmanager

INTERCEPT = """([route, isLost]) => {
  const realFetch = window.fetch;
  const released = new Promise((resolve) => {
    window.releaseReplies = () => resolve((window.fetch = realFetch));
  });
  window.fetch = async (url, options) => {
    const reply = await realFetch(url, options);
    if (url.split("?")[0] !== `api/${route}` || url.includes("dry_run")) return reply;
    if (isLost) throw new TypeError("Failed to fetch");
    await released;
    return reply;
  };
}"""


@contextmanager
def _intercepted(page, route, is_lost):
    page.evaluate(INTERCEPT, [route, is_lost])
    yield
    page.evaluate("() => window.releaseReplies()")


def lost_replies(page, route):
    return _intercepted(page, route, is_lost=True)


def held_replies(page, route):
    """They arrive at the end of the block."""
    return _intercepted(page, route, is_lost=False)
