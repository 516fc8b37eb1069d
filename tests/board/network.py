"""Late and lost replies, for a board that has yet to be opened."""

from contextlib import contextmanager
from pathlib import Path

ALWAYS = 1000


@contextmanager
def held_replies(page, *routes):
    """The server acts on these routes at once, but its replies come only after the block."""
    page.evaluate("routes => { network.held = routes }", list(routes))
    yield
    page.evaluate("network.held = []")


@contextmanager
def lost_replies(page, route):
    """During the block the server acts, but the page never hears of it."""
    _drop_replies(page, route, ALWAYS)
    yield
    _drop_replies(page, route, 0)


def _drop_replies(page, route, count):
    page.evaluate("([route, count]) => { network.drops[route] = count }", [route, count])


class Network:
    def __init__(self, page):
        self.page = page
        page.context.add_init_script(path=Path(__file__).with_suffix(".js"))

    def holding(self, *routes):
        return held_replies(self.page, *routes)

    def drop_replies(self, route, count=ALWAYS):
        """The server acts, but the page never hears of it. A reload ends this."""
        _drop_replies(self.page, route, count)

    def set_weather(self, weather):
        """Delay and lose at random, also after a reload. None ends it."""
        self.page.evaluate(
            """(weather) => {
              network.weather = weather;
              sessionStorage.setItem("weather", JSON.stringify(weather));
            }""",
            weather,
        )
