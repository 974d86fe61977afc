apiVersion: v1
kind: ServiceAccount
metadata: {{- include "baton.metadata" . | nindent 2 }}
  namespace: {{ .Release.Namespace }}
{{- range .Values.namespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "baton.metadata" $ | nindent 2 }}
  namespace: {{ . | quote }}
rules: {{- include "baton.rules" $ | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "baton.metadata" $ | nindent 2 }}
  namespace: {{ . | quote }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $.Release.Name }}}
{{ include "baton.subjects" $ }}
{{- else }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- include "baton.metadata" . | nindent 2 }}
rules: {{- include "baton.rules" . | nindent 2 }}
  # To move primaries off a node that is being emptied, and to spread them over zones.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{- include "baton.metadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ .Release.Name }}}
{{ include "baton.subjects" . }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ .Release.Name }}-election
  namespace: {{ .Release.Namespace }}
  labels: {{- include "baton.selector" . | nindent 4 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ .Release.Name }}-election
  namespace: {{ .Release.Namespace }}
  labels: {{- include "baton.selector" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Release.Name }}-election}
{{ include "baton.subjects" . }}
