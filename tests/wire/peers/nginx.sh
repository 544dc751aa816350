#!/bin/sh
# nginx as a streaming reverse proxy. Usage: nginx.sh LISTEN UPSTREAM
dir=$(mktemp -d)
cat > "$dir/nginx.conf" <<CONF
daemon off;
user $(id -un) $(id -gn);
pid nginx.pid;
events { worker_connections 8192; }
http {
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    map \$http_upgrade \$upgrading { default upgrade; "" ""; }
    map \$http_host \$client_host { default \$http_host; "" $1; }
    upstream origin { server $2 max_fails=0; keepalive 64; }
    server {
        listen $1 backlog=4096;
        client_max_body_size 0;
        location / {
            proxy_pass http://origin;
            proxy_http_version 1.1;
            proxy_buffering off;
            proxy_request_buffering off;
            proxy_buffer_size 16k;
            proxy_buffers 4 16k;
            proxy_redirect off;
            proxy_pass_header Server;
            proxy_set_header Host \$client_host;
            proxy_set_header Upgrade \$http_upgrade;
            proxy_set_header Connection \$upgrading;
            proxy_set_header Proxy-Connection "";
            proxy_set_header X-Forwarded-For \$remote_addr;
            proxy_set_header X-Forwarded-Proto \$scheme;
            proxy_set_header X-Forwarded-Host \$client_host;
        }
    }
}
CONF
nginx -p "$dir" -c nginx.conf -e stderr &
pid=$!
# nginx drains on QUIT, not on TERM.
trap 'kill -QUIT $pid; wait $pid; exit $?' TERM
wait $pid
