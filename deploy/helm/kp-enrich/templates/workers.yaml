{{- if not (or .Values.settings.index .Values.config) }}
{{- fail "name an index: set settings.index, or list [[indices]] in config" }}
{{- end }}
{{- $workers := list . "workers" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "kp.name" $workers }}
  labels:
    {{- include "kp.labels" $workers | nindent 4 }}
spec:
  {{- if not .Values.keda.enabled }}
  replicas: {{ .Values.workers.replicas }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "kp.selector" $workers | nindent 6 }}
  template:
    {{- include "kp.pod" $workers | nindent 4 }}
            - {name: KP_CONCURRENCY, value: {{ .Values.workers.concurrency | quote }}}
            - {name: KP_METRICS_HOST, value: 0.0.0.0}
            - {name: KP_METRICS_PORT, value: "9464"}
          args: [run]
          ports:
            - {name: http, containerPort: 9464}
          resources: {{ toJson .Values.workers.resources }}
          {{- include "kp.probes" . | nindent 10 }}
      terminationGracePeriodSeconds: {{ .Values.workers.terminationGracePeriodSeconds }}
---
{{ include "kp.service" (list . 9464 "workers") }}
{{- if .Values.keda.enabled }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ include "kp.name" $workers }}
  labels:
    {{- include "kp.labels" $workers | nindent 4 }}
spec:
  scaleTargetRef:
    name: {{ include "kp.name" $workers }}
  minReplicaCount: {{ max 1 .Values.keda.minReplicas }}
  maxReplicaCount: {{ .Values.keda.maxReplicas }}
  triggers:
    - type: metrics-api
      metadata:
        url: http://{{ include "kp.name" $workers }}.{{ .Release.Namespace }}.svc:9464/metrics
        format: prometheus
        valueLocation: kp_remaining_documents
        targetValue: {{ .Values.keda.backlogPerReplica | int | quote }}
{{- end }}
