{{- if .Values.crd.install }}
# Deleting the CRD would delete every cluster, and deleting the install file's namespace any that are in it. This policy
# refuses that. Its finalizer keeps it in force when `kubectl delete -f` names it too. docs/install.md says how to lift it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ .Release.Name }}
  annotations: {{- include "baton.keep" . | nindent 4 }}
  finalizers: [valkey.baton.dev/keep-clusters]
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [apiextensions.k8s.io]
        apiVersions: ["*"]
        operations: [DELETE]
        resources: [customresourcedefinitions]
        resourceNames: [valkeyclusters.valkey.baton.dev, valkeybackups.valkey.baton.dev]
      {{- if .Values.standalone }}
      - apiGroups: [""]
        apiVersions: ["*"]
        operations: [DELETE]
        resources: [namespaces]
        resourceNames: [{{ .Release.Namespace }}]
      {{- end }}
  validations:
    - expression: "false"
      message: >-
        this could delete ValkeyClusters or ValkeyBackups, so uninstalling Baton leaves it. If you mean to, first run: kubectl patch
        validatingadmissionpolicy/{{ .Release.Name }} validatingadmissionpolicybinding/{{ .Release.Name }}
        --type merge -p '{"metadata":{"finalizers":null}}' and delete those two
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ .Release.Name }}
  annotations: {{- include "baton.keep" . | nindent 4 }}
  finalizers: [valkey.baton.dev/keep-clusters]
spec:
  policyName: {{ .Release.Name }}
  validationActions: [Deny]
{{- end }}
