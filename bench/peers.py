"""The origin and the proxies that are compared, each set up to be at its best."""

import contextlib
import os
from pathlib import Path

from tools.lab import HOST, Server, free_port, make_certificate, pinned, program

# The origin's files. The one for uploads starts as a picture does.
SIZES = {
    "1KiB": 1 << 10,
    "64KiB": 64 << 10,
    "512KiB": 512 << 10,
    "4MiB": 4 << 20,
    "8MiB": 8 << 20,
    "16MiB": 16 << 20,
}
UPLOAD = "4MiB"
PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"

NGINX = """
daemon off;
worker_processes 1;
worker_rlimit_nofile 16000;
pid {dir}/{port}.pid;
events {{ worker_connections 15000; }}
http {{
  access_log off;
  keepalive_requests 1000000000;
  keepalive_timeout 600s;
  client_body_temp_path {dir}/body;
  proxy_temp_path {dir}/proxy;
  fastcgi_temp_path {dir}/fastcgi;
  uwsgi_temp_path {dir}/uwsgi;
  scgi_temp_path {dir}/scgi;
  {site}
}}
"""

# No file gets a label, so a sniffer has to look at every one.
NGINX_ORIGIN = """
  types {{ }}
  default_type "";
  open_file_cache max=16;
  server {{
    listen {listen} backlog=4096;
    root {dir};
    sendfile on;
    tcp_nopush on;
    # An application that leaves the file to the proxy.
    location ~ ^/download/(.*) {{ add_header X-Accel-Redirect /protected/$1; return 200 ""; }}
    location ~ /1KiB$ {{ sendfile off; }}
    # An upload is answered only once all of it has been read, which the mirror sees to.
    client_max_body_size 0;
    client_body_buffer_size 8m;
    location = /4MiB {{ mirror /nowhere; error_page 405 =200 /1KiB; }}
    location = /nowhere {{ return 204; }}
  }}
"""

# With its cache of open files off, as sniffgate has none: a file may be replaced at any time.
NGINX_DIRECTORY = """
  server {{
    listen {listen} backlog=4096 {ssl};
    ssl_certificate {dir}/certificate.pem;
    ssl_certificate_key {dir}/key.pem;
    ssl_protocols TLSv1.3;
    root {dir};
    sendfile on;
    tcp_nopush on;
    location = /1KiB {{ sendfile off; }}
  }}
"""

NGINX_PROXY = """
  upstream origin {{
    server {upstream};
    keepalive 1024;
    keepalive_requests 1000000000;
    keepalive_timeout 600s;
  }}
  server {{
    listen {listen} backlog=4096 {ssl};
    ssl_certificate {dir}/certificate.pem;
    ssl_certificate_key {dir}/key.pem;
    ssl_protocols TLSv1.3;
    location / {{
      proxy_pass http://origin;
      proxy_http_version 1.1;
      proxy_set_header Connection "";
      proxy_buffer_size 128k;
      proxy_buffers 4 128k;
      proxy_busy_buffers_size 256k;
      proxy_max_temp_file_size 0;
      proxy_request_buffering off;
      client_max_body_size 0;
      client_body_buffer_size 256k;
      {care}
    }}
    {internal}
  }}
"""

# What careful operators add before strangers' files. It goes by the label alone.
NGINX_CAREFUL_MAP = """
  map $upstream_http_content_type $disposition {
    ~^(image/(png|jpeg|gif|webp|avif)|audio/|video/|application/pdf|text/plain) "";
    default attachment;
  }
"""
NGINX_CARE = """
      proxy_set_header Host $http_host;
      proxy_set_header X-Forwarded-For $remote_addr;
      proxy_set_header X-Forwarded-Host $http_host;
      proxy_set_header X-Forwarded-Proto $scheme;
      proxy_hide_header X-Content-Type-Options;
      add_header X-Content-Type-Options nosniff always;
      add_header Content-Security-Policy "default-src 'none'; style-src 'unsafe-inline'; sandbox" always;
      add_header Content-Disposition $disposition always;
"""

NGINX_INTERNAL = """
    location /protected/ {{
      internal;
      alias {dir}/;
      sendfile on;
      tcp_nopush on;
      location = /protected/1KiB {{ sendfile off; }}
    }}
"""

HAPROXY = """
global
  nbthread 1
  maxconn 7000
  tune.pipesize 1048576
  maxpipes 64
defaults
  mode http
  timeout connect 5s
  timeout client 600s
  timeout server 600s
  http-reuse always
  option splice-response
listen proxy
  bind {listen}
  server origin {upstream}
"""

CADDY = """
{{
  admin off
  auto_https off
  persist_config off
}}
http://:{port} {{
  bind 127.0.0.1
  reverse_proxy {upstream}
}}
"""


class Bench:
    """Starts servers in `directory`. A proxy gets the last CPU; the origin and the load share the others."""

    def __init__(self, stack: contextlib.ExitStack, directory: Path, sniffgate: str) -> None:
        self.directory, self.sniffgate = directory, sniffgate
        cpus = sorted(os.sched_getaffinity(0))
        self.proxy_cpus, self.load_cpus = cpus[-1:], cpus[:-1] or cpus
        directory.chmod(0o755)
        make_certificate(directory)
        for name, size in SIZES.items():
            # Plain text is a sniffer's worst case: no signature ends the search early.
            text = b"a line of some plain text to be sniffed\n" * (size // 32)
            (directory / name).write_bytes((PNG_START * (name == UPLOAD) + text)[:size])
        (directory / "route0").symlink_to(".")
        self.upstream = ""
        self.upstream = stack.enter_context(self.start("origin")).address

    def start(
        self, name: str, *, tls: bool = False, routes: int = 0, root: bool = False, redirect: bool = False
    ) -> Server:
        """With `root`, nginx and sniffgate serve files themselves; with `redirect`, those named to them."""
        port, env = free_port(), {}
        config, listen = self.directory / f"{port}.conf", f"{HOST}:{port}"
        values = {"dir": self.directory, "port": port, "listen": listen, "upstream": self.upstream}
        if name in ("origin", "nginx", "careful-nginx"):
            is_careful = name == "careful-nginx"
            template = NGINX_ORIGIN if name == "origin" else NGINX_DIRECTORY if root else NGINX_PROXY
            internal = NGINX_INTERNAL.format(**values) * redirect
            site = template.format(
                ssl="ssl http2" * tls, care=NGINX_CARE * is_careful, internal=internal, **values
            )
            site += NGINX_CAREFUL_MAP * is_careful
            text = NGINX.format(site=site, **values)
            argv = [program("nginx"), "-e", "stderr", "-p", str(self.directory), "-c"]
        elif name == "haproxy":
            text, argv = HAPROXY.format(**values), [program("haproxy"), "-db", "-f"]
        elif name == "caddy":
            text, argv = CADDY.format(**values), [program("caddy"), "run", "--adapter", "caddyfile", "-c"]
            home = str(self.directory)
            env = {"GOMAXPROCS": "1", "XDG_DATA_HOME": home, "XDG_CONFIG_HOME": home}
        else:
            text = f"workers = 1\nadmin = 0\n[[listener]]\naddress = '{listen}'\n"
            text += "certificate = 'certificate.pem'\nkey = 'key.pem'\n" * tls
            origin = "root = '.'" if root else f"upstream = '{self.upstream}'"
            mode = "observe" if redirect else "guard"
            text += "[[route]]\npath = '/protected'\nroot = '.'\ninternal = true\n" * redirect
            for path in [f"/route{number}" for number in range(routes)] or ["/"]:
                text += f"[[route]]\npath = '{path}'\n{origin}\nmode = '{mode}'\n"
                text += "upload = { allow = ['image/*'], max_size = '8MiB' }\n" * (
                    name == "checking-sniffgate"
                )
            argv = [self.sniffgate, "serve", "--config"]
        config.write_text(text)
        cpus = self.load_cpus if name == "origin" else self.proxy_cpus
        return Server(pinned(cpus, [*argv, str(config)]), port, env)
