"""Runs a command while FOLDER is served on the loopback: releases.py FOLDER COMMAND...

ORIGIN in its words stands for the server's address.
"""

import os
import subprocess
import sys
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=sys.argv[1]))
Thread(target=server.serve_forever, daemon=True).start()
words = [word.replace("ORIGIN", f"127.0.0.1:{server.server_port}") for word in sys.argv[2:]]
sys.exit(subprocess.call(words, env={**os.environ, "no_proxy": "127.0.0.1"}))
