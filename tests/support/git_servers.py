"""Git's own servers on the loopback interface, for the bare repositories in one folder."""

import base64
import socketserver
import subprocess
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from threading import Thread


@contextmanager
def _serving(handler):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


@contextmanager
def git_daemon(folder, env):
    class Daemon(socketserver.BaseRequestHandler):
        def handle(self):
            options = ["--inetd", "--export-all", "--enable=receive-pack", f"--base-path={folder}"]
            command = ["git", "daemon", *options, "--log-destination=none"]
            subprocess.run(command, stdin=self.request, stdout=self.request, env=env, check=False)

    with _serving(Daemon) as host:
        yield f"git://{host}"


def basic(login):
    return f"Basic {base64.b64encode(login.encode()).decode()}"


@contextmanager
def git_http(folder, env, login):
    """It takes one `user:password`, in one header."""

    class Backend(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            if self.headers.get_all("authorization") != [basic(login)]:
                self.wfile.write(b"HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm=git\r\n\r\n")
                return
            path, _, query = self.path.partition("?")
            request = {
                "GIT_PROJECT_ROOT": str(folder),
                "GIT_HTTP_EXPORT_ALL": "1",
                "GIT_PROTOCOL": self.headers.get("git-protocol", ""),
                "REMOTE_USER": "user",
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "CONTENT_TYPE": self.headers.get("content-type", ""),
                "HTTP_CONTENT_ENCODING": self.headers.get("content-encoding", ""),
            }
            command = ["git", "http-backend"]
            ran = subprocess.run(
                command, input=body, env=env | request, capture_output=True, check=False
            )
            status = b"404 No" if ran.stdout.startswith(b"Status: 404") else b"200 OK"
            self.wfile.write(b"HTTP/1.0 %s\r\n%s" % (status, ran.stdout))

        do_POST = do_GET

    with _serving(Backend) as host:
        yield f"http://{host}"
