"""Late and lost replies, for a board that has yet to be opened."""

from contextlib import contextmanager
from pathlib import Path

ALWAYS = 1000


class Network:
    def __init__(self, page):
        self.page = page
        page.context.add_init_script(path=Path(__file__).with_suffix(".js"))

    @contextmanager
    def holding(self, *routes):
        """The server acts on these routes at once, but its replies come only after the block."""
        self.page.evaluate("routes => { network.held = routes }", list(routes))
        yield
        self.page.evaluate("network.held = []")

    def drop_replies(self, route, count=ALWAYS):
        """The server acts, but the page never hears of it. A reload ends this."""
        self.page.evaluate("([route, count]) => { network.drops[route] = count }", [route, count])

    def set_weather(self, weather):
        """Delay and lose at random, also after a reload. None ends it."""
        self.page.evaluate(
            """(weather) => {
              network.weather = weather;
              sessionStorage.setItem("weather", JSON.stringify(weather));
            }""",
            weather,
        )
