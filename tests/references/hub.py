"""Stands in for the Hugging Face hub, with the models under a folder. Writes its address to a file.

usage: hub.py FOLDER ADDRESS_FILE. Like the hub, it names the commit and redirects to its storage.
"""

import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        if "/resolve/" in self.path:
            name, rest = self.path.split("/resolve/")
            allowed = "private" not in name or self.headers["Authorization"] == "Bearer secret"
            self.send_response(302 if allowed else 401)
            self.send_header("X-Repo-Commit", "c0ffee" + "0" * 34)
            self.send_header("Location", f"{name}/{rest.split('/')[1]}")
            return self.end_headers()
        path = Path(sys.argv[1] + self.path)
        if not path.is_file():
            return self.send_error(404)
        content = path.read_bytes()
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(
                content[:1000] if Path("cut").exists() and path.suffix == ".safetensors" else content
            )

    do_HEAD = do_GET


server = HTTPServer(("127.0.0.1", 0), Hub)
Path(sys.argv[2]).write_text(f"http://127.0.0.1:{server.server_port}")
server.serve_forever()
