# What `make image REGISTRY=...` pushed. Baton is in no public registry.
image: baton:dev
imagePullSecrets: []

# One leads, and the other takes over. Nothing else recreates a cluster's pods.
replicas: 2

# Watch only these, with a Role in each and no ClusterRole. Baton then cannot see nodes: docs/install.md says what
# that costs. Empty means all.
namespaces: []

# How many clusters roll at once.
maxRollingClusters: 4

# text or json.
logFormat: text

resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 512Mi}

nodeSelector: {}
tolerations: []
# Replaces the default, which prefers different nodes.
affinity: {}
priorityClassName: ""

crd:
  # Helm upgrades the CRDs and the policies that guard them, and leaves them at uninstall. They need rights over the whole cluster.
  install: true

# Renders the file for kubectl: it adds the namespace, and keeps `kubectl delete -f` off that too.
standalone: false

monitoring:
  # Added to the objects below, for Prometheus's selectors.
  labels: {}
  # The operator's metrics.
  serviceMonitor: false
  # Every cluster's redis_exporter sidecars.
  podMonitor: false
  alerts: false
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard: false
