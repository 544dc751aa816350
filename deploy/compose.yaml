# The guard on http://127.0.0.1:8080, in front of a store that you already run.
#
# For a store on this host, which must listen on more than loopback:
#
#     STORE=http://host.docker.internal:9000 docker compose -f deploy/compose.yaml up --build -d
#
# A store in another container has a name here only once it has joined this project's network:
#
#     STORE=http://store:9000 docker compose -f deploy/compose.yaml up --build -d
#     docker network connect --alias store sniffgate_default CONTAINER
name: sniffgate
services:
  sniffgate:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      SNIFFGATE_UPSTREAM: ${STORE:?set STORE to the URL of your object store}
      SNIFFGATE_LOG_FORMAT: json
    extra_hosts: ["host.docker.internal:host-gateway"]
    ports:
      - 127.0.0.1:8080:8080
      - 127.0.0.1:9090:9090
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # Longer than the 25 seconds that a drain may take.
    stop_grace_period: 30s
    restart: unless-stopped
