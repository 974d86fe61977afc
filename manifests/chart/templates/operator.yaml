apiVersion: apps/v1
kind: Deployment
metadata: {{- include "baton.metadata" . | nindent 2 }}
  namespace: {{ .Release.Namespace }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "baton.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "baton.selector" . | nindent 8 }}
    spec:
      serviceAccountName: {{ .Release.Name }}
      {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "priorityClassName" "affinity" }}
      {{- with get $.Values $field }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      {{- if not .Values.affinity }}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {{- include "baton.selector" . | nindent 20 }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: operator
          image: {{ .Values.image | quote }}
          args:
            - operator
            - --leader-election-lease={{ .Release.Name }}
            - --http-port=8080
            - --image={{ .Values.image }}
            - --log-format={{ .Values.logFormat }}
            - --max-rolling-clusters={{ .Values.maxRollingClusters }}
            {{- with .Values.namespaces }}
            - --namespaces={{ join "," . }}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
          # Not /healthz: restarts in a long outage of the API server would only add the kubelet's back-off to it.
          livenessProbe:
            httpGet: {path: /livez, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 18
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata: {{- include "baton.metadata" . | nindent 2 }}
  namespace: {{ .Release.Namespace }}
spec:
  clusterIP: None
  selector: {{- include "baton.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
{{- if gt (int .Values.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "baton.metadata" . | nindent 2 }}
  namespace: {{ .Release.Namespace }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "baton.selector" . | nindent 6 }}
{{- end }}
