"""The origin and the proxies that are compared, each set up to be at its best."""

import contextlib
import os
import subprocess
from pathlib import Path

from lab import HOST, Server, free_port, pinned, program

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
    location ~ /1KiB$ {{ sendfile off; }}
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
    }}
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
        command = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
        command += " -keyout key.pem -out certificate.pem"
        subprocess.run([program("openssl"), *command.split()], cwd=directory, check=True, capture_output=True)
        self.upstream = ""
        self.upstream = f"{HOST}:{stack.enter_context(self.start('origin')).port}"

    def start(self, name: str, *, tls: bool = False, routes: int = 0) -> Server:
        port = free_port()
        config, listen = self.directory / f"{port}.conf", f"{HOST}:{port}"
        values = {"dir": self.directory, "port": port, "listen": listen, "upstream": self.upstream}
        if name in ("origin", "nginx"):
            site = (NGINX_ORIGIN if name == "origin" else NGINX_PROXY).format(ssl="ssl http2" * tls, **values)
            text = NGINX.format(site=site, **values)
            argv = [program("nginx"), "-e", "stderr", "-p", str(self.directory), "-c"]
        elif name == "haproxy":
            text, argv = HAPROXY.format(**values), [program("haproxy"), "-db", "-f"]
        elif name == "caddy":
            text, argv = CADDY.format(**values), [program("caddy"), "run", "--adapter", "caddyfile", "-c"]
        else:
            text = f"workers = 1\nadmin = 0\n[[listener]]\naddress = '{listen}'\n"
            text += "certificate = 'certificate.pem'\nkey = 'key.pem'\n" * tls
            for path in [f"/route{number}" for number in range(routes)] or ["/"]:
                text += f"[[route]]\npath = '{path}'\nupstream = '{self.upstream}'\nmode = 'guard'\n"
            argv = [self.sniffgate, "serve", "--config"]
        config.write_text(text)
        cpus = self.load_cpus if name == "origin" else self.proxy_cpus
        return Server(pinned(cpus, [*argv, str(config)]), port, self.directory)
