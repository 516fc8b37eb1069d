"""A WSGI application served on loopback by a thread, with the requests that it was sent."""

from socketserver import ThreadingMixIn
from threading import Thread
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer


class _Quiet(WSGIRequestHandler):
    def log_message(self, *_):
        pass


class Site(ThreadingMixIn, WSGIServer):
    """`answer` takes a WSGI environment, and gives a status, headers, and bytes or chunks."""

    daemon_threads = True

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Quiet)
        self.answer = answer
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.set_app(self._respond)
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def _respond(self, request, start_response):
        self.requests.append(request)
        status, headers, body = self.answer(request)
        start_response(f"{status} -", list(headers.items()))
        return [body] if isinstance(body, bytes) else body

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
