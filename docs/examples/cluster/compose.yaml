# Two nodes behind Caddy, which gets a certificate for DOMAIN. This file has not been run.
#
#   DOMAIN=hooks.example.com DB_PASSWORD=… ASKHOOK_ADMIN_TOKEN=… docker compose up --build
services:
  node-a: &node
    build: {context: ../../.., dockerfile: docs/examples/cluster/Dockerfile}
    environment:
      ASKHOOK_DATABASE: postgres://askhook:${DB_PASSWORD:?}@db/askhook
      ASKHOOK_ADMIN_TOKEN: ${ASKHOOK_ADMIN_TOKEN:?}
      ASKHOOK_PUBLIC_URL: https://${DOMAIN:?}
    depends_on: {db: {condition: service_healthy}}
    restart: unless-stopped
    stop_grace_period: 30s
  node-b: *node

  db:
    image: postgres:15
    environment: {POSTGRES_USER: askhook, POSTGRES_PASSWORD: "${DB_PASSWORD:?}"}
    healthcheck: {test: [CMD, pg_isready, -h, localhost, -U, askhook], interval: 2s}
    volumes: [db:/var/lib/postgresql/data]
    restart: unless-stopped

  balancer:
    image: caddy:2
    ports: ["80:80", "443:443"]
    configs: [{source: caddyfile, target: /etc/caddy/Caddyfile}]
    volumes: [certificates:/data]
    restart: unless-stopped

configs:
  caddyfile:
    content: |
      ${DOMAIN} {
        reverse_proxy node-a:7463 node-b:7463 {
          health_uri /readyz
          health_interval 1s
          health_headers {
            Host ${DOMAIN}
          }
        }
      }

volumes: {db: {}, certificates: {}}
