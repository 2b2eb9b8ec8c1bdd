image:
  repository: kp-enrich # Build deploy/Dockerfile and push it to your registry.
  tag: "" # The chart's appVersion.
  pullPolicy: IfNotPresent
  pullSecrets: []

# Any setting in docs/settings.md that is not a secret.
settings: {}
#  elasticsearch_url: https://search-es-http:9200
#  redis_url: redis://redis:6379/0
#  index: articles
#  text_fields: [body]

# The TOML settings file, for several indices with their own fields.
config: ""

# Keys of existing Secrets. Each is mounted as a file and named to the setting that ends in _file.
secrets: {}
#  elasticsearch_api_key: {name: kp-enrich, key: api-key}
#  elasticsearch_ca: {name: search-es-http-certs-public, key: ca.crt}
#  redis_password: {name: redis, key: password}
#  serve_token: {name: kp-enrich, key: token}

workers:
  replicas: 2
  concurrency: 2 # Processes in a pod. Keep it equal to the CPU request.
  terminationGracePeriodSeconds: 60
  resources:
    requests: {cpu: "2", memory: 1Gi}
    limits: {memory: 2Gi}

# Runs before each install and upgrade. If it refuses an index, the release fails and no worker changes.
setup:
  enabled: true

# Runs after each install and upgrade, and enriches the documents that are missing or stale.
backfill:
  enabled: false
  args: []

jobResources:
  requests: {cpu: 250m, memory: 512Mi}
  limits: {memory: 1Gi}

# The read-only query server. It needs secrets.serve_token.
serve:
  enabled: false
  replicas: 1
  resources:
    requests: {cpu: 500m, memory: 512Mi}
    limits: {memory: 1Gi}

# Scale the workers on the documents that are queued, or that a backfill has yet to reach. Needs KEDA 2.15 or later.
keda:
  enabled: false
  minReplicas: 1 # Never 0: the workers also watch the indices and report the backlog.
  maxReplicas: 8
  backlogPerReplica: 5000

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
