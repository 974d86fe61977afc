{{- if .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "baton.monitoringMetadata" . | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "baton.selector" . | nindent 6 }}
  endpoints:
    # A series' namespace is its cluster's, not the operator's.
    - {port: http, honorLabels: true}
{{- end }}
{{- if .Values.monitoring.podMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {{- include "baton.monitoringMetadata" . | nindent 2 }}
spec:
  namespaceSelector: {{ if .Values.namespaces }}{matchNames: {{ toJson .Values.namespaces }}}{{ else }}{any: true}{{ end }}
  selector:
    matchExpressions:
      - {key: valkey.baton.dev/cluster, operator: Exists}
  podMetricsEndpoints:
    - port: metrics
      relabelings:
        - {sourceLabels: [__meta_kubernetes_pod_label_valkey_baton_dev_cluster], targetLabel: valkeycluster}
        - {sourceLabels: [__meta_kubernetes_pod_label_valkey_baton_dev_shard], targetLabel: shard}
{{- end }}
{{- if .Values.monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "baton.monitoringMetadata" . | nindent 2 }}
spec: {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-dashboard
  namespace: {{ .Release.Namespace }}
  labels: {{- include "baton.selector" . | nindent 4 }}
    grafana_dashboard: "1"
data:
  baton.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
