stableFor: 30s              # how long completion must hold
csr:
  joinWindow: 1h            # after the install first completed
  maxNodes: 50              # the cap when --workers is not given
  rejoin: hold              # or silent-nodes
probes: {interval: 30s}
remediations:
  windows: []               # for restarts, e.g. [{cron: "0 22 * * *", for: 6h}]; empty means always
  restart-router: {enabled: true, after: 2m, backoff: 10m, maxAttempts: 3}
schedules: {heartbeat: "@every 5m"}
haproxy: {socket: "", bootstrapServers: []}   # backend/server
