#!/bin/sh
# HAProxy as a streaming reverse proxy. Usage: haproxy.sh LISTEN UPSTREAM
config=$(mktemp)
cat > "$config" <<CONF
global
    maxconn 4096
    nbthread 1
listen proxy
    mode http
    bind $1
    timeout connect 5s
    timeout client 60s
    timeout server 60s
    option abortonclose
    option http-no-delay
    http-reuse always
    retries 1
    retry-on conn-failure empty-response
    http-request disable-l7-retry unless METH_GET
    http-request deny deny_status 405 if METH_CONNECT
    http-request del-header Keep-Alive
    http-request del-header Proxy-Connection
    http-response del-header Keep-Alive
    http-request set-header X-Forwarded-For %[src]
    http-request set-header X-Forwarded-Proto http
    http-request set-header X-Forwarded-Host %[req.fhdr(host)]
    server origin $2
CONF
haproxy -db -f "$config" &
pid=$!
# HAProxy drains on USR1, not on TERM.
trap 'kill -USR1 $pid; wait $pid; exit $?' TERM
wait $pid
